"""Parents join the mating pool."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.playback.event import Event
from engine.playback.figures import Fate, Figure, Ruler
from engine.playback.tables import Entry, Place
from engine.support import wording
from engine.support.wording import listing, noun_for

_ENTRANTS_DRAWN = 4


@dataclass(eq=False)
class Choice(Event):
    """A parent joins the mating pool."""

    winner: Entry
    chosen: Entry
    """The winner's place in the mating pool."""

    kind = "choice"

    @property
    def title(self) -> str:
        return f"{self.winner.label} is chosen"

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        held = f", with {wording.copies(winner.copies)}" if scene.merging else ""
        return (
            f"Selection ({scene.operator('selection')}) picks {scene.name(winner)}: "
            f"{scene.fitness_noun} {scene.fitness(winner)}, "
            f"rank {scene.rank(winner)} of {len(scene.parents):,}{held}. "
            f"It joins the mating pool as {self.chosen.label}."
        )

    @property
    def figure(self) -> Figure:
        strip = self.scene.strip
        return self.scene.figure(
            ("chosen", [strip(self.winner, verdict=Fate.WINS)]),
            ("mating pool", [strip(self.chosen)]),
        )


@dataclass(eq=False)
class Tournament(Choice):
    """A choice among individuals that were drawn by index."""

    indexes: Sequence[int]
    entrants: Sequence[Entry]

    kind = "tournament"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return *self.entrants, self.chosen

    @property
    def title(self) -> str:
        if len(self.entrants) == 1:
            return f"{self.winner.label} is drawn"
        return f"{listing(entrant.label for entrant in self.entrants)}: {self.winner.label} wins"

    @property
    def text(self) -> str:
        scene, winner = self.scene, self.winner
        amount, rows = len(self.indexes), listing(entrant.label for entrant in self.entrants)
        drawn = f"{noun_for(amount, 'index', 'indexes')} {listing(self.indexes)}"
        opponents = [entrant for entrant in self.entrants if entrant.row != winner.row]
        rule = ""
        if opponents:
            best = max(opponents, key=scene.key)
            own, other = scene.fitness_pair(winner, best)
            rule = scene.ranking_rule(winner, best)
            result = f"has {scene.fitness_noun} {own} against {other}"
            if scene.key(best) > scene.key(winner):
                has = "the objectives" if scene.objective_names else "a fitness of"
                result = f"is lucky, with {has} {own} against {other}"
            elif scene.key(best) == scene.key(winner):
                result = "ties" if scene.objective_names else f"ties at fitness {own}"
                result += " and was drawn first" * self._is_first_of_the_best()
        else:
            result = f"has no rival{' but itself' * (len(self.entrants) > 1)}"
        return (
            f"The random {drawn} {noun_for(amount, 'falls', 'fall')} in {rows}. The winner, "
            f"{scene.name(winner)}, {result}. It joins the mating pool as {self.chosen.label}."
            f"{rule}"
        )

    @property
    def figure(self) -> Figure:
        scene, rows = self.scene, [entrant.row for entrant in self.entrants]
        won = rows.index(self.winner.row) if self.winner.row in rows else 0
        others = [draw for draw in range(len(rows)) if draw != won]
        strips = [
            scene.strip(
                self.entrants[draw],
                f"index {self.indexes[draw]}{' wins' if draw == won else ''}",
                verdict=Fate.WINS if draw == won else Fate.LOSES,
            )
            for draw in sorted([won, *others[: _ENTRANTS_DRAWN - 1]])
        ]
        caption = (
            "entrants" if len(strips) == len(rows) else f"{len(strips)} of {len(rows)} entrants"
        )
        ruler = Ruler(Place.PARENTS, scene.parent_copies, self.indexes)
        return scene.figure((caption, strips), ruler=ruler)

    def facts(self) -> dict[str, Any]:
        return {"indexes": list(self.indexes), "winner": self.winner.label}

    def _is_first_of_the_best(self) -> bool:
        return max(self.entrants, key=self.scene.key).row == self.winner.row
