"""Rows are archived and killed, and others take their places."""

from dataclasses import dataclass
from typing import Any

from engine.playback.event import Event
from engine.playback.events.rows import Arrival, Removal
from engine.playback.figures import Figure, Tally
from engine.playback.tables import Entry
from engine.support.wording import count


@dataclass(eq=False)
class Extinction(Event):
    victims: int
    archived: int
    rows: int

    kind = "extinction"

    @property
    def title(self) -> str:
        return "An extinction strikes"

    @property
    def text(self) -> str:
        saved = f" First the best {self.archived:,} can enter the archive." * (self.archived > 0)
        return (
            f"The trigger ({self.scene.operator('extinction')}) fires: {self.victims:,} of the "
            f"{count(self.rows, 'row')} will die.{saved}"
        )

    @property
    def figure(self) -> Figure:
        numbers = {"rows": self.rows, "to archive": self.archived, "to kill": self.victims}
        return self.scene.figure(tallies=[Tally(f"{n:,}", name) for name, n in numbers.items()])

    def facts(self) -> dict[str, Any]:
        return {"victims": self.victims, "archived": self.archived}


@dataclass(eq=False)
class Archiving(Event):
    source: Entry
    archived: Entry | None
    """The row in the archive, or None if the archive is full and holds only better rows."""

    kind = "archive"

    @property
    def title(self) -> str:
        return f"{self.source.label} is {'' if self.archived else 'not '}archived"

    @property
    def text(self) -> str:
        scene, source = self.scene, self.source
        best = f"{scene.with_fitness(source)} is among the best"
        if self.archived is None:
            return f"{best}, but the archive is full and holds nothing worse."
        return f"{best}, and is kept safe in the archive as {self.archived.label}."


class Killing(Removal):
    kind, verb = "kill", "killed"


class Reseeding(Arrival):
    kind, subject = "reseed", "An archived genotype"


class Newcomer(Arrival):
    kind, subject = "newcomer", "A random newcomer"
