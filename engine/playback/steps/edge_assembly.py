"""The steps of edge assembly crossover: the AB-cycles, the choice of one, and the joins."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from engine.compiler.structs import IntMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.local_search import changed_genes
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.tours import (
    edges_lacking,
    edges_round,
    ends_of,
    mark_cities,
    points_of,
    tour_figure,
    trade_pictures,
)
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count

_CYCLES, _EDGES = "cycles", "edges"


def _exchanged(edges: IntMatrix, removed: IntMatrix, added: IntMatrix) -> IntMatrix:
    """Direction plays no part in a picture, so an edge is listed with its lower city first."""
    left = np.sort(edges, axis=1).tolist()
    for edge in np.sort(removed, axis=1).tolist():
        left.remove(edge)
    return np.vstack((left, added)) if left else added


def _subtours(edges: IntMatrix) -> list[IntMatrix]:
    from scipy.sparse import coo_array, csgraph  # It is slow to import, and seldom needed.

    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(edges), len(edges)))
    subtours, subtour_of = csgraph.connected_components(graph, directed=False)
    return [edges[subtour_of[edges[:, 0]] == subtour] for subtour in range(subtours)]


def _exchange_step(work: Work, title: str, text: str, ring: Ints, first: int = 0) -> Step:
    """The step that removes every other edge of a ring, from the `first`, and adds the rest."""
    removed, added = edges_round(ring)[first::2], edges_round(ring)[1 - first :: 2]
    edges = work.kept[_EDGES] = _exchanged(work.kept[_EDGES], removed, added)
    return work.step(
        title,
        text,
        lambda: work.figure(canvases=trade_pictures(work, _subtours(edges), removed, added)),
    )


@explains(Detail.AB_CYCLES)
def _cycles(work: Work, most: int) -> Iterator[Step]:
    work.take(Draw.POSITION)
    work.take(Draw.COIN)
    listed = np.array(work.take_details(Detail.CYCLE_CITY), int).reshape(-1, 7)
    cycles = [listed[listed[:, 0] == number, 1] for number in np.unique(listed[:, 0])]
    work.kept[_CYCLES] = cycles
    (first, second), (a, b) = work.parents, (each.label for each in work.sources)
    differing = len(edges_lacking(work, first, second))
    text = f"{a} and {b} have the same edges, so there is nothing to exchange."
    if cycles:
        text = (
            f"{a} has {count(differing, 'edge')} that {b} lacks, and {b} has as many of its own. A "
            "random walk takes such edges from the two in turn. Whenever it closes a ring, that is "
            f"an AB-cycle. It {'stops at' if len(cycles) == most else 'finds'} "
            f"{count(len(cycles), 'cycle')}."
        )

    def figure() -> Figure:
        canvas, points = Canvas(), points_of(work)
        canvas.caption(f"Each cycle has a colour. Solid edges are from {a}, and dashed from {b}")
        shared = edges_round(first)[work.encoding.shared_traits(first, second)]
        canvas.segments(*ends_of(points, shared), "faint")
        for number, cycle in enumerate(cycles):
            for side in (0, 1):
                edges = edges_round(cycle)[side::2]
                canvas.segments(*ends_of(points, edges), number, width=2.5, dashed=side == 1)
        mark_cities(canvas, points, ())
        return work.figure(canvases=[canvas])

    yield work.step(count(len(cycles), "AB-cycle"), text, figure)


def _trial_cells(
    cycles: Sequence[Ints], trials: Sequence[Sequence[float]], number: int
) -> list[str]:
    own_gain, subtours, gain, loss, merit, *_ = trials[number]
    cells = [str(number + 1), str(len(cycles[number])), short(own_gain)]
    cells += [f"{subtours:.0f}", short(gain)] if subtours else ["", ""]
    return cells + (
        ["", ""] if math.isnan(loss) else [short(loss, 3), short(merit) if loss > 0 else "free"]
    )


@explains(Detail.BEST_CYCLE)
def _best_cycle(work: Work, side: int, best: int, has_entropy: bool) -> Iterator[Step]:
    cycles, trials = work.kept[_CYCLES], work.take_details(Detail.CYCLE_TRIAL)
    if not cycles:
        return
    child, own, other = work.labels[side], work.sources[side].label, work.sources[1 - side].label
    text = (
        f"{child} begins as {own}, and tries each cycle: the edges of {own} in it go, and those of "
        f"{other} come. If that gains length, any subtours are joined. "
    )
    if best < 0:
        text += f"No cycle shortens the tour, so {child} stays as it is."
    elif trials[best][3] <= 0:
        text += f"Cycle {best + 1} gains most among those that cost no variety of edges (entropy)."
    elif has_entropy:
        text += (
            f"Cycle {best + 1} has the highest merit, which is its gain divided by the entropy "
            "that the population's edges would lose. That keeps rare edges alive."
        )
    else:
        text += f"Cycle {best + 1} gains most."
    headings = ["cycle", "edges", "gain", "subtours", "gain when joined", "entropy lost", "merit"]

    def figure() -> Figure:
        shown = headings if has_entropy else headings[:-2]
        table = table_of(
            shown, len(trials), lambda row: _trial_cells(cycles, trials, row), [best] * (best >= 0)
        )
        return work.figure(table=table)

    yield work.step(f"{child} tries the cycles", text, figure)
    if best >= 0:
        gain, subtours, *_ = trials[best]
        work.kept[_EDGES] = edges_round(work.parents[side])
        outcome = (
            "It is still one tour"
            if subtours == 1
            else f"It falls into {subtours:.0f} subtours, each in its own colour"
        )
        text = (
            f"{child} trades {count(len(cycles[best]) // 2, 'edge')} of {own} for as many of "
            f"{other}, which gains {short(gain)}. {outcome}."
        )
        yield _exchange_step(work, f"{child} takes cycle {best + 1}", text, cycles[best], side)


@explains(Detail.JOIN_SUBTOUR)
def _join(work: Work, a: int, b: int, c: int, d: int, size: int, cost: float) -> Iterator[Step]:
    text = (
        f"The smallest subtour has {count(size, 'city', 'cities')}. The cheapest way to join it to "
        f"a neighbour trades the edges {a}–{b} and {c}–{d} for {a}–{d} and {c}–{b}, which "
        f"{'adds' if cost >= 0 else 'saves'} {short(abs(cost))}."
    )
    yield _exchange_step(work, "Join a subtour", text, np.array([a, b, c, d]))


@explains(Detail.ASSEMBLED)
def _assembled(work: Work, side: int, gain: float) -> Iterator[Step]:
    before, after = work.children[side], changed_genes(work, side)
    work.become(side, after)
    text = (
        f"The cities of {work.labels[side]} are listed in their new order. The tour is "
        f"{short(gain)} shorter than {work.sources[side].label}."
    )
    yield work.step(
        f"{work.labels[side]} is {short(gain)} shorter",
        text,
        lambda: tour_figure(work, before, after, side) or work.figure(),
    )
