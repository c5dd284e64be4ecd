"""Michalewicz's function of two variables, which Manso and Correia call MZ1."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.compiler.kernels import Hook, kernel
from engine.compiler.native import hook_of
from engine.core.problem import Problem, evaluate_rows, problem
from engine.core.run import Run
from engine.encodings.bits import BitString, bit_string
from engine.encodings.coded_reals import CodedReals, unit_value
from engine.encodings.reals import Reals
from engine.problems.landscape import Coding, Landscape, encoded
from engine.problems.real_functions import point_meaning

WIDTHS, LOWER, UPPER = (18, 15), (-3.0, 4.1), (12.1, 5.8)
_SUMMIT = (11.625545, 5.725044)
_MAXIMUM, _MAXIMUM_ON_BITS = 38.8502945, 38.850292
_OPTIMAL_FROM = 38.8502  # 30 genotypes on the highest peak reach this value.


@kernel
def _height(x: Any) -> Any:
    """The paper prints x2 in the first sine; the function that it cites has x1."""
    return 21.5 + x[0] * np.sin(4 * math.pi * x[0]) + x[1] * np.sin(20 * math.pi * x[1])


@kernel
def _height_of_bits(genes: BitString, gray: bool) -> float:
    x1 = LOWER[0] + unit_value(genes, 0, WIDTHS[0], gray) * (UPPER[0] - LOWER[0])
    x2 = LOWER[1] + unit_value(genes, WIDTHS[0], WIDTHS[1], gray) * (UPPER[1] - LOWER[1])
    return float(_height((x1, x2)))


class Mz1(Landscape):
    """MZ1 decodes its variables itself, because they differ in width."""

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        if not isinstance(self.encoding, CodedReals):
            return super().evaluation_hook(run, evaluation)
        return hook_of(evaluate_rows, _height_of_bits, bit_string, (self.encoding.gray,))


@problem
def mz1(encoding: Coding = "binary") -> Problem:
    """Find the highest point of a surface that is covered with sharp peaks.

    It maximises 21.5 + x₁·sin(4π·x₁) + x₂·sin(20π·x₂), with x₁ on 18 bits and x₂ on 15.
    """
    maximum = _MAXIMUM if encoding == "reals" else _MAXIMUM_ON_BITS
    return Mz1(
        encoding=encoded(Reals(2, LOWER, UPPER), encoding, WIDTHS),
        fitness=_height,
        optimum=maximum,
        tolerance=maximum - _OPTIMAL_FROM,
        optima=np.array([_SUMMIT]),
        row_meaning=point_meaning(encoding),
    )
