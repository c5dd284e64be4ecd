"""Reads and checks the functions, terminals and constants that a user gives for trees."""

import inspect
import keyword
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from engine.encodings.trees.nodes import LARGEST, MAX_ARITY
from engine.encodings.trees.tree import SIGNS
from engine.support.errors import InputError

Declared = tuple[Callable[..., Any] | None, int]
Meaning = Callable[..., Any] | int | Declared
"""A function of a tree: a Python function, its number of arguments, or both."""


def is_name(name: object) -> bool:
    """Whether Python reads it as this very name, as the text of a tree needs."""
    if not isinstance(name, str) or keyword.iskeyword(name):
        return False
    return name.isidentifier() and unicodedata.normalize("NFKC", name) == name


def functions_of(
    given: Mapping[str, Meaning] | Sequence[Callable[..., Any]],
) -> dict[str, Declared]:
    if not isinstance(given, Mapping | list | tuple) or not given:
        raise InputError('Trees need functions, as in {"+": operator.add, "sin": math.sin}.')
    if not isinstance(given, Mapping):
        if len(named := {getattr(each, "__name__", ""): each for each in given}) < len(given):
            raise InputError("Two functions of the trees have one name. Name them in a dict.")
        given = named
    return {name: _declared(name, meaning) for name, meaning in given.items()}


def _declared(name: str, meaning: Meaning) -> Declared:
    if not (is_name(name) or name in SIGNS):
        raise InputError(
            f"{name!r:.40} cannot name a function of a tree. Use a Python name that is no "
            f"keyword, such as AND or if_else, or one of {' '.join(SIGNS)}."
        )
    if isinstance(meaning, tuple) and len(meaning) == 2:
        function, arity = meaning
    elif callable(meaning):
        function, arity = meaning, _arguments_of(meaning)
    else:
        function, arity = None, meaning if isinstance(meaning, int) else 0
    if not isinstance(arity, int) or not 1 <= arity <= MAX_ARITY:
        raise InputError(
            f"A function of a tree takes 1 to {MAX_ARITY} arguments. Say how many {name} takes, "
            f'as in "{name}": (function, 2). One that takes none is a terminal.'
        )
    if name in SIGNS and arity != 2:
        raise InputError(f"{name} is written between two arguments, so it cannot take {arity}.")
    return function, arity


def _arguments_of(function: Callable[..., Any]) -> int:
    """The arguments that it cannot do without, or 0 if it does not say."""
    if isinstance(inputs := getattr(function, "nin", None), int):  # numpy's functions say so
        return inputs
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return 0
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


def terminals_of(given: Sequence[str], functions: Collection[str]) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    if not names:
        raise InputError('Trees need a terminal, as in terminals=["x"].')
    taken = set(functions)
    for name in names:
        if not is_name(name):
            raise InputError(f"{name!r:.40} cannot name a terminal. Use a Python name, such as x.")
        if name in taken:
            raise InputError(f"Two functions or terminals of the trees are called {name}.")
        taken.add(name)
    return names


def constants_of(given: Any) -> tuple[float, float] | None:
    if given is None:
        return None
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        low, high = 1.0, 0.0
    if not -LARGEST <= low <= high <= LARGEST:
        raise InputError(f"constants must be a lowest and a highest number, not {given!r:.40}.")
    return low, high
