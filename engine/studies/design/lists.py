"""The lists of values in a study file: sweeps, and problems that stand for several."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from engine.core.registry import components
from engine.setups.documents import Document
from engine.studies.design.study import MAX_SETUPS, value_text
from engine.support.errors import InputError

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


class ProblemEntry(NamedTuple):
    suite: str
    """The label of the table in the file, which may list values and so give several problems."""
    keys: Document


def listed_values(where: str, given: Any) -> list[Any]:
    """Returns the values of a list, or the whole numbers of a text such as "1-5, 8"."""
    values = _whole_numbers(where, given) if isinstance(given, str) else given
    plain = isinstance(values, list | tuple) and all(
        isinstance(value, int | float | str) for value in values
    )
    if not plain or not values:
        raise InputError(
            f"{where} must be a list of numbers or words, as in [1, 2, 4], or a range such as "
            '"1-24".'
        )
    if len(set(values)) < len(values):
        raise InputError(f"{where} lists a value twice.")
    return list(values)


def _whole_numbers(where: str, text: str) -> list[int] | None:
    numbers: list[int] = []
    for part in text.split(","):
        if not (found := _RANGE.fullmatch(part)):
            return None
        if not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise InputError(f"{where}: the range {part.strip()} must rise.")
        _check_count(where, len(numbers) + len(span))
        numbers += span
    return numbers


def problems_of(where: str, label: str, keys: Document) -> dict[str, ProblemEntry]:
    """Returns a problem for each combination of the values that a table lists, by label."""
    component = components("problem").get(str(keys["name"]))
    parameters = component.parameters if component else {}
    lists = {
        key: listed_values(f"{where}.{key}", value)
        for key, value in keys.items()
        if key in parameters and _is_listed(value, parameters[key].type)
    }
    _check_count(where, math.prod(map(len, lists.values())))
    chosen = (dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values()))
    return {_label(label, each): ProblemEntry(label, keys | each) for each in chosen}


def _is_listed(value: Any, kind: type) -> bool:
    if isinstance(value, str):
        return kind is int and bool(_RANGE.match(value)) and not value.strip().isdigit()
    return isinstance(value, list | tuple) and kind is not list


def _label(label: str, chosen: Mapping[str, Any]) -> str:
    """A word needs no key to explain it, but a number does."""
    words = (v if isinstance(v, str) else f"{key} {value_text(v)}" for key, v in chosen.items())
    return f"{label} ({', '.join(words)})" if chosen else label


def _check_count(where: str, count: int) -> None:
    if count > MAX_SETUPS:
        raise InputError(f"{where} lists {count:,} values, and the limit is {MAX_SETUPS:,} setups.")
