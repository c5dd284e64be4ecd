"""Sorts points into Pareto fronts, and measures their crowding distances (Deb and others).

Points are taken in lexicographic order, so that none can be dominated by a later one, and each
finds its front by bisection. With two objectives a front need only remember its last point, and
with three the staircase of its points in the other two, so the time grows about as n log n.
"""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import either
from engine.core.fronts import Fronts
from engine.core.population import Population
from engine.pareto.stable_sort import stable_sort


@kernel
def gather(fronts: Fronts, population: Population, row: int, sign: float) -> None:
    """Add a row as a point, if it is evaluated and feasible and its objectives are finite."""
    point, values = fronts.count, population.objectives(row)
    is_usable = not math.isnan(population.score[row]) and population.violation(row) <= 0
    for objective in range(len(values)):
        fronts.points[objective, point] = -sign * values[objective]
        is_usable &= abs(values[objective]) < math.inf
    fronts.rows[point] = row
    fronts.count += is_usable


@kernel
def sort_fronts(fronts: Fronts) -> None:
    _order_points(fronts)
    fronts.front_count = fronts.pool_used = 0
    previous = -1
    for point in fronts.order[0, : fronts.count]:
        fronts.repeats[point] = previous >= 0 and _are_equal(fronts, point, previous)
        if fronts.repeats[point]:
            front = fronts.front[previous]
        else:
            front, beyond = 0, fronts.front_count
            while front < beyond:
                middle = (front + beyond) >> 1
                is_beaten = _dominates(fronts, middle, point)
                front, beyond = (
                    either(is_beaten, middle + 1, front),
                    either(is_beaten, beyond, middle),
                )
            _join(fronts, front, point)
        fronts.front[point], previous = front, point
        fronts.members[front] += 1


@kernel
def measure_crowding(fronts: Fronts) -> None:
    """Add up the sides of the box between each point's neighbours in its front.

    A side counts as a share of the front's extent. The points at the ends have no box.
    """
    last, crowding = fronts.whole[0], fronts.crowding
    lowest, highest, before = fronts.real[0], fronts.real[1], fronts.real[2]
    for point in range(fronts.count):
        crowding[point] = math.inf if fronts.members[fronts.front[point]] <= 2 else 0.0
    for objective in range(len(fronts.points)):
        values, order = fronts.points[objective], fronts.order[objective, : fronts.count]
        for place in range(len(order)):
            rising, falling = order[place], order[len(order) - 1 - place]
            highest[fronts.front[rising]] = values[rising] / 2  # Halves cannot overflow.
            lowest[fronts.front[falling]] = values[falling] / 2
        for front in range(fronts.front_count):
            last[front], before[front] = -1, -math.inf
        for point in order:
            front = fronts.front[point]
            if last[front] >= 0 and highest[front] > lowest[front]:
                side = values[point] / 2 - before[front] / 2
                crowding[last[front]] += side / (highest[front] - lowest[front])
                before[front] = values[last[front]]
            last[front] = point
        for front in range(fronts.front_count):
            if highest[front] > lowest[front]:
                crowding[last[front]] = math.inf


@kernel
def choose(fronts: Fronts, front: int, with_repeats: int) -> None:
    """Fill `chosen` and `values` with the points of one front."""
    count = 0
    for point in fronts.order[0, : fronts.count]:
        fronts.chosen[count] = point
        count += (fronts.front[point] == front) & (fronts.repeats[point] <= with_repeats)
    fronts.chosen_count = count
    for objective in range(len(fronts.points)):
        for place in range(count):
            fronts.values[objective, place] = fronts.points[objective, fronts.chosen[place]]


@kernel
def steps_up_to(xs: Floats, size: int, x: float) -> int:
    """How many of a staircase's `size` steps lie at or before x."""
    low = 0
    while size > 0:
        half = size >> 1
        low = either(xs[low + half] <= x, low + size - half, low)
        size = half
    return low


