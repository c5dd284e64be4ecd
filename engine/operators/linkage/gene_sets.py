"""Sets of genes, with a bit for each gene, packed into words as a genotype is."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import popcount, trailing_zeros
from engine.encodings.bits import low_bits


@kernel
def has(genes: Ints, gene: int) -> bool:
    return bool(genes[gene >> 6] >> (gene & 63) & 1)


@kernel
def add(genes: Ints, gene: int) -> None:
    genes[gene >> 6] |= 1 << (gene & 63)


@kernel
def remove(genes: Ints, gene: int) -> None:
    genes[gene >> 6] &= ~(1 << (gene & 63))


@kernel
def size_of(genes: Ints) -> int:
    size = 0
    for word in genes:
        size += popcount(word)
    return size


@kernel
def fill(genes: Ints, count: int) -> None:
    """Make it the set of the first `count` genes."""
    for word in range(len(genes)):
        genes[word] = low_bits(min(64, count - 64 * word)) if count > 64 * word else 0


@kernel
def member(genes: Ints, skipped: int, length: int) -> int:
    """The gene that follows that many lower ones in the set."""
    for word in range(len(genes)):
        rest = genes[word]
        if skipped < popcount(rest):
            for _ in range(skipped):
                rest &= rest - 1
            return min(64 * word + trailing_zeros(rest), length - 1)
        skipped -= popcount(rest)
    return 0


@kernel
def copy_lowest(target: Ints, genes: Ints, count: int) -> None:
    for word in range(len(genes)):
        rest = genes[word]
        for _ in range(min(count, popcount(rest))):
            rest &= rest - 1
        target[word] = genes[word] ^ rest
        count -= popcount(target[word])
