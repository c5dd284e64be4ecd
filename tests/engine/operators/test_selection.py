import math

import numpy as np
import pytest

from engine.compiler.kernels import call
from tests.engine.operators.rig import assert_rate, fill, onemax, run_of

DRAWS = 40_000
NAMES = ["tournament", "roulette", "stochastic-universal", "rank", "truncation", "uniform"]


def pool_of(selection, scores, copies=None, draws=DRAWS):
    run = run_of(onemax(4), offspring=draws, selection=selection)
    genotypes = [f"{row:04b}" for row in range(len(scores))]
    fill(run, run.population, zip(copies or [1] * len(scores), genotypes, scores, strict=True))
    call(run.select, run)
    assert run.pool_size == draws
    return run.pool[:draws].copy()


def assert_shares(selection, scores, copies, weights):
    shares = np.bincount(pool_of(selection, scores, copies), minlength=len(scores)) / DRAWS
    assert_rate(shares, np.array(weights) / sum(weights), DRAWS)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_tournament_is_won_by_the_best_entrant(size):
    worse, copies = np.array([3, 0, 6, 4]), [1, 3, 4, 2]
    weights = (worse + copies) ** size - worse**size
    assert_shares({"name": "tournament", "size": size}, [-1, -5, 7, 0], copies, weights)


@pytest.mark.parametrize("name", ["roulette", "stochastic-universal"])
@pytest.mark.parametrize(
    ("scaling", "scores", "weights"),
    [
        pytest.param("none", [1, 2, 5], [2 * 1, 2, 5], id="positive"),
        pytest.param("none", [1, 1, 1.01], [2 * 1, 1, 1.01], id="nearly equal"),
        pytest.param("none", [-1, -2, -5], [2 * 5, 4, 1], id="minimising"),
        pytest.param("none", [-1, 0, 3], [0, 1, 4], id="mixed signs"),
        pytest.param("none", [0, 0, 0], [2, 1, 1], id="all zero"),
        pytest.param("none", [1, -math.inf, 3], [2, 0, 3], id="minus infinity"),
        pytest.param("none", [1e308, 1e308, 1e308], [2, 1, 1], id="overflow"),
        pytest.param("window", [101, 102, 105], [0, 1, 4], id="window"),
        pytest.param("sigma", [100, 102, 102], [2 * 1, 3, 3], id="sigma"),
    ],
)
def test_proportional_selection(name, scaling, scores, weights):
    assert_shares({"name": name, "scaling": scaling}, scores, [2, 1, 1], weights)


def test_stochastic_universal_sampling_misses_by_less_than_one_and_shuffles():
    scores = np.array([3.0, 1, 7, 2, 11])
    pool = pool_of({"name": "stochastic-universal"}, scores, draws=100)
    assert abs(np.bincount(pool) - 100 * scores / scores.sum()).max() < 1
    assert (np.diff(pool) != 0).sum() > 40


def test_rank_is_linear_and_equals_share_their_ranks():
    # Five individuals weigh 0.2, 0.6, 1.0, 1.4 and 1.8.
    weights = [1.8, 0.2 + 0.6, 1.2, 1.2]
    assert_shares({"name": "rank", "pressure": 1.8}, [1e9, -3, 0, 0], [1, 2, 1, 1], weights)


def test_truncation_shares_the_last_place_among_ties():
    assert_shares({"name": "truncation"}, [2, 9, -1, 2], [1, 3, 5, 2], [0.5, 3, 0, 1])


@pytest.mark.parametrize(("by", "weights"), [("copy", [1, 3]), ("genotype", [1, 1])])
def test_uniform_selection_ignores_fitness(by, weights):
    assert_shares({"name": "uniform", "by": by}, [9, 1], [1, 3], weights)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("score", [-2.5, 0, 2.5, -math.inf])
def test_equal_fitness_gives_every_copy_the_same_chance(name, score):
    assert_shares({"name": name}, [score] * 3, [1, 4, 2], [1, 4, 2])


@pytest.mark.parametrize("name", NAMES)
def test_a_lone_individual_is_always_chosen(name):
    assert not pool_of({"name": name}, [-1], draws=10).any()
