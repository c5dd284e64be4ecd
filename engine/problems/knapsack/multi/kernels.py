"""The multidimensional knapsack's kernels for fitness, feasibility and repair."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words, trailing_zeros
from engine.core.details import Detail
from engine.core.run import Run
from engine.encodings.bits import BitString, bit, flip
from engine.problems.knapsack.multi.items import Loads


@kernel
def _weigh(genes: BitString, loads: Loads, room: Ints) -> int:
    """Fill in the room left in each dimension, and return the value."""
    value = 0
    copy_words(room, loads.capacities)
    for word in range(len(genes.words)):
        taken = genes.words[word]
        while taken:
            item = 64 * word + trailing_zeros(taken)
            value += loads.values[item]
            load(room, loads, item, 1)
            taken &= taken - 1
    return value


@kernel
def load(room: Ints, loads: Loads, item: int, sign: int) -> None:
    """Put an item in if the sign is 1, and take it out if it is -1."""
    for dimension in range(len(room)):
        room[dimension] -= sign * loads.weights[item, dimension]


@kernel
def fits(room: Ints, loads: Loads, item: int) -> bool:
    dimension = 0
    while dimension < len(room) and loads.weights[item, dimension] <= room[dimension]:
        dimension += 1
    return dimension == len(room)


@kernel
def _first_overloaded(room: Ints) -> int:
    """The first dimension that has too much in it, or -1."""
    for dimension in range(len(room)):
        if room[dimension] < 0:
            return dimension
    return -1


@kernel
def fitness(genes: BitString, loads: Loads, room: Ints) -> float:
    """The value, less a linear penalty for the excess in each dimension."""
    value = _weigh(genes, loads, room) / loads.value_scale
    for dimension in range(len(room)):
        value += loads.penalties[dimension] * min(room[dimension], 0)
    return value


@kernel
def overweight(genes: BitString, _run: Run, loads: Loads) -> float:
    for dimension in range(len(loads.capacities)):
        excess = -loads.capacities[dimension]
        for item in range(genes.length):
            excess += bit(genes, item) * loads.weights[item, dimension]
        if excess > 0:
            return float(excess)
    return 0.0


@kernel
def repair(genes: BitString, run: Run, loads: Loads) -> bool:
    """Drop the items of least value for cost until the rest fit, then add the best that fit."""
    room = run.shortlist[: len(loads.capacities)]  # Unlike `scratch`, this is always long enough.
    _weigh(genes, loads, room)
    changed, rank, overloaded = False, genes.length, _first_overloaded(room)
    while overloaded >= 0:
        rank -= 1
        item = loads.ranked_items[rank]
        if bit(genes, item):
            flip(genes, item)
            load(room, loads, item, -1)
            run.trace.detail(Detail.PRICED_ITEM, item, False, rank)
            changed, overloaded = True, _first_overloaded(room)
    for rank in range(genes.length):
        item = loads.ranked_items[rank]
        if not bit(genes, item) and fits(room, loads, item):
            flip(genes, item)
            load(room, loads, item, 1)
            run.trace.detail(Detail.PRICED_ITEM, item, True, rank)
            changed = True
    return changed
