"""The plug-ins that a setup names in `record.statistics`."""

from collections.abc import Mapping
from typing import Any

from engine.core.encoding import Encoding
from engine.core.parameters import hyphenated
from engine.core.registry import Component, lookup
from engine.stages.roles import STATISTIC
from engine.support.errors import InputError

_KEY = "record.statistics"


def statistics_in(
    record: dict[str, Any], held: Mapping[str, Component], encoding: Encoding
) -> dict[str, Component]:
    """The components by key. The table is left with each name once, as it is registered."""
    found = {}
    for name in map(hyphenated, record["statistics"] or ()):
        key = f"{STATISTIC}.{name}"
        try:
            is_held = key in held and held[key].fits(encoding)
            found[key] = held[key] if is_held else lookup(STATISTIC, name, encoding)
        except InputError as error:
            raise InputError(f"{_KEY}: {str(error).partition(': ')[2]}", _KEY) from None
    record["statistics"] = tuple(each.name for each in found.values()) or None
    return found
