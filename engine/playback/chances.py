"""Each row's chance of being selected, from the textbook formulas.

These are worked out independently of the operators, so that each can be tested against the other.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from engine.compiler.kernels import Function
from engine.compiler.structs import Floats, Ints
from engine.core.encoding import Encoding
from engine.core.problem import Problem
from engine.core.ranking import close_gap
from engine.operators import selection, sharing
from engine.simulation.distances import Distances
from engine.simulation.state import Rows


def _standing(rows: Rows) -> tuple[Ints, Ints]:
    """Count, for each row, the individuals that are worse and those that are equal."""
    level = np.unique(rows.score, return_inverse=True)[1]
    equal = np.bincount(level, rows.copies).astype(np.int64)
    return (np.cumsum(equal) - equal)[level], equal[level]


def _tournament(rows: Rows, size: int) -> Any:
    worse, equal = _standing(rows)
    everyone = rows.copies.sum()
    return (((worse + equal) / everyone) ** size - (worse / everyone) ** size) / equal


def _proportional(rows: Rows, scaling: str) -> Any:
    worst, best = rows.score.min(), rows.score.max()
    if scaling == "sigma":
        mean = np.average(rows.score, weights=rows.copies)
        deviation = math.sqrt(np.average((rows.score - mean) ** 2, weights=rows.copies))
        return np.maximum(0, rows.score - mean + 2 * deviation)
    return rows.score - worst + (0 if scaling == "window" else max(0, worst, -best))


def _rank(rows: Rows, pressure: float) -> Any:
    worse, equal = _standing(rows)
    place = (worse + (equal - 1) / 2) / max(1, rows.copies.sum() - 1)
    return 2 - pressure + 2 * (pressure - 1) * place


def _truncation(rows: Rows, share: float) -> Any:
    worse, equal = _standing(Rows(rows.genes, np.ones_like(rows.copies), rows.score))
    places_left = math.ceil(share * len(rows) - 1e-9) - (len(rows) - worse - equal)
    return np.clip(places_left / equal, 0, 1)


def _uniform(rows: Rows, by: str) -> Any:
    return np.ones(len(rows)) if by == "copy" else 1 / rows.copies


def unshared_weights(rows: Rows, scaling: str, power: float = 1.0) -> Floats:
    """The weights that sharing and clearing start from."""
    weights = _proportional(rows, scaling)
    if not weights.any():
        return np.ones(len(rows))
    return np.asarray(weights.max() * (weights / weights.max()) ** power)


def sharing_function(distances: Floats, radius: float, alpha: float) -> Floats:
    return np.asarray(1 - np.minimum(distances / radius, 1) ** alpha)


def niche_count(rows: Rows, distances: Floats, radius: float, alpha: float) -> float:
    """The niche count of the row that is at these distances from all the rows."""
    return float(sharing_function(distances, radius, alpha) @ rows.copies)


def _sharing(
    rows: Rows, encoding: Encoding, radius: float, alpha: float, power: float, scaling: str
) -> Any:
    distances = map(Distances(encoding, rows.genes).from_row, range(len(rows)))
    counts = [niche_count(rows, each, radius, alpha) for each in distances]
    return unshared_weights(rows, scaling, power) / counts


def winning_copies(rows: Rows, encoding: Encoding, radius: float, capacity: int) -> Ints:
    """The copies of each row that clearing leaves."""
    order = np.argsort(-rows.score, kind="stable")
    distances, winning = Distances(encoding, rows.genes[order]), rows.copies[order]
    for rank in range(len(order)):
        if winning[rank]:
            niche = rank + np.flatnonzero(distances.from_row(rank)[rank:] < radius)
            winning[niche] = np.diff(np.minimum(winning[niche].cumsum(), capacity), prepend=0)
    return winning[np.argsort(order)]


def _clearing(
    rows: Rows, encoding: Encoding, radius: float, capacity: int, power: float, scaling: str
) -> Any:
    winning = winning_copies(rows, encoding, radius, capacity)
    return unshared_weights(rows, scaling, power) * winning / rows.copies


# Each formula gives the weight of one copy of each row.
FORMULAS: dict[Function, Callable[..., Floats]] = {
    selection.tournament: _tournament,
    selection.roulette: _proportional,
    selection.stochastic_universal: _proportional,
    selection.rank: _rank,
    selection.truncation: _truncation,
    selection.uniform: _uniform,
    selection.each_once: lambda rows: _uniform(rows, "genotype"),
    sharing.sharing: _sharing,
    sharing.clearing: _clearing,
}


def copy_weights(
    operator: Function, rows: Rows, values: Mapping[str, Any], encoding: Encoding
) -> Floats | None:
    """The weight of one copy of each row, or None if no formula gives it."""
    if operator not in FORMULAS or not np.isfinite(rows.score).all():
        return None
    if "encoding" in FORMULAS[operator].__annotations__:
        values = {**values, "encoding": encoding}
    return FORMULAS[operator](rows, **values)


def as_selection_sees(rows: Rows, problem: Problem) -> Rows:
    """The rows, with the keys by which a run with constraints selects in place of their scores."""
    keys = problem.ranking_keys(rows.score, rows.violation)
    if problem.constraints and problem.constraints.weight == math.inf:
        close_gap(keys)
    return Rows(rows.genes, rows.copies, keys)
