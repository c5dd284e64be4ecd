"""Tables of cells, and how text splits into one: CSV, TSV, or columns between spaces."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import NamedTuple

from engine.compiler.structs import Floats
from engine.problems.files.numbers import BadNumber, is_number, parse_numbers
from engine.support.errors import InputError

MAX_LINES = 3_000_000
MAX_CELLS = 10_000_000
SAMPLE_ROWS = 60
SPACES = " "

_SAMPLE_CHARACTERS = 50_000  # This much of a line is enough to show its delimiter.
_DELIMITERS = ("\t", ";", "|", SPACES, ",")  # The first wins a tie, so 1,5;2,5 has two cells.
_CODE_FENCE = re.compile(r"(```+|~~~+) ?\w*")


class TableError(InputError):
    fault = ""
    """The message without its advice, which is about the command line."""
    line = 0
    """The line of the fault, or 0 if the fault is not in one place."""


class Row(NamedTuple):
    line: int
    """The row's number from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    """The cells, without the spaces around them and without empty cells at the end."""

    @classmethod
    def of(cls, line: int, cells: Sequence[str]) -> "Row":
        stripped = list(map(str.strip, cells))
        while stripped and not stripped[-1]:
            stripped.pop()
        return cls(line, stripped)

    @property
    def is_blank(self) -> bool:
        """A table that was copied from Markdown may bring its code fence, which holds nothing."""
        cells = self.cells
        return not cells or (len(cells) == 1 and bool(_CODE_FENCE.fullmatch(cells[0])))

    @property
    def is_data(self) -> bool:
        return sum(map(is_number, self.cells[:100])) > 1

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#") and not any(map(is_number, self.cells[1:]))

    @property
    def words(self) -> "Row":
        """The row split at spaces too, for a layout in which only the order of numbers counts."""
        return Row(self.line, " ".join(self.cells).split())

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, eq=False)
class CellTable:
    """The rows of a text file or a sheet that are not blank."""

    source: str
    """The name by which messages refer to the table."""
    rows: list[Row]
    delimiter: str = ""
    """The character between cells. A workbook's sheet has none."""
    lines: Sequence[str] = ()
    """The text as written, kept only if spaces split it, since their number may matter."""
    notes: tuple[str, ...] = ()
    legacy: bool = False
    """Whether readers must do as version 0.1 did. See `engine.problems.legacy`."""
    is_transposed: bool = False

    @classmethod
    def of_text(
        cls, source: str, text: str, delimiter: str = "", legacy: bool = False
    ) -> "CellTable":
        """Splits text into cells, by default at the delimiter that yields the most numbers."""
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise InputError(
                f"{source}: longer than the limit of {MAX_LINES:,} lines.", "problem.file"
            )
        lines = list(io.StringIO(text, newline=None))
        if lines and (declared := re.fullmatch(r'"?sep=([^"\n])"?\s*', lines[0])):
            delimiter, lines[0] = declared[1], ""  # Excel writes this line as a hint.
        elif not delimiter:
            filled = islice(filter(str.strip, lines), SAMPLE_ROWS)
            sample = [line[:_SAMPLE_CHARACTERS] for line in filled]
            delimiter = max(_DELIMITERS, key=lambda each: _evidence(sample, each))
        rows, cells = [], 0
        for row in _split(source, lines, delimiter):
            if not row.is_blank:
                rows.append(row)
                cells += len(row.cells)
            if cells > MAX_CELLS:
                cause = f"has more than the limit of {MAX_CELLS:,} cells."
                raise InputError(f"{source}: {cause}", "problem.file")
        return cls(source, rows, delimiter, lines if delimiter == SPACES else (), legacy=legacy)

    @property
    def first_data(self) -> Row | None:
        return next((row for row in self.rows if row.is_data), None)

    @property
    def row_name(self) -> str:
        """The word by which the user knows one of `rows`."""
        return "column" if self.is_transposed else "line" if self.delimiter else "row"

    def transposed(self) -> "CellTable":
        columns = zip_longest(*(row.cells for row in self.rows), fillvalue="")
        rows = [row for n, cells in enumerate(columns, 1) if (row := Row.of(n, cells)).cells]
        # Cells that are in columns already need no splitting, as in a sheet.
        return replace(self, rows=rows, delimiter="", is_transposed=True)

    def error(
        self, row: Row | None, cause: str, key: str = "problem.file", advice: str = ""
    ) -> InputError:
        place = f", {self.row_name} {row.line}" if row else ""
        fault = f"{self.source}{place}: {cause}"
        error = TableError(f"{fault} {advice}".rstrip(), key)
        error.fault, error.line = fault, row.line if row and not self.is_transposed else 0
        return error

    def numbers(self, rows: Sequence[Row], column: int, what: str) -> Floats:
        """The numbers in one column of those rows. `what` names a cell in messages."""
        cells = [cells[column] if column < len(cells) else "" for _, cells in rows]
        neighbours = (cell for row in self.rows[:1000] for cell in row.cells)
        try:
            return parse_numbers(cells, neighbours, "," if self.delimiter == ";" else ".")
        except BadNumber as bad:
            shown = f" {cells[bad.place][:40]!r}" if cells[bad.place] else ""
            # A workbook's notes may explain the cell: it is hidden, or a formula with no value.
            cause = " ".join((f"the {what}{shown} {bad}.", *self.notes))
            raise self.error(rows[bad.place], cause) from None


def single_cells(rows: Sequence[Row]) -> list[Row]:
    """A row for each cell, so that a message can name the line of any one number."""
    return [Row(row.line, [cell]) for row in rows for cell in row.cells]


def clean_name(name: str) -> str:
    """The name on one line, without control characters."""
    return " ".join((name if name.isprintable() else re.sub(r"[\x00-\x1f\x7f]", " ", name)).split())


def without_unit(heading: str) -> str:
    """The heading without what it has in brackets. A very long one is cut, to keep this quick."""
    return re.sub(r"\(.*?\)|\[.*?\]", " ", heading[:200])


def _split(source: str, lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    if delimiter == SPACES:
        yield from (Row(number, line.split()) for number, line in enumerate(lines, 1))
        return
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num > start and lines[start - 1].count('"') % 2:
                _check_quotes(source, start, lines[start - 1 : reader.line_num], delimiter)
            yield Row.of(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {start}: {error}.", "problem.file") from None


def _check_quotes(source: str, start: int, lines: Sequence[str], delimiter: str) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the rows after it."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        cause = "a quotation mark opens a cell and nothing closes it."
        raise InputError(f"{source}, line {start}: {cause}", "problem.file") from None


def _evidence(sample: Sequence[str], delimiter: str) -> tuple[int, int]:
    """How many numbers a delimiter yields, and how many lines it splits."""
    try:
        split = [row.cells for row in _split("", sample, delimiter) if len(row.cells) > 1]
    except InputError:
        split = [line.strip().split(delimiter) for line in sample if delimiter in line]
    if delimiter == SPACES:  # Names hold spaces too, so other delimiters must be absent.
        split = [
            cells
            for cells in (line.split() for line in sample if not re.search("[\t;|]", line))
            if len(cells) > 1 and all("," not in cell or is_number(cell) for cell in cells)
            if is_number(cells[-2]) or not any("," in cell for cell in cells)
        ]
    return sum(is_number(cell) for cells in split for cell in cells), len(split)
