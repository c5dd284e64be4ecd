"""The knapsack's kernels for fitness, feasibility and repair, which work in whole numbers."""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints, Struct
from engine.compiler.words import copy_words, either, reverse_bits, shift_right, trailing_zeros
from engine.core.details import Detail
from engine.core.run import Run
from engine.encodings.bits import Bits, BitString, flip, low_bits
from engine.problems.knapsack.items import WholeItems


class Packing(Struct):
    """The data that the kernels read. An item's *rank* is its place by falling value for weight."""

    values: Ints
    weights: Ints
    paired: bool  # If so, the upper halves of `weights` hold the values, and one sum gives both.
    capacity: int
    value_scale: float
    weight_scale: float
    stated_capacity: float
    penalty: float  # This is the penalty for each unit of excess weight.

    ranks: Ints
    ranked_items: Ints
    ranked_weights: Ints
    lightest: Ints  # This holds the least weight in each block of 64 ranks.
    lightest_from: Ints  # This holds the least weight from each rank on.
    # The leaders are the best-ranked items that fit together. Good selections are much like them.
    leaders: Ints
    leaders_by_rank: Ints
    leader_count: int
    room_after_leaders: int

    def __init__(self, items: WholeItems, capacity: float, penalty: float) -> None:
        super().__init__()
        bits = Bits(len(items.values))
        self.paired = max(items.values.sum(), items.weights.sum()) < 2**31
        self.values = _padded(items.values)
        self.weights = _padded(items.weights + (items.values << 32) * self.paired)
        self.capacity, self.stated_capacity, self.penalty = items.capacity, capacity, penalty
        self.value_scale, self.weight_scale = items.value_scale, items.weight_scale

        self.ranked_items, self.ranks = items.order, np.argsort(items.order).astype(np.int64)
        self.ranked_weights = ranked = items.weights[items.order]
        self.lightest = np.minimum.reduceat(ranked, np.arange(0, len(ranked), 64))
        self.lightest_from = np.minimum.accumulate(ranked[::-1])[::-1].copy()
        leading = np.cumsum(ranked) <= items.capacity
        self.leaders, self.leaders_by_rank = bits.pack(leading[self.ranks]), bits.pack(leading)
        self.leader_count = int(leading.sum())
        self.room_after_leaders = items.capacity - int(ranked[leading].sum())


def _padded(numbers: Ints) -> Ints:
    return np.pad(numbers, (0, -len(numbers) % 64))


@kernel
def _total(genes: BitString, numbers: Ints) -> int:
    """Looking at every bit compiles to vector instructions, which beat a loop over the ones."""
    total = 0
    for word in range(len(genes.words)):
        taken = genes.words[word]
        for place in range(64):
            total += either(taken & (1 << place) != 0, numbers[64 * word + place], 0)
    return total


@kernel
def _totals(genes: BitString, packing: Packing) -> tuple[int, int]:
    weight = _total(genes, packing.weights)
    if packing.paired:
        return weight >> 32, weight & 0xFFFFFFFF
    return _total(genes, packing.values), weight


@kernel
def fitness(genes: BitString, packing: Packing) -> float:
    """The value, less a linear penalty for excess weight."""
    value, weight = _totals(genes, packing)
    excess = (weight / packing.weight_scale - packing.stated_capacity) * (weight > packing.capacity)
    return value / packing.value_scale - packing.penalty * excess


@kernel
def overweight(genes: BitString, _run: Run, packing: Packing) -> float:
    return float(_totals(genes, packing)[1] - packing.capacity)


@kernel
def repair(genes: BitString, run: Run, packing: Packing) -> bool:
    """Drop the items of least value for weight until the rest fit, then add the best that fit."""
    words, weights, ranks = len(genes.words), packing.ranked_weights, packing.ranks
    by_rank, room = run.scratch[0, :words], packing.room_after_leaders
    copy_words(by_rank, packing.leaders_by_rank)
    for word in range(words):
        differing = genes.words[word] ^ packing.leaders[word]
        while differing:
            rank = ranks[64 * word + trailing_zeros(differing)]
            by_rank[shift_right(rank, 6)] ^= 1 << (rank & 63)
            room += either(rank < packing.leader_count, weights[rank], -weights[rank])
            differing &= differing - 1

    changed, word = room < 0, words - 1
    while room < 0:
        worst_first = reverse_bits(by_rank[word])
        while worst_first and room < 0:
            rank = 64 * word + 63 - trailing_zeros(worst_first)
            flip(genes, packing.ranked_items[rank])
            room += weights[rank]
            run.trace.detail(Detail.ITEM, packing.ranked_items[rank], False, room, rank)
            worst_first &= worst_first - 1
        by_rank[word] = reverse_bits(worst_first)
        word -= 1

    for word in range(words):
        if packing.lightest[word] > room:
            continue
        absent = ~by_rank[word] & low_bits(min(64, genes.length - 64 * word))
        while absent:
            rank = 64 * word + trailing_zeros(absent)
            if packing.lightest_from[rank] > room:
                return changed
            if weights[rank] <= room:
                flip(genes, packing.ranked_items[rank])
                room -= weights[rank]
                run.trace.detail(Detail.ITEM, packing.ranked_items[rank], True, room, rank)
                changed = True
            absent &= absent - 1
    return changed
