"""Edits of a knapsack's items, each giving new `Items`. An empty cell is NaN."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.problems.files.headers import find_header
from engine.problems.files.tables import CellTable, Row, clean_name
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.spreadsheets import ROLES, amounts, read_spreadsheet
from engine.problems.knapsack.writing import table_text
from engine.support.errors import InputError
from muga_gui.widgets.typed import read_number

MAX_EDITED_ITEMS = 100_000

_COLUMNS = ("name", "value", "weight")


def grown(items: Items, count: int) -> Items:
    """The items with empty rows added at the end, until there are `count` rows."""
    if count > MAX_EDITED_ITEMS:
        raise InputError(f"The table holds {MAX_EDITED_ITEMS:,} items at most. Edit the file.")
    extra = max(0, count - len(items))
    return replace(
        items,
        names=(items.names or ("",) * len(items)) + ("",) * extra,
        values=np.pad(items.values, (0, extra), constant_values=np.nan),
        weights=np.pad(items.weights, (0, extra), constant_values=np.nan),
    )


def without(items: Items, rows: Sequence[int]) -> Items:
    names = np.delete(np.array(grown(items, 0).names, object), rows)
    values, weights = np.delete(items.values, rows), np.delete(items.weights, rows)
    return replace(items, names=tuple(names), values=values, weights=weights)


def with_cells(items: Items, block: CellTable, top: int, left: int) -> Items:
    """The items with a block of cells written over them, from row `top` and column `left`."""
    width = max(1, *(len(row.cells) for row in block.rows))
    left = 0 if width == len(_COLUMNS) else left
    if left + width > len(_COLUMNS):
        raise InputError(
            f"{width} columns do not fit there. Copy them with their headers, "
            "and they are matched by name."
        )
    items = grown(items, top + block.rows[-1].line)
    names = np.array(items.names, object)
    for offset in range(width):
        what, places = _COLUMNS[left + offset], [top + row.line - 1 for row in block.rows]
        if what == "name":
            names[places] = [clean_name(row.cell(offset)) for row in block.rows]
            continue
        numbers = items.values if what == "value" else items.weights
        filled = [row for row in block.rows if row.cell(offset)]
        for row in filled:
            read_number(row.cell(offset), float)  # This refuses a number that has two readings.
        numbers[places] = np.nan
        numbers[[top + row.line - 1 for row in filled]] = amounts(block, filled, offset, what)
    return replace(items, names=tuple(names))


def typed(items: Items, text: str, row: int, column: int) -> Items:
    cell = CellTable("Items", [Row(row + 1, [text.strip()])])
    return with_cells(items, cell, 0, column)


def pasted(items: Items, text: str, top: int, left: int) -> Items:
    """Cells under headers replace all the items. Other cells land at the cursor."""
    if text.count("\n") > MAX_EDITED_ITEMS + 1:  # One line may be the header.
        raise InputError(f"More than {MAX_EDITED_ITEMS:,} rows were copied. Open them as a file.")
    block = CellTable.of_text("Pasted cells", text, "\t")
    if not block.rows:
        raise InputError("There are no cells to paste. Copy some in a spreadsheet first.")
    headed = block if "\t" in text else CellTable.of_text(block.source, text)
    if find_header(headed, ROLES):
        return read_spreadsheet(headed, None)
    return with_cells(items, block, top, left)


def filled_rows(items: Items) -> list[int]:
    """The rows that are not wholly empty."""
    named = np.array(grown(items, 0).names, object) != ""
    rows: list[int] = np.flatnonzero(
        named | ~np.isnan(items.values) | ~np.isnan(items.weights)
    ).tolist()
    return rows


def first_gap(items: Items) -> tuple[int, int] | None:
    """The row and column of the first number that an item lacks."""
    rows = filled_rows(items)
    gaps = np.argwhere(np.isnan(np.column_stack((items.values, items.weights))[rows]))
    return (rows[gaps[0, 0]], int(gaps[0, 1]) + 1) if len(gaps) else None


def as_changes(items: Items, capacity: float) -> dict[str, object]:
    """The changes that put these items in a setup."""
    rows = filled_rows(items)
    names = [items.name(row) for row in rows]
    text = table_text(names, items.values[rows].tolist(), items.weights[rows].tolist(), capacity)
    cleared = ("file", "items", "capacity", "columns", "instance")
    return {"problem.table": text} | {f"problem.{key}": None for key in cleared}
