"""A setup's tables as a file holds them, before their values are checked."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.core.registry import components
from engine.setups.choices import Choices, with_key
from engine.setups.tables import PLAIN_TABLES, TABLE_ORDER
from engine.stages.roles import ROLES
from engine.support.errors import InputError, suggestion

FORMAT = 2
LIMITS = ("generations", "evaluations", "seconds")
"""The stop rules that make up a run's budget."""
NO_STOP_RULES = {"evaluations": None, "optimum": False}
"""These values turn the default stop rules off."""
_KEEPING_CHOICES = ("format", "seed", "record", "stop", "choices", "plugins")
"""Changing any other key makes a setup's choices optional."""

Document = dict[str, Any]


def overridden(
    document: Mapping[str, Any],
    changes: Mapping[str, Any],
    defaults: Mapping[str, Any] | None = None,
) -> Document:
    """A copy in which the keys that `changes` names are set, and no others.

    A key is dotted, or a table of keys. None removes a key or a table, and turns a stop rule off.
    Naming another component drops the old one's parameters. `defaults` says which components are
    in place where the document names none. The document's choices were stated for its own problem
    and stages, so a change to those makes them optional.
    """
    result = {key: dict(v) if isinstance(v, Mapping) else v for key, v in document.items()}
    if isinstance(stop := changes.get("stop"), Mapping) and (not stop or _has_limit(stop)):
        result["stop"] = dict(NO_STOP_RULES)  # such a table is a complete list of the rules
    keys = dotted(changes)
    if "choices" in result and any(key.partition(".")[0] not in _KEEPING_CHOICES for key in keys):
        result["choices"] = Choices.of(result["choices"]).made_optional().document()
    for key in sorted(keys, key=lambda key: ("." in key, not key.endswith(".name"))):
        value = keys[key]
        table, _, name = key.partition(".")
        if table == "choices" and name:
            result[table] = with_key(result.get(table, ()), name, value)
            continue
        target = result.setdefault(table, {}) if name else result
        if not isinstance(target, dict):
            raise InputError(f"Cannot set {key}: {table} is not a table.", key)
        in_place = (defaults or {}).get(table, {}).get("name", value)
        if name == "name" and target.get("name", in_place) != value:
            target.clear()
        if table == "stop" and name:
            _set_stop_rule(target, name, value)
        elif value is None:
            target.pop(name or table, None)
        else:
            target[name or table] = value
    return result


def _has_limit(stop: Mapping[str, Any]) -> bool:
    return any(stop.get(rule) is not None and stop[rule] is not False for rule in LIMITS)


def _set_stop_rule(stop: dict[str, Any], rule: str, value: Any) -> None:
    """The first limit that the user gives takes the place of the default rules."""
    if _has_limit({rule: value}) and not any(limit in stop for limit in LIMITS):
        stop |= NO_STOP_RULES | stop
    stop[rule] = False if rule == "optimum" and value is None else value


def dotted(tables: Mapping[str, Any]) -> dict[str, Any]:
    """Tables within a table as dotted keys. TOML reads `population.size = 8` as such a table."""
    keys: dict[str, Any] = {}
    for name, table in tables.items():
        # A table may also be one value, such as the draws by number of `choices.1.cut`.
        is_value = name in ("choices", "plugins") or name.count(".") > 1
        if isinstance(table, Mapping) and not is_value:
            for key, value in table.items():
                keys.setdefault(f"{name}.{key}", value)
        else:
            keys[name] = table
    return keys


def check_format(document: Mapping[str, Any], newest: int) -> None:
    """Refuse a setup, study or lesson whose format this version cannot read."""
    known = range(1, newest + 1)
    if (given := document.get("format", newest)) not in known:
        hint = " Write it without quotes." if given in map(str, known) else ""
        raise InputError(
            f"format is {given!r:.60}, and this version of MuGA reads formats up to {newest}."
            + hint,
            "format",
        )


def check_outline(document: Mapping[str, Any]) -> None:
    check_format(document, FORMAT)
    known = ("format", "seed", "algorithm", "all_optima", *TABLE_ORDER, "choices", "plugins")
    for key, value in document.items():
        if key not in known:
            if {"problems", "algorithms", "experiments"} & document.keys():
                raise InputError("this is a study, not one setup. Give it to `muga study`.", key)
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
