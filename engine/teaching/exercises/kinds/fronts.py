"""Pareto fronts and crowding distances, among the parents and children together."""

import math
from collections.abc import Sequence

import numpy as np

from engine.core.objectives import crowding_in
from engine.core.trace import Stage
from engine.playback.events.fronts import Outranking, Peeling
from engine.playback.figures import NumberTable
from engine.playback.tables import Entry
from engine.teaching.exercises.answers import real, shown
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.kinds.survival import surviving
from engine.teaching.exercises.sample import Sample, conclusion, labels


def _peelings(sample: Sample) -> list[Peeling]:
    peelings = sample.events(Peeling, Stage.REPLACEMENT)
    need(peelings, "this kind needs several objectives")
    need(not any(each.is_rest for each in peelings), "a row is in no front")
    points = sample.playback.scene.objectives_of(peelings[0].table)
    need(len(np.unique(points, axis=0)) == len(points), "two rows have the same objectives")
    for values in points.T:
        need(len({*map(shown, values)}) == len({*values}), "two values look equal")
    return peelings


def _points(sample: Sample, rows: Sequence[Entry]) -> NumberTable:
    scene = sample.playback.scene
    columns = zip(scene.objective_names, scene.objectives_of(rows).T, strict=True)
    lines = [[name, *map(shown, values)] for name, values in columns]
    return NumberTable(["row", *(row.label for row in rows)], lines)


def _crowding(sample: Sample, row: Entry) -> float:
    return float(crowding_in(np.array(row.score), sample.problem.objective_count))


def _need_one_order(sample: Sample, front: Sequence[Entry]) -> None:
    """With three objectives or more, rows of one front may tie in one of them."""
    for values in sample.playback.scene.objectives_of(front).T:
        need(len({*values}) == len(front), "two rows of the front tie in an objective")


@kind
def fronts(sample: Sample) -> Case:
    """The first two fronts."""
    peelings = _peelings(sample)
    need(len(peelings) > 2, "there are fewer than three fronts")
    first, second, rows = peelings[0].rows, peelings[1].rows, peelings[0].table
    need(len(first) > 1 and len(second) > 1, "a front has only one row")
    values: dict[str, Value] = {
        "points": _points(sample, rows),
        "first": labels(first, rows),
        "second": labels(second, rows),
    }
    return Case(values, lambda: map(conclusion, peelings[:2]))


@kind
def crowding_distance(sample: Sample) -> Case:
    """A row within a front of four or more."""
    event = sample.pick([e for e in _peelings(sample) if len(e.rows) > 3], "no front has 4 rows")
    _need_one_order(sample, event.rows)
    inner = [row for row in event.rows if math.isfinite(_crowding(sample, row))]
    row = sample.pick(inner, "every row is at an end of the front")
    values: dict[str, Value] = {
        "front": _points(sample, event.rows),
        "row": row.label,
        "distance": real(_crowding(sample, row)),
    }
    return Case(
        values, lambda: [s for s in sample.steps(event) if s.title.startswith(f"{row.label}:")]
    )


@kind
def last_front(sample: Sample) -> Case:
    """The survivors, when the crowding distance decides who of a front is among them."""
    peelings = _peelings(sample)
    rows, losses = peelings[0].table, sample.events(Outranking)
    cut = sample.pick(
        [each.peeling for each in losses if each.is_of_cut_front][:1], "no front is cut"
    )
    _need_one_order(sample, cut.rows)
    survivors = surviving(cut.phase, rows)
    kept = {row.row for row in survivors}
    least = min(_crowding(sample, row) for row in cut.rows if row.row in kept)
    most = max(_crowding(sample, row) for row in cut.rows if row.row not in kept)
    need(math.isfinite(least) and least - most > 0.02, "crowding distances tie, or play no part")
    values: dict[str, Value] = {
        "points": _points(sample, rows),
        "survivors": labels(survivors, rows),
    }
    own = [each for each in losses if each.peeling is cut]
    return Case(
        values, lambda: [*map(conclusion, peelings[: cut.rank - 1]), *sample.steps(cut, *own)]
    )
