"""Draws a landscape as a solid block, seen from any side. It needs neither Qt nor a GPU.

Each column of pixels is a line across the block from front to back. A point on that line is seen
if it stands higher on the screen than all the points before it.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.compiler.structs import FloatMatrix, Floats
from muga_gui.pictures.relief import Relief

REACH = math.sqrt(2)
"""The block's floor runs from -1 to 1 both ways, so its corners lie this far from the middle."""
HEIGHT = 0.9
_PLINTH = 0.05
_LIGHT = np.array([-0.5, -0.35, 0.8])


class Camera(NamedTuple):
    turn: float = 0.6
    tilt: float = 0.62
    """The angle above the horizon. Both angles are in radians."""

    def project(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Any, Any, Any]:
        """Return how far right points are seen, how far up, and how far back they lie."""
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        back = np.multiply(y, cos) - np.multiply(x, sin)
        up = back * math.sin(self.tilt) + np.multiply(z, math.cos(self.tilt))
        return np.multiply(x, cos) + np.multiply(y, sin), up, back

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest that the block can be seen, whichever way it is turned."""
        floor = REACH * math.sin(self.tilt)
        return -floor, floor + HEIGHT * math.cos(self.tilt)

    def floor_point(self, right: Any, back: Any) -> tuple[Any, Any]:
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        return right * cos - back * sin, right * sin + back * cos

    def crossing(self, right: Any) -> tuple[Any, Any]:
        """Return how far back lines of sight enter the floor and leave it."""
        at_zero, at_one = np.array(self.floor_point(right, 0)), self.floor_point(0, 1)
        slopes = np.array([[slope or 1e-12] for slope in at_one])
        ends = np.sort([(-1 - at_zero) / slopes, (1 - at_zero) / slopes], axis=0)
        return ends[0].max(axis=0), ends[1].min(axis=0)


@dataclass(frozen=True)
class Scale:
    """Turns fitness into height. It is logarithmic if walls would dwarf the best ground."""

    best: float
    worst: float
    squeeze: float
    is_best_on_top: bool = True

    @classmethod
    def of(cls, values: FloatMatrix, sign: float) -> "Scale":
        known = values[np.abs(values) < 1e300]
        if not len(known) or known.min() == known.max():
            level = float(known[0]) if len(known) else 0.0
            return cls(level + sign * max(1, abs(level)), level, 0)
        best, worst = (known.max(), known.min()) if sign > 0 else (known.min(), known.max())
        middle = (np.median(known[::7]) - best) / (worst - best)
        enough = (k for k in 10.0 ** np.arange(1, 16) if np.log1p(k * middle) > 0.5 * np.log1p(k))
        return cls(float(best), float(worst), next(enough, 0) if middle < 0.2 else 0)

    def heights(self, values: ArrayLike) -> NDArray[Any]:
        """Where there is no value, the ground is at the bottom."""
        with np.errstate(all="ignore"):
            shares = np.clip(np.subtract(values, self.best) / (self.worst - self.best), 0, 1)
        if self.squeeze:
            shares = np.log1p(self.squeeze * shares) / math.log1p(self.squeeze)
        shares = np.nan_to_num(1 - shares if self.is_best_on_top else shares)
        return np.asarray(_PLINTH + (HEIGHT - _PLINTH) * shares)


@dataclass(frozen=True, eq=False)
class Block:
    relief: Relief
    scale: Scale
    heights: NDArray[np.float32]
    """Its first row lies at y = 1, as the relief's does."""
    light: NDArray[np.float32]

    @classmethod
    def of(cls, relief: Relief, sign: float, is_best_on_top: bool) -> "Block":
        scale = replace(Scale.of(relief.values, sign), is_best_on_top=is_best_on_top)
        heights = scale.heights(relief.values).astype(np.float32)
        down, across = np.gradient(heights, 2 / len(heights), 2 / len(heights.T))
        facing = -across * _LIGHT[0] + down * _LIGHT[1] + _LIGHT[2]
        light = 0.72 + 0.28 * facing / np.sqrt(across**2 + down**2 + 1)
        return cls(relief, scale, heights, light.astype(np.float32))

    def _cells(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        rows, columns = self.heights.shape
        column = ((x + 1) * (columns / 2)).astype(np.int32).clip(0, columns - 1)
        return np.asarray(
            ((1 - y) * (rows / 2)).astype(np.int32).clip(0, rows - 1) * columns + column
        )

    def _sight_lines(self, camera: Camera, right: Any, near: Any, far: Any, steps: int) -> Any:
        """Return the cells along lines of sight, and how far up each is seen."""
        right, near, far = (each.astype(np.float32)[:, np.newaxis] for each in (right, near, far))
        back = near + (far - near) * np.linspace(0, 1, steps, dtype=np.float32)
        cells = self._cells(*camera.floor_point(right, back))
        return cells, back * math.sin(camera.tilt) + self.heights.take(cells) * math.cos(
            camera.tilt
        )

    def seen(
        self,
        camera: Camera,
        colours: NDArray[np.uint32],
        wall: int,
        size: tuple[int, int],
        steps: int,
    ) -> NDArray[np.uint32]:
        """Return rows of pixels, top first, that are 0 around the block. Each cell has a colour."""
        (width, height), (low, high) = size, camera.span
        right = REACH * ((2 * np.arange(width) + 1) / width - 1)
        near, far = camera.crossing(right)
        inside = np.flatnonzero(near < far)
        cells, up = self._sight_lines(camera, right[inside], near[inside], far[inside], steps)
        # From the bottom, a column has empty pixels, the wall, the ground, and empty pixels again.
        tops = np.empty((len(inside), steps + 2), np.int32)
        tops[:, 0] = (near[inside] * math.sin(camera.tilt) - low) * (height / (high - low))
        tops[:, 1:-1], tops[:, -1] = (up - low) * (height / (high - low)), height
        inks = np.zeros(tops.shape, np.uint32)
        inks[:, 1], inks[:, 2:-1] = wall, colours.take(cells[:, 1:])
        counts = np.diff(np.maximum.accumulate(tops.clip(0, height), axis=1), axis=1, prepend=0)
        columns = np.zeros((width, height), np.uint32)
        columns[inside] = inks.ravel().repeat(counts.ravel()).reshape(len(inside), height)
        return np.ascontiguousarray(columns.T[::-1])

    def hides(self, camera: Camera, x: Floats, y: Floats, z: Floats) -> NDArray[np.bool_]:
        """Tell which points lie behind higher ground."""
        right, up, back = camera.project(x, y, z)
        before = self._sight_lines(camera, right, camera.crossing(right)[0], back, 64)[1]
        return np.asarray(before.max(axis=1) > up + 0.04)
