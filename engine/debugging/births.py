"""Why a genotype is here: the generation in which it last entered, and the events that made it."""

from bisect import insort
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

from engine.compiler.structs import Ints
from engine.debugging.breeding import Breeding, Cause
from engine.debugging.edits import rows_holding
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.events.crossover import Mating
from engine.playback.events.extinction import Reseeding
from engine.playback.tables import Entry, Place
from engine.playback.tracing import MAX_INTERACTIVE_ROWS, check_traceable
from engine.simulation.island_layout import islands_of
from engine.simulation.snapshot import Snapshot
from engine.timeline.branches import Branch, Segment, TimelineSnapshot
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.timeline import CHECKPOINT_BUDGET, NotReplayable, Timeline

Progress = Callable[[float], object]
"""A function that receives the share of the work that is done. It raises to cancel the work."""


@dataclass(frozen=True, order=True)
class Moment:
    """A point on a branch. It names a segment, since an edit gives one generation two states."""

    generation: int
    segment: int


START = Moment(0, 0)


@dataclass(frozen=True, eq=False)
class Birth:
    moment: Moment
    causes: tuple[Cause, ...]
    events: tuple[Event, ...] = ()
    """Its tournaments, mating, mutation, evaluation and the duel that it won, in order."""
    breeding: Breeding | None = None
    """What the operators did to make it, or None if it was not bred."""
    edit: str = ""
    island: int | None = None
    """The island on which the events took place, if the run has islands."""


class Births:
    """Explains births on the branch that a snapshot shows, by replays on a timeline of its own."""

    def __init__(self, past: TimelineSnapshot, progress: Progress = lambda _: None) -> None:
        self._timeline = Timeline(past.setup)
        self._segments, self._progress = self._timeline.branch.segments, progress
        self._lifetimes: dict[bytes, list[tuple[Moment, Moment]]] = {}
        self._played: tuple[tuple[Moment, int], Playback | None] | None = None
        self._spare_bytes = CHECKPOINT_BUDGET

    def snapshot(self, generation: int) -> Snapshot:
        self._go(self.moment(generation))
        if self._timeline.notice:
            raise NotReplayable(self._timeline.notice)
        return self._timeline.snapshot()

    def moment(self, generation: int) -> Moment:
        segment = Branch("", self._segments).segment_at(generation)
        return Moment(generation, self._segments.index(segment))

    def entered(self, genes: Ints, now: Moment) -> Moment:
        """Find when a genotype last entered the population, as far back as the run replays."""
        spans = self._lifetimes.setdefault(genes.tobytes(), [])
        for first, last in spans:
            if first <= now <= last:
                return first
        spans.append((first := self._search(genes, now), now))
        return first

    def _search(self, genes: Ints, now: Moment) -> Moment:
        """Replay from each checkpoint, the latest first, until the genotype is seen to enter."""
        timeline, high = self._timeline, now.generation
        schema = timeline.setup.problem.encoding.text(genes)
        timeline.breakpoints = [Breakpoint("enters", schema=schema)]
        for number in range(now.segment, -1, -1):
            segment = self._segments[number]
            if number < now.segment and not self._holds(genes, Moment(high, number)):
                return Moment(high, number + 1)
            while high > segment.start:
                self._progress(1 - high / now.generation)
                low, latest = segment.around(high - 1)[0].generation, None
                self._go(Moment(low, number))
                while timeline.generation < high:
                    timeline.advance(high - timeline.generation, heed_stop=False)
                    latest = timeline.generation if timeline.hits or timeline.notice else latest
                    if timeline.generation < high:
                        self._keep_checkpoint(segment)
                if latest:
                    return Moment(latest, number)
                high = low
        return START

    def explain(self, genes: Ints, entered: Moment) -> Birth:
        segment = self._segments[entered.segment]
        if entered.generation == segment.start:
            by_hand = Cause.EXTINCTION if segment.is_extinction else Cause.EDIT
            return Birth(
                entered, (by_hand if entered.segment else Cause.FOUNDER,), edit=segment.edit
            )
        # A genotype may be born on one island and reach others in the same generation.
        for island in self._islands_holding(genes, entered):
            birth = self._birth_on(island, genes, entered)
            if birth.causes != (Cause.MIGRATION,):
                break
        return birth

    def _islands_holding(self, genes: Ints, moment: Moment) -> list[int]:
        count = self._segments[moment.segment].setup.islands
        if count == 1:
            return [1]
        self._go(moment)
        rows = self._timeline.simulation.checkpoint().population
        return sorted({*islands_of(rows, count)[rows_holding(rows, genes)].tolist()}) or [1]

    def _birth_on(self, island: int, genes: Ints, entered: Moment) -> Birth:
        if (playback := self._events_before(entered, island)) is None:
            return Birth(entered, (Cause.UNKNOWN,))
        holders = rows_holding(playback.recording.after.population, genes)
        if not len(holders):  # A plug-in did not repeat what it did in the run.
            return Birth(entered, (Cause.UNKNOWN,))
        # Of several equal children, the first to arrive is the one that brought the genotype.
        path = [playback.survivors[holders[0]]]
        while path[-1].place != Place.CHILDREN and (
            same := [source for source in path[-1].sources if source.equals(path[0])]
        ):
            path.append(same[0])
        events = tuple(playback.makers_of(path + path[-1].lineage()))
        where = playback.scene.island
        if path[-1].place == Place.IMMIGRANTS:
            return Birth(entered, (Cause.MIGRATION,), events, island=where)
        if path[-1].place == Place.CHILDREN:
            breeding = Breeding.of(playback, path[-1])
            events = tuple(_about(path[-1].lineage(), event) for event in events)
            return Birth(entered, breeding.causes, events, breeding, island=where)
        reseeded = any(isinstance(event, Reseeding) for event in events)
        return Birth(
            entered, (Cause.ARCHIVE if reseeded else Cause.NEWCOMER,), events, island=where
        )

    def _events_before(self, moment: Moment, island: int) -> Playback | None:
        """Play a generation. The last one is kept, since many ancestors may be born in it."""
        if self._played is None or self._played[0] != (moment, island):
            self._go(Moment(moment.generation - 1, moment.segment))
            self._played = (moment, island), play_next(self._timeline, island)
        return self._played[1]

    def _keep_checkpoint(self, segment: Segment) -> None:
        """Keep a checkpoint, so that the search for the next ancestor replays fewer generations."""
        if self._spare_bytes > 0 and not segment.is_in_doubt(self._timeline.generation):
            state = self._timeline.simulation.checkpoint()
            insort(segment.checkpoints, state, key=lambda each: each.generation)
            self._spare_bytes -= state.nbytes

    def _go(self, moment: Moment) -> None:
        self._timeline.seek(moment.generation, Branch("", self._segments[: moment.segment + 1]))

    def _holds(self, genes: Ints, moment: Moment) -> bool:
        self._go(moment)
        return len(rows_holding(self._timeline.simulation.checkpoint().population, genes)) > 0


def _about(lineage: list[Entry], event: Event) -> Event:
    """A mating has two children, and a birth tells of one. Its sibling's birth shares the event."""
    if not isinstance(event, Mating):
        return event
    own = copy(event)
    own.about = next((c for c in event.children if any(c is each for each in lineage)), None)
    return own


def play_next(timeline: Timeline, island: int = 1) -> Playback | None:
    """Advance one generation and read its events, unless it cannot be replayed."""
    if timeline.notice or not timeline.can_trace:
        return None
    check_traceable(timeline.setup, MAX_INTERACTIVE_ROWS)
    playback = Playback(timeline.trace(island))
    playback.close()
    return playback
