import itertools
import math

import numpy as np
import pytest
from scipy import stats

from engine.studies.analysis import estimates, inference
from engine.studies.analysis.comparisons import Comparison


def verdict(first, second, measure="best_fitness"):
    test = inference.paired_test(np.array(first, float), np.array(second, float))
    assert all(map(math.isfinite, vars(test).values()))
    return Comparison("p", measure, "a", "b", test, test.p).verdict


def test_the_paired_test_and_its_effects_match_their_definitions():
    first, second = np.random.default_rng(1).normal(size=(2, 30))
    test = inference.paired_test(first + 0.55, second)
    assert test.p == pytest.approx(stats.wilcoxon(first + 0.55, second).pvalue)
    assert test.superiority == pytest.approx((first[:, None] + 0.55 > second).mean())
    plus = stats.wilcoxon(first + 0.55, second, alternative="greater").statistic
    assert test.rank_biserial == pytest.approx(2 * plus / 465 - 1)


def test_few_runs_with_ties_are_tested_exactly():
    differences = np.array([1.0, -1, 2, 2, 3, 5, -4, 6])
    exact = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
    assert inference.paired_test(differences, np.zeros(8)).p == pytest.approx(exact)


def brute_force_p(differences):
    differences = differences[differences != 0]
    ranks = stats.rankdata(np.abs(differences))
    signs = np.array(list(itertools.product((1, -1), repeat=len(ranks))))
    return (np.abs(signs @ ranks) >= abs(np.sign(differences) @ ranks)).mean()


@pytest.mark.parametrize("seed", range(6))
def test_ties_in_many_pairs_and_in_tenths_give_the_exact_p(seed):
    rng = np.random.default_rng(seed)
    second, differences = rng.integers(100, size=16), rng.choice([-2, -1, 1, 1, 1, 2, 3], 16)
    whole = inference.paired_test((second + differences).astype(float), second.astype(float))
    assert whole.p == pytest.approx(brute_force_p(differences))
    assert inference.paired_test(second * 0.1 + differences * 0.1, second / 10) == whole


def test_rounding_error_beside_zero_is_a_tie():
    first, second = np.array([0.1 + 0.2 - 0.3, 0.4, 0.7]), np.array([0, 0.4, 0.7])
    assert inference.paired_test(first, second).ties == 3
    assert inference.paired_test(np.full(8, 1e-20), np.full(8, 1e-30)).wins == 8


@pytest.mark.parametrize("sizes", [range(1, 20), [1] * 30 + [2]])
def test_the_approximation_for_very_many_pairs_is_near_the_exact_p(sizes, monkeypatch):
    signs = np.where(np.arange(210) < 119, 1.0, -1.0)
    differences = signs * np.random.default_rng(5).choice(sizes, 210)
    approximate = inference.paired_test(differences, np.zeros(210)).p
    monkeypatch.setattr(inference, "_MOST_FOR_AN_EXACT_P", 210)
    exact = inference.paired_test(differences, np.zeros(210)).p
    assert -0.002 < approximate - exact < 0.01


@pytest.mark.parametrize(("tests", "runs"), [(1, 6), (2, 7), (25, 10), (26, 11), (30, 11)])
def test_the_fewest_decisive_runs_are_the_first_to_pass_holm(tests, runs):
    def best_p(count):
        p = inference.paired_test(np.arange(1.0, count + 1), np.zeros(count)).p
        return min(inference.holm([p] * tests))

    assert inference.fewest_decisive_runs(tests) == runs
    assert best_p(runs) < inference.ALPHA <= best_p(runs - 1)


def test_success_is_tested_on_the_pairs_that_disagree():
    first, second = np.array([1.0] * 9 + [0] + [1] * 20), np.array([0.0] * 9 + [1] + [1] * 20)
    test = inference.paired_test(first, second, binary=True)
    assert (test.wins, test.ties, test.losses) == (9, 20, 1)
    assert test.p == pytest.approx(22 / 1024)


def test_degenerate_samples_get_plain_answers():
    nothing = [math.nan] * 10
    assert verdict([3] * 10, [3] * 10) == "The same in every pair of runs."
    assert verdict(nothing, nothing) == "The same in every pair of runs."
    assert verdict([0.1 + 0.2] * 10, [0.3] * 10) == "The same in every pair of runs."
    assert verdict(nothing, range(10)) == "b is better (large effect)."
    assert verdict([5] * 10, [4] * 10, "individuals") == "a is higher (large effect)."
    assert verdict([1], [2]) == "Too few runs to tell: at least 6 are needed."
    assert verdict([1, 2] * 5, [2, 1] * 5) == "No clear difference."


def test_equal_algorithms_are_told_apart_about_one_time_in_twenty():
    samples = np.random.default_rng(2).integers(6, size=(400, 2, 30)).astype(float)
    false = np.mean([inference.paired_test(*pair).p < inference.ALPHA for pair in samples])
    assert 0.02 < false < 0.08


def test_holm():
    assert inference.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert inference.holm([0.9, 0.8]) == [1, 1]
    assert inference.holm([]) == []


@pytest.mark.parametrize("runs", [1, 2, 3, 5, 6, 40])
def test_bands_hold_the_true_centre_at_least_95_times_in_100(runs):
    samples = np.random.default_rng(3).normal(size=(runs, 10_000))
    for band, fewest in ((estimates.mean_band, 2), (estimates.median_band, 6)):
        _, low, high = band(samples)
        coverage = ((low <= 0) & (high >= 0)).mean()
        assert 0.94 < coverage < 0.975 if runs >= fewest else np.isinf([low, high]).all()


def test_averages_of_huge_and_tiny_values_keep_their_size():
    for unit in (1e308, 1e-300):
        values = unit * np.array([0.5, 1.0, 1.5, 1.7])
        assert estimates.mean(values) / unit == pytest.approx(1.175)
        assert estimates.mean_of(values).value / unit == pytest.approx(1.175)
        assert estimates.median(values) / unit == pytest.approx(1.25)
        assert estimates.deviation(values) / unit == pytest.approx(0.5377422)
    huge = 1e308 * np.linspace(1, 1.7, 8)
    assert inference.paired_test(huge, -huge).p == pytest.approx(2 / 2**8)


def test_a_rate_of_zero_still_has_an_interval():
    assert estimates.rate_of(np.zeros(64)) == pytest.approx((0, 0, 0.0566), abs=1e-4)


def test_expected_evaluations_charge_the_failures_to_the_successes():
    hits, spent = np.array([100, 300, np.nan, np.nan]), np.full(4, 1000.0)
    estimate = estimates.expected_evaluations(hits, spent)
    assert (estimate.value, estimate.has_interval) == (1200, False)
    assert estimates.expected_evaluations(hits[2:], spent[2:]) is None


@pytest.mark.parametrize("budget", [700, 1e9])
@pytest.mark.parametrize("runs", [6, 10, 32])
def test_the_interval_of_expected_evaluations_holds_the_truth(runs, budget):
    """Restarts make no difference to exponential run times, so the truth is their mean."""
    samples = np.random.default_rng(4).exponential(1000, (1000, runs))
    found = (
        estimates.expected_evaluations(np.where(each < budget, each, np.nan), np.full(runs, budget))
        for each in samples
    )
    assert np.mean([each.low <= 1000 <= each.high for each in found if each]) > 0.92
