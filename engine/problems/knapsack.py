"""The 0-1 knapsack."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from engine.core.encodings.bits import Bits, BitString, bit, flip
from engine.core.kernels import kernel
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.run import Run
from engine.core.structs import Floats, Ints
from engine.core.words import trailing_zeros

# fmt: off
_WEIGHTS = (
    94, 70, 90, 97, 54, 31, 82, 97, 1, 58, 96, 96, 87, 53, 62, 89, 68, 58, 81, 83, 67, 41, 50,
    58, 61, 45, 64, 55, 12, 87, 32, 53, 25, 59, 23, 77, 22, 18, 64, 85, 14, 23, 76, 81, 49, 47,
    88, 19, 74, 31,
)
_VALUES = (
    3, 41, 22, 30, 45, 99, 75, 76, 79, 77, 41, 98, 31, 28, 58, 32, 99, 48, 20, 3, 81, 17, 3, 62,
    39, 76, 94, 75, 44, 63, 35, 11, 21, 45, 43, 46, 26, 2, 53, 37, 32, 78, 74, 66, 61, 51, 11,
    85, 90, 40,
)
# fmt: on


@dataclass(eq=False, kw_only=True)
class Knapsack(Problem):
    values: Floats
    weights: Floats
    capacity: float

    def phenotype(self, words: Ints) -> str:
        taken = self.encoding.unpack(words)
        return f"{taken.sum()} items, weight {taken @ self.weights:g}"


@kernel
def _totals(genes: BitString, values: Floats, weights: Floats) -> tuple[float, float]:
    value = weight = 0.0
    for word in range(len(genes.words)):
        taken = genes.words[word]
        while taken:
            item = 64 * word + trailing_zeros(taken)
            value += values[item]
            weight += weights[item]
            taken &= taken - 1
    return value, weight


@kernel
def _fitness(
    genes: BitString, values: Floats, weights: Floats, capacity: float, penalty: float, _order: Ints
) -> float:
    value, weight = _totals(genes, values, weights)
    return value - penalty * max(0.0, weight - capacity)


@kernel
def _excess(
    genes: BitString,
    _run: Run,
    values: Floats,
    weights: Floats,
    capacity: float,
    _penalty: float,
    _order: Ints,
) -> float:
    return _totals(genes, values, weights)[1] - capacity


@kernel
def _repair(
    genes: BitString,
    _run: Run,
    values: Floats,
    weights: Floats,
    capacity: float,
    _penalty: float,
    order: Ints,
) -> bool:
    weight, changed = _totals(genes, values, weights)[1], False
    for item in order[::-1]:
        if weight > capacity and bit(genes, item):
            flip(genes, item)
            weight -= weights[item]
            changed = True
    for item in order:
        if weight + weights[item] <= capacity and not bit(genes, item):
            flip(genes, item)
            weight += weights[item]
            changed = True
    return changed


@problem
def knapsack(
    constraint: Annotated[
        Literal["repair", "penalty", "reject"], Param("What happens to an overweight selection.")
    ] = "repair",
) -> Problem:
    """Choose the items of the highest total value whose weight fits the capacity."""
    values, weights = np.array(_VALUES, float), np.array(_WEIGHTS, float)
    capacity = float(weights.sum() / 2)
    ratios = values / weights
    return Knapsack(
        encoding=Bits(len(values)),
        fitness=_fitness,
        data=(values, weights, capacity, float(ratios.max()), np.argsort(-ratios, kind="stable")),
        optimum=1920,
        violation=_excess,
        rejecting=constraint == "reject",
        repair=_repair if constraint == "repair" else None,
        values=values,
        weights=weights,
        capacity=capacity,
    )
