"""A normal distribution of two variables, as the ellipses that show it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas, Colour


class Ellipse(NamedTuple):
    centre: Sequence[float]
    deviations: Sequence[float]
    correlation: float = 0.0

    def outline(self, reach: float = 1.0, points: int = 73) -> FloatMatrix:
        """The x and the y of points that lie `reach` standard deviations from the centre."""
        angles, slant = np.linspace(0, 2 * math.pi, points), min(max(self.correlation, -1), 1)
        unit = np.column_stack((np.cos(angles), np.cos(angles - math.acos(slant))))
        return np.asarray(self.centre + reach * unit * self.deviations).T

    def draw(self, canvas: Canvas, colour: Colour) -> None:
        """Its centre, a line at one standard deviation, and a dashed line at two."""
        canvas.line(*self.outline(), colour, width=2.2)
        canvas.line(*self.outline(2), colour, width=1.2, dashed=True)
        canvas.points(*self.centre, colour, size=0.55, hollow=True)
