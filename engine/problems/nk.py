"""Kauffman's NK landscapes."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, SmallInts
from engine.compiler.words import add_where_set
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits
from engine.problems.instances import InstanceSeed, distinct_draws, generator
from engine.problems.side_by_side import SideBySide
from engine.support.errors import InputError

MAX_TABLE_ENTRIES = 1 << 23
MAX_SOLVING_STEPS = 1 << 27
MAX_ENUMERATED_BITS = 20


@kernel
def _mean_contribution(
    columns: Ints, values: Floats, patterns: SmallInts, inputs: IntMatrix, tables: FloatMatrix
) -> None:
    """A gene's inputs, read as a binary number, pick its contribution from its table."""
    genes, width = inputs.shape
    values[:] = 0
    for gene in range(genes):
        patterns[:] = 0
        for place in range(width):
            add_where_set(patterns, columns[inputs[gene, place]], 1 << width - 1 - place)
        for lane in range(len(values)):
            values[lane] += tables[gene, patterns[lane]]
    for lane in range(len(values)):
        values[lane] /= genes


@dataclass(eq=False, kw_only=True)
class NkLandscape(SideBySide):
    adjacent: bool

    def work_out(self) -> None:
        inputs, tables = self.data
        length, k = len(inputs), inputs.shape[1] - 1
        if self.adjacent and length * 2 * 4**k <= MAX_SOLVING_STEPS and k <= 10:
            self.optimum = _best_round_the_ring(tables) / length
        elif length <= MAX_ENUMERATED_BITS:
            self.optimum = _best_of_all(inputs, tables) / length


def _best_round_the_ring(tables: FloatMatrix) -> float:
    """The best sum, by dynamic programming over the values of the first and the latest k bits."""
    states = tables.shape[1] // 2
    best = np.where(np.eye(states, dtype=bool), 0.0, -math.inf)
    for table in tables:
        extended = best.repeat(2, axis=1) + table
        best = np.maximum(extended[:, :states], extended[:, states:])
    return float(best.diagonal().max())


def _best_of_all(inputs: IntMatrix, tables: FloatMatrix) -> float:
    """The best sum of all genotypes, found on a grid that has an axis for each bit."""
    length = len(inputs)
    totals = np.zeros((2,) * length)
    for genes, table in zip(inputs, tables, strict=True):
        ordered = table.reshape((2,) * len(genes)).transpose(genes.argsort())
        totals += ordered.reshape([2 if gene in genes else 1 for gene in range(length)])
    return float(totals.max())


@problem
def nk(
    length: Annotated[int, Param("Bits in the genome: N.", 1, 10_000)] = 48,
    k: Annotated[int, Param("Other bits on which each bit's contribution depends.", 0, 19)] = 4,
    neighbours: Annotated[
        Literal["adjacent", "random"], Param("Whether those are the next k bits, or any k.")
    ] = "adjacent",
    instance: InstanceSeed = 1,
) -> Problem:
    """Find the best string of bits, when the worth of each bit depends on several others.

    This is an NK landscape: the mean of N random contributions, more rugged as k grows.
    """
    if k >= length:
        raise InputError(f"problem.k must be below the length, {length}, not {k}.", "problem.k")
    if length << (k + 1) > MAX_TABLE_ENTRIES:
        raise InputError(
            f"problem.k: {length:,} bits with k = {k} need {length << (k + 1):,} random values, "
            f"and the limit is {MAX_TABLE_ENTRIES:,}. Lower k or the length.",
            "problem.k",
        )
    rng = generator(instance)
    tables = rng.random_sample((length, 2 << k))
    offsets = np.tile(np.arange(k + 1), (length, 1))
    if neighbours == "random":
        offsets[:, 1:] = 1 + distinct_draws(rng, length, k, length - 1)
    return NkLandscape(
        encoding=Bits(length),
        fitness=_mean_contribution,
        data=((offsets + np.arange(length)[:, np.newaxis]) % length, tables),
        adjacent=neighbours == "adjacent",
        row_meaning="Each row is one string of bits, and it scores the mean worth of its bits.",
    )
