"""The AB-cycles of two tours: rings whose edges come in turn from parent A and from parent B."""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints, Struct
from engine.core.draws import Draw, happens, pick
from engine.core.run import Run
from engine.problems.tours.rejoining import AFTER, BEFORE

_USED = -1


class Cycles(Struct):
    cities: Ints  # the cycles one after another. Each begins with an edge of parent A.
    starts: Ints  # where each begins among those, and where the last ends
    count: int
    unused: IntMatrix  # for each city, its two edges in A and its two in B, unless both have them
    open_cities: Ints  # those that may have an unused edge
    path: Ints
    # For each city, the even and the odd place at which it is on the path, or -1.
    on_path: IntMatrix

    def __init__(self, cities: int) -> None:
        super().__init__()
        self.cities, self.starts, self.path = np.zeros((3, 2 * cities + 1), np.int64)
        self.open_cities = np.zeros(cities, np.int64)
        self.unused, self.on_path = np.zeros((cities, 4), np.int64), np.full((cities, 2), -1)

    @kernel
    def cycle(self, number: int) -> Ints:
        ring: Ints = self.cities[self.starts[number] : self.starts[number + 1]]
        return ring


@kernel
def find_cycles(
    run: Run, cycles: Cycles, a: IntMatrix, b: IntMatrix, most: int, directed: bool
) -> None:
    """Walk along unused edges of each parent in turn, and cut a cycle off whenever the path closes.

    `a` and `b` hold each city's neighbours. With one-way distances, the walk follows A's edges
    forwards and B's backwards.
    """
    waiting, path, on_path = _list_differences(cycles, a, b, directed), cycles.path, cycles.on_path
    cycles.count, end = 0, -1
    while cycles.count < most and waiting > 0:
        if end <= 0:
            place = pick(run, Draw.POSITION, waiting)
            city = cycles.open_cities[place]
            if max(cycles.unused[city, 0], cycles.unused[city, 1]) == _USED or (
                directed and cycles.unused[city, AFTER] == _USED
            ):
                waiting -= 1
                cycles.open_cities[place] = cycles.open_cities[waiting]
                continue
            path[0], on_path[city, 0], end = city, 0, 0
        city = _take_edge(run, cycles, path[end], end & 1, directed)
        end += 1
        path[end], start = city, on_path[city, end & 1]
        if start < 0:
            on_path[city, end & 1] = end
        else:
            _cut_off(cycles, start, end)
            end = start
            if end == 0:
                on_path[city, 0] = -1
    for place in range(end + 1):
        on_path[path[place], place & 1] = -1


@kernel
def _list_differences(cycles: Cycles, a: IntMatrix, b: IntMatrix, directed: bool) -> int:
    """Fill in `unused` for the cities whose edges differ, list those, and return their count."""
    count = 0
    for city in range(len(a)):
        a0, a1, b0, b1 = a[city, 0], a[city, 1], b[city, 0], b[city, 1]
        same0, same1 = a0 == b0, a1 == b1
        crossed0, crossed1 = (a0 == b1) & (not directed), (a1 == b0) & (not directed)
        if not ((same0 | crossed0) & (same1 | crossed1)):
            unused = cycles.unused[city]
            unused[0], unused[1] = _unless(same0 | crossed0, a0), _unless(same1 | crossed1, a1)
            unused[2], unused[3] = _unless(same0 | crossed1, b0), _unless(same1 | crossed0, b1)
            cycles.open_cities[count] = city
            count += 1
    return count


@kernel
def _unless(is_shared: bool, neighbour: int) -> int:
    return _USED if is_shared else neighbour


@kernel
def _take_edge(run: Run, cycles: Cycles, city: int, parent: int, directed: bool) -> int:
    """Use up one of a city's edges in a parent, and return its other end."""
    unused, first = cycles.unused, 2 * parent
    if directed:
        side = BEFORE if parent else AFTER
    elif min(unused[city, first], unused[city, first + 1]) == _USED:
        side = int(unused[city, first] == _USED)
    else:
        side = int(happens(run, Draw.COIN, 0.5))
    other = unused[city, first + side]
    back = 1 - side if directed else int(unused[other, first + 1] == city)
    unused[city, first + side] = unused[other, first + back] = _USED
    return int(other)


@kernel
def _cut_off(cycles: Cycles, start: int, end: int) -> None:
    """Store the path between two visits of one city. It is shifted if it begins with B's edge."""
    stored, shift = cycles.starts[cycles.count], start & 1
    for offset in range(end - start):
        cycles.cities[stored + offset] = cycles.path[start + shift + offset]
    for place in range(start + 1, end):
        cycles.on_path[cycles.path[place], place & 1] = -1
    cycles.count += 1
    cycles.starts[cycles.count] = stored + end - start
