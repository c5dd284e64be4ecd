"""Rewrites a setup of an earlier format so that it keeps its meaning."""

from collections.abc import Mapping
from typing import Any

from engine.core.registry import OPERATOR_ROLES, components
from engine.plugins.components import Plugin
from engine.simulation.documents import FORMAT, NO_STOP_RULES, Document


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
    return result | {"format": FORMAT}
