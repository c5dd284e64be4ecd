"""Rows enter a table, leave it or get other copies, which may happen in any stage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Fate, Figure
from engine.playback.inserts import Insert
from engine.playback.tables import Entry
from engine.support.wording import change, count, listing, noun_for, number

_ROWS_DRAWN = 4


@dataclass(eq=False)
class Arrival(Event):
    """A genotype enters a table with no contest."""

    source: Entry | None
    insert: Insert

    kind = "arrival"
    subject: ClassVar[str] = "A genotype"

    @property
    def title(self) -> str:
        return f"{self.subject}: {self.insert.outcome}"

    @property
    def text(self) -> str:
        scene, after = self.scene, self.insert.after
        name = scene.encoding.short_text(self.insert.genes)
        name = scene.name(self.source) if self.source else name
        return (
            f"{self.subject}{f', {name},' * bool(name)} is inserted in the "
            f"{after.place.name.lower()}. {self.insert.sentence(scene)}"
        )

    @property
    def figure(self) -> Figure:
        scene, table = self.scene, self.insert.after.place.name.lower()
        origin = "from", [scene.strip(self.source)] if self.source else []
        return scene.figure(origin, self.insert.group(scene, table))


@dataclass(eq=False)
class Removal(Event):
    """A row loses all its copies."""

    victim: Entry
    cause: str
    """A sentence that says why."""

    verb: ClassVar[str]

    @property
    def title(self) -> str:
        return f"{self.victim.label} is {self.verb}"

    @property
    def text(self) -> str:
        scene, victim = self.scene, self.victim
        amount = f" with all its {victim.copies:,} copies" * (victim.copies > 1)
        return f"{scene.with_fitness(victim)} is {self.verb}{amount}. {self.cause}"

    @property
    def figure(self) -> Figure:
        gone = change(self.victim.copies, 0)
        strip = self.scene.strip(self.victim, copies=gone, verdict=Fate.LOSES)
        return self.scene.figure((self.verb, [strip]))


@dataclass(eq=False)
class Dropping(Event):
    """Rows leave a table, and the later ones move up."""

    rows: Sequence[Entry]

    kind = "drop"

    @property
    def title(self) -> str:
        return f"{count(len(self.rows), 'row is', 'rows are')} dropped"

    @property
    def text(self) -> str:
        labels = listing(entry.label for entry in self.rows)
        cause = ", with no copies left," * all(entry.copies == 0 for entry in self.rows)
        return (
            f"{labels}{cause} {noun_for(len(self.rows), 'leaves', 'leave')} the table. The other "
            "rows keep their order and are numbered afresh."
        )

    @property
    def figure(self) -> Figure:
        strips = [self.scene.strip(row, verdict=Fate.LOSES) for row in self.rows[:_ROWS_DRAWN]]
        return self.scene.figure(("dropped", strips))


@dataclass(eq=False)
class Recount(Event):
    """A row's copies are set, as in rescaling."""

    before: Entry
    after: Entry

    kind = "copies"

    @property
    def title(self) -> str:
        return f"{self.after.label}: copies {change(self.before.copies, self.after.copies)}"

    @property
    def text(self) -> str:
        old, new, division = self.before.copies, self.after.copies, self._division()
        result = f"keeps its {new}" if new == old else f"goes from {old} to {new}"
        text = f"{self.scene.name(self.before)} {result} {noun_for(new, 'copy', 'copies')}"
        return f"{text}: {division}." if division else f"{text}."

    @property
    def figure(self) -> Figure:
        counts = change(self.before.copies, self.after.copies)
        strip = self.scene.strip(self.after, self._division().partition(",")[0], copies=counts)
        return self.scene.figure(("", [strip]))

    def _division(self) -> str:
        """The division in words, if the operator has a factor that explains the result."""
        factor, old = self.scene.setup["rescaling"].get("factor"), self.before.copies
        if self.phase.stage != Stage.RESCALING or not isinstance(factor, float) or factor <= 0:
            return ""
        exact = round(old / factor, 9)
        if math.ceil(exact) != self.after.copies:
            return ""
        rounded = f", rounded up to {self.after.copies}" * (exact % 1 > 0)
        return f"{old} ÷ {factor:g} = {number(round(exact, 2))}{rounded}"
