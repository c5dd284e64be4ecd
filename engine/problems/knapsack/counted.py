"""Reads the layouts of benchmark files, which announce how many items follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from engine.problems.files.columns import (
    COLUMNS_KEY,
    columns_option,
    find_columns,
    roles_in_order,
    split_columns,
)
from engine.problems.files.headers import find_header, names_roles
from engine.problems.files.numbers import is_counting, is_number
from engine.problems.files.tables import SPACES, CellTable, Row
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.spreadsheets import AMOUNTS, ROLES, amounts

_COUNT = re.compile(r"[0-9]{1,18}(\.0*)?")
_PISINGER_FIELD = re.compile(r"(n|c|z|time)\s+(\S+)")


def _split_at_spaces(row: Row) -> Row:
    """A file with tabs between an item's numbers may still have a space in its first line."""
    cells = " ".join(row.cells).split()
    return (
        Row(row.line, cells) if len(cells) != len(row.cells) and all(map(is_number, cells)) else row
    )


def _numeric_rows(table: CellTable) -> list[Row]:
    """The rows from the first that starts with a number, without comments."""
    rows = table.rows
    if table.delimiter != SPACES:
        rows = list(map(_split_at_spaces, rows))
    start = next((place for place, row in enumerate(rows) if is_number(row.cells[0])), len(rows))
    return [row for row in rows[start:] if not row.cells[0].startswith(("#", "//"))]


class CountedFile(NamedTuple):
    """The parts of a file that announces its number of items."""

    count_row: Row
    capacity: Row | None
    rows: list[Row]
    layout: str
    """The layout in words, with {} in place of the description of the rows."""
    header: Sequence[str] = ()
    is_sideways: bool = False
    """Whether all the values are in one row, and all the weights in another."""

    @property
    def adds_up(self) -> bool:
        """Whether there are as many items as announced."""
        if not _COUNT.fullmatch(self.count_row.cells[0]):
            return False
        count = _count(self.count_row)
        if not self.is_sideways:
            return len(self.rows) == count
        # Two rows that begin with 1 and 2 are more likely numbered items with the third missing.
        is_cut_short = count == 3 and is_counting([row.cells[0] for row in self.rows])
        return [len(row.cells) for row in self.rows] == [count] * 2 and not is_cut_short

    @property
    def is_capacity_first(self) -> bool:
        return self.layout.startswith("capacity")


def find_counted(
    table: CellTable, columns: Sequence[str] | None, has_capacity: bool
) -> CountedFile | None:
    """The parts of the file, or None if its first numbers are an item and not a count.

    `has_capacity` says that the user gave a capacity.
    """
    top = replace(table, rows=table.rows[:50])
    rows, header = _numeric_rows(top), find_header(top, ROLES)
    if not rows or len(first := rows[0].cells) > 2:
        return None
    is_headed = header is not None and header.line < rows[0].line
    if header and is_headed and (table.legacy or not header.is_comment):
        return None
    if not is_number(first[-1]) and (header or table.delimiter != SPACES):  # It is a title.
        return None
    if any(row.is_data for row in top.rows if row.line < rows[0].line):
        return None
    parts, is_whole = _parts(table), _COUNT.fullmatch(first[0])
    if table.legacy and (parts.is_capacity_first or parts.is_sideways):
        return None
    # Two numbers may as well be the first item of a table that has no header.
    is_named, in_cells = bool(split_columns(columns)), table.delimiter != SPACES
    if len(first) == 2 and is_named and in_cells and (has_capacity or table.legacy):
        return None
    is_titled = in_cells and table.rows[0].line < rows[0].line
    needs_proof = is_headed or not is_whole or (len(first) == 2 and (is_named or is_titled))
    return parts if parts.adds_up or not needs_proof else None


def _parts(table: CellTable) -> CountedFile:
    """The reading in which the count is right, or else the usual one."""
    head, *rows = _numeric_rows(table)
    first, second, layout = Row(head.line, head.cells[:1]), None, "{}, then {{}}"
    if len(head.cells) == 2:
        second, layout = Row(head.line, head.cells[1:]), "{} and {}, then {{}}"
    elif rows and len(rows[0].cells) == 1:
        second, layout = rows.pop(0), "{}, {}, then {{}}"
    elif rows and len(rows[-1].cells) == 1:
        second, layout = rows.pop(), "{}, then {{}}, then {}"
    header: Sequence[str] = ()
    if rows and names_roles(rows[0].cells, ROLES):
        header = rows.pop(0).cells
    elif rows and not table.legacy:
        comments = (row for row in table.rows[:50] if row.is_comment)
        listed = (re.findall(r"[^\s#,;]+", " ".join(row.cells)) for row in comments)
        fitting = (words for words in listed if len(words) == len(rows[0].cells))
        header = next((words for words in fitting if names_roles(words, ROLES)), ())
    orders = [(first, second, layout.format("n", "capacity"))]
    if second:
        orders.append((second, first, layout.format("capacity", "n")))
    readings = [
        CountedFile(count, capacity, _item_rows(rows, count), words, header, is_sideways)
        for (count, capacity, words), is_sideways in product(orders, (False, True))
    ]
    return next((each for each in readings if each.adds_up), readings[0])


def _count(row: Row) -> int:
    return int(row.cells[0].partition(".")[0])


def _item_rows(rows: list[Row], count_row: Row) -> list[Row]:
    """The rows without a last line of zeros and ones, in which some files show a solution."""
    count = _count(count_row) if _COUNT.fullmatch(count_row.cells[0]) else -1
    last = rows[-1].cells if rows else []
    could_be_item = len(last) in (2, 3) and len(rows) <= count
    shows_selection = len(last) == count and set(last) <= {"0", "1"} and not could_be_item
    return rows[:-1] if shows_selection else rows


