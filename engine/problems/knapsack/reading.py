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


def read_items(file: DataFile, instance: int = 1, columns: Sequence[str] | None = None) -> Items:
    """One knapsack of a file, counted from 1. Its capacity is None if the file gives none."""
    tables = opened(file).tables
    blocks = pisinger_blocks(tables[0])
    count = len(blocks or tables)
    if instance > count:
        held = "one knapsack" if count == 1 else f"knapsacks 1 to {count}"
        raise InputError(f"{file.name}: holds {held}, not {instance}.", "problem.instance")
    if blocks:
        items = read_pisinger(blocks[instance - 1])
    else:
        items = read_table(tables[instance - 1], columns)
    return replace(items, instances=count)


def read_table(table: Table, columns: Sequence[str] | None = None) -> Items:
    reader = read_counted if is_counted(table, columns) else read_spreadsheet
    return reader(table, columns)
