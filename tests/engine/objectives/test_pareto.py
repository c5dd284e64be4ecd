"""Sorting, crowding and hypervolumes, against their definitions and against other libraries."""

import numpy as np
import pytest

import engine
from engine.compiler.native import compiled
from engine.core.fronts import Fronts
from engine.core.objectives import Objectives, crowding_in, names_of, ranks_in
from engine.core.problem import Problem
from engine.simulation.front import front_among, keys_among, reduce_to_front, statistics_of
from tests.engine.problems.evaluating import all_bit_strings, build, holding

SHAPES = {
    "random": lambda rng, shape: rng.random(shape),
    "ties": lambda rng, shape: rng.integers(0, 5, shape).astype(float),
    "clustered": lambda rng, shape: np.exp(40 * rng.normal(size=shape)),
    "huge": lambda rng, shape: rng.uniform(-1, 1, shape) * 1.7e308,
    "tiny": lambda rng, shape: rng.integers(0, 9, shape) * 5e-324,
    "equal": lambda rng, shape: np.ones(shape),
}
STANDARD = ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz1", "dtlz2", "dtlz3", "dtlz4", "dtlz7")


def sorted_into_fronts(points):
    fronts = Fronts.of(points)
    compiled(reduce_to_front)(fronts)
    return fronts.front[: len(points)], fronts.crowding[: len(points)]


def peeled(points):
    beats = (points[:, None] <= points).all(axis=2) & (points[:, None] < points).any(axis=2)
    fronts = np.full(len(points), -1)
    while (left := fronts < 0).any():
        fronts[left & ~beats[left].any(axis=0)] = fronts.max() + 1
    return fronts


def on_a_sphere(count, objectives, seed=1):
    points = abs(np.random.default_rng(seed).normal(size=(count, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def measured(points, corner, true_front=None):
    known = None if true_front is None else lambda: true_front
    objectives = Objectives(names_of(len(corner)), None, known)
    problem = Problem(encoding=engine.Bits(1), fitness=sum, goal="min", objectives=objectives)
    return statistics_of(problem, points, np.array(corner))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("objectives", [2, 3, 4, 7])
def test_fronts_are_those_of_peeling_by_the_definition(shape, objectives):
    rng = np.random.default_rng(objectives)
    for count in (1, 2, 3, 40, 300):
        points = SHAPES[shape](rng, (count, objectives))
        fronts, crowding = sorted_into_fronts(points)
        assert fronts.tolist() == peeled(points).tolist()
        assert not np.isnan(crowding).any()


def test_crowding_adds_up_the_sides_of_the_box_between_neighbours():
    points = np.array([[0, 10], [1, 6], [4, 5], [8, 0], [9, 9.0]])
    keys = keys_among(points)
    assert ranks_in(keys).tolist() == [1, 1, 1, 1, 2]
    expected = [np.inf, 4 / 8 + 5 / 10, 7 / 8 + 6 / 10, np.inf, np.inf]
    assert crowding_in(keys, 2).tolist() == pytest.approx(expected)
    assert np.argsort(-keys, kind="stable").tolist() == [0, 3, 2, 1, 4]


@pytest.mark.parametrize(("objectives", "count"), [(2, 10_000), (3, 3000), (5, 1000)])
def test_fronts_and_crowding_are_pymoos(objectives, count):
    sorting = pytest.importorskip("pymoo.util.nds.non_dominated_sorting")
    metrics = pytest.importorskip("pymoo.operators.survival.rank_and_crowding.metrics")
    points = np.random.default_rng(1).random((count, objectives))
    fronts, crowding = sorted_into_fronts(points)
    for number, members in enumerate(sorting.NonDominatedSorting().do(points)):
        assert np.flatnonzero(fronts == number).tolist() == sorted(members)
        # pymoo takes the mean of the sides, where the paper takes their sum.
        theirs = metrics.get_crowding_function("cd").do(points[members]) * objectives
        np.testing.assert_allclose(crowding[members], theirs)


def test_the_hypervolume_of_a_staircase_leaves_out_what_lies_beyond_the_corner():
    points = np.array([[1, 3], [2, 1], [2, 1], [3, 3], [0, 5.0]])
    found = measured(points, (4.0, 4.0), np.array([[1, 0], [1, 3.0]]))
    assert found == {"front_size": 3, "hypervolume": 7, "igd": pytest.approx(2**0.5 / 2)}


@pytest.mark.parametrize("objectives", [2, 3, 4, 5, 8])
def test_hypervolume_and_igd_are_moocores(objectives):
    moocore = pytest.importorskip("moocore")
    known, corner = on_a_sphere(50, objectives, seed=2), [1.1] * objectives
    for points in (on_a_sphere(60, objectives) * 1.15, on_a_sphere(60, objectives).round(1)):
        found, front = measured(points, corner, known), moocore.filter_dominated(points)
        tolerance = 1e-12 if objectives <= 4 else 0.03
        assert found["hypervolume"] == pytest.approx(moocore.hypervolume(points, corner), tolerance)
        assert found["igd"] == pytest.approx(moocore.igd(front, known))
        assert found["front_size"] == len(front)


@pytest.mark.parametrize("objectives", [2, 3])
def test_thinning_removes_the_least_contribution_again_and_again(objectives):
    moocore = pytest.importorskip("moocore")
    points = on_a_sphere(60, objectives)
    shares, kept = (points - points.min(axis=0)) / np.ptp(points, axis=0), list(range(60))
    corner = [1e6 if objectives == 2 else 1.1] * objectives  # Two objectives keep both ends.
    while len(kept) > 15:
        kept.pop(int(moocore.hv_contributions(shares[kept], corner).argmin()))
    assert sorted(front_among(points, archive=15)) == kept


@pytest.mark.parametrize("name", STANDARD)
def test_the_standard_problems_and_their_true_fronts_are_pymoos(name):
    problems = pytest.importorskip("pymoo.problems")
    ours = build(name)
    sizes = {"n_obj": 3} if name.startswith("dtlz") else {}
    theirs = problems.get_problem(name, n_var=ours.encoding.length, **sizes)
    lower, upper = ours.encoding.bounds
    assert (lower.tolist(), upper.tolist()) == (theirs.xl.tolist(), theirs.xu.tolist())
    x = np.random.default_rng(1).uniform(lower, upper, (50, len(lower)))
    found = holding({"name": name}, x).snapshot().objectives
    np.testing.assert_allclose(found, theirs.evaluate(x), 1e-9, 1e-12)

    # Points at the least distance from the front must dominate none of the stated front.
    count = len(ours.objectives)
    x = np.random.default_rng(2).uniform(lower, upper, (4000, len(lower)))
    x[:, count - 1 :] = 0.5 if name in ("dtlz1", "dtlz2", "dtlz3", "dtlz4") else 0.0
    x[:, : count - 1] **= 0.01 if name == "dtlz4" else 1
    best, stated = theirs.evaluate(x), ours.objectives.true_front
    assert not (best[:, None] < stated - 1e-6).all(axis=2).any()
    assert np.linalg.norm(best[:, None] - stated, axis=2).min(axis=0).max() < 0.08


def test_the_knapsacks_true_front_is_that_of_trying_every_selection():
    now = holding({"name": "two-objective-knapsack", "size": 10}, all_bit_strings(10)).snapshot()
    problem, feasible = now.problem, now.objectives[now.feasible]
    front = np.unique(feasible[peeled(-feasible) == 0], axis=0)
    assert problem.objectives.true_front.tolist() == front.tolist()
