"""Rows in order of fitness, with the line below which they get no place."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.core.objectives import ranks_in
from engine.playback.events.replacement import Keeping
from engine.playback.figures import Figure
from engine.playback.steps.pictures import bars, table_of
from engine.playback.steps.work import Work
from engine.playback.tables import Entry


def united(work: Work) -> list[Entry]:
    """The survivors as they stood once all had joined them."""
    kept = (event.insert.after for event in work.phase.events if isinstance(event, Keeping))
    return list({entry.row: entry for entry in kept}.values())


class Ranking:
    def __init__(self, work: Work, entries: Sequence[Entry]) -> None:
        self._work, self.entries = work, entries
        keys = np.array([work.scene.key(entry) for entry in entries])
        self._order = np.argsort(-keys, kind="stable")
        self._places = np.argsort(self._order)
        self.ranks = 1 + np.searchsorted(-keys[self._order], -keys)
        """Each row's rank, from 1 for the best. Equal rows have the same."""

    def at(self, place: int) -> Entry:
        """The row at that place, counting from 0 for the best."""
        return self.entries[int(self._order[place])]

    def figure(
        self, lit: Sequence[int] = (), places: int | None = None,
        column: tuple[str, Callable[[int], str]] = ("", lambda _: ""),
    ) -> Figure:  # fmt: skip
        """`lit` lists rows. The cut-off comes after `places` of them. `column` is one more."""
        scene, total = self._work.scene, len(self.entries)
        marked = [int(self._places[row]) for row in lit]

        def cells(place: int) -> list[str]:
            entry, row = self.at(place), self._order[place]
            copies = str(entry.copies) * scene.merging
            return [
                str(self.ranks[row]),
                entry.label,
                copies,
                scene.marked_fitness(entry),
                column[1](row),
            ]

        kept = total if places is None else places
        scores = np.array([entry.score for entry in self.entries])[self._order]
        canvas = bars(
            ranks_in(scores) if scene.objective_names else scene.problem.sign * scores,
            lambda place: self.at(place).label,
            ("place, from the best", "front" if scene.objective_names else "fitness"),
            lambda place: 0 if place < kept else "faint",
            marked,
        )
        if kept < total:
            low, high = canvas.extent()[:, 1]
            canvas.line([kept + 0.5] * 2, [low, high], "bad", width=2.5, dashed=True)
            canvas.caption(f"The cut-off comes after place {kept:,}")
        headings = ["rank", "row", "copies", scene.fitness_noun, column[0]]
        table = table_of(headings, total, cells, marked or [kept - 1] * (kept < total))
        return self._work.figure(table=table, canvases=[canvas])
