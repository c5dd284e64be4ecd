"""Reads a problem file for the dialog. This code uses no Qt, and runs on a thread of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.problems.files.contents import opened
from engine.problems.files.kinds import Facts, inspect_file, kind_of
from engine.problems.files.tables import SPACES, CellTable, Row
from engine.problems.knapsack.items import Items
from engine.problems.knapsack.reading import read_items, table_of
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
    """The facts about the problem, unless it is a knapsack."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what the reader assumed or left out."""
    error: InputError | None = None


def preview(source: Path | DataFile, options: Mapping[str, Any], has_capacity: bool) -> Preview:
    """Reads the file without solving it. `options` may hold `instance` and `columns`.

    `has_capacity` says that the user has typed a capacity.
    """
    found = Preview()
    columns = options.get("columns")
    try:
        found.file = file = DataFile.read(source) if isinstance(source, Path) else source
        found.table = opened(file).tables[0]
        found.kind = kind_of(file, columns)
        if found.kind == "knapsack":  # Its items are worth showing before it has a capacity.
            instance = options.get("instance", 1)
            found.table, found.instances = table_of(file, instance)
            found.items = items = read_items(file, instance, columns, has_capacity)
            found.notes = [*items.notes, *items.remarks]
        else:
            found.facts = inspect_file(file, {"columns": columns}, solve=False)[1]
            found.notes = found.facts.pop("notes")
            is_format = not columns and not found.notes  # The lines of such a format are not cells.
            if found.table.delimiter == SPACES and is_format:
                lines = [Row(row.line, [" ".join(row.cells)]) for row in found.table.rows]
                found.table = replace(found.table, rows=lines)
    except InputError as error:
        found.error = error.with_traceback(None)
    return found
