"""What a crossover or a mutation does to its parents, over many trials."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bench.differences import differing, distance_label, distances, edges_kept
from engine.bench.evaluator import Evaluator
from engine.bench.harness import Harness, Outcome
from engine.bench.measurements import Chart, KeyFigure, Measurements, histogram, ratio
from engine.bench.rounds import LogField
from engine.bench.tallies.cloud import Terrain
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.encodings.bits import Bits
from engine.encodings.permutation import Permutation
from engine.support.errors import InputError

_EVALUATED_CHILDREN = 10_000
CLOUD_CHILDREN = 2000
_CLOUD_WORDS = 1 << 20


class VariationTally:
    def __init__(self, harness: Harness, evaluator: Evaluator) -> None:
        self.harness, self.evaluator = harness, evaluator
        self.encoding, self.known = harness.sample.encoding, harness.sample.known
        self.crossing = harness.subject.role == "crossover"
        if self.crossing and len(self.known) < 2:
            raise InputError("Crossover needs two different parents.")
        self.trials = self.changed_trials = 0
        self.changes, self.chances = np.zeros((2, self.encoding.length), np.int64)
        self.distances: list[NDArray[Any]] = []
        self.clones: list[Ints] = []
        self.edges: list[Ints] = []
        self.gains: Floats = np.zeros(0)
        self.cloud = self.known.genes[:0]
        evaluator.scores(self.known.genes[:1])  # to learn its pace
        self.terrain = Terrain.of(evaluator, self.known.genes[0])

    @cached_property
    def places(self) -> IntMatrix:
        """For permutations, where each parent holds each gene."""
        return np.argsort(self.known.genes, axis=1).astype(np.int32)

    def add(self, outcome: Outcome) -> None:
        genes, log = outcome.genes, outcome.log
        if self.crossing:  # a genotype that meets itself says nothing about the operator
            mixed = log[:, LogField.ORIGIN] != log[:, LogField.PARTNER]
            genes, log = (genes, log) if mixed.all() else (genes[mixed], log[mixed])
        origin, partner = log[:, LogField.ORIGIN], log[:, LogField.PARTNER]
        own = self.known.genes.take(origin, axis=0)
        distance = distances(self.encoding, genes, own)
        self.changes += differing(self.encoding, genes, own).sum(axis=0, dtype=np.int32)
        self.chances += len(genes)
        if self.crossing:
            other = self.known.genes.take(partner, axis=0)
            distance = np.minimum(distance, distances(self.encoding, genes, other))
            if isinstance(self.encoding, Bits):
                unlike = differing(self.encoding, own, other).sum(axis=0, dtype=np.int32)
                self.chances += unlike - len(genes)
        self.trials += _count_trials(log[:, LogField.TRIAL])
        self.changed_trials += _count_trials(log[distance > 0, LogField.TRIAL])
        self.distances.append(distance)
        self.clones.append(log[:, LogField.CLONE].copy())
        if isinstance(self.encoding, Permutation):
            self.edges.append(edges_kept(genes, self.places, origin, partner))
        fresh = np.flatnonzero(distance > 0)
        room = min(CLOUD_CHILDREN, _CLOUD_WORDS // self.encoding.words) - len(self.cloud)
        self.cloud = np.concatenate((self.cloud, genes[fresh[:room]]))
        fresh = fresh[: min(_EVALUATED_CHILDREN - len(self.gains), self.evaluator.affordable)]
        self._evaluate(genes[fresh], origin[fresh], partner[fresh])

    def _evaluate(self, genes: IntMatrix, origin: Ints, partner: Ints) -> None:
        better = np.maximum(self.known.score[origin], self.known.score[partner])
        with np.errstate(invalid="ignore"):
            self.gains = np.concatenate((self.gains, self.evaluator.scores(genes) - better))

    def measurements(self) -> Measurements:
        distance, gains = np.concatenate(self.distances), self.gains
        charts = {
            "positions": self._positions(),
            "distance": histogram(
                f"Distance from the {'nearer ' if self.crossing else ''}parent",
                "Shares of the children. The bar at 0 includes those that are copies of a parent.",
                distance_label(self.encoding),
                distance,
            ),
            "fitness": histogram(
                "Fitness change",
                f"Of the first {len(gains):,} children that changed, before any repair.",
                f"child − {'better ' if self.crossing else ''}parent",
                self.evaluator.problem.sign * gains + 0.0,
            ),
        }
        figures = self._figures(distance, gains)
        if self.edges:
            kept = np.concatenate(self.edges)
            help_ = "Edges of the child's closed tour that a parent has, in either direction."
            charts["edges"] = histogram("Edges kept", help_, "edges", kept)
            share = ratio(kept.sum(dtype=float), len(kept) * self.encoding.length)
            figures["edges"] = KeyFigure("Edges kept", share, help_, "share")
        clones = np.concatenate(self.clones)
        if clones.max(initial=1) > 1:
            charts["clones"] = self._strength(clones, distance)
        cloud = self.terrain.cloud(self.known.genes, self.cloud) if self.terrain else None
        return Measurements(self.trials, figures, charts, cloud)

    def _figures(self, distance: NDArray[Any], gains: Floats) -> dict[str, KeyFigure]:
        subject, figures = self.harness.subject, {}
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
                "Trials that give a genotype which is not a parent's.",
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
                f"From the nearest parent: {distance_label(self.encoding)}.",
            ),
            "improved": KeyFigure(
                "Improvements",
                ratio((gains > 0).sum(), len(gains)),
                "Changed children that are fitter than every parent of theirs.",
                "share",
            ),
        }

    def _positions(self) -> Chart:
        help_ = "How often a child differs here from the parent that it began as a copy of."
        if self.crossing and isinstance(self.encoding, Bits):
            help_ += " Only matings whose parents differ at the position count."
        rates = self.changes / np.where(self.chances, self.chances, np.nan)
        positions = np.arange(self.encoding.length)
        return Chart(
            "Change rate per position",
            help_,
            x_label="position",
            y_label="rate",
            x=positions,
            y=rates,
        )

    def _strength(self, clones: Ints, distance: NDArray[Any]) -> Chart:
        counts = np.bincount(clones)
        numbers = np.flatnonzero(counts)
        return Chart(
            "Strength against clone number",
            "A multiset operator treats the k-th copy of a genotype differently from the first.",
            x_label="clone number",
            y_label="distance",
            x=numbers,
            y=np.bincount(clones, distance)[numbers] / counts[numbers],
            style="line",
        )


def _count_trials(numbers: Ints) -> int:
    """The different values among trial numbers, which never fall."""
    return int(np.count_nonzero(np.diff(numbers, prepend=-1)))
