"""Tools for random instances that are the same in every version and on every machine."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import Function, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix
from engine.core.parameters import Param
from engine.core.run import Run

_WORTH_COMPILING = 2000


def is_generated(table: Mapping[str, Any]) -> bool:
    return not table.get("file")


InstanceSeed = Annotated[
    int, Param("The same number generates the same instance.", 0, applies=is_generated)
]


def generator(instance: int) -> np.random.RandomState:
    """NumPy's old generator, whose draws are promised never to change, unlike the newer ones'."""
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


@kernel
def _apply(_run: Run, function: Function, values: Floats) -> None:
    for place in range(len(values)):
        values[place] = function(values[place])


def each_of(function: Function, values: Floats) -> Floats:
    """Applies a function of `elementary` to each value, with the same result on every machine."""
    if len(values) < _WORTH_COMPILING:
        return np.array([function(value) for value in values.tolist()], float)
    results = np.array(values, float)
    call(hook_of(_apply, function, results), Run())
    return results


def normal_pairs(rng: np.random.RandomState, count: int) -> FloatMatrix:
    """The draws of `rng.normal` (Marsaglia's polar method), with our own logarithm."""
    points = np.zeros((0, 2))
    while len(points) < count:
        drawn = 2 * rng.random_sample((count - len(points), 2)) - 1
        squares = drawn[:, 0] ** 2 + drawn[:, 1] ** 2
        points = np.concatenate((points, drawn[(squares > 0) & (squares < 1)]))
    squares = points[:, 0] ** 2 + points[:, 1] ** 2
    return points[:, ::-1] * np.sqrt(-2 * each_of(elementary.log, squares) / squares)[:, np.newaxis]
