"""Finds the draws and details that belong to each event, and has them explained in order."""

import inspect
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import NO_DETAILS, Stage
from engine.playback.boundaries import Opening, StageEnd, StageStart
from engine.playback.event import Event, Phase
from engine.playback.events.crossover import Mating
from engine.playback.events.extinction import Newcomer
from engine.playback.events.mutation import Improvement, Mutation
from engine.playback.steps import (  # noqa: F401 (importing them registers their functions)
    bits,
    chance,
    climbs,
    cma_es,
    colouring,
    differential_evolution,
    edge_assembly,
    eras,
    evolution_strategies,
    extinction,
    fronts,
    job_shop,
    linkage,
    local_search,
    migration,
    multi_knapsack,
    one_to_one,
    particle_swarm,
    permutations,
    reals,
    repair,
    replacement,
    rescaling,
    selection,
    toward_best,
    tree_fitness,
    trees,
    umda,
    variables,
)
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.work import EXPLAINERS, Explainer, Step, Work
from engine.playback.tables import Entry, Place, Tables
from engine.simulation.simulation import Recording
from engine.support.wording import count, listing, noun_for

MAX_STEPS = 600
"""The most steps of one event that are listed. A long genome gets fewer, to answer as quickly."""
_GENES_IN_ALL_STEPS = 1_000_000
_MAX_UNTOUCHED = 200
_TRIALS = Detail.TRIAL, Detail.REPAIR_TRIAL


