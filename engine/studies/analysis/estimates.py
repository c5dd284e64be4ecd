"""Averages, rates and their intervals."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats

CONFIDENCE = 0.95
FEWEST_FOR_A_BAND = 6
"""With fewer runs, even their whole range holds the true median less than 95 times in 100."""


class Estimate(NamedTuple):
    """Both bounds are infinite if the runs are too few to give an interval."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    @property
    def has_interval(self) -> bool:
        return math.isfinite(self.low) or math.isfinite(self.high)


def scipy_stats() -> Any:
    """Imports scipy at its first use, since that takes about a second."""
    from scipy import stats

    return stats


def t_quantile(freedom: int) -> float:
    return float(scipy_stats().t.ppf((1 + CONFIDENCE) / 2, freedom))


def _unit(values: Floats) -> Any:
    """Returns a power of two near each column's largest value.

    Dividing by it loses no digit, and keeps sums and squares of huge values from overflowing.
    """
    return np.ldexp(1.0, np.frexp(np.abs(values).max(axis=0))[1] - 1)


def mean(values: Floats) -> Any:
    """Returns the mean of a list of values, or of each column of a table."""
    unit = _unit(values)
    return (values / unit).mean(axis=0) * unit


def median(values: Floats) -> Any:
    """Halving keeps the sum of the two middle values from overflowing."""
    return 2 * np.median(values / 2, axis=0)


def deviation(values: Floats) -> float:
    if values.min() == values.max():
        return 0.0
    unit = _unit(values)
    return float((values / unit).std(ddof=1)) * float(unit)


def mean_band(rows: FloatMatrix) -> tuple[Floats, Floats, Floats]:
    """Returns each column's mean, and Student's interval for it."""
    unit, count = _unit(rows), len(rows)
    scaled, margin = rows / unit, math.inf
    if count > 1:
        margin = t_quantile(count - 1) * scaled.std(axis=0, ddof=1) / math.sqrt(count)
    middle = scaled.mean(axis=0)
    with np.errstate(over="ignore"):
        return middle * unit, (middle - margin) * unit, (middle + margin) * unit


def median_band(rows: FloatMatrix) -> tuple[Floats, Floats, Floats]:
    """Returns each column's median, and order statistics that enclose it for any distribution."""
    unbounded = np.full(rows.shape[1], math.inf)
    ordered = np.vstack((-unbounded, np.sort(rows, axis=0), unbounded))
    rank = int(scipy_stats().binom.ppf((1 - CONFIDENCE) / 2, len(rows), 0.5))
    return median(rows), ordered[rank], ordered[-1 - rank]


def mean_of(values: Floats) -> Estimate:
    return Estimate(*(float(line[0]) for line in mean_band(values[:, np.newaxis])))


def rate_of(successes: Floats) -> Estimate:
    """Returns the rate with Wilson's interval, which stays valid at 0% and 100%."""
    return _rate(int(successes.sum()), len(successes))


@lru_cache(maxsize=4096)  # scipy takes a millisecond, and a wide sweep repeats a few counts
def _rate(successes: int, runs: int) -> Estimate:
    low, high = scipy_stats().binomtest(successes, runs).proportion_ci(CONFIDENCE, "wilson")
    return Estimate(successes / runs, float(low), float(high))


def expected_evaluations(to_target: Floats, spent: Floats) -> Estimate | None:
    """Returns the cost of restarting until success: all evaluations used, over the successes.

    The result is None if no run succeeded. Its interval is Student's for the logarithm of this
    ratio (the delta method). A bootstrap interval is far too narrow for ten runs or fewer.
    """
    reached = np.isfinite(to_target)
    successes = int(reached.sum())
    if not successes:
        return None
    cost = np.where(reached, to_target, spent)
    value = float(cost.sum() / successes)
    if len(cost) < FEWEST_FOR_A_BAND or successes < 2:
        return Estimate(value)
    relative_error = deviation(cost - value * reached) * math.sqrt(len(cost)) / cost.sum()
    factor = math.exp(t_quantile(successes - 1) * relative_error)
    return Estimate(value, value / factor, value * factor)
