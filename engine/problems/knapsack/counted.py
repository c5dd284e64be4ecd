"""The benchmark layouts, which announce how many items follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from engine.problems.files.columns import (
    COLUMNS_KEY,
    find_columns,
    find_header,
    roles_in_order,
    split_columns,
)
from engine.problems.files.numbers import is_number
from engine.problems.files.tables import SPACES, Row, Table
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.spreadsheets import ROLES, amounts

_COUNT = re.compile(r"[0-9]{1,18}(\.0*)?")
_PISINGER_FIELD = re.compile(r"(n|c|z|time)\s+(\S+)")


def _split_at_spaces(row: Row) -> Row:
    """A file with tabs between an item's numbers may still have a space in its first line."""
    cells = " ".join(row.cells).split()
    return (
        Row(row.line, cells) if len(cells) != len(row.cells) and all(map(is_number, cells)) else row
    )


def _numeric_rows(table: Table) -> list[Row]:
    """The rows from the first that starts with a number, without comments."""
    rows = table.rows
    if table.delimiter != SPACES:
        rows = list(map(_split_at_spaces, rows))
    start = next((place for place, row in enumerate(rows) if is_number(row.cells[0])), len(rows))
    return [row for row in rows[start:] if not row.cells[0].startswith(("#", "//"))]


def is_counted(table: Table, columns: Sequence[str] | None) -> bool:
    """Whether the first numbers are `n` or `n capacity` rather than an item."""
    top = replace(table, rows=table.rows[:50])
    rows, header = _numeric_rows(top), find_header(top, ROLES)
    if not rows or (header and header.line < rows[0].line):
        return False
    first = rows[0].cells
    if len(first) > 2 or not _COUNT.fullmatch(first[0]):
        return False
    if not is_number(first[-1]) and (header or table.delimiter != SPACES):  # a title
        return False
    if any(sum(map(is_number, row.cells)) > 1 for row in top.rows if row.line < rows[0].line):
        return False
    if len(first) == 1:
        return True
    # Two numbers may as well be the first item of a table that has no header.
    titled = table.rows[0].line < rows[0].line
    if split_columns(columns) or (titled and table.delimiter != SPACES):
        count = _count(rows[0])
        return (
            table.delimiter == SPACES and len(_item_rows(_numeric_rows(table)[1:], count)) == count
        )
    return True


def _count(row: Row) -> int:
    return int(row.cells[0].partition(".")[0])


def _item_rows(rows: list[Row], count: int) -> list[Row]:
    """Without a last line of zeros and ones, which some files add to show an optimal selection."""
    last = rows[-1].cells if rows else []
    could_be_item = len(last) in (2, 3) and len(rows) <= count
    shows_selection = len(last) == count and set(last) <= {"0", "1"} and not could_be_item
    return rows[:-1] if shows_selection else rows


def read_counted(table: Table, columns: Sequence[str] | None) -> Items:
    """`n capacity` on one line or two and then the items, or `n`, the items and the capacity."""
    head, *rows = _numeric_rows(table)
    count, capacity_row = _count(head), None
    if len(head.cells) == 2:
        capacity_row, layout = Row(head.line, head.cells[1:]), "n and capacity, then {}"
    elif rows and len(rows[0].cells) == 1:
        capacity_row, layout = rows.pop(0), "n, capacity, then {}"
    elif rows and len(rows[-1].cells) == 1:
        capacity_row, layout = rows.pop(), "n, then {}, then capacity"
    else:
        layout = "n, then {}"
    if rows and (header := find_header(replace(table, rows=rows[:1]), ROLES)):
        columns, rows = columns or header.cells, rows[1:]
    rows = _item_rows(rows, count)
    _check_rows(table, head, count, rows)
    places = _places(replace(table, rows=rows), columns)
    value, weight, name = places["value"], places["weight"], places.get("name")
    return Items(
        amounts(table, rows, value, "value"),
        amounts(table, rows, weight, "weight"),
        float(amounts(table, [capacity_row], 0, "capacity")[0]) if capacity_row else None,
        table.source,
        () if name is None else tuple(row.cells[name] for row in rows),
        layout.format(f"rows with the value in column {value + 1} and the weight in {weight + 1}"),
        roles_in_order(places),
    )


def _check_rows(table: Table, head: Row, count: int, rows: list[Row]) -> None:
    widths = [len(row.cells) for row in rows]
    width = max(2, max(dict.fromkeys(widths[:9]), key=widths.count, default=2))
    for row in rows:
        if len(row.cells) != width:
            shown = " ".join(row.cells)[:40]
            raise table.error(row, f"{shown!r} is not an item: an item has {width} numbers.")
    if len(rows) != count:
        cause = f"announces {count:,} items, but the file has {len(rows):,}."
        if len(head.cells) == width:
            cause += " If this line is an item, the file has no header."
            advice = "Then say what each column holds, as in --columns value,weight."
            raise table.error(head, cause, COLUMNS_KEY, advice)
        raise table.error(head, cause)
    if not rows:
        raise table.error(head, "there are no items.")


def _places(table: Table, columns: Sequence[str] | None) -> Mapping[str, int]:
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


def pisinger_blocks(table: Table) -> list[Table]:
    """Pisinger's files hold many instances: a name, lines `n`, `c`, `z` and `time`, then items."""
    if not {"n", "c"} <= {field[1] for row in table.rows[:4] if (field := _field(row))}:
        return []
    starts = [n for n, row in enumerate(table.rows) if (field := _field(row)) and field[1] == "n"]
    ends = [*starts[1:], len(table.rows)]
    return [replace(table, rows=table.rows[a:b]) for a, b in zip(starts, ends, strict=True)]


def read_pisinger(block: Table) -> Items:
    fields = {field[1]: Row(row.line, [field[2]]) for row in block.rows if (field := _field(row))}
    if "c" not in fields or not _COUNT.fullmatch(fields["n"].cells[0]):
        raise block.error(block.rows[0], "an instance needs the lines 'n COUNT' and 'c CAPACITY'.")
    rows = [row for row in block.rows if not _field(row)]
    while rows and len(rows[-1].cells) == 1:  # the rule, and the next instance's name
        rows.pop()
    _check_rows(block, fields["n"], _count(fields["n"]), rows)
    stated = [f"The file states an optimum of {fields['z'].cells[0]}."] if "z" in fields else []
    return Items(
        amounts(block, rows, 1, "value"),
        amounts(block, rows, 2, "weight"),
        float(amounts(block, [fields["c"]], 0, "capacity")[0]),
        block.source,
        layout="Pisinger's blocks of number, value, weight",
        notes=tuple(stated),
    )
