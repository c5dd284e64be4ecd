"""Whom selection and replacement favour, and what rescaling and extinction triggers do."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.bench.measurements import Chart, Figure, Measurements, histogram, ratio
from engine.bench.rig import Outcome, Rig
from engine.bench.rounds import Column
from engine.bench.sample import Sample, random_genes, resized
from engine.bench.theory import expected_shares
from engine.core.structs import Floats, Ints
from engine.simulation.state import Rows

TAKEOVER_SIZE = 64
TAKEOVER_RUNS = 24
TAKEOVER_GENERATIONS = 40
_TAKEOVER_LENGTH = 32


def row_names(sample: Sample) -> tuple[str, ...]:
    """For each row of `sample.known`: a parent or one of the offspring, as step-through names them.

    A child that equals a parent counts as that parent."""
    parents = (f"P{row}" for row in range(len(sample.parents)))
    taken = set(map(bytes, sample.parents.genes))
    children = enumerate(map(bytes, sample.children.genes))
    return (*parents, *(f"O{number}" for number, genes in children if genes not in taken))


def copies_out(outcome: Outcome, rig: Rig) -> Floats:
    """How many individuals of each known genotype came out."""
    copies = None if rig.subject.role == "selection" else outcome.copies
    totals = np.bincount(outcome[Column.ORIGIN], copies, len(rig.sample.known))
    return totals.astype(float)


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

    def __init__(self, rig: Rig) -> None:
        self.rig, self.known = rig, rig.sample.known
        self.totals = np.zeros(len(self.known))
        self.trials = self.rounds = self.rows = self.best_kept = 0

    def add(self, outcome: Outcome) -> None:
        self.totals += copies_out(outcome, self.rig)
        self.trials += len(outcome.rows)
        self.rounds += len(np.unique(outcome[Column.ROUND]))
        best = self.known.score[outcome[Column.ORIGIN]] == self.known.score.max()
        self.best_kept += len(np.unique(outcome[Column.ROUND][best]))
        key = outcome[Column.ROUND] * len(self.known) + outcome[Column.ORIGIN]
        self.rows += int(np.count_nonzero(np.diff(np.sort(key), prepend=-1)))

    def measurements(self) -> Measurements:
        subject, known = self.rig.subject, self.known
        shares = self.totals / self.totals.sum()
        references = {"share of copies": known.copies / known.copies.sum()}
        if (expected := expected_shares(subject, self.rig.sample)) is not None:
            references["expected"] = expected
        order = np.argsort(-known.score, kind="stable")
        names = row_names(self.rig.sample)
        picked = "mating pool" if subject.role == "selection" else "survivors"
        chart = Chart(
            "Share per row",
            f"Each row's share of the {picked}. A blind draw would give its share of the copies.",
            "row, fittest first",
            "share",
            np.arange(len(known)),
            shares[order],
            references={label: values[order] for label, values in references.items()},
            ticks=tuple(names[row] for row in order),
        )
        figures = {
            "intensity": Figure(
                "Selection intensity",
                intensity(known, shares),
                "The rise in mean fitness, in standard deviations. Below 0, it prefers the worse.",
            ),
            "best": Figure(
                "Best row kept",
                ratio(self.best_kept, self.rounds),
                f"How often the {picked} include the best fitness.",
                "share",
            ),
            "lost": Figure(
                "Genotypes lost",
                1 - ratio(self.rows, self.rounds * len(known)),
                f"The share of the genotypes that are missing from the {picked}.",
                "share",
            ),
        }
        if subject.role == "replacement":
            figures["children"] = Figure(
                "New survivors",
                float(shares[len(self.rig.sample.parents) :].sum()),
                "The share of survivors whose genotype no parent had.",
                "share",
            )
        half = np.flatnonzero(self.takeover.y >= 0.5)
        figures["takeover"] = Figure(
            "Generations to half",
            float(half[0]) if len(half) else np.nan,
            "When the takeover curve first reaches one half.",
        )
        return Measurements(self.trials, figures, {"shares": chart, "takeover": self.takeover})

    @cached_property
    def takeover(self) -> Chart:
        return Chart(
            "Takeover",
            f"A simple population with fitness 1 to {TAKEOVER_SIZE}, under this operator alone: "
            f"the mean of {TAKEOVER_RUNS} runs. It levels off below 1 if the best can be lost.",
            "generation",
            "the best's share",
            np.arange(TAKEOVER_GENERATIONS + 1),
            takeover_curve(self.rig),
            "line",
        )


def takeover_curve(model: Rig) -> Floats:
    """The best individual's share of each generation. Children are copies of every parent."""
    rng = np.random.default_rng(model.setup.seed)
    encoding = resized(model.sample.encoding, _TAKEOVER_LENGTH)
    genes, ranks = (
        random_genes(encoding, TAKEOVER_SIZE, rng),
        np.arange(1, TAKEOVER_SIZE + 1, dtype=np.float64),
    )
    scores: Floats = ranks if model.sample.goal == "max" else -ranks[::-1]

    def sample_of(counts: Ints) -> Sample:
        rows = Rows(genes[counts > 0], counts[counts > 0], scores[counts > 0])
        children = (
            rows if model.subject.role == "replacement" else Rows(genes[:0], counts[:0], scores[:0])
        )
        return replace(
            model.sample, encoding=encoding, parents=rows, children=children, kind="simple"
        )

    first = np.ones(TAKEOVER_SIZE, np.int64)
    rig = Rig(model.subject, sample_of(first), model.setup.seed, model.cancelled)
    curves = np.zeros((TAKEOVER_RUNS, TAKEOVER_GENERATIONS + 1))
    for curve in curves:
        counts = first.copy()
        for generation in range(len(curve)):
            curve[generation:] = counts[-1] / max(1, counts.sum())
            if counts[-1] in (0, counts.sum()):
                break
            rig.load(sample_of(counts))
            counts[counts > 0] = copies_out(rig.apply(1), rig)
    mean: Floats = curves.mean(axis=0)
    return mean


class RescalingTally:
    def __init__(self, rig: Rig) -> None:
        self.rig, self.totals, self.trials = rig, np.zeros(len(rig.sample.known)), 0

    def add(self, outcome: Outcome) -> None:
        self.totals += copies_out(outcome, self.rig)
        self.trials += len(outcome.rows)

    def measurements(self) -> Measurements:
        before = self.rig.sample.known.copies.astype(float)
        after = self.totals / (self.trials / len(before))
        chart = Chart(
            "Copies before and after",
            "The bars are the mean copies after rescaling.",
            "row",
            "copies",
            np.arange(len(before)),
            after,
            references={"before": before},
            ticks=row_names(self.rig.sample),
        )
        figures = {
            "before": Figure("Individuals before", before.sum(), "The sum of the copies."),
            "after": Figure("Individuals after", after.sum(), "The mean sum of the copies."),
        }
        return Measurements(self.trials, figures, {"copies": chart})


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
            "rate": Figure("Generations struck", len(struck) / len(severity), premise, "share"),
            "size": Figure("Mean size", ratio(severity.sum(), len(struck)), "From 0 to 1."),
        }
        return Measurements(len(severity), figures, charts)
