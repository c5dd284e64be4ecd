"""The events that make children: selection, crossover, mutation, repair and rejection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.bits import Bits
from engine.core.encodings.permutation import Permutation
from engine.core.structs import Ints
from engine.simulation import wording
from engine.simulation.playback.event import Event, Phase, Scene, StageName
from engine.simulation.playback.figures import Donor, Figure, Ruler, Strip, Verdict, donors_of
from engine.simulation.playback.tables import Entry, Place
from engine.simulation.setup import Setup
from engine.simulation.wording import count, listing, noun_for

_ENTRANTS_DRAWN = 4


@dataclass(eq=False)
class Choice(Event):
    """A parent joins the mating pool."""

    winner: Entry
    chosen: Entry
    """Its place in the pool."""

    kind = "choice"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.winner, self.chosen

    @property
    def title(self) -> str:
        return f"{self.winner.label} is chosen"

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        held = f", with {wording.copies(winner.copies)}" if scene.merging else ""
        return (
            f"Selection ({scene.operator('selection')}) picks {scene.name(winner)}: fitness "
            f"{scene.fitness(winner)}, rank {scene.rank(winner)} of {len(scene.parents):,}{held}. "
            f"It joins the mating pool as {self.chosen.label}."
        )

    @property
    def figure(self) -> Figure:
        strip = self.scene.strip
        return self.scene.figure(
            ("chosen", [strip(self.winner, verdict=Verdict.WINS)]),
            ("mating pool", [strip(self.chosen)]),
        )


@dataclass(eq=False)
class Tournament(Choice):
    """A choice among individuals that were drawn by index."""

    indexes: Sequence[int]
    entrants: Sequence[Entry]

    kind = "tournament"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return *self.entrants, self.chosen

    @property
    def title(self) -> str:
        if len(self.entrants) == 1:
            return f"{self.winner.label} is drawn"
        return f"{listing(entrant.label for entrant in self.entrants)}: {self.winner.label} wins"

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        amount, rows = len(self.indexes), listing(entrant.label for entrant in self.entrants)
        drawn = f"{noun_for(amount, 'index', 'indexes')} {listing(self.indexes)}"
        rivals = [entrant for entrant in self.entrants if entrant.row != winner.row]
        if rivals:
            best = max(rivals, key=lambda rival: rival.score)
            own, other = scene.fitness_pair(winner, best)
            result = f"has fitness {own} against {other}"
            if best.score > winner.score:
                result = f"is lucky, with a fitness of {own} against {other}"
            elif best.score == winner.score:
                result = f"ties at fitness {own}"
                result += " and was drawn first" * self._is_first_of_the_best()
        else:
            result = f"has no rival{' but itself' * (len(self.entrants) > 1)}"
        return (
            f"The random {drawn} {noun_for(amount, 'falls', 'fall')} in {rows}. The winner, "
            f"{scene.name(winner)}, {result}. It joins the mating pool as {self.chosen.label}."
        )

    @property
    def figure(self) -> Figure:
        scene, rows = self.scene, [entrant.row for entrant in self.entrants]
        won = rows.index(self.winner.row) if self.winner.row in rows else 0
        others = [draw for draw in range(len(rows)) if draw != won]
        strips = [
            scene.strip(
                self.entrants[draw],
                f"index {self.indexes[draw]}"
                + f": wins, becomes {self.chosen.label}" * (draw == won),
                verdict=Verdict.WINS if draw == won else Verdict.LOSES,
            )
            for draw in sorted([won, *others[: _ENTRANTS_DRAWN - 1]])
        ]
        caption = (
            "entrants" if len(strips) == len(rows) else f"{len(strips)} of {len(rows)} entrants"
        )
        ruler = Ruler(Place.PARENTS, scene.parent_copies, self.indexes)
        return scene.figure((caption, strips), ruler=ruler)

    def facts(self) -> dict[str, Any]:
        return {"indexes": list(self.indexes), "winner": self.winner.label}

    def _is_first_of_the_best(self) -> bool:
        return max(self.entrants, key=lambda entrant: entrant.score).row == self.winner.row


@dataclass(eq=False)
class Mating(Event):
    parents: Sequence[Entry]
    """Two places in the mating pool. The source of each is its row of the parents."""
    children: Sequence[Entry]
    crossed: bool = True
    cuts: Sequence[int] = ()
    number: int = 1
    """Which mating of this pair it is, in a multiset crossover."""
    discarded: Sequence[Entry] = ()
    """Children that were made and not kept."""

    kind = "mating"

    def donors(self, child: Entry) -> Ints:
        """The `Donor` of each gene of one of its children."""
        encoding, parents = self.scene.encoding, [parent.genes for parent in self.parents]
        side = int(child.genes is not (*self.children, *self.discarded)[0].genes)
        if self.crossed:
            return donors_of(encoding, parents, child.genes, self.cuts, side)
        return np.full(encoding.length, side)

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
        return f"{pair} {how}{again}. {made}.{self._inheritance()}{spare}"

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
            return self.scene.strip(child, "not kept", verdict=Verdict.LOSES, **marks)
        legend = "green: moved" if isinstance(self.scene.encoding, Permutation) else "green: new"
        return self.scene.strip(child, legend * (Donor.NEITHER in marks["donors"]), **marks)

    def _inheritance(self) -> str:
        if self.parents[0].equals(self.parents[1]):
            same = all(child.equals(self.parents[0]) for child in self.children)
            return " The parents are equal, so nothing new comes of it." * same
        if not self.children:
            return ""
        child = self.children[0]
        shares = np.bincount(self.donors(child), minlength=len(Donor)).tolist()
        origins = [f"from {parent.label}" for parent in self.parents]
        origins += ["that both have", "that neither has in that position"]
        parts = [(share, origin) for share, origin in zip(shares, origins, strict=True) if share]
        words = [f"{share:,} {origin}" for share, origin in parts]
        words[0] = f"{count(parts[0][0], gene_noun(self.scene))} {parts[0][1]}"
        return f" {child.label} has {listing(words)}."


@dataclass(eq=False)
class Mutation(Event):
    """A row's genes change where it stands."""

    before: Entry
    after: Entry
    clone: int = 0
    """Its number among equal children, if the operator asks for that."""

    kind = "mutation"

    @property
    def changed(self) -> NDArray[np.bool_]:
        unpack = self.scene.encoding.unpack
        differs: NDArray[np.bool_] = unpack(self.before.genes) != unpack(self.after.genes)
        return differs

    @property
    def positions(self) -> list[int]:
        return list(map(int, np.flatnonzero(self.changed)))

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.before, self.after

    @property
    def title(self) -> str:
        return f"{self.after.label}: {self._what()}"

    @property
    def text(self) -> str:
        clone = f", clone {self.clone} of its genotype," * (self.clone > 0)
        void = self.before.is_evaluated and not self.after.is_evaluated
        return (
            f"{self.after.label}{clone} mutates: {self._what()}{self._values()}."
            + f" Its old fitness, {self.scene.fitness(self.before)}, no longer holds." * void
        )

    @property
    def figure(self) -> Figure:
        strip, changed = self.scene.strip, self.changed
        amount = count(int(changed.sum()), gene_noun(self.scene))
        return self.scene.figure(
            ("before", [strip(self.before)]),
            ("after", [strip(self.after, f"{amount} changed", changed=changed)]),
        )

    def marks(self, entry: Entry) -> dict[str, Any]:
        return {"changed": self.changed}

    def facts(self) -> dict[str, Any]:
        return {"positions": self.positions} | ({"clone": self.clone} if self.clone else {})

    def _what(self) -> str:
        positions, noun = self.positions, gene_noun(self.scene)
        if not positions:
            return f"no {noun} ends up different"
        verb = "flip" if noun == "bit" else "change"
        amount = len(positions)
        return f"{noun_for(amount, noun)} {listing(positions)} {noun_for(amount, verb + 's', verb)}"

    def _values(self) -> str:
        encoding, positions = self.scene.encoding, self.positions
        old, new = (wording.genotype(encoding, entry.genes) for entry in self.entries)
        if len(positions) == 1 and not (old and isinstance(encoding, Bits)):
            values = [float(encoding.unpack(entry.genes)[positions[0]]) for entry in self.entries]
            return " from {} to {}".format(*wording.told_apart(*values))
        return f", so {old} becomes {new}" if old != new else ""


