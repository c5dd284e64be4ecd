"""The recommended setup for each encoding."""

import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

import resources
from engine.core.encodings.base import Encoding
from engine.core.registry import OPERATOR_ROLES


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads((resources.FOLDER / "defaults.toml").read_text("utf-8"))


def recommended(encoding: Encoding, document: Mapping[str, Any]) -> dict[str, Any]:
    """The tables that stand in for what `document` leaves out.

    Whoever names an operator is building an algorithm of their own, and gets no extinctions or
    reuse of fitness that they did not ask for.
    """
    tables = {**_defaults()["all"], **_defaults()[encoding.name]}
    if any("name" in document.get(role, {}) for role in OPERATOR_ROLES):
        tables |= {"extinction": {"name": "none"}, "evaluation": {}}
    if document.get("population", {}).get("kind") == "simple":
        tables["rescaling"] = {"name": "none"}
        tables["population"] = {**tables.get("population", {}), "radius": 0.0}
    return tables
