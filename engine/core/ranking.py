"""Finding the best rows without allocating."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats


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
