"""Finds what a plug-in keeps between calls: globals, closures, defaults and attributes."""

import hashlib
import pickle
import random
import sys
import warnings
from collections.abc import Iterable
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.plugins.neighbours import is_users_file

Fingerprints = dict[tuple[str, str], bytes | None]
"""A hash for each module and variable. It is None for an opaque value, such as an open file."""


def global_generators() -> tuple[Any, Any]:
    """Returns the state of Python's and numpy's shared generators."""
    name, key, *rest = np.random.get_state()
    return random.getstate(), (name, np.asarray(key).tolist(), *rest)


def restore_global_generators(state: tuple[Any, Any]) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def fingerprints(plugins: Iterable[Plugin], modules: Iterable[str] = ()) -> Fingerprints:
    """Hash each function, and each variable of the named modules and of those that they use."""
    visited = _Visited()
    for name in sys.modules.keys() & set(modules):
        visited.add(vars(sys.modules[name]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some objects warn when they are pickled
        found = {
            (code.role, code.function.__name__): _fingerprint(code.function, visited)
            for each in plugins
            for code in each.codes
        }
        visited.names |= {name for _, name in found}
        for namespace in visited.namespaces:  # the list grows as more modules are reached
            for name, value in list(namespace.items()):
                if not name.startswith("__"):
                    found[namespace.get("__name__", ""), name] = _fingerprint(value, visited)
    # `with open(path) as file` leaves a variable that cannot be read, but no function uses it.
    return {key: each for key, each in found.items() if each or key[1] in visited.names}


def changed(before: Fingerprints, after: Fingerprints) -> set[tuple[str, str]]:
    """Returns the variables that are known to differ."""
    return {key for key, _ in before.items() ^ after.items()}


def unreadable(found: Fingerprints) -> set[tuple[str, str]]:
    """The variables that may change without it showing."""
    return {key for key, fingerprint in found.items() if fingerprint is None}


class _Visited:
    """The globals of the user's modules that have been met, and the names that their code uses."""

    def __init__(self) -> None:
        self.namespaces: list[dict[str, Any]] = []
        self.names: set[str] = set()

    def add(self, namespace: dict[str, Any]) -> None:
        if not any(namespace is each for each in self.namespaces):
            self.namespaces.append(namespace)

    def add_names(self, code: CodeType) -> None:
        self.names.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.add_names(constant)


def _fingerprint(value: object, visited: _Visited) -> bytes | None:
    digest = hashlib.sha256()
    try:
        _Describer(digest, visited).dump(value)
    except Exception:  # pickling runs the value's own code, which may raise anything
        return None
    return digest.digest()


class _Describer(pickle.Pickler):
    """Pickles a value into a hash. It looks inside the user's functions and classes too."""

    def __init__(self, digest: Any, visited: _Visited) -> None:
        super().__init__(SimpleNamespace(write=digest.update), protocol=5)
        self._visited = visited

    def reducer_override(self, value: Any) -> Any:
        parts = None if value is int else self._parts(value)
        return NotImplemented if parts is None else (int, (id(value),), parts)

    def _parts(self, value: Any) -> list[Any] | None:
        """Returns the parts of a value that can change, or None to leave the value to pickle."""
        if isinstance(value, FunctionType):
            if is_users_file(value.__code__.co_filename):
                self._visited.add(value.__globals__)
                self._visited.add_names(value.__code__)
            elif "<locals>" not in value.__code__.co_qualname:
                return []
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return [value.__defaults__, value.__kwdefaults__, cells, vars(value)]
        if isinstance(value, ModuleType):
            if _is_users_module(value):
                self._visited.add(vars(value))
            return []
        if isinstance(value, type):
            return _class_parts(value)
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget, value.fset]
        if hasattr(type(value), "cache_info"):  # this is a function under functools.cache
            is_users = is_users_file(value.__wrapped__.__code__.co_filename)
            return [value.cache_info().currsize, value.__wrapped__] if is_users else []
        is_compiled = callable(value) and type(value).__module__.startswith("numba.")
        is_shared = type(value) in (random.Random, np.random.RandomState) and any(
            value is getattr(draw, "__self__", None) for draw in (random.random, np.random.rand)
        )
        return [] if is_compiled or is_shared or isinstance(value, Encoding) else None


def _is_users_module(module: ModuleType) -> bool:
    filename = vars(module).get("__file__")
    return isinstance(filename, str) and is_users_file(filename)


def _class_parts(kind: type) -> list[Any]:
    # A script's class that was sent by value belongs to no module that can be looked up.
    module = sys.modules.get(kind.__module__)
    if module and kind.__module__ != "__main__" and not _is_users_module(module):
        return []
    return [
        kind.__bases__,
        {
            name: value
            for name, value in vars(kind).items()
            if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
        },
    ]
