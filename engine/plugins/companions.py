"""The functions that come with a user's fitness: its constraints, `describe` and `draw`."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any

from engine.compiler.kernels import Function
from engine.core.encoding import Encoding
from engine.plugins.code import Code
from engine.plugins.invocation import Invocation
from engine.plugins.source import Source
from engine.support.errors import InputError

_ARGUMENTS = {"constraints": ("genes",), "describe": ("genes",), "draw": ("genes", "canvas")}


@dataclass(frozen=True, eq=False)
class Companion:
    function: Function
    code: Code
    """It tells where the function is written, for messages."""
    settings: tuple[str, ...]
    """The problem's own parameters that it names."""

    @classmethod
    def of(cls, keyword: str, function: Any, fitness: Code) -> "Companion":
        """Check what was given for a keyword of `@engine.problem`."""
        arguments = _ARGUMENTS[keyword]
        wanted = f"a function that takes ({', '.join(arguments)})"
        if not callable(function):
            raise InputError(f"{keyword} must be {wanted}, not {function!r:.60}.")
        try:
            signature = inspect.signature(function)
        except ValueError:  # a built-in function may have none
            signature = inspect.signature(lambda *_anything: None)
        named = list(signature.parameters)[len(arguments) :]
        settings = tuple(each.name for each in fitness.settings if each.name in named)
        try:
            signature.bind(*arguments, **dict.fromkeys(settings))
        except TypeError as error:
            raise InputError(
                f"{keyword} must be {wanted}, and then only parameters of the problem or ones "
                f"with a default. This one takes {signature}: {error}."
            ) from None
        code = replace(fitness, role=f"{keyword} function of the problem", by_place=())
        if written := python_function_in(function):
            is_beside = written.__code__.co_filename == fitness.source.filename
            source = fitness.source if is_beside else Source.around(written)
            code = replace(code, source=source, line=written.__code__.co_firstlineno)
        return cls(function, code, settings)

    def with_settings(self, values: Mapping[str, Any]) -> "Companion":
        own = {name: values[name] for name in self.settings}
        return replace(self, function=partial(self.function, **own)) if own else self

    def invocation(self, encoding: Encoding, genes: Any) -> Invocation:
        """Its call on these genes, to be stepped through."""
        named = wraps(self.code.function)(lambda genes: self.function(genes))
        code = replace(self.code, function=named, by_place=("genes",), by_name=())
        return Invocation(code, {}, encoding, {"genes": genes})


def python_function_in(given: Any) -> Function | None:
    """The function behind a partial, a method or an object, if it is written in Python."""
    while isinstance(given, partial):
        given = given.func
    inner = inspect.unwrap(getattr(given, "__func__", given))
    if not inspect.isfunction(inner):
        inner = type(inner).__call__
    return inner if inspect.isfunction(inner) else None
