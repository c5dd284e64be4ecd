"""What trials show: a few figures and some charts, as plain data."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats

BLIND_SHARE = "share of copies"
"""The label of what each row would get from a draw that ignored fitness."""
_MOST_BARS = 65
_BINS = 41


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    help: str
    _: KW_ONLY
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
    values: NDArray[Any] = field(default_factory=lambda: np.zeros(0))
    """What a histogram counts."""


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
    figures: dict[str, KeyFigure]
    charts: dict[str, Chart]
    cloud: Cloud | None = None


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def histogram(title: str, help_: str, x_label: str, values: NDArray[Any]) -> Chart:
    """Shares of the finite values."""
    finite = values[np.isfinite(values)]
    chart = Chart(title, help_, x_label=x_label, y_label="share", x=finite, y=finite, values=finite)
    return on_shared_bins([chart])[0]


def on_shared_bins(charts: Sequence[Chart]) -> list[Chart]:
    """Histograms with bars of one width, so that their heights compare. Others stay as they are.

    One bar is centred on 0, and whole numbers get bars that hold equally many of them.
    """
    filled = [chart.values for chart in charts if len(chart.values)]
    if not filled:
        return list(charts)
    low, high = float(min(map(np.min, filled))), float(max(map(np.max, filled)))
    size = max(-low, high)
    if size < 2**50 and all((values == np.round(values)).all() for values in filled):
        width = 2 * np.ceil(((high - low + 1) / _MOST_BARS - 1) / 2) + 1
    else:
        width = max(high / _BINS - low / _BINS, size * 1e-9) if high > low else size / _BINS

    def binned(chart: Chart) -> Chart:
        bins = np.round(chart.values / width).astype(np.int64)
        counts = np.bincount(bins - bins.min())
        centres = width * (bins.min() + np.arange(len(counts)))
        return replace(chart, x=centres, y=counts / len(bins), width=float(width))

    return [binned(chart) if len(chart.values) else chart for chart in charts]
