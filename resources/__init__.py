"""Data that ships with MuGA."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
# A wheel or a bundle carries the docs folder here; a checkout has it at the top.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parent / "docs"


def catalogue(kind: str) -> dict[str, str]:
    """The TOML files of a subfolder by name, each with the comment on its first line."""
    return dict(_first_lines(kind))


@cache
def _first_lines(kind: str) -> dict[str, str]:
    return {
        path.stem: path.read_text("utf-8").partition("\n")[0].lstrip("# ")
        for path in sorted((FOLDER / kind).glob("*.toml"))
    }
