"""How often and how hard an extinction trigger strikes."""

import numpy as np

from engine.bench.measurements import KeyFigure, Measurements, histogram, ratio
from engine.bench.rig import Outcome
from engine.core.structs import Floats


class ExtinctionTally:
    """A trial is a generation in which the population stays as it is."""

    def __init__(self) -> None:
        self.severities: list[Floats] = []

    def add(self, outcome: Outcome) -> None:
        self.severities.append(outcome.score)

    def measurements(self) -> Measurements:
        severity = np.concatenate(self.severities)
        struck = np.flatnonzero(severity > 0)
        premise = "On a population that never changes."
        waits = np.diff(struck, prepend=-1)
        charts = {
            "waits": histogram("Time between extinctions", premise, "generations", waits),
            "sizes": histogram("Size of extinctions", premise, "size, 0 to 1", severity[struck]),
        }
        figures = {
            "rate": KeyFigure("Generations struck", len(struck) / len(severity), premise, "share"),
            "size": KeyFigure("Mean size", ratio(severity.sum(), len(struck)), "From 0 to 1."),
        }
        return Measurements(len(severity), figures, charts)
