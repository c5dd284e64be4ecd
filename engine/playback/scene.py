"""The setup and the parents of one generation, which its events need to describe themselves."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.objectives import crowding_in, ranks_in, text_of
from engine.playback.figures import Figure, Group, Strip, Tally
from engine.playback.tables import Entry, Place, by_genotype, individuals_in
from engine.plugins.invocation import Invocation
from engine.setups.setup import Setup
from engine.simulation.simulation import Recording
from engine.support import wording


class Scene:
    def __init__(self, setup: Setup, parents: list[Entry], generation: int) -> None:
        self.setup, self.parents, self.generation = setup, parents, generation
        self.calls: tuple[Invocation, ...] = ()
        """The calls of plug-ins in this generation."""
        self.is_mated = False
        """Whether this generation's children come from selection, crossover and mutation."""
        self.island: int | None = None
        """The island whose generation this is, if the run has islands."""
        self.problem, self.encoding = setup.problem, setup.problem.encoding
        self.objective_names = self.problem.objectives.names if self.problem.objectives else ()
        self.fitness_noun = "objectives" if self.objective_names else "fitness"
        self._objectives: dict[bytes, Floats] = {}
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

    def learn_objectives(self, recording: Recording) -> None:
        """Several objectives are never noisy, so each genotype has its own."""
        words, notes = self.encoding.words, recording.notes
        seen = recording.genotypes[notes[(notes[:, 5] >= 0) & ~np.isnan(recording.scores), 5]]
        tables = [(seen[:, :words], seen[:, words:].view(float))]
        tables += [
            (rows.genes, rows.objectives)
            for rows in (recording.before.population, recording.before.archive)
        ]
        for genes, values in tables:
            self._objectives |= zip((row.tobytes() for row in genes), values, strict=True)

    def objectives_of(self, entries: Sequence[Entry]) -> FloatMatrix:
        """A row for each of these evaluated entries."""
        rows = [self._objectives[entry.genes.tobytes()] for entry in entries]
        return np.reshape(rows, (len(entries), len(self.objective_names)))

    def front_of(self, entry: Entry) -> int:
        return int(ranks_in(np.array(entry.score)))

    def crowding_text(self, entry: Entry) -> str:
        distance = float(crowding_in(np.array(entry.score), len(self.objective_names)))
        return "∞" if distance == math.inf else wording.number(round(distance, 9), 4)

    def key(self, entry: Entry) -> float:
        """The number by which the operators compared a row. Without constraints it is the score."""
        return self.problem.ranking_key(entry.score, entry.violation)

    def compared(self, first: Entry, second: Entry) -> int:
        """1 if the first row is better, -1 if it is worse, and 0 if neither dominates the other."""
        own, other = np.array(self.key(first)), np.array(self.key(second))
        if self.objective_names and not (first.violation or second.violation):
            own, other = self.problem.sign * self.objectives_of([first, second])
        return int((own > other).any()) - int((own < other).any())

    def ranking_rule(self, first: Entry, second: Entry) -> str:
        """A sentence, after a space, on how two rows compare if either breaks a constraint."""
        constraints = self.problem.constraints
        if not constraints or not (first.violation or second.violation):
            return self._rule_of_fronts(first, second) if self.objective_names else ""
        if constraints.handling == "penalty":
            return f" Each unit of violation counts as {constraints.penalty:g} of fitness lost."
        if first.violation and second.violation:
            return " Of two infeasible rows, the one with the smaller violation is the better."
        return " A feasible row is better than an infeasible one, whatever their fitness."

    def _rule_of_fronts(self, first: Entry, second: Entry) -> str:
        one, other = self.front_of(first), self.front_of(second)
        if one != other:
            return (
                f" {first.label} is in front {one} and {second.label} in front {other}, and the "
                "lower front is the better."
            )
        if first.score == second.score:
            return f" Both are in front {one}, with crowding distance {self.crowding_text(first)}."
        return (
            f" Both are in front {one}, so the larger crowding distance is the better: "
            f"{self.crowding_text(first)} against {self.crowding_text(second)}."
        )

    def rank(self, parent: Entry) -> int:
        return 1 + len(self.parents) - bisect_right(self._rising_keys, self.key(parent))

    def parent_like(self, genes: Ints) -> Entry | None:
        return self._parents_by_genotype.get(genes.tobytes())

    def fitness(self, entry: Entry) -> str:
        """The fitness for a sentence, with any violation."""
        return _with_violation(self._value(entry, 4), entry)

    def standing(self, entry: Entry) -> str:
        """A sentence on what selection compares a parent by."""
        if self.objective_names and not entry.violation:
            front, crowding = self.front_of(entry), self.crowding_text(entry)
            return f"It is in front {front}, with crowding distance {crowding}."
        return self.its_fitness(entry) + "."

    def with_fitness(self, entry: Entry) -> str:
        """A row's name and fitness, as the subject of a sentence."""
        return f"{self.name(entry)}, of {self.fitness_noun} {self.fitness(entry)},"

    def its_fitness(self, entry: Entry) -> str:
        verb = "are" if self.objective_names else "is"
        return f"Its {self.fitness_noun} {verb} {self.fitness(entry)}"

    def _value(self, entry: Entry, digits: int) -> str:
        """The fitness, or else the objectives with that many digits, or enough for hundreds."""
        if self.objective_names and entry.is_evaluated:
            values = self.objectives_of([entry])[0]
            return text_of(values, max(digits, 3 * bool(abs(values).max() >= 99)))
        return wording.number(self.problem.sign * entry.score)

    def marked_fitness(self, entry: Entry) -> str:
        """The same for a narrow cell, where a cross stands for the violation."""
        return "✕ " * (entry.violation > 0) + self._value(entry, 2)

    def fitness_pair(self, first: Entry, second: Entry) -> tuple[str, str]:
        if self.objective_names:
            return self.fitness(first), self.fitness(second)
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
        if entries and self.objective_names:
            first = sum(self.front_of(entry) == 1 and not entry.violation for entry in entries)
            tallies.append(Tally(f"{first:,}", "in front 1"))
        elif entries:
            best = max(entries, key=lambda entry: (-entry.violation, entry.score))
            tallies.append(Tally(self.marked_fitness(best), "best fitness"))
        return tallies

    def census_in_words(self, entries: list[Entry]) -> str:
        individuals, genotypes, *best = self.census(entries)
        amounts = f"{individuals} in {genotypes}"
        if best and self.objective_names:
            return f"{amounts}, and front 1 has {best[0].value} of the rows"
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
