"""The user's own modules that a plug-in imports, as opposed to installed libraries.

They are kept as text and imported from that text, so that another machine can import them too.
"""

import ast
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from engine.plugins.source import Source
from engine.support.errors import InputError

Neighbours = Mapping[str, Source]
"""The modules by name. A package without an `__init__.py` is given an empty one."""

_OURS = ("engine", "muga_gui", "resources", "__main__")
_PACKAGE_FILE = "__init__.py"
_served: dict[str, Source] = {}
_plugin_folders: set[str] = set()


@cache
def is_users_file(filename: str) -> bool:
    """Whether a file is the user's, and not part of Python, a library or MuGA's engine."""
    path = Path(filename)
    roots = (sysconfig.get_path("stdlib"), Path(__file__).parents[1], getattr(sys, "_MEIPASS", ""))
    return not (
        filename.startswith("<frozen ")
        or {"site-packages", "dist-packages"} & {*path.parts}
        or any(root and path.is_relative_to(root) for root in roots)
        or any(part.name in _installed_in(part.parent) for part in (path, *path.parents))
        or any(_has_compiled_modules(folder) for folder in path.parents)
    )


@cache
def _installed_in(folder: Path) -> set[str]:
    """Returns the packages that pip has put in a folder, as `pip install --target` does."""
    with suppress(OSError):
        records = (each.read_text("utf-8") for each in folder.glob("*.dist-info/RECORD"))
        return {re.split("[/,]", line)[0] for text in records for line in text.splitlines()}
    return set()


@cache
def _has_compiled_modules(folder: Path) -> bool:
    """Whether a folder is a package with compiled modules, which cannot be sent as text."""
    is_package = os.path.isfile(folder / _PACKAGE_FILE)
    return is_package and any(folder.rglob(f"*{EXTENSION_SUFFIXES[-1]}"))


def add_to_path(folder: Path) -> None:
    """Let a plug-in import from its folder by a name that it computes, as a script can."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        _plugin_folders.add(str(folder))


def neighbours_of(source: Source, imported: Iterable[str] = ()) -> dict[str, Source]:
    """Read the modules that `source` imports or that are named, and those that they import."""
    # Another plug-in's folder may hold a different module of the same name, so it comes last.
    usual = [entry for entry in sys.path if entry not in _plugin_folders]
    folders = [*usual, str(source.path.parent), *sys.path]
    found: dict[str, Source] = {}
    waiting = [*imported, *_imports(source.text, "")]
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] in _OURS or parts[0] in sys.stdlib_module_names:
            continue
        places = folders
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            module = found.get(name) or _read(parts[depth - 1], places)
            if module is None:
                break
            if name not in found:
                found[name] = module
                package = name if _is_package(module) else name.rpartition(".")[0]
                waiting += _imports(module.text, package)
            places = [str(module.path.parent)] if _is_package(module) else []
    return found


def _read(name: str, folders: list[str]) -> Source | None:
    spec = PathFinder.find_spec(name, folders)
    if spec is None:
        return None
    if spec.origin is None:
        filename = os.path.join(next(iter(spec.submodule_search_locations or ())), _PACKAGE_FILE)
        is_installed = any(
            finder.find_spec(name, None)
            for finder in sys.meta_path
            if finder not in (PathFinder, _Finder)
        )
        return Source(filename, "") if is_users_file(filename) and not is_installed else None
    if spec.origin.endswith(".py") and is_users_file(spec.origin):
        with suppress(InputError):  # importing it will say what is wrong
            return Source.read(spec.origin)
    return None


def _is_package(module: Source) -> bool:
    return module.filename.endswith(("/" + _PACKAGE_FILE, "\\" + _PACKAGE_FILE))


def _imports(text: str, package: str) -> Iterator[str]:
    """Yields every name that may be a module, even one that only a function imports."""
    with suppress(SyntaxError, ValueError, ImportError):  # running the text will report these
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def serve(neighbours: Neighbours, again: bool = False) -> None:
    """Make these modules importable. If one has changed, or with `again`, they all run anew.

    A module that the program itself has imported is left alone.
    """
    if again or any(_served.get(name, each) != each for name, each in neighbours.items()):
        forget(name for name in neighbours if name in _served)
    adopt({name: each for name, each in neighbours.items() if name not in sys.modules})


def adopt(neighbours: Neighbours) -> None:
    """Count these modules as a plug-in's, which are imported again when it is reloaded."""
    _served.update(neighbours)
    if neighbours and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def forget(names: Iterable[str]) -> dict[str, ModuleType]:
    """Make the next import of these modules run them again. Returns those that were imported."""
    if not (prefixes := tuple(f"{name}." for name in names)):
        return {}
    dropped = [name for name in list(sys.modules) if f"{name}.".startswith(prefixes)]
    return {name: sys.modules.pop(name) for name in dropped}


class _Finder:
    @staticmethod
    def find_spec(
        name: str, _path: Sequence[str] | None, target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        if target:  # importlib.reload must read the file as it is now
            return None
        if not (module := _served.get(name)):
            return None
        folders = [str(module.path.parent)] if _is_package(module) else None
        loader = _Loader(name, module.filename)
        return spec_from_file_location(
            name, module.filename, loader=loader, submodule_search_locations=folders
        )


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile(_served[fullname].text, self.path, "exec", dont_inherit=True)
