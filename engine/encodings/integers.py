"""Vectors of whole numbers, each within its bounds, and their operators."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.kernels import Function, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Ints
from engine.compiler.words import shift_right
from engine.core.details import Detail
from engine.core.draws import Draw, happens, mask, pick, pick_several
from engine.core.encoding import (
    Encoding,
    Tables,
    as_typed,
    bounds_for,
    check_bounds,
    on_row,
    position_distance,
    stored_row,
    to_each_row,
)
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.random import STEP, fold
from engine.core.run import Run
from engine.core.trace import Note
from engine.stages.decorators import GeneProbability, crossover, mutation
from engine.support.errors import InputError
from engine.support.limits import MAX_CUTS

MAX_BOUND = 1e15
"""Every whole number up to here is exact as a float, in which bounds and typed genes pass."""
_MOST_COUNTED = 4096
_BLOCK = 32  # genes whose counts fit the processor's cache together


@dataclass(frozen=True, init=False, repr=False)
class Integers(Encoding):
    """`length` whole numbers. A bound is included, and is one for all genes or one for each."""

    lower: tuple[int, ...]
    upper: tuple[int, ...]

    name = "integers"
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            "crossover": {"name": "uniform", "probability": 0.9},
            "mutation": {"name": "creep", "jumps": 0.5},
            "replacement": {"name": "restricted-tournament", "window": 8},
        },
        "textbook": {"crossover": {"name": "n-point"}, "mutation": {"name": "random-reset"}},
    }

    def __init__(self, length: int, lower: ArrayLike, upper: ArrayLike) -> None:
        super().__init__(length)
        lows, highs = bounds_for(length, "lower", lower), bounds_for(length, "upper", upper)
        check_bounds(lows, highs, MAX_BOUND)
        if (lows % 1).any() or (highs % 1).any():
            raise InputError("The bounds of integers must be whole numbers.")
        object.__setattr__(self, "lower", tuple(map(int, lows)))
        object.__setattr__(self, "upper", tuple(map(int, highs)))

    def __repr__(self) -> str:
        return as_typed(self)

    @property
    def view(self) -> Function:
        return stored_row

    @property
    def genotype_count(self) -> float:
        return math.prod(high - low + 1.0 for low, high in zip(self.lower, self.upper, strict=True))

    @cached_property
    def bounds(self) -> tuple[Ints, Ints]:
        return np.array(self.lower, np.int64), np.array(self.upper, np.int64)

    def install(self, run: Run) -> None:
        run.lower, run.upper = (bound.astype(float) for bound in self.bounds)
        run.randomise = hook_of(on_row, _random_integers, stored_row, ())
        run.measure_diversity = hook_of(_diversity, int(self.spans.max()) + 1)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, position_distance, stored_row, ())

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, _change_any, stored_row, ())

    @classmethod
    def example(cls, length: int) -> "Integers":
        return Integers(length, 0, 9)

    def resized(self, length: int) -> "Integers":
        return Integers(length, np.resize(self.lower, length), np.resize(self.upper, length))


@kernel
def _random_integers(genes: Ints, run: Run) -> None:
    for gene in range(len(genes)):
        low, high = int(run.lower[gene]), int(run.upper[gene])
        genes[gene] = low + run.rng.below(high - low + 1)


@kernel
def _change_any(genes: Ints, run: Run) -> None:
    creep(genes, pick(run, Draw.POSITION, len(genes)), run, 1.0, 1, 0.5)


@kernel
def _diversity(run: Run, population: Population, widest: int) -> None:
    """The chance that two individuals differ at a position, over its highest possible value."""
    agreeing = run.scratch[0]  # for each gene, the ordered pairs of individuals with one value
    if widest <= min(_MOST_COUNTED, 8 * population.support):
        _count_agreeing(run, population, widest, agreeing)
    else:
        _hash_agreeing(run, population, agreeing)
    everyone, differing, varied = float(population.individuals) ** 2, 0.0, 0
    for gene in range(run.length):
        if agreeing[gene] < everyone:
            choices = run.upper[gene] - run.lower[gene] + 1
            differing += (1 - agreeing[gene] / everyone) / (1 - 1 / choices)
            varied += 1
    run.genetic_diversity = differing / run.length
    run.different_alleles = varied / run.length


@kernel
def _count_agreeing(run: Run, population: Population, widest: int, agreeing: Ints) -> None:
    """Counting along a row is quicker than down a column, where one count waits for the last."""
    holders, places = np.zeros(_BLOCK * widest, np.int32), np.zeros(_BLOCK, np.int64)
    for start in range(0, run.length, _BLOCK):
        width = min(_BLOCK, run.length - start)
        for gene in range(width):
            places[gene] = gene * widest - int(run.lower[start + gene])
        for row in range(population.support):
            genes, copies = population.genes[row, start:], population.copies[row]
            for gene in range(width):
                holders[places[gene] + genes[gene]] += copies
        for gene in range(width):
            counts, pairs = holders[gene * widest :], 0
            for value in range(widest):
                pairs += int(counts[value]) * int(counts[value])
                counts[value] = 0
            agreeing[start + gene] = pairs


@kernel
def _hash_agreeing(run: Run, population: Population, agreeing: Ints) -> None:
    """The same with a hash table of one position's values, for ranges too large to count in."""
    slots = 2
    while slots < 2 * population.support:
        slots *= 2
    values, holders = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
    for gene in range(run.length):
        pairs = 0
        holders[:] = 0
        for row in range(population.support):
            value, copies = population.genes[row, gene], population.copies[row]
            slot = fold(value, STEP) & (slots - 1)
            while (holders[slot] != 0) & (values[slot] != value):
                slot = (slot + 1) & (slots - 1)
            pairs += copies * (2 * holders[slot] + copies)  # the growth of its square
            values[slot], holders[slot] = value, holders[slot] + copies
        agreeing[gene] = pairs


