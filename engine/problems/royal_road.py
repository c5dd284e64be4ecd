"""The Royal Road functions of Mitchell, Forrest and Holland."""

from dataclasses import dataclass
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import popcount, shift_right
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits, BitString, block_starts, field, low_bits

Blocks = Annotated[int, Param("Blocks in the genome.", 1, 100_000)]
BlockSize = Annotated[int, Param("Bits in each block.", 1, 64)]


@dataclass(eq=False, kw_only=True)
class BlockProblem(Problem):
    """A genome of equal blocks, each of which is best when it is all ones."""

    block_size: int

    def phenotype(self, words: Ints) -> str:
        blocks = self.encoding.unpack(words).reshape(-1, self.block_size)
        return f"{blocks.min(axis=1).sum()} of {len(blocks)} blocks"


@kernel
def complete_blocks(genes: BitString, block_size: int) -> int:
    complete = 0
    if block_size == 8:  # the usual size: fold each byte onto its lowest bit
        for word in genes.words:
            word &= shift_right(word, 4)
            word &= shift_right(word, 2)
            complete += popcount(word & shift_right(word, 1) & 0x0101010101010101)
        return complete
    for start in block_starts(genes, block_size):
        complete += field(genes, start, block_size) == low_bits(block_size)
    return complete


@kernel
def _r1(genes: BitString, block_size: int) -> int:
    return block_size * complete_blocks(genes, block_size)


@problem
def royal_road(blocks: Blocks = 8, block_size: BlockSize = 8) -> Problem:
    """Royal Road R1: each block scores its size when it is all ones, and nothing until then."""
    length = blocks * block_size
    return BlockProblem(
        encoding=Bits(length),
        fitness=_r1,
        data=(block_size,),
        optimum=length,
        block_size=block_size,
    )
