"""Figures of how runs ended."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.charts.figures import REFERENCE, Axis, Box, Dots, Figure, Line
from engine.compiler.structs import Floats, Ints
from engine.studies.analysis.estimates import (
    FEWEST_FOR_A_BAND,
    Estimate,
    expected_evaluations,
    mean,
    median,
    rate_of,
)
from engine.studies.analysis.tables import MISSING, percent, rounded, with_interval
from engine.studies.design.study import Cell, value_text
from engine.studies.views.panel import Panel

_MOST_ROWS = 30
_MOST_DOTS = 200
HALF_HEIGHT = 0.3
_MEDIAN_REACH = 0.43  # the line reaches beyond the dots, which may all lie on it
_GOLDEN = 0.6180339887  # its multiples spread dots evenly, and a run keeps its height


def box_plots(panel: Panel) -> Figure:
    names: list[str] = []
    boxes, lines, dots = [], [], []
    measured = {
        cell: panel.drawn(cell, panel.results.values(cell, panel.view.measure))
        for cell in panel.cells[:_MOST_ROWS]
    }
    together = np.concatenate(list(measured.values()))
    floor = panel.floor_for(together)
    unit, axis_label = panel.unit_for(together)
    for row, (colour, label, cell) in enumerate(panel.rows(_MOST_ROWS)):
        every = measured[cell]
        known = np.isfinite(every) & (every > 0 if panel.view.log and floor is None else True)
        values = every[known]
        names.append(label if known.all() else f"{label} ({len(values):,} of {len(every):,})")
        if not len(values):
            continue
        drawn = (values if floor is None else values.clip(floor)) / unit
        low, middle, high = np.percentile(drawn, [25, 50, 75])
        inside = drawn[np.abs(drawn - (low + high) / 2) <= 2 * (high - low)]
        first, second, third = map(rounded, unit * np.percentile(values / unit, [25, 50, 75]))
        tip = f"{label}: median {second}, quartiles {first} and {third}"
        sides = low, high, row - HALF_HEIGHT, row + HALF_HEIGHT
        boxes.append(Box(*sides, series=colour, tip=tip, cell=cell.index))
        lines += [
            _stroke(REFERENCE, (middle, middle), (row - _MEDIAN_REACH, row + _MEDIAN_REACH)),
            _stroke(colour, (inside.min(initial=low), low), (row, row)),
            _stroke(colour, (high, inside.max(initial=high)), (row, row)),
        ]
        found = _dots(panel, cell, colour, row, values, panel.results.runs(cell)[known])
        dots.append(replace(found, x=found.x.clip(floor or -np.inf) / unit))
    caption = "Boxes span the quartiles, and the tall line is the median. Each dot is a run."
    if panel.results.study.runs > 2 * _MOST_DOTS:
        caption += f" Drawn are the first {_MOST_DOTS} and the {_MOST_DOTS} most extreme."
    spread = np.concatenate([np.empty(0), *(each.x for each in dots)])
    x = Axis.fitting(axis_label, spread, panel.view.log or floor is not None)
    title = f"{panel.measure.label}, run by run"
    return Figure(title, caption, x, Axis.named("", names), lines, boxes, dots)


def _dots(panel: Panel, cell: Cell, colour: int, row: int, values: Floats, runs: Ints) -> Dots:
    if len(values) > 2 * _MOST_DOTS:
        order, half = np.argsort(values, kind="stable"), _MOST_DOTS // 2
        kept = np.unique([*range(_MOST_DOTS), *order[:half], *order[-half:]])
        values, runs = values[kept], runs[kept]
    label, study = panel.experiment.label(cell), panel.results.study
    tips = [
        f"{label}, run {run}, seed {study.seed_of(int(run))}: {rounded(value, 10)}"
        for run, value in zip(runs, values, strict=True)
    ]
    heights = row + 1.7 * HALF_HEIGHT * (runs * _GOLDEN % 1 - 0.5)
    return Dots(colour, values, heights, cell.index, runs, tips)


def success_rates(panel: Panel) -> Figure:
    def rate(cell: Cell) -> Estimate:
        return Estimate(*(100 * each for each in rate_of(panel.results.values(cell, "success"))))

    figure = _bars(panel, "Success rate", rate, lambda value: percent(value / 100), False)
    caption = "With 95% Wilson intervals."
    return replace(figure, caption=caption, x=Axis("Runs that reached the target (%)", 0, 101))


def expected_costs(panel: Panel) -> Figure:
    def cost(cell: Cell) -> Estimate | None:
        results = panel.results
        hits = results.values(cell, "evaluations_to_target")
        return expected_evaluations(hits, results.values(cell, "evaluations"))

    title = "Expected evaluations to the target"
    figure = _bars(panel, title, cost, lambda value: rounded(value, 1), panel.view.log)
    caption = (
        "What restarting until success would cost. A setup with at least "
        f"{FEWEST_FOR_A_BAND} runs and 2 successes has a 95% interval."
    )
    return replace(figure, caption=caption)


def _bars(
    panel: Panel,
    title: str,
    estimate: Callable[[Cell], Estimate | None],
    write: Callable[[float], str],
    log: bool,
) -> Figure:
    shown = [(*each, estimate(each[2])) for each in panel.rows(_MOST_ROWS)]
    reach = np.array([value for *_, found in shown for value in found or ()])
    x = Axis.fitting(title, reach, True, 0.15) if log else Axis.fitting(title, np.append(reach, 0))
    x = x if log else replace(x, low=0)
    names, boxes, lines = [], [], []
    for row, (colour, label, cell, found) in enumerate(shown):
        names.append(f"{label}: {write(found.value) if found else 'never'}")
        if found:
            tip = f"{label}: {with_interval(found, write)}"
            sides = x.low, found.value, row - HALF_HEIGHT, row + HALF_HEIGHT
            boxes.append(
                Box(*sides, series=colour, tip=tip, cell=cell.index, label=label, numbers=found)
            )
        if found and found.has_interval:
            lines += error_bar(colour, found.low, found.high, row)
    return Figure(title, "", x, Axis.named("", names), lines, boxes)


def heat_map(panel: Panel) -> Figure:
    results, view = panel.results, panel.view
    if not (first := next((cell for cell in panel.cells if len(cell.swept) == 2), None)):
        return Figure(panel.measure.label, "A heat map needs a sweep of two keys.")
    cells, algorithm, keys = panel.experiment.on(view.problem), first.algorithm, list(first.swept)
    own = [cell for cell in cells if cell.algorithm == algorithm]
    columns, rows = (list(dict.fromkeys(cell.swept[key] for cell in own)) for key in keys)
    is_rate = view.measure == "success"
    average = mean if view.average == "mean" or is_rate else median
    known = [each[np.isfinite(each)] for each in (results.values(c, view.measure) for c in cells)]
    values = np.array([average(each) if len(each) else np.nan for each in known])
    # Halving keeps differences from overflowing.
    merit = results.direction(cells[0], view.measure) * values / 2
    worst, best = np.nanmin(merit, initial=np.inf), np.nanmax(merit, initial=-np.inf)
    boxes = []
    for cell, value, score in zip(cells, values, merit, strict=True):
        # Other algorithms affect only the scale, which all maps share.
        if cell.algorithm != algorithm:
            continue
        x, y = columns.index(cell.swept[keys[0]]), rows.index(cell.swept[keys[1]])
        heat = (
            None if np.isnan(value) else (score - worst) / (best - worst) if best > worst else 0.5
        )
        text = MISSING if heat is None else percent(value) if is_rate else rounded(value, 5)
        sides = x - 0.5, x + 0.5, y - 0.5, y + 0.5
        boxes.append(
            Box(
                *sides,
                heat=heat,
                text=text,
                tip=f"{cell.point}: {text}",
                cell=cell.index,
                label=cell.point,
                numbers=[float(value)],
            )
        )
    side = "better" if panel.measure.better else "higher"
    several = len(panel.experiment.algorithms) > 1
    what = "The share of runs" if is_rate else f"The {view.average} over runs"
    return Figure(
        f"{panel.measure.label} of {algorithm}" if several else panel.measure.label,
        f"{what}. Brighter is {side}{', on one scale for all algorithms' if several else ''}.",
        Axis.named(keys[0], [value_text(value) for value in columns]),
        Axis.named(keys[1], [value_text(value) for value in rows]),
        boxes=boxes,
    )


def _stroke(colour: int, x: tuple[float, float], y: tuple[float, float]) -> Line:
    return Line(colour, np.array(x, float), np.array(y, float))


def error_bar(colour: int, low: float, high: float, row: int) -> list[Line]:
    caps = (_stroke(colour, (end, end), (row - 0.1, row + 0.1)) for end in (low, high))
    return [_stroke(colour, (low, high), (row, row)), *caps]
