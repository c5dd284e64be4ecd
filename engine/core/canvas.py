"""A picture as plain shapes, which needs no Qt. The window and the hand-outs draw it alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.structs import FloatMatrix
from engine.support.errors import InputError

Colour = int | str
"""A number picks one of the theme's distinct colours. A text is one of `MEANINGS`, or "#rrggbb"."""
MEANINGS = ("text", "muted", "faint", "border", "surface", "accent", "good", "bad", "changed")
_NAMED: dict[str, Colour] = {
    "blue": 0, "orange": 1, "green": 2, "pink": 3, "purple": 6, "red": "bad", "yellow": "changed",
    "grey": "faint", "gray": "faint", "black": "text", "white": "surface", "brown": "#a0683c",
    "cyan": "#17a9c2", "magenta": "#d23fb8", "gold": "changed", "violet": 6,
}  # fmt: skip
"""Everyday names stand for the nearest colour that can be seen in both themes."""
Align = Literal["left", "centre", "right"]
MAX_SHAPES = 20_000
MAX_POINTS = 1_000_000
_CIRCLE_POINTS = 96


@dataclass(frozen=True, eq=False)
class Outline:
    """Lines through the points, broken where one is NaN. With a fill, it is a closed shape."""

    points: FloatMatrix
    colour: Colour
    width: float = 1.0
    fill: float = 0.0
    """The strength of the colour inside, from 0 for none to 1."""
    dashed: bool = False
    arrow: bool = False
    tip: str = ""


@dataclass(frozen=True, eq=False)
class Dots:
    points: FloatMatrix
    colour: Colour
    size: float
    """The diameter, as a share of the height of a line of text."""
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Label:
    points: FloatMatrix
    text: str
    colour: Colour
    align: Align = "centre"
    bold: bool = False
    room: tuple[float, float] | None = None
    """The width and height that it may fill. The text is sized to fit, or left out."""
    on: Outline | None = None
    """The shape behind it, which decides between light and dark text."""


@dataclass(frozen=True, eq=False)
class Heat:
    """A grid of values from 0 to 1 between two corners. Its first row is at the bottom."""

    points: FloatMatrix
    values: FloatMatrix
    colour: Colour


Shape = Outline | Dots | Label | Heat
S = TypeVar("S", Outline, Dots, Label, Heat)


