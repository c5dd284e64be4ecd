"""The base class of events. An event's text and figure are made only when they are wanted."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from engine.core.trace import Stage
from engine.playback.figures import Figure
from engine.playback.inserts import Insert
from engine.playback.scene import Scene
from engine.playback.tables import Entry, Place

_ANNOUNCEMENTS = {
    "start": "", "stage": "", "summary": "", "choice": "Choose a parent", "copy": "Copy a parent",
    "improvement": "Local search", "insert": "Insert a child", "saved": "Evaluation",
    "keep": "Keep a row", "drop": "Drop empty rows", "copies": "Recount a row",
    "archive": "Archive a row", "kill": "Kill a row", "hand-over": "", "climbers": "",
    "flips": "Flip single bits", "groups": "Take groups", "probes": "Probe", "tree": "",
}  # fmt: skip
"""The kinds of event that are not announced by their name. With "", the title will do."""


@dataclass(eq=False)
class Phase:
    """One pass through a stage. The stages of breeding are repeated if children were rejected."""

    scene: Scene
    stage: Stage
    round: int = 1
    newborn: int = 0
    """The first row of the children that this round breeds."""
    at_start: dict[Place, list[Entry]] = field(default_factory=dict)
    at_end: dict[Place, list[Entry]] = field(default_factory=dict)
    """The tables that the stage reads and writes."""
    events: list["Event"] = field(default_factory=list)

    @property
    def only_rejects(self) -> bool:
        """Whether it is the repair stage of a problem that discards children instead."""
        return self.stage == Stage.REPAIR and not self.scene.problem.repairs

    @property
    def name(self) -> str:
        return "Rejection" if self.only_rejects else self.stage.name.replace("_", " ").capitalize()

    @property
    def title(self) -> str:
        return self.name + f", round {self.round}" * (self.round > 1)


@dataclass(eq=False)
class Event:
    phase: Phase = field(repr=False)
    index: int = field(default=0, init=False)
    changes: int = field(default=0, init=False)
    """The number of changes that the tables have had by the end of this event."""
    notes_read: int = field(default=0, init=False)
    """The number of the recording's notes that have been read by then."""

    kind: ClassVar[str]

    @property
    def stage(self) -> str:
        """The name of the event's stage."""
        return str(self.phase.stage)

    @property
    def scene(self) -> Scene:
        return self.phase.scene

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The rows that it concerns. By default they are those among its fields, in order."""
        values = [getattr(self, each.name) for each in fields(self)]
        rows = [value.after if isinstance(value, Insert) else value for value in values]
        return tuple(row for row in rows if isinstance(row, Entry))

    @property
    def title(self) -> str:
        """A few words that name the event in a list."""
        raise NotImplementedError

    @property
    def announcement(self) -> str:
        """A name for the event that does not give away how it ends."""
        return _ANNOUNCEMENTS.get(self.kind, self.kind.capitalize()) or self.title

    @property
    def text(self) -> str:
        """Plain sentences that say what happened and why, with the actual numbers."""
        raise NotImplementedError

    @property
    def figure(self) -> Figure:
        return self.scene.figure(("", [self.scene.strip(entry) for entry in self.entries]))

    @property
    def lines(self) -> tuple[str, ...]:
        """The keys of the lines of pseudocode that the event carries out."""
        return (self.kind,)

    def marks(self, entry: Entry) -> dict[str, Any]:
        """The fields of a `Strip` that mark a row which this event made."""
        return {}

    def facts(self) -> dict[str, Any]:
        """The numbers that this kind of event adds to its JSON."""
        return {}
