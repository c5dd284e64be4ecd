import pytest

from engine.charts.figures import Axis, Box, Figure
from muga_gui.plots.figure_view import FigureView


@pytest.mark.parametrize("unit", [1e-30, 1e-12, 1e-6, 1, 1e12])
def test_a_box_is_painted_where_it_lies_at_any_scale(qtbot, unit):
    qtbot.addWidget(view := FigureView())
    box = Box(unit, 2 * unit, 0.25, 0.75, series=0)
    view.show_figure(Figure("", "", Axis("", 0, 3 * unit), Axis("", 0, 1), boxes=[box]))
    view.resize(400, 300)
    view.show()
    qtbot.waitExposed(view)
    image = view.canvas.grab().toImage()
    before, inside, after = (image.pixel(view.pixel_of(x * unit, 0.5)) for x in (0.5, 1.5, 2.5))
    assert before == after != inside
