"""A genotype's ancestors, and which of them, or which mutation, supplied each of its genes.

A tour is the same from any start, so its genes are taken to be its edges: gene 3 is the edge that
leaves the city at position 3 of the tour in question. Those of a tree are its subtrees, each of
which comes from the birth that first put it together.
"""

from dataclasses import dataclass, field

import numpy as np

from engine.compiler.structs import Ints
from engine.core.encoding import Encoding, Flags
from engine.debugging.births import START, Birth, Births, Moment, Progress
from engine.debugging.breeding import Breeding, Cause, cause_of
from engine.playback.figures import Donor
from engine.playback.inheritance import donors_of, inherits_by_position, subtree_donors
from engine.timeline.branches import TimelineSnapshot


@dataclass(eq=False)
class Ancestor:
    genes: Ints
    fitness: float
    born: Moment
    supplies: Flags
    """The genes that came down from here to the genotype in question."""
    places: Ints
    """Where each of those stands in this ancestor. Only in a tree is that another position."""
    causes: tuple[Cause, ...] = ()
    """How it was made. The tuple is empty if its birth has not been followed."""
    parents: list["Ancestor"] = field(default_factory=list)
    reworked: bool = False
    """Whether genes were made from its own in a way that positions cannot show, as by blending."""

    @property
    def matters(self) -> bool:
        return self.reworked or bool(self.supplies.any())


@dataclass(frozen=True)
class Origin:
    """Where a gene first had its value."""

    ancestor: Ancestor
    cause: Cause

    def __str__(self) -> str:
        generation = self.ancestor.born.generation
        if self.cause == Cause.EARLIER:
            return f"an ancestor born in generation {generation:,}"
        if self.cause == Cause.FOUNDER:
            return str(self.cause)
        return f"{self.cause} in generation {generation:,}"


@dataclass(frozen=True, eq=False)
class Ancestry:
    encoding: Encoding
    birth: Birth
    ancestors: list[Ancestor]
    """The genotype itself, then the others from the youngest back."""
    origins: list[Origin]
    origin_of_gene: Ints
    """Each position's origin, as an index in `origins`."""
    is_complete: bool
    """It is False if following more births would show more."""

    def describe_gene(self, position: int) -> str:
        name = self.encoding.trait_text(self.ancestors[0].genes, position)
        return f"{name} comes from {self.origins[self.origin_of_gene[position]]}."


def ancestry(
    past: TimelineSnapshot,
    generation: int,
    row: int,
    births: int = 40,
    progress: Progress = lambda _: None,
) -> Ancestry:
    """Follow a row's genes back through at most that many births, the latest first."""
    followed = 0
    finder = Births(past, lambda share: progress(max(share, followed / (births + 1))))
    search = _Search(finder, generation, row)
    own_birth, followed = search.follow_youngest(), 1
    while search.waiting and followed < births:
        progress(followed / (births + 1))
        search.follow_youngest()
        followed += 1
    return search.conclude(own_birth)


