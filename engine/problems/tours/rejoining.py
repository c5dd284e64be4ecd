"""A tour whose edges are exchanged on trial, and whose subtours are then joined again.

A trial takes time in proportion to the edges that it changes and the subtours that it joins, and
not to the whole tour. For that, the tour is seen as the segments between the removed edges.
"""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints, Struct
from engine.core.details import Detail
from engine.core.trace import Trace
from engine.problems.tours.cities import Distances

BEFORE, AFTER = 0, 1
_NEAREST = 6  # of a city's neighbours are tried for a join


class Child(Struct):
    """An *exchange* lists cities round a ring whose edges are in turn removed and added."""

    tour: Ints  # the parent's
    place: Ints  # each city's position in that
    links: IntMatrix  # each city's two neighbours. With one-way distances, `BEFORE` and `AFTER`.
    changes: IntMatrix  # a city, the neighbour that it has lost, and the one that it has gained
    changed: int
    gain: float  # how much shorter the changes have made it
    removed: float  # the length of the edges that they removed
    lookups: int  # the distances read
    cuts: Ints  # the sorted positions at which the segments end
    subtour_of: Ints  # for each segment
    sizes: Ints  # of the subtours, with 0 for one that has been joined to another
    members: Ints  # of the subtour that is being joined
    is_member: Ints
    join: Ints  # the best exchange so far that would join it

    def __init__(self, cities: int) -> None:
        super().__init__()
        self.tour, self.place, self.cuts, self.subtour_of = np.zeros((4, cities), np.int64)
        self.sizes, self.members, self.is_member = np.zeros((3, cities), np.int64)
        self.links, self.join = np.zeros((cities, 2), np.int64), np.zeros(4, np.int64)
        self.changes = np.zeros((2 * cities, 3), np.int64)


@kernel
def load(child: Child, tour: Ints) -> None:
    previous = tour[-1]
    for position in range(len(tour)):
        city = child.tour[position] = tour[position]
        child.place[city] = position
        child.links[city, BEFORE], child.links[previous, AFTER] = previous, city
        previous = city
    child.changed, child.gain, child.removed, child.lookups = 0, 0.0, 0.0, 0


@kernel
def write(child: Child, tour: Ints) -> None:
    """List the cities in their new order, from the parent's first one."""
    city = child.tour[0]
    previous = child.links[city, BEFORE]
    for position in range(len(tour)):
        tour[position] = city
        previous, city = city, _beyond(child, previous, city)


@kernel
def undo(child: Child) -> None:
    tour, last = child.tour, len(child.tour) - 1
    for change in range(child.changed):
        for city in child.changes[change, :2]:
            position = child.place[city]
            child.links[city, BEFORE] = tour[position - 1 if position > 0 else last]
            child.links[city, AFTER] = tour[position + 1 if position < last else 0]
    child.changed, child.gain, child.removed = 0, 0.0, 0.0


@kernel
def exchange(child: Child, ring: Ints, distances: Distances) -> None:
    """Remove the edge from each city at an even place to the next, and add the edges between."""
    gained = ring[-1]
    for place in range(0, len(ring), 2):
        city, lost = ring[place], ring[place + 1]
        _relink(child, city, lost, gained, AFTER, distances.directed)
        _relink(child, lost, city, ring[(place + 2) % len(ring)], BEFORE, distances.directed)
        change = child.changes[child.changed]
        change[0], change[1], change[2] = city, lost, gained
        length = distances.between(city, lost)
        child.removed += length
        child.gain += length - distances.between(city, gained)
        child.changed += 1
        gained = lost
    child.lookups += len(ring)


@kernel
def _relink(child: Child, city: int, old: int, new: int, side: int, directed: bool) -> None:
    child.links[city, side if directed else int(child.links[city, 1] == old)] = new


@kernel
def _beyond(child: Child, previous: int, city: int) -> int:
    return int(child.links[city, 0] + child.links[city, 1] - previous)


