import math

import numpy as np
import pytest
from scipy.special import ndtr

from engine.operators import real_crossover
from engine.operators.bounds import Bounds, within
from tests.engine.operators.rig import (
    assert_distribution,
    assert_rate,
    crossed,
    mutated,
    run_of,
    scripted,
)

GENES, RANGE = 50, 10.24
SPHERE = {"name": "sphere", "dimensions": GENES}
ORIGIN, NEAR = [0.0] * GENES, [0.01] * GENES


def children_of(operator, *values, **draws):
    first, second = np.array([1.0, 6.0]), np.array([3.0, 2.0])
    run = scripted([-20, -20], [20, 20], **draws)
    run.population = scripted()
    run.population.support, run.population.reals = 2, np.array([[5.0, 5.0], [4.0, 7.0]])
    operator(first, second, run, *values)
    return [*first, *second]


def mating(name, pool, **values):
    """Children of ORIGIN and NEAR, on a scale where those are 0 and 1."""
    crossover = {"name": name, "probability": 1.0, **values}
    run = run_of(SPHERE, offspring=len(pool), crossover=crossover)
    return lambda: crossed(run, [ORIGIN, NEAR], pool) / 0.01


def steps_of(clones, **mutation):
    """Changes to the origin, as shares of the range."""
    run = run_of(SPHERE, offspring=clones, mutation=mutation)
    return lambda: mutated(run, ORIGIN, clones) / RANGE


@pytest.mark.parametrize(
    ("value", "reflected", "clipped", "wrapped"),
    [(3, 3, 3, 3), (6, 6, 6, 6), (7, 5, 6, 3), (1.5, 2.5, 2, 5.5), (11, 3, 6, 3), (-7, 3, 2, 5)],
)
def test_values_are_brought_within_bounds(value, reflected, clipped, wrapped):
    run = scripted([2.0], [6.0])
    assert [within(run, 0, value, bounds) for bounds in Bounds] == [reflected, clipped, wrapped]


def test_scripted_arithmetic():
    assert children_of(real_crossover.arithmetic, uniform=[0.25, 1]) == [2.5, 6, 1.5, 2]
    # Clones 2 and 1 draw their weights from -1 to 1.5.
    children = children_of(real_crossover.multiset_arithmetic, 2, 1, uniform=[0, 1])
    assert children == [5, 8, -1, 0]


def test_scripted_blend():
    assert children_of(real_crossover.blend, uniform=[0, 1, 0.5, 0.25]) == [0, 4, 4, 2]
    children = children_of(real_crossover.multiset_blend, 2, 1, uniform=[0, 1, 0, 1])
    assert children == [-3, -6, 5, 10]


def test_scripted_simulated_binary():
    # The first gene's distance doubles; the second's halves, and its children swap.
    draws = {"coins": [0b11], "word": [0b01, 0b10], "exponential": [2 * math.log(2)] * 2}
    children = children_of(real_crossover.simulated_binary, 1.0, **draws)
    assert children == pytest.approx([0, 3, 4, 5])


def test_scripted_differential():
    # The difference of the rows is (1, -2), and only the second gene is crossed.
    draws = {"below": [0, 0, 1], "uniform": [0.5], "chance": [False, False]}
    assert children_of(real_crossover.differential, 0.5, **draws) == [1, 1, 3, 7]


def test_simulated_binary_has_deb_and_agrawals_spread():
    children = mating("simulated-binary", [0, 1] * 400, index=3.0)()
    first, second = children[::2], children[1::2]
    np.testing.assert_allclose(first + second, 1)
    assert_rate((first != 0).mean(), 0.5, first.size)
    spread = abs(first - second)[first != 0]
    assert_distribution(spread, lambda b: np.where(b <= 1, b**4 / 2, 1 - b**-4 / 2))


def test_blend_is_uniform_on_the_widened_interval():
    assert_distribution(mating("blend", [0, 1] * 200)(), lambda value: (value + 0.5) / 2)


def test_spare_copies_mate_with_the_partners_last_clone():
    mate = mating("multiset-blend", [1, 0, 0, 0, 1, 0])
    children = np.array([mate() for _ in range(100)])
    clones = [(1, 1), (1, 1), (2, 2), (2, 2), (3, 2), (4, 2)]
    assert children.shape[1] == len(clones)
    for child, (a, b) in enumerate(clones):
        assert_distribution((children[:, child] + a) / (a + 1 + b), lambda share: share)


def test_gaussian_steps():
    steps = steps_of(2000, name="gaussian", probability=0.2, sigma=0.05)()
    assert_rate((steps != 0).mean(), 0.2, steps.size)
    assert_distribution(steps[steps != 0] / 0.05, ndtr)


def test_polynomial_steps():
    steps = steps_of(10_000, name="polynomial")()
    assert_rate((steps != 0).mean(), 1 / GENES, steps.size)
    assert_distribution(
        steps[steps != 0], lambda d: np.where(d < 0, (1 + d) ** 21 / 2, 1 - (1 - d) ** 21 / 2)
    )


def test_multiscale_steps_fill_each_decade_alike():
    steps = steps_of(9000, name="multiscale", probability=1)()
    assert set((steps != 0).sum(axis=1)) == {1}
    assert_rate(np.histogram(abs(steps), [1e-3, 1e-2, 1e-1, 1])[0] / 9000, 1 / 3, 9000)
    assert_rate((steps > 0).sum() / 9000, 0.5, 9000)


def test_later_clones_mutate_more_often_and_more_finely():
    mutate = steps_of(4, name="multiset-gaussian", genes_changed=2.0)
    steps = np.array([mutate() for _ in range(500)])
    for clone in range(1, 5):
        own = steps[:, clone - 1]
        assert_rate((own != 0).mean(), 2 * clone / GENES, own.size)
        assert_distribution(own[own != 0] * 2 ** (clone - 1) / 0.1, ndtr)
