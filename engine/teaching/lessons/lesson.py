"""Reads and checks a lesson file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import resources
from engine.bench.roles import BENCH_ROLES
from engine.core.parameters import Param, parameters_of, resolve
from engine.setups.documents import dotted
from engine.support.errors import InputError, suggestion, within
from engine.support.limits import MAX_ROWS
from engine.teaching.course_files import (
    as_table,
    changes_of,
    check_texts,
    check_top,
    setup_in,
    with_file_in,
)
from engine.teaching.lessons.facts import EVENT_KINDS, Condition, check_name, quoted_names
from engine.teaching.lessons.views import VIEWS, check_view
from engine.timeline.loading import locate, read_toml

MAX_PAGES, MAX_GENERATIONS = 200, 1_000_000
_FORMER_NAMES = {
    "1-multisets": "05-multisets",
    "2-one-generation": "03-one-generation",
    "3-why-copies": "06-why-copies",
    "4-rescaling": "07-rescaling",
    "5-pressure-and-drift": "04-pressure-and-drift",
    "6-building-blocks": "09-building-blocks",
    "7-deception": "11-deception",
    "8-crowding": "08-crowding",
    "9-extinction": "12-extinction",
}


@dataclass(frozen=True, eq=False)
class _PlainKeys:
    """The keys of a page that are used as they are written. docs/lessons.md explains them."""

    title: str = ""
    text: str = ""
    setup: str = ""
    show: tuple[str, ...] = ("table", "fitness")
    watch: str | None = None
    then: tuple[str, ...] = ()
    start: Annotated[int, Param(low=0, high=MAX_GENERATIONS)] = 0
    run: Annotated[int, Param(low=0, high=MAX_GENERATIONS)] = 0
    insert: str | None = None
    remove: Annotated[int | None, Param(low=0)] = None
    rescale: Annotated[float | None, Param(low=1)] = None
    picture: str = ""
    event: str | None = None
    occurrence: Annotated[int, Param(low=1)] = 1
    step: Annotated[int, Param(low=1)] = 1
    island: Annotated[int, Param(low=1)] = 1
    schema: str = ""
    bench: str = ""
    chart: str = ""
    figure: Annotated[int, Param(low=1)] = 1
    theory: Literal["takeover", "drift"] | None = None
    question: str = ""
    explanation: str = ""
    workspace: (
        Literal["simulate", "step_through", "multiset", "debug", "bench", "studies"] | None
    ) = None


_KEYS = parameters_of(_PlainKeys)
_TABLE_KEYS = ("set", "first", "compare", "study", "answers", "claims")


@dataclass(frozen=True, eq=False, kw_only=True)
class Page(_PlainKeys):
    folder: Path
    """The lesson's folder, which holds the files that the page names."""
    changes: Mapping[str, Any]
    """The page's changes to the setup, by dotted key."""
    first: Mapping[str, int]
    """The copies of each genotype of the first population, if the page gives one."""
    compare: bool
    compared_changes: Mapping[str, Any]
    """How the second run differs. Without any, it has the other kind of population."""
    study: str | Mapping[str, Any]
    """A study's name or file, or its tables."""
    answers: Mapping[str, tuple[Condition, ...]]
    claims: tuple[Condition, ...]

    @property
    def all_changes(self) -> dict[str, Any]:
        """Its changes to the setup, with its first population among them."""
        first = {"population.first": list(Counter(self.first).elements())} if self.first else {}
        return {**self.changes, **first}

    @property
    def edits(self) -> bool:
        return any(each is not None for each in (self.insert, self.remove, self.rescale))

    @property
    def measures(self) -> bool:
        """Whether it makes trials on the bench, or the runs of a study."""
        return bool(self.bench or self.study)

    @property
    def acts(self) -> bool:
        return self.run > 0 or self.edits or self.measures

    @property
    def names(self) -> list[str]:
        """The numbers that it quotes or tests."""
        conditions = chain(*self.answers.values(), self.claims)
        tested = (name for condition in conditions for name in condition.names)
        return list(dict.fromkeys((*quoted_names(self.explanation), *tested)))

    def views(self, answered: bool) -> list[str]:
        """The views on show, with the one to watch first."""
        if answered and self.then:
            return list(dict.fromkeys(self.then))
        return sorted(dict.fromkeys(self.show), key=lambda name: name != self.watch)


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    pages: tuple[Page, ...]
    week: int | None = None


