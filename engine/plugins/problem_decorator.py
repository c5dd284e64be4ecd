"""Makes a problem of a plain Python function, and the decorator that offers it by name."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any, Literal

import numpy as np

from engine.compiler.kernels import F, Function
from engine.core.constraints import METHOD_KEYS, PENALTY, Constraints, Handling, Penalty
from engine.core.encoding import Encoding
from engine.core.objectives import ReferencePoint, names_of, objectives_of
from engine.core.parameters import Parameter, parameters_of
from engine.plugins import pickling  # noqa: F401 (importing it tells pickle)
from engine.plugins.code import Code
from engine.plugins.companions import Companion, python_function_in
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.loading import declare, file_being_run
from engine.plugins.neighbours import is_users_file
from engine.plugins.source import PluginFile
from engine.support.errors import InputError

Goal = Literal["max", "min"]
Space = Encoding | Callable[..., Encoding]
Optimum = float | Callable[..., float] | None


def problem(
    encoding: Space,
    goal: Goal = "max",
    optimum: Optimum = None,
    *,
    tolerance: float = 0.0,
    batch: bool = False,
    noisy: bool = False,
    compiled: bool = False,
    constraints: Function | Sequence[Function] | None = None,
    describe: Function | None = None,
    draw: Function | None = None,
    objectives: int | Sequence[str] = 1,
    reference_point: Sequence[float] | None = None,
) -> Callable[[F], F]:
    """`(genes, ...)` returns the fitness; with `batch`, a vector of them for a matrix of genes.

    A `noisy` function may name `rng`, and none of its values is reused. `encoding` and `optimum`
    may be functions of any of the problem's own parameters.

    `constraints(genes)` returns values that are all at most 0 for a feasible genotype; a list of
    such functions will do too. `describe(genes)` returns the phenotype as text, and
    `draw(genes, canvas)` draws it. All three may also name the problem's parameters.

    `objectives` is how many values the function returns, or a list of their names. They all have
    the `goal`. Their hypervolume is measured from `reference_point`.
    """
    _check(encoding, goal, tolerance)

    def decorate(function: F) -> F:
        plugin = problem_plugin(
            function, encoding, goal, optimum, tolerance=tolerance, batch=batch, noisy=noisy,
            compiled=compiled, constraints=constraints, describe=describe, draw=draw,
            objectives=objectives, reference_point=reference_point, file=file_being_run(),
        )  # fmt: skip
        declare(plugin)
        return function

    return decorate


def problem_plugin(
    function: Function,
    encoding: Space,
    goal: Goal = "max",
    optimum: Optimum = None,
    *,
    tolerance: float = 0.0,
    batch: bool = False,
    noisy: bool = False,
    compiled: bool = False,
    constraints: Function | Sequence[Function] | None = None,
    describe: Function | None = None,
    draw: Function | None = None,
    objectives: int | Sequence[str] = 1,
    reference_point: Sequence[float] | None = None,
    file: PluginFile | None = None,
) -> Plugin:
    """Any callable as a problem. It is not registered, so pass it to `Setup.of` in `held`.

    `file` is the plug-in file that declares it, if any.
    """
    _check(encoding, goal, tolerance)
    code = Code.of("problem", _named(function), file)
    name = code.function.__name__
    if code.rng_name == "rng" and not noisy:
        raise InputError(f"{name} takes rng, so it needs noisy=True.")
    if code.rng_name and not noisy:
        raise InputError(
            f"The parameter '{code.rng_name}' of {name} needs a default, as in "
            f"{code.rng_name}=VALUE. A fitness function is given only one array, of all genes."
        )
    if compiled and code.function is not function:
        raise InputError("compiled=True needs a plain function that is written with def.")
    listed = constraints if isinstance(constraints, list | tuple) else [constraints]
    constraining = [Companion.of("constraints", each, code) for each in listed if each is not None]
    describing = None if describe is None else Companion.of("describe", describe, code)
    drawing = None if draw is None else Companion.of("draw", draw, code)

    def build(**given: Any) -> PythonProblem:
        settings = {name: parameters[name].for_kernel(given[name], None) for name in own_names}
        handling = [given[key] for key in METHOD_KEYS if key in given]
        genome, best = _worked_out(encoding, settings), _worked_out(optimum, settings)
        if not isinstance(genome, Encoding):
            raise InputError(f"The encoding must be like engine.Bits(40), not {genome!r}.")
        if best is not None and not (isinstance(best, Real) and math.isfinite(best)):
            raise InputError(f"optimum must be a finite number, not {best!r}.")
        if compiled and genome.names:
            raise InputError(
                "compiled=True needs genes that are an array, and named variables come as a dict."
            )
        return PythonProblem(
            encoding=genome,
            fitness=function,
            goal=goal,
            objectives=objectives_of(objectives, given.get("reference_point")),
            optimum=None if best is None else float(best),
            tolerance=tolerance,
            noisy=noisy,
            picture_title="Picture" if drawing else "",
            code=code,
            settings=settings,
            batch=batch,
            compiled=compiled,
            builder=build,
            constraints=Constraints(*handling) if constraining else None,
            constraining=tuple(each.with_settings(settings) for each in constraining),
            describing=describing and describing.with_settings(settings),
            drawing=drawing and drawing.with_settings(settings),
        )

    own_names = [setting.name for setting in code.settings]
    added = dict(inspect.signature(_handling).parameters) if constraining else {}
    added |= _reference_parameter(objectives, reference_point)
    if taken := added.keys() & own_names:
        raise InputError(f"A parameter cannot be called '{min(taken)}', which a setup uses itself.")
    offered = replace(code, settings=(*code.settings, *added.values()))
    parameters = parameters_of(offered.lend_signature(build))
    # A mistake then shows at the decorator.
    build(**{name: each.default for name, each in parameters.items()})
    return Plugin("problem", build, parameters, code=code)


def _handling(
    *, constraint_handling: Handling = "feasibility-first", constraint_penalty: Penalty = PENALTY
) -> None:
    """The parameters that a problem with constraints has beside its own."""


def _reference_parameter(objectives: object, given: Any) -> dict[str, inspect.Parameter]:
    """The parameter that a problem with several objectives has beside its own."""
    names = names_of(objectives)
    if len(set(names)) < len(names):
        raise InputError(f"Two objectives have the same name, in {list(names)!r:.80}.")
    if len(names) == 1:
        if given is not None:
            raise InputError("reference_point is for several objectives. Give objectives= too.")
        return {}
    name, given = "reference_point", given.tolist() if isinstance(given, np.ndarray) else given
    point = Parameter(type=list, item=float, optional=True).check(given, name, Path())
    kind = inspect.Parameter.KEYWORD_ONLY
    return {name: inspect.Parameter(name, kind, default=point, annotation=ReferencePoint)}


def _check(encoding: Space, goal: str, tolerance: float) -> None:
    if goal not in ("max", "min"):
        raise InputError(f'goal must be "max" or "min", not {goal!r}.')
    if not isinstance(tolerance, Real) or not 0 <= tolerance < math.inf:
        raise InputError(f"tolerance must be a number of at least 0, not {tolerance!r}.")
    bare = inspect.isfunction(encoding) and "genes" in inspect.signature(encoding).parameters
    if bare or isinstance(encoding, type):
        raise InputError("Give a problem's encoding and length: @engine.problem(engine.Bits(40)).")


def check_callable(given: object) -> None:
    if not callable(given):
        raise InputError(f"The fitness must be a function of the genes, not {given!r:.60}.")


def _named(given: Any) -> Function:
    """A component needs a name and a place in Python code, which a lambda or a built-in lacks."""
    check_callable(given)
    written = python_function_in(given)
    is_object = not isinstance(given, FunctionType | MethodType | partial)
    if written and is_object and not is_users_file(written.__code__.co_filename):
        written = None  # np.sum is such an object, and its other parameters are no settings
    own_name = getattr(getattr(given, "func", given), "__name__", "unnamed")
    if written and written.__name__.isidentifier() and own_name.isidentifier():
        named: Function = given
    elif written:
        named = partial(given)
        vars(named)["__name__"] = "fitness"
    else:

        def fitness(genes: Any) -> Any:
            return given(genes)

        fitness.__module__ = "built-in"  # so that it goes to other processes without this module
        named = fitness
    return named


def _worked_out(value: Any, settings: dict[str, Any]) -> Any:
    if not callable(value):
        return value
    names = inspect.signature(value).parameters
    try:
        return value(**{name: settings[name] for name in names if name in settings})
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The problem's encoding or optimum failed: {error!r}.") from None
