"""Which plug-ins a setup needs. Nothing here runs one."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.core.errors import InputError
from engine.core.registry import ROLES, Component, components
from engine.plugins.components import Plugin
from engine.plugins.errors import PluginWarning
from engine.plugins.source import Source


@dataclass(frozen=True)
class Need:
    path: Path | None
    """None for code that was in no file, such as a notebook's."""
    sha256: str
    components: tuple[str, ...]
    """Keys such as `mutation.flip-block`."""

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
            "engine.load_plugin)."
        )


class PluginNeeded(InputError):
    """A setup names components of plug-ins that are not loaded."""

    needs: tuple[Need, ...] = ()
    file: Path | None = None
    """What was being opened."""


def needs_of(chosen: Iterable[Component]) -> list[dict[str, Any]]:
    """The `plugins` list of a setup file that uses these components."""
    keys: dict[Source, list[str]] = {}
    for component in chosen:
        if isinstance(component, Plugin):
            keys.setdefault(component.code.source, []).append(component.key)
    return [
        ({"path": os.path.abspath(source.path)} if _is_file(source) else {})
        | {"sha256": source.digest, "components": names}
        for source, names in keys.items()
    ]


def _is_file(source: Source) -> bool:
    return source.is_plugin_file or os.path.isfile(source.path)


def check_needs(
    document: Mapping[str, Any], folder: Path, held: Mapping[str, Component]
) -> dict[str, str]:
    """Refuse a document whose plug-ins are neither on offer nor `held`.

    Warns of each one whose code differs from what was saved, and returns those notices by role.
    """
    missing, notices = [], {}
    for need in _read(document.get("plugins", []), folder):
        absent = []
        for key in need.components:
            role, _, name = key.partition(".")
            if role not in ROLES or document.get(role, {}).get("name") != name:
                continue
            found = held.get(key) or components(role).get(name)
            if found is None:
                absent.append(key)
            elif need.sha256 and (
                not isinstance(found, Plugin) or found.code.source.digest != need.sha256
            ):
                notices[role] = (
                    f"The code of the {role} '{name}' has changed since this was saved. Earlier "
                    "results are those of the old code, and may not replay."
                )
        if absent:
            missing.append(replace(need, components=tuple(absent)))
    if missing:
        error = PluginNeeded(" ".join(need.advice for need in missing), "plugins")
        error.needs = tuple(missing)
        raise error
    for notice in notices.values():
        warnings.warn(notice, PluginWarning, stacklevel=1)
    return notices


def _read(entries: Any, folder: Path) -> Iterable[Need]:
    for entry in entries if isinstance(entries, list | tuple) else [None]:
        match entry:
            case {"components": [*keys], **rest} if {*rest} <= {"path", "sha256"} and all(
                isinstance(text, str) and "\0" not in text for text in (*keys, *rest.values())
            ):
                path = Path(os.path.abspath(folder / str(rest["path"]))) if "path" in rest else None
                yield Need(path, str(rest.get("sha256", "")), tuple(keys))
            case _:
                raise InputError(
                    'plugins must be tables such as [[plugins]] with path = "mine.py", '
                    'components = ["mutation.flip-block"] and, optionally, sha256.',
                    "plugins",
                )
