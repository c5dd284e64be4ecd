"""Tells from a file's content which problem it holds, and says what was read."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from engine.core.parameters import resolve
from engine.core.problem import Problem
from engine.core.registry import components
from engine.problems.files.columns import COLUMNS_KEY, split_columns
from engine.problems.files.contents import opened
from engine.problems.files.headers import headerless_width
from engine.problems.files.tables import CellTable
from engine.support.errors import InputError
from engine.support.files import DataFile

Facts = dict[str, Any]
TELLING_KEYS = {"capacity", "capacities", "colours", "target"}
"""The parameters that hint at the kind of a file."""
_JSON_OR_XML = re.compile(r"[\s\[]*\{|<\?xml")
D = TypeVar("D", bound=Callable[..., Facts])


class Likelihood(IntEnum):
    NONE = 0
    LAST_RESORT = 1  # It counts only where no other kind is possible.
    POSSIBLE = 2
    LIKELY = 3
    CERTAIN = 4
    PROVEN = 5  # It wins even where another kind is certain, as a matrix of distances may be.


class Match(NamedTuple):
    """How well a table fits a kind of file."""

    likelihood: Likelihood
    remark: str = ""
    """A sentence for the user, in case another kind fits as well."""


@dataclass(frozen=True)
class Kind:
    """A kind of file, read by the problem of that name."""

    problem: str
    title: str
    """What such files hold, as the list of readable kinds words it."""
    has_signature: Callable[[str], bool] = lambda _text: False
    """Tells whether a text has keywords that settle its kind."""
    match: Callable[[CellTable, Sequence[str]], Match] | None = None
    """Tells how well a table fits this kind, given the columns that the user named, if any."""
    columns: str = ""
    """An example of how to name the columns of such a table."""
    suffixes: tuple[str, ...] = ()
    """The usual endings of file names, which decide only between kinds that the content allows."""
    own_key: str = ""
    """A parameter that settles the kind if the user gives it, whatever the table looks like."""


_kinds: dict[str, tuple[Kind, Callable[..., Facts]]] = {}


def file_kind(kind: Kind) -> Callable[[D], D]:
    """Lets commands and the window open the files of a problem that has a `file` parameter.

    The decorated function, `(problem, ...)`, returns the facts to show after `kind` and `size`.
    Its further parameters are options of `muga inspect`, such as `tour`.
    """

    def decorate(describe: D) -> D:
        _kinds[kind.problem] = kind, describe
        return describe

    return decorate


def kind_of(
    file: DataFile, columns: str | Sequence[str] | None = None, keys: Iterable[str] = ()
) -> str:
    """The name of the problem that reads this file.

    `keys` are parameters that the user gave. One that only a knapsack has, say, decides a tie.
    """
    problems = components("problem")  # Importing the problems registers their kinds.
    kinds = [_kinds[name][0] for name in sorted(_kinds)]
    content, words = opened(file), split_columns([columns] if isinstance(columns, str) else columns)
    given = set(keys)
    for kind in sorted(kinds, key=lambda kind: kind.own_key not in given):
        if kind.own_key in given or kind.has_signature(content.text):
            return kind.problem
    matches = {k: max(k.match(table, words) for table in content.tables) for k in kinds if k.match}
    suffixes = {suffix.lower() for suffix in file.path.suffixes}
    ranks = {
        kind: (
            match.likelihood > Likelihood.LAST_RESORT,
            max(match.likelihood, Likelihood.LIKELY),
            given <= problems[kind.problem].parameters.keys(),
            not suffixes.isdisjoint(kind.suffixes),
            match.likelihood,
        )
        for kind, match in matches.items()
        if match.likelihood and not _JSON_OR_XML.match(content.text)
    }
    best = [kind for kind, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) == 1:
        return best[0].problem
    table = content.tables[0]
    examples = "; or ".join(
        f"{kind.columns} for {kind.problem}" for kind in best or matches if kind.columns
    )
    if headerless_width(table) == 2:
        examples = examples.replace("name,", "")
    advice = f"what each column holds with --columns, or with {COLUMNS_KEY} in a run: {examples}."
    if not best:
        titles = "; ".join(kind.title for kind in kinds)
        cause = f"the kind of file is not recognised. MuGA reads {titles}."
        raise table.error(None, cause, COLUMNS_KEY, f"If it is such a table, say {advice}")
    cause = f"there is no header, so it could be for {' or for '.join(k.problem for k in best)}."
    remarks = filter(None, (matches[kind].remark for kind in best))
    raise table.error(table.first_data, " ".join((cause, *remarks)), COLUMNS_KEY, f"Say {advice}")


def inspect_file(
    file: DataFile, options: Mapping[str, Any], solve: bool = True
) -> tuple[Problem, Facts]:
    """The problem in a file, and the facts about it. An option that is None is ignored."""
    given = {name: value for name, value in options.items() if value is not None}
    name = kind_of(file, given.get("columns"), given.keys() & TELLING_KEYS)
    component, describe = components("problem")[name], _kinds[name][1]
    extras = {key: given.pop(key) for key in list(given) if key not in component.parameters}
    for key in extras.keys() - inspect.signature(describe).parameters.keys():
        raise InputError(f"{file.name}: --{key} does not apply to a {name} file.", f"problem.{key}")
    values = resolve(component.parameters, {"file": file, **given}, "problem", Path())
    problem: Problem = component.function(**values)
    if solve:
        problem.settle()
    facts = {"kind": name, "size": problem.encoding.length, **describe(problem, **extras)}
    facts["notes"] = [*problem.notes, *facts.pop("notes", ())]
    return problem, {name: _whole_if_it_is(value) for name, value in facts.items()}


def _whole_if_it_is(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def chosen_instance(source: str, instance: int, count: int, noun: str) -> tuple[str, ...]:
    """Refuses an instance that a file lacks. If it holds several, a note says how to choose."""
    if instance > count:
        held = f"one {noun}" if count == 1 else f"{noun}s 1 to {count}"
        raise InputError(f"{source}: holds {held}, not {instance}.", "problem.instance")
    if count == 1 or instance > 1:
        return ()
    return (
        f"{source} was read as the first of {count:,} {noun}s in the file. "
        "For another, set problem.instance (--instance in muga inspect).",
    )


def first_and_last(count: int) -> list[int]:
    """The few entries of a file that show whether it was read as meant."""
    return sorted({*range(min(count, 5)), count - 1})


def fact_lines(facts: Facts, unknown: str | None = "unknown") -> list[str]:
    """A line for each field, then each list under its name. `unknown` stands for None."""
    named = {name.replace("_", " "): unknown if v is None else v for name, v in facts.items()}
    for name, entries in named.items():
        if isinstance(entries, list) and entries and not isinstance(entries[0], str):
            named[name] = ", ".join(map(str, entries))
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
