"""Crossover of permutations."""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import copy_words, either, rarely
from engine.core.details import Detail
from engine.core.draws import Draw, pick_two, settle_whole
from engine.core.run import Run
from engine.core.trace import Note
from engine.encodings.permutation import Permutation
from engine.stages.decorators import crossover

_LOT_BITS = 15
_LAST_LOT = (1 << _LOT_BITS) - 1


@kernel
def _segment(run: Run, length: int) -> tuple[int, int]:
    """Two different cuts, either of which may be at an end."""
    first, second = pick_two(run, Draw.CUT, length + 1)
    start, end = min(first, second), max(first, second)
    run.note(Note.CUT, start)
    run.note(Note.CUT, end)
    run.trace.detail(Detail.SEGMENT, start, end)
    return start, end


@kernel
def _fill_in_order(child: Ints, donor: Ints, run: Run, side: int, start: int, end: int) -> None:
    length, missing, queue = len(child), run.scratch[0], run.scratch[1]
    missing[:length] = 1
    for position in range(start, end):
        missing[child[position]] = 0
    count = 0
    for part in (donor[end:], donor[:end]):
        for position in range(len(part)):
            queue[count] = part[position]
            count += missing[part[position]]  # a gene already there is overwritten by the next
    copy_words(child[end:], queue[: length - end])
    copy_words(child[:start], queue[length - end : count])
    if rarely(run.trace.on):
        run.trace.detail(Detail.KEEP_SEGMENT, side, start, end)
        for place in range(count):
            run.trace.detail(Detail.FILL, side, (end + place) % length, queue[place])


@crossover(Permutation)
def order(first: Ints, second: Ints, run: Run) -> None:
    """Keep a segment, and fill on from its end with the other genes in the other parent's order."""
    start, end = _segment(run, len(first))
    original = run.scratch[2, : len(first)]
    copy_words(original, first)
    _fill_in_order(first, second, run, 0, start, end)
    _fill_in_order(second, original, run, 1, start, end)


@kernel
def _positions(genes: Ints, space: Ints) -> Ints:
    """Where each gene is."""
    for position in range(len(genes)):
        space[genes[position]] = position
    return space


@kernel
def _bring(genes: Ints, places: Ints, gene: int, position: int) -> None:
    """Swap `gene` into a position, keeping `places` true."""
    displaced, vacated = genes[position], places[gene]
    genes[position], genes[vacated] = gene, displaced
    places[gene], places[displaced] = position, vacated


@crossover(Permutation)
def pmx(first: Ints, second: Ints, run: Run) -> None:
    """Partially mapped: take the other parent's segment, and move as few other genes as can be.

    A gene that the segment would repeat is replaced by way of the pairs that the segment forms.
    """
    start, end = _segment(run, len(first))
    original, places = run.scratch[2, : len(first)], _positions(first, run.scratch[0])
    copy_words(original, first)
    run.trace.detail(Detail.MAPPING, start, end)
    for position in range(start, end):
        _bring(first, places, second[position], position)
    if rarely(run.trace.on):
        _note_mapped(run, 0, first, original, start, end)
        copy_words(run.scratch[1, : len(second)], second)
    places = _positions(second, run.scratch[0])
    for position in range(start, end):
        _bring(second, places, original[position], position)
    if rarely(run.trace.on):
        _note_mapped(run, 1, second, run.scratch[1], start, end)


@kernel
def _note_mapped(run: Run, side: int, child: Ints, parent: Ints, start: int, end: int) -> None:
    """The swaps leave the end of a chain at each place whose gene the segment would repeat."""
    for position in range(len(child)):
        if child[position] != parent[position] and not start <= position < end:
            run.trace.detail(Detail.MAPPED, side, position, child[position])


