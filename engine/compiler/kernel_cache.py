"""Where compiled kernels are kept between launches.

numba's own cache misses edits to callees in other files, and depends on the folder that a bundled
app starts from. Here a kernel's key is the text of every engine module that it can reach,
and the versions of Python, numba and llvmlite.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import llvmlite
from platformdirs import user_cache_path

from engine.support.errors import InputError
from engine.support.files import replacing

_ROOT = Path(__file__).parents[2]
_FROM_IMPORT = re.compile(r"from +(engine[\w.]*|\.[\w.]*) +import *(\((?:#.*|[^)#])*|(?:\\\n|.)*)")
# It follows `import`, or is spelled out where it is used.
_FULL_NAME = re.compile(r"engine(?:\.\w+)+")
_DIGEST_BYTES = 32

SHIPPED_VARIABLE = "MUGA_SHIPPED_KERNELS"
"""A bundle sets it to the read-only folder of its own kernels. Worker processes inherit it."""


def folder() -> Path:
    return Path(os.environ.get("MUGA_CACHE") or user_cache_path("muga-gui", False)) / "kernels"


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """A module's text and the names that it may import. Names that are not modules have neither.

    Parsing the text would slow every launch, so patterns find the names. One too many is harmless.
    """
    base = os.path.join(_ROOT, *module.split("."))
    for path, package in ((f"{base}.py", _parent(module)), (f"{base}/__init__.py", module)):
        if os.path.isfile(path):
            text = Path(path).read_text("utf-8")
            imported = [_parent(module), *_FULL_NAME.findall(text)]
            for origin, names in _FROM_IMPORT.findall(text):
                with suppress(ImportError):  # prose can look like a relative import
                    origin = resolve_name(origin, package)
                    imported.append(origin)
                    if _is_package(origin):
                        imported += [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
            return text, [name for name in imported if name]
    return "", [_parent(module)] if "." in module else []


def _parent(module: str) -> str:
    return module.rpartition(".")[0]


@cache
def _is_package(module: str) -> bool:
    return os.path.isdir(os.path.join(_ROOT, *module.split(".")))


@cache
def _compiler_versions() -> tuple[str, ...]:
    """numba's version is read from its file, as importing numba takes longer than most runs."""
    spec = find_spec("numba")
    numba = Path(str(spec and spec.origin)).with_name("_version.py").read_text("utf-8")
    # The rest of `sys.version` may differ between a bundle and the Python that built it.
    return sys.version.split()[0], llvmlite.__version__, numba


def key(modules: Iterable[str], details: object) -> str:
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in reached:
            reached.add(module)
            waiting += _source(module)[1]
    text = repr((details, _compiler_versions())) + "".join(
        _source(module)[0] for module in sorted(reached)
    )
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def load(name: str) -> Any:
    """What was stored under `name`, or None if it is missing or damaged."""
    return _read(folder() / name)


def load_shipped(name: str) -> Any:
    shipped = os.environ.get(SHIPPED_VARIABLE)
    return _read(Path(shipped, name)) if shipped else None


def _read(path: Path) -> Any:
    with suppress(OSError):
        content = path.read_bytes()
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
