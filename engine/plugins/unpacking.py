"""Makes the arrays that a user's fitness gets, much faster than numpy would."""

import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Struct, aligned_zeros
from engine.compiler.words import copy_words


class Unpacked(Struct):
    """Room for a block of rows of a batch, with a number for each gene. It is used again and again.

    A new array for each block would cost a quick function up to a quarter of its speed.
    """

    words: IntMatrix
    numbers: IntMatrix

    def __init__(
        self, words: IntMatrix, rows: int, length: int, kind: DTypeLike = np.int64
    ) -> None:
        super().__init__()
        self.words = words
        self._make_room(rows, length, kind)

    def _make_room(self, rows: int, length: int, kind: DTypeLike) -> None:
        self.numbers = aligned_zeros(rows * length, np.int64).reshape(rows, length)
        self.genes: NDArray[Any] = self.numbers.view(kind)
        self._memory = self.genes.base
        self._holders = sys.getrefcount(self._memory)

    def release(self) -> None:
        """Call this after each block. If the function has kept the array, a new one is made."""
        if sys.getrefcount(self._memory) > self._holders:
            self._make_room(len(self.genes), self.genes.shape[1], self.genes.dtype)

    @kernel
    def unpack_block(self, start: int, count: int) -> None:
        for row in range(count):
            self.unpack_row(start, row)

    @kernel
    def unpack_row(self, start: int, row: int) -> None:
        """Fill a row of the block that begins at `start`. Fewer words than genes mean bits."""
        words, genes = self.words[start + row], self.numbers[row]
        if len(words) == len(genes):
            copy_words(genes, words)
            return
        whole = len(genes) // 64
        for word in range(whole):
            value = words[word]
            for place in range(64):
                genes[64 * word + place] = value >> place & 1
        value = words[-1]
        for place in range(len(genes) - 64 * whole):
            genes[64 * whole + place] = value >> place & 1
