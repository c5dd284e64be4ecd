"""Describes a user's function: the arguments that it takes, and its settings."""

import inspect
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, cast

import numpy as np

from engine.compiler.kernels import Function
from engine.core.parameters import Param, hyphenated, parameters_of
from engine.plugins.errors import Failure, PluginError
from engine.plugins.hints import hint_for
from engine.plugins.source import PluginFile, Source
from engine.stages.roles import OPERATOR_ROLES, STATISTIC
from engine.support.errors import InputError, suggestion

ADAPTATION = "adaptation"
ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "problem": (("genes", "rng"), ()),
    STATISTIC: (("genes", "fitness", "copies"), ("generation",)),
    ADAPTATION: (("state", "success"), ("fitness", "parent_fitness", "generation", "rng")),
    **{
        name: role.plugin_arguments
        for name, role in OPERATOR_ROLES.items()
        if role.plugin_arguments
    },
}
"""For each role, the arguments that may go by place under any name, and those that go by name."""

_GENOMES = ("genes", "first", "second")
_NEVER_SETTINGS = ("rng", "clone", "partner_clone")
_SCRAMBLE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # it is odd, so that different seeds stay different


@dataclass(frozen=True, eq=False)
class Code:
    role: str
    function: Function
    source: Source
    file: PluginFile | None
    """The plug-in file that declared the function. It is None in a script or notebook."""
    line: int
    by_place: tuple[str, ...]
    by_name: tuple[str, ...]
    settings: tuple[inspect.Parameter, ...]
    """The parameters that become form fields, with their annotations filled in."""

    @classmethod
    def of(
        cls, role: str, function: Function, file: PluginFile | None, has_state: bool = False
    ) -> "Code":
        function = _as_function(role, function)
        inner = inspect.unwrap(function)
        placed, named = ARGUMENTS[role]
        offered = tuple(dict.fromkeys((*placed, *named, *["state"] * has_state)))
        declared = inspect.signature(function).parameters
        genomes = [name for name in placed if name in _GENOMES and name not in declared]
        by_place: list[str] = []
        by_name, settings = [], []
        for name, parameter in declared.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            required = parameter.default is parameter.empty
            if required and parameter.kind != parameter.KEYWORD_ONLY:
                usual = "".join(placed[len(by_place) : len(by_place) + 1])
                if genomes and name not in offered:
                    usual = genomes.pop(0)
                free = usual and usual not in declared and usual not in by_place
                by_place.append(usual if free and name not in offered else name)
            elif required or (name in offered and name in _NEVER_SETTINGS):
                by_name.append(name)
            elif setting := _setting(parameter, inner):
                settings.append(setting)
        for name in (*by_place, *by_name):
            if name == "state" and name not in offered and role in OPERATOR_ROLES:
                raise InputError(
                    f"{inner.__name__} takes state, so its decorator must give the first values, "
                    'as in state={"step": 0.1}.'
                )
            if name not in offered:
                raise InputError(
                    f"The parameter '{name}' of {inner.__name__} needs a default, or else the "
                    f"name of something that a {role} is given. {suggestion(name, offered)}"
                )
        needed = placed[:-1] if "copies" not in placed else ()
        if not {*needed} <= {*by_place, *by_name}:
            raise InputError(f"{inner.__name__} must take ({', '.join(needed)}, ...).")
        is_in_file = file and file.source.filename == inner.__code__.co_filename
        source = file.source if file and is_in_file else Source.around(function)
        line = inner.__code__.co_firstlineno
        return cls(role, function, source, file, line, (*by_place,), (*by_name,), (*settings,))

    @property
    def name(self) -> str:
        return hyphenated(self.function.__name__)

    def takes(self, argument: str) -> bool:
        return argument in self.by_place or argument in self.by_name

    @property
    def rng_name(self) -> str | None:
        """What the function calls its generator, which may go by place under another name."""
        return self.own_names.get("rng")

    @property
    def own_names(self) -> dict[str, str]:
        """The function's name for each argument that it takes."""
        declared = inspect.signature(self.function).parameters
        return dict(zip(self.by_place, declared, strict=False)) | {n: n for n in self.by_name}

    def call(
        self,
        offered: Mapping[str, Any],
        settings: Mapping[str, Any],
        compiled: Function | None = None,
    ) -> Any:
        """Call the function, or its `compiled` version, with the arguments that it names."""
        placed = [offered[name] for name in self.by_place]
        named = {name: offered[name] for name in self.by_name}
        return (compiled or self.function)(*placed, **named, **settings)

    def lend_signature(self, stand_in: Callable[..., Any]) -> Function:
        """Give `stand_in` the name, docstring and settings that the registry reads."""
        stand_in.__name__, stand_in.__doc__ = self.function.__name__, self.function.__doc__
        stand_in.__annotations__ = {
            **dict.fromkeys(filter(self.takes, ("clone", "partner_clone")), int),
            **{setting.name: setting.annotation for setting in self.settings},
        }
        vars(stand_in)["__signature__"] = inspect.Signature(self.settings)
        for name, parameter in parameters_of(stand_in).items():
            parameter.check(parameter.default, f"The default of '{name}'", Path())
        return stand_in

    def raised(self, error: BaseException, genomes: Mapping[str, str]) -> PluginError:
        who = f"The {self.role} '{self.name}' failed"
        genomes = hint_for(self.role, self.own_names, str(error)) | {**genomes}
        return PluginError(Failure.caught(who, error, self.source, self.line, genomes))

    def returned(self, what: str, genomes: Mapping[str, str]) -> PluginError:
        summary = f"The {self.role} '{self.name}' returned {what}" + (
            "" if what[-1] == "?" else "."
        )
        line = self._return_line()
        hint = hint_for(self.role, self.own_names, f"{what} {self.source.line(line)}")
        return PluginError(Failure(summary, self.source, line, hint | {**genomes}))

    def _return_line(self) -> int:
        """Returns the line of the function's only `return`, or else the line of its `def`."""
        block = inspect.getblock(self.source.text.splitlines(True)[self.line - 1 :])
        returns = [n for n, text in enumerate(block) if text.lstrip().startswith("return")]
        heading = next((n for n, text in enumerate(block) if text.lstrip().startswith("def ")), 0)
        return self.line + (returns[0] if len(returns) == 1 else heading)


