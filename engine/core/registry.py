"""Every problem and operator, by role and name."""

import importlib
import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from engine.compiler.kernels import Function
from engine.core.declarations import Column, State
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter, hyphenated
from engine.core.run import Run
from engine.support.errors import InputError, suggestion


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

    @property
    def state(self) -> Mapping[str, State]:
        return {}

    @property
    def columns(self) -> Mapping[str, Column]:
        return {}

    @property
    def hidden_columns(self) -> Mapping[str, Column]:
        """Columns that are only its working space, and mean nothing to a reader."""
        return {}

    def state_key(self, name: str) -> str:
        """The name under which a run holds a piece of this component's state."""
        return f"{self.role}.{self.name}.{name}"

    def install(self, run: Run, problem: Any, values: Mapping[str, Any]) -> None:
        """Make an operator, with these parameter values, the run's stage for its role."""
        raise NotImplementedError


# Operators for different encodings may share a name, as the uniform crossovers do.
_components: defaultdict[str, dict[str, list[Component]]] = defaultdict(dict)


def register(component: Component, replacing: bool = False) -> None:
    namesakes = _components[component.role].setdefault(component.name, [])
    namesakes[:] = [component] if replacing else [*namesakes, component]
    namesakes.sort(key=lambda each: [kind.name for kind in each.encodings])


def unregister(component: Component) -> None:
    del _components[component.role][component.name]


@cache
def _import_built_ins() -> None:
    for name in ("engine.operators", "engine.encodings", "engine.problems"):
        for module in pkgutil.iter_modules(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)


def all_components(role: str) -> list[Component]:
    """The components of a role in alphabetical order, with each of those that share a name."""
    _import_built_ins()
    return [each for _, namesakes in sorted(_components[role].items()) for each in namesakes]


def components(role: str, encoding: Encoding | None = None) -> dict[str, Component]:
    """One component of a role for each name; given an encoding, those that fit it."""
    offered: dict[str, Component] = {}
    for component in all_components(role):
        if encoding is None or component.fits(encoding):
            offered.setdefault(component.name, component)
    return offered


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
