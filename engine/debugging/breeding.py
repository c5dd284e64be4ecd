"""What the operators did to make one child."""

from dataclasses import dataclass
from enum import StrEnum

from engine.playback import Playback
from engine.playback.events.crossover import Mating
from engine.playback.events.mutation import Mutation, Repair
from engine.playback.tables import Entry, Place


class Cause(StrEnum):
    """Where a genotype, or one gene, came from."""

    FOUNDER = "the first population"
    NEWCOMER = "a random newcomer"
    ARCHIVE = "the archive"
    EXTINCTION = "an extinction by hand"
    EDIT = "an edit"
    CROSSOVER = "crossover"
    MUTATION = "mutation"
    REPAIR = "repair"
    UNKNOWN = "steps that cannot be replayed"
    EARLIER = "an earlier ancestor"


@dataclass(frozen=True, eq=False)
class Breeding:
    parents: tuple[Entry, ...]
    """Two if it came of crossover, else one."""
    mating: Mating | None
    crossed: Entry
    """The child before mutation and repair."""
    alterations: tuple[Mutation, ...]

    @classmethod
    def of(cls, playback: Playback, child: Entry) -> "Breeding":
        lineage = child.lineage()
        events = playback.makers_of(lineage)
        mating = next((e for e in events if isinstance(e, Mating) and e.crossed), None)
        alterations = tuple(event for event in events if isinstance(event, Mutation))
        parents = mating.parents if mating else [e for e in lineage if e.place == Place.PARENTS][:1]
        crossed = alterations[0].before if alterations else child
        return cls(tuple(parents), mating, crossed, alterations)

    @property
    def causes(self) -> tuple[Cause, ...]:
        altered = tuple(map(cause_of, self.alterations))
        return (Cause.CROSSOVER, *altered) if self.mating else altered


def cause_of(alteration: Mutation) -> Cause:
    return Cause.REPAIR if isinstance(alteration, Repair) else Cause.MUTATION
