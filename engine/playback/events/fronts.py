"""With several objectives, rows are sorted into Pareto fronts, which are peeled off one by one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.charts.objective_space import ObjectiveSpace
from engine.playback.event import Event
from engine.playback.events.replacement import Elimination
from engine.playback.figures import Figure, Tally
from engine.playback.tables import Entry, Place
from engine.support.wording import count, listing, noun_for


@dataclass(eq=False)
class Peeling(Event):
    """The rows of one front get their rank and crowding distance."""

    rank: int
    rows: Sequence[Entry]
    table: Sequence[Entry]
    """All the rows that are being sorted."""
    peeled: frozenset[int]
    """The rows of the earlier fronts."""
    is_rest: bool
    """Whether these rows are in no front, since they are infeasible or have no finite values."""

    kind = "front"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(self.rows)

    @property
    def announcement(self) -> str:
        return "Peel off a front"

    @property
    def title(self) -> str:
        name = "In no front" if self.is_rest else f"Front {self.rank}"
        return f"{name}: {count(len(self.rows), 'row')}"

    @property
    def text(self) -> str:
        labels, amount = listing(each.label for each in self.rows), len(self.rows)
        if self.is_rest:
            return (
                f"{labels} {noun_for(amount, 'is', 'are')} infeasible or infinitely bad, and so in "
                "no front. Such rows come last, and the smaller violation is the better."
            )
        if self.rank == 1 and self._is_of_archive:
            start = (
                "The archive is sorted afresh, so that its best rows can come back. Of its "
                f"{count(len(self.table), 'row')}"
            )
        elif self.rank == 1:
            start = (
                "A row dominates another if it is no worse in any objective, and better in one. Of "
                f"all {count(len(self.table), 'row')}"
            )
        else:
            left = count(len(self.table) - len(self.peeled), "row")
            start = f"Front {self.rank - 1} is set aside. Of the remaining {left}"
        return (
            f"{start}, none dominates {labels}. {noun_for(amount, 'It is', 'They are')} front "
            f"{self.rank}.{self._outlook()}"
        )

    @property
    def figure(self) -> Figure:
        scene, own = self.scene, {each.row for each in self.rows}
        space = ObjectiveSpace(scene.objective_names, scene.objectives_of(self.table))
        waiting = [
            each for each in self.table if each.row not in own and each.row not in self.peeled
        ]
        space.draw(
            scene.objectives_of([self.table[row] for row in self.peeled]), "faint", 0.45, True
        )
        space.draw(scene.objectives_of(waiting), "muted", 0.4)
        values = scene.objectives_of(self.rows)
        if len(scene.objective_names) == 2 and not self.is_rest:
            x, y = values[values[:, 0].argsort()].T
            space.canvas.line(x, y, "accent")
        space.draw(values, "bad" if self.is_rest else "accent", 0.5 if space.is_parallel else 0.65)
        set_aside = "dashed lines" if space.is_parallel else "rings"
        space.canvas.caption(
            self.title + f". The {set_aside} are earlier fronts." * bool(self.peeled)
        )
        tallies = [Tally.of(len(own), "row"), Tally(f"{len(waiting):,}", "still to sort")]
        return scene.figure(canvases=[space.canvas], tallies=tallies)

    def facts(self) -> dict[str, Any]:
        return {"front": None if self.is_rest else self.rank}

    @property
    def _is_of_archive(self) -> bool:
        return self.rows[0].place == Place.ARCHIVE

    def _outlook(self) -> str:
        size, amount = self.scene.setup["population.size"], len(self.rows)
        places = size - len(self.peeled)
        if len(self.table) <= size or self._is_of_archive:
            return ""
        if places <= 0:
            return " No place is left for it."
        if amount <= places:
            return f" The whole front fits in the remaining {count(places, 'place')}."
        return f" There is room for only {places:,} more, so {amount - places:,} must go."


@dataclass(eq=False)
class Outranking(Elimination):
    """A row goes because its front does not fit, or does not fit whole."""

    peeling: Peeling

    @property
    def is_of_cut_front(self) -> bool:
        return len(self.peeling.peeled) < int(self.scene.setup["population.size"])

    @property
    def text(self) -> str:
        rank, scene = self.peeling.rank, self.scene
        if self.peeling.is_rest:
            cause = "It is in no front, and better rows fill every place."
        elif not self.is_of_cut_front:
            cause = f"It is in front {rank}, and better fronts fill every place."
        elif scene.operator("replacement") == "hypervolume":
            cause = f"Front {rank} does not fit whole, and this row adds the least to it."
        else:
            cause = (
                f"Front {rank} does not fit whole, and its crowding distance, "
                f"{scene.crowding_text(self.victim)}, is among the smallest there."
            )
        return f"{super().text}{cause}"


@dataclass(eq=False)
class FrontArchiving(Event):
    """The first front is offered to the archive."""

    joined: Sequence[Entry]
    left: Sequence[Entry]
    archive: Sequence[Entry]

    kind = "archive-front"

    @property
    def announcement(self) -> str:
        return "Archive the front"

    @property
    def title(self) -> str:
        return f"Archive: {len(self.joined):,} in, {len(self.left):,} out"

    @property
    def text(self) -> str:
        gained, lost = count(len(self.joined), "row"), count(len(self.left), "row")
        return (
            f"The archive holds the best front of the whole run. It takes {gained} from front 1, "
            f"drops {lost} and now has {len(self.archive):,}. A row is dropped if a new one "
            "dominates it, or to make room if it adds the least to the hypervolume."
        )

    @property
    def figure(self) -> Figure:
        scene = self.scene
        space = ObjectiveSpace(
            scene.objective_names, scene.objectives_of([*self.archive, *self.left])
        )
        space.draw(scene.objectives_of(self.archive), "muted", 0.4)
        space.draw(scene.objectives_of(self.left), "bad", 0.5, hollow=True)
        space.draw(scene.objectives_of(self.joined), "good", 0.5)
        space.canvas.caption("Green rows join the archive, and red ones leave it")
        tallies = [Tally(f"{len(self.joined):,}", "in"), Tally(f"{len(self.left):,}", "out")]
        return scene.figure(canvases=[space.canvas], tallies=tallies)
