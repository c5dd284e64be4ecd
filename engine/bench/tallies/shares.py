"""Whom selection and replacement favour."""

from functools import cached_property

import numpy as np

from engine.bench.harness import Harness
from engine.bench.measurements import Bars, KeyFigure, Measurements, ratio
from engine.bench.rounds import LogField, Outcome
from engine.bench.tallies.takeover import takeover_plot
from engine.bench.theory import expected_shares
from engine.charts.figures import BASELINE, REFERENCE, Axis, Figure, Line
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
    def __init__(self, harness: Harness, _evaluator: object) -> None:
        self.harness, self.known = harness, harness.sample.known
        self.totals = np.zeros(len(self.known))
        self.trials = self.rounds = self.rows = self.best_kept = 0

    def add(self, outcome: Outcome) -> None:
        self.totals += self.harness.copies_out(outcome)
        self.trials += len(outcome)
        self.rounds += len(np.unique(outcome[LogField.ROUND]))
        best = self.known.score[outcome[LogField.ORIGIN]] == self.known.score.max()
        self.best_kept += len(np.unique(outcome[LogField.ROUND][best]))
        key = outcome[LogField.ROUND] * len(self.known) + outcome[LogField.ORIGIN]
        self.rows += int(np.count_nonzero(np.diff(np.sort(key), prepend=-1)))

    def measurements(self) -> Measurements:
        role, sample, known = self.harness.role, self.harness.sample, self.known
        shares, picked, names = self.totals / self.totals.sum(), role.chosen, sample.row_names
        order, x = np.argsort(-known.score, kind="stable"), np.arange(len(known), dtype=float)
        blind = known.copies[order] / known.copies.sum()
        lines = [Bars(0, x, shares[order]), Line(BASELINE, x, blind, "share of copies")]
        if (expected := expected_shares(self.harness.subject, sample)) is not None:
            lines.append(Line(REFERENCE, x, expected[order], "expected"))
        plot = Figure(
            "Share per row",
            f"Each row's share of the {picked}. A blind draw would give its share of the copies.",
            Axis.named("row, fittest first", tuple(names[row] for row in order)),
            Axis("share"),
            lines,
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
        if role.takes_children:
            figures["children"] = KeyFigure(
                "New survivors",
                float(shares[len(sample.parents) :].sum()),
                "The share of survivors whose genotype no parent had.",
                "share",
            )
        half = np.flatnonzero(self.takeover.lines[0].y >= 0.5)
        figures["takeover"] = KeyFigure(
            "Generations to half",
            float(half[0]) if len(half) else np.nan,
            "When the takeover curve first reaches one half.",
        )
        return Measurements(self.trials, figures, {"shares": plot, "takeover": self.takeover})

    @cached_property
    def takeover(self) -> Figure:
        return takeover_plot(self.harness)
