"""Reads a knapsack from a file if its items have several weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.problems.files.contents import opened
from engine.problems.files.headers import find_header
from engine.problems.files.kinds import chosen_instance
from engine.problems.files.tables import CellTable
from engine.problems.knapsack.counted import find_counted, pisinger_blocks
from engine.problems.knapsack.multi.items import CAPACITIES_KEY, MultiItems
from engine.problems.knapsack.multi.or_library import Blocks, find_blocks, read_block
from engine.problems.knapsack.multi.spreadsheets import read_several_weights, with_several_weights
from engine.problems.knapsack.spreadsheets import ROLES
from engine.support.errors import InputError
from engine.support.files import DataFile


def blocks_in(table: CellTable) -> Blocks | None:
    """The table's knapsacks in the OR-Library's layouts, unless it reads as a plain one."""
    blocks = None if pisinger_blocks(table) else find_blocks(table)
    if blocks is None or len(blocks.found) > 1:
        return blocks
    plain = find_counted(table, None, has_capacity=False)
    return None if find_header(table, ROLES) or (plain and plain.adds_up) else blocks


def read_multi(
    file: DataFile, instance: int, columns: Sequence[str], capacities: Sequence[float] | None
) -> MultiItems | None:
    """The items, or None if the file holds an ordinary knapsack."""
    tables = opened(file).tables
    if not columns and (blocks := blocks_in(tables[0])):
        return with_capacities(read_block(tables[0], blocks, instance), capacities)
    sheet = tables[min(instance, len(tables)) - 1]
    if pisinger_blocks(sheet) or not (
        table := with_several_weights(sheet, columns, bool(capacities))
    ):
        return None
    notes = chosen_instance(file.name, instance, len(tables), "knapsack")
    items = read_several_weights(table, columns, capacities)
    return replace(items, instances=len(tables), notes=(*items.notes, *notes))


def with_capacities(items: MultiItems, capacities: Sequence[float] | None) -> MultiItems:
    """The items with the user's capacities, if any, in place of their own."""
    if not capacities:
        return items
    if len(capacities) != len(items.capacities):
        cause = f"one number for each of {len(items.capacities)} dimensions, not {len(capacities)}"
        raise InputError(f"{CAPACITIES_KEY} needs {cause}.", CAPACITIES_KEY)
    return replace(items, capacities=np.array(capacities, float), stated_optimum=0.0)
