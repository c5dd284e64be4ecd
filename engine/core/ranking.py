"""The key that ranks a row, and finding or sorting the best rows."""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints

# A power of two changes no digit, so keys keep the exact order of their violations.
_SCALE = 2.0**600
_LEAST_VIOLATION, _GREATEST_VIOLATION = 2.0**-90, 2.0**300
_INFEASIBLE = -_SCALE * _LEAST_VIOLATION


@kernel
def ranking_key(score: float, violation: float, penalty: float) -> float:
    """The number by which operators compare a row. For a feasible row it is the score itself.

    With an infinite penalty, keys follow Deb's rules: they lie far below any real score, and fall
    as the violation rises. A key depends on no other row, so any two tables can be compared.
    """
    if not violation > 0 or math.isnan(score):
        return score
    violation = min(violation, _GREATEST_VIOLATION)
    if penalty < math.inf:
        return score - penalty * violation
    return -_SCALE * max(violation, _LEAST_VIOLATION)


@kernel
def close_gap(keys: Floats) -> None:
    """Bring the keys of infeasible rows up to just below the others, in the same order.

    A roulette wheel uses the sizes of keys, and beside that gap all feasible rows would look alike.
    """
    worst, best, total, count = math.inf, -math.inf, 0.0, 0
    for key in keys:
        if key > _INFEASIBLE:
            worst, best = min(worst, key), max(best, key)
        elif key > -math.inf:
            total, count = total + key, count + 1
    if best == -math.inf:
        worst = best = 0.0
    room = max(best - worst, 1e-3 * abs(worst))
    room = room if room > 0 else 1.0
    for row in range(len(keys)):
        if -math.inf < keys[row] <= _INFEASIBLE:
            share = keys[row] / (keys[row] + total / count)
            keys[row] = worst - room * (1e-3 + share)


@kernel
def nth_highest(values: Floats, rank: int) -> float:
    """The value with `rank` others before it in falling order. Overwrites `values`.

    This is Hoare's FIND, counting and then sieving, so that no jump depends on a comparison.
    """
    count = len(values)
    while count > 1:
        pivot, higher, equal = values[count >> 1], 0, 0
        for place in range(count):
            higher += values[place] > pivot
            equal += values[place] == pivot
        if higher <= rank < higher + equal:
            return float(pivot)
        above, kept = rank < higher, 0
        for place in range(count):
            value = values[kept] = values[place]
            kept += value > pivot if above else value < pivot
        count, rank = kept, rank if above else rank - higher - equal
    return float(values[0])


@kernel
def cutoff(scores: Floats, places: int, space: Floats) -> tuple[float, int]:
    """The score that earns the last of `places`, and how many places go to rows that equal it."""
    threshold = scores[0]
    if places == 1:  # one elite, and the one child that makes way for it, are the usual cases
        for score in scores:
            threshold = max(threshold, score)
    elif places == len(scores) - 1:
        for score in scores:
            threshold = min(threshold, score)
    else:
        for row in range(len(scores)):
            space[row] = scores[row]
        threshold = nth_highest(space[: len(scores)], places - 1)
    for score in scores:
        places -= score > threshold
    return threshold, places


@kernel
def highest_first(values: Floats, later_first: bool) -> Ints:
    """The places of the values in falling order, by merge sort. The flag decides among equals."""
    count, width = len(values), 1
    order, merged = np.empty(count, np.int64), np.empty(count, np.int64)
    for place in range(count):
        order[place] = count - 1 - place if later_first else place
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for place in range(start, end):
                takes_right = left == middle or (
                    right < end and values[order[right]] > values[order[left]]
                )
                merged[place] = order[right] if takes_right else order[left]
                left, right = left + 1 - takes_right, right + takes_right
        order, merged, width = merged, order, 2 * width
    return order
