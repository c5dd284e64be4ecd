"""The lesson file."""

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
from engine.teaching.lessons.facts import EVENT_KINDS, QUOTE, Condition, check_name
from engine.teaching.lessons.theory import THEORIES
from engine.timeline.loading import locate, read_toml

FORMAT = 2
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
    event: str | None = None
    theory: str | None = None
    question: str = ""
    explanation: str = ""
    claims: tuple[str, ...] = ()
    workspace: Literal["simulate", "step_through", "multiset", "debug", "bench"] | None = None


_KEYS = parameters_of(_PlainKeys)
_NAMED = {"show": VIEWS, "watch": VIEWS, "event": EVENT_KINDS, "theory": tuple(THEORIES)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(_PlainKeys):
    changes: Mapping[str, Any]
    """To the setup, by dotted key."""
    first: Mapping[str, int]
    """The copies of each genotype of the first population, if the page gives one."""
    answers: Mapping[str, tuple[Condition, ...]]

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
    """One of ours by name, or a file. A page takes `setup` and `set` from the top of the file."""
    path = locate(source, "lessons")
    document, known = read_toml(path), ("format", "title", "setup", "set", "page")
    pages = []
    try:
        if unknown := next((key for key in document if key not in known), None):
            raise InputError(f"Unknown key {unknown}. {suggestion(unknown, known)}")
        check_format(document, FORMAT)
        if not document.get("page") or not isinstance(document["page"], list):
            raise InputError("a lesson needs at least one [[page]].")
        for number, table in enumerate(document["page"], 1):
            try:
                pages.append(_page(table, document, path.parent))
            except InputError as error:
                raise InputError(f"page {number}: {error}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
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
    answers = {
        text: tuple(
            Condition.read(str(each)) for each in (tests if isinstance(tests, list) else [tests])
        )
        for text, tests in _table(given.pop("answers", {}), "answers").items()
    }
    values = resolve(_KEYS, {"setup": lesson.get("setup", "")} | given, "page", folder)
    for key, accepted in _NAMED.items():
        for name in values[key] if key == "show" else filter(None, [values[key]]):
            if name not in accepted:
                raise InputError(f"{key} has '{name}'. {suggestion(name, accepted)}")
    for name in QUOTE.findall(values["explanation"]):
        check_name(name)
    if not values["setup"]:
        raise InputError("it needs a setup: a preset's name, or a file beside the lesson.")
    if os.path.isfile(folder / values["setup"]):
        values["setup"] = str(folder / values["setup"])
    if isinstance(changes.get("problem.file"), str):
        changes["problem.file"] = str(folder / changes["problem.file"])
    for claim in values["claims"]:
        Condition.read(claim)
    page = Page(changes=changes, first=first, answers=answers, **values)
    if page.question and not (page.answers and page.acts):
        raise InputError("a question needs answers, and a run, insert or remove that decides it.")
    return page


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table.")
    return dict(value)
