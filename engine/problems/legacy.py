"""Keeps a run that version 0.1 saved on the problem that it was solving.

That version misread some files and formulas. A saved run holds the file or the formula and reads
it again on opening, so today's reading would not match the run's genotypes and fitness values.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from engine.core.parameters import Param, resolve
from engine.core.registry import components
from engine.support.errors import InputError
from engine.support.files import DataFile

Legacy = Annotated[
    str | None,
    Param(
        "For a run saved by MuGA 0.1: the checksum of a file or formula to read as it did.",
        hidden=True,
    ),
]
LEGACY_NOTE = (
    "This run was saved by MuGA 0.1, which read its file or formula differently, and it keeps that "
    "reading. To use today's, start a new run from the file or the formula."
)


def is_legacy(legacy: str | None, source: DataFile | str | None) -> bool:
    """The checksum keeps the old reading from passing on to another file or an edited formula."""
    return legacy is not None and source is not None and legacy == _checksum(source)


def _checksum(source: DataFile | str) -> str:
    content = source.encode(errors="replace") if isinstance(source, str) else source.content
    return hashlib.sha256(content).hexdigest()[:16]


def as_saved(table: Mapping[str, Any]) -> dict[str, Any]:
    """The problem table of a run saved by version 0.1, with `legacy` set if that matters."""
    component = components("problem").get(table["name"])
    source = table.get("file") or table.get("expression")
    if component is None or source is None or "legacy" not in component.parameters:
        return dict(table)
    checksum = _checksum(source)

    def numbers_read(legacy: str | None) -> list[Any]:
        given = {key: value for key, value in table.items() if key in component.parameters}
        given["legacy"] = legacy
        problem = component.function(**resolve(component.parameters, given, "problem", Path()))
        return list(problem.numbers_read)

    try:
        is_same = all(map(np.array_equal, numbers_read(None), numbers_read(checksum)))
    except InputError:
        is_same = False
    return dict(table) if is_same else {**table, "legacy": checksum}
