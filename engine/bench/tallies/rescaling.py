"""What rescaling does to each row's copies."""

import numpy as np

from engine.bench.harness import Harness, Outcome
from engine.bench.measurements import Chart, KeyFigure, Measurements


class RescalingTally:
    def __init__(self, harness: Harness) -> None:
        self.harness, self.totals, self.trials = harness, np.zeros(len(harness.sample.known)), 0

    def add(self, outcome: Outcome) -> None:
        self.totals += self.harness.copies_out(outcome)
        self.trials += len(outcome.rows)

    def measurements(self) -> Measurements:
        before = self.harness.sample.known.copies.astype(float)
        after = self.totals / (self.trials / len(before))
        chart = Chart(
            "Copies before and after",
            "The bars are the mean copies after rescaling.",
            x_label="row",
            y_label="copies",
            x=np.arange(len(before)),
            y=after,
            references={"before": before},
            ticks=self.harness.sample.row_names,
        )
        figures = {
            "before": KeyFigure("Individuals before", before.sum(), "The sum of the copies."),
            "after": KeyFigure("Individuals after", after.sum(), "The mean sum of the copies."),
        }
        return Measurements(self.trials, figures, {"copies": chart})
