import numpy as np
import pytest

from engine.operators import bit_crossover
from engine.operators.draws import wave_probability
from tests.engine.operators.rig import (
    assert_rate,
    bit_string,
    crossed,
    mutated,
    onemax,
    run_of,
    scripted,
    text_of,
)

LENGTH = 70
ZEROS, ONES = "0" * LENGTH, "1" * LENGTH


def children_of(operator, length, run, *values):
    first, second = bit_string("0" * length), bit_string("1" * length)
    operator(first, second, run, *values)
    assert text_of(second) == text_of(first).translate(str.maketrans("01", "10"))
    return text_of(first)


def crossing(name, offspring, **values):
    crossover = {"name": name, "probability": 1.0, **values}
    return run_of(onemax(LENGTH), offspring=offspring, crossover=crossover)


def cuts_in(children):
    return (np.diff(children) != 0).sum(axis=1)


def test_scripted_cuts():
    assert children_of(bit_crossover.n_point, 8, scripted(below=[2]), 1) == "00011111"
    assert children_of(bit_crossover.n_point, 8, scripted(below=[5, 1]), 2) == "00111100"
    across_words = children_of(bit_crossover.n_point, 70, scripted(below=[61, 65]), 2)
    assert across_words == "0" * 62 + "1111" + "0000"
    assert children_of(bit_crossover.midpoint, 5, scripted()) == "00111"
    assert children_of(bit_crossover.uniform, 6, scripted(coins=[0b000101]), 0.5) == "101000"


def test_one_cut_is_uniform_over_the_gaps():
    children = crossed(crossing("n-point", 20_000), [ZEROS, ONES], [0, 1] * 10_000)[::2]
    shares = np.bincount((children == 0).sum(axis=1), minlength=LENGTH + 1) / 10_000
    assert_rate(shares, [0, *[1 / (LENGTH - 1)] * (LENGTH - 1), 0], 10_000)


@pytest.mark.parametrize(("cuts", "made"), [(3, 3), (69, 69), (500, 69)])
def test_the_cuts_all_differ(cuts, made):
    children = crossed(crossing("n-point", 200, cuts=cuts), [ZEROS, ONES], [0, 1] * 100)
    assert set(cuts_in(children)) == {made}


def test_the_crossover_probability_means_what_it_says():
    run = crossing("n-point", 20_000, probability=0.75)
    assert_rate(cuts_in(crossed(run, [ZEROS, ONES], [0, 1] * 10_000)).mean(), 0.75, 10_000)


@pytest.mark.parametrize("swap", [0, 0.13, 0.5, 1])
def test_uniform_crossover_swaps_each_position_at_its_rate(swap):
    children = crossed(crossing("uniform", 8000, swap=swap), [ZEROS, ONES], [0, 1] * 4000)
    assert_rate(children[::2].mean(axis=0), swap, 4000)


def test_mixed_crossover_is_uniform_for_its_share_of_pairs():
    run = crossing("mixed", 8000, uniform_share=0.3)
    assert_rate((cuts_in(crossed(run, [ZEROS, ONES], [0, 1] * 4000)) != 2).mean(), 0.3, 4000)


def test_the_kth_multiset_mating_makes_k_cuts_and_spare_copies_pass():
    lone = "01" * 35
    children = crossed(
        crossing("multiset-n-point", 10), [ZEROS, ONES, lone], [0, 1, 1, 2] * 2 + [0, 1]
    )
    assert cuts_in(children).tolist() == [1, 1, 2, 2, 3, 3, 0, 0, 69, 69]
    assert children[6:8].all()


def test_a_multiset_pair_tosses_one_coin_for_all_its_matings():
    run = crossing("multiset-n-point", 4, probability=0.75)
    cuts = np.array([cuts_in(crossed(run, [ZEROS, ONES], [0, 1, 0, 1])) for _ in range(1000)])
    assert {tuple(row) for row in cuts} == {(0, 0, 0, 0), (1, 1, 2, 2)}
    assert_rate(cuts[:, 0].mean(), 0.75, 1000)


def test_multiset_uniform_swaps_less_at_each_mating():
    run = crossing("multiset-uniform", 6)
    children = np.array([crossed(run, [ZEROS, ONES], [0, 1] * 3) for _ in range(300)])
    assert_rate(children[:, ::2].mean(axis=(0, 2)), [0.5, 0.25, 0.5 / 3], 300 * LENGTH)


@pytest.mark.parametrize(("probability", "rate"), [(0, 0), (0.02, 0.02), (1, 1), ("auto", 1 / 70)])
def test_bit_flip_reaches_each_position_at_its_rate(probability, rate):
    mutation = {"name": "bit-flip", "probability": probability}
    run = run_of(onemax(LENGTH), offspring=20_000, mutation=mutation)
    children = mutated(run, ZEROS, 20_000)
    assert_rate(children.mean(axis=0), rate, 20_000)
    assert (np.isnan(run.brood.score[:20_000]) == children.any(axis=1)).all()


def test_one_bit_flips_one_bit_of_its_share_of_children():
    run = run_of(onemax(LENGTH), offspring=5000, mutation={"name": "one-bit", "probability": 0.5})
    flips = mutated(run, ZEROS, 5000).sum(axis=1)
    assert flips.max() == 1
    assert_rate(flips.mean(), 0.5, 5000)


def test_the_wave_has_its_known_values():
    wave = [wave_probability(scripted(), 0.0, clone, 2.0, 3.0) for clone in range(1, 9)]
    assert wave == pytest.approx(
        [0, 0.0002, 0.0121, 0.1003, 0.3550, 0.7304, 0.9851, 0.9077], abs=1e-4
    )


def test_each_clone_flips_at_its_place_on_the_wave():
    run = run_of(onemax(LENGTH), mutation={"name": "wave", "probability": 0.05})
    children = np.array([mutated(run, ZEROS, 8) for _ in range(500)])
    rates = np.minimum(1, 0.05 + ((1 - np.cos(np.arange(8))) / 2) ** 3)
    assert_rate(children.mean(axis=(0, 2)), rates, 500 * LENGTH)


def test_heavy_tailed_flips_follow_a_power_law():
    run = run_of(onemax(LENGTH), offspring=40_000, mutation={"name": "heavy-tailed"})
    shares = np.bincount(mutated(run, ZEROS, 40_000).sum(axis=1), minlength=36) / 40_000
    weights = -np.diff(1 / np.arange(1, 37))
    assert_rate(shares, [0, *weights / weights.sum()], 40_000)
