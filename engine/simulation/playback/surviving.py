"""The events that shape the next population: replacement, rescaling and extinction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from engine.simulation import wording
from engine.simulation.playback.event import Event, Insert, StageName
from engine.simulation.playback.figures import Figure, Strip, Tally, Verdict
from engine.simulation.playback.tables import Entry, Place
from engine.simulation.wording import change, count, listing, noun_for

_ROWS_DRAWN = 4


def _role(entry: Entry) -> str:
    return {Place.PARENTS: "parent", Place.SURVIVORS: "row"}.get(entry.place, "child")


@dataclass(eq=False)
class Keeping(Event):
    """Copies of a parent or a child go to the survivors."""

    source: Entry
    copies: int
    insert: Insert
    left: int | None
    """The copies that the source still has, if they were taken from it."""

    kind = "keep"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.source, self.insert.after

    @property
    def title(self) -> str:
        return f"Keep {self.source.label}: {self.insert.outcome}"

    @property
    def text(self) -> str:
        scene, source = self.scene, self.source
        amount = f" with {self.copies:,} copies" * (self.copies > 1)
        return (
            f"The {_role(source)} {scene.name(source)}, of fitness {scene.fitness(source)}, goes "
            f"to the survivors{amount}. {self.insert.told(scene)}"
        )

    @property
    def figure(self) -> Figure:
        kept = _role(self.source), [self.source_strip("")]
        return self.scene.figure(kept, self.insert.group(self.scene, "survivors"))

    @property
    def lines(self) -> tuple[str, ...]:
        return self.kind, self.insert.line

    def source_strip(self, remark: str) -> Strip:
        taken = self.left is not None and self.scene.merging
        counts = {"copies": change(self.source.copies, self.left)} if taken else {}
        return self.scene.strip(self.source, remark, verdict=Verdict.WINS, **counts)


@dataclass(eq=False)
class Duel(Event):
    parent: Entry
    child: Entry
    child_wins: bool
    keeping: Keeping | None
    """The insert that it causes."""
    usurper: Entry | None = None
    """The parent's row with the child in it, where the winner takes the loser's place."""

    kind = "duel"

    @property
    def winner(self) -> Entry:
        return self.child if self.child_wins else self.parent

    @property
    def loser(self) -> Entry:
        return self.parent if self.child_wins else self.child

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.parent, self.child, *([self.keeping.insert.after] if self.keeping else [])

    @property
    def title(self) -> str:
        outcome = f": {self.keeping.insert.outcome}" if self.keeping else ""
        return f"{self.winner.label} beats {self.loser.label}{outcome}"

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        old, new = scene.fitness_pair(self.parent, self.child)
        tied = self.parent.score == self.child.score
        result = f"The {'tie goes to the' if tied else 'winner is the'} {_role(winner)}"
        text = (
            f"Parent {self.parent.label} (fitness {old}) meets child {self.child.label} "
            f"(fitness {new}). {result}"
        )
        if self.keeping is None:
            return text + f", which takes over row {self.parent.label}" * bool(self.usurper) + "."
        moved = f"moves {wording.copies(self.keeping.copies)}" if scene.merging else "moves"
        return f"{text}, which {moved} to the survivors. {self.keeping.insert.told(scene)}"

    @property
    def figure(self) -> Figure:
        scene, keeping, remark = self.scene, self.keeping, f"{_role(self.winner)} wins"
        won = scene.strip(self.winner, remark, verdict=Verdict.WINS)
        won = keeping.source_strip(remark) if keeping else won
        lost = scene.strip(self.loser, f"{_role(self.loser)} loses", verdict=Verdict.LOSES)
        inserted = [keeping.insert.group(scene, "survivors")] if keeping else []
        inserted += [("takes its row", [scene.strip(self.usurper)])] if self.usurper else []
        return scene.figure(("duel", [lost, won] if self.child_wins else [won, lost]), *inserted)

    @property
    def lines(self) -> tuple[str, ...]:
        return ("duel", self.keeping.insert.line) if self.keeping else ("crowding",)

    def facts(self) -> dict[str, Any]:
        return {"winner": self.winner.label}


@dataclass(eq=False)
class Absorption(Event):
    taker: Entry
    giver: Entry
    after: Entry

    kind = "absorption"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.taker, self.giver

    @property
    def title(self) -> str:
        return f"{self.taker.label} absorbs {self.giver.label}"

    @property
    def text(self) -> str:
        scene, taker, giver = self.scene, self.taker, self.giver
        own, other = scene.fitness_pair(taker, giver)
        text = f"{scene.name(taker)}, of fitness {own}, absorbs {scene.name(giver)}, of {other}"
        if self.after.copies == taker.copies:
            return f"{text}."
        return f"{text}. It takes its copies, and goes from {taker.copies} to {self.after.copies}."

    @property
    def figure(self) -> Figure:
        strip, taker, giver = self.scene.strip, self.taker, self.giver
        grown, gone = change(taker.copies, self.after.copies), change(giver.copies, 0)
        strips = [
            strip(taker, "takes the copies", copies=grown, verdict=Verdict.WINS),
            strip(giver, "gives them up", copies=gone, verdict=Verdict.LOSES),
        ]
        return self.scene.figure(("joined", strips))


@dataclass(eq=False)
class Removal(Event):
    """A row loses all its copies."""

    victim: Entry

    verb: ClassVar[str]

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.victim,)

    @property
    def title(self) -> str:
        return f"{self.victim.label} is {self.verb}"

    @property
    def text(self) -> str:
        scene, victim = self.scene, self.victim
        amount = f" with all its {victim.copies:,} copies" * (victim.copies > 1)
        return (
            f"{scene.name(victim)}, of fitness {scene.fitness(victim)}, is {self.verb}{amount}. "
            f"{self.cause()}"
        )

    @property
    def figure(self) -> Figure:
        gone = change(self.victim.copies, 0)
        strip = self.scene.strip(self.victim, copies=gone, verdict=Verdict.LOSES)
        return self.scene.figure((self.verb, [strip]))

    def cause(self) -> str:
        raise NotImplementedError


@dataclass(eq=False)
class Elimination(Removal):
    rivals: int

    kind, verb = "elimination", "eliminated"

    def cause(self) -> str:
        return f"It lost to {count(self.rivals, 'rival')}."


@dataclass(eq=False)
class Killing(Removal):
    kind, verb = "kill", "killed"

    def cause(self) -> str:
        return "Victims are drawn at random, whatever their fitness."


@dataclass(eq=False)
class Recount(Event):
    """A row's copies are set, as in rescaling."""

    before: Entry
    after: Entry

    kind = "copies"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.before, self.after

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
        """The sum, where the operator has a factor that accounts for the result."""
        factor, old = self.scene.setup["rescaling"].get("factor"), self.before.copies
        if self.stage != StageName.RESCALING or not isinstance(factor, float) or factor <= 0:
            return ""
        exact = round(old / factor, 9)
        if math.ceil(exact) != self.after.copies:
            return ""
        rounded = f", rounded up to {self.after.copies}" * (exact % 1 > 0)
        return f"{old} ÷ {factor:g} = {wording.number(round(exact, 2))}{rounded}"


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
        strips = [self.scene.strip(row, verdict=Verdict.LOSES) for row in self.rows[:_ROWS_DRAWN]]
        return self.scene.figure(("dropped", strips))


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
    """None if a full archive holds only better rows."""

    kind = "archive"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.source, self.archived) if self.archived else (self.source,)

    @property
    def title(self) -> str:
        return f"{self.source.label} is {'' if self.archived else 'not '}archived"

    @property
    def text(self) -> str:
        scene, source = self.scene, self.source
        best = f"{scene.name(source)}, of fitness {scene.fitness(source)}, is among the best"
        if self.archived is None:
            return f"{best}, but the archive is full and holds nothing worse."
        return f"{best}, and is kept safe in the archive as {self.archived.label}."


@dataclass(eq=False)
class Arrival(Event):
    """A genotype enters a table with no contest."""

    insert: Insert
    source: Entry | None = None

    kind = "arrival"
    subject: ClassVar[str] = "A genotype"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return (self.source, self.insert.after) if self.source else (self.insert.after,)

    @property
    def title(self) -> str:
        return f"{self.subject}: {self.insert.outcome}"

    @property
    def text(self) -> str:
        scene, after = self.scene, self.insert.after
        name = wording.genotype(scene.encoding, self.insert.genes)
        name = scene.name(self.source) if self.source else name
        return (
            f"{self.subject}{f', {name},' * bool(name)} is inserted in the "
            f"{after.place.name.lower()}. {self.insert.told(scene)}"
        )

    @property
    def figure(self) -> Figure:
        scene, table = self.scene, self.insert.after.place.name.lower()
        origin = "from", [scene.strip(self.source)] if self.source else []
        return scene.figure(origin, self.insert.group(scene, table))


@dataclass(eq=False)
class Reseeding(Arrival):
    kind, subject = "reseed", "An archived genotype"


@dataclass(eq=False)
class Newcomer(Arrival):
    kind, subject = "newcomer", "A random newcomer"
