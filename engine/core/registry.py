"""Every problem and operator, by role and name."""

import importlib
import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from engine.core.encodings.base import Encoding
from engine.core.errors import InputError, suggestion
from engine.core.kernels import Function
from engine.core.parameters import Parameter, hyphenated
from engine.core.run import Run

OPERATOR_ROLES = ("selection", "crossover", "mutation", "replacement", "rescaling", "extinction")
ROLES = ("problem", *OPERATOR_ROLES)


@dataclass(frozen=True, eq=False)
class Component:
    """One decorated function, with what its signature and docstring say."""

    role: str
    function: Function
    parameters: Mapping[str, Parameter]
    encodings: tuple[type[Encoding], ...] = (Encoding,)

    @property
    def name(self) -> str:
        return hyphenated(self.function.__name__)

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return " ".join(self.description.partition("\n\n")[0].split())

    def fits(self, encoding: Encoding) -> bool:
        return isinstance(encoding, self.encodings)

    def install(self, run: Run, encoding: Encoding, values: Mapping[str, Any]) -> None:
        """Make an operator, with these parameter values, the run's stage for its role."""
        raise NotImplementedError


_components: dict[str, dict[str, Component]] = {role: {} for role in ROLES}


def register(component: Component) -> None:
    _components[component.role][component.name] = component


def unregister(component: Component) -> None:
    del _components[component.role][component.name]


@cache
def _import_built_ins() -> None:
    for name in ("engine.operators", "engine.problems"):
        for module in pkgutil.iter_modules(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)


def components(role: str, encoding: Encoding | None = None) -> dict[str, Component]:
    """The components of a role in alphabetical order; given an encoding, those that fit it."""
    _import_built_ins()
    return {
        name: component
        for name, component in sorted(_components[role].items())
        if encoding is None or component.fits(encoding)
    }


def lookup(role: str, name: object, encoding: Encoding | None = None) -> Component:
    offered = components(role, encoding)
    if isinstance(name, str) and name in offered:
        return offered[name]
    if encoding and str(name) in components(role):
        cause = f"{role} '{name}' does not work on {encoding.name}."
    else:
        cause = f"there is no {role} called {name!r:.80}, built in or from a --plugin."
    key = f"{role}.name"
    raise InputError(f"{key}: {cause} {suggestion(str(name), offered)}", key)
