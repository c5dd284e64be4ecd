"""Samples a user's function of one or two reals on a grid, outside any run. It uses no Qt."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats
from engine.plugins.errors import PluginError
from engine.plugins.fitness import PythonProblem

_SIDES = {1: (9, 33, 129, 513), 2: (5, 9, 17, 33, 65)}
"""The points along each variable, from coarse to fine. Each grid holds the one before."""
_TURN_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Samples:
    """Stands in for a `Landscape`, by interpolating between the points of a grid."""

    sign: float
    axes: tuple[int, ...]
    lower: Floats
    upper: Floats
    fitness: FloatMatrix
    violation: FloatMatrix
    terms = 1

    @property
    def is_constrained(self) -> bool:
        return bool((self.violation > 0).any())

    def heights(self, variables: Sequence[Any]) -> Any:
        return self._between(self.fitness, variables)

    def violations(self, variables: Sequence[Any]) -> Any:
        return self._between((self.violation > 0) - 0.5, variables)

    def _between(self, grid: NDArray[Any], variables: Sequence[Any]) -> Any:
        last, ends = len(grid) - 1, []
        for axis in self.axes:
            share = (variables[axis] - self.lower[axis]) / (self.upper[axis] - self.lower[axis])
            place = np.clip(share * last, 0, last)
            cell = np.minimum(place, last - 1).astype(int)
            ends.append(((cell, 1 - (place - cell)), (cell + 1, place - cell)))
        with np.errstate(invalid="ignore"):
            if len(ends) == 1:
                return sum(grid[x] * weight for x, weight in ends[0])
            return sum(grid[x, y] * across * up for x, across in ends[0] for y, up in ends[1])


class Sampler:
    """Works in short turns, coarse grids first, so that stopping early still gives a picture."""

    def __init__(self, problem: PythonProblem, axes: Sequence[int]) -> None:
        assert problem.encoding.variable_bounds
        self.problem, self._axes = problem, tuple(axes)
        self._lower, self._upper = problem.encoding.variable_bounds
        self._sides = _SIDES[len(axes)]
        self._shape = (self._sides[-1],) * len(axes)
        cells = np.indices(self._shape).reshape(len(axes), -1)
        first_side = np.select(
            [(cells % self._stride(n) == 0).all(0) for n in self._sides], self._sides
        )
        self._order = np.argsort(first_side, kind="stable")
        self._points = np.tile(self._lower.astype(float), (len(self._order), 1))
        for axis, steps in zip(axes, cells, strict=True):
            values = np.linspace(self._lower[axis], self._upper[axis], self._sides[-1])
            self._points[:, axis] = values[steps]
        self._found = np.full((2, len(self._order)), np.nan)
        self._block = 1
        self.total, self.done = len(self._order), 0
        self.failures, self.first_failure = 0, ""
        self.samples: Samples | None = None
        """The finest grid that is complete."""

    def take_turn(self) -> None:
        began = time.perf_counter()
        self._evaluate(self._order[self.done : self.done + self._block])
        self.done = min(self.total, self.done + self._block)
        pace = (time.perf_counter() - began) / self._block
        self._block = int(np.clip(_TURN_SECONDS / max(pace, 1e-9), 1, 8 * self._block))
        side = max((n for n in self._sides if n ** len(self._axes) <= self.done), default=0)
        if side > (len(self.samples.fitness) if self.samples else 0):
            kept = (slice(None, None, self._stride(side)),) * len(self._axes)
            grids = (values.reshape(self._shape)[kept].copy() for values in self._found)
            self.samples = Samples(self.problem.sign, self._axes, self._lower, self._upper, *grids)

    def _stride(self, side: int) -> int:
        return (self._sides[-1] - 1) // (side - 1)

    def _evaluate(self, places: NDArray[Any]) -> None:
        """A point at which the function fails is left as a hole, since a run may never go there."""
        problem = self.problem
        try:
            found = problem.values_of(problem.encoding.pack(self._points[places]), self.done)
        except PluginError as error:
            if len(places) == 1:
                self.failures += 1
                self.first_failure = self.first_failure or error.failure.describe(False)
                return
            found = problem.blank_values(len(places))
        lines = np.atleast_2d(found.T)  # With constraints, a second line holds the violations.
        self._found[: len(lines), places] = lines
        if len(places) > 1:  # A block is abandoned at its first failure or NaN.
            for place in places[np.isnan(lines[0])]:
                self._evaluate(np.array([place]))
