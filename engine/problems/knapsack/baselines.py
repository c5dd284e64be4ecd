"""The values that a run is measured against: greedy, the relaxation bound and the optimum."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Ints
from engine.problems.knapsack.items import WholeItems


@dataclass(frozen=True)
class Budget:
    """The solver's limits. They count work and memory, not time, so that all machines agree."""

    states: int = 1_000_000
    """The most partial solutions that may be held at once."""
    state_steps: int = 30_000_000
    table_width: int = 10_000_000
    table_cells: int = 3_000_000_000


_STEP_OVERHEAD = 1000  # A step costs as much as this many states, however few it holds.


def greedy(items: WholeItems) -> NDArray[np.bool_]:
    """Take items by falling value for weight, skipping those that do not fit."""
    taken, room = np.zeros(len(items.values), bool), items.capacity
    for item, weight in zip(items.order.tolist(), items.weights[items.order].tolist(), strict=True):
        if weight <= room:
            taken[item] = True
            room -= weight
    return taken


def relaxation_bound(items: WholeItems) -> int:
    """Dantzig's bound: the best value if an item could be cut, rounded down."""
    order = items.order[items.weights[items.order] <= items.capacity]
    values, weights = items.values[order], items.weights[order]
    whole = _fitting(weights, items.capacity)
    bound = int(values[:whole].sum())
    if whole < len(order):
        room = items.capacity - int(weights[:whole].sum())
        bound += room * int(values[whole]) // int(weights[whole])
    return bound


def exact_optimum(items: WholeItems, budget: Budget | None = None) -> int | None:
    """The best total value, or None if proving it would exceed the budget."""
    budget = budget or Budget()
    free = int(items.values[items.weights == 0].sum())
    useful = (items.weights > 0) & (items.weights <= items.capacity) & (items.values > 0)
    order = items.order[useful[items.order]]
    values, weights = items.values[order], items.weights[order]
    if weights.sum() <= items.capacity:
        return free + int(values.sum())
    value_unit, weight_unit = int(np.gcd.reduce(values)), int(np.gcd.reduce(weights))
    search = _Search(values // value_unit, weights // weight_unit, items.capacity // weight_unit)
    if search.expand_core(budget) or search.fill_table(budget):
        return free + value_unit * search.best
    return None


def _fitting(weights: Ints, capacity: int) -> int:
    """How many of the first items fit together."""
    return int(np.cumsum(weights).searchsorted(capacity, "right"))


class _Search:
    """A search for the optimum among items that are sorted by falling value for weight.

    The *break item*, whose index is `split`, is the first that does not fit.
    """

    def __init__(self, values: Ints, weights: Ints, capacity: int) -> None:
        self.values, self.weights, self.capacity = values, weights, capacity
        self.ratios = values / weights
        self.split = split = _fitting(weights, capacity)
        self.start = int(weights[:split].sum()), int(values[:split].sum())
        self.best = int(values[greedy(WholeItems(values, weights, capacity))].sum())
        relaxed = self.start[1] + (capacity - self.start[0]) * self.ratios[split]
        # Bounds are floats. Erring on the high side costs a little work and never the optimum.
        self.slack = 1e-13 * (relaxed + float(weights.max()) * self.ratios[split]) + 1e-9
        # Dembo and Hammer's bound on any solution that decides an item against the relaxation.
        self.if_flipped = relaxed - np.abs(values - weights * self.ratios[split])

    @property
    def needed(self) -> float:
        """A bound below this cannot lead to a better solution."""
        return float(self.best + 1 - self.slack)

    def expand_core(self, budget: Budget) -> bool:
        """Dynamic programming outwards from the break item, as in Pisinger's minknap (1997).

        A state is a total weight and value. It is dropped if a lighter one is worth as much, or
        if its bound is too low. Returns whether `best` is proven.
        """
        weights, values = (np.array([total], np.int64) for total in self.start)
        count, ceiling, work = len(self.values), self._counting_bound(), 0
        low, high = self.split - 1, self.split  # These are the next to take out and to put in.
        distance = np.abs(np.arange(count) - self.split + 0.25)
        for item in np.argsort(distance).tolist():
            if ceiling < self.needed or not len(weights):
                break
            sign = 1 if item >= self.split else -1
            low, high = min(low, item - 1), max(high, item + 1)
            if self.if_flipped[item] < self.needed:
                continue
            work += len(weights) + _STEP_OVERHEAD
            if work > budget.state_steps or len(weights) > budget.states:
                return False
            weights, values = _undominated(
                np.concatenate((weights, weights + sign * self.weights[item])),
                np.concatenate((values, values + sign * self.values[item])),
            )
            fitting = int(weights.searchsorted(self.capacity, "right"))
            if fitting:
                self.best = max(self.best, int(values[fitting - 1]))
            gain = (self.capacity - weights).astype(float)
            gain[:fitting] *= self.ratios[high] if high < count else 0
            gain[fitting:] *= self.ratios[low] if low >= 0 else math.inf
            promising = values + gain >= self.needed
            weights, values = weights[promising], values[promising]
        return True

    def fill_table(self, budget: Budget) -> bool:
        """Bellman's table over the items that bounds leave open. Returns whether it fitted."""
        is_open = self.if_flipped >= self.needed
        packed = np.flatnonzero(~is_open[: self.split])
        room = self.capacity - int(self.weights[packed].sum())
        is_open &= self.weights <= room
        values, weights = self.values[is_open], self.weights[is_open]
        narrow = values.sum() < 2**31  # Half the bytes take half the work.
        cells = len(values) * (room + _STEP_OVERHEAD) * (1 if narrow else 2)
        if room > budget.table_width or cells > budget.table_cells:
            return False
        table, shifted = np.zeros((2, room + 1), np.int32 if narrow else np.int64)
        for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
            with_item = np.add(table[:-weight], value, out=shifted[weight:])
            np.maximum(table[weight:], with_item, out=table[weight:])
        self.best = max(self.best, int(self.values[packed].sum()) + int(table[-1]))
        return True

    def _counting_bound(self) -> float:
        """The relaxation, given how many items a better solution can hold (Martello and Toth).

        It is what settles correlated instances. Any price for weight gives a valid bound, and
        bisection finds the lowest.
        """
        most = _fitting(np.sort(self.weights), self.capacity)
        fewest = _fitting(np.sort(self.values)[::-1], self.best) + 1
        if fewest > most:
            return self.best
        low, high, bound = 0.0, 4 * float(self.ratios[self.split]), math.inf
        for _ in range(52):
            price = (low + high) / 2
            profits = self.values - price * self.weights
            count = min(max(int((profits > 0).sum()), fewest), most)
            # `argpartition` would break ties differently on different processors.
            least = np.partition(profits, -count)[-count]
            chosen = np.concatenate(
                [np.flatnonzero(profits > least), np.flatnonzero(profits == least)]
            )[:count]
            spare = self.capacity - int(self.weights[chosen].sum())
            bound = min(bound, int(self.values[chosen].sum()) + price * spare)
            low, high = (low, price) if spare > 0 else (price, high)
        return bound


def _undominated(weights: Ints, values: Ints) -> tuple[Ints, Ints]:
    """The states by rising weight, without those that another beats on both counts."""
    order = np.argsort(weights, kind="stable")  # This merges the two sorted halves in one pass.
    weights, values = weights[order], values[order]
    kept = np.ones(len(order), bool)
    kept[1:] = values[1:] > np.maximum.accumulate(values)[:-1]
    kept[:-1] &= (weights[:-1] < weights[1:]) | (values[:-1] >= values[1:])
    return weights[kept], values[kept]
