"""Items that have a weight in each dimension, and the same in the form that kernels read."""

from dataclasses import dataclass

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, Struct
from engine.problems.instances import generator
from engine.problems.knapsack.items import WholeItems
from engine.support.errors import InputError

MAX_DIMENSIONS = 100
MAX_WEIGHTS = 1_000_000
"""The most that the items times the dimensions may come to."""
CAPACITIES_KEY = "problem.capacities"
_PRICING_ROUNDS, _PRICING_WORK = 600, 50_000_000


@dataclass(frozen=True, eq=False)
class MultiItems:
    values: Floats
    weights: FloatMatrix
    """A row for each item, and a column for each dimension."""
    capacities: Floats
    source: str
    names: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    """The dimensions' names, if the source has any."""
    layout: str = ""
    notes: tuple[str, ...] = ()
    stated_optimum: float = 0.0
    """The optimum that a file gives, or 0. It is shown, but never relied on."""
    instances: int = 1

    def __len__(self) -> int:
        return len(self.values)

    def name(self, item: int) -> str:
        return (self.names[item] if self.names else "") or f"Item {item + 1}"

    def heading(self, dimension: int) -> str:
        return (self.headings[dimension] if self.headings else "") or f"Weight {dimension + 1}"


def size_flaw(items: int, dimensions: int) -> str:
    """Why a knapsack of that size is refused, or nothing."""
    if dimensions <= MAX_DIMENSIONS and items * dimensions <= MAX_WEIGHTS:
        return ""
    return (
        f"{items:,} items in {dimensions:,} dimensions are too many. The limits are "
        f"{MAX_DIMENSIONS} dimensions and {MAX_WEIGHTS:,} weights in all."
    )


def generated(size: int, dimensions: int, largest: int, seed: int) -> MultiItems:
    """As Chu and Beasley's: heavy items tend to be valuable, and about half of them fit."""
    if flaw := size_flaw(size, dimensions):
        raise InputError(f"problem.size: {flaw}", "problem.size")
    rng = generator(seed)
    weights = rng.randint(1, largest + 1, (size, dimensions), np.int64)
    values = weights.sum(axis=1) // dimensions + rng.randint(0, largest // 2 + 1, size, np.int64)
    capacities = weights.sum(axis=0) // 2
    return MultiItems(
        values.astype(float),
        weights.astype(float),
        capacities.astype(float),
        f"Items from seed {seed}",
    )


class Loads(Struct):
    """The data that the kernels read. Values, weights and capacities are scaled to whole numbers.

    An item's *cost* is the sum of its weights, each at the price of its dimension.
    """

    values: Ints
    weights: IntMatrix
    capacities: Ints
    value_scale: float
    weight_scales: Floats
    penalties: Floats  # This holds the penalty for a unit of excess weight in each dimension.
    prices: Floats
    costs: Floats
    ranked_items: Ints  # This lists the items by falling value for cost.
    bound: float  # No selection that fits is worth more.

    def __init__(self, items: MultiItems) -> None:
        super().__init__()
        each = [
            WholeItems.of(items.values, weights, capacity)
            for weights, capacity in zip(items.weights.T, items.capacities, strict=True)
        ]
        self.values, self.value_scale = each[0].values, each[0].value_scale
        self.weights = np.column_stack([dimension.weights for dimension in each])
        self.capacities = np.array([dimension.capacity for dimension in each], np.int64)
        self.weight_scales = np.array([dimension.weight_scale for dimension in each])
        self.penalties = _ratios(items.values[:, np.newaxis], self.weights, 0).max(axis=0)
        can_fit = (self.weights <= self.capacities).all(axis=1)
        self.prices, self.bound = _priced(self.values * can_fit, self.weights, self.capacities)
        self.costs = (self.weights * self.prices).sum(axis=1)
        ratios = _ratios(self.values, self.costs, np.inf)
        self.ranked_items = np.argsort(-ratios, kind="stable").astype(np.int64)


def _ratios(above: np.ndarray, below: np.ndarray, for_zero: float) -> np.ndarray:
    ratios = np.full(below.shape, float(for_zero))
    np.divide(above, below, out=ratios, where=below > 0)
    return ratios


def _priced(values: Ints, weights: IntMatrix, capacities: Ints) -> tuple[Floats, float]:
    """A price for a unit of each dimension, and the upper bound that those prices prove.

    At any prices, no selection is worth more than the capacities' price plus the profit of every
    profitable item. Subgradient steps lower that bound towards the linear relaxation's. Unlike a
    solver's, their result is the same on every machine.
    """
    sizes = np.maximum(capacities, 1.0)
    shares, room = weights / sizes, capacities / sizes
    prices = np.full(len(sizes), values.sum() / max(shares[values > 0].sum(), 1))
    rounds = min(_PRICING_ROUNDS, _PRICING_WORK // weights.size)
    best, least, step = prices, np.inf, 0.5 * prices[0]
    for _ in range(rounds):
        profits = values - (shares * prices).sum(axis=1)
        bound = (prices * room).sum() + profits[profits > 0].sum()
        if bound < least:
            best, least = prices, bound
        excess = shares[profits > 0].sum(axis=0) - room
        excess[(prices == 0) & (excess < 0)] = 0
        if not excess.any():
            break
        prices = np.maximum(0, prices + step * excess / np.sqrt(np.square(excess).sum()))
        step *= 1 - 7 / rounds
    return best / sizes, float(np.floor(least * (1 + 1e-12)))
