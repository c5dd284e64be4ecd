"""Whom selection and replacement favour."""

from functools import cached_property

import numpy as np

from engine.bench.harness import Harness, Outcome
from engine.bench.measurements import BLIND_SHARE, Chart, KeyFigure, Measurements, ratio
from engine.bench.rounds import LogField
from engine.bench.tallies.takeover import takeover_chart
from engine.bench.theory import expected_shares
from engine.compiler.structs import Floats
from engine.simulation.state import Rows


def intensity(rows: Rows, shares: Floats) -> float:
    """The rise in mean score, in standard deviations of the score before."""
    before = rows.copies / rows.copies.sum()
    if not np.isfinite(rows.score).all():
        return np.nan
    deviations = rows.score - rows.score[0]
    deviations -= before @ deviations
    return ratio(shares @ deviations, np.sqrt(before @ deviations**2))


class ShareTally:
    """For selection and replacement."""

    def __init__(self, harness: Harness) -> None:
        self.harness, self.known = harness, harness.sample.known
        self.totals = np.zeros(len(self.known))
        self.trials = self.rounds = self.rows = self.best_kept = 0

    def add(self, outcome: Outcome) -> None:
        self.totals += self.harness.copies_out(outcome)
        self.trials += len(outcome.rows)
        self.rounds += len(np.unique(outcome[LogField.ROUND]))
        best = self.known.score[outcome[LogField.ORIGIN]] == self.known.score.max()
        self.best_kept += len(np.unique(outcome[LogField.ROUND][best]))
        key = outcome[LogField.ROUND] * len(self.known) + outcome[LogField.ORIGIN]
        self.rows += int(np.count_nonzero(np.diff(np.sort(key), prepend=-1)))

    def measurements(self) -> Measurements:
        subject, known = self.harness.subject, self.known
        shares = self.totals / self.totals.sum()
        references = {BLIND_SHARE: known.copies / known.copies.sum()}
        if (expected := expected_shares(subject, self.harness.sample)) is not None:
            references["expected"] = expected
        order = np.argsort(-known.score, kind="stable")
        names = self.harness.sample.row_names
        picked = "mating pool" if subject.role == "selection" else "survivors"
        chart = Chart(
            "Share per row",
            f"Each row's share of the {picked}. A blind draw would give its share of the copies.",
            x_label="row, fittest first",
            y_label="share",
            x=np.arange(len(known)),
            y=shares[order],
            references={label: values[order] for label, values in references.items()},
            ticks=tuple(names[row] for row in order),
        )
        figures = {
            "intensity": KeyFigure(
                "Selection intensity",
                intensity(known, shares),
                "The rise in mean fitness, in standard deviations. Below 0, it prefers the worse.",
            ),
            "best": KeyFigure(
                "Best row kept",
                ratio(self.best_kept, self.rounds),
                f"How often the {picked} include the best fitness.",
                "share",
            ),
            "lost": KeyFigure(
                "Genotypes lost",
                1 - ratio(self.rows, self.rounds * len(known)),
                f"The share of the genotypes that are missing from the {picked}.",
                "share",
            ),
        }
        if subject.role == "replacement":
            figures["children"] = KeyFigure(
                "New survivors",
                float(shares[len(self.harness.sample.parents) :].sum()),
                "The share of survivors whose genotype no parent had.",
                "share",
            )
        half = np.flatnonzero(self.takeover.y >= 0.5)
        figures["takeover"] = KeyFigure(
            "Generations to half",
            float(half[0]) if len(half) else np.nan,
            "When the takeover curve first reaches one half.",
        )
        return Measurements(self.trials, figures, {"shares": chart, "takeover": self.takeover})

    @cached_property
    def takeover(self) -> Chart:
        return takeover_chart(self.harness)
