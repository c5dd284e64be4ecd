"""A knapsack with two objectives: the value that is packed, and the room that is left."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.constraints import Constraints
from engine.core.objectives import Objectives
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits, BitString, bit
from engine.problems.instances import InstanceSeed
from engine.problems.knapsack.built_in import generate
from engine.support.wording import count

_MOST_ITEMS = 1000
_LARGEST_WEIGHT = 100
_FRONT_POINTS = 500


@dataclass(eq=False, kw_only=True)
class TwoObjectiveKnapsack(Problem):
    def phenotype(self, words: Ints) -> str:
        taken = self.encoding.unpack(words) != 0
        return f"{count(int(taken.sum()), 'item')}, weight {self.data[1][taken].sum():,.0f}"


@kernel
def _total(genes: BitString, amounts: Floats) -> float:
    total = 0.0
    for item in range(len(amounts)):
        total += bit(genes, item) * amounts[item]
    return total


@kernel
def _value_and_room(
    genes: BitString, found: Floats, values: Floats, weights: Floats, capacity: float
) -> None:
    found[0], found[1] = _total(genes, values), capacity - _total(genes, weights)


@kernel
def _excess(genes: BitString, weights: Floats, capacity: float) -> float:
    return _total(genes, weights) - capacity


def _true_front(values: Floats, weights: Floats, capacity: float) -> FloatMatrix:
    """Dynamic programming gives the best value for each weight. A long front is sampled."""
    best = np.zeros(int(capacity) + 1)
    for value, weight in zip(values, weights.astype(int), strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    rises = np.flatnonzero(np.diff(best, prepend=-1) > 0)
    rises = rises[np.linspace(0, len(rises) - 1, min(len(rises), _FRONT_POINTS)).astype(int)]
    return np.column_stack((best[rises], capacity - rises))


@problem
def two_objective_knapsack(
    size: Annotated[int, Param("How many items to generate.", 2, _MOST_ITEMS)] = 50,
    instance: InstanceSeed = 1,
) -> Problem:
    """Pack items of much value, and also leave much room in the knapsack.

    The items are random. The knapsack holds half of their weight, and more is infeasible.
    """
    items = generate("uncorrelated", size, _LARGEST_WEIGHT, instance)
    data = items.values, items.weights, float(items.weights.sum() // 2)
    return TwoObjectiveKnapsack(
        encoding=Bits(size),
        fitness=_value_and_room,
        data=data,
        objectives=Objectives(("value", "room left"), (0.0, 0.0), partial(_true_front, *data)),
        constraints=Constraints(violation=_excess, data=data[1:]),
        row_meaning="Each row is one way to pack: a 1 means that the item is taken.",
    )
