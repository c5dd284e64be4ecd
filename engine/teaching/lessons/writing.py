"""Adds a page to a lesson file, and leaves all that the file holds as it is."""

import glob
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from engine.setups.setup import Setup
from engine.setups.variants import differing_keys
from engine.simulation.snapshot import Snapshot
from engine.studies.design.drafts import Draft
from engine.support.errors import InputError, within
from engine.support.files import DataFile, replacing
from engine.teaching.course_files import FORMAT
from engine.teaching.lessons.facts import Condition
from engine.teaching.lessons.lesson import lesson_of
from engine.teaching.lessons.measuring import study_of_page
from engine.teaching.lessons.playing import Opening, compared_setup, open_page
from engine.timeline.loading import read_toml
from engine.timeline.timeline import Timeline


@dataclass(frozen=True, eq=False)
class NewPage:
    setup: Setup
    """It is saved beside the lesson, with every value."""
    keys: Mapping[str, Any] = field(default_factory=dict)
    study: Draft | None = None
    """A study that is saved beside the lesson."""


def answers_from(text: str) -> dict[str, list[str]]:
    """Read lines such as `About half: mean > 0.2 and mean < 0.8`."""
    answers = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        words, _, conditions = (part.strip() for part in line.rpartition(":"))
        if not words or not conditions or words in answers:
            raise InputError(
                f"Each answer needs words of its own, a colon and a condition, as in 'Yes: best > "
                f"10'. This one is '{line[:80]}'."
            )
        answers[words] = [Condition.read(each).text for each in re.split(r"\s+and\s+", conditions)]
    return answers


def changes_between(setup: Setup, other: Setup) -> dict[str, Any]:
    """The dotted keys that turn a saved setup into another, as a page's `compare` takes them."""
    keys = differing_keys(setup, other)
    for table in [key.removesuffix(".name") for key in keys if key.endswith(".name")]:
        keys += [f"{table}.{key}" for key in other.tables[table]]
    changes = {}
    for key in keys:
        value = other[key]
        if isinstance(value, DataFile):
            value = value.path.as_posix()
        changes[key] = False if value is None else value  # TOML has no word for nothing.
    return changes or {"seed": other.seed}


def check_repeatable(setup: Setup, snapshot: Snapshot) -> None:
    """A page makes its run from a setup, so it cannot repeat changes that were made on the way."""
    timeline = Timeline(setup.afresh())
    timeline.reach(snapshot.generation)
    again = timeline.snapshot()
    if not (
        np.array_equal(again.genes, snapshot.genes) and (again.copies == snapshot.copies).all()
    ):
        raise InputError(
            "This run was changed after it had begun, which a page cannot repeat. Press Reset, "
            "run it to this generation again, and then add the page."
        )


def add_page(path: Path, new: NewPage) -> int:
    """Add the page at the end of a lesson, or begin one. Return the page's number."""
    old = DataFile.read(path).content if os.path.exists(path) else b""
    document = read_toml(path) if old else {}
    if document and not document.keys() & {"page", "question", "title", "week"}:
        raise InputError(f"{path}: is not a lesson. Name a lesson, or a new file.")
    if document.keys() & {"problem", "problems", "algorithms", "experiments"}:
        raise InputError(f"{path}: is a setup or a study. Name a lesson, or a new file.")
    pages = document.get("page", [])
    number = len(pages) + 1 if isinstance(pages, list) else 1
    written: list[Path] = []

    def beside(what: str, save: Callable[[Path], object]) -> str:
        names = (f"{path.stem}-{what}-{each}.toml" for each in count(number))
        free = next(name for name in names if not _is_taken(path.with_name(name)))
        save(path.with_name(free))
        written.append(path.with_name(free))
        return free

    try:
        keys = {**new.keys, "setup": _saved_as(new.setup, path) or beside("setup", new.setup.save)}
        if new.study:
            keys["study"] = beside("study", new.study.save)
        content = _with_page(old, {} if document else {"format": FORMAT, "title": path.stem}, keys)
        with within(path):
            _check_last_page(content, path)
        with replacing(path) as draft:
            draft.write_bytes(content)
    except BaseException:
        for each in written:
            each.unlink(missing_ok=True)
        raise
    return number


def _saved_as(setup: Setup, lesson: Path) -> str:
    """The name of an earlier page's file that holds this very setup, if there is one."""
    text = setup.toml(lesson.absolute().parent)
    for path in sorted(lesson.parent.glob(f"{glob.escape(lesson.stem)}-setup-*.toml")):
        with suppress(OSError, ValueError):
            if path.read_text("utf-8") == text:
                return path.name
    return ""


def _is_taken(path: Path) -> bool:
    """A setup may bring a problem file, whose name begins as its own does."""
    if not path.parent.is_dir():
        return False
    names = os.listdir(path.parent)
    return any(name == path.name or name.startswith(f"{path.stem}-") for name in names)


def _with_page(old: bytes, heading: Mapping[str, Any], keys: Mapping[str, Any]) -> bytes:
    plain = {key: value for key, value in keys.items() if not isinstance(value, Mapping)}
    tables = {key: value for key, value in keys.items() if isinstance(value, Mapping)}
    parts = [tomli_w.dumps(heading), "[[page]]\n" + tomli_w.dumps(plain, multiline_strings=True)]
    parts += [tomli_w.dumps({"page": {key: table}}) for key, table in tables.items()]
    text = "\n" * bool(old) + "\n".join(filter(None, parts))
    return old + text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode(errors="replace")


def _check_last_page(content: bytes, path: Path) -> None:
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError:
        raise InputError("its pages are not written as [[page]], so none can be added.") from None
    page = lesson_of(document, path.absolute().parent, path.stem).pages[-1]
    opening = Opening.of(page, open_page(page))
    if missing := opening.missing_event(page):
        raise InputError(missing)
    if page.compare:
        compared_setup(page, opening.start.setup)
    if page.study:
        study_of_page(page)
