"""Reads and checks a lesson file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import resources
from engine.core.parameters import Param, parameters_of, resolve
from engine.setups.documents import check_format, dotted
from engine.support.errors import InputError, suggestion
from engine.support.limits import MAX_ROWS
from engine.teaching.lessons.facts import QUOTE, Condition, EventKind, check_name
from engine.timeline.loading import locate, read_toml

FORMAT = 2
_TOP_KEYS = ("format", "title", "setup", "set", "page")
VIEWS = ("table", "picture", "event", "fitness", "diversity", "population", "evaluations", "optima")


@dataclass(frozen=True, eq=False)
class _PlainKeys:
    """The keys of a page that are used as they are written. docs/lessons.md explains them."""

    title: str = ""
    text: str = ""
    setup: str = ""
    compare: bool = False
    show: tuple[str, ...] = ("table", "fitness")
    watch: str | None = None
    start: Annotated[int, Param(low=0, high=10**6)] = 0
    run: Annotated[int, Param(low=0, high=10**6)] = 0
    insert: str | None = None
    remove: Annotated[int | None, Param(low=0)] = None
    event: EventKind | None = None
    theory: Literal["takeover", "drift"] | None = None
    question: str = ""
    explanation: str = ""
    workspace: Literal["simulate", "step_through", "multiset", "debug", "bench"] | None = None


_KEYS = parameters_of(_PlainKeys)


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(_PlainKeys):
    changes: Mapping[str, Any]
    """The page's changes to the setup, by dotted key."""
    first: Mapping[str, int]
    """The copies of each genotype of the first population, if the page gives one."""
    answers: Mapping[str, tuple[Condition, ...]]
    claims: tuple[Condition, ...]

    @property
    def edits(self) -> bool:
        return self.insert is not None or self.remove is not None

    @property
    def acts(self) -> bool:
        return self.run > 0 or self.edits


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    pages: tuple[Page, ...]


def lesson_titles() -> dict[str, str]:
    return resources.catalogue("lessons")


def read_lesson(source: str | Path) -> Lesson:
    """Read a built-in lesson or a file. Pages take `setup` and `set` from the top of the file."""
    path = locate(source, "lessons")
    document, pages = read_toml(path), []
    where = str(source)
    try:
        if unknown := next((key for key in document if key not in _TOP_KEYS), None):
            raise InputError(f"Unknown key {unknown}. {suggestion(unknown, _TOP_KEYS)}")
        check_format(document, FORMAT)
        if not document.get("page") or not isinstance(document["page"], list):
            raise InputError("a lesson needs at least one [[page]].")
        for number, table in enumerate(document["page"], 1):
            where = f"{source}: page {number}"
            pages.append(_page(table, document, path.parent))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    title = document.get("title") or lesson_titles().get(str(source)) or path.stem
    return Lesson(str(title), tuple(pages))


def _page(table: Any, lesson: Mapping[str, Any], folder: Path) -> Page:
    given = _table(table, "page")
    changes = {} if "setup" in given else dotted(_table(lesson.get("set", {}), "set"))
    changes |= dotted(_table(given.pop("set", {}), "set"))
    first = _table(given.pop("first", {}), "first")
    counted = all(isinstance(copies, int) and copies > 0 for copies in first.values())
    if not counted or sum(first.values()) > MAX_ROWS:
        raise InputError(
            f"first must give each genotype 1 copy or more, and {MAX_ROWS:,} in all at most."
        )
    answers = _table(given.pop("answers", {}), "answers")
    answers = {text: _conditions(tests) for text, tests in answers.items()}
    claims = _conditions(given.pop("claims", []))
    values = resolve(_KEYS, {"setup": lesson.get("setup", "")} | given, "page", folder)
    for name in (*values["show"], values["watch"] or VIEWS[0]):
        if name not in VIEWS:
            raise InputError(f"there is no view called '{name}'. {suggestion(name, VIEWS)}")
    for name in QUOTE.findall(values["explanation"]):
        check_name(name)
    if not values["setup"]:
        raise InputError("it needs a setup: a preset's name, or a file beside the lesson.")
    if os.path.isfile(folder / values["setup"]):
        values["setup"] = str(folder / values["setup"])
    if isinstance(changes.get("problem.file"), str):
        changes["problem.file"] = str(folder / changes["problem.file"])
    page = Page(changes=changes, first=first, answers=answers, claims=claims, **values)
    if page.question and not (page.answers and page.acts):
        raise InputError("a question needs answers, and a run, insert or remove that decides it.")
    return page


def _conditions(given: Any) -> tuple[Condition, ...]:
    texts = given if isinstance(given, list) else [given]
    return tuple(Condition.read(str(text)) for text in texts)


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table.")
    return dict(value)