@kernel
def add_step(
    xs: Floats, ys: Floats, size: int, x: float, y: float, right: float, top: float
) -> tuple[int, float]:
    """Add a point to a staircase of points that do not dominate each other; x rises and y falls.

    Returns its new size, and the area that it gains towards the corner (right, top).
    """
    first = steps_up_to(xs, size, x)
    height = ys[first - 1] if first > 0 else top
    if height <= y:
        return size, 0.0
    end, left, gain = first, x, 0.0
    while end < size and ys[end] >= y:
        gain += (xs[end] - left) * (height - y)
        left, height = xs[end], ys[end]
        end += 1
    gain += ((xs[end] if end < size else right) - left) * (height - y)
    if first > 0 and xs[first - 1] == x:
        first -= 1
    if end == first:
        for step in range(size, first, -1):
            xs[step], ys[step] = xs[step - 1], ys[step - 1]
    elif end > first + 1:
        for step in range(size - end):
            xs[first + 1 + step], ys[first + 1 + step] = xs[end + step], ys[end + step]
    xs[first], ys[first] = x, y
    return size + 1 - (end - first), gain


@kernel
def _are_equal(fronts: Fronts, point: int, other: int) -> bool:
    for values in fronts.points:  # noqa: SIM110 (kernels have no generators)
        if values[point] != values[other]:
            return False
    return True


@kernel
def _dominates(fronts: Fronts, front: int, point: int) -> bool:
    """Whether any point of the front so far does. None of them is worse in the first objective."""
    points, pool = fronts.points, fronts.pool
    if len(points) == 2:
        return bool(pool[0, front] <= points[1, point])
    start, size = fronts.whole[0, front], fronts.whole[1, front]
    if len(points) == 3:
        steps = steps_up_to(pool[0, start:], size, points[1, point])
        return steps > 0 and pool[1, start + steps - 1] <= points[2, point]
    leads = fronts.real[0, :size]  # This holds the point's greatest lead over each other one.
    leads[:] = -math.inf
    for objective in range(1, len(points)):
        others, value = pool[objective - 1, start : start + size], points[objective, point]
        for other in range(size):
            leads[other] = max(leads[other], others[other] - value)
    beaten = 0
    for other in range(size):
        beaten += leads[other] <= 0
    return beaten > 0


@kernel
def _join(fronts: Fronts, front: int, point: int) -> None:
    points, pool = fronts.points, fronts.pool
    starts, sizes, rooms = fronts.whole[0], fronts.whole[1], fronts.whole[2]
    if front == fronts.front_count:
        fronts.front_count += 1
        fronts.members[front] = starts[front] = sizes[front] = rooms[front] = 0
    if len(points) == 2:
        pool[0, front] = points[1, point]
        return
    start, size = starts[front], sizes[front]
    if size == rooms[front]:  # Doubling keeps all the stretches within four times the points.
        for line in range(len(pool)):
            for place in range(size):
                pool[line, fronts.pool_used + place] = pool[line, start + place]
        start, rooms[front] = fronts.pool_used, max(2, 2 * size)
        starts[front], fronts.pool_used = start, start + rooms[front]
    if len(points) == 3:
        x, y = points[1, point], points[2, point]
        sizes[front] = add_step(pool[0, start:], pool[1, start:], size, x, y, math.inf, math.inf)[0]
    else:
        for objective in range(1, len(points)):
            pool[objective - 1, start + size] = points[objective, point]
        sizes[front] = size + 1


@kernel
def _order_points(fronts: Fronts) -> None:
    """Stable sorts, from the last objective to the first, end in lexicographic order."""
    last = len(fronts.points) - 1
    for objective in range(last, -1, -1):
        order = fronts.order[objective]
        for place in range(fronts.count):
            order[place] = place if objective == last else fronts.order[objective + 1, place]
        values, space = fronts.points[objective], fronts.whole
        stable_sort(order[: fronts.count], values, fronts.real, space[0], fronts.tallies)
