"""Lines a header up with its rows, when they do not have the same number of cells.

R and pandas write no heading over their row names. Between spaces, a heading or a name of several
words falls into several cells.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, product
from statistics import mode
from typing import NamedTuple

from engine.problems.files.numbers import is_counting, is_number
from engine.problems.files.tables import SAMPLE_ROWS, SPACES, CellTable, Row

_WIDE_GAP = re.compile(r"\s{2,}|\t")
_UNIT = r"\([^()]*\)|\[[^\[\]]*\]"
_FIRST_WORD = r"max\.?|maximum|unit|total"
_LATER_WORD = r"no\.?|nr\.?|#|id|number|name|coord\.?|coordinate|pos|position|kg|g|km|m|in \S+"
_HEADING_WITH_UNIT = re.compile(rf"\S+(?:\s+(?:{_UNIT}))?")
_HEADING_OF_WORDS = re.compile(
    rf"(?:(?:{_FIRST_WORD})\s+)?\S+(?:\s+(?:{_UNIT}|{_LATER_WORD})(?!\S))*", re.IGNORECASE
)


class Aligned(NamedTuple):
    header: Row
    rows: list[Row]
    is_settled: bool = True
    """Whether the content shows which heading belongs to which column."""
    notes: tuple[str, ...] = ()


def align(
    table: CellTable, header: Row, rows: list[Row], suits: Callable[[Aligned], bool]
) -> Aligned:
    """Fits the header to the rows. `suits` says whether numbers lie under the right headings."""
    if table.delimiter == SPACES:
        header, rows = _regrouped(table, header, rows)
    as_written, sample = Aligned(header, rows), _sample(rows)
    if not sample or _widths(sample) != {len(header.cells) + 1}:
        return as_written
    shifted = Aligned(Row(header.line, ["", *header.cells]), rows)
    if not suits(shifted):
        return as_written
    if not suits(as_written):
        return shifted
    if not is_counting([row.cells[0] for row in sample]):
        return as_written._replace(is_settled=False)
    note = (
        f"{table.source} has one heading fewer than it has columns, so its first column was "
        "taken for row numbers. If it holds something else, give every column a heading."
    )
    return shifted._replace(notes=(note,))


def check_no_cell_is_missing(table: CellTable, rows: Sequence[Row], optional: int | None) -> None:
    """Between spaces an empty cell leaves no trace, and the cells after it move left.

    `optional` is the place of a last column that rows may leave empty.
    """
    if table.delimiter == SPACES and (sample := _sample(rows)):
        usual = mode(sorted(len(row.cells) for row in sample))
        model = next(row for row in sample if len(row.cells) == usual)
        if is_number(model.cells[-1]) and optional != usual - 1:
            for row in rows:
                if len(row.cells) < usual:
                    cause = f"has {len(row.cells)} cells, but line {model.line} has {usual}."
                    raise table.error(row, f"{cause} Fill every cell, or put commas between them.")


def _sample(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows[:SAMPLE_ROWS] if row.is_data]


def _widths(rows: Sequence[Row]) -> set[int]:
    return {len(row.cells) for row in rows}


def _regrouped(table: CellTable, header: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    """The first way to group words into cells that gives each row the header's width."""

    def at_wide_gaps(row: Row) -> Row:
        return Row(row.line, _WIDE_GAP.split(table.lines[row.line - 1].strip()))

    sample, line = _sample(rows), table.lines[header.line - 1]
    text = line.strip()[:2000]
    headings = [
        cells
        for each in (text, text.removeprefix("#").lstrip())  # NumPy starts its header with #.
        for cells in (
            _WIDE_GAP.split(each),
            _HEADING_WITH_UNIT.findall(each),
            _HEADING_OF_WORDS.findall(each),
        )
    ]
    # An indented header leaves room for row names, so a column without a heading is likelier.
    is_indented = bool(sample) and line[: len(sample[0].cells[0])].isspace()
    groupings: tuple[Callable[[Row], Row], ...] = (lambda row: row, at_wide_gaps, _words_joined)
    for unheaded, grouping in product((1, 0) if is_indented else (0, 1), groupings):
        widths = _widths([grouping(row) for row in sample])
        for cells in headings:
            if widths == {len(cells) + unheaded} and len(cells) > 1:
                return Row(header.line, cells), list(map(grouping, rows))
    return Row(header.line, _HEADING_WITH_UNIT.findall(text)), rows


def _words_joined(row: Row) -> Row:
    cells: list[str] = []
    for is_numeric, group in groupby(row.cells, is_number):
        words = list(group)
        cells += words if is_numeric else [" ".join(words)]
    return Row(row.line, cells)
