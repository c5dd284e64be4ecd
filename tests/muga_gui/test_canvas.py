import math

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from engine import InputError
from engine.core.canvas import MAX_SHAPES, Canvas
from muga_gui.style import theme
from muga_gui.widgets.canvas_view import CanvasView, colour_of


def shown(qtbot, canvas):
    view = CanvasView()
    qtbot.addWidget(view)
    view.resize(400, 300)
    view.show_canvas(canvas)
    return view, view.grab().toImage()


def colour_at(view, image, x, y):
    return image.pixelColor(*map(int, view.pixels((x, y)))).name()


@pytest.mark.parametrize("layout", [lambda canvas: None, Canvas.stretch, Canvas.axes])
def test_shapes_stand_where_their_coordinates_say(qtbot, layout):
    canvas = Canvas()
    layout(canvas)
    canvas.rectangle(0, 0, 4, 2, 0, text="a", tip="first")
    canvas.circle(8, 6, 1, "#112233")
    canvas.sector(2, 6, 2, 0, 0.25, "good")
    canvas.grid([[0, 0], [0, 1]], "bad", x=(6, 8), y=(0, 2))
    canvas.line([0, 1, math.nan, 3], [3, 3, 3, 3], arrow=True)
    canvas.points([5], [4], 1, size=1)
    view, image = shown(qtbot, canvas)
    colours = theme.colours
    assert colour_at(view, image, 0.3, 0.3) == colours.series[0]
    assert colour_at(view, image, 8, 6) == "#112233"
    assert colour_at(view, image, 2.7, 6.7) == colours.good
    assert colour_at(view, image, 7.5, 1.5) == QColor(colours.bad).name()
    assert colour_at(view, image, 5, 4) == colours.series[1]
    assert view.describe(QPointF(*view.pixels((1, 1)))) == "first"


def test_the_extent_holds_every_shape_unless_limits_are_given():
    canvas = Canvas()
    canvas.segments([[0, 0], [1, 5]], [[10, 0], [1, -5]])
    assert np.allclose(canvas.extent(), [[-0.4, -5.4], [10.4, 5.4]])
    canvas.limits(0, 1, 2, 3)
    assert canvas.extent().tolist() == [[0, 2], [1, 3]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda canvas: canvas.line([1, 2, 3], [1, 2]), "as many of each"),
        (lambda canvas: canvas.points(1, 2, "reddish"), "not a colour"),
        (lambda canvas: canvas.limits(1, 0, 0, 1), "left below right"),
        (lambda canvas: canvas.grid([1, 2]), "matrix"),
        (lambda canvas: [canvas.text(0, 0, "a") for _ in range(MAX_SHAPES + 1)], "at most"),
    ],
)
def test_a_wrong_call_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call(Canvas())


def test_numbered_colours_never_repeat_and_everyday_names_are_known():
    assert len({colour_of(number) for number in range(60)}) == 60
    canvas = Canvas()
    canvas.points([1, 2, 3], [1, 2, 3], np.array([4.0, 9.0, 4.0]))
    canvas.line([0, 1], [0, 1], "Red")
    assert [(s.colour, len(s.points)) for s in canvas.shapes] == [(4, 2), (9, 1), ("bad", 2)]


def test_a_large_canvas_is_painted_between_other_events(qtbot):
    canvas = Canvas()
    for place in range(1000):
        canvas.rectangle(*divmod(place, 40), 1, 1, "#112233")
    view, first = shown(qtbot, canvas)
    assert colour_at(view, first, 0.5, 0.5) != "#112233"
    qtbot.waitUntil(lambda: colour_at(view, view.grab().toImage(), 24.5, 39.5) == "#112233")
