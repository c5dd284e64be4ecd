"""A run's Pareto front: the hooks that rank new rows, and the statistics of the front.

The front is what nothing dominates in the archive, if the replacement keeps one, and otherwise in
the population.
"""

import math
from types import SimpleNamespace

import numpy as np

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import compiled, hook_of
from engine.compiler.structs import FloatMatrix, Floats, Ints, Struct
from engine.core.fronts import Fronts
from engine.core.objectives import REFERENCE, UNRANKED, key_of, reference_beyond
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.run import Fault, Run
from engine.pareto.hypervolume import EXACT_OBJECTIVES, estimated_hypervolume, hypervolume, thin
from engine.pareto.sorting import choose, gather, measure_crowding, sort_fronts
from engine.problems.instances import generator
from engine.setups.setup import Setup
from engine.simulation.own_statistics import columns_of
from engine.simulation.statistics import COLUMNS, OF_THE_FRONT
from engine.stages.fronts import archive_front, rank_rows

_RAYS = 4096


class Gauge(Struct):
    """What the front's statistics are measured against. As in `Fronts`, lower is better."""

    corner: Floats
    rays: FloatMatrix
    true_front: FloatMatrix
    space: FloatMatrix
    found: Floats  # the front's size, its hypervolume and its IGD

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        assert problem.objectives
        count, known = len(problem.objectives), problem.objectives.true_front
        self.corner, self.found = np.zeros(count), np.zeros(3)
        known = np.empty((0, count)) if known is None else known
        self.true_front = np.ascontiguousarray(-problem.sign * known.T)
        self.rays = np.empty((count, 0))
        if count > EXACT_OBJECTIVES:
            points = 1 - generator(0).random_sample((count, _RAYS))
            self.rays = points.max(axis=0) / points
        self.space = np.zeros((2, max(self.rays.shape[1], len(known))))


def archive_size(setup: Setup) -> int:
    """The most rows in the archive of the front, or 0 if the setup keeps none."""
    if not (setup.problem.objectives and "archive" in setup["replacement"]):
        return 0
    parameter, run = (
        setup.parameters("replacement")["archive"],
        SimpleNamespace(**setup["population"]),
    )
    return int(parameter.for_kernel(setup["replacement.archive"], run))


def install_front(run: Run, setup: Setup) -> None:
    """Call this after the run has its other hooks."""
    objectives = setup.problem.objectives
    assert objectives
    room = len(run.population.copies) + len(run.archive.copies)
    run.fronts = fronts = Fronts(len(objectives), room)
    fronts.archive_size, given = archive_size(setup), objectives.reference_point
    fronts.reference_point = np.array(given, float) if given else run.state_of(REFERENCE)
    rank = hook_of(rank_table)  # The others call it as a hook, so that it is compiled only once.
    run.retest, run.rank_archive = hook_of(rank_new_rows, rank), hook_of(rank_archive, rank)
    run.populate = hook_of(populate_and_rank, run.populate, rank)
    statistics = run.own_statistics[columns_of(setup).index(OF_THE_FRONT[0]) - len(COLUMNS) :]
    run.compute_statistics = hook_of(
        measure_front, run.compute_statistics, Gauge(setup.problem), statistics
    )
    for each in (reduce_to_front, measure_points):
        compiled(each)  # The window uses them, and must not wait.


@kernel
def rank_table(run: Run, table: Population, with_archive: int) -> None:
    rank_rows(run, table)
    if with_archive:
        archive_front(run, table)


@kernel
def populate_and_rank(run: Run, populate: Hook, rank: Hook) -> None:
    call(populate, run)
    if not run.fault or run.fault == Fault.BUDGET:
        call(rank, run, run.population, run.fronts.archive_size)


@kernel
def rank_new_rows(run: Run, rank: Hook) -> None:
    """Rank the population if rows have joined it otherwise than by replacement."""
    population = run.population
    for row in range(population.support):
        if population.true_score(row) == UNRANKED:
            call(rank, run, population, run.fronts.archive_size)
            break
    if math.isnan(run.fronts.reference_point[0]):
        _choose_reference_point(run, population)


@kernel
def rank_archive(run: Run, rank: Hook) -> None:
    """Its best rows are those that an extinction brings back."""
    improved_at = run.improved_at
    call(rank, run, run.archive, 0)
    run.improved_at = improved_at


@kernel
def _choose_reference_point(run: Run, population: Population) -> None:
    """Infeasible rows count too, since the first feasible ones may be very few."""
    for objective in range(population.objective_count - 1, -1, -1):
        best, worst = math.inf, -math.inf
        for row in range(population.support):
            value = -run.sign * population.objectives(row)[objective]
            if abs(value) < math.inf and not math.isnan(population.score[row]):
                best, worst = min(best, value), max(worst, value)
        if best > worst:
            return
        run.fronts.reference_point[objective] = -run.sign * reference_beyond(best, worst) + 0.0


