"""A setup's tables as a file holds them, before their values are checked."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.core.errors import InputError, suggestion
from engine.core.registry import ROLES, components
from engine.simulation.tables import PLAIN_TABLES, TABLE_ORDER

FORMAT = 1

Document = dict[str, Any]


def overridden(document: Mapping[str, Any], changes: Mapping[str, Any]) -> Document:
    """A copy with dotted keys set. None removes a key, and a whole table replaces that table.

    Naming another component drops the old one's parameters, whatever the order of the changes.
    """
    result = {key: dict(v) if isinstance(v, Mapping) else v for key, v in document.items()}
    for key in sorted(changes, key=lambda key: ("." in key, not key.endswith(".name"))):
        value = changes[key]
        table, _, name = key.partition(".")
        target = result.setdefault(table, {}) if name else result
        if not isinstance(target, dict):
            raise InputError(f"Cannot set {key}: {table} is not a table.", key)
        if name == "name" and target.get("name", value) != value:
            target.clear()
        if value is None:
            target.pop(name or table, None)
        else:
            target[name or table] = dict(value) if isinstance(value, Mapping) else value
    return result


def check_format(document: Mapping[str, Any], readable: int) -> None:
    """For setups, studies and lessons."""
    if (given := document.get("format", readable)) != readable:
        hint = " Write it without quotes." if given == str(readable) else ""
        raise InputError(
            f"format is {given!r:.60}, and this version of MuGA reads format {readable}.{hint}",
            "format",
        )


def check_outline(document: Mapping[str, Any]) -> None:
    check_format(document, FORMAT)
    known = ("format", "seed", *TABLE_ORDER, "plugins")
    for key, value in document.items():
        if key not in known:
            homes = [f"{table}.{key}" for table, keys in PLAIN_TABLES.items() if key in keys]
            hint = f"Did you mean '{homes[0]}'?" if homes else suggestion(key, known)
            raise InputError(f"Unknown key {key!s:.80}. {hint}", key)
        if key in TABLE_ORDER and not isinstance(value, Mapping):
            example = f', as in {key}.name = "{value}"' if key in ROLES else ""
            raise InputError(f"{key} must be a table of keys{example}.", key)
    if "name" not in document.get("problem", {}):
        names = ", ".join(components("problem"))
        raise InputError(f"problem.name is missing. Accepted: {names}.", "problem.name")


def path_from(folder: Path | None, path: Path) -> str:
    if folder is None or folder.anchor != path.anchor:
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()
