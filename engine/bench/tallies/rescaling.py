"""What rescaling does to each row's copies."""

import numpy as np

from engine.bench.harness import Harness
from engine.bench.measurements import Bars, KeyFigure, Measurements
from engine.bench.rounds import Outcome
from engine.charts.figures import REFERENCE, Axis, Figure, Line


class RescalingTally:
    def __init__(self, harness: Harness, _evaluator: object) -> None:
        self.harness, self.totals, self.trials = harness, np.zeros(len(harness.sample.known)), 0

    def add(self, outcome: Outcome) -> None:
        self.totals += self.harness.copies_out(outcome)
        self.trials += len(outcome)

    def measurements(self) -> Measurements:
        before = self.harness.sample.known.copies.astype(float)
        after = self.totals / (self.trials / len(before))
        rows = np.arange(len(before), dtype=float)
        plot = Figure(
            "Copies before and after",
            "The bars are the mean copies after rescaling.",
            Axis.named("row", self.harness.sample.row_names),
            Axis("copies"),
            [Bars(0, rows, after), Line(REFERENCE, rows, before, "before")],
        )
        figures = {
            "before": KeyFigure("Individuals before", before.sum(), "The sum of the copies."),
            "after": KeyFigure("Individuals after", after.sum(), "The mean sum of the copies."),
        }
        return Measurements(self.trials, figures, {"copies": plot})
