"""What lessons and exercises share of their file format: its top, and the keys that make a run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.core.parameters import Parameter
from engine.setups.documents import check_format, dotted
from engine.support.errors import InputError, suggestion

FORMAT = 2
MAX_TEXT = 20_000
_TOP_KEYS = ("format", "title", "week", "setup", "set", "page", "question")
_WEEK = Parameter(type=int, low=1, high=99, optional=True)


def check_top(document: Mapping[str, Any], folder: Path) -> int | None:
    """Returns the week, if the file names one."""
    if unknown := next((key for key in document if key not in _TOP_KEYS), None):
        raise InputError(f"Unknown key {unknown}. {suggestion(unknown, _TOP_KEYS)}")
    check_format(document, FORMAT)
    week: int | None = _WEEK.check(document.get("week"), "week", folder)
    return week


def check_texts(**texts: str) -> None:
    for key, text in texts.items():
        if len(text) > MAX_TEXT:
            raise InputError(
                f"its {key} has {len(text):,} characters, and the limit is {MAX_TEXT:,}."
            )


def as_table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table.")
    return dict(value)


def changes_of(given: Mapping[str, Any], top: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The changes to a page's or a question's setup. One with its own setup ignores the top's."""
    shared = {} if "setup" in given else dotted(as_table(top.get("set", {}), "set"))
    return with_file_in(folder, shared | dotted(as_table(given.get("set", {}), "set")))


def with_file_in(folder: Path, changes: Mapping[str, Any]) -> dict[str, Any]:
    file = changes.get("problem.file")
    return {**changes, **({"problem.file": str(folder / file)} if isinstance(file, str) else {})}


def setup_in(folder: Path, name: str) -> str:
    """A file beside the lesson goes before a preset of the same name."""
    return str(folder / name) if os.path.isfile(folder / name) else name
