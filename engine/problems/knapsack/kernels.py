"""Fitness, feasibility and repair, in whole numbers."""

import numpy as np

from engine.core.encodings.bits import BitString, flip, low_bits
from engine.core.kernels import kernel
from engine.core.run import Run
from engine.core.structs import Ints, Struct
from engine.core.words import reverse_bits, shift_right, trailing_zeros
from engine.problems.knapsack.items import WholeItems


class Packing(Struct):
    """What the kernels read. An item's *rank* is its place by falling value for weight."""

    values: Ints
    weights: Ints
    capacity: int
    value_scale: float
    weight_scale: float
    stated_capacity: float
    penalty: float  # for each unit of excess weight
    ranks: Ints
    ranked_items: Ints
    ranked_weights: Ints
    lightest: Ints  # in each block of 64 ranks
    lightest_from: Ints  # from each rank on

    def __init__(self, items: WholeItems, capacity: float, penalty: float) -> None:
        super().__init__()
        self.values, self.weights, self.capacity = items.values, items.weights, items.capacity
        self.value_scale, self.weight_scale = items.value_scale, items.weight_scale
        self.stated_capacity, self.penalty = capacity, penalty
        self.ranked_items, self.ranks = items.order, np.argsort(items.order).astype(np.int64)
        self.ranked_weights = ranked = items.weights[items.order]
        self.lightest = np.minimum.reduceat(ranked, np.arange(0, len(ranked), 64))
        self.lightest_from = np.minimum.accumulate(ranked[::-1])[::-1].copy()


@kernel
def _totals(genes: BitString, packing: Packing) -> tuple[int, int]:
    values, weights = packing.values, packing.weights
    value = weight = 0
    for word in range(len(genes.words)):
        taken = genes.words[word]
        while taken:
            item = 64 * word + trailing_zeros(taken)
            value += values[item]
            weight += weights[item]
            taken &= taken - 1
    return value, weight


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
    by_rank, room = run.scratch[0], packing.capacity
    by_rank[:words] = 0
    for word in range(words):
        taken = genes.words[word]
        while taken:
            rank = ranks[64 * word + trailing_zeros(taken)]
            by_rank[shift_right(rank, 6)] |= 1 << (rank & 63)
            room -= weights[rank]
            taken &= taken - 1

    changed, word = room < 0, words - 1
    while room < 0:
        worst_first = reverse_bits(by_rank[word])
        while worst_first and room < 0:
            rank = 64 * word + 63 - trailing_zeros(worst_first)
            flip(genes, packing.ranked_items[rank])
            room += weights[rank]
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
                changed = True
            absent &= absent - 1
    return changed