def _as_function(role: str, given: Any) -> Function:
    """A partial, a method or a callable object becomes a function, named as what it calls."""
    inner = given
    while isinstance(inner, partial):
        inner = inner.func
    name = getattr(given, "__name__", None) or getattr(inner, "__name__", type(inner).__name__)
    inner = inspect.unwrap(getattr(inner, "__func__", inner))
    if callable(inner) and not inspect.isfunction(inner):
        inner = type(inner).__call__
    if not inspect.isfunction(inner) or not name.isidentifier():
        raise InputError(f"@engine.{role} goes on a function that is written with def.")
    if inspect.unwrap(given) is inner and not inspect.ismethod(given):
        return cast(Function, given)

    @wraps(inner)
    def function(*placed: Any, **named: Any) -> Any:
        return given(*placed, **named)

    function.__name__, vars(function)["__signature__"] = name, inspect.signature(given)
    return function


def _setting(parameter: inspect.Parameter, function: Function) -> inspect.Parameter | None:
    """Returns the parameter as a form field, or None if no form can hold its default."""
    name, default, annotation = parameter.name, parameter.default, parameter.annotation
    if name == "name":
        raise InputError("A parameter cannot be called 'name', which a setup uses itself.")
    if isinstance(default, np.generic):
        default = default.item()
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, {**vars(typing), **function.__globals__})
        except (NameError, AttributeError):  # the type was imported only for a type checker
            annotation = parameter.empty
    described = Param(f"The parameter '{name}' of the plug-in.")
    if name == "probability":
        described = replace(described, low=0, high=1)
        annotation = float if annotation is parameter.empty else annotation
    if typing.get_origin(annotation) is Annotated:
        annotation, *extras = typing.get_args(annotation)
        described = next((extra for extra in extras if isinstance(extra, Param)), described)
    for kind in (annotation, _kind_of(default)):
        setting = inspect.Parameter(
            name, parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, described]
        )
        with suppress(InputError):

            def probe() -> None: ...

            vars(probe)["__signature__"] = inspect.Signature([setting])
            if kind is not parameter.empty and parameters_of(probe):
                return setting
    return None


def _kind_of(default: object) -> Any:
    if isinstance(default, tuple | list) and default:
        kinds = {type(item) for item in default}
        item = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
        if item in (int, float, str):
            return tuple[item, ...]  # type: ignore[valid-type]
    return type(default)


def shown(values: object) -> str:
    """Returns whatever a function was given or returned, as one line."""
    if isinstance(values, np.ndarray) and values.ndim == 1:
        return " ".join(map(repr, values[:10_000].tolist()))
    return " ".join(repr(values)[:100_000].split())


class Seeded:
    """Reseeds one numpy generator for each call, with a random number from the run.

    A call costs the run one draw however many it makes, so after an edit to one operator the
    other stages of a generation still get the same random numbers.
    """

    def __init__(self) -> None:
        self._bits = np.random.PCG64(0)
        self._state: Any = self._bits.state
        self._generator = np.random.Generator(self._bits)

    def __call__(self, seed: int, place: int = 0) -> np.random.Generator:
        self._state["state"]["state"] = (seed + (place << 64) + place) * _SCRAMBLE % 2**128
        self._bits.state = self._state
        return self._generator
