"""Why a genotype is here: the generation in which it last entered, and the events that made it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from engine.core.structs import Ints
from engine.simulation.branches import Branch, Past
from engine.simulation.debugging.breakpoints import Breakpoint
from engine.simulation.debugging.edits import rows_holding
from engine.simulation.playback import Playback
from engine.simulation.playback.event import Event
from engine.simulation.playback.events.crossover import Mating
from engine.simulation.playback.events.extinction import Reseeding
from engine.simulation.playback.events.mutation import Mutation, Repair
from engine.simulation.playback.tables import Entry, Place
from engine.simulation.playback.tracing import check_traceable
from engine.simulation.snapshot import Snapshot
from engine.simulation.timeline import NotReplayable, Timeline

MAX_ROWS = 20_000
"""Parents and children of a generation whose events are read."""

Progress = Callable[[float], object]
"""Is told the share done, from 0 to 1. To cancel the work, it raises."""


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


@dataclass(frozen=True, order=True)
class Moment:
    """An edit gives one generation two states, so the stretch of the branch counts too."""

    generation: int
    stretch: int


@dataclass(frozen=True, eq=False)
class Making:
    """What the operators did to make one child."""

    parents: tuple[Entry, ...]
    """Two if it came of crossover, else one."""
    mating: Mating | None
    crossed: Entry
    """The child before mutation and repair."""
    alterations: tuple[Mutation, ...]

    @classmethod
    def of(cls, playback: Playback, child: Entry) -> "Making":
        lineage = child.lineage()
        events = playback.makers_of(lineage)
        mating = next((e for e in events if isinstance(e, Mating) and e.crossed), None)
        alterations = tuple(event for event in events if isinstance(event, Mutation))
        parents = mating.parents if mating else [e for e in lineage if e.place == Place.PARENTS][:1]
        return cls(
            tuple(parents), mating, alterations[0].before if alterations else child, alterations
        )

    @property
    def causes(self) -> list[Cause]:
        altered = [cause_of(event) for event in self.alterations]
        return [Cause.CROSSOVER] * bool(self.mating) + altered


def cause_of(alteration: Mutation) -> Cause:
    return Cause.REPAIR if isinstance(alteration, Repair) else Cause.MUTATION


@dataclass(frozen=True, eq=False)
class Birth:
    moment: Moment
    causes: tuple[Cause, ...]
    events: tuple[Event, ...] = ()
    """Its tournaments, mating, mutation, evaluation and the duel that it won, in order."""
    making: Making | None = None
    """None unless it was bred."""
    edit: str = ""


class Births:
    """Answers for the branch that a `Past` shows. It replays on a timeline of its own."""

    def __init__(self, past: Past, progress: Progress = lambda _: None) -> None:
        self._timeline = Timeline(past.setup)
        self._stretches, self._progress = self._timeline.branch.stretches, progress
        self._lifetimes: dict[bytes, list[tuple[Moment, Moment]]] = {}

    def snapshot(self, generation: int) -> Snapshot:
        self._go(self.moment(generation))
        if self._timeline.notice:
            raise NotReplayable(self._timeline.notice)
        return self._timeline.snapshot()

    def moment(self, generation: int) -> Moment:
        stretch = Branch("", self._stretches).stretch_at(generation)
        return Moment(generation, self._stretches.index(stretch))

    def of(self, genes: Ints, generation: int) -> Birth:
        """The birth of a genotype that the population holds at that generation."""
        return self.explain(genes, self.entered(genes, self.moment(generation)))

    def entered(self, genes: Ints, now: Moment) -> Moment:
        """Since when it has been in the population without a break, as far as can be replayed."""
        spans = self._lifetimes.setdefault(genes.tobytes(), [])
        if not (known := [first for first, last in spans if first <= now <= last]):
            spans.append((self._search(genes, now), now))
        return known[0] if known else spans[-1][0]

    def _search(self, genes: Ints, now: Moment) -> Moment:
        timeline, high = self._timeline, now.generation
        schema = timeline.setup.problem.encoding.text(genes)
        timeline.breakpoints = [Breakpoint("enters", schema=schema)]
        for number in range(now.stretch, -1, -1):
            stretch = self._stretches[number]
            if number < now.stretch and not self._holds(genes, Moment(high, number)):
                return Moment(high, number + 1)
            while high > stretch.start:
                self._progress(1 - high / now.generation)
                low, latest = stretch.around(high - 1)[0].generation, None
                self._go(Moment(low, number))
                while timeline.generation < high:
                    timeline.advance(high - timeline.generation, heed_stop=False)
                    latest = timeline.generation if timeline.hits or timeline.notice else latest
                if latest:
                    return Moment(latest, number)
                high = low
        return Moment(0, 0)

    def explain(self, genes: Ints, entered: Moment) -> Birth:
        stretch = self._stretches[entered.stretch]
        if entered.generation == stretch.start:
            by_hand = Cause.EXTINCTION if stretch.edit == "extinction" else Cause.EDIT
            return Birth(
                entered, (by_hand if entered.stretch else Cause.FOUNDER,), edit=stretch.edit
            )
        self._go(Moment(entered.generation - 1, entered.stretch))
        if self._timeline.notice or not self._timeline.can_trace:
            return Birth(entered, (Cause.UNKNOWN,))
        check_traceable(stretch.setup, MAX_ROWS)
        playback = Playback(self._timeline.trace())
        playback.close()
        holders = rows_holding(playback.recording.after.population, genes)
        if not len(holders):  # a plug-in that does not repeat itself
            return Birth(entered, (Cause.UNKNOWN,))
        # Of several equal children, the first to arrive is the one that brought the genotype.
        path = [playback.survivors[holders[0]]]
        while path[-1].place != Place.CHILDREN and (
            same := [source for source in path[-1].sources if source.equals(path[0])]
        ):
            path.append(same[0])
        events = tuple(playback.makers_of(path + path[-1].lineage()))
        if path[-1].place == Place.CHILDREN:
            making = Making.of(playback, path[-1])
            return Birth(entered, tuple(making.causes), events, making)
        reseeded = any(isinstance(event, Reseeding) for event in events)
        return Birth(entered, (Cause.ARCHIVE if reseeded else Cause.NEWCOMER,), events)

    def _go(self, moment: Moment) -> None:
        self._timeline.seek(moment.generation, Branch("", self._stretches[: moment.stretch + 1]))

    def _holds(self, genes: Ints, moment: Moment) -> bool:
        self._go(moment)
        return len(rows_holding(self._timeline.simulation.checkpoint().population, genes)) > 0