def read_counted(table: CellTable, parts: CountedFile, columns: Sequence[str] | None) -> Items:
    rows, named = parts.rows, split_columns(columns) or parts.header
    if parts.is_sideways:
        places = _places(replace(table, rows=rows).transposed(), named)
        lines = [rows[places[role]] for role in AMOUNTS]
        values, weights = (
            amounts(table, [Row(row.line, [cell]) for cell in row.cells], 0, role)
            for row, role in zip(lines, AMOUNTS, strict=True)
        )
        order = f"the values in line {lines[0].line} and the weights in line {lines[1].line}"
    else:
        _check_rows(table, parts.count_row, rows, may_be_item=" and " in parts.layout)
        places = _places(replace(table, rows=rows), named)
        values, weights = (amounts(table, rows, places[role], role) for role in AMOUNTS)
        value, weight = (places[role] + 1 for role in AMOUNTS)
        order = f"rows with the value in column {value} and the weight in {weight}"
    capacity = parts.capacity and float(amounts(table, [parts.capacity], 0, "capacity")[0])
    return Items(
        values,
        weights,
        capacity,
        table.source,
        tuple(row.cells[places["name"]] for row in rows) if "name" in places else (),
        parts.layout.format(order),
        roles_in_order(places),
        (*table.notes, *_assumptions(table, parts, None if named else places)),
    )


def _assumptions(
    table: CellTable, parts: CountedFile, assumed: Mapping[str, int] | None
) -> list[str]:
    notes = []
    is_below_header = any(
        row.line < parts.count_row.line and names_roles(row.cells, ROLES) for row in table.rows[:50]
    )
    if parts.capacity and (parts.is_capacity_first or is_below_header):
        notes.append(
            f"{table.source} was read as giving the capacity, {parts.capacity.cells[0]}, and the "
            f"number of items, {parts.count_row.cells[0]}. If those numbers are an item, put a "
            "header such as value,weight above them, with no # before it."
        )
    if assumed:
        swapped = roles_in_order({"value": assumed["weight"], "weight": assumed["value"]})
        notes.append(
            f"{table.source} has no header, so it was read as knapsack items with the value before "
            f"the weight. If the weight comes first, {columns_option(','.join(swapped))}."
        )
    return notes


def _check_rows(table: CellTable, head: Row, rows: list[Row], may_be_item: bool = False) -> None:
    count, widths = _count(head), [len(row.cells) for row in rows]
    width = max(2, max(dict.fromkeys(widths[:9]), key=widths.count, default=2))
    for row in rows:
        if len(row.cells) != width:
            shown = " ".join(row.cells)[:40]
            raise table.error(row, f"{shown!r} is not an item: an item has {width} numbers.")
    if len(rows) != count:
        cause = f"announces {count:,} items, but the file has {len(rows):,}."
        if may_be_item and width == 2:
            cause += " If this line is an item, the file has no header."
            advice = "Then say what each column holds, as in --columns value,weight."
            raise table.error(head, cause, COLUMNS_KEY, advice)
        raise table.error(head, cause)
    if not rows:
        raise table.error(head, "there are no items.")


def _places(table: CellTable, columns: Sequence[str] | None) -> Mapping[str, int]:
    if split_columns(columns):
        return find_columns(table, ROLES, columns).places
    rows = table.rows
    if len(rows[0].cells) == 2:
        return {"value": 0, "weight": 1}
    first = int(rows[0].cells[0] != "0")
    for number, row in enumerate(rows, first):
        if len(row.cells) > 3 or row.cells[0] != str(number):
            cause = "is neither 'value weight' nor 'number value weight' with numbers in order."
            advice = "Say what each column holds, as in --columns name,value,weight."
            raise table.error(row, f"{' '.join(row.cells)[:40]!r} {cause}", COLUMNS_KEY, advice)
    return {"value": 1, "weight": 2}


def _field(row: Row) -> re.Match[str] | None:
    return _PISINGER_FIELD.fullmatch(" ".join(row.cells)) if len(row.cells) < 3 else None


def pisinger_blocks(table: CellTable) -> list[CellTable]:
    """Pisinger's files hold many instances: a name, lines `n`, `c`, `z` and `time`, then items."""
    if not {"n", "c"} <= {field[1] for row in table.rows[:4] if (field := _field(row))}:
        return []
    starts = [n for n, row in enumerate(table.rows) if (field := _field(row)) and field[1] == "n"]
    ends = [*starts[1:], len(table.rows)]
    return [replace(table, rows=table.rows[a:b]) for a, b in zip(starts, ends, strict=True)]


def read_pisinger(block: CellTable) -> Items:
    fields = {field[1]: Row(row.line, [field[2]]) for row in block.rows if (field := _field(row))}
    if "c" not in fields or not _COUNT.fullmatch(fields["n"].cells[0]):
        raise block.error(block.rows[0], "an instance needs the lines 'n COUNT' and 'c CAPACITY'.")
    rows = [row for row in block.rows if not _field(row)]
    while rows and len(rows[-1].cells) == 1:  # These are dashes and the next instance's name.
        rows.pop()
    _check_rows(block, fields["n"], rows)
    stated = [f"The file states an optimum of {fields['z'].cells[0]}."] if "z" in fields else []
    return Items(
        amounts(block, rows, 1, "value"),
        amounts(block, rows, 2, "weight"),
        float(amounts(block, [fields["c"]], 0, "capacity")[0]),
        block.source,
        layout="Pisinger's blocks of number, value, weight",
        remarks=tuple(stated),
    )
