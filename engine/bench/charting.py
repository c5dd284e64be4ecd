"""Turns the charts of one operator, or of two side by side, into figures to draw."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.bench.measurements import BLIND_SHARE, Chart, Measurements, on_shared_bins
from engine.charts.figures import BASELINE, REFERENCE, Axis, Box, Figure, Line
from engine.compiler.structs import Floats

_MOST_BARS = 130
_MOST_PAIRS = 16
_MOST_POINTS = 600
_MOST_NAMES = 16
_FILLED = 0.84  # of a bar's slot


def figures_of(measured: Sequence[Measurements]) -> dict[str, Figure]:
    """One for each key of the charts. An operator's place in `measured` is its series."""
    keys = dict.fromkeys(key for each in measured for key in each.charts)
    return {key: _figure([each.charts.get(key) for each in measured]) for key in keys}


def _figure(by_series: Sequence[Chart | None]) -> Figure:
    present = {series: chart for series, chart in enumerate(by_series) if chart}
    first, rivals = next(iter(present.values())), len(by_series)
    binned = zip(present, on_shared_bins(list(present.values())), strict=True)
    charts = {series: chart for series, chart in binned if len(chart.x)}
    if not charts:
        return Figure(first.title, first.help)
    most = _MOST_BARS if rivals == 1 else _MOST_PAIRS
    as_bars = first.style == "bars" and all(len(chart.x) <= most for chart in charts.values())
    lines: list[Line] = []
    boxes: list[Box] = []
    if first.references and rivals == 1:  # a key alone; two operators have theirs above the plots
        lines.append(Line(0, np.empty(0), np.empty(0), "observed"))
    for series, chart in charts.items():
        if as_bars:
            width = _FILLED * chart.width / rivals
            lefts = chart.x + (series - rivals / 2) * width
            boxes += _bars(chart, series, lefts, width)
            lines += _marks_on_bars(chart, lefts, width)
        else:
            lines += _curves(chart, series)
    drawn = list(charts.values())
    return Figure(first.title, first.help, _x_axis(drawn), _y_axis(drawn), lines, boxes)


def _bars(chart: Chart, series: int, lefts: Floats, width: float) -> Iterator[Box]:
    names = chart.ticks or [f"{chart.x_label}: {x:.6g}" for x in chart.x]
    for left, height, name in zip(lefts.tolist(), chart.y.tolist(), names, strict=True):
        if height > 0:
            tip = f"{name}\n{chart.y_label}: {height:.4g}"
            yield Box(left, left + width, 0, height, series=series, tip=tip)


def _marks_on_bars(chart: Chart, lefts: Floats, width: float) -> Iterator[Line]:
    ends = np.add.outer(lefts, [0, width, np.nan]).ravel()
    for label, values in chart.references.items():
        yield Line(_series_of(label), ends, values.repeat(3), label)


def _curves(chart: Chart, series: int) -> Iterator[Line]:
    x = _averaged(chart.x)
    if chart.style == "bars" and len(x) <= _MOST_BARS:  # bars too thin to stand in pairs
        edges = np.append(x, x[-1] + chart.width) - chart.width / 2
        steps = np.pad(np.nan_to_num(chart.y).repeat(2), 1)
        yield Line(series, edges.repeat(2), steps, band=(0 * steps, steps), thin=True)
    else:
        y = _averaged(chart.y)
        yield Line(series, x, y, thin=len(x) > _MOST_BARS, dotted=len(x) <= _MOST_NAMES)
    for label, values in chart.references.items():
        yield Line(_series_of(label), x, _averaged(values), label, thin=True)


def _series_of(reference: str) -> int:
    return BASELINE if reference == BLIND_SHARE else REFERENCE


def _averaged(values: Floats) -> Floats:
    """At most `_MOST_POINTS` means of neighbours. Unknown values do not hide the others."""
    points = min(len(values), _MOST_POINTS)
    starts = np.arange(points) * len(values) // points
    known = np.add.reduceat(np.isfinite(values), starts, dtype=int)
    means: Floats = np.add.reduceat(np.nan_to_num(values), starts) / np.where(known, known, np.nan)
    return means


def _x_axis(charts: Sequence[Chart]) -> Axis:
    first, slot = charts[0], max(chart.width for chart in charts)
    if 0 < len(first.ticks) <= _MOST_NAMES:
        return Axis.named(first.x_label, first.ticks)
    low, high = min(chart.x[0] for chart in charts), max(chart.x[-1] for chart in charts)
    margin = 0.6 * slot
    if len(first.values):  # a histogram's lone bar is not to fill the plot
        margin = max(margin, (6 * slot - (high - low)) / 2)
    start = low - margin if low < 0 else max(low - margin, -0.6 * slot)
    return Axis(first.x_label, start, high + margin, whole=slot == 1)


def _y_axis(charts: Sequence[Chart]) -> Axis:
    heights = (values for chart in charts for values in (chart.y, *chart.references.values()))
    top = max(np.nan_to_num(values).max() for values in heights) or 1.0
    return Axis(charts[0].y_label, 0, 1.08 * top)
