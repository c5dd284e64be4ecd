import math

import numpy as np
import pytest
from scipy import stats

from engine.studies.analysis import inference
from engine.studies.analysis.comparisons import Comparison


def verdict(first, second, measure="best_fitness"):
    test = inference.paired_test(np.array(first, float), np.array(second, float))
    assert all(map(math.isfinite, vars(test).values()))
    return Comparison("p", measure, "a", "b", test, test.p).verdict


def test_the_paired_test_and_its_effects_match_their_definitions():
    first, second = np.random.default_rng(1).normal(size=(2, 30)).round(1)
    test = inference.paired_test(first + 0.55, second)
    assert test.p == pytest.approx(stats.wilcoxon(first + 0.55, second).pvalue)
    assert test.superiority == pytest.approx((first[:, None] + 0.55 > second).mean())
    plus = stats.wilcoxon(first + 0.55, second, alternative="greater").statistic
    assert test.rank_biserial == pytest.approx(2 * plus / 465 - 1)


def test_few_runs_with_ties_are_tested_exactly():
    differences = np.array([1.0, -1, 2, 2, 3, 5, -4, 6])
    exact = stats.wilcoxon(differences, method=stats.PermutationMethod()).pvalue
    assert inference.paired_test(differences, np.zeros(8)).p == pytest.approx(exact)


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
    assert verdict([1], [2]) == "Too few runs to tell."
    assert verdict([1, 2] * 5, [2, 1] * 5) == "No clear difference."


def test_equal_algorithms_are_told_apart_about_one_time_in_twenty():
    samples = np.random.default_rng(2).integers(6, size=(400, 2, 30)).astype(float)
    false = np.mean([inference.paired_test(*pair).p < inference.ALPHA for pair in samples])
    assert 0.02 < false < 0.08


def test_holm():
    assert inference.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert inference.holm([0.9, 0.8]) == [1, 1]
    assert inference.holm([]) == []


@pytest.mark.parametrize("band", [inference.mean_band, inference.median_band])
def test_bands_hold_the_true_centre_95_times_in_100(band):
    _, low, high = band(np.random.default_rng(3).normal(size=(40, 4000)))
    assert 0.94 < ((low <= 0) & (high >= 0)).mean() < 0.975
    assert [line.tolist() for line in band(np.array([[7.0]]))] == [[7]] * 3


def test_a_rate_of_zero_still_has_an_interval():
    assert inference.rate_of(np.zeros(64)) == pytest.approx((0, 0, 0.0566), abs=1e-4)


def test_expected_evaluations_charge_the_failures_to_the_successes():
    hits, spent = np.array([100, 300, np.nan, np.nan]), np.full(4, 1000.0)
    estimate = inference.expected_evaluations(hits, spent)
    assert (estimate.value, estimate.high) == (1200, math.inf)
    assert inference.expected_evaluations(hits[2:], spent[2:]) is None
