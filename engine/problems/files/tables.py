"""A problem file as text, and as tables: CSV, TSV, columns between spaces, and workbooks."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from engine.core.errors import InputError
from engine.core.files import DataFile
from engine.core.limits import MAX_FILE_BYTES
from engine.core.structs import Floats
from engine.problems.files.numbers import BadNumber, is_number, parse_numbers

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES
MAX_SHEET_CELLS = 10_000_000
MAX_LINES = 3_000_000
SPACES = " "

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DELIMITERS = ("\t", ";", "|", SPACES, ",")  # among equals the first wins: 1,5;2,5 has two cells
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_LINES = 60


class TableError(InputError):
    fault = ""
    """The message without its advice, which is about the command line."""
    line = 0
    """Where the fault is, if it is in one place."""


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    """Stripped, and without empty ones at the end."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that are not blank."""

    source: str
    """What messages call it."""
    rows: list[Row]
    delimiter: str = ""
    """Empty for a workbook's sheet."""

    @classmethod
    def of_text(cls, source: str, text: str, delimiter: str = "") -> "Table":
        """Without a delimiter, the one that sets the most numbers free is taken."""
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise InputError(
                f"{source}: longer than the limit of {MAX_LINES:,} lines.", "problem.file"
            )
        lines = list(io.StringIO(text, newline=None))
        if lines and (declared := re.fullmatch(r'"?sep=([^"\n])"?\s*', lines[0])):
            delimiter, lines[0] = declared[1], ""  # Excel's own hint
        elif not delimiter:
            sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
            delimiter = max(_DELIMITERS, key=lambda each: _evidence(sample, each))
        return cls(
            source, [row for row in _split(source, lines, delimiter) if row.cells], delimiter
        )

    def error(
        self, row: Row | None, cause: str, key: str = "problem.file", advice: str = ""
    ) -> InputError:
        place = f", {'line' if self.delimiter else 'row'} {row.line}" if row else ""
        fault = f"{self.source}{place}: {cause}"
        error = TableError(f"{fault} {advice}".rstrip(), key)
        error.fault, error.line = fault, row.line if row else 0
        return error

    def numbers(self, rows: Sequence[Row], column: int, what: str) -> Floats:
        """One column of those rows. `what` names a cell in messages."""
        cells = [row.cell(column) for row in rows]
        neighbours = (cell for row in self.rows[:1000] for cell in row.cells)
        try:
            return parse_numbers(cells, neighbours, "," if self.delimiter == ";" else ".")
        except BadNumber as bad:
            shown = f" {cells[bad.place][:40]!r}" if cells[bad.place] else ""
            raise self.error(rows[bad.place], f"the {what}{shown} {bad}.") from None


def clean_name(name: str) -> str:
    """On one line, without control characters."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split())


def _row(line: int, cells: Sequence[str]) -> Row:
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return Row(line, stripped)


def _split(source: str, lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    if delimiter == SPACES:
        yield from (Row(number, line.split()) for number, line in enumerate(lines, 1))
        return
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num > start and lines[start - 1].count('"') % 2:
                _check_quotes(source, start, lines[start - 1 : reader.line_num], delimiter)
            yield _row(start, cells)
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
    """The numbers that a delimiter sets free, and then the lines that it splits."""
    try:
        split = [row.cells for row in _split("", sample, delimiter) if len(row.cells) > 1]
    except InputError:
        split = [line.strip().split(delimiter) for line in sample if delimiter in line]
    if delimiter == SPACES:  # names hold spaces too, so other delimiters must be absent
        split = [
            cells
            for cells in (line.split() for line in sample if not re.search("[\t;|]", line))
            if len(cells) > 1 and all("," not in cell or is_number(cell) for cell in cells)
            if is_number(cells[-2]) or not any("," in cell for cell in cells)
        ]
    return sum(is_number(cell) for cells in split for cell in cells), len(split)


class ProblemFile:
    """A file's content in the forms that readers want, each worked out once."""

    def __init__(self, file: DataFile) -> None:
        self.name, self._content = file.name, file.content
        self.is_workbook = file.content.startswith((_ZIP, _OLD_EXCEL))

    @cached_property
    def text(self) -> str:
        """With every line end as a line feed. Empty for a workbook."""
        from charset_normalizer import from_bytes

        if self.is_workbook:
            return ""
        # Tables hold too few letters to tell code pages apart, so the text is not judged: of the
        # encodings that spreadsheets write, the first that decodes it is taken.
        decoded = from_bytes(
            self._content, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS
        ).best()
        if decoded is None:
            cause = "neither a spreadsheet nor text that can be read. Save it as xlsx or in UTF-8."
            raise InputError(f"{self.name}: {cause}", "problem.file")
        return io.StringIO(str(decoded), newline=None).read()

    @cached_property
    def tables(self) -> list[Table]:
        """The one table of a text file, or a workbook's sheets that hold numbers."""
        tables = self._sheets() if self.is_workbook else [Table.of_text(self.name, self.text)]
        tables = [table for table in tables if table.rows]
        if not tables:
            raise InputError(f"{self.name}: the file is empty.", "problem.file")
        return [table for table in tables if _holds_data(table)] or tables[:1]

    def _sheets(self) -> list[Table]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            self._check_unpacked_size()
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
            sheets = {
                name: self._cells(book.get_sheet_by_name(name, load_merged_cells=False))
                for name in book.sheet_names
            }
        except (CalamineError, zipfile.BadZipFile, OSError, NotImplementedError) as error:
            cause = f"not a spreadsheet that can be read ({error}). Save it as xlsx or CSV."
            raise InputError(f"{self.name}: {cause}", "problem.file") from None
        return [
            Table(
                f"{self.name}, sheet {name!r}" if len(sheets) > 1 else self.name,
                [row for row in map(_sheet_row, enumerate(cells, 1)) if row.cells],
            )
            for name, cells in sheets.items()
        ]

    def _cells(self, sheet: "CalamineSheet") -> Sequence[Sequence[object]]:
        rows, columns = (last + 1 for last in sheet.end or (0, 0))
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(
                f"{self.name}: sheet {sheet.name!r} reaches to row {rows:,} and column {columns}, "
                f"and the limit is {MAX_SHEET_CELLS:,} cells. Delete the cells that are not data.",
                "problem.file",
            )
        return sheet.to_python(skip_empty_area=False)

    def _check_unpacked_size(self) -> None:
        if self._content.startswith(_ZIP):
            members = zipfile.ZipFile(io.BytesIO(self._content)).infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                cause = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB."
                raise InputError(f"{self.name}: {cause}", "problem.file")


def _sheet_row(numbered: tuple[int, Sequence[object]]) -> Row:
    line, cells = numbered
    # A spreadsheet shows 15 digits, and what lies beyond them is rounding error.
    return _row(line, [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells])


def _holds_data(table: Table) -> bool:
    return any(sum(map(is_number, row.cells)) > 1 for row in table.rows[:_SAMPLE_LINES])


@lru_cache(maxsize=2)
def opened(file: DataFile) -> ProblemFile:
    """Cached, since telling a file's kind and reading it both need its text."""
    return ProblemFile(file)
