"""Parents become children, in pairs or alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.compiler.structs import Ints
from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Donor, Fate, Figure, Strip
from engine.playback.inheritance import donors_of, inherits_by_position
from engine.playback.tables import Entry
from engine.support.wording import count, listing, noun_for


@dataclass(eq=False)
class Mating(Event):
    parents: Sequence[Entry]
    """Two places in the mating pool. The source of each is its row of the parents."""
    children: Sequence[Entry]
    crossed: bool = True
    cuts: Sequence[int] = ()
    number: int = 1
    """The number of this mating, since a multiset crossover mates a pair several times."""
    discarded: Sequence[Entry] = ()
    """Children that were made and not kept."""
    about: Entry | None = None
    """The child that the text describes, if that is not simply the first."""
    evaluations: int = 0
    """What the crossover's own work counts as."""

    kind = "mating"

    def side_of(self, child: Entry) -> int:
        """The number of the parent that a child began as."""
        return int(child.genes is not (*self.children, *self.discarded)[0].genes)

    def donors(self, child: Entry) -> Ints:
        """The `Donor` of each gene of one of its children, or of each edge of a tour."""
        encoding, parents = self.scene.encoding, [parent.genes for parent in self.parents]
        side = self.side_of(child)
        if not self.crossed:
            return np.full(encoding.length, side)
        return donors_of(encoding, parents, child.genes, self.cuts, side)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return *self.parents, *self.children

    @property
    def title(self) -> str:
        first, second = (parent.label for parent in self.parents)
        if not self.crossed:
            return f"{first} and {second} are not crossed"
        return f"{first} × {second}" + f", cut at {listing(self.cuts)}" * bool(self.cuts)

    @property
    def text(self) -> str:
        scene, kept = self.scene, len(self.children)
        pair = listing(scene.name(parent) for parent in self.parents)
        children = listing(scene.name(child) for child in self.children)
        spare = " The other child is not needed." * bool(self.discarded)
        if not self.crossed:
            chance = scene.setup["crossover"].get("probability")
            odds = f" (the chance was {chance:g})" if isinstance(chance, float) else ""
            labels = listing(child.label for child in self.children)
            copied = "is an exact copy" if kept == 1 else "are exact copies"
            return f"{pair} are not crossed{odds}. {labels} {copied}, of known fitness.{spare}"
        how = f"are crossed ({scene.operator('crossover')})"
        if self.cuts:
            how = f"are cut before {noun_for(len(self.cuts), 'position')} {listing(self.cuts)}"
        again = f" in their mating number {self.number}" * (self.number > 1)
        made = f"The {noun_for(kept, 'child is', 'children are')} {children}"
        cost = f" The work counts as {count(self.evaluations, 'evaluation')}."
        cost *= self.evaluations > 0
        return f"{pair} {how}{again}. {made}.{self._inheritance()}{spare}{cost}"

    @property
    def figure(self) -> Figure:
        scene, length = self.scene, self.scene.encoding.length
        parents = [
            scene.strip(
                parent,
                f"from {parent.sources[0].label}" if parent.sources else "",
                donors=np.full(length, side),
                cuts=self.cuts,
            )
            for side, parent in enumerate(self.parents)
        ]
        children = [self._child_strip(child) for child in (*self.children, *self.discarded)]
        return scene.figure(("pair", parents), ("children", children))

    @property
    def lines(self) -> tuple[str, ...]:
        return ("cross" if self.crossed else "copy",)

    def marks(self, entry: Entry) -> dict[str, Any]:
        return {"donors": self.donors(entry), "cuts": self.cuts}

    def facts(self) -> dict[str, Any]:
        return {"crossed": self.crossed, "cuts": list(self.cuts), "mating": self.number}

    def _child_strip(self, child: Entry) -> Strip:
        marks = self.marks(child)
        if child in self.discarded:
            return self.scene.strip(child, "not kept", verdict=Fate.LOSES, **marks)
        *_, legend = self._trait_words
        remarks = "this one" * (child is self.about), legend * (Donor.NEITHER in marks["donors"])
        return self.scene.strip(child, "; ".join(filter(None, remarks)), **marks)

    def _inheritance(self) -> str:
        if self.parents[0].equals(self.parents[1]):
            same = all(child.equals(self.parents[0]) for child in self.children)
            return " The parents are equal, so nothing new comes of it." * same
        if not self.children:
            return ""
        child, (noun, from_neither, _) = self.about or self.children[0], self._trait_words
        donors = self.donors(child)[self.scene.encoding.in_use(child.genes)]
        shares = np.bincount(donors, minlength=len(Donor)).tolist()
        origins = [f"from {parent.label}" for parent in self.parents]
        origins += ["that both have", from_neither]
        parts = [(share, origin) for share, origin in zip(shares, origins, strict=True) if share]
        words = [f"{share:,} {origin}" for share, origin in parts]
        words[0] = f"{count(parts[0][0], noun)} {parts[0][1]}"
        return f" {child.label} has {listing(words)}."

    @property
    def _trait_words(self) -> tuple[str, str, str]:
        """The noun for a trait, the words for one that no parent gave, and its colour's legend."""
        encoding, noun = self.scene.encoding, self.scene.encoding.trait_noun
        if not inherits_by_position(encoding):
            return noun, "that neither has", f"green: new {noun}"
        legend = "green: moved" if encoding.is_ordering else "green: new"
        return noun, "that neither has in that position", legend


@dataclass(eq=False)
class Copying(Event):
    """A parent becomes a child without mating."""

    parent: Entry
    child: Entry

    kind = "copy"

    @property
    def title(self) -> str:
        return f"{self.parent.label} is copied to {self.child.label}"

    @property
    def text(self) -> str:
        cause = " It has no mate." * (self.phase.stage == Stage.CROSSOVER)
        if self.phase.stage >= Stage.REPAIR:
            cause = " Too few children were feasible."
        return (
            f"{self.scene.name(self.parent)} passes unchanged to the children as "
            f"{self.child.label}.{cause}"
        )
