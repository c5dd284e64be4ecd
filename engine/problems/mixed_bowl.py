"""A small problem with a named variable of each kind."""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.problem import Problem, problem
from engine.encodings.variable_kinds import Choice, Integer, Real
from engine.encodings.variables import Variables


@kernel
def _height(genes: Floats) -> float:
    size, rate, share, shape = genes[0], genes[1], genes[2], genes[3]
    floor, best_size = (0.0, 12.0) if shape == 1 else (0.5, 4.0 + 4 * shape)
    gaps = (size - best_size) / 4, math.log10(rate) + 2, 4 * (share - 0.3)
    return float(floor + gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2])


@problem
def mixed_bowl() -> Problem:
    """Find the best four settings: a whole number, a rate on a log scale, a share and a choice.

    Each shape has a bowl with a best size of its own. The lowest point is 0, at size=12 rate=0.01
    share=0.3 shape=square.
    """
    encoding = Variables(
        size=Integer(1, 20),
        rate=Real(1e-5, 1, log=True),
        share=Real(0, 1),
        shape=Choice("round", "square", "flat", "tall"),
    )
    return Problem(
        encoding=encoding,
        fitness=_height,
        goal="min",
        optimum=0,
        tolerance=1e-6,
        row_meaning="Each row gives a value to each of four named settings.",
    )
