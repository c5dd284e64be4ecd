"""A cursor over the events of one traced generation."""

from itertools import compress
from typing import Any

import numpy as np

from engine.core.trace import Stage
from engine.playback.event import Event, Phase
from engine.playback.figures import Strip
from engine.playback.reading import Reader
from engine.playback.scene import Scene
from engine.playback.stages import Panel, presentation_of
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.explaining import InnerSteps
from engine.playback.steps.work import Step
from engine.playback.tables import Entry, Place, Tables, entries_of, rows_of
from engine.simulation.schema import Schema
from engine.simulation.simulation import Recording
from engine.simulation.state import Rows

_WORDS_IN_A_BATCH = 1 << 17  # Allocating one large array would be slower.


class Playback:
    """A generation's events, with its tables as the event at the cursor leaves them."""

    def __init__(self, recording: Recording) -> None:
        self.recording, before = recording, recording.before
        parents = entries_of(Place.PARENTS, before.population)
        self.scene = Scene(recording.setup, parents, before.generation + 1)
        self.scene.calls, self.scene.island = recording.calls, recording.island
        self._tables = Tables(parents, entries_of(Place.ARCHIVE, before.archive))
        reader = Reader(recording, self.scene, self._tables)
        self.events, self.phases = reader.events, reader.phases
        self.inner_steps = InnerSteps(recording, self.events, self._tables)
        self.survivors = self._tables[Place.SURVIVORS]
        """The rows of `recording.after.population`, each with its lineage."""
        self.seek(0)

    @property
    def generation(self) -> int:
        """The generation that these events make."""
        return self.scene.generation

    @property
    def event(self) -> Event:
        return self.events[self.index]

    @property
    def at_end(self) -> bool:
        return self.index == len(self.events) - 1

    def seek(self, index: int) -> None:
        """Move the cursor, in either direction. An index out of range goes to the nearer end."""
        self.index = max(0, min(index, len(self.events) - 1))
        self._tables.seek(self.event.changes)

    def close(self) -> None:
        """Break the cycles between phases and events, so that their memory is freed at once."""
        for phase in self.phases:
            phase.events = []
        self.inner_steps.forget()

    def steps(self, event: Event) -> list[Step]:
        """What happened inside an event. The list is empty if the event itself says it all."""
        return self.inner_steps.of(event)

    def draws(self, event: Event) -> list[Drawn]:
        """The random numbers that its steps show."""
        return [drawn for step in self.steps(event) for drawn in step.draws]

    def has_choice(self, event: Event) -> bool:
        """Whether a stated choice decided one of the event's draws."""
        is_possible = self.inner_steps.has_choices and self.inner_steps.are_ready(event)
        return is_possible and any(drawn.chosen for drawn in self.draws(event))

    def stage_end(self, direction: int) -> int:
        """The index of the next event that ends a stage, or with -1 of the previous one."""
        ends = [phase.events[-1].index for phase in self.phases][::direction]
        return next((end for end in ends if (end - self.index) * direction > 0), self.index)

    def table(self, place: Place) -> list[Entry]:
        return self._tables[place]

    def rows(self, place: Place) -> Rows:
        return rows_of(self.table(place), self.scene.encoding.words)

    def panels(self) -> list[tuple[Panel, list[Entry]]]:
        """The inputs and the output of the stage at the cursor."""
        phase = self.event.phase
        return [
            (panel, phase.at_start[panel.place] if panel.frozen else self.table(panel.place))
            for panel in presentation_of(phase).panels
        ]

    def story(self, row: int) -> list[Event]:
        """The events that made a row of the next population, in order."""
        return self.makers_of(self.survivors[row].lineage())

    def makers_of(self, entries: list[Entry]) -> list[Event]:
        """The events that made those entries, in order."""
        return [self.events[index] for index in sorted({entry.event for entry in entries} - {-1})]

    def strip(self, entry: Entry, phase: Phase, **cells: Any) -> Strip:
        """A row of a table, marked with what that stage did to it."""
        maker = self.events[max(0, entry.event)]
        marks = maker.marks(entry) if maker.phase is phase else {}
        return self.scene.strip(entry, **marks, **cells)

    def matching(self, stage: Stage | None = None, schema: Schema | None = None) -> list[Event]:
        """The events of a stage that concern a genotype, or any that fits a schema."""
        phases = [phase for phase in self.phases if stage in (None, phase.stage)]
        events = [event for phase in phases for event in phase.events]
        if schema is None:
            return events
        # Entries share their genes, so each array is tested once.
        genes = {id(entry.genes): entry.genes for event in events for entry in event.entries}
        keys, fitting = list(genes), set[int]()
        batch = max(1, _WORDS_IN_A_BATCH // self.scene.encoding.words)
        for start in range(0, len(keys), batch):
            some = keys[start : start + batch]
            fitting.update(compress(some, schema.matches(np.array([genes[key] for key in some]))))
        return [e for e in events if any(id(entry.genes) in fitting for entry in e.entries)]
