"""Where the genotypes stand on their way from one board to the next."""

from typing import NamedTuple

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.teaching.sandbox.state import SandboxState


class Position(NamedTuple):
    """Fractions are on their way."""

    row: float
    first_index: float
    copies: float
    opacity: float


class Motion:
    def __init__(self, old: SandboxState, new: SandboxState) -> None:
        gone = [row for row, key in enumerate(old.keys) if key not in new.row_of]
        self.rows = [(new, row) for row in range(new.support)] + [(old, row) for row in gone]
        """Each genotype's board and its row there. Those that leave come last."""
        known = np.vstack((_positions(new), _positions(old)[gone]))
        # One that arrives or leaves fades where it stands.
        self._start, self._end = known * (1, 1, 0, 0), known
        old_rows = np.array([old.row_of.get(board.keys[row], -1) for board, row in self.rows], int)
        self._start[old_rows >= 0] = _positions(old)[old_rows[old_rows >= 0]]
        self._end[new.support :, 2:] = 0

    def at(self, share: float) -> FloatMatrix:
        """A line with the fields of a `Position` for each of `rows`."""
        return self._start + share * (self._end - self._start)


def _positions(board: SandboxState) -> FloatMatrix:
    rows = np.arange(board.support)
    return np.column_stack((rows, board.first_indexes, board.copies, np.ones(board.support)))
