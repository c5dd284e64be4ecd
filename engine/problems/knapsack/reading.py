"""Knapsack files, recognised by content."""

from collections.abc import Sequence
from dataclasses import replace

from engine.core.errors import InputError
from engine.core.files import DataFile
from engine.problems.files.tables import Table, opened
from engine.problems.knapsack.counted import (
    is_counted,
    pisinger_blocks,
    read_counted,
    read_pisinger,
)
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.spreadsheets import read_spreadsheet


def table_of(file: DataFile, instance: int) -> tuple[Table, int]:
    """The rows of one knapsack of a file, counted from 1, and how many knapsacks it holds."""
    tables = opened(file).tables
    tables = pisinger_blocks(tables[0]) or tables
    if instance > len(tables):
        held = "one knapsack" if len(tables) == 1 else f"knapsacks 1 to {len(tables)}"
        raise InputError(f"{file.name}: holds {held}, not {instance}.", "problem.instance")
    return tables[instance - 1], len(tables)


def read_items(file: DataFile, instance: int = 1, columns: Sequence[str] | None = None) -> Items:
    """The capacity is None if the file gives none."""
    table, count = table_of(file, instance)
    items = read_pisinger(table) if pisinger_blocks(table) else read_table(table, columns)
    return replace(items, instances=count)


def read_table(table: Table, columns: Sequence[str] | None = None) -> Items:
    reader = read_counted if is_counted(table, columns) else read_spreadsheet
    return reader(table, columns)
