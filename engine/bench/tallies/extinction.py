"""How often and how hard an extinction trigger strikes."""

import numpy as np

from engine.bench.measurements import Bars, KeyFigure, Measurements, histogram, ratio
from engine.bench.rounds import Outcome
from engine.charts.figures import Axis, Figure
from engine.compiler.structs import Floats

_PREMISE = "This is measured on a population that never changes."
_SIZE_STEPS = 20


class ExtinctionTally:
    """A trial is a generation in which the population stays as it is."""

    def __init__(self, *_: object) -> None:
        self.severities: list[Floats] = []

    def add(self, outcome: Outcome) -> None:
        self.severities.append(outcome.score)

    def measurements(self) -> Measurements:
        severity = np.concatenate(self.severities)
        struck = np.flatnonzero(severity > 0)
        waits = np.diff(struck, prepend=-1)
        plots = {
            "waits": histogram("Time between extinctions", _PREMISE, "generations", waits),
            "sizes": _size_plot(severity[struck]),
        }
        figures = {
            "rate": KeyFigure("Generations struck", len(struck) / len(severity), _PREMISE, "share"),
            "size": KeyFigure("Mean size", ratio(severity.sum(), len(struck)), "Sizes are 0 to 1."),
        }
        return Measurements(len(severity), figures, plots)


def _size_plot(sizes: Floats) -> Figure:
    """The plot covers the whole range from 0 to 1, even if all sizes are equal."""
    counts = np.bincount((sizes * _SIZE_STEPS).round().astype(int), minlength=_SIZE_STEPS + 1)
    x, shares = np.arange(len(counts)) / _SIZE_STEPS, counts / max(1, len(sizes))
    bars = Bars(0, x, shares, width=1 / _SIZE_STEPS)
    return Figure("Size of extinctions", _PREMISE, Axis("size"), Axis("share"), [bars])
