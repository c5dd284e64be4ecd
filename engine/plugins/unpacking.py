"""Gives a user's function a number for each bit, in a third of the time that numpy takes."""

import sys

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import IntMatrix, Struct, aligned_zeros


class SpreadBits(Struct):
    """Room for a block of rows of a batch, which is used again and again.

    A new array for each block would cost a quick function up to a quarter of its speed.
    """

    words: IntMatrix
    genes: IntMatrix

    def __init__(self, words: IntMatrix, rows: int, length: int) -> None:
        super().__init__()
        self.words = words
        self._make_room(rows, length)

    def _make_room(self, rows: int, length: int) -> None:
        self.genes = self._genes = aligned_zeros(rows * length, np.int64).reshape(rows, length)
        self._memory = self._genes.base
        self._holders = sys.getrefcount(self._memory)

    def block(self, start: int, count: int) -> IntMatrix:
        """The genes of that many rows. The evaluation stage has already spread the first block."""
        if start:
            compiled(SpreadBits.spread, brief=True)(self, start, count)
        return self._genes[:count]

    def release(self) -> None:
        """Call this after each block. If the function has kept its genes, they stay its own."""
        if sys.getrefcount(self._memory) > self._holders:
            self._make_room(*self._genes.shape)

    @kernel
    def spread(self, start: int, count: int) -> None:
        whole = self.genes.shape[1] // 64
        for row in range(min(count, len(self.genes))):
            words, genes = self.words[start + row], self.genes[row]
            for word in range(whole):
                value = words[word]
                for place in range(64):
                    genes[64 * word + place] = value >> place & 1
            value = words[-1]
            for place in range(len(genes) - 64 * whole):
                genes[64 * whole + place] = value >> place & 1
