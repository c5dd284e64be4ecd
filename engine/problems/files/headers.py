"""Finds the header of a table among its titles, its units and its data."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.problems.files.numbers import is_counting, is_number, unit_of
from engine.problems.files.roles import ColumnRole, best_columns
from engine.problems.files.tables import SAMPLE_ROWS, SPACES, CellTable, Row

_SI_UNIT = r"(?-i:[kMGmcµμun]?(?:[msgAKNJWVLΩC]|Pa|Hz|mol)|min|h|rad|%|°[CF])(?:\^?-?\d|[²³])?"
_UNIT = re.compile(
    rf"-?|\(\D*\)|\[\D*\]|[$€£¥°]|k?[gm]|lbs?|eur|usd|deg(rees)?|{_SI_UNIT}([/·* ]{_SI_UNIT})*",
    re.IGNORECASE,
)
_HEADER_WITHIN = 50  # A header is looked for in this many rows.


def find_header(table: CellTable, roles: Sequence[ColumnRole]) -> Row | None:
    """The first row that names every required role, each in a cell of its own."""
    required = [role.name for role in roles if role.required]
    for row in table.rows[:_HEADER_WITHIN]:
        if not row.is_data and all(map(best_columns(row, roles).get, required)):
            return row
    return None


def names_roles(words: Sequence[str], roles: Sequence[ColumnRole]) -> bool:
    return find_header(CellTable("", [Row(0, list(words))]), roles) is not None


def upright(table: CellTable, roles: Sequence[ColumnRole]) -> CellTable:
    """The table, transposed if its headings run down its first column, as in a textbook."""
    if table.legacy or len(table.rows) > _HEADER_WITHIN or find_header(table, roles):
        return table
    rows = _rows_with_columns(table)
    headings = [next(filter(None, row.cells)) for row in rows]
    required = sum(role.required for role in roles)
    # Cities may be called X and Y, but then most of the other rows have no role.
    unknown = sum(not any(role.affinity(heading) for role in roles) for heading in headings)
    if unknown >= required or not names_roles(headings, roles):
        return table
    return replace(table, rows=rows).transposed()


def _rows_with_columns(table: CellTable) -> list[Row]:
    return [row for row in table.rows if len(row.cells) > 1 and not row.is_comment]


def headerless_width(table: CellTable) -> int:
    """The width of a table that has no header and two numbers a row, or 0 for any other table.

    The width is 3 if a name or a running number comes before the two numbers.
    """
    rows = _rows_with_columns(table)
    if not table.legacy:
        rows = rows[1:] if rows and _is_numbered_header(rows[0]) else rows
    if not rows or not all(map(is_number, rows[0].cells[-2:])):
        return 0
    firsts, widths = [row.cells[0] for row in rows], {len(row.cells) for row in rows}
    if max(widths) == 3 and (is_counting(firsts) or not any(map(is_number, firsts))):
        return 3
    return 2 if widths == {2} else 0


def divided_at(table: CellTable, header: Row | None) -> tuple[Row | None, list[Row], list[Row]]:
    """The header with any units, the titles above it, and the rows below it."""
    if header:
        start = table.rows.index(header) + 1
    else:  # Titles are skipped, but a first item that has a flaw is kept.
        start = next((n for n, row in enumerate(table.rows) if len(row.cells) > 1), 0)
    above = table.rows[: start - bool(header)]
    rows = [row for row in table.rows[start:] if not row.is_comment]
    if header and rows and table.delimiter != SPACES and all(map(_UNIT.fullmatch, rows[0].cells)):
        header = _with_units(header, rows.pop(0))
    return header, above, rows


def _is_numbered_header(row: Row) -> bool:
    """pandas heads unnamed columns 0, 1 and so on, and leaves the cell over its index empty."""
    return len(row.cells) > 2 and not row.cells[0] and is_counting(row.cells[1:], (0,))


def any_header(table: CellTable) -> Row | None:
    """The header of a table whose columns may hold anything. A row of units is no header."""
    found = row_like_a_header(table) or _mostly_words(table)
    above = table.rows[: table.rows.index(found)] if found else []
    if found and above and table.delimiter != SPACES and _gives_units(found, above[-1]):
        return above[-1]
    return found


def row_like_a_header(table: CellTable) -> Row | None:
    """The last row above the data that has several cells and no number."""
    first_data = table.first_data
    if first_data and _is_numbered_header(first_data) and not table.legacy:
        return first_data
    above = table.rows[: table.rows.index(first_data) if first_data else 1]
    wordy = [row for row in above if len(row.cells) > 1 and not any(map(is_number, row.cells))]
    return wordy[-1] if wordy else None


def _mostly_words(table: CellTable) -> Row | None:
    """A header with a few headings that look like numbers, as 2θ and 1990 do."""
    rows = [row for row in table.rows[:SAMPLE_ROWS] if len(row.cells) > 1][:2]
    if len(rows) < 2:
        return None
    below = enumerate(rows[1].cells[:1000])
    pairs = [(rows[0].cell(at), cell) for at, cell in below if is_number(cell)]
    words = [a for a, b in pairs if a and not (is_number(a) and unit_of(a) == unit_of(b))]
    return rows[0] if 2 * len(words) > len(pairs) else None


def _gives_units(row: Row, header: Row) -> bool:
    is_under_each = len(row.cells) == len(header.cells) and all(header.cells)
    return is_under_each and all(map(_UNIT.fullmatch, row.cells))


def _with_units(header: Row, units: Row) -> Row:
    """A row of units under the header becomes part of it, as in "weight (kg)"."""
    bare = (units.cell(place).strip("-()[]") for place in range(len(header.cells)))
    cells = zip(header.cells, bare, strict=True)
    return Row(header.line, [f"{cell} ({unit})" if unit else cell for cell, unit in cells])
