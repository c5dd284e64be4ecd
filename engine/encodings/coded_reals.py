"""Real variables written in bits, in plain binary or Gray code."""

import math
from dataclasses import dataclass

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.compiler.words import reverse_bits, shift_right
from engine.core.encoding import to_each_row
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.bits import Bits, BitString, bit_string, field

MAX_VARIABLE_BITS = 52


@kernel
def unit_value(genes: BitString, start: int, width: int, gray: bool) -> float:
    """The number in `width` genes, most significant first, scaled to 0..1."""
    number = shift_right(reverse_bits(field(genes, start, width)), 64 - width)
    if gray:
        for shift in (1, 2, 4, 8, 16, 32):
            number ^= number >> shift
    return number / ((1 << width) - 1)


@kernel
def _decoded(run: Run, population: Population, row: int, gray: bool) -> Floats:
    genes, variables = bit_string(run, population, row), run.scratch_floats[: len(run.lower)]
    width = run.length // len(variables)
    for variable in range(len(variables)):
        low, high = run.lower[variable], run.upper[variable]
        unit = unit_value(genes, variable * width, width, gray)
        variables[variable] = min(high, low + unit * (high - low))  # rounding may overshoot
    decoded: Floats = variables
    return decoded


@kernel
def binary_variables(run: Run, population: Population, row: int) -> Floats:
    """A view of a row as variables of equal width. Uses `run.scratch_floats`."""
    return _decoded(run, population, row, False)


@kernel
def gray_variables(run: Run, population: Population, row: int) -> Floats:
    return _decoded(run, population, row, True)


@kernel
def decoded_distance(
    first: BitString, second: BitString, run: Run, widths: Ints, gray: bool
) -> float:
    """Euclidean, over the variables scaled to 0..1."""
    total, start = 0.0, 0
    for variable, width in enumerate(widths):
        gap = unit_value(first, start, width, gray) - unit_value(second, start, width, gray)
        if run.lower[variable] < run.upper[variable]:  # the bits of a fixed variable mean nothing
            total += gap * gap
        start += width
    return math.sqrt(total)


@dataclass(frozen=True)
class CodedReals(Bits):
    """Bits that spell one variable after another, each `widths[i]` long."""

    widths: tuple[int, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    gray: bool = False

    def install(self, run: Run) -> None:
        super().install(run)
        run.lower, run.upper = self.variable_bounds

    def install_distance(self, run: Run) -> None:
        widths = np.array(self.widths, np.int64)
        run.measure_distances = hook_of(
            to_each_row, decoded_distance, bit_string, (widths, self.gray)
        )

    @property
    def variable_bounds(self) -> tuple[Floats, Floats]:
        return np.array(self.lower), np.array(self.upper)

    def variables(self, words: IntMatrix) -> FloatMatrix:
        """The variables that stored rows spell, for display."""
        digits, widths = self.bytes_of(words), np.array(self.widths)
        ends = np.cumsum(widths)
        starts = ends - widths
        if self.gray:  # a binary digit is the parity of the variable's Gray digits so far
            parity = np.bitwise_xor.accumulate(digits, axis=-1)
            digits = parity ^ (parity ^ digits)[..., starts].repeat(widths, axis=-1)
        worth = 1 << (ends.repeat(widths) - 1 - np.arange(self.length))
        units = np.add.reduceat(digits * worth, starts, axis=-1) / ((1 << widths) - 1)
        lower, upper = self.variable_bounds
        values: FloatMatrix = lower + units * (upper - lower)
        return values
