"""Children are mutated, repaired, rejected or improved by a local search."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.encoding import Flags
from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Fate, Figure
from engine.playback.tables import Entry
from engine.support import wording
from engine.support.wording import count, listing, noun_for


@dataclass(eq=False)
class Mutation(Event):
    """A row's genes change where it stands."""

    before: Entry
    after: Entry
    clone: int = 0
    """The child's number among equal children, if the operator uses that."""

    kind = "mutation"

    @property
    def changed(self) -> Flags:
        return self.scene.encoding.differing(self.before.genes, self.after.genes)

    @property
    def noun(self) -> str:
        """The word for what `changed` counts."""
        return self.scene.encoding.gene_noun

    @property
    def positions(self) -> list[int]:
        return list(map(int, np.flatnonzero(self.changed)))

    @property
    def title(self) -> str:
        return f"{self.after.label}: {self._what()}"

    @property
    def text(self) -> str:
        clone = f", clone {self.clone} of its genotype," * (self.clone > 0)
        lost_fitness = self.before.is_evaluated and not self.after.is_evaluated
        return (
            f"{self.after.label}{clone} mutates: {self._what()}{self._values()}."
            + f" Its old fitness, {self.scene.fitness(self.before)}, no longer holds."
            * lost_fitness
        )

    @property
    def figure(self) -> Figure:
        strip, changed = self.scene.strip, self.changed
        amount = count(int(changed.sum()), self.noun)
        return self.scene.figure(
            ("before", [strip(self.before)]),
            ("after", [strip(self.after, f"{amount} changed", changed=changed)]),
        )

    def marks(self, entry: Entry) -> dict[str, Any]:
        return {"changed": self.changed}

    def facts(self) -> dict[str, Any]:
        return {"positions": self.positions} | ({"clone": self.clone} if self.clone else {})

    def _what(self) -> str:
        positions, noun = self.positions, self.noun
        if not positions:
            return f"no {noun} ends up different"
        verb = "flip" if self.scene.encoding.genes_per_word > 1 else "change"
        amount, names = len(positions), self.scene.encoding.names
        genes = f"{noun_for(amount, noun)} {listing(positions)}"
        if names:
            genes = listing(names[position] for position in positions)
        return f"{genes} {noun_for(amount, verb + 's', verb)}"

    def _values(self) -> str:
        encoding, positions = self.scene.encoding, self.positions
        old, new = (encoding.short_text(entry.genes) for entry in self.entries)
        # A short string of bits is easier to read whole.
        if len(positions) == 1 and encoding.is_aligned and (encoding.separator or not old):
            before, after = (encoding.gene_texts(e.genes, 6)[positions[0]] for e in self.entries)
            if encoding.names and before != after:
                return f" from {before} to {after}"
            values = [float(encoding.unpack(entry.genes)[positions[0]]) for entry in self.entries]
            return " from {} to {}".format(*wording.told_apart(*values))
        return f", so {old} becomes {new}" if old != new else ""


class Repair(Mutation):
    kind = "repair"

    @property
    def text(self) -> str:
        old, new = (self.scene.problem.phenotype(entry.genes) for entry in self.entries)
        effect = f" Before: {old}. After: {new}." * bool(old)
        return f"{self.after.label} is repaired: {self._what()}{self._values()}.{effect}"


@dataclass(eq=False)
class Improvement(Mutation):
    """A child's local search."""

    evaluations: int = 0

    kind = "improvement"

    @property
    def changed(self) -> Flags:
        """A search may move most cities of a tour, so only its new edges are marked."""
        return ~self.scene.encoding.shared_traits(self.after.genes, self.before.genes)

    @property
    def noun(self) -> str:
        return self.scene.encoding.trait_noun

    @property
    def title(self) -> str:
        return f"{self.phase.name} {self._what()}"

    @property
    def text(self) -> str:
        fitness = f" Its fitness is {self.scene.fitness(self.after)}." * self.after.is_evaluated
        cost = f" That took {count(self.evaluations, 'evaluation')}." * (self.evaluations > 0)
        if self.phase.stage == Stage.REPAIR:
            cost = f" It tried {count(self.evaluations, 'genotype')}, counting the child itself."
        return f"{self.title}{self._values()}.{fitness}{cost}"

    @property
    def lines(self) -> tuple[str, ...]:
        if self.phase.stage == Stage.REPAIR:
            return ("repair",)
        return (self.kind, "trials") if self.evaluations else (self.kind,)

    def _what(self) -> str:
        amount, label = len(self.positions), self.after.label
        return f"changes {count(amount, self.noun)} of {label}" if amount else f"keeps {label}"

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"evaluations": self.evaluations}


@dataclass(eq=False)
class Rejection(Event):
    child: Entry

    kind = "rejection"

    @property
    def title(self) -> str:
        return f"{self.child.label} is rejected"

    @property
    def text(self) -> str:
        meaning = self.scene.problem.phenotype(self.child.genes)
        return (
            f"{self.scene.name(self.child)} breaks a constraint{f' ({meaning})' * bool(meaning)}. "
            "It is rejected without an evaluation, and another child will be bred in its place."
        )

    @property
    def figure(self) -> Figure:
        strip = self.scene.strip(self.child, "infeasible", verdict=Fate.LOSES)
        return self.scene.figure(("rejected", [strip]))
