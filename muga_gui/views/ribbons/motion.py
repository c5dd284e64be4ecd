"""Where the genotypes stand on their way from one state to the next."""

from typing import NamedTuple

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.teaching.sandbox.state import SandboxState


class Position(NamedTuple):
    """Where a genotype is drawn. The numbers are fractions while it moves."""

    row: float
    first_index: float
    copies: float
    opacity: float


class Motion:
    def __init__(self, old: SandboxState, new: SandboxState) -> None:
        gone = [row for row, key in enumerate(old.keys) if key not in new.row_of]
        self.rows = [(new, row) for row in range(new.support)] + [(old, row) for row in gone]
        """Each genotype's state and its row there. Those that leave come last."""
        known = np.vstack((_positions(new), _positions(old)[gone]))
        # A genotype that arrives or leaves fades in or out without moving.
        self._start, self._end = known * (1, 1, 0, 0), known
        old_rows = np.array([old.row_of.get(state.keys[row], -1) for state, row in self.rows], int)
        self._start[old_rows >= 0] = _positions(old)[old_rows[old_rows >= 0]]
        self._end[new.support :, 2:] = 0

    def at(self, share: float) -> FloatMatrix:
        """A line with the fields of a `Position` for each of `rows`."""
        return self._start + share * (self._end - self._start)


def _positions(state: SandboxState) -> FloatMatrix:
    rows = np.arange(state.support)
    return np.column_stack((rows, state.first_indexes, state.copies, np.ones(state.support)))
