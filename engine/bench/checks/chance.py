"""Whether a count could be chance."""

import math

FALSE_ALARM = 1e-7
"""The greatest chance that one comparison fails a correct operator."""


def could_be(measured: float, trials: float, low: float, high: float) -> bool:
    """Whether independent trials with a rate from `low` to `high` could give the measured rate.

    Chernoff's bound on the binomial tail holds for any number of trials and any rate.
    """
    nearest = min(max(measured, low), high, 1.0)
    divergence = 0.0
    for seen, expected in ((measured, nearest), (1 - measured, 1 - nearest)):
        if seen > 0:
            divergence += seen * math.log(seen / expected) if expected > 0 else math.inf
    return trials * divergence <= -math.log(FALSE_ALARM / 2)