@crossover(Integers)
def n_point(
    first: Ints,
    second: Ints,
    run: Run,
    cuts: Annotated[int, Param("Cut points, all different.", 1, MAX_CUTS)] = 1,
) -> None:
    """Cut both parents at the same random points, and swap every other piece."""
    gaps = len(first) - 1
    for cut in pick_several(run, Draw.CUT, min(cuts, gaps), gaps, 1):
        run.note(Note.CUT, cut)
        run.trace.detail(Detail.TAILS, cut)
        for gene in range(cut, len(first)):
            first[gene], second[gene] = second[gene], first[gene]


@crossover(Integers)
def uniform(
    first: Ints,
    second: Ints,
    run: Run,
    swap: Annotated[float, Param("Chance that a position is swapped.", 0, 1)] = 0.5,
) -> None:
    """Toss a coin at each position to decide which child gets which parent's gene."""
    for start in range(0, len(first), 64):
        coins = mask(run, swap, start, len(first))
        _swap_where(first[start : start + 64], second[start : start + 64], coins)
    run.trace.detail(Detail.EXCHANGE, swap)


@kernel
def _swap_where(first: Ints, second: Ints, coins: int) -> None:
    """Swap the genes whose coin is 1. With no branch, the processor does several at a time."""
    for gene in range(len(first)):
        difference = (first[gene] ^ second[gene]) & -(shift_right(coins, gene) & 1)
        first[gene], second[gene] = first[gene] ^ difference, second[gene] ^ difference


@mutation(Integers)
def random_reset(genes: Ints, position: int, run: Run, probability: GeneProbability) -> None:
    """Give some genes another value, each of the others being equally likely."""
    low, high = int(run.lower[position]), int(run.upper[position])
    value = pick(run, Draw.VALUE, high - low, low)
    genes[position] = min(value + (value >= genes[position]), high)
    run.trace.detail(Detail.RESET, position, genes[position])


@mutation(Integers)
def creep(
    genes: Ints,
    position: int,
    run: Run,
    probability: GeneProbability,
    step: Annotated[int, Param("The largest step, up or down.", 1, 10**15)] = 1,
    jumps: Annotated[float, Param("Share of the steps that may be of any size.", 0, 1)] = 0.0,
) -> None:
    """Move some genes a little up or down. A step that would leave the bounds goes the other way.

    A jump's limit is the gene's range, halved a random number of times, so that steps of every
    order of size are tried.
    """
    low, high = int(run.lower[position]), int(run.upper[position])
    if happens(run, Draw.COIN, jumps):
        step = high - low
        while step > 1 and happens(run, Draw.COIN, 1 - 2 / (1 + np.log2(step))):
            step //= 2
    change = pick(run, Draw.VALUE, step, 1) * (1 if happens(run, Draw.COIN, 0.5) else -1)
    turned = not low <= genes[position] + change <= high
    genes[position] = min(max(genes[position] + (-change if turned else change), low), high)
    run.trace.detail(Detail.CREEP, position, step, change, turned, genes[position])
