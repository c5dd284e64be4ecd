"""The steps of ranking by fronts: each row's crowding box, and what a row adds to its front."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.charts.objective_space import ObjectiveSpace
from engine.compiler.structs import FloatMatrix
from engine.core.details import Detail
from engine.playback.events.fronts import Outranking, Peeling
from engine.playback.figures import Figure, NumberTable
from engine.playback.steps.pictures import short
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Entry
from engine.support.wording import listing


class Boxes:
    """The neighbours of each row of a front, in each objective."""

    def __init__(self, work: Work, rows: Sequence[Entry]) -> None:
        self._work, self.rows, self._names = work, rows, work.scene.objective_names
        self.values = work.scene.objectives_of(rows)
        costs = -work.scene.problem.sign * self.values
        # Ties are broken as in the run: by the later objectives, and then by the row.
        self.orders = [np.lexsort(costs[:, axis:].T[::-1]) for axis in range(len(self._names))]
        self._places, self._extent = np.argsort(self.orders), np.ptp(self.values, axis=0)

    def neighbours(self, member: int) -> FloatMatrix:
        """A row for each objective, with the values on either side. An end has NaN on one."""
        sides = np.full((len(self._names), 2), np.nan)
        for axis, order in enumerate(self.orders):
            for side, place in enumerate(self._places[axis, member] + np.array([-1, 1])):
                if 0 <= place < len(order):
                    sides[axis, side] = self.values[order[place], axis]
        return sides

    def step(self, member: int) -> Step:
        entry, sides = self.rows[member], self.neighbours(member)
        distance = self._work.scene.crowding_text(entry)
        ends = [self._names[axis] for axis in np.flatnonzero(np.isnan(sides).any(axis=1))]
        if distance == "∞":
            text = (
                f"{entry.label} is at an end of its front in {listing(ends)}, so it has no box. "
                "Its crowding distance is infinite, which keeps the ends of the front."
            )
        else:
            text = (
                f"The box of {entry.label} reaches to its two neighbours in each objective. As "
                "shares of the front's extent, the box's sides add up to a crowding distance of "
                f"{' + '.join(self._shares(sides))} = {distance}."
            )
        figure = partial(self._figure, member, sides, distance)
        return self._work.step(f"{entry.label}: crowding {distance}", text, figure)

    def draw(self, space: ObjectiveSpace, member: int) -> None:
        space.draw(self.values, "accent", 0.45)
        space.draw(self.values[[member]], "changed", 0.8)

    def _shares(self, sides: FloatMatrix) -> list[str]:
        pairs = zip(abs(np.diff(sides)[:, 0]), self._extent, strict=True)
        return [
            "∞" if np.isnan(side) and extent else short(side / extent if extent else 0)
            for side, extent in pairs
        ]

    def _figure(self, member: int, sides: FloatMatrix, distance: str) -> Figure:
        space = ObjectiveSpace(self._names, self.values, in_parallel=len(self._names) > 2)
        # An end's box runs out of the picture.
        beyond = self.values[member, :, np.newaxis] + np.outer(
            -self._work.scene.problem.sign * (space.high - space.low), [-1, 1]
        )
        low, high = np.sort(np.where(np.isnan(sides), beyond, sides)).T
        space.draw_box(low, high, "changed")
        self.draw(space, member)
        space.canvas.caption(f"The crowding box of {self.rows[member].label}")
        lines = [
            [
                name,
                " and ".join("none" if np.isnan(each) else short(each) for each in pair),
                short(extent),
                share,
            ]
            for name, pair, extent, share in zip(
                self._names, sides, self._extent, self._shares(sides), strict=True
            )
        ]
        headings = ["objective", "neighbours", "extent", "share"]
        table = NumberTable(headings, lines, totals=[["crowding", "", "", distance]])
        return self._work.figure(table=table, canvases=[space.canvas])


@explains(Peeling)
def _peeling(work: Work, peeling: Peeling) -> Iterator[Step]:
    if not peeling.is_rest:
        yield work.conclusion()
        boxes = Boxes(work, peeling.rows)
        yield from map(boxes.step, boxes.orders[0].tolist())


@explains(Outranking)
def _outranking(work: Work, event: Outranking) -> Iterator[Step]:
    peeling, victim = event.peeling, event.victim
    if peeling.is_rest:
        yield work.conclusion(victim)
        return
    if noted := work.take_details(Detail.CONTRIBUTION):
        living = [each for each in peeling.rows if work.tables.get(each.place, each.row).copies]
        member = [each.row for each in living].index(victim.row)
        yield _contribution(work, Boxes(work, living), member, noted[-1][0])
    elif event.is_of_cut_front:
        yield Boxes(work, peeling.rows).step([each.row for each in peeling.rows].index(victim.row))
    else:
        yield _dominated(work, peeling, victim)
    yield work.conclusion(victim)


def _contribution(work: Work, boxes: Boxes, member: int, share: float) -> Step:
    label, count = boxes.rows[member].label, boxes.values.shape[1]
    if count > 3:
        text = f"Another row would dominate {label} after a move of {short(np.sqrt(share), 3)}"
    else:
        noun = "area" if count == 2 else "volume"
        text = f"The {noun} that only {label} dominates is {short(share, 3)}"

    def figure() -> Figure:
        space = ObjectiveSpace(work.scene.objective_names, boxes.values)
        own, sides = boxes.values[member], boxes.neighbours(member)
        if count == 2 and not np.isnan(sides).any():
            space.draw_box(own, sides[:, 1], "changed")
        boxes.draw(space, member)
        space.canvas.caption(f"What {label} adds to its front")
        return work.figure(canvases=[space.canvas])

    text += ", where the front runs from 0 to 1 in each objective."
    text += f" No other of its {len(boxes.rows):,} rows adds less."
    return work.step(f"{label} adds least", text, figure)


def _dominated(work: Work, peeling: Peeling, victim: Entry) -> Step:
    scene = work.scene
    values, own = scene.objectives_of(peeling.table), scene.objectives_of([victim])
    lead = scene.problem.sign * (values - own)
    is_better = (lead >= 0).all(axis=1) & (lead > 0).any(axis=1)
    rows = [row for row in np.flatnonzero(is_better).tolist() if row in peeling.peeled]

    def figure() -> Figure:
        space = ObjectiveSpace(scene.objective_names, values)
        if len(scene.objective_names) == 2:
            ideal = space.low if scene.problem.goal == "min" else space.high
            space.draw_box(own[0], ideal, "changed")
        space.draw(values, "faint", 0.4)
        space.draw(values[rows], "accent", 0.5)
        space.draw(own, "changed", 0.8)
        space.canvas.caption(f"The rows that dominate {victim.label}")
        return work.figure(canvases=[space.canvas])

    labels = listing(peeling.table[row].label for row in rows)
    text = f"{victim.label} is dominated by {labels}, which puts it in front {peeling.rank}."
    return work.step(f"{victim.label} is dominated", text, figure)