@dataclass(eq=False)
class Repair(Mutation):
    kind = "repair"

    @property
    def text(self) -> str:
        old, new = (self.scene.problem.phenotype(entry.genes) for entry in self.entries)
        effect = f" Before: {old}. After: {new}." * bool(old)
        return f"{self.after.label} is repaired: {self._what()}{self._values()}.{effect}"


@dataclass(eq=False)
class Rejection(Event):
    child: Entry

    kind = "rejection"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.child,)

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
        strip = self.scene.strip(self.child, "infeasible", verdict=Verdict.LOSES)
        return self.scene.figure(("rejected", [strip]))


@dataclass(eq=False)
class Copying(Event):
    """A parent becomes a child without mating."""

    parent: Entry
    child: Entry

    kind = "copy"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.parent, self.child

    @property
    def title(self) -> str:
        return f"{self.parent.label} is copied to {self.child.label}"

    @property
    def text(self) -> str:
        cause = {
            StageName.CROSSOVER: " It has no mate.",
            StageName.REPAIR: " Too few children were feasible.",
        }.get(self.stage, "")
        return (
            f"{self.scene.name(self.parent)} passes unchanged to the children as "
            f"{self.child.label}.{cause}"
        )


def gene_noun(scene: Scene) -> str:
    return "bit" if isinstance(scene.encoding, Bits) else "gene"


def mating_of(
    setup: Setup, parents: Sequence[Ints], children: Sequence[Ints], cuts: Sequence[int] = ()
) -> Mating:
    """One crossover outside any generation, from stored rows."""
    return Mating(
        Phase(Scene(setup, []), StageName.CROSSOVER),
        [Entry(Place.PARENTS, row, genes) for row, genes in enumerate(parents)],
        [Entry(Place.CHILDREN, row, genes) for row, genes in enumerate(children)],
        cuts=sorted(cuts),
    )


def mutation_of(setup: Setup, before: Ints, after: Ints, clone: int = 0) -> Mutation:
    """One mutation outside any generation, from stored rows."""
    old, new = (Entry(Place.CHILDREN, 0, genes) for genes in (before, after))
    return Mutation(Phase(Scene(setup, []), StageName.MUTATION), old, new, clone)
