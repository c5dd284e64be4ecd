"""Intervals and tests. Degenerate samples get the answer that common sense gives, never NaN."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.core.structs import FloatMatrix, Floats

CONFIDENCE = 0.95
ALPHA = 0.05
_RESAMPLES = 1000
_MOST_TO_ENUMERATE = 13


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class PairedTest:
    """Counts and effects are the first sample's."""

    wins: int
    ties: int
    losses: int
    p: float
    rank_biserial: float
    """From −1, where it loses every untied pair, to 1."""
    superiority: float
    """Vargha and Delaney's A: its chance of beating a run of the other, a tie counting half."""


def _scipy() -> Any:
    from scipy import stats

    return stats


def _t_quantile(freedom: int) -> float:
    return float(_scipy().t.ppf((1 + CONFIDENCE) / 2, freedom))


def deviation(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 and np.ptp(values) else 0.0


def mean_band(rows: FloatMatrix) -> tuple[Floats, Floats, Floats]:
    """Each column's mean and Student's interval for it, kept within the column's range."""
    mean, count = rows.mean(axis=0), len(rows)
    if count < 2:
        return mean, mean, mean
    margin = _t_quantile(count - 1) * rows.std(axis=0, ddof=1) / math.sqrt(count)
    least, most = rows.min(axis=0), rows.max(axis=0)
    return mean, np.maximum(mean - margin, least), np.minimum(mean + margin, most)


def median_band(rows: FloatMatrix) -> tuple[Floats, Floats, Floats]:
    """Each column's median, and the order statistics that enclose it whatever the distribution."""
    ordered = np.sort(rows, axis=0)
    rank = max(0, int(_scipy().binom.ppf((1 - CONFIDENCE) / 2, len(rows), 0.5)) - 1)
    return np.median(ordered, axis=0), ordered[rank], ordered[-1 - rank]


def mean_of(values: Floats) -> Estimate:
    return Estimate(*(float(line[0]) for line in mean_band(values[:, np.newaxis])))


def rate_of(successes: Floats) -> Estimate:
    """With Wilson's interval, which stays honest at 0% and 100%."""
    return _rate(int(successes.sum()), len(successes))


@lru_cache(maxsize=4096)  # scipy takes a millisecond, and a wide sweep repeats a few counts
def _rate(successes: int, runs: int) -> Estimate:
    low, high = _scipy().binomtest(successes, runs).proportion_ci(CONFIDENCE, "wilson")
    return Estimate(successes / runs, float(low), float(high))


def expected_evaluations(to_target: Floats, spent: Floats) -> Estimate | None:
    """What restarting until success would cost: all evaluations used, over the successes.

    None without a success. The interval is a bootstrap's, and may be unbounded above.
    """
    reached = np.isfinite(to_target)
    if not reached.any():
        return None
    cost = np.where(reached, to_target, spent)
    rng, ratios = np.random.default_rng(0), []
    block = max(1, min(_RESAMPLES, 1_000_000 // len(cost)))
    for _ in range(_RESAMPLES // block):
        drawn = rng.integers(len(cost), size=(block, len(cost)))
        with np.errstate(divide="ignore"):
            ratios.append(cost[drawn].sum(axis=1) / reached[drawn].sum(axis=1))
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    low, high = np.quantile(np.concatenate(ratios), tails, method="nearest")
    return Estimate(float(cost.sum() / reached.sum()), float(low), float(high))


def paired_test(first: Floats, second: Floats, binary: bool = False) -> PairedTest:
    """Wilcoxon's signed-rank test, or McNemar's exact test for outcomes that are 0 or 1.

    Higher is better, and NaN is worse than any number.
    """
    stats = _scipy()
    differences = _differences(first, second)
    untied = differences[differences != 0]
    wins, losses = int((untied > 0).sum()), int((untied < 0).sum())
    if not len(untied):
        return PairedTest(0, len(first), 0, 1.0, 0.0, 0.5)
    ranks = stats.rankdata(np.abs(untied))
    if binary or not np.ptp(ranks):  # with equal ranks, the two tests are one
        p = stats.binomtest(wins, len(untied)).pvalue
    elif len(ranks) <= _MOST_TO_ENUMERATE:  # what `wilcoxon` does, in a fiftieth of its time
        options = {"permutation_type": "samples", "n_resamples": math.inf, "vectorized": True}
        p = stats.permutation_test((np.sign(untied) * ranks,), np.sum, **options).pvalue
    else:
        p = stats.wilcoxon(np.sign(untied) * ranks).pvalue
    pooled = stats.rankdata(np.nan_to_num(np.concatenate((first, second)), nan=-np.inf))
    return PairedTest(
        wins,
        len(first) - len(untied),
        losses,
        float(p),
        float(np.sign(untied) @ ranks / ranks.sum()),
        float((pooled[: len(first)].mean() - (len(first) + 1) / 2) / len(second)),
    )


def _differences(first: Floats, second: Floats) -> Floats:
    """A pair with one value missing differs by more than any other; rounding error is a tie."""
    close = np.isclose(first, second, rtol=1e-12, atol=0, equal_nan=True)
    lopsided = np.where(np.isnan(first), -np.inf, np.inf)
    return np.where(close, 0.0, np.where(np.isnan(first + second), lopsided, first - second))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding in the family stays below ALPHA."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in adjusted]


def fits_mean(values: Floats, mean: float, runs: int, rounding: float) -> bool:
    """Whether chance explains another sample's mean, if its runs were spread as these are."""
    spread = deviation(values) * math.sqrt(1 / len(values) + 1 / runs)
    margin = _t_quantile(max(1, len(values) - 1)) * spread
    return bool(abs(values.mean() - mean) <= margin + rounding + 1e-9 * abs(mean))


def fits_rate(successes: Floats, rate: float, runs: int) -> bool:
    """Whether chance explains another sample's success rate, by Fisher's exact test."""
    ours, theirs = int(successes.sum()), round(min(1, max(0, rate)) * runs)
    table = [[ours, len(successes) - ours], [theirs, runs - theirs]]
    return bool(_scipy().fisher_exact(table).pvalue >= ALPHA)
