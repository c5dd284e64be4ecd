"""How often and how hard an extinction trigger strikes."""

import numpy as np

from engine.bench.harness import Outcome
from engine.bench.measurements import Chart, KeyFigure, Measurements, histogram, ratio
from engine.compiler.structs import Floats

_PREMISE = "On a population that never changes."
_SIZE_STEPS = 20


class ExtinctionTally:
    """A trial is a generation in which the population stays as it is."""

    def __init__(self) -> None:
        self.severities: list[Floats] = []

    def add(self, outcome: Outcome) -> None:
        self.severities.append(outcome.score)

    def measurements(self) -> Measurements:
        severity = np.concatenate(self.severities)
        struck = np.flatnonzero(severity > 0)
        waits = np.diff(struck, prepend=-1)
        charts = {
            "waits": histogram("Time between extinctions", _PREMISE, "generations", waits),
            "sizes": _size_chart(severity[struck]),
        }
        figures = {
            "rate": KeyFigure("Generations struck", len(struck) / len(severity), _PREMISE, "share"),
            "size": KeyFigure("Mean size", ratio(severity.sum(), len(struck)), "From 0 to 1."),
        }
        return Measurements(len(severity), figures, charts)


def _size_chart(sizes: Floats) -> Chart:
    """Over the whole range from 0 to 1, even if all are of one size."""
    counts = np.bincount((sizes * _SIZE_STEPS).round().astype(int), minlength=_SIZE_STEPS + 1)
    return Chart(
        "Size of extinctions",
        _PREMISE,
        x_label="size",
        y_label="share",
        x=np.arange(len(counts)) / _SIZE_STEPS,
        y=counts / max(1, len(sizes)),
        width=1 / _SIZE_STEPS,
    )
