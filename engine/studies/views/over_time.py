"""Figures whose horizontal axis is generations or evaluations."""

from dataclasses import replace
from itertools import islice

import numpy as np

from engine.core.structs import Floats
from engine.figures import COLOURS, NEUTRAL, Axis, Figure, Line
from engine.simulation.statistics import COLUMNS
from engine.studies.analysis.inference import mean_band, median_band
from engine.studies.design.study import Cell
from engine.studies.storage.records import COARSE_BITS, kept_indexes
from engine.studies.views.panel import Panel

_MOST_CURVES = 2 * COLOURS
_MOST_RUNS = 10_000
_MOST_STEPS = 500


def curves(panel: Panel) -> Figure:
    view, lines, uneven = panel.view, [], False
    for series, label, cell in panel.series(_MOST_CURVES):
        uneven |= bool(np.ptp(panel.results.values(cell, "generations")))
        grid = _grid(panel, cell)
        runs = islice(panel.results.curves(cell), _MOST_RUNS)
        rows = np.array([np.interp(grid, *_pair(panel, table), left=np.nan) for _, table in runs])
        known = np.isfinite(rows).all(axis=0)
        if known.any():
            middle, *band = (mean_band if view.average == "mean" else median_band)(rows[:, known])
            lines.append(Line(series, grid[known], middle, label, (band[0], band[1])))
    caption = f"The {view.average} over runs, with its 95% confidence band."
    if len(lines) > COLOURS:
        lines = [replace(line, band=None) for line in lines]
        caption = f"The {view.average} over runs. Bands are left out, being too many."
    if uneven:
        caption += " A run that has stopped keeps its last value."
    if panel.results.study.runs > _MOST_RUNS:
        caption += f" It uses the first {_MOST_RUNS:,} runs."
    return _figure(panel, panel.measure.label, caption, lines)


def sample(panel: Panel) -> Figure:
    lines, seed = [], 0
    for series, label, cell in panel.series(_MOST_CURVES):
        run, table = next(panel.results.curves(cell))
        x, y = _pair(panel, table)
        shown = np.isfinite(y) & (x > 0 if panel.view.log else True)
        seed = panel.results.study.seed_of(run)
        if shown.any():
            lines.append(Line(series, x[shown], y[shown], label))
    return _figure(panel, f"{panel.measure.label} in one run", f"Seed {seed}.", lines)


def distribution(panel: Panel) -> Figure:
    """The empirical cumulative distribution of evaluations to the target."""
    results, lines = panel.results, []
    shown = list(panel.series(_MOST_CURVES))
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
        panel.target_sentence(),
        Axis.fitting("Evaluations", _joined([line.x for line in lines]), panel.view.log, 0),
        Axis("Runs (%)", -3, 103),
        lines,
    )


def _pair(panel: Panel, table: Floats) -> tuple[Floats, Floats]:
    clock = "generation" if panel.view.against == "generations" else "evaluations"
    return table[COLUMNS.index(clock)], table[COLUMNS.index(panel.measure.column)]


def _grid(panel: Panel, cell: Cell) -> Floats:
    """Against generations, these are the very rows that each run kept."""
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
    targets = {panel.results.target(c) for c in panel.cells if panel.results.finished(c)}
    if lines and panel.measure.better == "fitter" and len(targets) == 1:
        target, reach = targets.pop(), np.ptp(heights) / 2
        level = target.fitness
        # A target far from the curves would flatten them.
        if level is not None and heights.min() - reach <= level <= heights.max() + reach:
            lines = [
                Line(NEUTRAL, np.array([x.low, x.high]), np.full(2, level), str(target)),
                *lines,
            ]
            heights = np.append(heights, level)
    return Figure(title, caption, x, Axis.fitting(panel.measure.label, heights), lines)
