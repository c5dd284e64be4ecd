"""The problem with which Goldberg's textbook works one generation by hand."""

from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.canvas import Canvas
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits, BitString, bit

_MOST_BITS = 26  # so that a float holds every square exactly
_CURVE_POINTS = 64


@kernel
def _square(genes: BitString) -> int:
    x = 0
    for position in range(genes.length):
        x = 2 * x + bit(genes, position)
    return x * x


class XSquared(Problem):
    def x(self, words: Ints) -> int:
        return int(self.encoding.text(words), 2)

    def phenotype(self, words: Ints) -> str:
        return f"x = {self.x(words)}, x² = {self.x(words) ** 2}"

    def draw(self, words: Ints, canvas: Canvas) -> None:
        x, across = self.x(words), np.linspace(0, 2**self.encoding.length - 1, _CURVE_POINTS)
        canvas.caption(f"{self.encoding.text(words)}: {self.phenotype(words)}")
        canvas.axes("x", "x²")
        canvas.line(across, across**2, "muted")
        canvas.line([x, x, 0], [0, x * x, x * x], "accent", width=1, dashed=True)
        canvas.points(x, x * x, "accent", size=0.8)


@problem
def x_squared(length: Annotated[int, Param("Bits in the genome.", 1, _MOST_BITS)] = 5) -> Problem:
    """Find the whole number x, written in binary, that has the greatest square.

    The first bit counts most. With five bits this is Goldberg's example.
    """
    return XSquared(
        encoding=Bits(length),
        fitness=_square,
        optimum=(2**length - 1) ** 2,
        row_meaning="Each row is a number x written in binary, and its fitness is x squared.",
        picture_title="The parabola",
    )
