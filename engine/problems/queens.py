"""The problem of placing N queens on a board so that none attacks another."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.permutation import Permutation

MAX_QUEENS = 100_000


@kernel
def _attacking_pairs(rows: Ints, occupants: Ints) -> int:
    """`occupants` is working space, with a place for each diagonal."""
    size, pairs = len(rows), 0
    occupants[:] = 0
    for column in range(size):
        rising, falling = rows[column] + column, 3 * size + rows[column] - column
        pairs += occupants[rising] + occupants[falling]
        occupants[rising] += 1
        occupants[falling] += 1
    return pairs


class Queens(Problem):
    """Gene i is the row of the queen in column i."""

    def working_space(self) -> tuple[Any, ...]:
        return (np.zeros(4 * self.encoding.length, np.int64),)

    def attacked(self, rows: Ints) -> NDArray[np.bool_]:
        """Whether the queen of each column shares a diagonal with another."""
        columns = np.arange(len(rows))
        rising, falling = rows + columns, len(rows) + rows - columns
        return np.asarray(np.bincount(rising)[rising] + np.bincount(falling)[falling] > 2)

    def phenotype(self, words: Ints) -> str:
        return f"{self.attacked(words).sum()} of {len(words)} queens attacked"


@problem
def n_queens(
    size: Annotated[int, Param("Queens, and squares along the board.", 1, MAX_QUEENS)] = 16,
) -> Problem:
    """Place queens on a chessboard so that none attacks another.

    Each row and column has one queen, and the fitness counts the pairs that share a diagonal.
    """
    return Queens(
        encoding=Permutation(size),
        fitness=_attacking_pairs,
        goal="min",
        optimum=1 if size in (2, 3) else 0,  # Only these two boards have no solution.
        row_meaning="Each row is one board: the numbers place the queen of each column in turn.",
    )
