"""Any callable as a problem. It joins no registry, so two of them never take each other's place."""

import inspect
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from engine.compiler.kernels import Function
from engine.core.encoding import Encoding
from engine.core.parameters import hyphenated
from engine.core.problem import Problem
from engine.core.registry import components
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.problem_decorator import check_callable, problem_plugin
from engine.plugins.source import Source
from engine.plugins.told import ToldProblem


@dataclass(frozen=True)
class _CallersSource(Source):
    """The script or cell around a callable. It is no plug-in, so a saved run does not name it."""

    @property
    def is_on_disk(self) -> bool:
        return False

    @cached_property
    def digest(self) -> str:
        return ""


def is_of_callable(problem: Problem) -> bool:
    """Whether a problem was made here, so that no plug-in file can supply it."""
    return isinstance(problem, PythonProblem) and isinstance(problem.code.source, _CallersSource)


def callable_problem(given: Function, encoding: Encoding, **options: Any) -> Plugin:
    """A problem that calls `given(genes)`, with the `options` of `@engine.problem`.

    Any other parameter keeps its default, except that a noisy function may take `rng`.
    """
    check_callable(given)
    takes_rng = _wants_generator(given, options.get("noisy", False))
    plugin = problem_plugin(_of_genes(given, takes_rng), encoding, **options)
    name = plugin.name.strip("-") or "fitness"
    while hyphenated(name) in components("problem"):
        name = f"my-{name}"
    return _private(plugin, name, is_told=False, notes=())


def told_problem(
    name: str,
    encoding: Encoding,
    takes_rng: bool = False,
    notes: tuple[str, ...] = (),
    is_constrained: bool = False,
    **options: Any,
) -> Plugin:
    """A problem without a function. `takes_rng` is whether the one that it had took `rng`."""

    def fitness(_genes: Any) -> None:
        """Its fitness values were given from Python."""

    options["constraints"] = fitness if is_constrained else None  # it is never called either
    plugin = problem_plugin(_of_genes(fitness, takes_rng), encoding, **options)
    return _private(plugin, name, is_told=True, notes=notes)


def _private(plugin: Plugin, name: str, is_told: bool, notes: tuple[str, ...]) -> Plugin:
    source = plugin.code.source
    code = replace(plugin.code, source=_CallersSource(source.filename, source.text, False))
    plain = plugin.function

    def build(**handling: Any) -> Problem:
        problem: PythonProblem = replace(
            plain(**handling), code=code, builder=build, notes=list(notes)
        )
        return ToldProblem.like(problem) if is_told else problem

    build.__name__, build.__doc__ = name, plain.__doc__ or "A function from Python."
    return Plugin("problem", build, plugin.parameters, code=code)


def _of_genes(given: Function, takes_rng: bool) -> Function:
    """The callable with its other parameters hidden, since those would become settings."""
    taken = [inspect.Parameter("genes", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    taken += [inspect.Parameter("rng", inspect.Parameter.KEYWORD_ONLY)] * takes_rng
    function = partial(given)
    vars(function)["__signature__"] = inspect.Signature(taken)
    return function


def _wants_generator(given: Function, is_noisy: bool) -> bool:
    with suppress(ValueError, KeyError):  # a function in C may have no signature
        default = inspect.signature(given).parameters["rng"].default
        return default is inspect.Parameter.empty or (is_noisy and default is None)
    return False
