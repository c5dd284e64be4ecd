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
        self.island: int | None = None
        """The island whose generation this is, if the run has islands."""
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
    def _rising_keys(self) -> list[float]:
        return sorted(map(self.key, self.parents))

    def key(self, entry: Entry) -> float:
        """The number by which the operators compared a row. Without constraints it is the score."""
        return self.problem.ranking_key(entry.score, entry.violation)

    def ranking_rule(self, first: Entry, second: Entry) -> str:
        """A sentence, after a space, on how two rows compare if either breaks a constraint."""
        constraints = self.problem.constraints
        if not constraints or not (first.violation or second.violation):
            return ""
        if constraints.handling == "penalty":
            return f" Each unit of violation counts as {constraints.penalty:g} of fitness lost."
        if first.violation and second.violation:
            return " Of two infeasible rows, the one with the smaller violation is the better."
        return " A feasible row is better than an infeasible one, whatever their fitness."

    def rank(self, parent: Entry) -> int:
        return 1 + len(self.parents) - bisect_right(self._rising_keys, self.key(parent))

    def parent_like(self, genes: Ints) -> Entry | None:
        return self._parents_by_genotype.get(genes.tobytes())

    def fitness(self, entry: Entry) -> str:
        """The fitness for a sentence, with any violation."""
        return _with_violation(wording.number(self.problem.sign * entry.score), entry)

    def marked_fitness(self, entry: Entry) -> str:
        """The same for a narrow cell, where a cross stands for the violation."""
        return "✕ " * (entry.violation > 0) + wording.number(self.problem.sign * entry.score)

    def fitness_pair(self, first: Entry, second: Entry) -> tuple[str, str]:
        sign = self.problem.sign
        one, other = wording.told_apart(sign * first.score, sign * second.score)
        return _with_violation(one, first), _with_violation(other, second)

    def name(self, entry: Entry) -> str:
        """A row's label, with its genotype if that is short."""
        genotype = self.encoding.short_text(entry.genes)
        return f"{entry.label} ({genotype.strip('[]')})" if genotype else entry.label

    def operator(self, role: str) -> str:
        return str(self.setup[f"{role}.name"])

    def counts_copies(self, place: Place) -> bool:
        return self.merging and place not in (Place.POOL, Place.CHILDREN, Place.IMMIGRANTS)

    def census(self, entries: list[Entry]) -> list[Tally]:
        """The individuals, the genotypes and, unless there is none, the best fitness."""
        genotypes = len({entry.genes.tobytes() for entry in entries})
        tallies = [Tally.of(individuals_in(entries), "individual"), Tally.of(genotypes, "genotype")]
        if entries:
            best = max(entries, key=lambda entry: (-entry.violation, entry.score))
            tallies.append(Tally(self.marked_fitness(best), "best fitness"))
        return tallies

    def census_in_words(self, entries: list[Entry]) -> str:
        individuals, genotypes, *best = self.census(entries)
        amounts = f"{individuals} in {genotypes}"
        return f"{amounts}, and the best fitness is {best[0].value}" if best else amounts

    def strip(self, entry: Entry, remark: str = "", **marks: Any) -> Strip:
        copies = str(entry.copies) if self.counts_copies(entry.place) else ""
        return replace(
            Strip(entry.label, entry.genes, copies, self.marked_fitness(entry), remark), **marks
        )

    def figure(self, *groups: tuple[str, list[Strip]], **parts: Any) -> Figure:
        shown = [Group(caption, strips) for caption, strips in groups if strips]
        return Figure(self.encoding, shown, **parts)


def _with_violation(fitness: str, entry: Entry) -> str:
    return f"{fitness} with violation {entry.violation:.4g}" if entry.violation else fitness
