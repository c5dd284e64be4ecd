"""The examples that ship with MuGA. Each one is both a script and a plug-in."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import resources
from engine.plugins.components import Plugin
from engine.support.files import replacing


@dataclass(frozen=True)
class Example:
    path: Path
    text: str
    summary: str

    def copy_to(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.text, "utf-8")


@cache
def examples() -> dict[str, Example]:
    """The examples by title. The first line of each one's docstring is "Title: summary"."""
    found = {}
    for path in sorted((resources.FOLDER / "examples").glob("*.py")):
        text = path.read_text("utf-8")
        heading = (ast.get_docstring(ast.parse(text)) or "").partition("\n")[0]
        title, _, summary = heading.partition(": ")
        found[title] = Example(path, text, summary[:1].upper() + summary[1:])
    return found


def example_setup(loaded: Sequence[Plugin]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `load` takes to run a loaded example: its problem, and its `SETTINGS` if it has any."""
    problem = next(each for each in loaded if each.role == "problem")
    settings = problem.code.function.__globals__.get("SETTINGS", {})
    return {"problem": {"name": problem.name}}, settings
