"""Parameters, read from a function's signature. They drive forms, setup files and docs."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from engine.support.errors import InputError, suggestion
from engine.support.files import DataFile
from engine.support.limits import MAX_COUNT

AUTO = "auto"


@dataclass(frozen=True)
class Param:
    """Describes a parameter: `size: Annotated[int, Param("Entrants.", low=1)] = 2`."""

    help: str = ""
    low: float | None = None
    high: float | None = None
    auto: tuple[str, Callable[[Any], float]] | None = None
    """Makes "auto" the default: a label, and a function from the `Run` to the value."""
    hidden: bool = False
    """Whether the generated form leaves it out, because another view edits it."""
    applies: Callable[[Mapping[str, Any]], object] | None = None
    """Says from its table's values whether it has any effect. If not, the form leaves it out."""


@dataclass(frozen=True)
class Parameter(Param):
    name: str = ""
    type: Any = float
    """int, float, bool, str, DataFile, or list (of `item`)."""
    item: Any = None
    default: Any = None
    choices: tuple[str, ...] = ()
    enum: Any = None
    """The IntEnum whose members a kernel receives for the choices."""
    optional: bool = False

    @property
    def accepts(self) -> str:
        """What a user may write, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.type not in (int, float):
            return _TYPE_NAMES[self.type]
        text = _TYPE_NAMES[self.type]
        if self.low is not None and self.high is not None:
            text += f" from {self.low:,} to {self.high:,}"
        elif self.low is not None:
            text += f" of at least {self.low:,}"
        elif self.high is not None:
            text += f" of at most {self.high:,}"
        return f'{text}, or "{AUTO}" ({self.auto[0]})' if self.auto else text

    def check(self, value: Any, key: str, folder: Path) -> Any:
        """The value in its proper type. Files are read, relative to `folder`."""
        if self.optional and (value is None or (value is False and self.type is not bool)):
            return None  # TOML has no word for nothing, so it writes false
        if self.auto and isinstance(value, str) and value == AUTO:
            return value
        if self.type is DataFile and isinstance(value, str | Path):
            try:
                return DataFile.read(folder / os.path.expanduser(value))
            except InputError as error:
                raise InputError(f"{key}: {error}", key) from None
        converted = self._convert(value)
        if converted is None:
            raise InputError(f"{key} must be {self.accepts}, not {repr(value)[:60]}.", key)
        return converted

    def _convert(self, value: Any) -> Any:
        if self.type is list:
            element = replace(self, type=self.item)
            items = map(element._convert, value if isinstance(value, list | tuple) else [value])
            return None if None in (converted := tuple(items)) else converted
        if self.type not in (int, float):
            fits = isinstance(value, self.type) and (not self.choices or value in self.choices)
            return value if fits else None
        if isinstance(value, bool) or not isinstance(value, Real):
            return None
        number: Any = value
        widest = MAX_COUNT if self.type is int else 1e308
        low = -widest if self.low is None else self.low
        high = widest if self.high is None else self.high
        if not low <= number <= high:
            return None
        whole = isinstance(value, Integral) or number == math.floor(number)
        return self.type(number) if whole or self.type is float else None

    def for_kernel(self, value: Any, run: Any) -> Any:
        if self.auto and value == AUTO:
            return self.type(self.auto[1](run))
        return self.enum[value.upper().replace("-", "_")] if self.enum else value


_TYPE_NAMES: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    str: "text",
    list: "a list",
    DataFile: "the path of a file",
}


def parameters_of(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that have a default, or can be automatic. The others are the engine's."""
    return dict(_read_parameters(function))


@lru_cache(maxsize=512)  # each new run asks again
def _read_parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    found = {}
    for name, declared in inspect.signature(function, eval_str=True).parameters.items():
        annotation, described = declared.annotation, Param()
        if get_origin(annotation) is Annotated:
            annotation, *extras = get_args(annotation)
            described = next((extra for extra in extras if isinstance(extra, Param)), described)
        default = AUTO if described.auto else declared.default
        if default is not declared.empty:
            annotation = type(default) if annotation is declared.empty else annotation
            found[name] = _parameter(name, annotation, default, described)
    return found


def _parameter(name: str, annotation: Any, default: Any, described: Param) -> Parameter:
    parameter = Parameter(**vars(described), name=name, default=default)
    if get_origin(annotation) in (Union, UnionType):
        annotation = next(option for option in get_args(annotation) if option is not NoneType)
        parameter = replace(parameter, optional=True)
    if get_origin(annotation) is Literal:
        return replace(parameter, type=str, choices=get_args(annotation))
    if get_origin(annotation) is tuple:
        return replace(parameter, type=list, item=get_args(annotation)[0])
    if isinstance(annotation, type) and issubclass(annotation, IntEnum):
        choices = tuple(hyphenated(member.name) for member in annotation)
        default = hyphenated(default.name)
        return replace(parameter, type=str, choices=choices, enum=annotation, default=default)
    if annotation not in _TYPE_NAMES or annotation is list:
        raise InputError(f"The parameter '{name}' must be an int, float, bool, str or Literal.")
    return replace(parameter, type=annotation)


def hyphenated(name: str) -> str:
    return name.lower().strip("_").replace("_", "-")


def resolve(
    parameters: Mapping[str, Parameter], given: Mapping[str, Any], table: str, folder: Path
) -> dict[str, Any]:
    """A checked value for every parameter, from `given` or else the default."""
    for name in given:
        if name not in parameters:
            key = f"{table}.{name}"
            raise InputError(f"Unknown key {key[:80]}. {suggestion(name, parameters)}", key)
    return {
        name: parameter.check(given.get(name, parameter.default), f"{table}.{name}", folder)
        for name, parameter in parameters.items()
    }
