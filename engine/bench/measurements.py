"""What trials show: a few figures and some charts, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.core.structs import FloatMatrix, Floats

_MOST_BARS = 65
_BINS = 41


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    help: str
    x_label: str
    y_label: str
    x: NDArray[Any]
    y: NDArray[Any]
    style: Literal["bars", "line"] = "bars"
    width: float = 1.0
    """Of a bar's slot, in units of x."""
    references: dict[str, Floats] = field(default_factory=dict)
    """Other values of y to compare with, by label."""
    ticks: tuple[str, ...] = ()
    """Names for the values of x."""


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    help: str
    style: Literal["share", "number"] = "number"

    @property
    def text(self) -> str:
        if np.isnan(self.value):
            return "–"
        return f"{100 * self.value:.3g}%" if self.style == "share" else f"{self.value:.4g}"


@dataclass(frozen=True, eq=False)
class Cloud:
    """Parents and some changed children as points: the first two variables, or one and fitness."""

    lower: Floats
    upper: Floats
    ground: NDArray[np.float64] | None
    """Fitness on an even grid between the bounds, with an axis for each variable shown."""
    goal: str
    parents: FloatMatrix
    children: FloatMatrix


@dataclass(frozen=True, eq=False)
class Measurements:
    trials: int
    figures: dict[str, Figure]
    charts: dict[str, Chart]
    cloud: Cloud | None = None


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def histogram(title: str, help_: str, x_label: str, y_label: str, values: NDArray[Any]) -> Chart:
    """Shares of the finite values. Whole numbers get bars that hold equally many of them."""
    values = values[np.isfinite(values)]
    if not len(values):
        return Chart(title, help_, x_label, y_label, values, values)
    low, high = float(values.min()), float(values.max())
    if (values == np.round(values)).all() and max(-low, high) < 2**52:
        width = float(np.ceil((high - low + 1) / _MOST_BARS))
        start = low - 0.5
    else:
        width = (high - low) / (_BINS - 1) or abs(low) / _BINS
        start = low - width / 2
    counts = np.bincount(((values - start) / width).astype(np.int64))
    centres = start + width * (np.arange(len(counts)) + 0.5)
    return Chart(title, help_, x_label, y_label, centres, counts / len(values), width=width)
