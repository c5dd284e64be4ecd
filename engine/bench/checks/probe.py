"""The samples that the checks try an operator on."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.bench.bench_role import BenchRole
from engine.bench.harness import Harness
from engine.bench.roles import BENCH_ROLES
from engine.bench.sample import Sample, unscored
from engine.bench.subject import Subject
from engine.core.encoding import ENCODINGS, Encoding
from engine.core.registry import Component, all_components
from engine.simulation.state import Rows

EXAMPLE_LENGTH = 8

Fitness = tuple[Literal["max", "min"], tuple[float, ...]]

# Dealt into a pool, these end with a genotype that mates with itself.
_COPIES = (5, 3, 1, 1, 1, 1)
# The fitness values are ordinary, minimised, negative, mixed, equal, zero, and almost equal.
_LANDSCAPES: tuple[Fitness, ...] = (
    ("max", (3, 8, 1, 5, 13, 2, 7, 4, 11, 6, 9, 10)),
    ("min", (3, 8, 1, 5, 13, 2, 7, 4, 11, 6, 9, 10)),
    ("max", (-3, -8, -1, -5, -13, -2, -7, -4, -11, -6, -9, -10)),
    ("min", (-3, 8, 0, 5, -13, 8, 7, -4, 0, 6, -9, 10)),
    ("max", (4,)),
    ("max", (0,)),
    ("max", (1, 1, 1 + 1e-9)),
)


def fitting_encodings(component: Component, preferred: Sequence[Encoding]) -> list[Encoding]:
    """The preferred encodings that an operator takes, and then an example of each kind."""
    all_components(component.role)  # this imports every encoding, and so registers it
    kinds = sorted(ENCODINGS.values(), key=lambda kind: kind.name)
    examples = (kind.example(EXAMPLE_LENGTH) for kind in kinds if not inspect.isabstract(kind))
    return [each for each in (*preferred, *examples) if component.fits(each)]


@dataclass(frozen=True)
class Probe:
    """What every check of one operator shares."""

    subject: Subject
    encoding: Encoding
    """Only its kind and its bounds are used, since each check chooses a length."""
    seed: int
    cancelled: Callable[[], bool]

    def harness(self, sample: Sample, seed: int = 0) -> Harness:
        return Harness(self.role, self.subject, sample, self.seed + seed, self.cancelled)

    def rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    @property
    def role(self) -> BenchRole:
        return BENCH_ROLES[self.subject.role]

    @property
    def owns_probability(self) -> bool:
        """Whether the function tosses its own coins, so that its stage tosses none."""
        return "probability" in self.subject.own_parameters

    def at(self, probability: float) -> "Probe":
        return replace(self, subject=self.subject.changed(probability=probability))

    def accepts(self, probability: float) -> bool:
        parameter = self.subject.component.parameters.get("probability")
        if not self.role.varies or parameter is None or parameter.type is not float:
            return False
        return (parameter.low or 0) <= probability <= (parameter.high or 1)

    @property
    def eager(self) -> "Probe":
        """The same probe with a probability at which the operator often acts."""
        probability = 0.5 if self.owns_probability else 1.0
        return self.at(probability) if self.accepts(probability) else self

    @property
    def unfixed(self) -> "Probe":
        """The same probe without fixed genes, which would hide some of an operator's changes."""
        is_fixed = np.equal(*self.encoding.bounds).any()
        return replace(self, encoding=self.encoding.example(EXAMPLE_LENGTH)) if is_fixed else self

    def samples(self, length: int) -> Iterator[Sample]:
        """Ordinary samples come first, and then those on which operators tend to break."""
        encoding, rng = self.encoding.resized(length), self.rng(length)
        nobody = unscored(encoding.random(0, rng))

        def drawn(copies: tuple[int, ...]) -> Rows:
            return unscored(encoding.random(len(copies), rng), copies)

        if self.role.follows_fitness:
            sample = Sample(encoding, drawn(self.role.copies), nobody)
            yield sample.scored(rng.normal(size=len(sample.known)))
        if self.role.varies:
            extremes = unscored(
                np.vstack((encoding.extremes(), encoding.random(2, rng))), (3, 1, 1, 1)
            )
            for parents in (drawn(_COPIES), drawn(_COPIES), drawn(_COPIES), extremes):
                sample = Sample(encoding, parents, nobody)
                yield sample.scored(np.zeros(len(sample.known)))
            return
        shapes: list[tuple[Fitness, tuple[int, ...], str]]
        shapes = [(landscape, _COPIES, "multiset") for landscape in _LANDSCAPES]
        shapes += [(_LANDSCAPES[0], copies, "multiset") for copies in ((1,), (6,), (1, 1))]
        shapes += [(_LANDSCAPES[1], copies, "simple") for copies in (_COPIES, (1,))]
        if self.role.changes_copies:
            shapes += [(_LANDSCAPES[0], (5000, 300, 40, 9, 1), "multiset")]
        for (goal, fitness), copies, kind in shapes:
            children = drawn(copies) if self.role.takes_children else nobody
            sample = Sample(encoding, drawn(copies), children, goal, kind)
            scores = np.resize(np.array(fitness, float), len(sample.known))
            yield sample.scored(scores if goal == "max" else -scores)
