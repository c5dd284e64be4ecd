"""The moves of a local search."""

import math
from collections.abc import Iterator

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Fate, Figure
from engine.playback.steps.bits import positions_text
from engine.playback.steps.pictures import short
from engine.playback.steps.tours import edges_lacking, tour_figure
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.playback.tables import Entry, Place
from engine.problems.tours.problem import Salesman
from engine.support.wording import listing, told_apart

_LISTED_EDGES = 3


def _tour_step(work: Work, title: str, text: str, before: Genes) -> Step:
    after = work.children[0]

    def figure() -> Figure:
        drawing = tour_figure(work, before, after)
        assert drawing
        return drawing

    return work.step(title, text, figure)


def _move(work: Work, name: str, action: str, places: Genes, sources: Genes) -> Step:
    """The step in which the cities at `sources` move to `places`, with the edges that it trades."""
    problem, before = work.scene.problem, work.children[0]
    assert isinstance(problem, Salesman)
    work.write(0, places, before[sources])
    after = work.children[0]
    removed, added = edges_lacking(work, before, after), edges_lacking(work, after, before)
    old, new = (problem.cities.between(*edges.T) for edges in (removed, added))
    gain = short(old.sum() - new.sum(), 6)

    def named(edges: IntMatrix) -> str:
        return listing(f"{start}–{end}" for start, end in edges.tolist())

    def added_up(lengths: Genes) -> str:
        return " + ".join(short(each, 6) for each in lengths)

    trade = f"the edges {named(removed)} for {named(added)}"
    saving = f"({added_up(old)}) − ({added_up(new)}) = {gain}"
    if len(removed) > _LISTED_EDGES:  # With one-way distances, every reversed edge is a new one.
        trade, saving = f"{len(removed):,} edges for others", gain
    text = f"{action} trades {trade}. The tour gets shorter by {saving}."
    return _tour_step(work, f"{name}: {short(old.sum() - new.sum())} shorter", text, before)


@explains(Detail.TWO_OPT)
def _two_opt(work: Work, first: int, amount: int) -> Iterator[Step]:
    tour = work.children[0]
    places = (first + np.arange(amount)) % len(tour)
    action = f"Reversing the stretch from city {tour[places[0]]} to city {tour[places[-1]]}"
    yield _move(work, "2-opt", action, places, places[::-1])


@explains(Detail.THREE_OPT)
def _three_opt(work: Work, start: int, one: int, other: int) -> Iterator[Step]:
    tour = work.children[0]
    places = (start + np.arange(one + other)) % len(tour)
    a, b, c, d = tour[places[[0, one - 1, one, -1]]]
    action = f"Swapping the stretch from city {a} to {b} with that from {c} to {d}"
    yield _move(work, "3-opt", action, places, np.roll(places, -one))


@explains(Detail.ROTATE)
def _rotate(work: Work, start: int, turning: bool) -> Iterator[Step]:
    before = work.children[0]
    work.become(0, before[(start + np.arange(len(before)) * (-1 if turning else 1)) % len(before)])
    text = (
        f"No move shortens the tour any more. It is written from city 0 on"
        f"{', and the other way round' * turning}, so that equal tours are equal genotypes."
    )
    yield _tour_step(work, "Start at city 0", text, before)


def changed_genes(work: Work, side: int = 0) -> Genes:
    """The child with the words that have been noted since the last step."""
    words = work.encoding.pack(work.children[side]).copy()
    for place, upper, lower, *_ in work.take_details(Detail.WORD):
        words[int(place)] = int(upper) << 32 | int(lower)
    return work.encoding.unpack(words)


def _random_move(work: Work) -> str:
    draws = [
        each for kind in {each.kind for each in work.waiting_draws} for each in work.take(kind)
    ]
    draws.sort(key=lambda each: each.kind)
    drawn = listing(f"{each.kind.name.lower()} {short(each.value)}" for each in draws)
    repaired = ", once repaired," * bool(
        work.take_details(Detail.ITEM) + work.take_details(Detail.PRICED_ITEM)
    )
    return f"A random move ({drawn}){repaired}" if draws else f"The search's trial{repaired}"


def _trial_step(work: Work, move: str, verdict: str, values: tuple[str, str], moves: bool) -> Step:
    """`values` are what the neighbour and the child are compared by."""
    before, neighbour = work.children[0], changed_genes(work)
    if moves:
        work.become(0, neighbour)

    def figure() -> Figure:
        fate, changed = Fate.WINS if moves else Fate.LOSES, neighbour != before
        return tour_figure(work, before, neighbour) or work.figure(
            ("present", [work.strip(0, before, values[1])]),
            ("neighbour", [work.strip(0, neighbour, values[0], changed=changed, verdict=fate)]),
        )

    label, places, names = work.labels[0], np.flatnonzero(neighbour != before), work.encoding.names
    where = (
        f"in {listing(names[each] for each in places)}"
        if names
        else f"at {positions_text(neighbour != before)}"
    )
    text = f"{move} gives {label} itself. {verdict}."
    if len(places):
        outcome = "moves there" if moves else "stays"
        text = f"{move} gives a neighbour that differs {where}. {verdict}, so {label} {outcome}."
    return work.step(f"Try {values[0]}: {'move' if moves else 'stay'}", text, figure)


def _compared(work: Work, one: Entry, other: Entry) -> str:
    own, theirs = work.scene.key(one), work.scene.key(other)
    return "as good as" if own == theirs else "better than" if own > theirs else "worse than"


@explains(Detail.TRIAL)
def _trial(
    work: Work, score: float, old_score: float, moves: bool, violation: float, old_violation: float
) -> Iterator[Step]:
    tried, held = (
        Entry(Place.CHILDREN, 0, work.sources[0].genes, score=each, violation=excess)
        for each, excess in ((score, violation), (old_score, old_violation))
    )
    new, old = work.scene.fitness_pair(tried, held)
    verdict = f"Its fitness, {new}, is {_compared(work, tried, held)} {old}"
    verdict = f"Its fitness is {new}, the first that is known" if math.isnan(old_score) else verdict
    verdict = "It is infeasible" if math.isnan(score) else verdict
    yield _trial_step(
        work, _random_move(work), verdict, (f"fitness {new}", f"fitness {old}"), moves
    )


@explains(Detail.REPAIR_TRIAL)
def _repair_trial(
    work: Work, violation: float, old_violation: float, moves: bool, is_guided: bool
) -> Iterator[Step]:
    new, old = told_apart(violation, old_violation)
    verdict = f"Its violation, {new}, is {'no ' * moves}greater than {old}"
    if is_guided:
        [drawn], [guide] = work.take(Draw.ROW), work.take_details(Detail.GUIDE)
        move = (
            f"One of the feasible parents, numbered {drawn.range_text}, is drawn: {drawn.whole}, "
            f"which is {Place.PARENTS}{guide[0]:.0f}. Going halfway to it"
        )
        verdict = f"Its violation is {new}. A step towards a parent is always taken"
    else:
        move = _random_move(work)
    yield _trial_step(work, move, verdict, (f"violation {new}", f"violation {old}"), moves)
