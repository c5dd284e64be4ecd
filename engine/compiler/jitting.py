"""Fitness functions that opt in to compilation. Unlike kernels, they may allocate."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from engine.compiler.kernels import Function


@cache
def jitted(function: Function) -> Function:
    """Bounds are checked, so that a wrong index is an error rather than a wrong fitness."""
    twin: Function = numba.njit(inspect.unwrap(function), nogil=True, boundscheck=True)
    return twin


def over_rows(twin: Function, settings: Mapping[str, Any]) -> Function:
    """A function from a matrix to the fitness of each row, with no Python in between."""
    declared = list(inspect.signature(twin).parameters.values())[1:]
    arguments = tuple(settings.get(each.name, each.default) for each in declared)
    loop = _loop(twin)
    return lambda matrix: loop(matrix, arguments)


def _number(_result: Any) -> Any:
    """Compiled code calls this to take a number, or the only one in a tuple, list or array."""


@overload(_number)
def _compiled_number(_result):  # type: ignore[no-untyped-def]
    def only_item(_result):  # type: ignore[no-untyped-def]
        if len(_result) != 1:
            raise ValueError("A fitness is one number.")
        return _result[0]

    holds_items = isinstance(_result, numba.types.Array | numba.types.BaseTuple | numba.types.List)
    return only_item if holds_items else lambda _result: _result


@cache
def _loop(twin: Function) -> Function:
    def each_row(matrix: Any, arguments: Any) -> Any:
        values = np.empty(len(matrix))
        for row in range(len(matrix)):
            values[row] = _number(twin(matrix[row], *arguments))
        return values

    loop: Function = numba.njit(each_row, nogil=True)
    return loop
