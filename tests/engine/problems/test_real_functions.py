import math

import numpy as np
import pytest

import engine
from engine.compiler import elementary
from tests.engine.problems.evaluating import build, fitness, holding

SHUBERT_AT_ZERO = sum(j * math.cos(j) for j in range(1, 6))
TEXTBOOK_VALUES = {
    "sphere": ([1, 2], 5),
    "rosenbrock": ([-1.2, 1], 24.2),
    "rastrigin": ([1, 0.5], 21.25),
    "ackley": ([1, 1], 20 - 20 * math.exp(-0.2)),
    "griewank": ([100, 0], 3.5 - math.cos(100)),
    "schwefel": ([0, 0], 837.9657745),
    "himmelblau": ([0, 0], 170),
    "six-hump-camel": ([1, 1], 97 / 30),
    "shubert": ([0, 0], SHUBERT_AT_ZERO**2),
    "vincent": ([1, math.e], math.sin(10) / 2),
    "equal-maxima": ([0.05, 0.1], (1 / 8 + 1) / 2),
    "mz1": ([0.125, 5.025], 26.65),
}
PEAKS = {"himmelblau": 4, "six-hump-camel": 2, "shubert": 18, "vincent": 36, "equal-maxima": 25}


def plane(name):
    fixed = name in ("himmelblau", "six-hump-camel", "mz1")
    return {"name": name, "encoding": "reals", **({} if fixed else {"dimensions": 2})}


@pytest.mark.parametrize("name", TEXTBOOK_VALUES)
def test_kernel_and_picture_give_the_textbook_value_and_the_optimum(name):
    problem, (point, value) = build(**plane(name)), TEXTBOOK_VALUES[name]
    points = np.vstack([point, problem.optima])
    values = fitness(plane(name), points)
    assert values[0] == pytest.approx(value)
    assert values[1:] == pytest.approx(problem.optimum, abs=1e-7)
    assert problem.heights(list(points.T)) == pytest.approx(values, abs=1e-12)
    assert len(problem.optima) == PEAKS.get(name, 1)


@pytest.mark.parametrize("name", TEXTBOOK_VALUES)
def test_nothing_within_the_bounds_beats_the_optimum(name):
    problem = build(**plane(name))
    x, y = np.linspace(problem.encoding.lower, problem.encoding.upper, 700).T
    scores = problem.sign * problem.heights([x, y[:, np.newaxis]])
    assert scores.max() <= problem.sign * problem.optimum + 1e-12
    assert all(problem.encoding.flaw(point) is None for point in problem.optima)


@pytest.mark.parametrize(("dimensions", "count"), [(1, 3), (3, 81), (4, 324)])
def test_shubert_in_other_dimensions(dimensions, count):
    problem = build("shubert", dimensions=dimensions)
    assert len(np.unique(problem.optima, axis=0)) == count
    assert problem.heights(list(problem.optima.T)) == pytest.approx(problem.optimum, abs=1e-7)


def test_a_peak_counts_once_and_only_within_the_tolerance():
    first, second, third, _ = build("himmelblau").optima
    rows = [first, first + 1e-4, second, third + 0.01, [0, 0]]
    assert holding({"name": "himmelblau"}, rows).summary["peaks_found"] == 2
    assert holding({"name": "himmelblau", "tolerance": 0.1}, rows).summary["peaks_found"] == 3


@pytest.mark.parametrize(("coding", "spelling"), [("binary", [1, 0, 1]), ("gray", [1, 1, 1])])
def test_bits_spell_the_variables(coding, spelling):
    problem = {"name": "sphere", "dimensions": 2, "encoding": coding, "bits": 3}
    five_sevenths = -5.12 + 10.24 * 5 / 7
    assert fitness(problem, [[*spelling, 0, 0, 0]]) == pytest.approx(five_sevenths**2 + 5.12**2)

    wide = {**problem, "dimensions": 5, "bits": 52}
    snapshot = engine.Simulation(engine.load({"problem": wide})).snapshot()
    variables = snapshot.problem.variables(snapshot.genes)
    assert snapshot.fitness == pytest.approx((variables**2).sum(axis=1))


@pytest.mark.parametrize(("preset", "peaks"), [("himmelblau", 4), ("equal-maxima", 5)])
def test_niching_presets_hold_every_peak(preset, peaks):
    assert engine.run(engine.load(f"niching-{preset}")).summary["peaks_found"] == peaks


def test_without_its_radius_the_population_keeps_one_peak():
    setup = engine.load("niching-himmelblau", {"population.radius": 0})
    assert engine.run(setup).summary["peaks_found"] == 1


@pytest.mark.parametrize("dimensions", [1, 7, 1500])
def test_cosines_that_are_taken_together_have_the_digits_of_single_ones(dimensions):
    points = np.random.default_rng(1).uniform(-5.12, 5.12, (1 + 2000 // dimensions, dimensions))
    rastrigin = build("rastrigin").fitness
    singly = [rastrigin(x, [elementary.cos(2 * math.pi * v) for v in x]) for x in points.tolist()]
    assert fitness({"name": "rastrigin", "dimensions": dimensions}, points).tolist() == singly
