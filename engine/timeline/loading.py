"""Setups from presets and files."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import resources
from engine.plugins.requirements import PluginNeeded
from engine.problems.files.kinds import TELLING_KEYS, kind_of
from engine.setups.checks import check_sense
from engine.setups.documents import dotted
from engine.setups.setup import Setup
from engine.support.errors import InputError, suggestion, within
from engine.support.files import DataFile
from engine.timeline.saved.reading import is_saved_run, read

MAX_COURSE_BYTES = 1 << 20
"""The limit of a lesson or an exercise. A setup may be larger, since it may list genotypes."""

_COMMANDS = {"presets": "run", "studies": "study"}
_SETUP_LINE = re.compile(rb"^\W{0,3}[ \t]*(\[\s*problem\s*]|problem(\.\w+)?\s*=)", re.MULTILINE)
_COURSE_LINE = re.compile(rb"\n[ \t]*+(\[\[ *)?(page|question) *(]]|=)")
_ENDLESS_KEY = re.compile(rb"\.[\w-]++(?:\.[\w-]++){99}")
"""tomllib takes time and memory in the square of a dotted key's parts."""


def presets() -> dict[str, str]:
    """Each preset's name and description."""
    return resources.catalogue("presets")


def read_toml(path: str | Path) -> dict[str, Any]:
    content = DataFile.read(path).content
    if len(content) > MAX_COURSE_BYTES and _COURSE_LINE.search(b"\n" + content):
        raise InputError(
            f"{path}: larger than the limit of {MAX_COURSE_BYTES >> 20} MB for a lesson or an "
            "exercise. Split it."
        )
    return _parsed(content, path)


def _parsed(content: bytes, path: str | Path) -> dict[str, Any]:
    if found := _ENDLESS_KEY.search(content):
        line = content.count(b"\n", 0, found.start()) + 1
        raise InputError(f"{path}, line {line}: a dotted key may have 100 parts at most.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path}: not a TOML file in UTF-8. Save it as UTF-8 text.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}.{_quoted(content, error)}") from None


def _quoted(content: bytes, error: Exception) -> str:
    """The line at fault, with what cannot be seen in it, such as a no-break space, spelled out."""
    found = re.search(r"\(at line (\d+), column \d+\)$", str(error))
    if not found:
        return ""
    line = re.split("\r?\n", content.decode("utf-8-sig"))[int(found[1]) - 1]
    return f" That line is {line[:80]!r}."


def locate(source: str | os.PathLike[str], kind: str) -> Path:
    """The file that a path, or the name of one of our `presets` or `studies`, stands for."""
    known = resources.catalogue(kind)
    if source in known:
        return resources.FOLDER / kind / f"{source}.toml"
    if not os.path.exists(source):
        hint = suggestion(str(source), known)
        for other, command in _COMMANDS.items():
            if source in resources.catalogue(other):
                hint = f"It is one of the {other}, for `muga {command}`."
        raise InputError(f"{source}: there is no such file, and it is none of the {kind}. {hint}")
    return Path(source)


def load(
    source: str | os.PathLike[str] | Mapping[str, Any] | Setup,
    overrides: Mapping[str, Any] | None = None,
) -> Setup:
    """A setup from a preset's name, a file or a dict of tables, with dotted keys changed.

    The file is a setup, a problem file or a saved run. The setup of a saved run holds that run,
    and whatever is given it continues the run.
    """
    if isinstance(source, Setup):
        return source.changed(overrides or {})
    if isinstance(source, Mapping):
        return _from_document(source, Path(), overrides or {})
    path = locate(source, "presets")
    try:
        return _from_file(source, path, overrides)
    except PluginNeeded as error:
        error.file = path
        raise


def _from_file(source: object, path: Path, overrides: Mapping[str, Any] | None) -> Setup:
    saved = read(path) if is_saved_run(path) else None
    changes = dict(overrides or {})
    for key, value in dotted(changes).items():
        # A path in the file is relative to the file; one in an override, to the working folder.
        if key.endswith(".file") and isinstance(value, str | Path):
            changes[key] = os.path.abspath(os.path.expanduser(value))
    document = {} if saved else _document_in(path, changes)
    # The reader of a problem file names that file in its own messages.
    problem = document.get("problem")
    is_problem_file = isinstance(problem, dict) and isinstance(problem.get("file"), DataFile)
    with nullcontext() if is_problem_file else within(source):
        if saved:
            return saved.setup.changed(changes)
        return _from_document(document, path.parent, changes)


def _document_in(path: Path, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A setup file's tables, or those that run the recommended algorithm on a problem file."""
    file = DataFile.read(path)
    if path.suffix.lower() == ".toml" or _SETUP_LINE.search(file.content):
        return _parsed(file.content, path)
    keys = dotted(changes)
    given = [key for key in TELLING_KEYS if f"problem.{key}" in keys]
    name = keys.get("problem.name") or kind_of(file, keys.get("problem.columns"), given)
    return {"problem": {"name": name, "file": file}}


def _from_document(document: Mapping[str, Any], folder: Path, changes: Mapping[str, Any]) -> Setup:
    if document.get("format") == 1 and "algorithm" in changes:
        return Setup.of(document, folder).changed(changes)  # which first finds the file's algorithm
    setup = Setup.of(document, folder, layers=[changes])
    if changes or document.get("format") != 1:
        check_sense(setup)
    return setup
