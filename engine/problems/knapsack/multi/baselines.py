"""The values that a run is measured against: greedy, and the optimum where it can be proven."""

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, Ints
from engine.core.run import Run
from engine.problems.knapsack.multi.items import Loads
from engine.problems.knapsack.multi.kernels import fits, load

_WORK = 100_000_000
"""The weights that a proof may read. It counts work, and not time, so that all machines agree."""
_ROUNDING = 1e-11


def greedy(loads: Loads) -> NDArray[np.bool_]:
    """Take items by falling value for cost, skipping those that do not fit."""
    taken, room = np.zeros(len(loads.values), bool), loads.capacities.copy()
    for item in loads.ranked_items.tolist():
        if (loads.weights[item] <= room).all():
            taken[item] = True
            room -= loads.weights[item]
    return taken


def exact_optimum(loads: Loads, known: int) -> int | None:
    """The best total value, or None if proving it takes too long. `known` is one that fits."""
    best = np.array([known], np.int64)
    order = loads.ranked_items[(loads.weights[loads.ranked_items] <= loads.capacities).all(axis=1)]
    values, costs = (np.append(0.0, each[order].cumsum()) for each in (loads.values, loads.costs))
    is_proven = call(hook_of(_branch_and_bound, loads, order, values, costs, best), Run())
    return int(best[0]) if is_proven else None


@kernel
def _branch_and_bound(
    _run: Run, loads: Loads, order: Ints, values: Floats, costs: Floats, best: Ints
) -> bool:
    """Try each item in and then out. `values` and `costs` are running totals along the order."""
    room, packed = loads.capacities.copy(), np.zeros(len(order), np.int64)
    rank = count = value = 0
    for _ in range(_WORK // (len(room) + 20)):
        best[0] = max(best[0], value)
        if (
            rank < len(order)
            and value + _most_to_add(loads, room, rank, values, costs) >= best[0] + 1
        ):
            if fits(room, loads, order[rank]):
                load(room, loads, order[rank], 1)
                value += loads.values[order[rank]]
                packed[count] = rank
                count += 1
        elif count == 0:
            return True
        else:
            count -= 1
            rank = packed[count]
            load(room, loads, order[rank], -1)
            value -= loads.values[order[rank]]
        rank += 1
    return False


@kernel
def _most_to_add(loads: Loads, room: Ints, rank: int, values: Floats, costs: Floats) -> float:
    """What the items from `rank` on could add if only their cost mattered, and one could be cut."""
    limit = costs[rank] + _ROUNDING * costs[-1]
    for dimension in range(len(room)):
        limit += loads.prices[dimension] * room[dimension]
    whole, beyond = rank, len(costs)
    while beyond - whole > 1:
        middle = (whole + beyond) >> 1
        whole, beyond = (middle, beyond) if costs[middle] <= limit else (whole, middle)
    added = values[whole] - values[rank] + _ROUNDING * values[-1]
    if beyond < len(costs):
        share = (limit - costs[whole]) / (costs[beyond] - costs[whole])
        added += share * (values[beyond] - values[whole])
    return float(added)
