"""Figures whose horizontal axis is generations or evaluations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from engine.charts.figures import COLOURS, NEUTRAL, Axis, Figure, Line
from engine.compiler.structs import Floats
from engine.studies.analysis.estimates import FEWEST_FOR_A_BAND, mean_band, median_band
from engine.studies.analysis.success import target_text
from engine.studies.design.study import Cell
from engine.studies.storage.records import COARSE_BITS, FINE_BITS, kept_indexes
from engine.studies.views.panel import Panel

MOST_CURVES = 2 * COLOURS
_MOST_RUNS = 10_000
_MOST_STEPS = 500


def curves(panel: Panel) -> Figure:
    view, lines, uneven = panel.view, [], False
    for series, label, cell in panel.series(MOST_CURVES):
        uneven |= bool(np.ptp(panel.results.values(cell, "generations")))
        grid = _grid(panel, cell)
        # Each value holds until the next. A slope between two would show progress too early.
        rows = np.array(
            [
                np.append(np.nan, y)[x.searchsorted(grid, "right")]
                for _, x, y in islice(_runs(panel, cell), _MOST_RUNS)
            ]
        )
        known = np.isfinite(rows).all(axis=0)
        if known.any():
            average = mean_band if view.average == "mean" else median_band
            middle, low, high = average(rows[:, known])
            band = (
                (np.nan_to_num(low), np.nan_to_num(high))
                if len(rows) >= FEWEST_FOR_A_BAND
                else None
            )
            lines.append(Line(series, grid[known], middle, label, band))
    caption = f"The {view.average} over runs"
    if len(lines) > COLOURS:
        lines = [replace(line, band=None) for line in lines]
        caption += ". Bands are left out, being too many."
    else:
        caption += ", with its 95% confidence band." if any(it.band for it in lines) else "."
        if not all(line.band for line in lines):
            caption += f" A curve of fewer than {FEWEST_FOR_A_BAND} runs has no band."
    if uneven:
        caption += " A run that has stopped keeps its last value."
    if panel.results.study.runs > _MOST_RUNS:
        caption += f" It uses the first {_MOST_RUNS:,} runs."
    return _figure(panel, panel.measure.label, caption, lines)


def sample(panel: Panel) -> Figure:
    lines, seed = [], 0
    for series, label, cell in panel.series(MOST_CURVES):
        run, x, y = next(_runs(panel, cell))
        if _shows_improvements(panel):
            kept, end = kept_indexes(len(x), FINE_BITS), panel.results.finished(cell)[run]
            x, y = np.append(x[kept].repeat(2), end["evaluations"])[1:], y[kept].repeat(2)
        shown = np.isfinite(y) & (x > 0 if panel.view.log else True)
        seed = panel.results.study.seed_of(run)
        if shown.any():
            lines.append(Line(series, x[shown], y[shown], label))
    return _figure(panel, f"{panel.measure.label} in one run", f"Seed {seed}.", lines)


def distribution(panel: Panel) -> Figure:
    """Draw the empirical cumulative distribution of the evaluations to the target."""
    results, lines = panel.results, []
    shown = list(panel.series(MOST_CURVES))
    times = [results.values(cell, "evaluations_to_target") for *_, cell in shown]
    ends = [results.values(cell, "evaluations").max() for *_, cell in shown]
    start = min((np.nanmin(each, initial=max(ends)) / 2 for each in times), default=0)
    for (series, label, _), every in zip(shown, times, strict=True):
        hits = np.sort(every[np.isfinite(every)])
        places = np.unique(np.linspace(0, len(hits) - 1, min(len(hits), _MOST_STEPS)).astype(int))
        x = np.array([start if panel.view.log else 0, *np.repeat(hits[places], 2), max(ends)])
        y = np.repeat(np.append(0, places + 1), 2) * 100 / len(every)
        lines.append(Line(series, x, y, label))
    return Figure(
        "Runs that have reached the target",
        "",
        Axis.fitting("Evaluations", _joined([line.x for line in lines]), panel.view.log, 0),
        Axis("Runs (%)", -3, 103),
        lines,
    )


def _shows_improvements(panel: Panel) -> bool:
    return (panel.view.measure, panel.view.against) == ("best_fitness", "evaluations")


def _runs(panel: Panel, cell: Cell) -> Iterator[tuple[int, Floats, Floats]]:
    """Yields each run's number, and the horizontal and vertical values of its curve."""
    if _shows_improvements(panel):
        runs = panel.results.improvements(cell)
        return ((run, x[1:], panel.drawn(cell, y[1:])) for run, (x, y) in runs)
    clock = "generation" if panel.view.against == "generations" else "evaluations"
    tables = panel.results.curves(cell, (clock, panel.measure.column))
    return ((run, across, panel.drawn(cell, up)) for run, (across, up) in tables)


def _grid(panel: Panel, cell: Cell) -> Floats:
    """Returns the horizontal values of a curve. Generations are those that each run kept."""
    end = int(panel.results.values(cell, panel.view.against).max())
    step = cell.setup["record.every"] if panel.view.against == "generations" else 1
    grid = np.union1d(step * kept_indexes(end // step + 1, COARSE_BITS), [end]).astype(float)
    return grid[grid > 0] if panel.view.log else grid


def _joined(arrays: list[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *arrays])


def _figure(panel: Panel, title: str, caption: str, lines: list[Line]) -> Figure:
    across = _joined([line.x for line in lines])
    heights = _joined([part for line in lines for part in (line.y, *(line.band or ()))])
    x = Axis.fitting(panel.view.against.capitalize(), across, panel.view.log, 0)
    results = panel.results
    if _shows_improvements(panel) and any(cell.setup.problem.noisy for cell in panel.cells):
        caption += " The fitness is noisy, so this is the level that repeated evaluations assure."
    if (floor := panel.floor_for(_joined([line.y for line in lines]))) is not None:
        return _logarithmic(panel, Figure(title, caption, x, lines=lines), floor)
    targets = {results.target(cell): cell for cell in panel.cells if results.finished(cell)}
    if lines and panel.measure.better == "fitter" and len(targets) == 1:
        target, cell = targets.popitem()
        level, low, high = target.fitness, float(heights.min()), float(heights.max())
        reach = (high - low) / 2
        # A target far from the curves would flatten them.
        if level is not None and low - reach <= level <= high + reach:
            label = target_text(results, cell)
            lines = [Line(NEUTRAL, np.array([x.low, x.high]), np.full(2, level), label), *lines]
            heights = np.append(heights, level)
    unit, name = panel.unit_for(heights)
    lines = [
        replace(it, y=it.y / unit, band=it.band and (it.band[0] / unit, it.band[1] / unit))
        for it in lines
    ]
    return Figure(title, caption, x, Axis.fitting(name, heights / unit), lines)


def _logarithmic(panel: Panel, figure: Figure, floor: float) -> Figure:
    """The curves decide the axis. A band may reach below 0, so it is cut off at the axis."""
    lines = [replace(line, y=line.y.clip(floor)) for line in figure.lines]
    tops = (line.band[1] for line in lines if line.band)
    y = Axis.fitting(
        panel.quantity, _joined([*(line.y for line in lines), *tops]).clip(floor), True
    )
    for place, line in enumerate(lines):
        if line.band:
            low, high = (side.clip(y.low, y.high) for side in line.band)
            lines[place] = replace(line, band=(low, high))
    return replace(figure, y=y, lines=lines)
