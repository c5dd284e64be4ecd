"""Calls a user's constraints, and adds up how far their values lie above 0."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.plugins.companions import Companion
from engine.plugins.errors import PluginError, Unusable
from engine.plugins.invocation import Invocation
from engine.plugins.results import numbers, one_number

_WANTED = "numbers that are at most 0 when the constraints hold"
_TRUTHS = f"True or False instead of {_WANTED}. For x + y <= 3, return x + y - 3"
_NAN = "nan for constraint {}. If it has no value there, return a number above 0, or inf"


class ConstraintError(PluginError):
    """A failure that is already described, though it passes through the call of the fitness."""

    invocation: Invocation | None = None


def violation_of(result: Any) -> float:
    """The violation of one genotype, from the values of its constraints."""
    if type(result) in (list, tuple) and all(isinstance(each, float) for each in result):
        values = result  # the usual case, which needs no array
    else:
        values = [value for part in _parts(result) for value in part.ravel().tolist()]
    total = 0.0
    for place, value in enumerate(values, 1):
        if value > 0:
            total += value
        elif math.isnan(value):
            raise Unusable(_NAN.format(place))
    return float(total)


def _parts(result: Any) -> list[NDArray[Any]]:
    """The numbers in a result, with an array for each item if it is a list or the like."""
    if isinstance(result, Mapping):
        result = list(result.values())
    elif hasattr(result, "__next__"):
        result = list(result)
    items = result if isinstance(result, list | tuple) else [result]
    parts = [numbers(item, _WANTED) for item in items]
    if any(part.dtype == bool for part in parts):
        raise Unusable(_TRUTHS)
    return parts


class Violations:
    """The constraint functions of one problem. Each gets genes of its own, which it may change."""

    def __init__(self, companions: Sequence[Companion], encoding: Encoding, batch: bool) -> None:
        self.companions, self._encoding, self._batch = companions, encoding, batch
        self._is_transposed: dict[Companion, bool] = {}

    def fill(self, words: IntMatrix, violations: Floats) -> None:
        """Work out those that are still NaN."""
        missing = np.flatnonzero(np.isnan(violations))
        if self._batch and len(missing):
            violations[missing] = sum(
                self._of_all(each, words[missing]) for each in self.companions
            )
        else:
            for row in missing:
                violations[row] = self.of_one(words[row])

    def of_one(self, words: Ints) -> float:
        total = 0.0
        for each in self.companions:
            total += self._called(each, self._encoding.decode(words), violation_of, words)
        return total

    def before(self, fitness: Function, words: IntMatrix, found: Floats, worst: float) -> Function:
        """A fitness function for these rows in turn, which first stores each one's violation.

        A constraint may mark where the fitness is defined, so outside it a failure of arithmetic
        only gives the `worst` fitness.
        """
        rows = iter(range(len(words)))
        store: Any = found.data

        def both(genes: Any) -> Any:
            row = next(rows)
            if math.isnan(store[row]):
                store[row] = self.of_one(words[row])
            if store[row] <= 0:
                return fitness(genes)
            try:
                value = fitness(genes)
            except (ArithmeticError, ValueError):
                return worst
            if isinstance(value, complex):
                return worst
            try:
                number = value if isinstance(value, float) else one_number(value)
            except Unusable:
                return value  # the caller says what is wrong with it
            return number if math.isfinite(number) else worst

        return both

    def _of_all(self, each: Companion, words: IntMatrix) -> Floats:
        def read(result: Any) -> Floats:
            values = self._row_by_row(each, result, words)
            if (undefined := np.isnan(values).any(axis=0)).any():
                raise Unusable(_NAN.format(undefined.argmax() + 1))
            total = np.zeros(len(words))
            for column in values.T:  # in order, so that the sum is the same as one at a time
                total += np.maximum(column, 0)
            return total

        found: Floats = self._called(each, self._encoding.decode_batch(words), read, words)
        return found

    def _row_by_row(self, each: Companion, result: Any, words: IntMatrix) -> FloatMatrix:
        """A batch's values may have a row for each genotype, or one for each constraint."""
        parts, rows = _parts(result), len(words)
        if len({part.shape for part in parts}) > 1:
            shapes = ", ".join(str(part.shape) for part in parts[:6])
            raise Unusable(f"arrays of different shapes, {shapes}, for {rows} rows")
        values = np.array(parts, float)
        values = values[0] if values.ndim == 3 and len(parts) == 1 else values
        values = values[..., 0] if values.ndim == 3 and values.shape[2] == 1 else values
        values = values.reshape(-1, 1) if values.shape == (rows,) else values
        if values.ndim != 2 or rows not in values.shape:
            shape = parts[0].shape if len(parts) == 1 else values.shape
            raise Unusable(
                f"shape {shape} instead of values for each of {rows} rows. With batch=True, each "
                "row of genes is one genotype, so write genes[:, 0] and sum with axis=1"
            )
        if values.shape[0] != values.shape[1]:
            if min(values.shape) > 1 or rows == 1:
                self._is_transposed[each] = values.shape[0] != rows
            return values if len(values) == rows else values.T
        if rows > 1 and each not in self._is_transposed:
            self._of_all(each, words[:1])  # a square shows neither, but one row does
        return values.T if self._is_transposed.get(each) else values

    def _called(self, each: Companion, genes: Any, read: Function, words: Ints) -> Any:
        try:
            return read(each.function(genes))
        except (KeyboardInterrupt, ConstraintError):
            raise
        except Unusable as flaw:
            error = each.code.returned(str(flaw), self._named(words))
            raise self._failed(each, error, words) from None
        except BaseException as cause:
            raise self._failed(each, each.code.raised(cause, self._named(words)), words) from cause

    def _failed(self, each: Companion, error: PluginError, words: IntMatrix) -> ConstraintError:
        decode = self._encoding.decode_batch if self._batch else self._encoding.decode
        failed = ConstraintError(error.failure)
        failed.invocation = each.invocation(self._encoding, decode(words)).failing(error).invocation
        return failed

    def _named(self, words: Ints) -> dict[str, str]:
        first = np.atleast_2d(words)[0]
        return {"first row" if self._batch else "genes": self._encoding.text(first)}