class InnerSteps:
    def __init__(self, recording: Recording, events: Sequence[Event], tables: Tables) -> None:
        self._recording, self._events, self._tables = recording, events, tables
        self._details = recording.details
        rows = recording.details.rows
        self.has_choices = bool(rows[rows[:, 1] < Detail.SUBJECT, -1].any())
        self._memory: dict[Any, Any] = {}

    def of(self, event: Event, most: int = MAX_STEPS) -> list[Step]:
        """An event's steps. If there are more than `most`, a last one stands for the rest."""
        if isinstance(event, Opening):
            return []
        most = min(most, max(20, _GENES_IN_ALL_STEPS // event.scene.encoding.length))
        began_as, ended_as = _children_of(event)
        work = self.work_of(event, began_as, [entry.label for entry in ended_as])
        played = self._tables.played
        self._tables.seek(self._events[event.index - 1].changes)
        try:
            coming = self._steps(work)
            steps = list(islice(coming, most))
            so_far, is_cut = work.children, next(coming, None) is not None
        finally:
            self._tables.seek(played)
        rest = self.work_of(event, began_as, work.labels)
        rest.children = so_far
        return [*steps, *_rest(rest, ended_as, is_cut)]

    def are_ready(self, event: Event) -> bool:
        """Whether the event's steps can be listed without running the generation again."""
        wanted = self._span(event), self._stage_span(event.phase)
        return self._holds(*wanted[0]) and (event.phase in self._memory or self._holds(*wanted[1]))

    def prepare(self, event: Event) -> None:
        """Make the steps ready. It leaves the tables alone, so another thread may call it."""
        self.stage_details(event.phase)
        self._between(*self._span(event))

    def forget(self) -> None:
        self._memory.clear()

    def stage_rows(self, phase: Phase, kind: int) -> FloatMatrix:
        if (phase, kind) not in self._memory:
            rows = self.stage_details(phase)
            self._memory[phase, kind] = rows[rows[:, 1] == kind]
        found: FloatMatrix = self._memory[phase, kind]
        return found

    def work_of(
        self, event: Event, began_as: Sequence[Entry] = (), labels: Sequence[str] = ()
    ) -> Work:
        return Work(event, began_as, labels, self._tables, self, self._memory)

    def _steps(self, work: Work) -> Iterator[Step]:
        event = work.event
        if isinstance(event, StageEnd) and event.phase.stage == Stage.MUTATION:
            yield from self._untouched(work)
        yield from _explained(work, self._rows_of(event))
        subjects = (type(event), event.phase.stage), *type(event).__mro__
        if explain := next(filter(None, map(EXPLAINERS.get, subjects)), None):
            yield from explain(work, event)
        for drawn in work.waiting_draws:
            yield chance.plain_draw(work, drawn)

    def _untouched(self, work: Work) -> Iterator[Step]:
        """A child that did not mutate has no event, so its draws are shown as the stage ends."""
        rows = self.stage_details(work.phase)
        touched = {each.after.row for each in work.phase.events if isinstance(each, Mutation)}
        starts = np.flatnonzero(rows[:, 1] == Detail.SUBJECT).tolist()
        spans = zip(starts, [*starts[1:], len(rows)], strict=False)
        untouched = (span for span in spans if rows[span[0], 2] not in touched)
        for start, end in islice(untouched, _MAX_UNTOUCHED):
            child = self._tables.get(Place.CHILDREN, int(rows[start, 2]))
            yield from _explained(self.work_of(work.event, [child], [child.label]), rows[start:end])

    def _rows_of(self, event: Event) -> FloatMatrix:
        """A marker shows where one child's details begin, or those of the extinction's trigger."""
        if isinstance(event, Improvement) and event.phase.stage == Stage.REPAIR:
            # In this repair the children take turns, and each turn has its marker.
            rows = self.stage_details(event.phase)
            markers = self.stage_rows(event.phase, Detail.SUBJECT)
            if (event.phase, "subjects") not in self._memory:
                turns = np.cumsum(rows[:, 1] == Detail.SUBJECT)
                self._memory[event.phase, "subjects"] = np.append(-1, markers[:, 2])[turns]
            return np.asarray(rows[self._memory[event.phase, "subjects"] == event.after.row])
        rows = self._between(*self._span(event))
        is_trigger = isinstance(event, StageStart) and event.phase.stage == Stage.EXTINCTION
        if isinstance(event, StageStart | StageEnd | Newcomer) and not is_trigger:
            return rows[:0]
        starts = np.flatnonzero(rows[:, 1] == (Detail.TRIGGER if is_trigger else Detail.SUBJECT))
        if len(starts):
            return rows[starts[-1] :]
        return rows[:0] if is_trigger else rows

    def _span(self, event: Event) -> tuple[int, int]:
        """The notes that the event's details come before. A trigger may be followed by none."""
        start = self._events[event.index - 1].notes_read if event.index else 0
        return start, max(event.notes_read, start + isinstance(event, StageStart))

    def _stage_span(self, phase: Phase) -> tuple[int, int]:
        return phase.events[0].notes_read, phase.events[-1].notes_read + 1

    def stage_details(self, phase: Phase) -> FloatMatrix:
        if phase not in self._memory:
            self._memory[phase] = self._between(*self._stage_span(phase))
        rows: FloatMatrix = self._memory[phase]
        return rows

    def _holds(self, start: int, end: int) -> bool:
        rows, first_note, complete = self._details
        return start == first_note or (start > first_note and (complete or rows[-1, 0] >= end))

    def _between(self, start: int, end: int) -> FloatMatrix:
        """A recording holds only so many details. For others, the generation is run again."""
        if not self._holds(start, end):
            recording = self._recording
            again = recording.again(start)
            if not np.array_equal(again.notes, recording.notes):  # a plug-in ignores the seed
                again = replace(again, details=NO_DETAILS)
            self._details = again.details
        rows = self._details.rows
        return rows[slice(*(bisect_left(rows[:, 0], note) for note in (start, end)))]


def _children_of(event: Event) -> tuple[Sequence[Entry], Sequence[Entry]]:
    """The rows whose genes an event's operator works on, before and after."""
    if isinstance(event, Mating):
        children = [*event.children, *event.discarded]
        return event.parents[: len(children)], children
    return ([event.before], [event.after]) if isinstance(event, Mutation) else ((), ())


def _explained(work: Work, rows: FloatMatrix) -> Iterator[Step]:
    # The moves inside a trial change a neighbour and not the child, so only the trial is a step.
    explainers = EXPLAINERS
    if np.isin(rows[:, 1], _TRIALS).any():
        explainers = {kind: EXPLAINERS[kind] for kind in _TRIALS}
    elif work.encoding.varies_in_size:  # The step that follows says which of a tree's moves it is.
        explainers = {kind: each for kind, each in EXPLAINERS.items() if kind != Draw.MOVE}
    for row in rows:
        _, code, *numbers = row.tolist()
        kind = int(code)
        explain = explainers.get(kind)
        if kind < Detail.SUBJECT:
            drawn = Drawn.of(Draw(kind), numbers)
            if explain:
                yield from explain(work, work.use(drawn))
            else:
                work.waiting_draws.append(drawn)
        elif explain:
            converters = _converters(explain)
            yield from explain(work, *(to(n) for to, n in zip(converters, numbers, strict=False)))
        else:
            work.waiting_details.setdefault(kind, []).append(numbers)


@cache
def _converters(explain: Explainer) -> list[Callable[[float], Any]]:
    return [each.annotation for each in inspect.signature(explain).parameters.values()][1:]


def _rest(work: Work, ended_as: Sequence[Entry], is_cut: bool) -> Iterator[Step]:
    """A last step for what is too long to list, or was done by an operator that notes nothing."""
    before, after = work.children, [work.encoding.unpack(entry.genes) for entry in ended_as]
    differing = [old != new for old, new in zip(before, after, strict=True)]
    positions = np.flatnonzero(np.any(differing, axis=0)) if differing else ()
    for side, genes in enumerate(after):
        work.become(side, genes)
    if is_cut:
        effect = f" They change {count(len(positions), 'more position')}." * bool(len(positions))
        title, text = "The other steps", f"The other steps go the same way.{effect}"
    elif len(positions):
        where = f"{noun_for(len(positions), 'position')} {listing(positions)}"
        title, text = "The operator's own change", f"The operator changes {where}."
    else:
        return
    yield work.step(title, text, lambda: work.figure(*work.before_and_after(before, after)))
