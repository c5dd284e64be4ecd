"""Random instances that stay the same from one version to the next."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from engine.core.parameters import Param
from engine.core.structs import IntMatrix


def is_generated(table: Mapping[str, Any]) -> bool:
    return not table.get("file")


InstanceSeed = Annotated[
    int, Param("The same number generates the same instance.", 0, applies=is_generated)
]


def generator(instance: int) -> np.random.RandomState:
    """numpy promises that the draws of this generator, unlike its newer ones, never change."""
    return np.random.RandomState(np.random.MT19937(instance))


def distinct_draws(rng: np.random.RandomState, rows: int, count: int, limit: int) -> IntMatrix:
    """Rows of `count` different numbers below `limit`."""
    drawn = np.zeros((rows, count), np.int64)
    for place in range(count):
        clashing = np.ones(rows, np.bool_)
        while clashing.any():
            drawn[clashing, place] = rng.randint(0, limit, clashing.sum(), np.int64)
            clashing[:] = (drawn[:, :place] == drawn[:, [place]]).any(axis=1)
    return drawn
