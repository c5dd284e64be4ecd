"""What a crossover, a mutation or a breeding operator does to its parents, over many trials."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bench.evaluator import Evaluator
from engine.bench.harness import Harness
from engine.bench.measurements import Bars, KeyFigure, Measurements, histogram, ratio
from engine.bench.rounds import LogField, Outcome
from engine.bench.tallies.cloud import empty_cloud, with_points
from engine.charts.figures import Axis, Figure, Line
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.support.errors import InputError

_EVALUATED_CHILDREN = 10_000
_COLUMN_VALUES = 100_000
CLOUD_CHILDREN = 2000
_CLOUD_WORDS = 1 << 20


class VariationTally:
    def __init__(self, harness: Harness, evaluator: Evaluator) -> None:
        self.harness, self.evaluator = harness, evaluator
        self.encoding = encoding = harness.sample.encoding
        self.known = harness.sample.known
        self.crossing = harness.role.parents == 2
        self.exchanging = self.crossing and not (encoding.is_continuous or encoding.is_ordering)
        """Whether children only take their parents' genes, which shows where those differ."""
        if self.crossing and len(self.known) < 2:
            raise InputError("Crossover needs two different parents.")
        self.trials = self.changed_trials = 0
        self.changes, self.chances = np.zeros((2, self.encoding.length), np.int64)
        self.distances: list[NDArray[Any]] = []
        self.clones: list[Ints] = []
        self.edges: list[Ints] = []
        self.gains: FloatMatrix = np.zeros((0, evaluator.problem.objective_count))
        """How much better each child is than its parent, in each objective."""
        self.decades: list[Floats] = []
        """If the fitness is an error, the logarithm of each child's over its parent's."""
        self.shown = self.known.genes[:0]
        """The first children that changed, which the cloud shows."""
        columns = harness.subject.component.columns
        self.columns = {name: np.zeros(0) for name, each in columns.items() if each.shown}
        evaluator.scores(self.known.genes[:1])  # to learn its pace
        self.cloud = empty_cloud(evaluator, self.known.genes[0])

    @cached_property
    def places(self) -> IntMatrix:
        """Where each parent holds each gene, if the genotypes are orderings."""
        return np.argsort(self.known.genes, axis=1).astype(np.int32)

    def add(self, outcome: Outcome) -> None:
        encoding = self.encoding
        if self.crossing:  # a genotype that meets itself says nothing about the operator
            mixed = outcome[LogField.ORIGIN] != outcome[LogField.PARTNER]
            outcome = outcome if mixed.all() else outcome.where(mixed)
        genes, origin, partner = outcome.genes, outcome[LogField.ORIGIN], outcome[LogField.PARTNER]
        own = other = self.known.genes.take(origin, axis=0)
        distance = encoding.distances(genes, own)
        if self.crossing:
            other = self.known.genes.take(partner, axis=0)
            distance = np.minimum(distance, encoding.distances(genes, other))
        if encoding.is_aligned:
            self._count_changes(genes, own, other)
        self.trials += _count_trials(outcome[LogField.TRIAL])
        self.changed_trials += _count_trials(outcome[LogField.TRIAL][distance > 0])
        self.distances.append(distance)
        self.clones.append(outcome[LogField.CLONE].copy())
        if encoding.is_ordering:
            self.edges.append(_edges_kept(genes, self.places, origin, partner))
        for name, seen in self.columns.items():
            self.columns[name] = np.append(
                seen, outcome.columns[name].flat[: _COLUMN_VALUES - len(seen)]
            )
        fresh = np.flatnonzero(distance > 0)
        room = min(CLOUD_CHILDREN, _CLOUD_WORDS // encoding.words) - len(self.shown)
        self.shown = np.concatenate((self.shown, genes[fresh[:room]]))
        fresh = fresh[: min(_EVALUATED_CHILDREN - len(self.gains), self.evaluator.affordable)]
        self._evaluate(genes[fresh], origin[fresh], partner[fresh])

    def _count_changes(self, genes: IntMatrix, own: IntMatrix, other: IntMatrix) -> None:
        changed = self.encoding.differing(genes, own)
        if self.exchanging:
            unlike = self.encoding.differing(own, other)
            changed &= unlike
            self.chances += unlike.sum(axis=0, dtype=np.int32)
        else:
            self.chances += len(genes)
        self.changes += changed.sum(axis=0, dtype=np.int32)

    def _evaluate(self, genes: IntMatrix, origin: Ints, partner: Ints) -> None:
        evaluator, scores = self.evaluator, self.known.score
        better = np.where(scores[origin] >= scores[partner], origin, partner)
        with np.errstate(invalid="ignore"):
            if evaluator.problem.objectives:
                changes = evaluator.objectives(genes) - self.known.objectives[better]
                gains = evaluator.problem.sign * changes
            else:
                gains = (evaluator.scores(genes) - scores[better])[:, np.newaxis]
        if evaluator.problem.spans_decades:
            with np.errstate(all="ignore"):
                self.decades.append(np.log10(1 + gains[:, 0] / scores[better]))
        self.gains = np.concatenate((self.gains, gains))

    def measurements(self) -> Measurements:
        distance, gains = np.concatenate(self.distances), self.gains
        plots = {"positions": self._positions()} if self.encoding.is_aligned else {}
        plots |= {
            "distance": histogram(
                f"Distance from the {'nearer ' if self.crossing else ''}parent",
                "The bars are shares of the children. The bar at 0 includes copies of a parent.",
                self.encoding.distance_label,
                distance,
            ),
        }
        objectives, titles = self.evaluator.problem.objectives, {"fitness": "Fitness change"}
        if objectives:
            titles = {f"objective.{name}": f"Change in {name}" for name in objectives.names[:3]}
        for (key, title), values in zip(titles.items(), gains.T, strict=False):
            plots[key] = histogram(
                title,
                f"This covers the first {len(gains):,} changed children, before any local search.",
                f"child − {'better ' if self.crossing else ''}parent",
                self.evaluator.problem.sign * values + 0.0,
            )
        if self.evaluator.problem.spans_decades and not objectives:
            plots["fitness"] = histogram(
                "Fitness change",
                f"This covers the first {len(gains):,} changed children. At 1, a child's error is "
                "ten times its parent's. Errors of 0 and of infinity are left out.",
                f"log₁₀ (child ÷ {'better ' if self.crossing else ''}parent)",
                np.concatenate([np.zeros(0), *self.decades]),
            )
        figures = self._figures(distance, gains)
        if not self.encoding.is_aligned:
            del figures["genes"]
        if self.edges:
            kept = np.concatenate(self.edges)
            help_ = "These edges of the child's closed tour are in a parent, in either direction."
            plots["edges"] = histogram("Edges kept", help_, "edges", kept)
            share = ratio(kept.sum(dtype=float), len(kept) * self.encoding.length)
            figures["edges"] = KeyFigure("Edges kept", share, help_, "share")
        clones = np.concatenate(self.clones)
        if clones.max(initial=1) > 1:
            plots["clones"] = self._strength(clones, distance)
        for name, values in self.columns.items():
            label, column = name.replace("_", " "), self.harness.subject.component.columns[name]
            plots[f"column.{name}"] = histogram(f"Children's {label}", column.help, label, values)
        cloud = self.cloud and with_points(self.cloud, self.encoding, self.known.genes, self.shown)
        return Measurements(self.trials, figures, plots, cloud)

    def _figures(self, distance: NDArray[Any], gains: FloatMatrix) -> dict[str, KeyFigure]:
        subject, figures = self.harness.subject, {}
        beat = "dominate" if self.evaluator.problem.objectives else "are fitter than"
        if "probability" in subject.values:
            parameter = subject.component.parameters["probability"]
            declared = subject.resolved("probability", self.harness.run)
            if isinstance(declared, int | float):
                help_ = parameter.help or "The operator's `probability`."
                figures["declared"] = KeyFigure("Declared probability", declared, help_, "share")
        return figures | {
            "changed": KeyFigure(
                "Matings that cross" if self.crossing else "Children changed",
                ratio(self.changed_trials, self.trials),
                "This counts the trials that give a genotype which is not a parent's.",
                "share",
            ),
            "genes": KeyFigure(
                "Genes changed",
                ratio(self.changes.sum(), self.chances.sum()),
                "The mean of the change rates per position.",
                "share",
            ),
            "distance": KeyFigure(
                "Mean distance",
                ratio(distance.sum(dtype=float), len(distance)),
                f"It is measured from the nearest parent, as {self.encoding.distance_label}.",
            ),
            "improved": KeyFigure(
                "Improvements",
                ratio(((gains > 0).any(axis=1) & (gains >= 0).all(axis=1)).sum(), len(gains)),
                f"This is the share of changed children that {beat} their parents.",
                "share",
            ),
        }

    def _positions(self) -> Figure:
        help_ = "How often a child differs here from the parent that it began as a copy of."
        if self.exchanging:
            help_ += " Only matings whose parents differ at the position count."
        rates = self.changes / np.where(self.chances, self.chances, np.nan)
        bars = Bars(0, np.arange(len(rates), dtype=float), rates)
        return Figure("Change rate per position", help_, Axis("position"), Axis("rate"), [bars])

    def _strength(self, clones: Ints, distance: NDArray[Any]) -> Figure:
        counts = np.bincount(clones)
        numbers = np.flatnonzero(counts)
        return Figure(
            "Strength against clone number",
            "A multiset operator treats the k-th copy of a genotype differently from the first.",
            Axis("clone number"),
            Axis("distance"),
            [
                Line(
                    0,
                    numbers.astype(float),
                    np.bincount(clones, distance)[numbers] / counts[numbers],
                )
            ],
        )


def _count_trials(numbers: Ints) -> int:
    """Count the different values among trial numbers, which never fall."""
    return int(np.count_nonzero(np.diff(numbers, prepend=-1)))


def _edges_kept(children: IntMatrix, places: IntMatrix, origin: Ints, partner: Ints) -> Ints:
    """Count the edges of each closed tour that a parent has, in either direction."""
    length = children.shape[1]
    kept = np.zeros(children.shape, bool)
    for parent in (origin,) if np.array_equal(origin, partner) else (origin, partner):
        place = places.take(children + length * parent[:, np.newaxis])
        step = np.abs(place - np.roll(place, 1, axis=1))
        kept |= (step == 1) | (step == length - 1)
    counts: Ints = kept.sum(axis=1, dtype=np.int32)
    return counts
