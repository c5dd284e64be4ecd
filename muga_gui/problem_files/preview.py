"""Reads a problem file for the dialog. This code uses no Qt, and runs on a thread of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.problems.files.columns import COLUMNS_KEY, split_columns
from engine.problems.files.contents import opened
from engine.problems.files.kinds import Facts, inspect_file, kind_of
from engine.problems.files.tables import SPACES, CellTable, Row
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.multi.reading import blocks_in
from engine.problems.knapsack.multi.spreadsheets import with_several_weights
from engine.problems.knapsack.reading import read_items, table_of
from engine.problems.regression.reading import possible_targets
from engine.support.errors import InputError
from engine.support.files import DataFile


@dataclass
class Preview:
    """Everything that could be read from a file, up to the error if there is one."""

    file: DataFile | None = None
    kind: str = ""
    table: CellTable | None = None
    """The file's cells."""
    instances: int = 1
    items: Items | None = None
    facts: Facts = field(default_factory=dict)
    """The facts about the problem, unless it is a knapsack with one weight for each item."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what the reader assumed or left out."""
    has_several_weights: bool = False
    targets: list[str] = field(default_factory=list)
    """The columns that a formula could predict, whatever else the table may be."""
    error: InputError | None = None


def preview(source: Path | DataFile, options: Mapping[str, Any], has_capacity: bool) -> Preview:
    """Reads the file without solving it.

    `options` may hold `instance`, `columns`, `capacities` and `target`. `has_capacity` says that
    the user has typed a capacity.
    """
    found = Preview()
    columns = options.get("columns")
    try:
        found.file = file = DataFile.read(source) if isinstance(source, Path) else source
        found.table = opened(file).tables[0]
        found.targets = possible_targets(found.table)
        found.kind = kind_of(file, columns, options.keys() & {"target"})
        instance = options.get("instance", 1)
        if found.kind == "knapsack" and not _has_several_weights(found, instance, columns):
            # Its items are worth showing before it has a capacity.
            found.table, found.instances = table_of(file, instance)
            found.items = items = read_items(file, instance, columns, has_capacity)
            found.notes = [*items.notes, *items.remarks]
        else:
            found.facts = inspect_file(file, options, solve=False)[1]
            found.notes, found.instances = found.facts.pop("notes"), found.facts.pop("instances", 1)
            # The lines of a fixed format are not cells.
            is_format = not columns and not any(COLUMNS_KEY in note for note in found.notes)
            if found.table.delimiter == SPACES and is_format and "target" not in found.facts:
                found.targets = []
                lines = [Row(row.line, [" ".join(row.cells)]) for row in found.table.rows]
                found.table = replace(found.table, rows=lines)
    except InputError as error:
        found.error = error.with_traceback(None)
    return found


def _has_several_weights(found: Preview, instance: int, columns: Sequence[str] | None) -> bool:
    assert found.file
    tables, words = opened(found.file).tables, split_columns(columns)
    found.table = table = tables[min(instance, len(tables)) - 1]
    found.instances = len(tables)
    is_benchmark = not words and blocks_in(table)
    found.has_several_weights = bool(is_benchmark or with_several_weights(table, words, False))
    return found.has_several_weights
