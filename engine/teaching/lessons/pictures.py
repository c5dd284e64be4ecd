"""The pictures in a page's text, which come from the lesson's folder and from nowhere else."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from engine.support.errors import InputError
from engine.support.files import DataFile

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")  # An SVG could load other files.
_IN_MARKDOWN = re.compile(r"!\[[^\]]*\]\(\s*(?:<([^>]*)>|([^\s)]+))")


def pictures_in(markdown: str) -> list[str]:
    return [bracketed or plain for bracketed, plain in _IN_MARKDOWN.findall(markdown)]


def read_picture(folder: Path, name: str) -> bytes:
    name = unquote(name)
    # The name is judged first, since merely looking at a network path contacts its server.
    is_relative = not re.match(r"[\\/]|\w+:", name) and "\0" not in name
    path = Path(os.path.realpath(folder / name)) if is_relative else None
    if not (path and path.is_relative_to(os.path.realpath(folder))):
        raise InputError(f"The picture {name[:80]} is not shown, since it is outside the folder.")
    if not os.path.isfile(path):
        raise InputError(f"The picture {name[:80]} is missing from the lesson's folder.")
    content = DataFile.read(path).content
    if not content.startswith(_SIGNATURES):
        raise InputError(f"The picture {name[:80]} is not a PNG, JPEG or GIF file.")
    return content
