import math
from types import SimpleNamespace

import pytest

from engine.core.trace import NO_TRACE
from engine.operators.extinction import lost_patience


def first_strike(scores, optimal=math.inf):
    """The generation of the first extinction, where the best follows `scores` and then stays."""
    run = SimpleNamespace(extinct_at=1000, noisy=False, all_optima=False, trace=NO_TRACE)
    run.is_optimal = lambda score: score >= optimal
    state = [0.0], [0.0]
    for age in range(1, 200):
        run.generation = 1000 + age
        best = scores[min(age, len(scores)) - 1]
        if lost_patience(run, SimpleNamespace(score=[best], best_row=lambda: 0), *state, 10, 2.0):
            return age
    return None


@pytest.mark.parametrize(
    ("scores", "age"),
    [([-5], 11), ([0], 11), ([-9, -8, -7], 13), (range(30), 90), ([1] * 9 + [2], 30)],
)
def test_the_wait_grows_with_the_climb(scores, age):
    assert first_strike(scores) == age


def test_a_population_that_holds_the_optimum_is_spared():
    assert first_strike([1, 2], optimal=2) is None
