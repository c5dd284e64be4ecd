"""The decorator that makes a plain Python function a problem. It returns it unchanged."""

import inspect
import math
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal

from engine.compiler.kernels import F
from engine.core.encoding import Encoding
from engine.core.parameters import parameters_of
from engine.plugins import pickling  # noqa: F401 (importing it tells pickle)
from engine.plugins.code import Code
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.loading import declare, file_being_run
from engine.support.errors import InputError


def problem(
    encoding: Encoding | Callable[..., Encoding],
    goal: Literal["max", "min"] = "max",
    optimum: float | Callable[..., float] | None = None,
    *,
    tolerance: float = 0.0,
    batch: bool = False,
    noisy: bool = False,
    compiled: bool = False,
) -> Callable[[F], F]:
    """`(genes, ...)` returns the fitness; with `batch`, a vector of them for a matrix of genes.

    A `noisy` function may name `rng`, and none of its values is reused. `encoding` and `optimum`
    may be functions of any of the problem's own parameters.
    """
    if goal not in ("max", "min"):
        raise InputError(f'goal must be "max" or "min", not {goal!r}.')
    if not isinstance(tolerance, Real) or not 0 <= tolerance < math.inf:
        raise InputError(f"tolerance must be a number of at least 0, not {tolerance!r}.")
    bare = inspect.isfunction(encoding) and "genes" in inspect.signature(encoding).parameters
    if bare or isinstance(encoding, type):
        raise InputError("Give a problem's encoding and length: @engine.problem(engine.Bits(40)).")

    def decorate(function: F) -> F:
        code = Code.of("problem", function, file_being_run())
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

        def build(**given: Any) -> PythonProblem:
            settings = {n: p.for_kernel(given[n], None) for n, p in parameters_of(build).items()}
            genome, best = _worked_out(encoding, settings), _worked_out(optimum, settings)
            if not isinstance(genome, Encoding):
                raise InputError(f"The encoding must be like engine.Bits(40), not {genome!r}.")
            if best is not None and not (isinstance(best, Real) and math.isfinite(best)):
                raise InputError(f"optimum must be a finite number, not {best!r}.")
            return PythonProblem(
                encoding=genome,
                fitness=code.function,
                goal=goal,
                optimum=None if best is None else float(best),
                tolerance=tolerance,
                noisy=noisy,
                code=code,
                settings=settings,
                batch=batch,
                compiled=compiled,
                builder=build,
            )

        parameters = parameters_of(code.lend_signature(build))
        # A mistake then shows at the decorator.
        build(**{name: each.default for name, each in parameters.items()})
        declare(Plugin("problem", build, parameters, code=code))
        return function

    return decorate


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
