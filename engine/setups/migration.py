"""Rewrites earlier formats and keys of a setup so that they keep their meaning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.core.parameters import Parameter
from engine.core.registry import components
from engine.plugins.components import Plugin
from engine.setups.documents import FORMAT, NO_STOP_RULES, Document, dotted
from engine.stages.roles import OPERATOR_ROLES

_TOUR_REPAIRS = {"2-opt": "two-opt", "3-opt": "three-opt", "none": "none"}
_REPAIR = Parameter(type=str, choices=tuple(_TOUR_REPAIRS))


def migrated(document: Mapping[str, Any]) -> Document:
    """In format 1, naming one thing changed the defaults of others. This spells those out."""
    result = dict(document)
    if document.get("format") != 1:
        return result

    def fill(table: str, values: Mapping[str, Any]) -> None:
        if isinstance(given := result.get(table, {}), Mapping):
            result[table] = {**values, **given}

    def value(table: str, key: str) -> Any:
        given = document.get(table)
        return given.get(key) if isinstance(given, Mapping) else None

    for role in (role for role in OPERATOR_ROLES if value(role, "name")):
        component = components(role).get(str(value(role, "name")))
        if component and not isinstance(component, Plugin):
            fill(role, {key: each.default for key, each in component.parameters.items()})
        fill("extinction", {"name": "none"})
        fill("evaluation", {"reuse": "untouched"})
    if value("population", "kind") == "simple":
        fill("rescaling", {"name": "none"})
    if "stop" in document:
        fill("stop", NO_STOP_RULES)
    if value("problem", "name") == "tsp":
        fill("problem", {"repair": "2-opt"})
        if "stop" not in document:
            fill("stop", {"evaluations": 100_000, "optimum": True})
    return result | {"format": FORMAT}


def with_tour_repair(changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """A salesman's `problem.repair` as the local search that it names, which is not counted."""
    if "problem.repair" not in (keys := dotted(changes)):
        return changes
    search = _TOUR_REPAIRS[_REPAIR.check(keys.pop("problem.repair"), "problem.repair", Path())]
    uncounted = {} if search == "none" else {"local_search.counted": False}
    whole = {"stop": changes["stop"]} if "stop" in changes else {}
    if any(key.startswith("local_search.") for key in keys):
        return keys | whole
    return keys | whole | {"local_search.name": search, **uncounted}
