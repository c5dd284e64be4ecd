"""Mutation of permutations."""

from engine.compiler.structs import Ints
from engine.core.details import Detail
from engine.core.draws import Draw, next_gene, pick, pick_two
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.encodings.permutation import Permutation, reverse_any, swap_any
from engine.operators.draws import WaveExponent, WaveWidth, wave_probability
from engine.stages.decorators import GeneProbability, mutation


@mutation(Permutation)
def swap(genes: Ints, run: Run) -> bool:
    """Two genes change places."""
    return swap_any(genes, run)


@mutation(Permutation)
def insertion(genes: Ints, run: Run) -> bool:
    """One gene moves to another place, and those in between shift along."""
    source, target = pick_two(run, Draw.POSITION, len(genes))
    run.trace.detail(Detail.INSERTION, source, target)
    moving = genes[source]
    for position in range(source, target):
        genes[position] = genes[position + 1]
    for position in range(source, target, -1):
        genes[position] = genes[position - 1]
    genes[target] = moving
    return source != target


@mutation(Permutation)
def inversion(genes: Ints, run: Run) -> bool:
    """Reverse a segment. In a tour, this replaces just two edges."""
    return reverse_any(genes, run)


@mutation(Permutation)
def any_move(genes: Ints, run: Run) -> bool:
    """A swap, an insertion or an inversion, for when positions, order or edges may matter."""
    move = pick(run, Draw.MOVE, 3)
    if move == 0:
        return swap(genes, run)
    return insertion(genes, run) if move == 1 else inversion(genes, run)


@mutation(Permutation)
def permutation_wave(
    genes: Ints,
    run: Run,
    clone: int,
    probability: GeneProbability,
    width: WaveWidth = 1.0,
    exponent: WaveExponent = 3.0,
) -> bool:
    """Random inversions, whose number rises and falls with the clone's number.

    A coin is tossed for each gene as in wave mutation, and each success is one inversion.
    """
    spacing = spacing_of(wave_probability(run, probability, clone, width, exponent))
    changed, toss = False, next_gene(run, spacing, 0, len(genes))
    while toss < len(genes):
        changed |= inversion(genes, run)
        toss = next_gene(run, spacing, toss + 1, len(genes))
    return changed
