"""The steps of crossover and mutation in trees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.core.canvas import Canvas, Colour
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.encodings.trees import Tree
from engine.encodings.trees.drawing import draw_tree
from engine.encodings.trees.nodes import end_of, size_of
from engine.encodings.trees.tree import label_text
from engine.operators.tree_mutation import MOVES
from engine.playback.figures import Figure
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.local_search import changed_genes
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.support.wording import count

_MOST_LETTERS = 60


def subtree_at(work: Work, genes: Genes, position: int = 0) -> Tree:
    tree: Tree = work.encoding.decode(genes[position : end_of(genes, position)])
    return tree


def written(work: Work, genes: Genes, position: int = 0) -> str:
    text = subtree_at(work, genes, position).text(4)
    return text if len(text) <= _MOST_LETTERS else f"{text[: _MOST_LETTERS - 1]}…"


def picture(
    work: Work, genes: Genes, caption: str, position: int | None = None,
    colour: Colour = "changed", rest: Colour | None = None,
) -> Canvas:  # fmt: skip
    """A tree with the subtree at `position` in a colour, and the edge above it cut."""
    canvas, marked = Canvas(), range(0) if position is None else _span(genes, position)
    others = {} if rest is None else dict.fromkeys(range(size_of(genes)), rest)
    canvas.caption(caption)
    colours = None if position is None else others | dict.fromkeys(marked, colour)
    draw_tree(subtree_at(work, genes), canvas, colours, cut=position)
    return canvas


def _span(genes: Genes, position: int) -> range:
    return range(position, end_of(genes, position))


def _how_drawn(drawn: Drawn, genes: Genes) -> str:
    has_odds = 0 <= drawn.b < 1 and size_of(genes) > 1
    odds = f", a function with chance {drawn.b:g}" if has_odds else ""
    return f"One of its {count(size_of(genes), 'node')} is drawn{odds}: node {drawn.whole}"


@explains(Detail.GRAFT)
def _graft(work: Work, side: int, position: int, donated: int, fits: bool) -> Iterator[Step]:
    parents, names = work.parents, [source.label for source in work.sources]
    cuts = (position, donated) if side == 0 else (donated, position)

    def cut_parents(lit: int) -> Figure:
        shown = (
            picture(work, parents[s], names[s], cuts[s] if s <= lit else None, s) for s in (0, 1)
        )
        return work.figure(canvases=shown)

    for each in (0, 1) if side == 0 else ():
        (drawn,) = work.take(Draw.NODE, 1)
        text = (
            f"{names[each]} is cut. {_how_drawn(drawn, parents[each])}. The subtree that hangs "
            f"from there is {written(work, parents[each], cuts[each])}."
        )
        yield work.step(f"Cut {names[each]} at node {cuts[each]}", text, partial(cut_parents, each))
    own, other, child = parents[side], parents[1 - side], work.labels[side]
    graft = f"{names[1 - side]}'s subtree, {written(work, other, donated)}"
    if not fits:
        encoding = work.encoding.description()
        text = (
            f"With {graft}, {child} would break the limit of {count(encoding['length'], 'node')} "
            f"or that of {encoding['depth']} on its depth. So it stays a copy of {names[side]}."
        )
        yield work.step(f"{child} would be too large", text, partial(cut_parents, 1))
        return
    pieces = own[:position], other[_span(other, donated)], own[end_of(own, position) :]
    work.become(side, np.concatenate([*pieces, 0 * own])[: len(own)])
    made = work.children[side]
    text = (
        f"{child} is {names[side]} with {graft}, in place of its own. That gives "
        f"{written(work, made)}, with {count(size_of(made), 'node')}."
    )

    def figure() -> Figure:
        before = [picture(work, parents[each], names[each], cuts[each], each) for each in (0, 1)]
        return work.figure(canvases=[*before, picture(work, made, child, position, 1 - side, side)])

    yield work.step(f"{child} takes the subtree of {names[1 - side]}", text, figure)


def _mutation(
    work: Work, title: str, change: str, marks: tuple[int, int], after: Genes | None = None
) -> Iterator[Step]:
    """`marks` are the subtrees that are coloured before and after. {new} stands for the second."""
    before, label = work.children[0], work.labels[0]
    after = changed_genes(work) if after is None else after
    (node, *_), moves = work.take(Draw.NODE), work.take(Draw.MOVE)
    for kind in (Draw.VALUE, Draw.FRACTION, Draw.NORMAL):
        work.take(kind)
    work.become(0, after)
    move = f"The {MOVES[moves[0].whole]} mutation is drawn for {label}. " if moves else ""
    change = change.replace("{new}", written(work, after, marks[1]))
    text = f"{move}{_how_drawn(node, before)}. {change}"

    def figure() -> Figure:
        pair = picture(work, before, "before", marks[0], 0), picture(work, after, "after", marks[1])
        return work.figure(canvases=pair)

    yield work.step(title, text, figure)


@explains(Detail.REGROWN)
def _regrown(work: Work, position: int) -> Iterator[Step]:
    old = written(work, work.children[0], position)
    change = f"Its subtree, {old}, gives way to one that is grown at random: {{new}}."
    return _mutation(work, f"Grow node {position} afresh", change, (position, position))


@explains(Detail.RELABELLED)
def _relabelled(work: Work, position: int, upper: int, lower: int) -> Iterator[Step]:
    after = work.children[0].copy()
    after[position] = upper << 32 | lower
    old, new = (
        label_text(subtree_at(work, genes, position).label, 6)
        for genes in (work.children[0], after)
    )
    change = f"It changes from {old} to {new}." if old != new else f"It stays {old}."
    return _mutation(work, f"Change node {position}", change, (position, position), after)


@explains(Detail.HOISTED)
def _hoisted(work: Work, position: int, inner: int) -> Iterator[Step]:
    old = written(work, work.children[0], position)
    change = (
        f"Within its subtree, {old}, node {inner} is drawn. That part, {{new}}, takes its place."
    )
    change = change if inner > position else "It is a leaf, so nothing can be hoisted."
    return _mutation(work, f"Hoist node {inner}", change, (position, position))


@explains(Detail.INSERTED)
def _inserted(work: Work, position: int, fits: bool) -> Iterator[Step]:
    old = written(work, work.children[0], position)
    change = f"Its subtree, {old}, becomes an argument of a random function: {{new}}."
    change = change if fits else "The limits leave no room for a function above it."
    return _mutation(work, f"Insert above node {position}", change, (position, position))
