"""The steps of replacement: who met whom, how near they were, and where the cut-off lay."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.events.replacement import Duel, Elimination, Keeping
from engine.playback.figures import Fate, Figure, Strip
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.niches import Clearing, distance_unit, niches_of
from engine.playback.steps.pictures import MAX_TABLE_ROWS, bars, gauge, short, table_of
from engine.playback.steps.ranking import Ranking, united
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Entry, Place
from engine.support.wording import count, listing

_MAX_URN = 120
_URN_WIDTH = 10
_CONTESTANTS_DRAWN = 5


# Tournaments without reposition.


def urn(work: Work, kind: Draw, place: Place) -> list[int] | None:
    """The row of each index that is left, if they are few. The last takes a removed one's place."""
    entries = work.phase.at_start[place]
    if sum(entry.copies for entry in entries) > _MAX_URN:
        return None
    rows = [entry.row for entry in entries for _ in range(entry.copies)]
    tickets = iter(work.in_stage(kind)[:, 0].astype(int).tolist())
    for event in work.phase.events[: work.event.index - work.phase.events[0].index]:
        keeping = event.keeping if isinstance(event, Duel) else event
        if isinstance(keeping, Keeping):
            ticket = next(tickets, 0)
            if keeping.source.place == place:
                rows[ticket] = rows[-1]
                rows.pop()
    return rows


