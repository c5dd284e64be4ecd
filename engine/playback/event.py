"""What all events share. Their words and figures are made only when someone asks for them."""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from engine.core.trace import Stage
from engine.playback.figures import Figure
from engine.playback.inserts import Insert
from engine.playback.scene import Scene
from engine.playback.tables import Entry, Place


@dataclass(eq=False)
class Phase:
    """One pass through a stage. Breeding passes again if children were rejected."""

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
        return self.stage == Stage.REPAIR and not self.scene.problem.repair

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
    """How many changes the tables have had once it is over."""

    kind: ClassVar[str]

    @property
    def stage(self) -> str:
        """The name of its stage."""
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
        """A few words, for a list."""
        raise NotImplementedError

    @property
    def text(self) -> str:
        """What happened and why, with its numbers. It is plain text."""
        raise NotImplementedError

    @property
    def figure(self) -> Figure:
        return self.scene.figure(("", [self.scene.strip(entry) for entry in self.entries]))

    @property
    def lines(self) -> tuple[str, ...]:
        """The keys of the lines of pseudocode that it carries out."""
        return (self.kind,)

    def marks(self, entry: Entry) -> dict[str, Any]:
        """How a row that it made is marked in a table, as fields of a `Strip`."""
        return {}

    def facts(self) -> dict[str, Any]:
        """Its own numbers, for JSON."""
        return {}
