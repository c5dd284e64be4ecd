"""The steps of a particle's flight: its leader, its new velocity and its move."""

from collections.abc import Iterator

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Colour
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.reals import writer_for
from engine.playback.steps.vectors import VectorDrawing
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Entry
from engine.support.wording import listing, noun_for

_INERTIA, _OWN, _LEADER, _VELOCITY = "muted", 0, "good", 1
_PART_INKS: tuple[Colour, ...] = _INERTIA, _OWN, _LEADER
_NEIGHBOURS_DRAWN = 7


@explains(Detail.LAUNCH)
def _launch(work: Work) -> Iterator[Step]:
    shares, [row], [start] = work.take(Draw.FRACTION), work.sources, work.children
    lower, upper = work.encoding.bounds
    aim = lower + np.array([each.value for each in shares]) * (upper - lower)

    def figure() -> Figure:
        canvas = VectorDrawing(work, "The first velocity")
        canvas.arrow(start, (start + aim) / 2, _VELOCITY)
        canvas.mark(start, row.label, _OWN)
        canvas.mark(aim, "random point", _INERTIA, hollow=True)
        return work.figure(canvases=[canvas])

    yield work.step(
        "Start the particle",
        f"{row.label}'s particle has not flown yet, so it starts at the row's genes. The random "
        f"numbers {listing(short(each.value) for each in shares)} give a point within the bounds, "
        "and the first velocity would take it halfway there.",
        figure,
    )


def _leader_step(work: Work, leader: Entry, reach: int) -> Step:
    [own], scene = work.sources, work.scene
    among, shown = "the whole swarm", [own, leader]
    if reach:
        rows = dict.fromkeys((own.row + n) % len(scene.parents) for n in range(-reach, reach + 1))
        shown = [scene.parents[row] for row in rows]
        among = f"its part of the ring, {listing(each.label for each in shown)}"
        shown = shown if len(shown) <= _NEIGHBOURS_DRAWN else [own, leader]

    def figure() -> Figure:
        strips = {each.row: scene.strip(each, "leader" * (each is leader)) for each in shown}
        return work.figure(("best places", [*strips.values()]))

    return work.step(
        f"The leader is {leader.label}",
        f"Each row holds the best place that its particle has found. {own.label}'s particle "
        f"follows the best of {among}. That is {leader.label}, of fitness {scene.fitness(leader)}.",
        figure,
    )


@explains(Detail.FLIGHT)
def _flight(
    work: Work, leader_row: int, reach: int, inertia: float, cognitive: float, social: float
) -> Iterator[Step]:
    [own], [p], leader = work.sources, work.children, work.scene.parents[leader_row]
    yield _leader_step(work, leader, reach)
    x, old, new, place = np.array(work.take_details(Detail.FLIGHT_GENE))[:, 1:5].T
    r1, r2 = np.reshape([each.value for each in work.take(Draw.FRACTION)], (-1, 2)).T
    g = work.encoding.unpack(leader.genes)
    parts: FloatMatrix = np.array([inertia * old, cognitive * r1 * (p - x), social * r2 * (g - x)])

    def drawing(caption: str) -> VectorDrawing:
        canvas = VectorDrawing(work, caption, with_parents=False)
        canvas.mark(g, leader.label, _LEADER)
        if leader is not own:
            canvas.mark(p, own.label, _OWN)
        canvas.mark(x, "particle" * (not np.array_equal(x, p)), _VELOCITY, hollow=True)
        return canvas

    def velocity_figure() -> Figure:
        def cells(gene: int) -> list[str]:
            values = r1[gene], r2[gene], *parts[:, gene], new[gene]
            return [f"{gene}", *(short(value, 3) for value in values)]

        canvas, turns = drawing("Inertia, then the two pulls"), x + np.cumsum([0 * x, *parts], 0)
        for start, end, ink in zip(turns, turns[1:], _PART_INKS, strict=False):
            canvas.arrow(start, end, ink)
        canvas.arrow(x, x + new, _VELOCITY, dashed=True)
        headings = "gene", "r₁", "r₂", "inertia", "own", "leader", "velocity"
        return work.figure(table=table_of(headings, len(x), cells), canvases=[canvas])

    n = writer_for(x[0], p[0], g[0])
    yield work.step(
        "Work out the velocity",
        "The particle keeps part of its velocity, and is pulled towards its own best place and its "
        "leader's. Each gene has two random numbers for the pulls. For gene 0 the velocity is "
        f"{inertia:g} × {n(old[0])} + {cognitive:g} × {short(r1[0], 5)} × ({n(p[0])} − {n(x[0])}) "
        f"+ {social:g} × {short(r2[0], 5)} × ({n(g[0])} − {n(x[0])}) = {short(new[0])}.",
        velocity_figure,
    )
    stopped = np.flatnonzero(place != x + new).tolist()

    def move_figure() -> Figure:
        def cells(gene: int) -> list[str]:
            return [f"{gene}", *(short(each[gene], 6) for each in (x, new, place))]

        canvas = drawing("The move")
        canvas.arrow(x, place, _VELOCITY)
        canvas.mark(place, work.labels[0], _VELOCITY)
        table = table_of(("gene", "place", "velocity", "new place"), len(x), cells, stopped)
        return work.figure(table=table, canvases=[canvas])

    text = f"The particle moves by that velocity, and its new place is the child {work.labels[0]}."
    if stopped:
        genes = f"{noun_for(len(stopped), 'gene')} {listing(stopped)}"
        text += f" Along {genes} it stops at a bound, and its velocity becomes 0."
    work.become(0, place)
    yield work.step(
        "Fly", f"{text} It flies on from there, even if {own.label} stays the better.", move_figure
    )
