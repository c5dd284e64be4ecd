import numpy as np
import pytest

from engine.bench import Measurements
from engine.bench.charting import figures_of
from engine.bench.measurements import Bars, histogram
from engine.charts.figures import REFERENCE, Axis, Figure, Line


def figure_of(*charts):
    return figures_of([Measurements(1, {}, {"key": it} if it else {}) for it in charts])["key"]


def rates(y, *references):
    lines = [Bars(0, np.arange(len(y)), y), *references]
    return Figure("Rates", "", Axis("position"), Axis("rate"), lines)


def test_two_operators_bars_stand_side_by_side_on_shared_bins():
    few, many = (histogram("Sizes", "", "size", np.array(it)) for it in ([0, 1, 1, 1], [1, 2]))
    boxes = figure_of(few, many).boxes
    assert [(box.series, box.top) for box in boxes] == [(0, 0.25), (0, 0.75), (1, 0.5), (1, 0.5)]
    assert boxes[1].right == pytest.approx(1) == boxes[2].left


def test_an_operator_keeps_its_colour_where_the_other_has_no_chart():
    assert {box.series for box in figure_of(None, rates(np.ones(3))).boxes} == {1}


def test_each_reference_has_one_key_and_a_mark_on_each_bar():
    chart = rates(
        np.array([0.2, 0.8]), Line(REFERENCE, np.arange(2), np.array([0.25, 0.75]), "expected")
    )
    assert [line.label for line in figure_of(chart).legend] == ["observed", "expected"]
    (mark,) = figure_of(chart, chart).legend
    assert mark.y[np.isfinite(mark.x)].tolist() == [0.25, 0.25, 0.75, 0.75]


def test_a_long_genome_is_drawn_though_its_parents_agree_at_most_positions():
    (line,) = figure_of(rates(np.where(np.arange(6000) % 5, np.nan, 0.5))).lines
    assert line.y.tolist() == [0.5] * 600


def test_a_histogram_of_nothing_is_an_empty_figure():
    assert figure_of(histogram("Sizes", "", "size", np.zeros(0))).empty
