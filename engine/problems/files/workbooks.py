"""The sheets of a workbook (xlsx, xls or ods) as tables."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.problems.files.tables import CellTable, Row
from engine.support.errors import InputError
from engine.support.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES
MAX_SHEET_CELLS = 10_000_000

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_HIDDEN_ROW = re.compile(
    rb'<row [^<>]*hidden="(?:1|true)"|<table:table-row [^<>]*visibility="(?:collapse|filter)"'
)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(name: str, content: bytes, legacy: bool) -> list[CellTable]:
    """The sheets that a user sees on opening the workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_unpacked_size(name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            each.name: _rows(name, book.get_sheet_by_name(each.name, load_merged_cells=False))
            for each in book.sheets_metadata
            if legacy or each.visible == SheetVisibleEnum.Visible
        }
        notes = _hidden_row_notes(name, content)
    except (CalamineError, zipfile.BadZipFile, OSError, NotImplementedError) as error:
        cause = f"not a spreadsheet that can be read ({error})."
        advice = "Save it as xlsx or CSV, or unpack it if it is a zip archive."
        raise InputError(f"{name}: {cause} {advice}", "problem.file") from None
    except BaseException as error:
        # A panic in calamine's Rust code is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        cause = f"a cell cannot be read, such as a date or a duration out of range ({error})."
        advice = "Correct the cells that show ####, or save the sheet as CSV."
        raise InputError(f"{name}: {cause} {advice}", "problem.file") from None
    several = len(book.sheet_names) > 1
    return [
        CellTable(f"{name}, sheet {sheet!r}" if several else name, rows, notes=notes, legacy=legacy)
        for sheet, rows in sheets.items()
    ]


def _check_unpacked_size(name: str, content: bytes) -> None:
    if content.startswith(_ZIP):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            cause = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB."
            raise InputError(f"{name}: {cause}", "problem.file")


def _rows(name: str, sheet: "CalamineSheet") -> list[Row]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"{name}: sheet {sheet.name!r} reaches to row {height:,} and column {width}, "
            f"and the limit is {MAX_SHEET_CELLS:,} cells. Delete the cells that are not data.",
            "problem.file",
        )
    numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
    return [row for line, cells in numbered if (row := Row.of(line, _texts(cells))).cells]


def _texts(cells: Sequence[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and what lies beyond them is rounding error.
    return [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]


def _hidden_row_notes(name: str, content: bytes) -> tuple[str, ...]:
    """A filter or a folded group hides rows that may or may not be meant. Calamine cannot tell."""
    if not content.startswith(_ZIP):
        return ()
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = (part for part in archive.namelist() if re.search(r"(sheet\d*|content)\.xml$", part))
    if not any(_HIDDEN_ROW.search(archive.read(part)) for part in parts):
        return ()
    return (
        f"{name} has hidden rows, which are read like any other. "
        "To leave them out, copy the visible rows to a new workbook.",
    )
