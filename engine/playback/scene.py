"""The setup and the parents of one generation, which its events need to describe themselves."""

from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.compiler.structs import Ints
from engine.playback.figures import Figure, Group, Strip, Tally
from engine.playback.tables import Entry, Place, by_genotype, individuals_in
from engine.plugins.invocation import Invocation
from engine.setups.setup import Setup
from engine.support import wording


class Scene:
    def __init__(self, setup: Setup, parents: list[Entry], generation: int) -> None:
        self.setup, self.parents, self.generation = setup, parents, generation
        self.calls: tuple[Invocation, ...] = ()
        """The calls of plug-ins in this generation."""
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
        """A row's label, with its genotype if that is short."""
        genotype = self.encoding.short_text(entry.genes)
        return f"{entry.label} ({genotype.strip('[]')})" if genotype else entry.label

    def operator(self, role: str) -> str:
        return str(self.setup[f"{role}.name"])

    def counts_copies(self, place: Place) -> bool:
        return self.merging and place not in (Place.POOL, Place.CHILDREN)

    def census(self, entries: list[Entry]) -> list[Tally]:
        """The individuals, the genotypes and, unless there is none, the best fitness."""
        genotypes = len({entry.genes.tobytes() for entry in entries})
        tallies = [Tally.of(individuals_in(entries), "individual"), Tally.of(genotypes, "genotype")]
        if entries:
            best = max(entries, key=lambda entry: entry.score)
            tallies.append(Tally(self.fitness(best), "best fitness"))
        return tallies

    def census_in_words(self, entries: list[Entry]) -> str:
        individuals, genotypes, *best = self.census(entries)
        amounts = f"{individuals} in {genotypes}"
        return f"{amounts}, and the best fitness is {best[0].value}" if best else amounts

    def strip(self, entry: Entry, remark: str = "", **marks: Any) -> Strip:
        copies = str(entry.copies) if self.counts_copies(entry.place) else ""
        return replace(
            Strip(entry.label, entry.genes, copies, self.fitness(entry), remark), **marks
        )

    def figure(self, *groups: tuple[str, list[Strip]], **parts: Any) -> Figure:
        shown = [Group(caption, strips) for caption, strips in groups if strips]
        return Figure(self.encoding, shown, **parts)
