"""Mutation of permutations."""

from engine.compiler.structs import Ints
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.encodings.permutation import Permutation, reverse
from engine.operators.draws import WaveExponent, WaveWidth, wave_probability
from engine.stages.decorators import GeneProbability, mutation


@mutation(Permutation)
def swap(genes: Ints, run: Run) -> bool:
    """Two genes change places."""
    first, second = run.rng.two_different(len(genes))
    genes[first], genes[second] = genes[second], genes[first]
    return first != second


@mutation(Permutation)
def insertion(genes: Ints, run: Run) -> bool:
    """One gene moves to another place, and those in between shift along."""
    source, target = run.rng.two_different(len(genes))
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
    first, second = run.rng.two_different(len(genes))
    reverse(genes, min(first, second), max(first, second))
    return first != second


@mutation(Permutation)
def any_move(genes: Ints, run: Run) -> bool:
    """A swap, an insertion or an inversion, for when positions, order or edges may matter."""
    move = run.rng.below(3)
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
    spacing = spacing_of(wave_probability(probability, clone, width, exponent))
    changed, toss = False, run.rng.failures(spacing)
    while toss < len(genes):
        changed |= inversion(genes, run)
        toss += 1 + run.rng.failures(spacing)
    return changed