class Canvas:
    """Collects shapes in any coordinates, with y upwards. The view fits them to its room."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self.point_count = 0
        self.heading = ""
        self.axis_names: tuple[str, str] | None = None
        self.keeps_proportions = True
        self._limits: FloatMatrix | None = None

    def caption(self, text: str) -> None:
        """Write a line above the picture."""
        self.heading = str(text)

    def axes(self, x: str = "", y: str = "") -> None:
        """Draw numbered axes with these names. The picture then stretches to fill its room."""
        self.axis_names = str(x), str(y)
        self.stretch()

    def stretch(self) -> None:
        """Let x and y have different scales, so that the picture fills its room."""
        self.keeps_proportions = False

    def limits(self, left: float, right: float, bottom: float, top: float) -> None:
        """Fix the part of the plane in view. Otherwise the view just holds every shape."""
        corners = _points([left, right], [bottom, top])
        if not (np.isfinite(corners).all() and (corners[0] < corners[1]).all()):
            raise InputError("A canvas's limits need left below right, and bottom below top.")
        self._limits = corners

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: Colour = "text", *, width: float = 1.5,
        dashed: bool = False, arrow: bool = False,
    ) -> None:  # fmt: skip
        """Join points in order. `arrow` puts a head on the last one."""
        self._add(Outline(_points(x, y), colour, float(width), dashed=dashed, arrow=arrow))

    def segments(
        self, starts: ArrayLike, ends: ArrayLike, colour: Colour = "text", *, width: float = 1.0,
        dashed: bool = False,
    ) -> None:  # fmt: skip
        """Draw many separate lines. `starts` and `ends` have a row of x and y for each."""
        pairs = [_points(*np.reshape(each, (-1, 2)).T) for each in (starts, ends)]
        if len(pairs[0]) != len(pairs[1]):
            raise InputError("A canvas's segments need as many ends as starts.")
        broken = np.stack([*pairs, np.full_like(pairs[0], math.nan)], axis=1)
        self._add(Outline(broken.reshape(-1, 2), colour, float(width), dashed=dashed))

    def points(
        self, x: ArrayLike, y: ArrayLike, colour: Colour | ArrayLike = 0, *, size: float = 0.5,
        hollow: bool = False,
    ) -> None:  # fmt: skip
        """`colour` is one colour, or one for each point."""
        places, colours = _points(x, y), np.asarray(colour, object)
        if colours.ndim and colours.shape != (len(places),):
            raise InputError("A canvas's points need one colour, or one for each point.")
        for each in dict.fromkeys(colours.ravel().tolist()):
            chosen = places[colours == each] if colours.ndim else places
            self._add(Dots(chosen, each, float(size), hollow))

    def polygon(
        self, x: ArrayLike, y: ArrayLike, colour: Colour = 0, *, fill: float = 1.0,
        width: float = 0.0, tip: str = "",
    ) -> Outline:  # fmt: skip
        """`fill` is the colour's strength inside, and `width` that of the edge."""
        corners = _points(x, y)
        closed = np.vstack((corners, corners[:1]))
        shape = Outline(closed, colour, float(width), min(max(float(fill), 0), 1), tip=str(tip))
        return self._add(shape)

    def rectangle(
        self, x: float, y: float, width: float, height: float, colour: Colour = 0, *,
        text: str = "", fill: float = 1.0, edge: float = 0.0, tip: str = "",
    ) -> None:  # fmt: skip
        """(x, y) is the bottom left corner. The text shows where it fits."""
        right, top = x + width, y + height
        shape = self.polygon(
            [x, right, right, x], [y, y, top, top], colour, fill=fill, width=edge, tip=tip
        )
        self._write_on(shape, x + width / 2, y + height / 2, text, (abs(width), abs(height)))

    def circle(
        self, x: float, y: float, radius: float, colour: Colour = 0, *, text: str = "",
        fill: float = 1.0, edge: float = 0.0, tip: str = "",
    ) -> None:  # fmt: skip
        angles = np.linspace(0, 2 * math.pi, _CIRCLE_POINTS // 3, endpoint=False)
        across, up = x + radius * np.cos(angles), y + radius * np.sin(angles)
        shape = self.polygon(across, up, colour, fill=fill, width=edge, tip=tip)
        self._write_on(shape, x, y, text, (1.8 * radius, 1.6 * radius))

    def sector(
        self, x: float, y: float, radius: float, start: float, end: float, colour: Colour = 0, *,
        fill: float = 1.0, tip: str = "",
    ) -> None:  # fmt: skip
        """A slice of a circle. `start` and `end` are shares of a turn, clockwise from the top."""
        angles = 2 * math.pi * np.linspace(start, end, 2 + int(_CIRCLE_POINTS * abs(end - start)))
        across, up = x + radius * np.sin(angles), y + radius * np.cos(angles)
        self.polygon([x, *across], [y, *up], colour, fill=fill, tip=tip)

    def text(
        self, x: float, y: float, text: object, colour: Colour = "text", *,
        align: Align = "centre", bold: bool = False, room: tuple[float, float] | None = None,
    ) -> None:  # fmt: skip
        """With a `room`, which is a width and a height, the text is sized to fit it."""
        if align not in ("left", "centre", "right"):
            raise InputError(f"A text's align is 'left', 'centre' or 'right', not {align!r}.")
        self._add(Label(_points(x, y), str(text), colour, align, bold, room))

    def grid(
        self, values: ArrayLike, colour: Colour = 0, *, x: Sequence[float] | None = None,
        y: Sequence[float] | None = None,
    ) -> None:  # fmt: skip
        """Shade a matrix, from its least value to its greatest. `x` and `y` give its two ends."""
        cells = np.asarray(values, float)
        if cells.ndim != 2 or not np.isfinite(cells).any():
            raise InputError("A canvas's grid needs a matrix of numbers.")
        known = cells[np.isfinite(cells)]
        shares = np.nan_to_num((cells - known.min()) / (np.ptp(known) or 1)).clip(0, 1)
        corners = _points(*(
            (0, count) if ends is None else ends
            for ends, count in ((x, cells.shape[1]), (y, cells.shape[0]))
        ))  # fmt: skip
        self._add(Heat(corners, shares, colour))

    def extent(self) -> FloatMatrix:
        """The bottom left and top right corners of the part in view."""
        if self._limits is not None:
            return self._limits
        points = np.vstack([np.empty((0, 2)), *(shape.points for shape in self.shapes)])
        points = points[np.isfinite(points).all(axis=1)]
        if not len(points):
            return np.array([[0.0, 0.0], [1.0, 1.0]])
        low, high = points.min(axis=0), points.max(axis=0)
        margin = np.where(high > low, 0.04 * (high - low), 0.5)
        return np.array([low - margin, high + margin])

    def _write_on(
        self, shape: Outline, x: float, y: float, text: str, room: tuple[float, float]
    ) -> None:
        if str(text):
            self._add(Label(_points(x, y), str(text), "text", room=room, on=shape))

    def _add(self, shape: S) -> S:
        if not isinstance(shape.colour, int):
            shape = replace(shape, colour=_known(shape.colour))
        self.point_count += len(shape.points)
        if len(self.shapes) == MAX_SHAPES or self.point_count > MAX_POINTS:
            raise InputError(
                f"A picture may have at most {MAX_SHAPES:,} shapes and {MAX_POINTS:,} points."
            )
        self.shapes.append(shape)
        return shape


def _known(colour: object) -> Colour:
    if isinstance(colour, str):
        if colour in MEANINGS or re.fullmatch("#[0-9a-fA-F]{6}", colour):
            return colour
        if colour.lower() in _NAMED:
            return _NAMED[colour.lower()]
    elif isinstance(colour, float | np.integer | np.floating | np.bool_) and float(colour) % 1 == 0:
        return int(colour)
    raise InputError(
        f'{colour!r} is not a colour. Give a whole number, "#rrggbb", or one of '
        f"{', '.join((*_NAMED, *MEANINGS))}."
    )


def _points(x: ArrayLike, y: ArrayLike) -> FloatMatrix:
    try:
        both = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    except (ValueError, TypeError):
        raise InputError("A canvas needs x and y as numbers, and as many of each.") from None
    return np.column_stack([each.ravel() for each in both])
