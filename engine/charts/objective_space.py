"""Draws solutions by their objectives: on a plane, in a box, or in parallel coordinates."""

import math
from collections.abc import Sequence

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.canvas import Canvas, Colour
from engine.support.wording import number

TURN = math.pi / 4
"""From this side, three objectives look alike."""
_TILT = 0.5
_MOST_LINES = 300
_NO_ERROR = 1e-35  # An error of 0 is placed here, just below those that rounding leaves.


class ObjectiveSpace:
    """Two objectives are the axes of a plane, and three those of a box that can be turned.

    With more, or `in_parallel`, each has an upright axis, and a solution is a line across them.
    """

    def __init__(
        self,
        names: Sequence[str],
        shown: FloatMatrix,
        turn: float = TURN,
        in_parallel: bool = False,
        first_in_logs: bool = False,
    ) -> None:
        """The axes are made long enough for the `shown` rows of objectives.

        With `first_in_logs`, the first objective is an error, and is placed by its logarithm.
        """
        self._turn, self._first_in_logs = turn, first_in_logs
        self.names = names = [f"log₁₀ {names[0]}", *names[1:]] if first_in_logs else names
        shown = self._scaled(shown)
        self.is_parallel = in_parallel or len(names) > 3
        known = shown[np.isfinite(shown).all(axis=1)]
        known = known if len(known) else np.zeros((1, len(names)))
        self.low, self.high = known.min(axis=0), known.max(axis=0)
        room = np.where(self.high > self.low, 0, np.maximum(0.5, 1e-6 * abs(self.low)))
        self.low, self.high = self.low - room, self.high + room
        self.canvas = Canvas()
        if self.is_parallel:
            self._draw_upright_axes()
        elif len(names) == 3:
            self._draw_corner()
        else:
            self.canvas.axes(*names)
            margin = 0.05 * (self.high - self.low)
            (left, bottom), (right, top) = self.low - margin, self.high + margin
            self.canvas.limits(left, right, bottom, top)

    def places(self, values: FloatMatrix) -> FloatMatrix:
        """The x and y of each row's dot, or of each corner of its line: rows × corners × 2."""
        values = np.where(np.isfinite(values), self._scaled(values), np.nan)
        shares = (values - self.low) / (self.high - self.low)
        if self.is_parallel:
            return np.stack(np.broadcast_arrays(np.arange(len(self.names)), shares), axis=-1)
        return (values if len(self.names) == 2 else self._projected(shares))[:, np.newaxis]

    def draw(
        self, values: FloatMatrix, colour: Colour, size: float = 0.5, hollow: bool = False
    ) -> None:
        """A line is as thick as a dot would be large, and dashed where that would be hollow."""
        if not len(values):
            return
        if self.is_parallel:
            places = self.places(values[:: 1 + len(values) // _MOST_LINES])
            width = 1.0 if size <= 0.5 else 4 * size
            self.canvas.segments(
                places[:, :-1], places[:, 1:], colour, width=width, dashed=hollow and size <= 0.5
            )
        else:
            x, y = self.places(values)[:, 0].T
            self.canvas.points(x, y, colour, size=size, hollow=hollow)

    def draw_box(self, corner: Floats, opposite: Floats, colour: Colour) -> None:
        """Shade what lies between two corners, on a plane or in parallel coordinates."""
        corners = np.sort([corner, opposite], axis=0)
        if not self.is_parallel:
            (x, y), (width, height) = corners[0], corners[1] - corners[0]
            self.canvas.rectangle(x, y, width, height, colour, fill=0.25, edge=1.5)
            return
        for x, (bottom, top) in enumerate(self.places(corners)[:, :, 1].T.clip(0, 1)):
            self.canvas.rectangle(x - 0.06, bottom, 0.12, top - bottom, colour, fill=0.5, edge=1)

    def _scaled(self, values: FloatMatrix) -> FloatMatrix:
        if not self._first_in_logs:
            return values
        errors = np.where(values[:, 0] > 0, values[:, 0], _NO_ERROR)
        return np.column_stack((np.log10(errors), values[:, 1:]))

    def _projected(self, shares: FloatMatrix) -> FloatMatrix:
        first, second, third = (shares - 0.5).T
        sine, cosine = math.sin(self._turn), math.cos(self._turn)
        nearness = first * cosine + second * sine
        up = third * math.cos(_TILT) - nearness * math.sin(_TILT)
        return np.column_stack((second * cosine - first * sine, up))

    def _draw_corner(self) -> None:
        """The floor, and the three axes from the corner where every objective is lowest."""
        canvas = self.canvas
        floor = self._projected(np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0.0]]))
        canvas.polygon(floor[:, 0], floor[:, 1], "faint", fill=0.1)
        for axis, name in enumerate(self.names):
            ends = self._projected(np.outer([0, 1.08], np.eye(3)[axis]))
            canvas.line(ends[:, 0], ends[:, 1], "muted", width=1, arrow=True)
            text = f" {name}: {number(self.low[axis], 3)} to {number(self.high[axis], 3)} "
            x, y = ends[1]
            canvas.text(x, y, text, "muted", align="left" if x >= ends[0, 0] else "right")
        canvas.limits(-0.9, 0.9, -0.8, 0.9)

    def _draw_upright_axes(self) -> None:
        canvas, last = self.canvas, len(self.names) - 1
        canvas.stretch()
        canvas.limits(-0.5, last + 0.5, -0.26, 1.13)
        for axis, name in enumerate(self.names):
            canvas.line([axis, axis], [0, 1], "muted", width=1)
            room = (1.0, 0.13) if last > 7 else None
            canvas.text(axis, 1.07, number(self.high[axis], 3), "muted", room=room)
            canvas.text(axis, -0.07, number(self.low[axis], 3), "muted", room=room)
            canvas.text(axis, -0.19, name, room=room)
