"""What the operators did to make one child."""

from dataclasses import dataclass
from enum import StrEnum

from engine.core.trace import Stage
from engine.playback import Playback
from engine.playback.events.crossover import Mating
from engine.playback.events.mutation import Mutation
from engine.playback.tables import Entry, Place


class Cause(StrEnum):
    """Where a genotype, or one gene, came from."""

    FOUNDER = "the first population"
    NEWCOMER = "a random newcomer"
    ARCHIVE = "the archive"
    MIGRATION = "another island"
    EXTINCTION = "an extinction by hand"
    EDIT = "an edit"
    CROSSOVER = "crossover"
    MUTATION = "mutation"
    REPAIR = "repair"
    LOCAL_SEARCH = "local search"
    BREEDING = "breeding"
    UNKNOWN = "steps that cannot be replayed"
    EARLIER = "an earlier ancestor"


@dataclass(frozen=True, eq=False)
class Breeding:
    parents: tuple[Entry, ...]
    """There are two after crossover, none in a random search, and otherwise one."""
    mating: Mating | None
    crossed: Entry
    """The child before mutation, repair and local search."""
    alterations: tuple[Mutation, ...]

    @classmethod
    def of(cls, playback: Playback, child: Entry) -> "Breeding":
        lineage = child.lineage()
        events = playback.makers_of(lineage)
        mating = next((e for e in events if isinstance(e, Mating) and e.crossed), None)
        alterations = tuple(e for e in events if isinstance(e, Mutation) and _had_effect(e))
        parents = mating.parents if mating else [e for e in lineage if e.place == Place.PARENTS][:1]
        crossed = alterations[0].before if alterations else child
        return cls(tuple(parents), mating, crossed, alterations)

    @property
    def causes(self) -> tuple[Cause, ...]:
        altered = tuple(map(cause_of, self.alterations))
        if self.mating:
            return Cause.CROSSOVER, *altered
        return altered if self.parents else (Cause.BREEDING, *altered)


def cause_of(alteration: Mutation) -> Cause:
    return Cause.__members__.get(alteration.phase.stage.name, Cause.MUTATION)


def _had_effect(alteration: Mutation) -> bool:
    """A local search is recorded even if it only evaluated the child and its neighbours."""
    return alteration.phase.stage != Stage.LOCAL_SEARCH or bool(alteration.changed.any())
