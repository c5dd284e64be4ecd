"""Reads a knapsack from a file, in whichever layout the content shows."""

from collections.abc import Sequence
from dataclasses import replace

from engine.problems.files.contents import opened
from engine.problems.files.kinds import chosen_instance
from engine.problems.files.tables import CellTable
from engine.problems.knapsack.counted import (
    find_counted,
    pisinger_blocks,
    read_counted,
    read_pisinger,
)
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.spreadsheets import read_spreadsheet
from engine.support.files import DataFile


def table_of(file: DataFile, instance: int, legacy: bool = False) -> tuple[CellTable, int]:
    """The rows of one knapsack of a file, counted from 1, and how many knapsacks it holds."""
    tables = opened(file, legacy).tables
    tables = pisinger_blocks(tables[0]) or tables
    chosen_instance(file.name, instance, len(tables), "knapsack")
    return tables[instance - 1], len(tables)


def read_items(
    file: DataFile,
    instance: int = 1,
    columns: Sequence[str] | None = None,
    has_capacity: bool = False,
    legacy: bool = False,
) -> Items:
    """The items of one knapsack in a file. `has_capacity` says that the user gave a capacity."""
    table, count = table_of(file, instance, legacy)
    is_block = pisinger_blocks(table)
    items = read_pisinger(table) if is_block else read_table(table, columns, has_capacity)
    notes = items.notes + chosen_instance(table.source, instance, count, "knapsack")
    return replace(items, instances=count, notes=notes)


def read_table(
    table: CellTable, columns: Sequence[str] | None = None, has_capacity: bool = False
) -> Items:
    if parts := find_counted(table, columns, has_capacity):
        return read_counted(table, parts, columns)
    return read_spreadsheet(table, columns)
