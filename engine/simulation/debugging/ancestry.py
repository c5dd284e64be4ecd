"""A genotype's ancestors, and which of them, or which mutation, supplied each of its genes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.reals import Reals
from engine.core.structs import Ints
from engine.simulation.branches import Past
from engine.simulation.debugging.births import (
    Birth,
    Births,
    Cause,
    Making,
    Moment,
    Progress,
    cause_of,
)
from engine.simulation.playback.figures import Donor

Chosen = NDArray[np.bool_]


@dataclass(eq=False)
class Ancestor:
    genes: Ints
    fitness: float
    born: Moment
    supplies: Chosen
    """The genes that came down from here to the genotype in question."""
    causes: tuple[Cause, ...] = ()
    """How it was made. Empty if that has not been followed."""
    parents: list["Ancestor"] = field(default_factory=list)
    reworked: bool = False
    """Whether real genes were made from its own, by blending or nudging them."""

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
        return f"{self.cause}" + f" in generation {generation:,}" * (self.cause != Cause.FOUNDER)


@dataclass(frozen=True, eq=False)
class Ancestry:
    birth: Birth
    ancestors: list[Ancestor]
    """The genotype itself, then the others from the youngest back."""
    origins: list[Origin]
    origin_of_gene: Ints
    """For each position, its place in `origins`."""
    is_complete: bool
    """False if following more births would show more."""


def ancestry(
    past: Past, generation: int, row: int, births: int = 40, progress: Progress = lambda _: None
) -> Ancestry:
    """Follow a row's genes back through at most that many births, the latest first."""
    followed = 0
    finder = Births(past, lambda share: progress(max(share, followed / (births + 1))))
    now = finder.snapshot(generation)
    genes, length = now.genes[row], now.problem.encoding.length
    is_real = isinstance(now.problem.encoding, Reals)
    born = finder.entered(genes, finder.moment(generation))
    subject = Ancestor(genes, now.fitness[row], born, np.ones(length, bool))
    known, waiting = {(born, genes.tobytes()): subject}, [subject]
    origins: list[Origin] = []
    origin_of_gene = np.zeros(length, np.int64)

    def credit(ancestor: Ancestor, cause: Cause, chosen: Chosen) -> None:
        if chosen.any():
            origin_of_gene[chosen] = len(origins)
            origins.append(Origin(ancestor, cause))

    own_birth = None
    while waiting and followed < max(1, births):
        # The youngest first: by then, all its descendants have said which genes they had from it.
        child = max(waiting, key=lambda ancestor: ancestor.born)
        waiting.remove(child)
        birth = finder.explain(child.genes, child.born)
        own_birth, child.causes = own_birth or birth, birth.causes
        followed += 1
        progress(followed / (births + 1))
        if not (birth.making and birth.making.parents):
            credit(child, birth.causes[0] if birth.causes else Cause.UNKNOWN, child.supplies)
            continue
        made, inherited = _share_out(birth.making, child.supplies)
        for cause, chosen in made:
            credit(child, cause, chosen)
        # A new real value still owes much to the old ones, so its parents are worth following.
        reworked = is_real and (child.reworked or any(chosen.any() for _, chosen in made))
        before = Moment(child.born.generation - 1, child.born.stretch)
        for entry, chosen in zip(birth.making.parents, inherited, strict=True):
            born = finder.entered(entry.genes, before)
            fresh = Ancestor(entry.genes.copy(), now.problem.sign * entry.score, born, chosen)
            parent = known.setdefault((born, entry.genes.tobytes()), fresh)
            parent.supplies = parent.supplies | chosen
            parent.reworked |= reworked
            child.parents += [parent] * (parent not in child.parents)
            waiting += [parent] * (parent.matters and parent not in waiting)
    for ancestor in waiting:
        credit(
            ancestor,
            Cause.EARLIER if ancestor.born != Moment(0, 0) else Cause.FOUNDER,
            ancestor.supplies,
        )
    assert own_birth
    ancestors = sorted(known.values(), key=lambda ancestor: ancestor.born, reverse=True)
    is_complete = all(ancestor.born == Moment(0, 0) for ancestor in waiting)
    return Ancestry(own_birth, ancestors, origins, origin_of_gene, is_complete)


def _share_out(making: Making, wanted: Chosen) -> tuple[list[tuple[Cause, Chosen]], list[Chosen]]:
    """Of the wanted genes, those that each operator made, and those that each parent gave."""
    made = []
    for alteration in reversed(making.alterations):
        made.append((cause_of(alteration), wanted & alteration.changed))
        wanted = wanted & ~alteration.changed
    if making.mating is None:
        return made, [wanted]
    donors = making.mating.donors(making.crossed)
    # A gene that both parents have goes to the one that gave more of the others.
    main = max(Donor.FIRST, Donor.SECOND, key=lambda side: int((donors == side).sum()))
    donors = np.where(donors == Donor.EITHER, main, donors)
    made.append((Cause.CROSSOVER, wanted & (donors == Donor.NEITHER)))
    return made, [wanted & (donors == side) for side in (Donor.FIRST, Donor.SECOND)]