@crossover(Permutation)
def cycle(first: Ints, second: Ints, run: Run) -> None:
    """Every gene keeps the position it has in one parent: alternate cycles are swapped.

    Positions where the parents agree do not count as cycles.
    """
    places, following = _positions(first, run.scratch[0]), run.scratch[1]
    for position in range(len(first)):
        following[position] = places[second[position]]
    swapping = False
    for start in range(len(first)):
        if following[start] == start:
            continue
        position = start
        while following[position] != position:
            run.trace.detail(Detail.CYCLE_LINK, position)
            if swapping:
                first[position], second[position] = second[position], first[position]
            following[position], position = position, following[position]  # marks it as visited
        run.trace.detail(Detail.CYCLE, swapping)
        swapping = not swapping


@crossover(Permutation)
def edge_recombination(first: Ints, second: Ints, run: Run) -> None:
    """Build each child from genes that are neighbours in a parent, read as a ring (Whitley).

    A child starts at its parent's first gene. The next is a neighbour in both parents if there
    is one, else the neighbour with the fewest neighbours left, else any unused gene.
    """
    neighbours = np.empty((4, len(first)), np.int64)
    for side in range(2):
        parent = either(side == 0, first, second)
        previous = parent[-1]
        for position in range(len(parent)):
            gene = parent[position]
            neighbours[2 * side, gene], neighbours[2 * side + 1, previous] = previous, gene
            previous = gene
    _follow_edges(first, run, 0, neighbours)
    _follow_edges(second, run, 1, neighbours)


@kernel
def _follow_edges(child: Ints, run: Run, side: int, neighbours: IntMatrix) -> None:
    """The genes past the finished part are the unused ones, so each step is a swap."""
    places, choices = _positions(child, run.scratch[0]), run.scratch[1]
    for gene in range(len(child)):
        choices[gene] = 4 - _is_shared(neighbours, 0, gene) - _is_shared(neighbours, 1, gene)
    run.trace.detail(Detail.EDGE_TABLE, side)
    for position in range(1, len(child)):
        current, luck = child[position - 1], run.rng.word()
        spare = position + run.rng.below(len(child) - position)
        if rarely(run.trace.on):
            luck, spare = _settle_step(run, child, position, neighbours, luck, spare)
        following, least = child[spare], 1 << 20
        for slot in range(4):
            gene, shared = neighbours[slot, current], _is_shared(neighbours, slot, current)
            is_listed_once = not (shared & (slot >= 2))  # a shared edge counts for the first parent
            choices[gene] -= is_listed_once
            cost = _with_tie_break(either(shared, 0, choices[gene] + 1), luck, slot)
            better = (places[gene] >= position) & (cost < least) & is_listed_once
            following, least = either(better, gene, following), either(better, cost, least)
        run.trace.detail(Detail.EDGE, side, position, following)
        _bring(child, places, following, position)


@kernel
def _settle_step(
    run: Run, child: Ints, position: int, neighbours: IntMatrix, luck: int, spare: int
) -> tuple[int, int]:
    """Note the unused neighbours with their lots or, if there is none, the gene drawn instead."""
    places, choices, current = run.scratch[0], run.scratch[1], child[position - 1]
    settled, stuck = 0, True
    for slot in range(4):
        gene, shared = neighbours[slot, current], _is_shared(neighbours, slot, current)
        if places[gene] >= position and not (shared and slot >= 2):
            lot = settle_whole(run, Draw.LOT, _with_tie_break(0, luck, slot), 0, _LAST_LOT)
            run.trace.detail(Detail.CANDIDATE, gene, shared, choices[gene] - 1, lot)
            settled, stuck = settled | lot << _LOT_BITS * slot, False
    if stuck:
        spare = position + settle_whole(
            run, Draw.VALUE, spare - position, 0, len(child) - position - 1
        )
    return settled, spare


@kernel
def _with_tie_break(cost: int, luck: int, slot: int) -> int:
    """The cost followed by the slot's random lot, so that equal costs are ranked at random."""
    return cost << _LOT_BITS | luck >> _LOT_BITS * slot & _LAST_LOT


@kernel
def _is_shared(neighbours: IntMatrix, slot: int, gene: int) -> bool:
    """Whether the other parent gives `gene` this neighbour too."""
    neighbour, other = neighbours[slot, gene], ~slot & 2
    return bool((neighbour == neighbours[other, gene]) | (neighbour == neighbours[other + 1, gene]))
