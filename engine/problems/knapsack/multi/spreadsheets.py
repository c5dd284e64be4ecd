"""Reads items from a table that has a column for each of several weights."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.problems.files import units
from engine.problems.files.columns import Columns, columns_option, find_columns
from engine.problems.files.headers import find_header, upright
from engine.problems.files.numbers import is_number
from engine.problems.files.roles import Affinity, ColumnRole
from engine.problems.files.summaries import without_summaries
from engine.problems.files.tables import CellTable, Row, clean_name
from engine.problems.knapsack.multi.items import (
    CAPACITIES_KEY,
    MAX_DIMENSIONS,
    MultiItems,
    size_flaw,
)
from engine.problems.knapsack.spreadsheets import (
    CAPACITY,
    NAME,
    ROLES,
    VALUE,
    WEIGHT,
    amounts,
    name_column,
)

OTHER_WEIGHT = "other weight"
"""In `columns`, this or a repeated "weight" names a further dimension."""
_ROLES = (NAME, VALUE)
_NUMBERED_WEIGHT = re.compile(r"(weight|w|resource|constraint|peso|gewicht)[\W_]*\d+", re.I)
_LIMIT = replace(
    CAPACITY,
    headers=(*CAPACITY.headers, "capacities"),
    loose_headers=(*CAPACITY.loose_headers, "available"),
)


def with_several_weights(
    table: CellTable, columns: Sequence[str], has_capacities: bool
) -> CellTable | None:
    """The table, transposed if need be, or None if nothing shows that it has several weights."""
    if len(_named_weights(columns)) > 1:
        return table
    plain = find_header(upright(table, ROLES), ROLES)
    if plain and _suits(CAPACITY, plain) >= Affinity.LOOSE and not has_capacities:
        return None
    if len(table.rows) <= MAX_DIMENSIONS + 10:  # A textbook has a row for each dimension.
        firsts = Row(0, [row.cells[0] for row in table.rows])
        if _suits(VALUE, firsts) > _suits(VALUE, find_header(table, _ROLES) or Row(0, [""])):
            table = table.transposed()
    header = find_header(table, _ROLES)
    if has_capacities or not header:
        return table if has_capacities else None
    numbered = sum(bool(_NUMBERED_WEIGHT.fullmatch(cell)) for cell in header.cells)
    is_numbered = numbered > 1 and not columns and _suits(WEIGHT, header) < Affinity.LOOSE
    return table if is_numbered or _capacity_row(table) else None


def _suits(role: ColumnRole, row: Row) -> Affinity:
    return max(map(role.affinity, row.cells[: MAX_DIMENSIONS + 10]))


def _named_weights(columns: Sequence[str]) -> list[int]:
    return [n for n, word in enumerate(columns) if word.casefold() in ("weight", OTHER_WEIGHT)]


def _capacity_row(table: CellTable) -> Row | None:
    """A row near either end that is called Capacity, and has several weights but no value."""
    header = find_header(table, _ROLES)
    value = [*map(VALUE.affinity, header.cells)].index(_suits(VALUE, header)) if header else 0
    for row in (*table.rows[:10], *table.rows[-5:]):
        label = _suits(_LIMIT, row)
        if not (row.is_data and label):
            continue
        if header and row.line < header.line and _suits(WEIGHT, header):
            continue  # Whatever stands above an ordinary knapsack's header is only a remark.
        is_short = header is not None and len(row.cells) < len(header.cells)
        if not is_number(row.cell(value)) and label >= Affinity.LOOSE:
            return row
        if is_short and label == Affinity.EXACT:
            return row
    return None


def read_several_weights(
    table: CellTable, columns: Sequence[str], capacities: Sequence[float] | None
) -> MultiItems:
    limits = _capacity_row(table)
    found = find_columns(
        replace(table, rows=[row for row in table.rows if row is not limits]), _ROLES, columns
    )
    places = _named_weights(columns) or _under_numbers(found, limits) or found.unused_with_numbers
    if not found.rows or not places:
        raise table.error(found.header, "there are no items with weights.")
    if flaw := size_flaw(len(found.rows), len(places)):
        raise table.error(None, flaw)
    headings = tuple(clean_name(found.heading(place)) for place in places)
    stated = _stated_capacities(found, limits, places) if limits and not capacities else capacities
    if not stated or len(stated) != len(places):
        raise _wrong_count(found, places, len(stated or ()))
    roles = {f"weight {number}": place for number, place in enumerate(places, 1)}
    found = replace(found, places={**found.places, **roles})
    found = replace(found, places=name_column(found) | dict(found.places))
    found = without_summaries(found, ["value", *roles], can_add_up=True)
    found.check_widths()
    doubts = () if columns else found.unused_number_notes("They have no capacity.")
    return MultiItems(
        amounts(table, found.rows, found.places["value"], "value"),
        np.column_stack([amounts(table, found.rows, place, "weight") for place in places]),
        np.array(stated, float),
        table.source,
        tuple(map(clean_name, found.texts("name"))) if "name" in found.places else (),
        headings,
        str(found),
        (*found.notes, *doubts),
    )


def _under_numbers(found: Columns, limits: Row | None) -> list[int]:
    """The columns in which the row of capacities has numbers, unless it left out empty cells."""
    places = [n for n, cell in enumerate(limits.cells if limits else ()) if is_number(cell)]
    return [] if found.places["value"] in places else places


def _stated_capacities(found: Columns, limits: Row, places: list[int]) -> list[float]:
    table, cells = found.table, list(filter(is_number, limits.cells))
    if set(places) <= set(_under_numbers(found, limits)):
        cells = [limits.cell(place) for place in places]
    for cell, place in zip(cells, places, strict=False):
        own = units.unit(found.heading(place), found.rows[0].cell(place))
        if units.disagree(own, units.unit("", cell)):
            cause = f"the capacity {cell} is not in the unit of column {place + 1}."
            raise table.error(limits, f"{cause} Write both in the same unit.")
    return [float(amounts(table, [Row(limits.line, [cell])], 0, "capacity")[0]) for cell in cells]


def _wrong_count(found: Columns, places: list[int], capacities: int) -> Exception:
    names = ", ".join(found.heading(place) or f"column {place + 1}" for place in places)[:200]
    given = f"there are {capacities} capacities" if capacities else "no capacities are given"
    cause = f"there are {len(places)} columns of weights ({names}), but {given}."
    advice = (
        f"Add a row called Capacity with a number under each, or give {CAPACITIES_KEY} "
        f"(--capacities in muga inspect). To choose the columns, "
        f"{columns_option('name,value,weight,-,weight')}."
    )
    return found.table.error(found.header, cause, CAPACITIES_KEY, advice)
