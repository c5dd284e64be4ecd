"""Parents and children compete for the rows of the next population."""

from dataclasses import dataclass
from typing import Any

from engine.playback.event import Event
from engine.playback.events.rows import Removal
from engine.playback.figures import Fate, Figure, Strip
from engine.playback.inserts import Insert
from engine.playback.tables import Entry, Place
from engine.support import wording
from engine.support.wording import change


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
    def title(self) -> str:
        return f"Keep {self.source.label}: {self.insert.outcome}"

    @property
    def text(self) -> str:
        scene, source = self.scene, self.source
        amount = f" with {self.copies:,} copies" * (self.copies > 1)
        return (
            f"The {_role(source)} {scene.with_fitness(source)} goes "
            f"to the survivors{amount}. {self.insert.sentence(scene)}"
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
        return self.scene.strip(self.source, remark, verdict=Fate.WINS, **counts)


@dataclass(eq=False)
class Duel(Event):
    parent: Entry
    child: Entry
    child_wins: bool
    keeping: Keeping | None
    """The winner's move to the survivors, if the duel causes one."""
    replaced_row: Entry | None = None
    """The parent's row after the child has taken it over, as happens in crowding."""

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
        verb = "replaces" if self._worse_wins else "beats"
        return f"{self.winner.label} {verb} {self.loser.label}{outcome}"

    @property
    def _worse_wins(self) -> bool:
        """Annealing lets that happen."""
        return self.scene.key(self.winner) < self.scene.key(self.loser)

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        old, new = scene.fitness_pair(self.parent, self.child)
        tied = scene.key(self.parent) == scene.key(self.child)
        result = f"The {'tie goes to the' if tied else 'winner is the'} {_role(winner)}"
        if self._worse_wins:
            result = f"Chance lets the worse one win, the {_role(winner)}"
        text = (
            f"Parent {self.parent.label} (fitness {old}) meets child {self.child.label} "
            f"(fitness {new}).{scene.ranking_rule(self.parent, self.child)} {result}"
        )
        if self.keeping is None:
            return (
                text + f", which takes over row {self.parent.label}" * bool(self.replaced_row) + "."
            )
        moved = f"moves {wording.copies(self.keeping.copies)}" if scene.merging else "moves"
        return f"{text}, which {moved} to the survivors. {self.keeping.insert.sentence(scene)}"

    @property
    def figure(self) -> Figure:
        scene, keeping, remark = self.scene, self.keeping, f"{_role(self.winner)} wins"
        won = scene.strip(self.winner, remark, verdict=Fate.WINS)
        won = keeping.source_strip(remark) if keeping else won
        lost = scene.strip(self.loser, f"{_role(self.loser)} loses", verdict=Fate.LOSES)
        inserted = [keeping.insert.group(scene, "survivors")] if keeping else []
        inserted += (
            [("takes its row", [scene.strip(self.replaced_row)])] if self.replaced_row else []
        )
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
            strip(taker, "takes the copies", copies=grown, verdict=Fate.WINS),
            strip(giver, "gives them up", copies=gone, verdict=Fate.LOSES),
        ]
        return self.scene.figure(("joined", strips))


class Elimination(Removal):
    kind, verb = "elimination", "eliminated"
