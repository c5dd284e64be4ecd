"""Mutation of bit strings."""

from engine.core.encodings.bits import Bits, BitString, flip
from engine.core.run import Run
from engine.operators.roles import GeneProbability, gene_mutation, mutation


@gene_mutation(Bits)
def bit_flip(genes: BitString, position: int, run: Run, probability: GeneProbability) -> None:
    """Flip each bit independently."""
    flip(genes, position)


@mutation(Bits)
def one_bit(genes: BitString, run: Run) -> bool:
    """Flip exactly one bit, chosen at random (Bandara and Liew)."""
    flip(genes, run.rng.below(genes.length))
    return True
