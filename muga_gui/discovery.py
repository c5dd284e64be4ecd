"""Imports a whole package, so that the classes in its modules register themselves."""

import pkgutil
from functools import cache
from importlib import import_module


@cache
def import_modules_of(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        import_module(module.name)
