"""Statistical tests. A degenerate sample gets the common-sense answer, and never NaN."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats
from engine.studies.analysis.estimates import deviation, mean, scipy_stats, t_quantile

ALPHA = 0.05
_MOST_FOR_AN_EXACT_P = 200  # the work grows with the cube of the number of pairs
_FEWEST_FOR_CHI_SQUARED = 10
_SHUFFLES = 20_000
_ROUNDING = 1e-12
_LAST_PLACES = 1e-15


@dataclass(frozen=True)
class PairedTest:
    """The outcome of a test. Its counts and effects are those of the first sample."""

    wins: int
    ties: int
    losses: int
    p: float
    rank_biserial: float
    """It runs from −1, where the first sample loses every untied pair, to 1."""
    superiority: float
    """Vargha and Delaney's A is the chance that a first run beats a second. A tie counts half."""


@dataclass(frozen=True)
class RankTest:
    mean_ranks: tuple[float, ...]
    statistic: float
    p: float
    """It comes from the chi-squared distribution, which is too bold for a few problems."""
    problems: int
    shuffled_p: float | None = None
    """For a few problems, this is the share of shuffled ranks that differ as much. It decides."""

    @property
    def significant(self) -> bool:
        return (self.shuffled_p or self.p) < ALPHA

    @property
    def critical_difference(self) -> float:
        """By Nemenyi's test, two algorithms differ if their mean ranks are further apart."""
        count = len(self.mean_ranks)
        return _range_quantile(count) * math.sqrt(count * (count + 1) / (12 * self.problems))


@cache
def _range_quantile(count: int) -> float:
    return float(scipy_stats().studentized_range.ppf(1 - ALPHA, count, math.inf))


def ranks_of(scores: Floats) -> Floats:
    """The highest score has rank 1. Scores that agree to 12 digits share their mean rank."""
    halves = -scores / 2  # halving keeps differences from overflowing
    return _ranks(halves, _ROUNDING * np.where(np.isfinite(halves), np.abs(halves), 0))


def friedman_test(scores: FloatMatrix) -> RankTest:
    """Test whether algorithms differ, from a row of their scores for each problem.

    Dividing by the ranks' own spread is the usual correction for ties.
    """
    ranks = np.array([ranks_of(row) for row in scores])
    problems, count = ranks.shape
    centred = ranks - (count + 1) / 2
    spread = float((centred**2).sum())
    statistic = (count - 1) * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    p = float(scipy_stats().chi2.sf(statistic, count - 1))
    shuffled = _shuffled_p(centred) if problems < _FEWEST_FOR_CHI_SQUARED else None
    return RankTest(tuple(ranks.mean(axis=0).tolist()), statistic, p, problems, shuffled)


def _shuffled_p(centred: FloatMatrix) -> float:
    """The seed is fixed, so that the same results always get the same verdict."""
    generator = np.random.default_rng(0)
    sums = sum(generator.permuted(np.tile(row, (_SHUFFLES, 1)), axis=1) for row in centred)
    as_uneven = np.square(sums).sum(axis=1) >= np.square(centred.sum(axis=0)).sum()
    return (int(as_uneven.sum()) + 1) / (_SHUFFLES + 1)


