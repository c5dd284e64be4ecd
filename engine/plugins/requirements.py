"""Works out which plug-ins a setup needs, without running any."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from engine.core.registry import Component, components
from engine.plugins.components import Plugin
from engine.plugins.errors import PluginWarning
from engine.plugins.source import Source
from engine.stages.roles import ROLES, STATISTIC
from engine.support.errors import InputError

_FOLDERS_MOVED = 2  # this many of the folders above a plug-in may have moved with it


@dataclass(frozen=True)
class Requirement:
    path: Path | None
    """The plug-in's file. It is None for code that was in no file, such as a notebook's."""
    sha256: str
    components: tuple[str, ...]
    """The keys of the components that are used, such as `mutation.flip-block`."""

    @property
    def is_present(self) -> bool:
        return self.path is not None and os.path.isfile(self.path)

    @property
    def has_changed(self) -> bool:
        """Whether the file's text is no longer what was saved."""
        if not (self.path and self.sha256 and self.is_present):
            return False
        try:
            return Source.read(self.path).digest != self.sha256
        except InputError:
            return True

    def near(self, place: Path) -> "Requirement":
        """Look for the file near a saved run or study folder, in case they were moved together.

        A file with the saved text goes before one that has only the name.
        """
        if self.path is None:
            return self
        place = Path(os.path.abspath(place))
        folders = (place, place.parent) if place.is_dir() else place.parents[:2]
        parts = PureWindowsPath(self.path).parts[1:]  # this splits at either kind of slash
        endings = [parts[-count:] for count in range(1, _FOLDERS_MOVED + 2)]
        nearby = [replace(self, path=at.joinpath(*end)) for at in folders for end in endings]
        present = [requirement for requirement in (*nearby, self) if requirement.is_present]
        unchanged = [requirement for requirement in present if not requirement.has_changed]
        return unchanged[0] if unchanged else self if self.is_present or not present else present[0]

    @property
    def names(self) -> str:
        pairs = (key.partition(".") for key in self.components)
        return " and ".join(f"the {role} '{name}'" for role, _, name in pairs)

    @property
    def advice(self) -> str:
        if self.path is None:
            return f"It needs {self.names}, from a notebook or prompt. Define or load that first."
        if not self.is_present:
            return f"It needs {self.names} from {self.path}, which is missing. Use --plugin FILE."
        changed = ", whose code has changed since this was saved" if self.has_changed else ""
        return (
            f"It needs {self.names} from a plug-in{changed}. A plug-in is a program, and is never "
            f"run unasked: if you trust it, add --plugin {self.path} (in Python, "
            "engine.load_plugin; in the window, the Plug-ins menu)."
        )


class PluginNeeded(InputError):
    """A setup names components of plug-ins that are not loaded."""

    needs: tuple[Requirement, ...] = ()
    file: Path | None = None
    """The file that was being opened."""

    @classmethod
    def of(cls, needs: Iterable[Requirement], file: Path | None = None) -> "PluginNeeded":
        needs = tuple(needs)
        advice = " ".join(requirement.advice for requirement in needs)
        error = cls(f"{file}: {advice}" if file else advice, "plugins")
        error.needs, error.file = needs, file
        return error


def needs_of(chosen: Iterable[Component]) -> list[dict[str, Any]]:
    """Returns the `plugins` list of a setup file that uses these components."""
    keys: dict[Source, list[str]] = {}
    for component in chosen:
        if isinstance(component, Plugin):
            keys.setdefault(component.code.source, []).append(component.key)
    return [
        ({"path": os.path.abspath(source.path)} if source.is_on_disk else {})
        | {"sha256": source.digest, "components": names}
        for source, names in keys.items()
    ]


def check_needs(
    document: Mapping[str, Any], folder: Path, held: Mapping[str, Component]
) -> dict[str, str]:
    """Refuse a document whose plug-ins are neither on offer nor `held`.

    Warns of each one whose code differs from what was saved, and returns those notices by role.
    """
    if missing := missing_needs(document, folder, held):
        raise PluginNeeded.of(missing)
    notices = {}
    for requirement in read_needs(document, folder):
        for key, found in _used(requirement, document, held).items():
            role, _, name = key.partition(".")
            digest = found.code.source.digest if isinstance(found, Plugin) else None
            if requirement.sha256 and digest != requirement.sha256:
                notices[role] = (
                    f"The code of the {role} '{name}' has changed since this was saved. Earlier "
                    "results are those of the old code, and may not replay."
                )
    for notice in notices.values():
        warnings.warn(notice, PluginWarning, stacklevel=1)
    return notices


def missing_needs(
    document: Mapping[str, Any], folder: Path, held: Mapping[str, Component] | None = None
) -> list[Requirement]:
    """Returns the document's plug-ins, with the components that are neither loaded nor `held`."""
    missing = []
    for requirement in read_needs(document, folder):
        used = _used(requirement, document, held or {})
        if absent := tuple(key for key, found in used.items() if found is None):
            missing.append(replace(requirement, components=absent))
    return missing


def _used(
    requirement: Requirement, document: Mapping[str, Any], held: Mapping[str, Component]
) -> dict[str, Component | None]:
    """Returns the components of a plug-in that the document names, by key."""
    used = {}
    for key in requirement.components:
        role, _, name = key.partition(".")
        if name in _names_in(document, role):
            used[key] = held.get(key) or components(role).get(name)
    return used


def _names_in(document: Mapping[str, Any], role: str) -> list[Any]:
    if role == STATISTIC:
        names = document.get("record", {}).get("statistics")
        return [*names] if isinstance(names, list | tuple) else [names]
    return [document.get(role, {}).get("name")] if role in ROLES else []


def read_needs(document: Mapping[str, Any], folder: Path) -> Iterable[Requirement]:
    entries = document.get("plugins", [])
    for entry in entries if isinstance(entries, list | tuple) else [None]:
        match entry:
            case {"components": [*keys], **rest} if {*rest} <= {"path", "sha256"} and all(
                isinstance(text, str) and "\0" not in text for text in (*keys, *rest.values())
            ):
                path = Path(os.path.abspath(folder / str(rest["path"]))) if "path" in rest else None
                yield Requirement(path, str(rest.get("sha256", "")), tuple(keys))
            case _:
                raise InputError(
                    'plugins must be tables such as [[plugins]] with path = "mine.py", '
                    'components = ["mutation.flip-block"] and, optionally, sha256.',
                    "plugins",
                )