def lesson_titles() -> dict[str, str]:
    return resources.catalogue("lessons")


def present_name(source: str | Path) -> str | Path:
    """Our lessons also open by the names that they had before they became a course."""
    return _FORMER_NAMES.get(source, source) if isinstance(source, str) else source


def read_lesson(source: str | Path) -> Lesson:
    """Read a built-in lesson or a file."""
    source = present_name(source)
    path = locate(source, "lessons")
    document = read_toml(path)
    with within(source):
        return lesson_of(document, path.parent, lesson_titles().get(str(source)) or path.stem)


def lesson_of(document: Mapping[str, Any], folder: Path, name: str) -> Lesson:
    """Check a lesson file's content. Pages take `setup` and `set` from the top of the file."""
    week, pages = check_top(document, folder), []
    if not document.get("page") or not isinstance(document["page"], list):
        raise InputError("a lesson needs at least one [[page]].")
    if len(document["page"]) > MAX_PAGES:
        raise InputError(f"a lesson may have {MAX_PAGES} pages at most. Split it.")
    for number, table in enumerate(document["page"], 1):
        with within(f"page {number}"):
            pages.append(_page(table, document, folder))
    return Lesson(str(document.get("title") or name), tuple(pages), week)


def _page(table: Any, lesson: Mapping[str, Any], folder: Path) -> Page:
    given = as_table(table, "page")
    known = (*_KEYS, *_TABLE_KEYS)
    if unknown := next((key for key in given if key not in known), None):
        raise InputError(f"Unknown key page.{unknown[:80]}. {suggestion(unknown, known)}")
    changes = changes_of(given, lesson, folder)
    given.pop("set", None)
    first = as_table(given.pop("first", {}), "first")
    counted = all(isinstance(copies, int) and copies > 0 for copies in first.values())
    if not counted or sum(first.values()) > MAX_ROWS:
        raise InputError(
            f"first must give each genotype 1 copy or more, and {MAX_ROWS:,} in all at most."
        )
    compare, study = given.pop("compare", False), given.pop("study", "")
    if not isinstance(compare, bool | dict):
        raise InputError("compare must be true, or a table of what differs in the second run.")
    if not isinstance(study, str | dict):
        raise InputError("study must be a study's name or file, or a table with its keys.")
    compared_changes = with_file_in(folder, dotted(compare)) if isinstance(compare, dict) else {}
    answers = as_table(given.pop("answers", {}), "answers")
    answers = {text: _conditions(tests) for text, tests in answers.items()}
    claims = _conditions(given.pop("claims", []))
    values = resolve(_KEYS, {"setup": lesson.get("setup", "")} | given, "page", folder)
    if not values["setup"]:
        raise InputError("it needs a setup: a preset's name, or a file beside the lesson.")
    values["setup"] = setup_in(folder, values["setup"])
    page = Page(
        folder=folder, changes=changes, first=first, compare=bool(compare), study=study,
        compared_changes=compared_changes, answers=answers, claims=claims, **values,
    )  # fmt: skip
    _check(page)
    return page


def _check(page: Page) -> None:
    check_texts(text=page.text, question=page.question, explanation=page.explanation)
    for name in (*page.show, *page.then, page.watch or "table"):
        check_view(name)
    # In format 1 an event view could lack its event, and then stayed empty.
    for name in sorted({*page.show, *page.then} - {"event"}):
        if (key := VIEWS.get(name)) and not getattr(page, key):
            raise InputError(f"the view '{name}' needs the key {key}, which says what it shows.")
    for key, accepted in (("event", EVENT_KINDS), ("bench", BENCH_ROLES)):
        if (value := getattr(page, key)) and value not in accepted:
            raise InputError(f"{key} cannot be '{value[:60]}'. {suggestion(value, accepted)}")
    for name in quoted_names(page.explanation):
        check_name(name)
    if page.question and not (page.answers and page.acts):
        raise InputError(
            "a question needs answers, and a run, insert, remove, rescale, bench or study that "
            "decides it."
        )


def _conditions(given: Any) -> tuple[Condition, ...]:
    texts = given if isinstance(given, list) else [given]
    return tuple(Condition.read(str(text)) for text in texts)