@kernel
def join_subtours(child: Child, distances: Distances, trace: Trace) -> int:
    """After one exchange, join the smallest subtour to another until there is only one.

    Returns how many subtours there were.
    """
    segments = _cut(child)
    subtours = _find_subtours(child, segments)
    for _ in range(subtours - 1):
        smallest, size = 0, len(child.tour)
        for subtour in range(subtours):
            if 0 < child.sizes[subtour] < size:
                smallest, size = subtour, child.sizes[subtour]
        _list_members(child, smallest, size)
        cost = _cheapest_join(child, size, distances)
        for city in child.members[:size]:
            child.is_member[city] = 0
        join = child.join
        trace.detail(Detail.JOIN_SUBTOUR, join[0], join[1], join[2], join[3], size, cost)
        exchange(child, join, distances)
        other = child.subtour_of[_segment_of(child, segments, join[3])]
        child.sizes[other], child.sizes[smallest] = child.sizes[other] + size, 0
        for segment in range(segments):
            if child.subtour_of[segment] == smallest:
                child.subtour_of[segment] = other
    return subtours


@kernel
def _cut(child: Child) -> int:
    for change in range(child.changed):
        one, other = child.place[child.changes[change, 0]], child.place[child.changes[change, 1]]
        cut = min(one, other) if abs(one - other) == 1 else len(child.tour) - 1
        place = change
        while place > 0 and child.cuts[place - 1] > cut:
            child.cuts[place] = child.cuts[place - 1]
            place -= 1
        child.cuts[place], child.subtour_of[change] = cut, -1
    return child.changed


@kernel
def _segment_of(child: Child, segments: int, city: int) -> int:
    """The first segment also holds the cities after the last cut."""
    return int(np.searchsorted(child.cuts[:segments], child.place[city])) % segments


@kernel
def _find_subtours(child: Child, segments: int) -> int:
    """Go round each subtour, leaping from one end of each segment to the other."""
    tour, cities, subtours = child.tour, len(child.tour), 0
    for start in range(segments):
        if child.subtour_of[start] >= 0:
            continue
        child.sizes[subtours], segment, city = 0, start, tour[child.cuts[start]]
        inner = tour[(child.cuts[start] + cities - 1) % cities]
        previous = child.links[city, int(child.links[city, 0] == inner)]
        while child.subtour_of[segment] < 0:
            before, last = child.cuts[(segment + segments - 1) % segments], child.cuts[segment]
            size = last - before + cities * (segment == 0)
            child.subtour_of[segment] = subtours
            child.sizes[subtours] += size
            if size > 1 and city == tour[last]:
                previous, city = tour[(before + 2) % cities], tour[(before + 1) % cities]
            elif size > 1:
                previous, city = tour[(last + cities - 1) % cities], tour[last]
            previous, city = city, _beyond(child, previous, city)
            segment = _segment_of(child, segments, city)
        subtours += 1
    return subtours


@kernel
def _list_members(child: Child, subtour: int, size: int) -> None:
    segment = 0
    while child.subtour_of[segment] != subtour:
        segment += 1
    city = child.tour[child.cuts[segment]]
    previous = child.links[city, BEFORE]
    for place in range(size):
        child.members[place], child.is_member[city] = city, 1
        previous, city = city, _beyond(child, previous, city)


@kernel
def _cheapest_join(child: Child, size: int, distances: Distances) -> float:
    """Leave the best exchange of two edges in `child.join`, and return the length that it adds."""
    least, nearest = math.inf, min(_NEAREST, distances.outward.shape[1])
    for city in child.members[:size]:
        for rank in range(nearest):
            if not child.is_member[distances.outward[city, rank]]:
                least = _try_join(child, city, distances.outward[city, rank], least, distances)
    if least == math.inf:  # It is a cluster far from the rest, so the changed edges lead to it.
        for city in child.changes[: child.changed, 0]:
            for change in range(child.changed if child.is_member[city] else 0):
                for other in child.changes[change, 1:]:
                    if not child.is_member[other]:
                        least = _try_join(child, city, other, least, distances)
    return least


@kernel
def _try_join(child: Child, inside: int, outside: int, least: float, distances: Distances) -> float:
    """Try the exchanges that add the edge between two cities. Returns the new least cost."""
    bridge, sides = distances.between(inside, outside), 1 if distances.directed else 2
    for own in range(sides):
        following = child.links[inside, AFTER - own]
        opening = bridge - distances.between(inside, following)
        for theirs in range(sides):
            preceding = child.links[outside, BEFORE + theirs]
            cost = opening + distances.between(preceding, following)
            cost -= distances.between(preceding, outside)
            if cost < least:
                least, join = cost, child.join
                join[0], join[1], join[2], join[3] = inside, following, preceding, outside
    child.lookups += 1 + sides + 2 * sides * sides
    return least