@kernel
def measure_front(run: Run, others: Hook, gauge: Gauge, statistics: Floats) -> None:
    call(others, run)
    fronts = run.fronts
    fronts.count = 0
    for row in range(run.archive.support):
        gather(fronts, run.archive, row, run.sign)
    if fronts.count == 0 or not fronts.archive_size:
        for row in range(run.population.support):
            gather(fronts, run.population, row, run.sign)
    for objective in range(len(gauge.corner)):
        gauge.corner[objective] = -run.sign * fronts.reference_point[objective]
    measure_points(fronts, gauge)
    for place in range(2 + (gauge.true_front.size > 0)):
        statistics[place] = gauge.found[place]


@kernel
def measure_points(fronts: Fronts, gauge: Gauge) -> None:
    sort_fronts(fronts)
    choose(fronts, 0, 0)
    gauge.found[0] = fronts.chosen_count
    if fronts.chosen_count == 0:
        gauge.found[1], gauge.found[2] = 0.0, math.nan
        return
    if gauge.rays.size:
        gauge.found[1] = estimated_hypervolume(
            fronts, gauge.corner, gauge.rays, gauge.space[:, :_RAYS]
        )
    else:
        gauge.found[1] = hypervolume(fronts, gauge.corner)
    gauge.found[2] = _igd(fronts, gauge) if gauge.true_front.size else math.nan


@kernel
def _igd(fronts: Fronts, gauge: Gauge) -> float:
    """The mean distance from a point of the true front to the nearest that was found."""
    values, known, count = fronts.values, gauge.true_front, gauge.true_front.shape[1]
    nearest, squares, total = gauge.space[0, :count], gauge.space[1, :count], 0.0
    xs, ys, last = known[0], known[1], known[len(known) - 1]
    nearest[:], squares[:] = math.inf, 0.0
    for point in range(fronts.chosen_count):
        # The first two objectives and the last share one loop, which is all for up to three.
        for objective in range(2, len(known) - 1):
            line, value = known[objective], values[objective, point]
            for place in range(count):
                earlier = squares[place] if objective > 2 else 0.0
                squares[place] = earlier + (line[place] - value) * (line[place] - value)
        x, y, z = values[0, point], values[1, point], values[len(known) - 1, point]
        weight = 1.0 * (len(known) > 2)
        for place in range(count):
            a, b, c = xs[place] - x, ys[place] - y, weight * (last[place] - z)
            square = squares[place] + a * a + b * b + c * c
            nearest[place] = square if square < nearest[place] else nearest[place]
    for square in nearest:
        total += math.sqrt(square)
    return float(total / count)


@kernel
def reduce_to_front(fronts: Fronts) -> None:
    """Choose the first front, and thin it if `archive_size` says so. Those that go get front 1."""
    sort_fronts(fronts)
    measure_crowding(fronts)
    choose(fronts, 0, 0)
    if fronts.archive_size:
        for place in range(thin(fronts, fronts.archive_size)):
            fronts.front[fronts.whole[0, place]] = 1
        choose(fronts, 0, 0)


def front_among(points: FloatMatrix, archive: int = 0, most: int | None = None) -> Ints:
    """The distinct points that no other dominates, by their first objective. Lower is better.

    They are thinned by hypervolume to fit an `archive`, or else by crowding distance to `most`.
    """
    fronts = Fronts.of(points)
    fronts.archive_size = archive
    compiled(reduce_to_front)(fronts)
    chosen = fronts.chosen[: fronts.chosen_count]
    loneliest = np.argsort(-fronts.crowding[chosen], kind="stable")[: archive or most]
    return chosen[np.sort(loneliest)]


def keys_among(points: FloatMatrix) -> Floats:
    """The key of each point's front and crowding distance. Lower values are better."""
    fronts, (count, objectives) = Fronts.of(points.clip(max=1e300)), points.shape
    compiled(reduce_to_front)(fronts)
    found = zip(fronts.front[:count].tolist(), fronts.crowding[:count].tolist(), strict=True)
    return np.array([key_of(front + 1, crowding, objectives) for front, crowding in found])


def statistics_of(
    problem: Problem, values: FloatMatrix, reference_point: Floats
) -> dict[str, float]:
    """The size, hypervolume and IGD of a front with these objectives."""
    gauge = Gauge(problem)
    gauge.corner[:] = -problem.sign * reference_point
    compiled(measure_points)(Fronts.of(-problem.sign * values), gauge)
    return dict(zip(OF_THE_FRONT, gauge.found.tolist(), strict=True))
