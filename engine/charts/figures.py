"""A figure as shapes in data coordinates, which a study's report and the window draw alike."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache

import numpy as np

from engine.charts.ticks import Ticks, log_ticks, ticks
from engine.compiler.structs import Floats, Ints

COLOURS = 8
"""Each theme has this many colours for series. Further series repeat them, dashed."""
NEUTRAL, BASELINE, REFERENCE = -1, -2, -3
"""These grey series are dashed, faint and strong. They show what the data is compared with."""
_HEAT_STEPS = 64  # the window draws all boxes of one colour at once
_HEAT = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    names: Sequence[str] = ()
    """If it has any, they stand at 0, 1, 2 and so on in place of numbers."""
    whole: bool = False
    """Whether only whole numbers make sense on it."""

    @classmethod
    def fitting(cls, label: str, values: Floats, log: bool = False, margin: float = 0.04) -> "Axis":
        values = values[np.isfinite(values) & (values > 0 if log else True)].clip(-1e300, 1e300)
        if not len(values):
            return cls(label)
        low, high = (math.log10(v) if log else float(v) for v in (values.min(), values.max()))
        flat = high - low <= 1e-12 * abs(high)
        room = (0.5 if log else abs(high) * 0.05 or 1) if flat else margin * (high - low)
        low, high = low - room, high + room
        return cls(label, 10**low, 10**high, True) if log else cls(label, low, high)

    @classmethod
    def named(cls, label: str, names: Sequence[str]) -> "Axis":
        return cls(label, -0.5, max(1, len(names)) - 0.5, names=names)

    def scaled(self, values: Floats | Sequence[float]) -> Floats:
        """Positions along the axis, in units that are evenly spaced."""
        points = np.asarray(values, float)
        return np.log10(np.clip(points, self.low / 10, self.high * 10)) if self.log else points

    def ticks(self, about: int) -> Ticks:
        """Round values within the axis, and their labels."""
        if self.names:
            return list(enumerate(self.names))
        if self.log and self.high > 8 * self.low:
            return log_ticks(self.low, self.high, about)
        return ticks(self.low, self.high, 1.25 * about)


@dataclass(frozen=True, eq=False)
class Line:
    series: int
    x: Floats
    y: Floats
    label: str = ""
    """Its entry in the legend, if it has one."""
    band: tuple[Floats, Floats] | None = None
    thin: bool = False
    dotted: bool = False
    """Whether each point gets a dot."""

    @property
    def dashed(self) -> bool:
        return self.series == NEUTRAL or self.series >= COLOURS


@dataclass(frozen=True)
class Box:
    left: float
    right: float
    bottom: float
    top: float
    _: KW_ONLY
    series: int = NEUTRAL
    heat: float | None = None
    """The heat runs from 0 for the worst to 1 for the best, and replaces the series' colour."""
    text: str = ""
    tip: str = ""
    cell: int | None = None
    """The index of the study's cell whose runs it sums up."""
    label: str = ""
    numbers: Sequence[float] = ()
    """What it stands for: a value, and its interval if it has one."""


@dataclass(frozen=True, eq=False)
class Dots:
    """Each dot is one run of a cell of a study."""

    series: int
    x: Floats
    y: Floats
    cell: int
    runs: Ints
    tips: Sequence[str]


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    caption: str
    x: Axis = field(default_factory=lambda: Axis(""))
    y: Axis = field(default_factory=lambda: Axis(""))
    """Names on this axis run from the top down."""
    lines: Sequence[Line] = ()
    boxes: Sequence[Box] = ()
    dots: Sequence[Dots] = ()

    @property
    def legend(self) -> list[Line]:
        """One line for each label."""
        return list({line.label: line for line in self.lines if line.label}.values())

    @property
    def empty(self) -> bool:
        return not (self.lines or self.boxes or self.dots)


def heat_colours(heat: float) -> tuple[str, str]:
    """A colour of the viridis scale, and one for text that stands on it."""
    return _heat_colours(round(heat * _HEAT_STEPS))


@cache
def _heat_colours(step: int) -> tuple[str, str]:
    heat, stops = step / _HEAT_STEPS, np.linspace(0, 1, len(_HEAT))
    red, green, blue = (round(float(np.interp(heat, stops, part))) for part in _HEAT.T)
    return f"#{red:02x}{green:02x}{blue:02x}", "#101418" if heat > 0.55 else "#ffffff"
