"""Each row's chance of being selected, from the textbook formulas.

These are worked out independently of the operators, so that each can be tested against the other.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from engine.compiler.kernels import Function
from engine.compiler.structs import Floats, Ints
from engine.operators import selection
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


# Each formula gives the weight of one copy of each row.
FORMULAS: dict[Function, Callable[..., Floats]] = {
    selection.tournament: _tournament,
    selection.roulette: _proportional,
    selection.stochastic_universal: _proportional,
    selection.rank: _rank,
    selection.truncation: _truncation,
    selection.uniform: _uniform,
}


def copy_weights(operator: Function, rows: Rows, values: Mapping[str, Any]) -> Floats | None:
    """The weight of one copy of each row, or None if no formula gives it."""
    if operator not in FORMULAS or not np.isfinite(rows.score).all():
        return None
    return FORMULAS[operator](rows, **values)
