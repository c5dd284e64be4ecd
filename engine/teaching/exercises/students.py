"""Who a student is, and the tables that name students: rosters and hand-ins."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from engine.problems.files.contents import ProblemFile
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, clean_name
from engine.problems.files.workbooks import is_workbook, read_sheets
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.support.wording import listing

MAX_STUDENTS, MAX_NAME = 5000, 200
MAX_BYTES, MAX_CELLS = 16 << 20, 1_000_000
"""The limits of a table once it is unpacked. The cells are those of a workbook."""
_MAX_ROSTER_LINES = 4 * MAX_STUDENTS
"""A roster's cells may hold line breaks, so it may have more lines than students."""
_FILLED_LINE = re.compile(r"[^\s,;].*")
_DELIMITERS = "\t;,"
"""A table of one column is split at the first, so that a name may hold the others."""
_KEPT_AS_TEXT = re.compile(r"""='?"(.*)"|'(\s*[-=+@0-9].*)""", re.DOTALL)
"""The two ways to keep a spreadsheet from taking text for a number or a formula."""
_STUDENT_NUMBER = re.compile(r"student[ _-]?(number|no\.?|id|code)")


def identity(name: str) -> str:
    """What is left of a name without its case, its spacing and its way of writing accents."""
    if name.isascii():
        return clean_name(name.lower())
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    folded = unicodedata.normalize("NFKC", visible).casefold().replace("’", "'")
    return clean_name(unicodedata.normalize("NFKC", folded))


class Record(NamedTuple):
    place: str
    """The file and the line, for messages."""
    cells: dict[str, str]
    """The cells by their headings, which are in lower case. A short row has all that are needed."""
    surplus: str
    """Any cells beyond the last heading, as they were written."""


def records(path: Path, needed: Sequence[str], max_lines: int) -> list[Record]:
    """The rows below the headings, of a text file or of every sheet of a workbook that has them."""
    file, source = DataFile.read(path), str(path)
    if len(file.content) > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES >> 20} MB.")
    if is_workbook(file.content):
        sheets = read_sheets(source, file.content, False, MAX_BYTES, MAX_CELLS)
        _check_lines(source, sum(len(sheet.rows) for sheet in sheets), max_lines)
        found = [_records(sheet, needed) for sheet in sheets]
        if any(each is not None for each in found):
            return [record for each in found for record in each or ()]
    else:
        content = ProblemFile(file, legacy=False)
        content.name = source  # Hand-ins in different folders often have the same name.
        text, fault = content.text, None
        if len(text) > MAX_BYTES:
            raise InputError(f"{source}: unpacks to more than the limit of {MAX_BYTES >> 20} MB.")
        filled = islice(_FILLED_LINE.finditer(text), max_lines + 1)
        _check_lines(source, sum(1 for _ in filled), max_lines)
        for delimiter in _DELIMITERS:
            try:
                rows = _records(CellTable.of_text(source, text, delimiter), needed)
            except InputError as error:  # Quotation marks may make sense with another delimiter.
                fault = error
                continue
            if rows is not None:
                return rows
        if fault and all(name in text.casefold() for name in needed):
            raise fault
    names = listing(repr(name) for name in needed)
    raise InputError(
        f"{source}: no row at the top has the heading{'s' * (len(needed) > 1)} {names}."
    )


def _check_lines(source: str, lines: int, max_lines: int) -> None:
    if lines > max_lines:
        raise InputError(f"{source}: longer than the limit of {max_lines:,} lines.")


def _records(table: CellTable, needed: Sequence[str]) -> list[Record] | None:
    for number, row in enumerate(table.rows[:SAMPLE_ROWS]):
        headings = _headings(row.cells)
        if set(needed) <= set(headings):
            if twice := next((name for name in needed if headings.count(name) > 1), None):
                raise table.error(row, f"two columns are headed {twice!r}. Remove one.")
            return [*_below(table, number, headings, needed)]
    return None


def _headings(cells: Sequence[str]) -> list[str]:
    """A column such as "Student number" stands in for `student`, if there is none."""
    headings = [*map(identity, cells)]
    if "student" in headings:
        return headings
    return ["student" if _STUDENT_NUMBER.fullmatch(each) else each for each in headings]


def _below(
    table: CellTable, heading_row: int, headings: list[str], needed: Sequence[str]
) -> Iterator[Record]:
    for row in table.rows[heading_row + 1 :]:
        if _headings(row.cells) != headings:  # Files that were joined repeat their headings.
            cells = dict(zip(headings, map(_plain, row.cells), strict=False))
            cells |= {name: "" for name in needed if name not in cells}
            surplus = table.delimiter.join(["", *row.cells[len(headings) :]]) * bool(
                table.delimiter
            )
            yield Record(f"{table.source}, {table.row_name} {row.line}", cells, surplus)


def _plain(cell: str) -> str:
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return (found[1] or found[2] or "").strip() if found else cell


def flaw_of_student(student: str) -> str:
    """Why a cell cannot name a student, or nothing if it can."""
    if not identity(student):
        return "the student is missing."
    if len(student) > MAX_NAME:
        return f"the student's name is longer than {MAX_NAME} characters."
    if re.fullmatch(r"\d[.,]\d+e\+\d+", student, re.IGNORECASE):
        return (
            f"a spreadsheet has shortened the student's number to {student}. Format the column as "
            "text, and enter the numbers again."
        )
    return ""


@dataclass(frozen=True)
class Student:
    id: str
    """The name or number from which the questions are drawn."""
    name: str = ""
    """The roster's `name`."""


class Roster:
    def __init__(self, path: Path) -> None:
        self.path, self._students = path, dict[str, Student]()
        places: dict[str, str] = {}
        for place, cells, surplus in records(path, ["student"], _MAX_ROSTER_LINES):
            student = Student(clean_name(cells["student"]), clean_name(cells.get("name", "")))
            key, flaw = identity(student.id), flaw_of_student(student.id)
            if surplus:
                flaw = (
                    "it has more cells than headings. Put a name with a comma in quotation marks."
                )
            if key in places:
                flaw = (
                    f"{student.id!r} is also in {places[key]}. Each student needs a name or number "
                    "of their own."
                )
            if len(places) == MAX_STUDENTS:
                flaw = f"a roster may have {MAX_STUDENTS:,} students at most."
            if flaw:
                raise InputError(f"{place}: {flaw}")
            self._students[key], places[key] = student, place.removeprefix(f"{path}, ")
        if not places:
            raise InputError(f"{path}: there are no students below the heading.")
        self.students = [*self._students.values()]
        self._by_number, self._by_name = (defaultdict[str, list[Student]](list) for _ in range(2))
        for key, student in self._students.items():
            self._by_number[key.lstrip("0")].append(student)
            self._by_name[identity(student.name)].append(student)

    @property
    def notes(self) -> list[str]:
        lengths = {len(key) for key in self._students if key.isdigit()}
        if len(lengths) < 2 or max(lengths) < 4 or any(key[0] == "0" for key in self._students):
            return []
        return [
            f"The student numbers in {self.path} differ in length. If a spreadsheet has dropped "
            "their leading zeros, put them back: 0123 and 123 get different questions."
        ]

    def find(self, given: str) -> Student | None:
        """A student is also found by name, or with other leading zeros, if only one then fits."""
        key = identity(given)
        if key in self._students:
            return self._students[key]
        fitting = self._by_number[key.lstrip("0")] if key.isdigit() else self._by_name[key]
        return fitting[0] if len(fitting) == 1 else None
