"""New trees, and their mutation. No tree breaks the limits of size and depth."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words, rarely
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.hashing import same_words
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.trees.encoding import MAX_DEPTH, Trees
from engine.encodings.trees.growing import (
    LEAST_FIRST_DEPTH,
    MOST_FIRST_DEPTH,
    Primitives,
    graft,
    grow,
    pick_node,
    ramped,
    relabel,
)
from engine.encodings.trees.nodes import arity, end_of, level_of, size_of, splice
from engine.stages.decorators import initialisation, mutation
from engine.stages.improving import note_changes

MOVES = ("subtree", "point", "hoist", "insert")
"""The mutations of `any-move`, in the order in which it draws them."""
_ANY_NODE = -1.0
NewDepth = Annotated[int, Param("The greatest depth of a new subtree.", 0, MAX_DEPTH)]


@initialisation(Trees)
def ramped_half_and_half(
    genes: Ints,
    run: Run,
    scales: Primitives,
    least: Annotated[int, Param("The least depth drawn.", 0, MAX_DEPTH)] = LEAST_FIRST_DEPTH,
    most: Annotated[int, Param("The greatest depth drawn.", 0, MAX_DEPTH)] = MOST_FIRST_DEPTH,
) -> None:
    """Draw a depth, and make a full tree or a ragged one with equal chances (Koza)."""
    ramped(genes, run, scales, least, most)


@kernel
def _remember(genes: Ints, run: Run) -> Ints:
    before: Ints = run.scratch[3, : len(genes)]
    copy_words(before, genes)
    return before


@kernel
def _report(before: Ints, genes: Ints, run: Run, detail: Detail, node: int, other: int) -> bool:
    """Note what a mutation did, and return whether that changed the tree."""
    if rarely(run.trace.on):
        note_changes(run, before, genes)
        run.trace.detail(detail, node, other)
    return not same_words(before, genes)


@mutation(Trees)
def subtree(genes: Ints, run: Run, scales: Primitives, depth: NewDepth = 3) -> bool:
    """Replace a random subtree by one that is grown at random (Koza)."""
    before, size = _remember(genes, run), size_of(genes)
    start = pick_node(run, genes, size, 0, _ANY_NODE)
    end, room = end_of(genes, start), scales.depth - level_of(genes, start, run.scratch[0])
    piece = run.scratch[1, : len(genes) - size + end - start]
    grown = grow(piece, run, scales, pick(run, Draw.VALUE, min(depth, room) + 1), False)
    splice(genes, size, start, end, piece[:grown])
    return _report(before, genes, run, Detail.REGROWN, start, 0)


@mutation(Trees)
def point(genes: Ints, run: Run, scales: Primitives) -> bool:
    """Give one node another symbol that takes as many arguments, or nudge a constant."""
    return relabel(genes, run, scales)


@mutation(Trees)
def hoist(genes: Ints, run: Run) -> bool:
    """Replace a random subtree by a part of itself, so that the tree shrinks (Kinnear)."""
    before, size = _remember(genes, run), size_of(genes)
    start = inner = pick_node(run, genes, size, 0, 1.0)
    end = end_of(genes, start)
    if end > start + 1:
        inner = pick(run, Draw.NODE, end - start - 1, start + 1)
        splice(genes, size, start, end, before[inner : end_of(before, inner)])
    return _report(before, genes, run, Detail.HOISTED, start, inner)


@mutation(Trees)
def insert(genes: Ints, run: Run, scales: Primitives, depth: NewDepth = 1) -> bool:
    """Put a random function above a random subtree. Its other arguments are grown at random."""
    before, size = _remember(genes, run), size_of(genes)
    start = pick_node(run, genes, size, 0, _ANY_NODE)
    end, room, fits = end_of(genes, start), len(genes) - size, False
    functions = scales.functions_within(room)
    if functions:
        piece, used = run.scratch[1, : room + end - start], 1
        piece[0] = scales.functions[pick(run, Draw.VALUE, functions)]
        arguments = arity(piece[0])
        place = pick(run, Draw.VALUE, arguments)
        for argument in range(arguments):
            if argument == place:
                copy_words(piece[used : used + end - start], genes[start:end])
                used += end - start
            else:
                later = arguments - argument - 1 + (end - start - 1) * (argument < place)
                deep = pick(run, Draw.VALUE, depth + 1)
                used += grow(piece[used : len(piece) - later], run, scales, deep, False)
        fits = graft(genes, size, start, end, piece[:used], run, scales)
    return _report(before, genes, run, Detail.INSERTED, start, fits)


@mutation(Trees)
def any_move(genes: Ints, run: Run, scales: Primitives, depth: NewDepth = 2) -> bool:
    """Make a subtree, point, hoist or insert mutation, with equal chances."""
    move = pick(run, Draw.MOVE, len(MOVES))
    if move == 0:
        return subtree(genes, run, scales, depth)
    if move == 1:
        return point(genes, run, scales)
    return hoist(genes, run) if move == 2 else insert(genes, run, scales, min(depth, 1))
