"""A normal distribution of two variables, as the ellipses that show it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas, Colour


class Ellipse(NamedTuple):
    centre: ArrayLike
    deviations: ArrayLike
    correlation: float = 0.0

    def outline(self, reach: float = 1.0, points: int = 73) -> tuple[Floats, Floats]:
        """The x and the y of points that lie `reach` standard deviations from the centre."""
        angles, slant = np.linspace(0, 2 * math.pi, points), min(max(self.correlation, -1), 1)
        unit = np.column_stack((np.cos(angles), np.cos(angles - math.acos(slant))))
        x, y = np.add(self.centre, reach * np.multiply(unit, self.deviations)).T
        return x, y

    def draw(self, canvas: Canvas, colour: Colour) -> None:
        """Its centre, a line at one standard deviation, and a dashed line at two."""
        canvas.line(*self.outline(), colour, width=2.2)
        canvas.line(*self.outline(2), colour, width=1.2, dashed=True)
        x, y = np.asarray(self.centre)
        canvas.points(x, y, colour, size=0.55, hollow=True)
