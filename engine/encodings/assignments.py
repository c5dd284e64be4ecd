"""Reads values that are typed by name, as in `depth=3 kind=a` or `{"depth": 3, "kind": "a"}`."""

import re
from collections.abc import Iterator

from engine.encodings.variable_kinds import unquoted
from engine.support.errors import InputError

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(){}=:]|[^][(){}=:,;\s]+""")
_OPENING, _CLOSING, _SIGNS = set("([{"), set(")]}"), ("=", ":")


def assignments(text: str) -> tuple[list[str], dict[str, str]]:
    """The values that have no name, and the others by name. Each is as it was typed."""
    words = list(_words(text))
    if len(words) == 1 and words[0][0] in _OPENING:
        words = list(_words(words[0][1:-1]))
    in_order, by_name, place = [], {}, 0
    while place < len(words):
        word, sign, value = [*words[place : place + 3], "", ""][:3]
        if sign not in _SIGNS:
            in_order.append(word)
            place += 1
            continue
        name = unquoted(word)
        if name in by_name:
            raise InputError(f"{name:.60} is given twice.")
        if not value or words[place + 3 : place + 4] in (["="], [":"]):
            raise InputError(f"{name:.60} has no value.")
        by_name[name] = value
        place += 3
    return in_order, by_name


def _words(text: str) -> Iterator[str]:
    """Whatever stands between a pair of quotes or brackets is one word."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if depth == 0:
            start = token.start()
        depth = max(0, depth + (token[0] in _OPENING) - (token[0] in _CLOSING))
        if depth == 0:
            yield text[start : token.end()]
    if depth:
        raise InputError("a bracket is not closed.")
