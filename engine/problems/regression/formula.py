"""The formula that is printed for a tree: its shortest form that gives the same values."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.compiler.structs import Floats
from engine.encodings.trees import Tree
from engine.problems.regression.simplifying import folded, simplified, value_of

_AGREEMENT = 1e-9
"""The share by which the printed formula's error may differ from the tree's."""
_NEGLIGIBLE = 1e-20
"""It may always differ by this share of the target's mean square, which is rounding."""
_DIGITS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14)


def squared_error(values: Any, target: Floats) -> float:
    with np.errstate(all="ignore"):
        return float(np.mean((values - target) ** 2))


class _Judge:
    """Says whether another formula can stand for a tree on some rows, training or held out."""

    def __init__(self, tree: Tree, variables: dict[str, Floats], target: Floats) -> None:
        self._variables, self._target = variables, target
        self._values = np.broadcast_to(value_of(tree, variables), target.shape)
        self._defined = np.isfinite(self._values)
        self._error = self._error_of(self._values) if self._defined.any() else math.inf
        self._floor = _NEGLIGIBLE * squared_error(0.0, target)

    def _error_of(self, values: Floats) -> float:
        return squared_error(values[self._defined], self._target[self._defined])

    def accepts(self, other: Tree) -> bool:
        if not self._defined.any():
            return True
        values = np.broadcast_to(value_of(other, self._variables), self._target.shape)
        moved = squared_error(values[self._defined], self._values[self._defined])
        is_near = moved <= _AGREEMENT * self._error + self._floor
        return is_near and abs(self._error_of(values) - self._error) <= (
            _AGREEMENT * self._error + self._floor
        )


def printed(tree: Tree, rows: list[tuple[dict[str, Floats], Floats]]) -> Tree:
    """`rows` has the variables and the target of the training rows, and of any held-out rows."""
    judges = [_Judge(tree, *each) for each in rows]

    def accepts(other: Tree) -> bool:
        return all(judge.accepts(other) for judge in judges)

    best = folded(tree)
    for _ in range(2):  # A constant that is rounded to 0 or 1 lets more cancel.
        forms = [form for form in simplified(best) if accepts(form)]
        best = min([*forms, best], key=lambda form: form.size - 2.5 * (form is not best))
        for position, node in enumerate(best):
            if not isinstance(node.label, str):
                shorter = (best.replaced(position, Tree(each)) for each in _shorter(node.label))
                best = next(filter(accepts, shorter), best)
    return best


def _shorter(value: float) -> Iterator[float]:
    """The value with ever more digits, short of all that it has."""
    for each in dict.fromkeys([0.0, *(float(f"{value:.{digits}g}") for digits in _DIGITS)]):
        if each == value:
            return
        yield each
