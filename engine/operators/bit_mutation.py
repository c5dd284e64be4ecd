"""Mutation of bit strings."""

from typing import Annotated

from engine.core.details import Detail
from engine.core.draws import Draw, mask, next_gene, pick_several
from engine.core.parameters import Param
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.encodings.bits import Bits, BitString, flip_any, flip_noted, low_bits
from engine.operators.draws import WaveExponent, WaveWidth, power_law_count, wave_probability
from engine.stages.decorators import GeneProbability, mutation


@mutation(Bits)
def bit_flip(genes: BitString, position: int, run: Run, probability: GeneProbability) -> None:
    """Flip each bit independently."""
    flip_noted(genes, position, run)


@mutation(Bits)
def one_bit(genes: BitString, run: Run) -> bool:
    """Flip exactly one bit, chosen at random (Bandara and Liew)."""
    flip_any(genes, run)
    return True


@mutation(Bits)
def wave(
    genes: BitString,
    run: Run,
    clone: int,
    probability: GeneProbability,
    width: WaveWidth = 1.0,
    exponent: WaveExponent = 3.0,
) -> bool:
    """Bit flip at a rate that rises and falls with the clone's number (Manso and Correia).

    Clone k adds ((1 - cos((k - 1) / width)) / 2) ^ exponent to the rate. Near a peak the child is
    almost its parent's complement, which is the jump that a deceptive trap needs.
    """
    rate = wave_probability(run, probability, clone, width, exponent)
    if rate > 0.1:  # tossing a word of coins at once is then quicker than skipping
        flipped = 0
        for word in range(len(genes.words)):
            flips = mask(run, rate, 64 * word, genes.length)
            flips &= low_bits(min(64, genes.length - 64 * word))
            genes.words[word] ^= flips
            flipped |= flips
        run.trace.detail(Detail.FLIP_MASK, rate)
        return flipped != 0
    spacing = spacing_of(rate)
    position = first = next_gene(run, spacing, 0, genes.length)
    while position < genes.length:
        flip_noted(genes, position, run)
        position = next_gene(run, spacing, position + 1, genes.length)
    return first < genes.length


@mutation(Bits)
def heavy_tailed(
    genes: BitString,
    run: Run,
    exponent: Annotated[float, Param("The higher, the rarer the long jumps.", 1.01, 10)] = 2.0,
) -> bool:
    """Flip usually one or two bits and now and then many, up to half of them or 1,000.

    The number follows a power law, so no rate has to be tuned to the jump that a problem needs.
    """
    flips = power_law_count(run, min((genes.length + 1) // 2, 1000), exponent)
    for position in pick_several(run, Draw.POSITION, flips, genes.length):
        flip_noted(genes, position, run)
    return True
