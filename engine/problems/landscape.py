"""The code that all functions of real variables share: three encodings and a count of peaks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np

from engine.compiler.kernels import Function, Hook, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.run import Run
from engine.encodings.coded_reals import (
    MAX_VARIABLE_BITS,
    CodedReals,
    binary_variables,
    gray_variables,
)
from engine.encodings.reals import Reals, real_vector
from engine.encodings.variables import Variables

MAX_DIMENSIONS = 10_000
TOLERANCE = 1e-4
VARIABLE_BITS = 24
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NAMED_VARIABLES = 4

Coding = Annotated[
    Literal["reals", "binary", "gray"],
    Param("How a variable is stored: as a real number, or on bits in plain binary or Gray code."),
]
VariableBits = Annotated[
    int,
    Param(
        "Bits for each variable, in binary or Gray code.",
        1,
        MAX_VARIABLE_BITS,
        applies=lambda table: table["encoding"] != "reals",
    ),
]
Tolerance = Annotated[float, Param("How far from the optimum's value still counts as optimal.", 0)]


def variable_name(index: int) -> str:
    return f"x{index + 1}".translate(_SUBSCRIPTS)


def encoded(box: Reals, coding: str, bits: int | Sequence[int]) -> Reals | CodedReals:
    """The encoding of the variables of `box`."""
    if coding == "reals":
        return box
    widths = (bits,) * box.length if isinstance(bits, int) else tuple(bits)
    return CodedReals(sum(widths), widths, box.lower, box.upper, coding == "gray")


@dataclass(eq=False, kw_only=True)
class Landscape(Problem):
    """A function of real variables. Its `fitness` takes the variables, whatever the encoding.

    That kernel uses only arithmetic and numpy's functions, so plain Python can also call it with
    an array for each variable, as a picture does.
    """

    encoding: Reals | CodedReals | Variables
    optima: FloatMatrix = field(default_factory=lambda: np.zeros((0, 0)))
    """Where the global optima lie, if that is known: a row of variables for each."""

    def __post_init__(self) -> None:
        self.peaks = _held_peaks if len(self.optima) > 1 else None

    @property
    def view(self) -> Function:
        if not isinstance(self.encoding, CodedReals):
            return real_vector
        return gray_variables if self.encoding.gray else binary_variables

    @property
    def terms(self) -> int:
        """Roughly how much work one value takes."""
        return (
            len(self.encoding.lower)
            if isinstance(self.encoding, CodedReals)
            else self.encoding.length
        )

    def variables(self, words: IntMatrix) -> FloatMatrix:
        """The variables of stored rows, or of one row."""
        variables = self.encoding.variables(words)
        assert variables is not None
        return variables

    def heights(self, variables: Sequence[Any]) -> Any:
        """The function's values, for display. Each variable is a number or an array."""
        with np.errstate(all="ignore"):
            return self.fitness(variables, *self.data)

    def violations(self, variables: Sequence[Any]) -> Any:
        """How far the same points break the constraints. A subclass that has any says so."""
        return 0.0

    def name_of(self, variable: int) -> str:
        return variable_name(variable)

    def phenotype(self, words: Ints) -> str:
        values = self.variables(words)
        is_cut = len(values) > _NAMED_VARIABLES
        return self._named(values[:_NAMED_VARIABLES]) + (", …" if is_cut else "")

    def full_phenotype(self, words: Ints) -> str:
        """The phenotype, with every variable if they are on bits, since the genotype hides them."""
        if not isinstance(self.encoding, CodedReals):
            return self.phenotype(words)
        return self._named(self.variables(words))

    def _named(self, values: Floats) -> str:
        return ", ".join(f"{self.name_of(n)} = {value:.7g}" for n, value in enumerate(values))

    def peaks_hook(self, peaks: Function) -> Hook:
        return hook_of(peaks, self.view, self.optima)


@kernel
def _held_peaks(run: Run, population: Population, view: Function, optima: FloatMatrix) -> int:
    """Counts the optima that are the nearest one to some optimal row."""
    if not run.is_optimal(population.score[population.best_row()]):
        return 0
    is_held = np.zeros(len(optima), np.int64)
    for row in range(population.support):
        if run.is_optimal(population.score[row]):
            is_held[_nearest(view(run, population, row), optima)] = 1
    return int(is_held.sum())


@kernel
def _nearest(variables: Floats, points: FloatMatrix) -> int:
    nearest, least = 0, math.inf
    for point in range(len(points)):
        squares = 0.0
        for axis in range(len(variables)):
            squares += (variables[axis] - points[point, axis]) ** 2
        if squares < least:
            nearest, least = point, squares
    return nearest
