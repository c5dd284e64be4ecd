"""Writes a solution as a table, for the problems that can lay one out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.compiler.structs import Ints
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.files import spreadsheet_text

SolutionRows = Iterator[Sequence[str | float]]


class Tabulated(ABC):
    """A problem whose solutions can be written as tables."""

    @abstractmethod
    def solution_rows(self, words: Ints) -> SolutionRows:
        """The header, and then the rows from which the fitness can be worked out again."""


def write_solution(path: str | Path, problem: Tabulated, words: Ints) -> None:
    """Writes what a stored row means as CSV."""
    with csv_file(path, EXCEL_ENCODING) as writer:
        for row in problem.solution_rows(words):
            writer.writerow(spreadsheet_text(c) if isinstance(c, str) else f"{c:.15g}" for c in row)
