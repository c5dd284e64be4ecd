"""The sheets of a workbook (xlsx, xls or ods) as tables."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.problems.files.tables import MAX_CELLS, CellTable, Row
from engine.support.errors import InputError
from engine.support.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Calamine reports none of these, so they are looked for in the sheets' XML.
_WARNING_SIGNS = {
    rb'<row [^<>]*hidden="(?:1|true)"|<table:table-row [^<>]*visibility="(?:collapse|filter)"': (
        "has hidden rows, which are read like any other. "
        "To leave them out, copy the visible rows to a new workbook."
    ),
    rb'<col [^<>]*hidden="(?:1|true)"|<table:table-column [^<>]*visibility="collapse"': (
        "has hidden columns, which are read like any other. To leave them out, delete them."
    ),
    rb'(?<!t="str")><f[ >][^<]*</f>(?:<v ?/>|<v></v>|</c>)': (
        "has formulas with no stored value, which are read as empty cells. "
        "Open it in a spreadsheet program and save it, which stores their values."
    ),
}


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(name: str, content: bytes, legacy: bool) -> list[CellTable]:
    """The sheets that a user sees on opening the workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        notes = _check_archive(name, content) if content.startswith(_ZIP) else ()
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            each.name: _rows(name, book.get_sheet_by_name(each.name, load_merged_cells=False))
            for each in book.sheets_metadata
            if legacy or each.visible == SheetVisibleEnum.Visible
        }
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
    ) as error:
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


def _check_archive(name: str, content: bytes) -> tuple[str, ...]:
    """Refuses an xlsx or ods file that is too large, and returns notes on what its cells hide."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        cause = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB."
        raise InputError(f"{name}: {cause}", "problem.file")
    parts = (part for part in archive.namelist() if re.search(r"(sheet\d*|content)\.xml$", part))
    xml = b"".join(map(archive.read, parts))
    return tuple(f"{name} {note}" for sign, note in _WARNING_SIGNS.items() if re.search(sign, xml))


def _rows(name: str, sheet: "CalamineSheet") -> list[Row]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MAX_CELLS:
        raise InputError(
            f"{name}: sheet {sheet.name!r} reaches to row {height:,} and column {width}, "
            f"and the limit is {MAX_CELLS:,} cells. Delete the cells that are not data.",
            "problem.file",
        )
    numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
    return [row for line, cells in numbered if (row := Row.of(line, _texts(cells))).cells]


def _texts(cells: Sequence[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and what lies beyond them is rounding error.
    return [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]
