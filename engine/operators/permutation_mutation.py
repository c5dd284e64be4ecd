"""Mutation of permutations."""

from engine.core.encodings.permutation import Permutation
from engine.core.kernels import kernel
from engine.core.run import Run
from engine.core.structs import Ints
from engine.operators.roles import mutation


@kernel
def two_positions(run: Run, length: int) -> tuple[int, int]:
    """Different ones, unless there is only one."""
    first = run.rng.below(length)
    second = run.rng.below(length - 1)
    return first, min(second + (second >= first), length - 1)


@kernel
def reverse(genes: Ints, first: int, last: int) -> None:
    for offset in range((last - first + 1) >> 1):
        genes[first + offset], genes[last - offset] = genes[last - offset], genes[first + offset]


@mutation(Permutation)
def swap(genes: Ints, run: Run) -> bool:
    """Two genes change places."""
    first, second = two_positions(run, len(genes))
    genes[first], genes[second] = genes[second], genes[first]
    return first != second


@mutation(Permutation)
def insertion(genes: Ints, run: Run) -> bool:
    """One gene moves to another place, and those in between shift along."""
    source, target = two_positions(run, len(genes))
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
    first, second = two_positions(run, len(genes))
    reverse(genes, min(first, second), max(first, second))
    return first != second
