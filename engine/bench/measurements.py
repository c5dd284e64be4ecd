"""What trials show: a few key numbers and some plots, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.charts.figures import Axis, Figure, Line
from engine.compiler.structs import FloatMatrix, Floats, Ints

_MOST_BARS = 65
_BINS = 41


@dataclass(frozen=True, eq=False)
class Bars(Line):
    """Measured values that are drawn as bars, unless there are too many."""

    width: float = 1.0
    """The room for one bar, in units of x."""
    counted: NDArray[Any] = field(default_factory=lambda: np.zeros(0))
    """The values that a histogram counts."""


@dataclass(frozen=True)
class KeyFigure:
    """One number that sums the trials up."""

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
    """Parents and some changed children as points, by two variables or by one and fitness."""

    axes: Ints
    """The numbers of the variables shown."""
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
    figures: dict[str, KeyFigure]
    plots: dict[str, Figure]
    """The first line of each holds what was measured, and any others hold what to compare it with.
    `charting` sets the ranges of the axes, once it knows which operators share them."""
    cloud: Cloud | None = None

    @property
    def charts(self) -> dict[str, Line]:
        """The measured `x` and `y` of each plot."""
        return {key: plot.lines[0] for key, plot in self.plots.items()}


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def histogram(title: str, caption: str, x_label: str, values: NDArray[Any]) -> Figure:
    """A plot of how the finite values are distributed."""
    finite = values[np.isfinite(values)]
    bars = on_shared_bins([Bars(0, finite, finite, counted=finite)])
    return Figure(title, caption, Axis(x_label), Axis("share"), bars)


def on_shared_bins(histograms: Sequence[Bars]) -> list[Bars]:
    """Give histograms bars of one width, so that their heights compare. Other bars are unchanged.

    One bar is centred on 0, and whole numbers get bars that hold equally many of them.
    """
    filled = [bars.counted for bars in histograms if len(bars.counted)]
    if not filled:
        return list(histograms)
    low, high = float(min(map(np.min, filled))), float(max(map(np.max, filled)))
    size = max(-low, high)
    if size < 2**50 and all((values == np.round(values)).all() for values in filled):
        width = 2 * np.ceil(((high - low + 1) / _MOST_BARS - 1) / 2) + 1
    else:
        width = max(high / _BINS - low / _BINS, size * 1e-9) if high > low else size / _BINS

    def binned(bars: Bars) -> Bars:
        bins = np.round(bars.counted / width).astype(np.int64)
        counts = np.bincount(bins - bins.min())
        centres = width * (bins.min() + np.arange(len(counts)))
        return replace(bars, x=centres, y=counts / len(bins), width=float(width))

    return [binned(bars) if len(bars.counted) else bars for bars in histograms]
