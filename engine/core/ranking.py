"""Finding the best rows without allocating."""

from engine.core.kernels import kernel
from engine.core.structs import Floats


@kernel
def nth_highest(values: Floats, rank: int) -> float:
    """The value with `rank` others before it in falling order. Reorders `values` (Hoare's FIND)."""
    left, right = 0, len(values) - 1
    while left < right:
        pivot = values[rank]
        low, high = left, right
        while low <= high:
            while values[low] > pivot:
                low += 1
            while values[high] < pivot:
                high -= 1
            if low <= high:
                values[low], values[high] = values[high], values[low]
                low += 1
                high -= 1
        if high < rank:
            left = low
        if rank < low:
            right = high
    return float(values[rank])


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
