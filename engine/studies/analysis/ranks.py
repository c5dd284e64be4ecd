"""Sums up each algorithm on each problem in one number, and ranks the algorithms by it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.compiler.structs import Floats
from engine.studies.analysis.comparisons import why_not_comparable
from engine.studies.analysis.estimates import expected_evaluations, mean, median
from engine.studies.analysis.inference import RankTest, friedman_test, ranks_of
from engine.studies.analysis.success import BEST_MEASURES
from engine.studies.design.grid import Grid, Group
from engine.studies.design.measures import MEASURES
from engine.studies.design.pairs import Pair
from engine.studies.design.study import Cell, Experiment, View
from engine.studies.storage.results import Results
from engine.support.gil import sharing_gil


@dataclass(frozen=True)
class Row:
    """The results on one problem. An algorithm that has finished no run there is left out."""

    values: Mapping[str, float]
    """A value is infinitely bad if too many runs lack the measure."""
    sign: float
    """The values times this are higher where they are better."""
    is_distance: bool
    """Whether the values are distances to the optimum, in place of fitness."""
    objection: str = ""
    """The reason why the algorithms cannot be compared on this problem."""

    def scores(self, algorithms: tuple[str, ...]) -> Floats:
        return np.array([self.sign * self.values[name] for name in algorithms])

    @cached_property
    def ranks(self) -> dict[str, float]:
        if self.objection or not self.values:
            return {}
        ranks = ranks_of(self.scores(tuple(self.values)))
        return dict(zip(self.values, ranks.tolist(), strict=True))

    def is_best(self, algorithm: str) -> bool:
        """None is best if all are tied."""
        distinct = set(self.ranks.values())
        return len(distinct) > 1 and self.ranks.get(algorithm) == min(distinct)


@dataclass(frozen=True)
class Ranking:
    group: Group
    """It has only those problems on which every one of the algorithms has a result."""
    test: RankTest


class Standings:
    """One measure of the algorithms that a view shows, on each of its problems."""

    def __init__(self, results: Results, experiment: Experiment, view: View) -> None:
        self.view, self.grid = view, Grid.shown(experiment, view)
        self.rows = {
            name: _row(results, cells, view) for name, cells in sharing_gil(self.grid.rows.items())
        }

    def judged(self, group: Group) -> Group:
        """Returns the group without the problems that lack results or cannot be compared."""
        wanted = set(group.algorithms)
        kept = (name for name in group.problems if wanted <= self.rows[name].ranks.keys())
        return Group(tuple(kept), group.algorithms)

    def ranking(self, group: Group) -> Ranking | None:
        """There is none without two algorithms and two problems."""
        group = self.judged(group)
        if min(map(len, group)) < 2:
            return None
        scores = [self.rows[name].scores(group.algorithms) for name in group.problems]
        return Ranking(group, friedman_test(np.array(scores)))

    @cached_property
    def rankings(self) -> list[Ranking]:
        return list(filter(None, map(self.ranking, self.grid.groups)))


def table_views(experiment: Experiment) -> list[View]:
    """Returns the tables that the study's file asks for, or else one for each of its tests."""
    if asked := [view for view in experiment.figures if view.kind == "table"]:
        return asked
    measures = experiment.tests if Grid(experiment).is_table else ()
    return [View("table", measure=measure) for measure in measures]


def _row(results: Results, row: Mapping[str, Cell], view: View) -> Row:
    cells = {name: cell for name, cell in row.items() if results.finished(cell)}
    if not cells:
        return Row({}, 1.0, False)
    first, measure = next(iter(cells.values())), view.measure
    is_distance = MEASURES[measure].better == "fitter" and all(
        results.optimum(cell) is not None for cell in cells.values()
    )
    sign = -1.0 if is_distance else results.direction(first, measure)
    values = {name: _value(results, cell, view, sign, is_distance) for name, cell in cells.items()}
    objections = (why_not_comparable(results, Pair(first, c), measure) for c in cells.values())
    return Row(values, sign, is_distance, next(filter(None, objections), ""))


def _value(results: Results, cell: Cell, view: View, sign: float, is_distance: bool) -> float:
    values, worst = results.values(cell, view.measure), -sign * math.inf
    if view.measure == "evaluations_to_target":
        expected = expected_evaluations(values, results.values(cell, "evaluations"))
        return expected.value if expected else worst
    if view.measure in BEST_MEASURES:
        values = _without_overshoot(results, cell, values)
    if is_distance:
        values = results.distances(cell, values)
    values = np.where(np.isfinite(values), values, worst)
    if view.average == "median" and view.measure != "success":
        return float(median(values))
    return float(mean(values)) if np.isfinite(values).all() else worst


def _without_overshoot(results: Results, cell: Cell, fitness: Floats) -> Floats:
    """A run that a target or the optimum stopped gets that value, since the rest is chance."""
    levels = {"target": cell.setup["stop.target"], "optimum": results.optimum(cell)}
    stops = (levels.get(each["stop_reason"]) for each in results.finished(cell).values())
    level = np.array(list(stops), float)
    return np.where(np.isnan(level), fitness, level)
