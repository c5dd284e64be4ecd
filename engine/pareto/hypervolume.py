"""The hypervolume of a front, and thinning a front by what each point adds to it.

Every function works on the front that `choose` has left in a `Fronts`.
"""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.fronts import Fronts
from engine.pareto.sorting import add_step

EXACT_OBJECTIVES = 4
"""With more objectives the exact volume takes too long, so it is estimated."""
CORNER = 1.1
"""The reference point for thinning, where the front runs from 0 to 1 in each objective."""


@kernel
def hypervolume(fronts: Fronts, corner: Floats) -> float:
    """The volume that the points dominate, up to the corner, for up to `EXACT_OBJECTIVES`."""
    values, total = fronts.values, 0.0
    if len(values) == 2:
        top = corner[1]
        for point in range(fronts.chosen_count):
            if values[0, point] < corner[0] and values[1, point] < top:
                total += (corner[0] - values[0, point]) * (top - values[1, point])
                top = values[1, point]
        return total
    if len(values) == 3:
        return _slice_volume(fronts, corner, math.inf)
    level = -math.inf
    while level < corner[3]:
        above = corner[3]
        for value in values[3, : fronts.chosen_count]:
            above = min(above, value) if value > level else above
        if level > -math.inf:
            total += (above - level) * _slice_volume(fronts, corner, level)
        level = above
    return total


@kernel
def _slice_volume(fronts: Fronts, corner: Floats, level: float) -> float:
    """The volume in three objectives, of the points whose last objective is at most `level`."""
    values, last, size, total = fronts.values, len(fronts.values) - 1, 0, 0.0
    for point in range(fronts.chosen_count):
        depth, x, y = corner[0] - values[0, point], values[1, point], values[2, point]
        if depth > 0 and x < corner[1] and y < corner[2] and values[last, point] <= level:
            size, gain = add_step(fronts.pool[0], fronts.pool[1], size, x, y, corner[1], corner[2])
            total += gain * depth
    return total


@kernel
def estimated_hypervolume(
    fronts: Fronts, corner: Floats, rays: FloatMatrix, space: FloatMatrix
) -> float:
    """Follow rays from the corner to the far faces of the front's box, until they leave the volume.

    A column of `rays` holds the reciprocals of a ray's direction. `space` has two lines as long.
    """
    values, reach, longest = fronts.values[:, : fronts.chosen_count], space[0], space[1]
    sides, box, total = fronts.pool[0], 1.0, 0.0
    for objective in range(len(values)):
        sides[objective] = 0.0
        for value in values[objective]:
            sides[objective] = max(sides[objective], corner[objective] - value)
        box *= sides[objective]
    if not box > 0:
        return 0.0
    longest[:] = 0.0
    for point in range(fronts.chosen_count):
        reach[:] = 1.0
        for objective in range(len(values)):
            share = (corner[objective] - values[objective, point]) / sides[objective]
            for ray in range(len(reach)):
                reach[ray] = min(reach[ray], share * rays[objective, ray])
        for ray in range(len(reach)):
            longest[ray] = max(longest[ray], reach[ray])
    for length in longest:
        volume = 1.0
        for _ in range(len(values)):
            volume *= length
        total += volume
    return box * total / len(longest)


@kernel
def thin(fronts: Fronts, wanted: int) -> int:
    """Remove the point that adds least to the hypervolume, again and again, to leave `wanted`.

    Returns how many go. The first line of `whole` then lists their points in that order, and the
    first of `real` what each added. A removal can only raise what the others add, so a point is
    measured again only when its old value is the least.
    """
    count, gone = fronts.chosen_count, 0
    if count <= wanted:
        return 0
    _normalise(fronts)
    worth, measured_at = fronts.real[1], fronts.whole[1]  # -1 marks a point that has gone
    measured_at[:count] = 0
    for place in range(count):
        worth[place] = _contribution(fronts, place)
    while count - gone > wanted:
        least, lowest = -1, math.inf
        for place in range(count):
            if worth[place] < lowest or (least < 0 and measured_at[place] >= 0):
                least, lowest = place, worth[place]
        if measured_at[least] < gone:
            worth[least], measured_at[least] = _contribution(fronts, least), gone
        if not worth[least] > lowest:
            fronts.whole[0, gone], fronts.real[0, gone] = fronts.chosen[least], worth[least]
            worth[least], measured_at[least] = math.inf, -1
            gone += 1
    return gone


@kernel
def _normalise(fronts: Fronts) -> None:
    for objective in range(len(fronts.values)):
        values, low, high = fronts.values[objective, : fronts.chosen_count], math.inf, -math.inf
        for value in values:
            low, high = min(low, value / 2), max(high, value / 2)  # halves cannot overflow
        for place in range(len(values)):
            values[place] = (values[place] / 2 - low) / (high - low) if high > low else 0.0


@kernel
def _contribution(fronts: Fronts, place: int) -> float:
    if len(fronts.values) == 2:
        return _own_area(fronts, place)
    return _own_volume(fronts, place) if len(fronts.values) == 3 else _lead(fronts, place)


@kernel
def _own_area(fronts: Fronts, place: int) -> float:
    """The rectangle between a point's neighbours. The two ends of the front are always kept."""
    values, state, left, right = fronts.values, fronts.whole[1], place - 1, place + 1
    while left >= 0 and state[left] < 0:
        left -= 1
    while right < fronts.chosen_count and state[right] < 0:
        right += 1
    height = values[1, left] - values[1, place] if left >= 0 else math.inf
    width = values[0, right] - values[0, place] if right < fronts.chosen_count else math.inf
    return float(width * height) if min(width, height) > 0 else 0.0


@kernel
def _own_volume(fronts: Fronts, place: int) -> float:
    """Sweep along the first objective, while other points cover ever more of this one's face."""
    values, state = fronts.values, fronts.whole[1]
    depth, x, y = values[0, place], values[1, place], values[2, place]
    area, right, top, size, total = (CORNER - x) * (CORNER - y), CORNER, CORNER, 0, 0.0
    for turn in range(fronts.chosen_count - 1):
        other = place - 1 - turn if turn < place else turn + 1
        if (values[1, other] >= right) | (values[2, other] >= top) | (state[other] < 0):
            continue
        if other > place:
            total, depth = total + area * (values[0, other] - depth), values[0, other]
        across, up = max(x, values[1, other]), max(y, values[2, other])
        if across == x and up == y:
            return total
        size, gain = add_step(fronts.pool[0], fronts.pool[1], size, across, up, CORNER, CORNER)
        area -= gain
        right, top = across if up == y else right, up if across == x else top
    return float(total + area * (CORNER - depth))


@kernel
def _lead(fronts: Fronts, place: int) -> float:
    """How far the nearest point would have to move to dominate this one, squared.

    This is the shift-based density of Li, Yang and Liu. It stands in for the volume, whose cost
    grows steeply with the number of objectives.
    """
    count, state, least = fronts.chosen_count, fronts.whole[1], math.inf
    squares = fronts.real[2, :count]
    squares[:] = 0.0
    for objective in range(len(fronts.values)):
        values = fronts.values[objective]
        own = values[place]
        for other in range(count):
            behind = max(values[other] - own, 0.0)
            squares[other] += behind * behind
    for other in range(count):
        if squares[other] < least and other != place and state[other] >= 0:
            least = squares[other]
    return float(least)
