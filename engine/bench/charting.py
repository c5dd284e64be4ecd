"""Lays out the plots of one operator, or of two side by side, so that they can be drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.bench.measurements import Bars, Measurements, on_shared_bins
from engine.charts.figures import Axis, Box, Figure, Line
from engine.compiler.structs import Floats

_MOST_BARS = 130
_MOST_PAIRS = 16
_MOST_POINTS = 600
_MOST_NAMES = 16
_FILLED = 0.84  # the share of its room that a bar fills


def figures_of(measured: Sequence[Measurements]) -> dict[str, Figure]:
    """One figure for each key of the plots. An operator's place in `measured` is its series."""
    keys = dict.fromkeys(key for each in measured for key in each.plots)
    return {key: _combined([each.plots.get(key) for each in measured]) for key in keys}


def _combined(by_series: Sequence[Figure | None]) -> Figure:
    plots = {series: plot for series, plot in enumerate(by_series) if plot}
    first, operators = next(iter(plots.values())), len(by_series)
    measured = [replace(plot.lines[0], series=series) for series, plot in plots.items()]
    measured = [line for line in measured if len(line.x)]
    if not measured:
        return Figure(first.title, first.caption)
    bars = on_shared_bins([line for line in measured if isinstance(line, Bars)])
    most = _MOST_BARS if operators == 1 else _MOST_PAIRS
    lines: list[Line] = []
    boxes: list[Box] = []
    if len(first.lines) > 1 and operators == 1:  # two operators have their legend above the plots
        lines.append(Line(0, np.empty(0), np.empty(0), "observed"))
    for line in bars or measured:
        references = plots[line.series].lines[1:]
        if isinstance(line, Bars) and all(len(each.x) <= most for each in bars):
            width = _FILLED * line.width / operators
            lefts = line.x + (line.series - operators / 2) * width
            boxes += _boxes(first, line, lefts, width)
            ends = np.add.outer(lefts, [0, width, np.nan]).ravel()
            lines += [replace(each, x=ends, y=each.y.repeat(3)) for each in references]
        else:
            lines.append(_curve(line))
            x = _averaged(line.x)
            lines += [replace(each, x=x, y=_averaged(each.y), thin=True) for each in references]
    every_line = [*(bars or measured), *(it for plot in plots.values() for it in plot.lines[1:])]
    top = max(np.nan_to_num(line.y).max() for line in every_line) or 1.0
    y_axis = Axis(first.y.label, 0, 1.08 * top)
    return Figure(first.title, first.caption, _x_axis(first.x, every_line), y_axis, lines, boxes)


def _boxes(plot: Figure, bars: Bars, lefts: Floats, width: float) -> Iterator[Box]:
    names = plot.x.names or [f"{plot.x.label}: {x:.6g}" for x in bars.x]
    for left, height, name in zip(lefts.tolist(), bars.y.tolist(), names, strict=True):
        if height > 0:
            tip = f"{name}\n{plot.y.label}: {height:.4g}"
            yield Box(left, left + width, 0, height, series=bars.series, tip=tip)


def _curve(line: Line) -> Line:
    x = _averaged(line.x)
    if isinstance(line, Bars) and len(x) <= _MOST_BARS:  # they are too thin to stand in pairs
        edges = np.append(x, x[-1] + line.width) - line.width / 2
        steps = np.pad(np.nan_to_num(line.y).repeat(2), 1)
        return Line(line.series, edges.repeat(2), steps, band=(0 * steps, steps), thin=True)
    y = _averaged(line.y)
    return Line(line.series, x, y, thin=len(x) > _MOST_BARS, dotted=len(x) <= _MOST_NAMES)


def _averaged(values: Floats) -> Floats:
    """Average neighbours into at most `_MOST_POINTS` values, ignoring those that are unknown."""
    points = min(len(values), _MOST_POINTS)
    starts = np.arange(points) * len(values) // points
    known = np.add.reduceat(np.isfinite(values), starts, dtype=int)
    means: Floats = np.add.reduceat(np.nan_to_num(values), starts) / np.where(known, known, np.nan)
    return means


def _x_axis(axis: Axis, lines: Sequence[Line]) -> Axis:
    if 0 < len(axis.names) <= _MOST_NAMES:
        return axis
    bars = [line for line in lines if isinstance(line, Bars)]
    slot = max((each.width for each in bars), default=1.0)
    low, high = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
    margin = 0.6 * slot
    if bars and len(bars[0].counted):  # a histogram's lone bar must not fill the plot
        margin = max(margin, (6 * slot - (high - low)) / 2)
    start = low - margin if low < 0 else max(low - margin, -0.6 * slot)
    return Axis(axis.label, start, high + margin, whole=slot == 1)
