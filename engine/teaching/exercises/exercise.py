"""Reads and checks an exercise file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import resources
from engine.core.parameters import Param, parameters_of, resolve
from engine.setups.documents import dotted
from engine.setups.setup import Setup
from engine.support.errors import InputError, suggestion, within
from engine.teaching.course_files import (
    FORMAT,
    as_table,
    changes_of,
    check_texts,
    check_top,
    setup_in,
)
from engine.teaching.exercises import kinds  # noqa: F401 (importing it registers them)
from engine.teaching.exercises.case import KINDS
from engine.teaching.exercises.students import identity
from engine.timeline.loading import load, locate, read_toml

MAX_QUESTIONS, MAX_ROWS, MAX_GENES = 50, 40, 256
"""A question is worked out by hand, so its run is small."""
QUOTE = re.compile(r"\{([a-z][a-z0-9_.]*)\}")
_TABLES = ("set", "versus", "first")


@dataclass(frozen=True, eq=False)
class _PlainKeys:
    """The keys of a question that are used as they are written. docs/homework.md explains them."""

    name: str = ""
    text: str = ""
    kind: str = ""
    answer: str = ""
    setup: str = ""
    start: Annotated[int, Param(low=0, high=1000)] = 0
    decimals: Annotated[int | None, Param(low=1, high=3)] = None


_KEYS = parameters_of(_PlainKeys)


@dataclass(frozen=True, eq=False, kw_only=True)
class Question(_PlainKeys):
    options: Mapping[str, Any]
    """The keys that belong to its kind."""
    changes: Mapping[str, Any]
    versus: Mapping[str, Any] | None
    """Further changes, which give the setup that the first is compared with."""

    @property
    def quotes(self) -> list[str]:
        return QUOTE.findall(self.text)

    def build(self, more: Mapping[str, Any] | None = None) -> Setup:
        setup = load(self.setup or {"format": FORMAT}, {**self.changes, **(more or {})}).afresh()
        rows = max(setup["population.size"], setup.offspring) * setup.islands
        genes = setup.problem.encoding.length
        if rows > MAX_ROWS or genes > MAX_GENES:
            raise InputError(
                f"its run has {rows:,} rows of {genes:,} genes, and a question may have {MAX_ROWS} "
                f"of {MAX_GENES} at most. Set population.size, and the size of the problem."
            )
        return setup


@dataclass(frozen=True, eq=False)
class Exercise:
    source: str
    """The name of one of ours, or the path of a file."""
    title: str
    week: int | None
    questions: tuple[Question, ...]

    @property
    def name(self) -> str:
        return Path(self.source).stem

    @property
    def is_ours(self) -> bool:
        return self.source in resources.catalogue("exercises")

    @property
    def heading(self) -> str:
        return self.title if self.week is None else f"Week {self.week}: {self.title}"

    def question_called(self, given: str) -> Question | None:
        """The question with that name, or with that number on the sheet."""
        wanted = identity(given)
        for number, question in enumerate(self.questions, 1):
            if wanted in (identity(question.name), str(number), f"q{number}"):
                return question
        return None


@cache
def shipped_exercises() -> tuple[Exercise, ...]:
    """Our own, in the order of their weeks."""
    ours = map(read_exercise, resources.catalogue("exercises"))
    return tuple(sorted(ours, key=lambda exercise: exercise.week or 0))


def read_exercise(source: str | Path) -> Exercise:
    """Read one of our exercises by name, or a file. Any `[[page]]` is left to the lessons."""
    path = locate(source, "exercises")
    document, questions = read_toml(path), list[Question]()
    with within(source):
        tables, title = document.get("question"), document.get("title")
        if not isinstance(tables, list) or not 1 <= len(tables) <= MAX_QUESTIONS:
            raise InputError(f"an exercise needs from 1 to {MAX_QUESTIONS} [[question]] tables.")
        week = check_top(document, path.parent)
        # The file's name cannot stand in for it, since a download often changes that.
        if not isinstance(title, str) or not identity(title):
            raise InputError("an exercise needs a title, from which its numbers are drawn.")
        for number, table in enumerate(tables, 1):
            with within(f"question {number}"):
                question = _question(table, document, path.parent)
                if identity(question.name) in [identity(each.name) for each in questions]:
                    raise InputError(f"an earlier question is also called {question.name!r}.")
                questions.append(question)
    return Exercise(str(source), title, week, tuple(questions))


def _question(table: Any, top: Mapping[str, Any], folder: Path) -> Question:
    given = as_table(table, "question")
    versus, first = (as_table(given.get(key, {}), key) for key in ("versus", "first"))
    changes = changes_of(given, top, folder)
    if first:
        if not all(isinstance(n, int) and 0 < n <= MAX_ROWS for n in first.values()):
            raise InputError(f"first must give each genotype from 1 to {MAX_ROWS} copies.")
        changes["population.first"] = [each for each, n in first.items() for _ in range(n)]
    for key in ("name", "text", "kind", "answer"):
        if not (isinstance(given.get(key), str) and given[key].strip()):
            raise InputError(f"it needs some text for its {key}.")
    if given["kind"] not in KINDS:
        hint = suggestion(given["kind"], sorted(KINDS))
        raise InputError(f"there is no kind called {given['kind'][:60]!r}. {hint}")
    option_keys = parameters_of(KINDS[given["kind"]])
    plain = {key: value for key, value in given.items() if key not in _TABLES}
    values = resolve(
        _KEYS | option_keys, {"setup": top.get("setup", "")} | plain, "question", folder
    )
    values["setup"] = setup_in(folder, values["setup"])
    options = {key: values.pop(key) for key in option_keys}
    question = Question(options=options, changes=changes, versus=dotted(versus) or None, **values)
    if not re.fullmatch(r"(?!q?\d+$)\w[\w -]{0,39}", question.name, re.IGNORECASE):
        raise InputError(
            "its name must have up to 40 letters, digits, spaces or hyphens. It cannot be a number "
            "such as 2 or q2, since those stand for a question's place."
        )
    check_texts(text=question.text)
    if question.answer in question.quotes:
        raise InputError(f"its text quotes its answer, {{{question.answer}}}.")
    return question
