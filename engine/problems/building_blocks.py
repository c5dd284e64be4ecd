"""Problems that are solved by putting blocks of bits together: traps, Royal Roads and HIFF.

The Royal Road functions are those of Mitchell, Forrest and Holland.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import popcount, shift_right
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits, BitString, bit, block_starts, field, low_bits
from engine.problems.instances import InstanceSeed, generator

Blocks = Annotated[int, Param("Blocks in the genome.", 1, 100_000)]
BlockSize = Annotated[int, Param("Bits in each block.", 1, 64)]

_FIRST_BITS = tuple((2**64 - 1) // (2**size - 1) for size in (2, 4, 8, 16, 32, 64))
"""One word for each size of block, with a one at the start of each block."""


@dataclass(eq=False, kw_only=True)
class BlockProblem(Problem):
    """A genome of equal blocks, each of which is best when it is all ones."""

    block_size: int

    def __post_init__(self) -> None:
        self.row_meaning = f"Each row is one string of bits, read in blocks of {self.block_size}."

    def phenotype(self, words: Ints) -> str:
        blocks = self.encoding.unpack(words).reshape(-1, self.block_size)
        return f"{blocks.min(axis=1).sum()} of {len(blocks)} blocks"


class Trap(BlockProblem):
    """A block problem in which each block also draws the search towards all zeros."""


@kernel
def trap_score(ones: int, block_size: int) -> int:
    return block_size if ones == block_size else block_size - 1 - ones


@kernel
def _trap(genes: BitString, block_size: int) -> int:
    total = 0
    for start in block_starts(genes, block_size):
        total += trap_score(popcount(field(genes, start, block_size)), block_size)
    return total


@problem
def trap(blocks: Blocks = 10, block_size: BlockSize = 4) -> Problem:
    """Fill every block with ones, although the fitness lures each block towards zeros.

    These are deceptive traps: a block scores its size when it is all ones, and else size − 1 −
    ones.
    """
    length = blocks * block_size
    return Trap(
        encoding=Bits(length),
        fitness=_trap,
        data=(block_size,),
        optimum=length,
        references={"All zeros": length - blocks},
        block_size=block_size,
    )


@kernel
def _shuffled_trap(genes: BitString, blocks: IntMatrix) -> int:
    total = 0
    for block in range(len(blocks)):
        ones = 0
        for position in blocks[block]:
            ones += bit(genes, position)
        total += trap_score(ones, blocks.shape[1])
    return total


class ShuffledTrap(Problem):
    def phenotype(self, words: Ints) -> str:
        blocks = self.encoding.unpack(words)[self.data[0]]
        return f"{blocks.min(axis=1).sum()} of {len(blocks)} blocks"


@problem
def shuffled_trap(
    blocks: Blocks = 10, block_size: BlockSize = 5, instance: InstanceSeed = 1
) -> Problem:
    """Fill every trap with ones, when the bits of each trap are scattered over the genome.

    The blocks score as in `trap`. No cut keeps one together, so a search has to learn which bits
    belong to which.
    """
    length = blocks * block_size
    positions = generator(instance).permutation(length).astype(np.int64)
    return ShuffledTrap(
        encoding=Bits(length),
        fitness=_shuffled_trap,
        data=(positions.reshape(blocks, block_size),),
        optimum=length,
        references={"All zeros": length - blocks},
        row_meaning=f"Each row is one string of bits, with hidden blocks of {block_size}.",
    )


@kernel
def _r1(genes: BitString, block_size: int) -> int:
    complete = 0
    if block_size == 8:  # At the usual size, each byte can be folded onto its lowest bit.
        for word in genes.words:
            word &= shift_right(word, 4)
            word &= shift_right(word, 2)
            complete += popcount(word & shift_right(word, 1) & 0x0101010101010101)
        return block_size * complete
    for start in block_starts(genes, block_size):
        complete += field(genes, start, block_size) == low_bits(block_size)
    return block_size * complete


@problem
def royal_road(blocks: Blocks = 8, block_size: BlockSize = 8) -> Problem:
    """Fill every block with ones, when a block scores nothing until it is complete.

    This is Royal Road R1: a block of all ones scores its size.
    """
    length = blocks * block_size
    return BlockProblem(
        encoding=Bits(length),
        fitness=_r1,
        data=(block_size,),
        optimum=length,
        block_size=block_size,
    )


@kernel
def _is_filled(genes: BitString, start: int, count: int, word: int) -> bool:
    """Whether `count` genes from `start` are all like the bits of `word`, which is 0 or -1."""
    end = start + count
    while start < end:
        width = min(64, end - start)
        if field(genes, start, width) != word & low_bits(width):
            return False
        start += width
    return True


@kernel
def _hierarchy(genes: BitString, size: int, largest: int, zeros_count: bool) -> int:
    """The sizes of all complete blocks, from blocks of `size` doubling up to `largest`."""
    total = 0
    while size <= largest:
        score = 0
        if size <= 64 and not zeros_count:
            score = _r1(genes, size)
        else:
            for start in block_starts(genes, size):
                first = bit(genes, start)
                score += size * _is_filled(genes, start, size, -first if zeros_count else -1)
        if score == 0:
            break
        total += score
        size *= 2
    return total


@problem
def royal_road_r2(blocks: Blocks = 8, block_size: BlockSize = 8) -> Problem:
    """Fill every block with ones, with a bonus for complete blocks that lie side by side.

    This is Royal Road R2: as R1, and complete pairs, fours and so on of blocks score their size
    again. The whole genome earns no further bonus, so the optimum of 8 blocks of 8 is 192.
    """
    length = blocks * block_size
    sizes = [block_size << level for level in range(max(1, (blocks - 1).bit_length()))]
    return BlockProblem(
        encoding=Bits(length),
        fitness=_hierarchy,
        data=(block_size, sizes[-1], False),
        optimum=sum(length // size * size for size in sizes),
        block_size=block_size,
    )


@kernel
def _hiff(genes: BitString) -> int:
    """Blocks within a word are judged all at once, each at its first bit."""
    total, within = genes.length, min(64, genes.length)
    for word in genes.words:
        mixed = 0
        for level, firsts in enumerate(_FIRST_BITS):
            half = 1 << level
            if half < within:
                mixed |= shift_right(mixed, half) | (word ^ shift_right(word, half))
                total += 2 * half * popcount(~mixed & firsts & low_bits(within))
    return total + _hierarchy(genes, 128, genes.length, True)


@problem
def hiff(
    levels: Annotated[int, Param("The genome has 2 to this power bits.", 0, 19)] = 6,
) -> Problem:
    """Make all the bits agree, first in pairs, then in fours, and so on up to the whole string.

    This is hierarchical if-and-only-if: each half, quarter and so on scores its size if its bits
    agree. All ones and all zeros are both optimal, so the halves must come to agree with each
    other.
    """
    length = 2**levels
    return Problem(
        encoding=Bits(length),
        fitness=_hiff,
        optimum=length * (levels + 1),
        row_meaning="Each row is one string of bits: longer blocks of equal bits score more.",
    )
