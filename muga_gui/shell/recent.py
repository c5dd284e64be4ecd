"""The list of files that were opened or saved lately."""

from pathlib import Path

from PySide6.QtCore import QSettings

MOST_RECENT_FILES = 8
_SETTING = "recent"


def recent_files(settings: QSettings) -> list[str]:
    stored = settings.value(_SETTING, [])
    listed = stored if isinstance(stored, list) else [stored]  # Qt reads a list of one as text.
    return [path for path in listed if isinstance(path, str) and path]


def remember_file(settings: QSettings, path: Path) -> None:
    paths = list(dict.fromkeys([str(path.absolute()), *recent_files(settings)]))
    settings.setValue(_SETTING, paths[:MOST_RECENT_FILES])


def forget_files(settings: QSettings) -> None:
    settings.remove(_SETTING)