def urn_drawing(urn: Sequence[int], place: Place, ticket: int) -> Canvas:
    canvas, width = Canvas(), max(_URN_WIDTH, -(-len(urn) // 4))
    for index, row in enumerate(urn):
        line, left = divmod(index, width)
        colour, fill = ("changed", 1.0) if index == ticket else (row, 0.25)
        canvas.rectangle(1.4 * left, -1.7 * line, 1.3, 1, colour, text=f"{place}{row}", fill=fill)
        canvas.text(1.4 * left + 0.65, 1.27 - 1.7 * line, index, "muted", room=(1.3, 0.5))
    canvas.limits(-0.2, 1.4 * width, -1.7 * ((len(urn) - 1) // width) - 0.2, 1.6)
    return canvas


def _ticket_step(work: Work, drawn: Drawn, entry: Entry, group: str) -> Step:
    rows = urn(work, drawn.kind, entry.place)
    owner = work.tables.get(entry.place, rows[drawn.whole]) if rows else entry
    text = (
        f"The {group} that have not survived yet have the indexes {drawn.range_text}. Index "
        f"{drawn.whole} is drawn, which belongs to {work.scene.name(owner)}. If it survives, the "
        "last index takes its place."
    )

    def figure() -> Figure:
        drawing = urn_drawing(rows, entry.place, drawn.whole) if rows else None
        return work.figure(("drawn", [work.scene.strip(owner)]), canvases=[drawing])

    return work.step(f"Index {drawn.whole}: {owner.label}", text, figure, owner)


def _tickets(work: Work, parent: Entry, child: Entry) -> Iterator[Step]:
    for drawn in work.take(Draw.PARENT_TICKET):
        yield _ticket_step(work, drawn, parent, "parents")
    for drawn in work.take(Draw.CHILD_TICKET):
        yield _ticket_step(work, drawn, child, "children")


@explains(Duel)
def _duel(work: Work, duel: Duel) -> Iterator[Step]:
    yield from _tickets(work, duel.parent, duel.child)
    yield from _radius(work, duel.keeping)
    yield work.conclusion()


# The best rows.


def _ranking_of(work: Work, place: Place) -> Ranking:
    return Ranking(work, united(work) if place == Place.SURVIVORS else work.tables[place])


def _kept_from(work: Work, place: Place) -> int:
    return sum(
        isinstance(each, Keeping) and each.source.place == place for each in work.phase.events
    )


@explains(Keeping)
def _keeping(work: Work, keeping: Keeping) -> Iterator[Step]:
    source, steps = keeping.source, list(_tickets(work, keeping.source, keeping.source))
    kept, total = work.once_a_stage(_kept_from, source.place), work.tables.size(source.place)
    if kept < total and not len(work.in_stage(Draw.CHILD_TICKET)):
        ranking = work.once_a_stage(_ranking_of, source.place)
        group, rank = source.place.name.lower(), ranking.ranks[source.row]
        text = (
            f"Of the {total:,} rows of the {group}, {count(kept, 'is', 'are')} kept. With fitness "
            f"{work.scene.fitness(source)}, {source.label} has rank {rank:,} among them."
        )
        figure = partial(ranking.figure, [source.row], kept if rank <= kept else None)
        steps.append(work.step(f"{source.label} has rank {rank:,}", text, figure))
    steps += _radius(work, keeping)
    yield from [*steps, work.conclusion()] if steps else ()


@explains(Elimination)
def _elimination(work: Work, event: Elimination) -> Iterator[Step]:
    scene, victim = work.scene, event.victim
    if isinstance(niches := niches_of(work), Clearing):
        yield from niches.elimination(work, victim)
    if rows := work.take_details(Detail.CONTESTANT):
        group = [work.tables.get(victim.place, int(each[0])) for each in rows]
        yield from _contest(work, group)
    for _, places, last_places, *_ in work.in_stage(Detail.CUTOFF).tolist():
        ranking = work.once_a_stage(_ranking_of, victim.place)
        last, rank = ranking.at(int(places) - 1), ranking.ranks[victim.row]
        tie = f" Only {last_places:.0f} of the rows that tie there can stay." * bool(rank <= places)
        text = (
            f"Of {len(ranking.entries):,} rows the best {places:.0f} survive, so the cut-off is at "
            f"fitness {scene.fitness(last)}.{tie} {victim.label} has {scene.fitness(victim)}, "
            f"which is rank {rank:,}, and it goes."
        )
        outcome = victim if scene.key(victim) <= scene.key(last) else None
        figure = partial(ranking.figure, [victim.row], int(places))
        yield work.step(f"{victim.label} misses the cut-off", text, figure, outcome)


def _contest(work: Work, group: Sequence[Entry]) -> Iterator[Step]:
    scene, (pivot, *opponents) = work.scene, group

    def figure(shown: Sequence[Entry], loser: Entry | None = None) -> Figure:
        strips = [
            scene.strip(each, "the worst", verdict=Fate.LOSES)
            if each is loser
            else scene.strip(each)
            for each in shown[:_CONTESTANTS_DRAWN]
        ]
        return work.figure(("group", strips))

    [first] = work.take(Draw.CONTESTANT, 1)
    yield work.step(
        f"{pivot.label} is drawn",
        f"A place {first.range_text} is drawn among the living rows: {first.whole}, where "
        f"{pivot.label} stands. It has {count(pivot.copies, 'copy', 'copies')}, so it meets "
        f"{count(len(opponents), 'other row')}.",
        partial(figure, [pivot]),
    )
    places = listing(each.whole for each in work.take(Draw.CONTESTANT))
    loser = min(group, key=scene.key)
    yield work.step(
        f"{loser.label} is the worst",
        f"Further draws give {places}, for {listing(each.label for each in opponents)}. The worst "
        f"of the group is {loser.label}, of fitness {scene.fitness(loser)}, and it goes.",
        partial(figure, sorted(group, key=scene.key), loser),
        loser,
    )


# Niching.


def _pair_strips(work: Work, one: Entry, other: Entry, distance: float) -> tuple[str, list[Strip]]:
    apart = ~work.encoding.shared_traits(other.genes, one.genes)
    marks = {} if work.encoding.is_continuous else {"changed": apart}
    return "", [work.scene.strip(one), work.scene.strip(other, f"{short(distance)} away", **marks)]


def _scatter(work: Work, one: Entry, nearest: Entry, others: Sequence[Entry]) -> Canvas | None:
    """The rows as points, if they have two variables."""
    points = work.encoding.variables(np.array([each.genes for each in (one, nearest, *others)]))
    if points is None or points.shape[1] != 2:
        return None
    canvas = Canvas()
    canvas.axes("the first variable", "the second variable")
    x, y = points.T
    canvas.points(x[2:], y[2:], "faint")
    canvas.line(x[:2], y[:2], "bad", width=2.5)
    for side, entry in enumerate((one, nearest)):
        canvas.points(x[side], y[side], side, size=0.8)
        canvas.text(
            x[side], y[side], f"  {entry.label}  ", align="right" if side else "left", bold=True
        )
    (left, bottom), (right, top) = canvas.extent()
    canvas.limits(left - (right - left) / 12, right + (right - left) / 12, bottom, top)
    return canvas


@explains(Detail.NEAREST)
def _nearest(work: Work, row: int, distance: float) -> Iterator[Step]:
    assert isinstance(work.event, Duel)
    child = work.event.child
    draws = work.take(Draw.ROW)
    measured = work.take_details(Detail.DISTANCE)
    rows = [work.tables.get(Place.PARENTS, int(each[0])) for each in measured]
    distances = np.array([each[1] for each in measured])
    least, label = int(distances.argmin()), child.label
    window = f"{label} is compared with all {len(rows):,} rows."
    if draws:
        labels = listing(each.label for each in rows)
        window = f"{count(len(rows), 'row is', 'rows are')} drawn: {labels}."
    text = (
        f"{window} The nearest to {label} is {rows[least].label}, at a "
        f"distance of {short(distance)}. {distance_unit(work)}"
        + f" {rows[least].label} is the first of those that tie."
        * bool((distances == distance).sum() > 1)
    )

    def figure() -> Figure:
        drawing = _scatter(work, child, rows[least], rows) or bars(
            distances, lambda place: rows[place].label, ("rows compared", f"distance to {label}"),
            lambda _: 0, [least],
        )  # fmt: skip
        order = np.argsort(distances, kind="stable")[:MAX_TABLE_ROWS]
        table = table_of(
            ["row", "distance"],
            len(rows),
            lambda at: [rows[order[at]].label, short(distances[order[at]])],
            [0],
        )
        return work.figure(
            _pair_strips(work, child, rows[least], distance), table=table, canvases=[drawing]
        )

    yield work.step(f"The nearest is {rows[least].label}", text, figure, rows[least])


@explains(Detail.JOIN)
def _join(work: Work, row: int, nearest: int, distance: float) -> Iterator[Step]:
    one, other = (work.tables.get(Place.SURVIVORS, each) for each in (row, nearest))
    everyone, draws = work.once_a_stage(_ranking_of, Place.SURVIVORS).entries, work.take(Draw.ROW)
    text = f"Of all the rows left, {one.label} and {other.label} are the closest two"
    if draws:
        gone = f" (after {listing(each.whole for each in draws[:-1])}, gone already)" * (
            len(draws) > 1
        )
        text = f"Row {one.label} is drawn{gone}. Its nearest neighbour is {other.label}"

    def figure() -> Figure:
        drawing = _scatter(work, one, other, everyone)
        return work.figure(_pair_strips(work, one, other, distance), canvases=[drawing])

    text += f", at a distance of {short(distance)}. {distance_unit(work)}"
    yield work.step(f"{one.label} is nearest to {other.label}", text, figure)
    older, newer = sorted((one, other), key=lambda entry: entry.row)
    yield work.conclusion(max(newer, older, key=work.scene.key))


def _radius(work: Work, keeping: Keeping | None) -> Iterator[Step]:
    noted = work.take_details(Detail.WITHIN_RADIUS)
    if not (noted and keeping and keeping.insert.before):
        return
    source, near, distance = keeping.source, keeping.insert.before, noted[0][1]
    radius = work.scene.setup["population.radius"]
    names = f"{near.label}: {short(distance)}", f"radius {radius:g}", "the same row", "another row"
    yield work.step(
        f"{near.label} is near enough",
        f"{near.label} is the first survivor within the radius of {source.label}: their distance "
        f"is {short(distance)}, and the radius is {radius:g}.",
        lambda: work.figure(
            _pair_strips(work, source, near, distance),
            canvases=[gauge(distance, radius, 2 * radius, names)],
        ),
    )
