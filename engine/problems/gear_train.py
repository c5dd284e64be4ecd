"""Sandgren's gear train, the classic small design problem in whole numbers."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.problem import Problem, problem
from engine.encodings.integers import Integers

_RATIO = 1 / 6.931


@kernel
def _squared_error(teeth: Ints) -> float:
    error = _RATIO - teeth[0] * teeth[1] / (teeth[2] * teeth[3])
    return float(error * error)


class GearTrain(Problem):
    def phenotype(self, words: Ints) -> str:
        return f"1 : {words[2] * words[3] / (words[0] * words[1]):.5f}"


@problem
def gear_train() -> Problem:
    """Choose the teeth of four gears, from 12 to 60 each, so that they slow a shaft by 6.931.

    The first two gears drive the other two. The fitness is the squared error of the ratio. Its
    least value is 2.7e-12, with 16 and 19 teeth against 43 and 49 (Sandgren, 1990).
    """
    least = _RATIO - 16 * 19 / (43 * 49)
    return GearTrain(
        encoding=Integers(4, 12, 60),
        fitness=_squared_error,
        goal="min",
        optimum=least * least,
        row_meaning="Each row gives the number of teeth on each of the four gears.",
    )
