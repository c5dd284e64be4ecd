import numpy as np
import pytest
from scipy import stats

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import Floats, Struct
from engine.compiler.words import popcount
from engine.core.random import Rng, spacing_of

DRAWS = 200_000


class Draws(Struct):
    uniform: Floats
    exponential: Floats
    normal: Floats
    quick_normal: Floats
    below: Floats
    coins: Floats
    failures: Floats


@kernel
def _draw(rng: Rng, into: Draws, probability: float) -> None:
    for place in range(len(into.uniform)):
        into.uniform[place] = rng.uniform()
        into.exponential[place] = rng.exponential()
        into.normal[place] = rng.normal()
        into.below[place] = rng.below(7)
        into.coins[place] = popcount(rng.coins(probability))
        into.failures[place] = rng.failures(spacing_of(probability))
    for place in range(len(into.uniform)):
        into.quick_normal[place] = rng.quick_normal()


def draws(probability=0.3):
    into = Draws()
    for name in Draws.layout:
        setattr(into, name, np.zeros(DRAWS))
    compiled(_draw)(Rng(1), into, probability)
    return into


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("uniform", "uniform"),
        ("exponential", "expon"),
        ("normal", "norm"),
        ("quick_normal", "norm"),
    ],
)
def test_continuous_draws_follow_their_law(name, law):
    assert stats.kstest(getattr(draws(), name), law).pvalue > 1e-3


def test_the_exponential_has_its_tail():
    assert stats.binomtest(int((draws().exponential > 8).sum()), DRAWS, np.exp(-8)).pvalue > 1e-3


@pytest.mark.parametrize("beyond", [2, 3, 3.7])
def test_the_quick_normal_has_its_tails(beyond):
    count = int((abs(draws().quick_normal) > beyond).sum())
    assert stats.binomtest(count, DRAWS, 2 * stats.norm.sf(beyond)).pvalue > 1e-3


def test_whole_numbers_are_even():
    counts = np.bincount(draws().below.astype(int))
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize("probability", [0.001, 0.3, 0.5, 1.0])
def test_coins_and_skips_have_their_rate(probability):
    drawn = draws(probability)
    assert stats.binomtest(int(drawn.coins.sum()), 64 * DRAWS, probability).pvalue > 1e-3
    assert 1 / (1 + drawn.failures.mean()) == pytest.approx(probability, rel=0.01)


def test_a_probability_of_zero_never_happens():
    drawn = draws(0.0)
    assert drawn.coins.max() == 0
    assert drawn.failures.min() > 1e12
