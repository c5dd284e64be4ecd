"""The steps of crossover and tabu search in a graph's colouring."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.pictures import table_of
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.problems.colouring.drawing import draw_graph
from engine.problems.colouring.problem import GraphColouring
from engine.support.wording import count, listing, noun_for


def _problem(work: Work) -> GraphColouring:
    assert isinstance(work.scene.problem, GraphColouring)
    return work.scene.problem


def _vertices(work: Work, vertices: Genes) -> str:
    names = map(_problem(work).graph.label, vertices.tolist())
    return f"{noun_for(len(vertices), 'vertex', 'vertices')} {listing(names)}"


def _figure(work: Work, side: int, before: Genes, after: Genes, ringed: Genes) -> Figure:
    problem, canvas = _problem(work), Canvas()
    draw_graph(problem.graph, problem.points, after, canvas, ringed)
    strips = [work.strip(side, before)], [work.strip(side, after, changed=after != before)]
    return work.figure(("before", strips[0]), ("after", strips[1]), canvases=[canvas])


def _step(work: Work, side: int, title: str, text: str, vertices: Genes, colours: Genes) -> Step:
    """The step in which some vertices get these colours."""
    before = work.children[side]
    work.write(side, vertices, colours)
    after = work.children[side]
    return work.step(title, text, lambda: _figure(work, side, before, after, vertices))


@explains(Detail.GROUP)
def _group(work: Work, side: int, colour: int, largest: int) -> Iterator[Step]:
    giver = (side + colour) % 2
    is_left = work.kept.setdefault(("left", side), np.ones(work.encoding.length, bool))
    group = np.flatnonzero(is_left & (work.parents[giver] == largest))
    if len(group):
        is_left[group] = False
        parent, child = work.sources[giver].label, work.labels[side]
        text = (
            f"Among the vertices that {child} has yet to colour, {parent}'s largest group is "
            f"that of its colour {largest}: {_vertices(work, group)}. In {child}, that group gets "
            f"colour {colour}."
        )
        title = f"{child} takes a group from {parent}"
        yield _step(work, side, title, text, group, np.array(colour))


@explains(Detail.LEFT_OVER)
def _left_over(work: Work, side: int, vertex: int, colour: int) -> Iterator[Step]:
    (drawn,), name = work.take(Draw.VALUE), _problem(work).graph.label(vertex)
    text = (
        f"Every colour has been given out, and vertex {name} was in none of the groups. A colour "
        f"{drawn.range_text} is drawn for it: {colour}."
    )
    title = f"Vertex {name} is left over"
    yield _step(work, side, title, text, np.array([vertex]), np.array(colour))


@explains(Detail.RENAME)
def _rename(work: Work, side: int) -> Iterator[Step]:
    colours = work.children[side]
    order = list(dict.fromkeys(colours.tolist()))
    if order != sorted(order) or order[-1] >= len(order):
        text = (
            f"From the left, the colours of {work.labels[side]} first appear in the order "
            f"{listing(order)}. They are renumbered from 0 in that order, so that equal "
            "colourings are equal genotypes."
        )
        names = np.zeros(max(order) + 1, np.int64)
        names[order] = range(len(order))
        work.become(side, names[colours])
        after, none = work.children[side], np.zeros(0, np.int64)
        yield work.step(
            "Renumber the colours", text, lambda: _figure(work, side, colours, after, none)
        )


@explains(Detail.RECOLOUR)
def _recolour(
    work: Work, vertex: int, colour: int, ties: int, tenure: int, conflicts: int, is_best: bool
) -> Iterator[Step]:
    graph, before = _problem(work).graph, work.children[0]
    work.kept.setdefault("best", before)
    work.write(0, vertex, colour)
    after, old, name = work.children[0], before[vertex], graph.label(vertex)
    work.kept["best"] = after if is_best else work.kept["best"]
    around = np.bincount(before[graph.neighbours(vertex)], minlength=_problem(work).colours)
    lots, _ = work.take(Draw.LOT), work.take(Draw.VALUE)
    choice = "The best move"
    if lots:
        choice = f"Of {ties:,} equally good moves, number {lots[0].whole + 1} is drawn, and it"
    text = (
        f"{choice} gives vertex {name} (gene {vertex}) colour {colour} in place of {old}. The "
        "conflicts become "
        f"{conflicts + around[old] - around[colour]} − {around[old]} + {around[colour]} = "
        f"{conflicts}. Going back to colour {old} is tabu for {count(tenure, 'step')}, a number "
        "that is partly drawn."
    )

    def cells(each: int) -> list[str]:
        return [str(each), str(around[each]), {old: "before", colour: "after"}.get(each, "")]

    def figure() -> Figure:
        shown = _figure(work, 0, before, after, np.array([vertex]))
        table = table_of(["colour", "neighbours", ""], len(around), cells, [int(old), colour])
        return replace(shown, table=table)

    yield work.step(f"Recolour {name}: {count(conflicts, 'conflict')}", text, figure)


@explains(Detail.BEST_COLOURING)
def _best_colouring(work: Work, conflicts: int) -> Iterator[Step]:
    best = work.kept.get("best", work.children[0])
    if len(differing := np.flatnonzero(best != work.children[0])):
        text = (
            f"The search ends, and keeps its best colouring, with {count(conflicts, 'conflict')}."
        )
        yield _step(work, 0, "Back to the best", text, differing, best[differing])
