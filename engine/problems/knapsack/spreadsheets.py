"""Reads items from a table that has a column for each property, as people keep them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.compiler.structs import Floats
from engine.problems.files import units
from engine.problems.files.columns import Columns, find_columns, roles_in_order, split_columns
from engine.problems.files.headers import upright
from engine.problems.files.numbers import is_number
from engine.problems.files.roles import Affinity, ColumnRole
from engine.problems.files.summaries import without_summaries
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, Row, clean_name
from engine.problems.knapsack.items import MAX_NUMBER, Items
from engine.support.limits import MAX_LENGTH

NAME = ColumnRole(
    "name",
    ("name", "item name", "product name", "nome", "nombre", "nom"),
    ("item", "product", "object", "article", "label", "description", "title", "produto", "artikel"),
    required=False,
)
VALUE = ColumnRole(
    "value",
    ("value", "profit", "valor", "valores", "valeur", "valore", "wert", "lucro"),
    ("price", "benefit", "worth", "utility", "gain", "beneficio", "val", "v", "p"),
)
WEIGHT = ColumnRole(
    "weight", ("weight", "peso", "poids", "gewicht"), ("mass", "massa", "wt", "w", "kg", "size")
)
CAPACITY = ColumnRole(
    "capacity",
    (
        *(f"{word} capacity".strip() for word in ("", "knapsack", "bag", "weight", "total", "max")),
        *("maximum capacity", "max weight", "maximum weight", "weight limit"),
        *("capacidade", "capacidad", "capacite", "kapazitat"),
    ),
    ("knapsack size", "limit", "cap"),
    required=False,
)
ROLES = (NAME, VALUE, WEIGHT, CAPACITY)
AMOUNTS = ("value", "weight")


def amounts(table: CellTable, rows: Sequence[Row], column: int, what: str) -> Floats:
    """A column of values, weights or capacities."""
    if len(rows) > MAX_LENGTH:
        raise table.error(None, f"has {len(rows):,} items, and the limit is {MAX_LENGTH:,}.")
    numbers = table.numbers(rows, column, what)
    for bad, cause in ((numbers < 0, "is negative"), (numbers > MAX_NUMBER, "is too large")):
        if bad.any():
            row = rows[int(bad.argmax())]
            accepted = "It must be from 0 to 10^15."
            raise table.error(row, f"the {what} {row.cell(column)[:40]} {cause}. {accepted}")
    return numbers


def read_spreadsheet(table: CellTable, given: Sequence[str] | None) -> Items:
    table = upright(table, ROLES)
    columns, capacities = _without_capacities(find_columns(table, ROLES, given))
    if not columns.rows:
        raise table.error(columns.header, "there are no items.")
    if not table.legacy:
        _check_units(columns, capacities)
    places = name_column(columns) | dict(columns.places)
    all_rows = columns.rows
    columns = without_summaries(replace(columns, places=places), AMOUNTS, can_add_up=True)
    if len(columns.rows) < len(all_rows):  # A row of totals may also sum up the capacity column.
        summaries = {row.line for row in all_rows} - {row.line for row in columns.rows}
        capacities = [row for row in capacities if row.line not in summaries]
    columns.check_widths()
    values, weights = (amounts(table, columns.rows, places[role], role) for role in AMOUNTS)
    names = tuple(map(clean_name, columns.texts("name"))) if "name" in places else ()
    unused = ", ".join(filter(None, map(columns.heading, columns.unused)))
    doubts = columns.unused_number_notes(
        "Each row is one item, which is taken once or not at all. If other columns have limits "
        "too, give all the limits as problem.capacities."
    )
    return Items(
        values,
        weights,
        _one_capacity(table, capacities),
        table.source,
        names,
        layout=str(columns),
        columns=roles_in_order(places),
        notes=columns.notes + (() if split_columns(given) else doubts),
        remarks=(f"Columns not used: {unused}.",) if unused else (),
    )


def _without_capacities(columns: Columns) -> tuple[Columns, list[Row]]:
    """The rows of items, and a row of two cells for each capacity: its number and its label."""
    outer = (*columns.above, *columns.rows[:3], *columns.rows[-5:])
    stated = {row.line: cells for row in outer if (cells := _stated_capacity(row, columns.table))}
    capacities = [Row(line, cells) for line, cells in stated.items()]
    rows = [row for row in columns.rows if row.line not in stated]
    if (place := columns.places.get("capacity")) is not None:
        label = columns.heading(place)
        capacities += [Row(row.line, [row.cell(place), label]) for row in rows if row.cell(place)]
        rows = [row for row in rows if any(row.cells[:place] + row.cells[place + 1 :])]
    return replace(columns, rows=rows), capacities


def _stated_capacity(row: Row, table: CellTable) -> list[str]:
    """The number and the label in a row such as "Capacity: 50", however its cells are split."""
    parts = re.fullmatch(
        r"\s*(\D{1,40}?)[\s:=]+(-?\d\S*(?: \D+)?)", " ".join(filter(None, row.cells))[:200]
    )
    if not parts or not is_number(parts[2]):
        return []
    label = parts[1] if table.legacy else units.LAST_WORD_UNIT.sub("", parts[1])
    return [parts[2], parts[1]] if CAPACITY.affinity(label) == Affinity.EXACT else []


def _check_units(columns: Columns, capacities: list[Row]) -> None:
    in_own_column = units.mass_in_own_column(columns)
    of_weights = units.column_unit(columns, "weight") or in_own_column
    for row in capacities[:SAMPLE_ROWS]:
        number, label = row.cells
        if units.disagree(of_weights, of_capacity := units.unit(label, number)):
            cause = (
                f"the capacity is in {of_capacity or 'plain numbers'} and the weights in "
                f"{of_weights or 'plain numbers'}. Write both in the same unit."
            )
            raise columns.table.error(row, cause)


def _one_capacity(table: CellTable, rows: list[Row]) -> float | None:
    if not rows:
        return None
    capacities = amounts(table, rows, 0, "capacity")
    if (differing := capacities != capacities[0]).any():
        other = rows[int(differing.argmax())]
        cause = f"the capacity is {other.cells[0]}, but line {rows[0].line} has {rows[0].cells[0]}."
        raise table.error(other, f"{cause} A knapsack has one capacity.")
    return float(capacities[0])


def name_column(columns: Columns) -> dict[str, int]:
    """Offers the first column for the names, if it has no role and holds words or identifiers."""
    if not columns.header or 0 in columns.places.values():
        return {}
    wordy = not all(is_number(row.cells[0]) for row in columns.rows[:100])
    return {"name": 0} if wordy or columns.header.cells[0].casefold() == "id" else {}