def paired_test(first: Floats, second: Floats, binary: bool = False) -> PairedTest:
    """Apply Wilcoxon's signed-rank test, or McNemar's exact test to outcomes of 0 or 1.

    Higher is better, and NaN is worse than any number. Values that are equal but for rounding
    error are tied, and so are such differences.
    """
    # Halving keeps the difference of two huge values from overflowing.
    both = np.where(np.isnan([first, second]), -np.inf, [first, second]) / 2
    errors = _rounding_errors(both)
    with np.errstate(invalid="ignore"):  # a pair that lacks both values gives NaN, which is a tie
        differences, error = both[0] - both[1], errors.max(axis=0)
    untied = np.abs(differences) > error
    signs = np.sign(differences[untied])
    wins, losses = int((signs > 0).sum()), int((signs < 0).sum())
    if not len(signs):
        return PairedTest(0, len(first), 0, 1.0, 0.0, 0.5)
    ranks = _ranks(np.abs(differences[untied]), error[untied])
    if binary or not np.ptp(ranks):  # with equal ranks, the two tests are one
        p = scipy_stats().binomtest(wins, len(signs)).pvalue
    else:
        p = _signed_rank_p(ranks, min(ranks[signs > 0].sum(), ranks[signs < 0].sum()))
    pooled = _ranks(both.ravel(), errors.ravel())
    return PairedTest(
        wins,
        len(first) - len(signs),
        losses,
        float(p),
        float(signs @ ranks / ranks.sum()),
        float((pooled[: len(first)].mean() - (len(first) + 1) / 2) / len(second)),
    )


def _rounding_errors(values: Floats) -> Floats:
    """Returns how far each value may be from its true one.

    A value that should be 0, such as 0.1 + 0.2 - 0.3, has the error of the numbers that it was
    computed from. The median value stands in for those.
    """
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    return np.asarray(np.maximum(_ROUNDING * sizes, _LAST_PLACES * np.median(sizes)))


def _ranks(values: Floats, errors: Floats) -> Floats:
    """Rank values from 1. Those within their errors of each other share their mean rank."""
    order = np.argsort(values)
    values, errors = values[order], errors[order]
    with np.errstate(invalid="ignore"):  # two equal infinities give NaN, and so are tied
        rises = np.diff(values) > np.maximum(errors[1:], errors[:-1])
    ranks = np.empty(len(values))
    ranks[order] = scipy_stats().rankdata(np.append(0, rises.cumsum()))
    return ranks


def _signed_rank_p(ranks: Floats, smaller_sum: float) -> float:
    """Returns the two-sided chance of so small a sum, if a coin decides which ranks count."""
    if len(ranks) > _MOST_FOR_AN_EXACT_P:
        # The normal approximation needs half a step of correction. Where most differences are
        # equal, the sum moves in steps of their shared rank.
        distinct, counts = np.unique(ranks, return_counts=True)
        step = distinct[counts.argmax()] if 2 * counts.max() > len(ranks) else 1
        z = (smaller_sum + step / 2 - ranks.sum() / 2) / math.sqrt(ranks @ ranks / 4)
        return min(1.0, math.erfc(-z / math.sqrt(2)))
    # Tied ranks end in a half, so the ways to reach each sum are counted in halves.
    ways = np.zeros(round(2 * smaller_sum) + 1)
    ways[0] = 1
    for halves in (2 * ranks).round().astype(int):
        ways[halves:] += ways[:-halves].copy()
    return min(1.0, 2 * float(ways.sum()) / 2 ** len(ranks))


def fewest_decisive_runs(tests: int) -> int:
    """Returns the fewest runs with which any of that many tests can be significant.

    A setup that wins all of n runs has a p of 2 / 2**n, which Holm multiplies by the tests.
    """
    return math.floor(math.log2(2 * max(1, tests) / ALPHA)) + 1


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays below ALPHA."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in adjusted]


def fits_mean(values: Floats, other: float, runs: int, rounding: float) -> bool:
    """Whether chance explains another sample's mean, if its runs were spread as these are."""
    spread = deviation(values) * math.sqrt(1 / len(values) + 1 / runs)
    margin = t_quantile(max(1, len(values) - 1)) * spread
    return bool(abs(float(mean(values)) - other) <= margin + rounding + 1e-9 * abs(other))


def fits_rate(successes: Floats, rate: float, runs: int) -> bool:
    """Whether chance explains another sample's success rate, by Fisher's exact test."""
    ours, theirs = int(successes.sum()), round(min(1, max(0, rate)) * runs)
    table = [[ours, len(successes) - ours], [theirs, runs - theirs]]
    return bool(scipy_stats().fisher_exact(table).pvalue >= ALPHA)
