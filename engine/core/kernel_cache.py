"""Where compiled kernels are kept between launches.

numba's own cache misses edits to callees in other files, and depends on the folder that a bundled
app starts from. Here a kernel's key is the text of every engine module that it can reach.
"""

import hashlib
import os
import pickle
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from engine.core.errors import InputError
from engine.core.files import replacing

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (engine[\w.]*) import (.+)", re.MULTILINE)
_DIGEST_BYTES = 32


def folder() -> Path:
    return Path(os.environ.get("MUGA_CACHE") or user_cache_path("muga-gui", False)) / "kernels"


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """A module's text and what it imports. Names that are not modules have neither."""
    base = _ROOT.joinpath(*module.split("."))
    for path in (base.with_suffix(".py"), base / "__init__.py"):
        if path.is_file():
            text = path.read_text("utf-8")
            imported = []
            for package, names in _IMPORT.findall(text):
                imported += [package, *(f"{package}.{name}" for name in names.split(", "))]
            return text, imported
    return "", []


def key(modules: Iterable[str], details: object) -> str:
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in reached:
            reached.add(module)
            waiting += _source(module)[1]
    text = repr(details) + "".join(_source(module)[0] for module in sorted(reached))
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def load(name: str) -> Any:
    """What was stored under `name`, or None if it is missing or damaged."""
    with suppress(OSError):
        content = (folder() / name).read_bytes()
        digest, payload = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if hashlib.sha256(payload).digest() == digest:
            return pickle.loads(payload)
    return None


def store(name: str, value: object) -> None:
    """Keep `value`. A cache that cannot be written only costs time at the next launch."""
    payload = pickle.dumps(value)
    with suppress(OSError, InputError):
        folder().mkdir(parents=True, exist_ok=True)
        with replacing(folder() / name) as draft:
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
