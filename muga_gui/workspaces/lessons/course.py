"""The list of lessons, with the user's own, and how far the user has come in each."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from engine.teaching.lessons.lesson import Lesson, lesson_titles
from engine.timeline.loading import locate, read_toml

_SETTING = "lessons"


@dataclass(frozen=True)
class Listing:
    title: str
    week: int | None
    pages: int
    is_own: bool = False

    @property
    def heading(self) -> str:
        if self.is_own:
            return f"Your lessons, week {self.week}" if self.week else "Your lessons"
        return f"Week {self.week}"


@cache
def _shipped() -> dict[str, Listing]:
    listings = {}
    for name, title in lesson_titles().items():
        document = read_toml(locate(name, "lessons"))
        listings[name] = Listing(title, document["week"], len(document["page"]))
    return listings


class Course:
    """A lesson's key is its name, or for one of the user's own its absolute path."""

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings
        self._own: dict[str, Listing] = {}
        self._done: dict[str, set[int]] = {}
        self.place = next(iter(_shipped())), 0
        """The lesson and the page that were last on show."""
        try:
            self._restore(json.loads(str(settings.value(_SETTING, ""))))
        except (ValueError, TypeError, KeyError, AttributeError):
            self._own, self._done = {}, {}  # Nothing is stored yet, or it is damaged.

    @property
    def listings(self) -> dict[str, Listing]:
        own = sorted(self._own.items(), key=lambda item: (item[1].week or 0, item[1].title))
        return _shipped() | dict(own)

    def after(self, key: str) -> str | None:
        keys = list(self.listings)
        return next(iter(keys[keys.index(key) + 1 :]), None) if key in keys else None

    def pages_done(self, key: str) -> int:
        return len(self._done.get(key, set()) & set(range(self.listings[key].pages)))

    def first_open_page(self, key: str) -> int:
        """The first page that is not done. A finished lesson starts from the beginning."""
        done = self._done.get(key, set())
        return next((page for page in range(self.listings[key].pages) if page not in done), 0)

    def include(self, source: str | Path, lesson: Lesson) -> str:
        """Keep a lesson in the list, and return its key."""
        if source in _shipped():
            return str(source)
        key = str(Path(source).absolute())
        self._own[key] = Listing(lesson.title, lesson.week, len(lesson.pages), is_own=True)
        self._store()
        return key

    def remove(self, key: str) -> None:
        self._own.pop(key, None)
        self._done.pop(key, None)
        self._store()

    def visit(self, key: str, page: int) -> None:
        self.place = key, page
        self._store()

    def finish(self, key: str, page: int) -> None:
        self._done.setdefault(key, set()).add(page)
        self._store()

    def forget_progress(self) -> None:
        self._done.clear()
        self._store()

    def _restore(self, stored: Any) -> None:
        for key, (title, week, pages) in stored["own"].items():
            self._own[key] = Listing(str(title), int(week) if week else None, int(pages), True)
        self._done = {key: set(map(int, pages)) for key, pages in stored["done"].items()}
        key, page = stored["place"]
        if key in self.listings:
            self.place = key, max(0, int(page))

    def _store(self) -> None:
        own = {key: (each.title, each.week, each.pages) for key, each in self._own.items()}
        done = {key: sorted(pages) for key, pages in self._done.items()}
        stored = {"own": own, "done": done, "place": self.place}
        self._settings.setValue(_SETTING, json.dumps(stored))
