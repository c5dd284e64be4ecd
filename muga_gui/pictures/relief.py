"""A function's values on a grid, as bands between contour lines. This module uses no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats

BANDS = 10
_WORK = 4e7  # the most that the samples times the function's terms may be
_MOST_SAMPLES = 400_000


class Terrain(Protocol):
    """A function that is cheap to call on arrays: a `Landscape`, or samples of a user's own."""

    @property
    def sign(self) -> float: ...
    @property
    def terms(self) -> int: ...
    @property
    def is_constrained(self) -> bool: ...
    def heights(self, variables: Sequence[Any]) -> Any: ...
    def violations(self, variables: Sequence[Any]) -> Any: ...


def affordable(terrain: Terrain) -> int:
    """How many samples take a fraction of a second."""
    return int(min(_MOST_SAMPLES, _WORK / terrain.terms))


def section(
    terrain: Terrain, through: Floats, free: dict[int, NDArray[Any]]
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The function as the `free` variables take their values, and the others stay at `through`.

    Returns its values, and where it is infeasible.
    """
    variables = [free.get(axis, value) for axis, value in enumerate(through)]
    shape = np.broadcast_shapes(*(values.shape for values in free.values()))
    infeasible = terrain.is_constrained and terrain.violations(variables) > 0
    return np.broadcast_to(terrain.heights(variables), shape), np.broadcast_to(infeasible, shape)


@dataclass(frozen=True, eq=False)
class Relief:
    low: Floats
    high: Floats
    shades: FloatMatrix
    """The shades run from 0 for the worst band to 1 for the best. The top row comes first."""
    values: FloatMatrix
    infeasible: NDArray[np.bool_]


def relief(
    terrain: Terrain,
    through: Floats,
    axes: tuple[int, int],
    low: Floats,
    high: Floats,
    pixels: tuple[int, int],
) -> Relief:
    scale = min(1.0, (affordable(terrain) / max(1, pixels[0] * pixels[1])) ** 0.5)
    across, up = ((np.arange(n) + 0.5) / n for n in (max(2, int(scale * p)) for p in pixels))
    free = {
        axes[0]: low[0] + across * (high[0] - low[0]),
        axes[1]: (high[1] - up * (high[1] - low[1]))[:, np.newaxis],
    }
    values, infeasible = section(terrain, through, free)
    scores = terrain.sign * values
    defined = scores[np.isfinite(scores)]
    if not len(defined):
        return Relief(low, high, np.zeros(scores.shape), values, infeasible)
    # Bands go by area, not by value, so that a steep wall cannot flatten all the rest. They
    # narrow towards the best, where the population will gather.
    shares = 1 - np.linspace(1, 0, BANDS + 1)[1:-1] ** 1.8
    edges = np.quantile(defined[:: 1 + len(defined) // 50_000], shares, method="lower")
    bands = edges.searchsorted(np.where(np.isnan(scores), -np.inf, scores))
    lines = np.diff(bands, axis=0, prepend=bands[:1]) | np.diff(bands, axis=1, prepend=bands[:, :1])
    crowded = (lines != 0).mean() > 0.3  # so many lines would hide the shading
    shades = (bands + 0.7 * (lines != 0) * (not crowded)) / BANDS
    return Relief(low, high, shades, values, infeasible)
