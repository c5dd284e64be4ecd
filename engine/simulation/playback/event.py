"""What all events share. Their words and figures are made only when someone asks for them."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from engine.core.structs import Ints
from engine.simulation import wording
from engine.simulation.playback.figures import Figure, Group, Strip
from engine.simulation.playback.tables import Entry, Place, by_genotype
from engine.simulation.setup import Setup


class StageName(StrEnum):
    """The parents, then each stage of the loop."""

    PARENTS = auto()
    SELECTION = auto()
    CROSSOVER = auto()
    MUTATION = auto()
    REPAIR = auto()
    EVALUATION = auto()
    REPLACEMENT = auto()
    RESCALING = auto()
    EXTINCTION = auto()


class Scene:
    """What the events of one generation need to know to describe themselves."""

    def __init__(self, setup: Setup, parents: list[Entry], generation: int = 1) -> None:
        self.setup, self.parents, self.generation = setup, parents, generation
        self.problem, self.encoding = setup.problem, setup.problem.encoding
        self.merging: bool = setup["population.kind"] == "multiset"
        self.offspring = Place.OFFSPRING if self.merging else Place.CHILDREN
        """The table of the children that are evaluated and compete."""

    @cached_property
    def _parents_by_genotype(self) -> dict[bytes, Entry]:
        return by_genotype(self.parents)

    @cached_property
    def parent_copies(self) -> Ints:
        return np.array([parent.copies for parent in self.parents])

    @cached_property
    def _rising_scores(self) -> list[float]:
        return sorted(parent.score for parent in self.parents)

    def rank(self, parent: Entry) -> int:
        return 1 + len(self.parents) - bisect_right(self._rising_scores, parent.score)

    def parent_like(self, genes: Ints) -> Entry | None:
        return self._parents_by_genotype.get(genes.tobytes())

    def fitness(self, entry: Entry) -> str:
        return wording.number(self.problem.sign * entry.score)

    def fitness_pair(self, first: Entry, second: Entry) -> tuple[str, str]:
        return wording.told_apart(self.problem.sign * first.score, self.problem.sign * second.score)

    def name(self, entry: Entry) -> str:
        """Its label, with its genotype if that is short."""
        genotype = wording.genotype(self.encoding, entry.genes)
        return f"{entry.label} ({genotype.strip('[]')})" if genotype else entry.label

    def operator(self, role: str) -> str:
        return str(self.setup[f"{role}.name"])

    def counts_copies(self, place: Place) -> bool:
        return self.merging and place not in (Place.POOL, Place.CHILDREN)

    def strip(self, entry: Entry, remark: str = "", **marks: Any) -> Strip:
        copies = str(entry.copies) if self.counts_copies(entry.place) else ""
        return replace(
            Strip(entry.label, entry.genes, copies, self.fitness(entry), remark), **marks
        )

    def figure(self, *groups: tuple[str, list[Strip]], **parts: Any) -> Figure:
        shown = [Group(caption, strips) for caption, strips in groups if strips]
        return Figure(self.encoding, shown, **parts)


@dataclass(eq=False)
class Phase:
    """One pass through a stage. Breeding passes again if children were rejected."""

    scene: Scene
    stage: StageName
    round: int = 1
    newborn: int = 0
    """The first row of the children that this round breeds."""
    at_start: dict[Place, list[Entry]] = field(default_factory=dict)
    at_end: dict[Place, list[Entry]] = field(default_factory=dict)
    """The tables that the stage reads and writes."""
    events: list["Event"] = field(default_factory=list)

    @property
    def title(self) -> str:
        checking = self.stage == StageName.REPAIR and not self.scene.problem.repair
        name = "Rejection" if checking else self.stage.capitalize()
        return name + f", round {self.round}" * (self.round > 1)


@dataclass(eq=False)
class Event:
    phase: Phase = field(repr=False)
    index: int = field(default=0, init=False)
    changes: int = field(default=0, init=False)
    """How many changes the tables have had once it is over."""

    kind: ClassVar[str]

    @property
    def stage(self) -> StageName:
        return self.phase.stage

    @property
    def scene(self) -> Scene:
        return self.phase.scene

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The rows that it concerns."""
        return ()

    @property
    def title(self) -> str:
        """A few words, for a list."""
        raise NotImplementedError

    @property
    def text(self) -> str:
        """What happened and why, with its numbers. It is plain text."""
        raise NotImplementedError

    @property
    def figure(self) -> Figure:
        return self.scene.figure(("", [self.scene.strip(entry) for entry in self.entries]))

    @property
    def lines(self) -> tuple[str, ...]:
        """The keys of the lines of pseudocode that it carries out."""
        return (self.kind,)

    def marks(self, entry: Entry) -> dict[str, Any]:
        """How a row that it made is marked in a table, as fields of a `Strip`."""
        return {}

    def facts(self) -> dict[str, Any]:
        """Its own numbers, for JSON."""
        return {}


@dataclass(eq=False, slots=True)
class Insert:
    """The outcome of inserting a genotype in a table."""

    genes: Ints
    before: Entry | None
    """The row that took the copies, or None if a new one was made."""
    after: Entry
    merging: bool

    @property
    def is_near(self) -> bool:
        """Whether it joined a row of another genotype, within the radius."""
        return self.before is not None and self.before.genes.tobytes() != self.genes.tobytes()

    @property
    def outcome(self) -> str:
        if self.before is None:
            return f"new row {self.after.label}"
        return f"{self.after.label} ×{self.after.copies}"

    @property
    def line(self) -> str:
        return "new row" if self.before is None else "same row"

    def told(self, scene: Scene) -> str:
        before, after = self.before, self.after
        if before is None:
            if not self.merging:
                return f"It becomes row {after.label}."
            return (
                f"No row there has its genotype, so it starts row {after.label} with "
                f"{wording.copies(after.copies)}."
            )
        growth = f"go from {before.copies} to {after.copies}"
        if not self.is_near:
            return f"Row {after.label} has its genotype already, so that row's copies {growth}."
        fate = "keeps its own" if after.equals(before) else "takes the fitter"
        return (
            f"It lies within the radius {scene.setup['population.radius']:g} of row {after.label}, "
            f"whose copies {growth}. The row {fate} genotype."
        )

    def group(self, scene: Scene, table: str) -> tuple[str, list[Strip]]:
        before, after = self.before, self.after
        if before is None:
            return table, [scene.strip(after, "inserted: a new row")]
        remark = "near enough: same row" if self.is_near else "found: same row"
        counts = wording.change(before.copies, after.copies)
        return table, [scene.strip(after, remark, copies=counts)]
