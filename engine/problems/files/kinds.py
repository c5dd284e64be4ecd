"""Tells from a file's content which problem it holds, and says what was read."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from engine.core.errors import InputError
from engine.core.files import DataFile
from engine.core.parameters import resolve
from engine.core.problem import Problem
from engine.core.registry import components
from engine.problems.files.columns import split_columns
from engine.problems.files.tables import ProblemFile, opened

Facts = dict[str, Any]
Recogniser = Callable[[ProblemFile, Sequence[str]], bool]
D = TypeVar("D", bound=Callable[..., Facts])


@dataclass(frozen=True)
class _Kind:
    recognises: Recogniser | None
    describe: Callable[..., Facts]


_kinds: dict[str, _Kind] = {}


def file_kind(problem: str, recognises: Recogniser | None) -> Callable[[D], D]:
    """Lets `muga inspect` and the window open the files of a problem that has a `file` parameter.

    `recognises(file, columns)` gets the columns that the user named, if any. The one kind without
    it takes every other file. The decorated function, `(problem, ...)`, returns the facts to show
    after `kind` and `size`; its further parameters are options of `muga inspect`, such as `tour`.
    """

    def decorate(describe: D) -> D:
        _kinds[problem] = _Kind(recognises, describe)
        return describe

    return decorate


def kind_of(file: DataFile, columns: Sequence[str] | None = None) -> str:
    """The name of the problem that reads this file."""
    components("problem")  # importing the problems registers their kinds
    content, words = opened(file), split_columns(columns)
    claimed = (
        n for n, kind in _kinds.items() if kind.recognises and kind.recognises(content, words)
    )
    return next(claimed, None) or next(n for n, kind in _kinds.items() if not kind.recognises)


def inspect_file(
    file: DataFile, options: Mapping[str, Any], solve: bool = True
) -> tuple[Problem, Facts]:
    """The problem in a file, and the facts about it. Options that are None are not given."""
    given = {name: value for name, value in options.items() if value is not None}
    name = kind_of(file, given.get("columns"))
    component, describe = components("problem")[name], _kinds[name].describe
    extras = {key: given.pop(key) for key in list(given) if key not in component.parameters}
    for key in extras.keys() - inspect.signature(describe).parameters.keys():
        raise InputError(f"{file.name}: --{key} does not apply to a {name} file.", f"problem.{key}")
    values = resolve(component.parameters, {"file": file, **given}, "problem", Path())
    problem: Problem = component.function(**values)
    if solve:
        problem.settle()
    facts = {"kind": name, "size": problem.encoding.length, **describe(problem, **extras)}
    return problem, {name: _whole_if_it_is(value) for name, value in facts.items()}


def _whole_if_it_is(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def first_and_last(count: int) -> list[int]:
    """The few entries of a file that show whether it was read as meant."""
    return sorted({*range(min(count, 5)), count - 1})


def fact_lines(facts: Facts, unknown: str | None = "unknown") -> list[str]:
    """A line for each field, then each list under its name. `unknown` stands for None."""
    named = {name.replace("_", " "): unknown if v is None else v for name, v in facts.items()}
    fields = {name: v for name, v in named.items() if v is not None and not isinstance(v, list)}
    width = max(map(len, fields), default=0)
    lines = [
        f"{name:<{width}}  {f'{value:.15g}' if isinstance(value, float) else value}"
        for name, value in fields.items()
    ]
    for name, entries in named.items():
        if isinstance(entries, list) and entries:
            lines += ["", name, *(f"  {entry}" for entry in entries)]
    return lines
