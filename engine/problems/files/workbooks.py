"""The sheets of a workbook (xlsx, xls or ods) as tables."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence

from engine.problems.files.tables import MAX_CELLS, CellTable, Row
from engine.support.errors import InputError
from engine.support.limits import MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*+><[fiv]')
_ODS_PART = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[ />])([^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,18})"')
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


def read_sheets(
    name: str,
    content: bytes,
    legacy: bool,
    max_bytes: int = MAX_UNPACKED_BYTES,
    max_cells: int = MAX_CELLS,
) -> list[CellTable]:
    """The sheets that a user sees on opening the workbook. The limits are for all together."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        notes = _check_archive(name, content, max_bytes) if content.startswith(_ZIP) else ()
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets, cells = {}, 0
        for each in book.sheets_metadata:
            if legacy or each.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
                height, width = (last + 1 for last in sheet.end or (0, 0))
                if (cells := cells + height * width) > max_cells:
                    raise _too_far(f"{name}: sheet {each.name!r}", height, width, max_cells)
                sheets[each.name] = _rows(sheet.to_python(skip_empty_area=False))
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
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


def _check_archive(name: str, content: bytes, max_bytes: int) -> tuple[str, ...]:
    """Refuses an xlsx or ods file that is too large, and returns notes on what its cells hide."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > max_bytes:
        cause = f"unpacks to more than the limit of {max_bytes >> 20} MB."
        raise InputError(f"{name}: {cause}", "problem.file")
    parts = (part for part in archive.namelist() if re.search(r"(sheet\d*|content)\.xml$", part))
    sheets = [*map(archive.read, parts)]
    xml = b"".join(sheets)
    # Calamine allocates every cell up to a sheet's last row and column, however few are filled.
    for height, width in (*map(_xlsx_reach, sheets), *_ods_reaches(xml)):
        if height * width > MAX_CELLS:
            raise _too_far(f"{name}: a sheet", height, width, MAX_CELLS)
    return tuple(f"{name} {note}" for sign, note in _WARNING_SIGNS.items() if re.search(sign, xml))


def _xlsx_reach(xml: bytes) -> tuple[int, int]:
    """The last row and the last column that hold a value."""
    last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(xml)}
    columns = (
        sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
        for letters in last_rows
    )
    return max(map(int, last_rows.values()), default=0), max(columns, default=0)


def _ods_reaches(xml: bytes) -> Iterator[tuple[int, int]]:
    """The same for each sheet of an ods file, in which one row or cell may stand for many."""
    height = width = row = column = 0
    for part, attributes in (each.groups() for each in _ODS_PART.finditer(xml)):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if part == b"-row":
            row, column = row + repeats, 0
        elif part == b"-cell":
            column += repeats
            if b"value-type=" in attributes:
                height, width = row, max(width, column)
        else:
            yield height, width
            height = width = row = 0
    yield height, width


def _too_far(sheet: str, height: int, width: int, max_cells: int) -> InputError:
    return InputError(
        f"{sheet} reaches to row {height:,} and column {width:,}, and the limit is {max_cells:,} "
        "cells in all sheets together. Delete the cells that are not data.",
        "problem.file",
    )


def _rows(values: Sequence[Sequence[object]]) -> list[Row]:
    filled = ((line, row) for line, row in enumerate(values, 1) if row.count("") < len(row))
    rows = (Row.of(line, _texts(cells)) for line, cells in filled)
    return [row for row in rows if not row.is_blank]


def _texts(cells: Sequence[object]) -> list[str]:
    # A spreadsheet shows 15 digits, and what lies beyond them is rounding error.
    return [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]
