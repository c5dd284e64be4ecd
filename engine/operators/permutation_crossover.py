"""Crossover of permutations."""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import copy_words, either
from engine.core.run import Run
from engine.core.trace import Note
from engine.encodings.permutation import Permutation
from engine.stages.decorators import crossover


@kernel
def _segment(run: Run, length: int) -> tuple[int, int]:
    """Two different cuts, either of which may be at an end."""
    first, second = run.rng.two_different(length + 1)
    start, end = min(first, second), max(first, second)
    run.note(Note.CUT, start)
    run.note(Note.CUT, end)
    return start, end


@kernel
def _fill_in_order(child: Ints, donor: Ints, run: Run, start: int, end: int) -> None:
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


@crossover(Permutation)
def order(first: Ints, second: Ints, run: Run) -> None:
    """Keep a segment, and fill on from its end with the other genes in the other parent's order."""
    start, end = _segment(run, len(first))
    original = run.scratch[2, : len(first)]
    copy_words(original, first)
    _fill_in_order(first, second, run, start, end)
    _fill_in_order(second, original, run, start, end)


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
    for position in range(start, end):
        _bring(first, places, second[position], position)
    places = _positions(second, run.scratch[0])
    for position in range(start, end):
        _bring(second, places, original[position], position)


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
            if swapping:
                first[position], second[position] = second[position], first[position]
            following[position], position = position, following[position]  # marks it as visited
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
    _follow_edges(first, run, neighbours)
    _follow_edges(second, run, neighbours)


@kernel
def _follow_edges(child: Ints, run: Run, neighbours: IntMatrix) -> None:
    """The genes past the finished part are the unused ones, so each step is a swap."""
    places, choices = _positions(child, run.scratch[0]), run.scratch[1]
    for gene in range(len(child)):
        choices[gene] = 4 - _is_shared(neighbours, 0, gene) - _is_shared(neighbours, 1, gene)
    for position in range(1, len(child)):
        current, luck = child[position - 1], run.rng.word()
        following, least = child[position + run.rng.below(len(child) - position)], 1 << 20
        for slot in range(4):
            gene, shared = neighbours[slot, current], _is_shared(neighbours, slot, current)
            is_listed_once = not (shared & (slot >= 2))  # a shared edge counts for the first parent
            choices[gene] -= is_listed_once
            cost = _with_tie_break(either(shared, 0, choices[gene] + 1), luck, slot)
            better = (places[gene] >= position) & (cost < least) & is_listed_once
            following, least = either(better, gene, following), either(better, cost, least)
        _bring(child, places, following, position)


@kernel
def _with_tie_break(cost: int, luck: int, slot: int) -> int:
    """The cost followed by 15 random bits, so that equal costs are ranked at random."""
    return cost << 15 | luck >> 15 * slot & 0x7FFF


@kernel
def _is_shared(neighbours: IntMatrix, slot: int, gene: int) -> bool:
    """Whether the other parent gives `gene` this neighbour too."""
    neighbour, other = neighbours[slot, gene], ~slot & 2
    return bool((neighbour == neighbours[other, gene]) | (neighbour == neighbours[other + 1, gene]))
