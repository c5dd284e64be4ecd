"""Variables that are fixed, or whose range is huge or tiny."""

import numpy as np
import pytest

import engine
from engine.core.registry import components

FIXED = {"name": "formula", "expression": "x^2 + y^2", "lower": [2, -5], "upper": [2, 5]}
REAL_OPERATORS = [
    (role, name)
    for role in ("crossover", "mutation")
    for name, component in components(role).items()
    if component.fits(engine.Reals(2))
]


def run(problem, **changes):
    document = {"seed": 1, "problem": problem, "stop": {"evaluations": 2000}}
    return engine.run(engine.load(document, changes))


@pytest.mark.parametrize("encoding", ["reals", "gray"])
@pytest.mark.parametrize("radius", [0, 0.001])
def test_a_variable_with_equal_bounds_is_fixed(encoding, radius):
    result = run(FIXED | {"encoding": encoding}, **{"population.radius": radius})
    assert result.summary["best_fitness"] == pytest.approx(4, abs=1e-3)
    assert result.summary["best_phenotype"].startswith("x = 2, y = ")
    assert np.isfinite(result.history["genetic_diversity"]).all()


@pytest.mark.parametrize(("role", "name"), REAL_OPERATORS)
def test_every_real_operator_keeps_fixed_and_huge_variables_in_bounds(role, name):
    problem = {"name": "formula", "expression": "x + abs(y)"}
    problem |= {"lower": [0.1, -1e300], "upper": [0.1, 1e300]}
    setup = engine.load({"seed": 1, "problem": problem}, {f"{role}.name": name})
    simulation = engine.Simulation(setup)
    simulation.step(10)
    genes = setup.problem.encoding.unpack(simulation.checkpoint().population.genes)
    assert (genes[:, 0] == 0.1).all() and (np.abs(genes[:, 1]) <= 1e300).all()


@pytest.mark.parametrize("bound", [1e200, 1e-200])
def test_diversity_does_not_depend_on_the_size_of_the_range(bound):
    first, usual = (
        run({"name": "formula", "expression": "abs(x)", "lower": -each, "upper": each}).history
        for each in (bound, 1.0)
    )
    assert first["genetic_diversity"][0] == pytest.approx(usual["genetic_diversity"][0])


@pytest.mark.parametrize(
    ("lower", "upper", "message"),
    [
        (0, 1e301, r"from -1e\+300 to 1e\+300"),
        (np.nan, 1, "must be numbers"),
        ([0, 3], 2, "must not be above its upper bound, and variable 2 has 3 to 2"),
    ],
)
def test_impossible_bounds_are_named(lower, upper, message):
    with pytest.raises(engine.InputError, match=message):
        engine.Reals(2, lower, upper)