class _Search:
    """The ancestors found so far, of which some are waiting to have their births followed."""

    def __init__(self, births: Births, generation: int, row: int) -> None:
        now = births.snapshot(generation)
        self._births, self._encoding, self._sign = (
            births,
            now.problem.encoding,
            now.problem.fitness_sign,
        )
        self._genes = genes = now.genes[row].copy()
        born = births.entered(genes, births.moment(generation))
        self._positions = np.arange(self._encoding.length)
        in_use = self._encoding.in_use(genes)
        subject = Ancestor(genes, now.fitness[row], born, in_use, self._positions)
        self._found = {(born, genes.tobytes()): subject}
        self._origins: list[Origin] = []
        self._origin_of_gene = np.zeros(self._encoding.length, np.int64)
        self.waiting = [subject]

    def follow_youngest(self) -> Birth:
        """Explain the youngest waiting ancestor, whose descendants have all been explained."""
        child = max(self.waiting, key=lambda ancestor: ancestor.born)
        self.waiting.remove(child)
        birth = self._births.explain(child.genes, child.born)
        child.causes = birth.causes
        if birth.breeding:
            self._pass_to_parents(child, birth.breeding)
        else:
            self._credit(child, birth.causes[0] if birth.causes else Cause.UNKNOWN, child.supplies)
        return birth

    def conclude(self, birth: Birth) -> Ancestry:
        for ancestor in self.waiting:
            cause = Cause.FOUNDER if ancestor.born == START else Cause.EARLIER
            self._credit(ancestor, cause, ancestor.supplies)
        return Ancestry(
            self._encoding,
            birth,
            sorted(self._found.values(), key=lambda ancestor: ancestor.born, reverse=True),
            self._origins,
            self._origin_of_gene,
            is_complete=all(ancestor.born == START for ancestor in self.waiting),
        )

    def _credit(self, ancestor: Ancestor, cause: Cause, genes: Flags) -> None:
        if genes.any():
            self._origin_of_gene[genes] = len(self._origins)
            self._origins.append(Origin(ancestor, cause))

    def _pass_to_parents(self, child: Ancestor, breeding: Breeding) -> None:
        if self._encoding.varies_in_size:
            inherited, places = self._share_out_subtrees(child, breeding)
        else:
            inherited, places = self._share_out(child, breeding), self._positions
        # A new real value still owes much to the old ones, so its parents are worth following.
        some_are_new = sum(genes.sum() for genes in inherited) < child.supplies.sum()
        reworked = self._encoding.is_continuous and (child.reworked or bool(some_are_new))
        before = Moment(child.born.generation - 1, child.born.segment)
        for entry, genes in zip(breeding.parents, inherited, strict=True):
            born = self._births.entered(entry.genes, before)
            fresh = Ancestor(entry.genes.copy(), self._sign * entry.score, born, genes, places)
            parent = self._found.setdefault((born, entry.genes.tobytes()), fresh)
            parent.places = np.where(genes, places, parent.places)
            parent.supplies = parent.supplies | genes
            parent.reworked |= reworked
            if parent not in child.parents:
                child.parents.append(parent)
            if parent.matters and parent not in self.waiting:
                self.waiting.append(parent)

    def _share_out(self, child: Ancestor, breeding: Breeding) -> list[Flags]:
        """Credit the operators with the genes that they made, and return those of each parent."""
        encoding, left = self._encoding, child.supplies
        for alteration in reversed(breeding.alterations):
            new = ~encoding.shared_traits(self._genes, alteration.before.genes)
            self._credit(child, cause_of(alteration), left & new)
            left = left & ~new
        if not breeding.parents:
            self._credit(child, Cause.BREEDING, left)
            return []
        if breeding.mating is None:
            return [left]
        if inherits_by_position(encoding):
            donors = breeding.mating.donors(breeding.crossed)
        else:
            parents = [parent.genes for parent in breeding.parents]
            donors = donors_of(encoding, parents, self._genes, (), 0)
        # A gene that both parents have goes to the one that gave more of the others.
        main = max(Donor.FIRST, Donor.SECOND, key=lambda side: int((donors == side).sum()))
        donors = np.where(donors == Donor.EITHER, main, donors)
        self._credit(child, Cause.CROSSOVER, left & (donors == Donor.NEITHER))
        return [left & (donors == side) for side in (Donor.FIRST, Donor.SECOND)]

    def _share_out_subtrees(self, child: Ancestor, breeding: Breeding) -> tuple[list[Flags], Ints]:
        """The same for a tree. Equal subtrees are common, so each is followed by its position.

        It also returns where each stands in the parent that gave it.
        """
        left, places, genes = child.supplies, child.places, child.genes
        for alteration in reversed(breeding.alterations):
            places = self._encoding.positions_in(genes, alteration.before.genes)[places]
            self._credit(child, cause_of(alteration), left & (places < 0))
            left, genes = left & (places >= 0), alteration.before.genes
        if not breeding.parents:
            self._credit(child, Cause.BREEDING, left)
        if breeding.mating is None:
            return [left] * len(breeding.parents), places
        parents = [each.genes for each in breeding.parents]
        donors, sources = subtree_donors(parents, genes, breeding.mating.side_of(breeding.crossed))
        self._credit(child, Cause.CROSSOVER, left & (donors[places] == Donor.NEITHER))
        gifts = [left & (donors[places] == each) for each in (Donor.FIRST, Donor.SECOND)]
        return gifts, sources[places]
