"""2-opt and 3-opt, the local searches for tours.

Only moves that give a city one of its nearest neighbours are tried, and a city is looked at again
only after one of its edges has changed (Bentley's "don't look" bits).
"""

from typing import NamedTuple

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints
from engine.core.details import Detail
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Trace
from engine.encodings.tour import Tour
from engine.problems.tours.cities import Distances
from engine.problems.tours.counting import ROUNDING, Counted, Uncharged, charge
from engine.stages.decorators import operator

MAX_CITIES = 20_000
"""Untangling a random tour takes time in proportion to the square of its cities."""


class Search(NamedTuple):
    """A tour, and the working space that goes with it."""

    tour: Ints
    place: Ints
    """Each city's position in the tour."""
    waiting: Ints
    """A stack of cities to look at. Element 0 is how many there are."""
    is_waiting: Ints
    skew: Floats
    """How much longer the tour up to each position is when run backwards, on one-way distances."""
    lookups: Ints
    """Element 0 counts the distances that have been read."""
    trace: Trace


@operator("local_search", Tour, max_length=MAX_CITIES)
def two_opt(
    run: Run,
    population: Population,
    row: int,
    problem_data: tuple[Distances],
    uncharged: Uncharged,
    counted: Counted = True,
) -> bool:
    """Reverse segments of the tour for as long as that shortens it."""
    return _shorten(run, population, row, problem_data[0], uncharged, counted, False)


@operator("local_search", Tour, max_length=MAX_CITIES)
def three_opt(
    run: Run,
    population: Population,
    row: int,
    problem_data: tuple[Distances],
    uncharged: Uncharged,
    counted: Counted = True,
) -> bool:
    """Reverse or swap segments of the tour for as long as that shortens it."""
    return _shorten(run, population, row, problem_data[0], uncharged, counted, True)


@kernel
def _shorten(
    run: Run,
    population: Population,
    row: int,
    distances: Distances,
    uncharged: Floats,
    counted: bool,
    swapping: bool,
) -> bool:
    tour, scratch = population.genes[row], run.scratch
    search = Search(
        tour, scratch[0], scratch[1], scratch[2], run.scratch_floats, scratch[3], run.trace
    )
    search.lookups[0] = 0
    changed = _improve(search, distances, swapping)
    if counted:
        run.score_of(population, row)  # This comes first, so that any budget yields a tour.
        charge(run, uncharged, search.lookups[0])
    return changed


@kernel
def _improve(search: Search, distances: Distances, swapping: bool) -> bool:
    """Shorten the tour until no move helps, and write it in its standard form."""
    tour, size = search.tour, len(search.tour)
    search.waiting[0] = size
    for position in range(size):
        city = tour[position]
        search.place[city] = position
        search.waiting[size - position] = city
        search.is_waiting[city] = 1
    changed, surveyed, min_gain = False, False, 0.0
    while search.waiting[0] > 0:
        if not surveyed:
            surveyed, min_gain = True, ROUNDING * _survey(search, distances)
        city = search.waiting[search.waiting[0]]
        search.waiting[0] -= 1
        search.is_waiting[city] = 0
        if _reverse_segment(search, distances, city, min_gain) or (
            swapping and _swap_segments(search, distances, city, min_gain)
        ):
            changed, surveyed = True, not distances.directed
    return _standardise(search, distances.directed) or changed


@kernel
def _read(search: Search, distances: Distances, origin: int, destination: int) -> float:
    search.lookups[0] += 1
    return distances.between(origin, destination)


@kernel
def _survey(search: Search, distances: Distances) -> float:
    """Fill in `skew`, and return the sum of the distances that went into it."""
    tour, total = search.tour, 0.0
    search.skew[0] = 0
    for position in range(len(tour)):
        here, there = tour[position], tour[_wrapped(position + 1, len(tour))]
        forward = distances.between(here, there)
        total += forward
        if distances.directed:
            backward = distances.between(there, here)
            search.skew[position + 1] = search.skew[position] + backward - forward
            total += backward
    return total


