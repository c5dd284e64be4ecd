"""The decorators that make a plain Python function an operator. Each returns it unchanged."""

from collections.abc import Callable
from typing import Any

from engine.compiler.kernels import F
from engine.core.encoding import Encoding
from engine.plugins import pickling  # noqa: F401 (importing it tells pickle)
from engine.plugins.code import Code
from engine.plugins.components import PluginOperator
from engine.plugins.loading import declare, file_being_run
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError

_ENCODINGS = "engine.Bits, engine.Integers, engine.Reals, engine.Permutation or engine.Variables"


def _operator(role: str, function: F, *encodings: type[Encoding]) -> F:
    code = Code.of(role, function, file_being_run())
    stand_in = code.lend_signature(lambda: None)
    record = OPERATOR_ROLES[role]
    parameters, stage = record.parameters_for(stand_in), record.kernel_for(stand_in)
    declare(PluginOperator(role, stand_in, parameters, encodings or (Encoding,), stage, code=code))
    return function


def _variation(role: str, encodings: tuple[Any, ...]) -> Callable[[F], F]:
    kinds = tuple(type(each) if isinstance(each, Encoding) else each for each in encodings)
    if not kinds or not all(isinstance(k, type) and issubclass(k, Encoding) for k in kinds):
        raise InputError(f"Say what it works on, as in @engine.{role}(engine.Bits): {_ENCODINGS}.")
    return lambda function: _operator(role, function, *kinds)


def mutation(*encodings: type[Encoding]) -> Callable[[F], F]:
    """`(genes, rng, ...)` returns the child. It may change `genes`, and may name `clone`."""
    return _variation("mutation", encodings)


def crossover(*encodings: type[Encoding]) -> Callable[[F], F]:
    """`(first, second, rng, ...)` returns two children. It may name `clone`."""
    return _variation("crossover", encodings)


def _on_populations(role: str, given: tuple[Any, ...]) -> Any:
    """The decorator may be bare, have empty brackets, or name the encodings that it works on."""
    if len(given) == 1 and not isinstance(given[0], type | Encoding):
        return _operator(role, given[0])
    return _variation(role, given or (Encoding,))


def selection(*function: Any) -> Any:
    """`(fitness, copies, count, rng, ...)` returns `count` row numbers: the mating pool.

    Here and below, a higher `fitness` is always better: a minimised one arrives negated.
    """
    return _on_populations("selection", function)


def replacement(*function: Any) -> Any:
    """`(fitness, copies, is_child, size, rng, ...)` returns row numbers in order of preference.

    The rows are the parents and then the children. They survive until there are `size`.
    """
    return _on_populations("replacement", function)


def rescaling(*function: Any) -> Any:
    """`(fitness, copies, rng, ...)` returns each row's new copies, at least 1."""
    return _on_populations("rescaling", function)


def extinction(*function: Any) -> Any:
    """`(fitness, copies, rng, ...)` returns whether to strike now, or how hard, from 0 to 1."""
    return _on_populations("extinction", function)
