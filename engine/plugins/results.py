"""Reads what a user's function returns, in the forms that people naturally write."""

from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.encoding import Encoding
from engine.core.objectives import MAX_OBJECTIVES
from engine.plugins.code import shown
from engine.plugins.errors import Unusable
from engine.support.wording import count

_ROUNDING_UNITS = 8


def numbers(result: Any, what: str) -> NDArray[Any]:
    """Returns the result as an array of real numbers, of any shape.

    `what` says what was expected.
    """
    if result is None:
        raise Unusable(f"None instead of {what}. Is a return statement missing?")
    try:
        array = np.asarray(result)
        if array.dtype == object and all(isinstance(item, Number) for item in array.flat):
            array = array.astype(float)  # these may be fractions, or a row of a pandas table
    except OverflowError:
        raise Unusable("a number that is too large for a float") from None
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise Unusable(f"the {type(result).__name__} {shown(result)[:60]} instead of {what}")
    return array


def one_number(result: Any, what: str = "one number") -> float:
    """Read a number, or a sequence that holds just one."""
    array = numbers(result, what)
    if array.size != 1:
        raise Unusable(f"{array.size} numbers instead of {what}")
    return float(array.item())


def vector(result: Any, what: str) -> NDArray[Any]:
    array = numbers(result, what)
    if array.ndim == 2 and len(array) == 1 and isinstance(result, tuple):
        array = array[0]  # DEAP's mutations end with `return genes,`, and np.where gives a tuple
    if array.ndim != 1:
        found = f"{type(result).__name__} of shape {array.shape}" if array.ndim else "one number"
        raise Unusable(f"{found} instead of {what}")
    return array


def one_for_each(result: Any, rows: int) -> NDArray[Any]:
    """Read a batch's fitness values, which may come as a column."""
    what = f"one number for each of {rows} rows"
    array = numbers(result, what)
    if array.shape in ((rows,), (rows, 1)):
        return array.reshape(rows)
    found = f"shape {array.shape}" if array.ndim else shown(array.item())
    raise Unusable(
        f"{found} instead of {what}. With batch=True, each row of genes is one genotype, so sum "
        "with axis=1"
    )


def hint_at_objectives(result: Any) -> str:
    """What to add when a few values came in the place of one fitness."""
    is_few = isinstance(result, tuple | list) and 1 < len(result) <= MAX_OBJECTIVES
    return f". If they are objectives, give objectives={len(result)}" if is_few else ""


def objective_values(result: Any, names: Sequence[str]) -> NDArray[Any]:
    """Read one genotype's objectives, which may come as a dict by their names."""
    what = f"one number for each of {len(names)} objectives"
    array = numbers(_in_order(result, names), what)
    if array.size != len(names):
        raise Unusable(f"{count(array.size, 'number')} instead of {what}")
    return array.ravel().astype(float)


def objectives_for_each(result: Any, rows: int, names: Sequence[str]) -> NDArray[Any]:
    """Read a batch's objectives: a matrix with a row for each genotype, or a tuple of columns."""
    what = f"{len(names)} objectives for each of {rows} rows"
    array = numbers(result := _in_order(result, names), what).astype(float)
    shape, is_of_columns = (rows, len(names)), isinstance(result, tuple)
    if array.shape == shape[::-1] and (is_of_columns or rows != len(names)):
        return array.T
    if array.shape != shape:
        raise Unusable(
            f"shape {array.shape} instead of {what}. With batch=True, each row of genes is one "
            "genotype, so return np.column_stack((f1, f2))"
        )
    return array


def _in_order(result: Any, names: Sequence[str]) -> Any:
    if not isinstance(result, Mapping):
        return result
    if set(result) != set(names):
        raise Unusable(f"the keys {list(result)!r:.80} instead of the objectives {list(names)}")
    return tuple(result[name] for name in names)


def within_bounds(genes: NDArray[Any], encoding: Encoding) -> NDArray[Any]:
    """Clip an overshoot that is only rounding error, as in a weighted mean of two bounds."""
    lower, upper = encoding.bounds
    precision = np.finfo(genes.dtype if genes.dtype == np.float32 else float).eps
    allowed = _ROUNDING_UNITS * precision * np.maximum(abs(lower), abs(upper))
    clipped: NDArray[Any] = np.clip(genes, lower, upper)
    overshoot = abs(genes - clipped)
    if (overshoot <= allowed).all():
        return clipped
    gene = int((overshoot <= allowed).argmin())
    flaw = f"gene {gene} is {genes[gene]}, outside {lower[gene]} to {upper[gene]}"
    cure = ". Name lower and upper as parameters, and use np.clip(child, lower, upper)"
    raise Unusable(f"an invalid child: {flaw}{'' if np.isnan(genes[gene]) else cure}")