@kernel
def _reverse_segment(search: Search, distances: Distances, city: int, min_gain: float) -> bool:
    """Make the first move that shortens the tour by reversing a segment next to `city`."""
    tour, size = search.tour, len(search.tour)
    for back in range(2):  # Try the edge that leaves the city, then the one that enters it.
        own = _wrapped(search.place[city] - back, size)
        present = _read(search, distances, tour[own], tour[_wrapped(own + 1, size)])
        for near in distances.inward[city] if back else distances.outward[city]:
            saving = present - _read(
                search, distances, near if back else city, city if back else near
            )
            if saving <= 0:
                break
            theirs = _wrapped(search.place[near] - back, size)
            before, last = (theirs, own) if back else (own, theirs)
            first, after = _wrapped(before + 1, size), _wrapped(last + 1, size)
            gain = saving + _read(search, distances, tour[theirs], tour[first if back else after])
            gain -= _read(
                search, distances, tour[before if back else first], tour[last if back else after]
            )
            if distances.directed:
                gain -= search.skew[last] - search.skew[first]
                gain -= search.skew[size] if last < first else 0.0
            if gain > min_gain:
                _wake_both_ends(search, before)
                _wake_both_ends(search, last)
                count = _wrapped(last - before, size)
                if 2 * count > size and not distances.directed:
                    first, count = after, size - count  # This gives the same tour for less work.
                search.trace.detail(Detail.TWO_OPT, first, count, gain)
                _reverse(search, first, count)
                return True
    return False


@kernel
def _swap_segments(search: Search, distances: Distances, a: int, min_gain: float) -> bool:
    """Make the first move from a [b … c] [d … e] f to a [d … e] [b … c] f that is shorter.

    Of the 3-opt moves, this one reverses nothing, so it also suits one-way distances.
    """
    tour, place, size = search.tour, search.place, len(search.tour)
    b = tour[_wrapped(place[a] + 1, size)]
    for d in distances.outward[a]:
        saving = _read(search, distances, a, b) - _read(search, distances, a, d)
        if saving <= 0:
            break
        c = tour[_wrapped(place[d] - 1, size)]
        to_d = _wrapped(place[d] - place[b], size)
        saving += _read(search, distances, c, d)
        for f in distances.outward[c]:
            gain = saving - _read(search, distances, c, f)
            if gain <= 0:
                break
            to_f = _wrapped(place[f] - place[b], size)
            e = tour[_wrapped(place[f] - 1, size)]
            if (
                to_f > to_d
                and gain + _read(search, distances, e, f) - _read(search, distances, e, b)
                > min_gain
            ):
                for end in (a, c, e):
                    _wake_both_ends(search, place[end])
                # Round the ring, swapping any two of the three segments gives the same tour.
                start, one, other, rest = place[b], to_d, to_f - to_d, size - to_f
                while rest < one or rest < other:
                    start, one, other, rest = _wrapped(start + one, size), other, rest, one
                search.trace.detail(Detail.THREE_OPT, start, one, other)
                _reverse(search, start, one + other)
                _reverse(search, start, other)
                _reverse(search, _wrapped(start + other, size), one)
                return True
    return False


@kernel
def _standardise(search: Search, directed: bool) -> bool:
    """Start at city 0 and, if direction is free, towards its lower neighbour.

    Equal tours are then equal genotypes, which a multiset keeps in one row.
    """
    tour, size, start = search.tour, len(search.tour), search.place[0]
    turning = not directed and tour[_wrapped(start + 1, size)] > tour[_wrapped(start - 1, size)]
    if start == 0 and not turning:
        return False
    search.trace.detail(Detail.ROTATE, start, turning)
    for city in range(size):
        offset = search.place[city] - start
        tour[_wrapped(-offset if turning else offset, size)] = city
    return True


@kernel
def _wrapped(position: int, size: int) -> int:
    """`position % size` without a division, for a position at most one turn away."""
    return position + size * (position < 0) - size * (position >= size)


@kernel
def _wake_both_ends(search: Search, position: int) -> None:
    for end in (position, _wrapped(position + 1, len(search.tour))):
        city = search.tour[end]
        if not search.is_waiting[city]:
            search.is_waiting[city] = 1
            search.waiting[0] += 1
            search.waiting[search.waiting[0]] = city


@kernel
def _reverse(search: Search, first: int, count: int) -> None:
    tour, size = search.tour, len(search.tour)
    last = _wrapped(first + count - 1, size)
    for _ in range(count // 2):
        one, other = tour[last], tour[first]
        tour[first], tour[last] = one, other
        search.place[one], search.place[other] = first, last
        first = first + 1 if first + 1 < size else 0
        last = last - 1 if last > 0 else size - 1
