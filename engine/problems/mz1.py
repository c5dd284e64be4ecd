"""Michalewicz's function of two variables, which Manso and Correia call MZ1."""

import math
from typing import Annotated, Any

import numpy as np

from engine.core.encodings.bits import BitString
from engine.core.encodings.coded_reals import CodedReals, unit_value
from engine.core.kernels import kernel
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.structs import Ints

WIDTHS, LOWER, UPPER = (18, 15), (-3.0, 4.1), (12.1, 5.8)
_MAXIMUM = 38.850292
_OPTIMAL_FROM = 38.8502  # 30 genotypes on the highest peak


@kernel
def height(x1: Any, x2: Any) -> Any:
    """The paper prints x2 in the first sine; the function that it cites has x1."""
    return 21.5 + x1 * np.sin(4 * math.pi * x1) + x2 * np.sin(20 * math.pi * x2)


@kernel
def _fitness(genes: BitString, gray: bool) -> float:
    x1 = LOWER[0] + unit_value(genes, 0, WIDTHS[0], gray) * (UPPER[0] - LOWER[0])
    x2 = LOWER[1] + unit_value(genes, WIDTHS[0], WIDTHS[1], gray) * (UPPER[1] - LOWER[1])
    return float(height(x1, x2))


class Mz1(Problem):
    encoding: CodedReals

    def phenotype(self, words: Ints) -> str:
        x1, x2 = self.encoding.variables(words)
        return f"x₁ = {x1:.5f}, x₂ = {x2:.5f}"


@problem
def mz1(gray: Annotated[bool, Param("Gray code instead of plain binary.")] = False) -> Problem:
    """Maximise 21.5 + x₁·sin(4π·x₁) + x₂·sin(20π·x₂), with x₁ on 18 bits and x₂ on 15."""
    return Mz1(
        encoding=CodedReals(sum(WIDTHS), WIDTHS, LOWER, UPPER, gray),
        fitness=_fitness,
        data=(gray,),
        optimum=_MAXIMUM,
        tolerance=_MAXIMUM - _OPTIMAL_FROM,
    )
