"""Figures that sum up several problems."""

import numpy as np

from engine.charts.figures import COLOURS, Axis, Box, Figure, Line
from engine.compiler.structs import Floats
from engine.studies.analysis.across import friedman_sentence, quantity
from engine.studies.analysis.ranks import Standings
from engine.studies.analysis.success import is_lucky_draw
from engine.studies.analysis.tables import uncapitalised
from engine.studies.design.grid import Grid, Group
from engine.studies.design.measures import TARGET_DISTANCES
from engine.studies.design.study import Cell
from engine.studies.storage.results import Results
from engine.studies.views.at_the_end import HALF_HEIGHT, error_bar
from engine.studies.views.over_time import MOST_CURVES
from engine.studies.views.panel import Panel, multiset_first
from engine.support.gil import sharing_gil
from engine.support.wording import listing

_STEPS = 300


def targets(panel: Panel) -> Figure:
    """Draw the share of the targets that have been reached, in which each problem counts alike."""
    results, grid = panel.results, Grid.shown(panel.experiment, panel.view)
    group = grid.group_of(panel.view)
    columns = group.algorithms[:MOST_CURVES]
    if len(columns) < len(group.algorithms):
        panel.remarks.append(f"Only the first {len(columns)} setups are drawn.")
    problems = [
        name
        for name in group.problems
        if all(_has_targets(results, grid.rows[name][column]) for column in columns)
    ]
    title = f"Targets reached: {grid.name_of(problems or group.problems)}"
    if not problems:
        return Figure(title, "It needs finished runs on a problem whose optimum is known.")
    cells = {column: [grid.rows[name][column] for name in problems] for column in columns}
    every = [cell for each in cells.values() for cell in each]
    end = max(results.values(cell, "evaluations").max() for cell in every)
    spacing = np.geomspace if panel.view.log else np.linspace
    x = np.unique(spacing(1, end, _STEPS).round())
    colours, lines = _colours(panel), []
    for column, each in cells.items():
        shares = [_share_by(results, cell, x) for cell in sharing_gil(each)]
        lines.append(Line(colours[column], x, 100 * np.mean(shares, axis=0), column))
    if left_out := [name for name in group.problems if name not in problems]:
        panel.remarks.append(
            f"Left out for lack of a known optimum or of results: {listing(left_out)}."
        )
    _remark_on_others(panel, grid, group)
    return Figure(
        title,
        "Each run has 51 targets, from 1e2 to 1e-8 short of the optimum.",
        Axis.fitting("Evaluations", x, panel.view.log, 0),
        Axis("Targets reached (%)", -3, 103),
        lines,
    )


def _has_targets(results: Results, cell: Cell) -> bool:
    return results.optimum(cell) is not None and not is_lucky_draw(results, cell, "targets_reached")


def _share_by(results: Results, cell: Cell, evaluations: Floats) -> Floats:
    hits = results.target_hits(cell)
    reached = np.sort(hits, axis=None).searchsorted(evaluations, "right")
    return np.asarray(reached / (len(hits) * len(TARGET_DISTANCES)))


def mean_ranks(panel: Panel) -> Figure:
    standings = Standings(panel.results, panel.experiment, panel.view)
    grid, group = standings.grid, standings.grid.group_of(panel.view)
    title = f"Mean ranks by {uncapitalised(quantity(panel.view))}"
    if not (ranking := standings.ranking(group)):
        return Figure(title, "Ranks need results of two algorithms on the same two problems.")
    test, colours = ranking.test, _colours(panel)
    order = sorted(zip(test.mean_ranks, group.algorithms, strict=True), key=lambda each: each[0])
    x = Axis("Mean rank (1 is the best)", 0, len(order) + test.critical_difference / 2)
    boxes, lines = [], []
    for row, (rank, name) in enumerate(order):
        colour, reach = colours[name] % COLOURS, test.critical_difference / 2
        numbers = rank, max(0.0, rank - reach), rank + reach
        sides = 0, rank, row - HALF_HEIGHT, row + HALF_HEIGHT
        tip = f"{name}: {rank:.2f}"
        boxes.append(Box(*sides, series=colour, tip=tip, label=name, numbers=numbers))
        lines += error_bar(colour, *numbers[1:], row)
    _remark_on_others(panel, grid, group)
    return Figure(
        f"{title}: {grid.name_of(ranking.group.problems)}",
        f"{friedman_sentence(grid, ranking)} Each line is as long as Nemenyi's critical "
        f"difference, {test.critical_difference:.2f}."
        + " Two algorithms differ if their lines do not overlap."
        * test.significant,
        x,
        Axis.named("", [box.tip for box in boxes]),
        lines,
        boxes,
    )


def _colours(panel: Panel) -> dict[str, int]:
    """An algorithm keeps the colour that it has in the figures of a single problem."""
    columns = Grid(panel.experiment).columns
    if len(columns) > MOST_CURVES:
        columns = Grid.shown(panel.experiment, panel.view).columns
    names = {next(iter(cells.values())): name for name, cells in columns.items()}
    return {names[cell]: place for place, cell in enumerate(multiset_first(list(names)))}


def _remark_on_others(panel: Panel, grid: Grid, group: Group) -> None:
    lacking = (cells for name, cells in grid.columns.items() if name not in group.algorithms)
    if others := dict.fromkeys(cell.algorithm for cells in lacking for cell in cells.values()):
        panel.remarks.append(f"Not run on all of these problems: {listing(others)}.")
