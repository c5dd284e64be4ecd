"""A stable sort for kernels, which allocates nothing and usually takes linear time."""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints, SmallInts
from engine.compiler.words import either
from engine.core.fronts import BUCKETS_PER_VALUE

_MOVES_PER_VALUE = 12


@kernel
def stable_sort(
    order: Ints, values: Floats, keys: FloatMatrix, spare: Ints, tallies: SmallInts
) -> None:
    """Put `order`, which lists the first places of `values`, in rising order of those values.

    The values must be finite. They are dealt into buckets of equal width, and an insertion sort
    finishes the work. If they cluster so that this takes long, a merge sort takes over. The last
    three arguments are working space, and `keys` has two lines.
    """
    count, low, high = len(order), math.inf, -math.inf
    for place in range(count):
        low, high = min(low, values[place]), max(high, values[place])
    if not low < high:
        return
    buckets, sorted_keys = BUCKETS_PER_VALUE * count, keys[0]
    scale = min(buckets / (high / 2 - low / 2), 1e300)  # halves cannot overflow
    tallies[: buckets + 2] = 0
    for place in range(count):
        spare[place] = order[place]
        tallies[1 + int((values[place] / 2 - low / 2) * scale)] += 1
    total = 0
    for bucket in range(buckets + 1):
        total += tallies[bucket]
        tallies[bucket] = total
    for point in spare[:count]:
        bucket = int((values[point] / 2 - low / 2) * scale)
        place = tallies[bucket]
        order[place], sorted_keys[place], tallies[bucket] = point, values[point], place + 1
    moves_left = _MOVES_PER_VALUE * count
    for place in range(1, count):
        key, point, gap = sorted_keys[place], order[place], place
        while gap > 0 and sorted_keys[gap - 1] > key:
            sorted_keys[gap], order[gap] = sorted_keys[gap - 1], order[gap - 1]
            gap -= 1
        sorted_keys[gap], order[gap] = key, point
        moves_left -= place - gap
        if moves_left < 0:
            _merge_sort(order, sorted_keys, spare, keys[1])
            return


@kernel
def _merge_sort(order: Ints, keys: Floats, merged: Ints, merged_keys: Floats) -> None:
    """It merges without branching, which is quicker. `keys` must be longer than `order`."""
    count, width, points = len(order), 1, order
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for place in range(start, end):
                takes_right = (left == middle) | ((right < end) & (keys[right] < keys[left]))
                taken = either(takes_right, right, left)
                merged_keys[place], merged[place] = keys[taken], points[taken]
                left, right = left + (not takes_right), right + takes_right
        keys, merged_keys, points, merged = merged_keys, keys, merged, points
        width *= 2
    for place in range(count):
        order[place] = points[place]
