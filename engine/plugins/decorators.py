"""The decorators that make a plain Python function an operator or a statistic.

Each returns it unchanged. An operator's decorator also takes `state`, a dict of numbers or arrays
that the function then gets as `state`, and `resets`, whether an extinction sets them back.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from engine.compiler.kernels import F, Function
from engine.core.encoding import Encoding
from engine.plugins import pickling  # noqa: F401 (importing it tells pickle)
from engine.plugins.code import ADAPTATION, Code
from engine.plugins.components import PluginOperator, PluginStatistic
from engine.plugins.loading import declare, file_being_run
from engine.plugins.operator_state import declared_state
from engine.stages.roles import OPERATOR_ROLES, STATISTIC
from engine.support.errors import InputError

_ENCODINGS = "engine.Bits, engine.Integers, engine.Reals, engine.Permutation or engine.Variables"

Starts = Mapping[str, Any] | None


def _operator(
    role: str, given: tuple[Any, ...], state: Starts, resets: bool, adapt: Function | None = None
) -> Callable[[F], F]:
    kinds = tuple(type(each) if isinstance(each, Encoding) else each for each in given)
    if not kinds or not all(isinstance(k, type) and issubclass(k, Encoding) for k in kinds):
        raise InputError(f"Say what it works on, as in @engine.{role}(engine.Bits): {_ENCODINGS}.")
    kept = {} if state is None else declared_state(state, resets)
    if adapt is not None and not kept:
        raise InputError('adapt needs some state to change, as in state={"step": 0.1}.')

    def decorate(function: F) -> F:
        code = Code.of(role, function, file_being_run(), has_state=bool(kept))
        adaptation = None if adapt is None else Code.of(ADAPTATION, adapt, file_being_run())
        both = (*(adaptation.settings if adaptation else ()), *code.settings)
        settings = {each.name: each for each in both}
        stand_in = replace(code, settings=(*settings.values(),)).lend_signature(lambda: None)
        record = OPERATOR_ROLES[role]
        parameters, stage = record.parameters_for(stand_in), record.kernel_for(stand_in)
        for name in kept:
            if name in parameters or code.takes(name):
                raise InputError(f"'{name}' names both a parameter and some state. Rename one.")
        own: dict[str, Any] = {"code": code, "own_state": kept, "adaptation": adaptation}
        declare(PluginOperator(role, stand_in, parameters, kinds, stage, **own))
        return function

    return decorate


def _for_any_encoding(role: str, given: tuple[Any, ...], state: Starts, resets: bool) -> Any:
    """The decorator may be bare, have empty brackets, or name the encodings that it works on."""
    if len(given) == 1 and not isinstance(given[0], type | Encoding):
        return _operator(role, (Encoding,), state, resets)(given[0])
    return _operator(role, given or (Encoding,), state, resets)


def mutation(
    *encodings: type[Encoding],
    state: Starts = None,
    resets: bool = True,
    adapt: Function | None = None,
) -> Callable[[F], F]:
    """`(genes, rng, ...)` returns the child. It may change `genes`, and may name `clone`.

    After each generation, `adapt(state, success, ...)` is told the share of the children that it
    changed which beat their parents.
    """
    return _operator("mutation", encodings, state, resets, adapt)


def crossover(
    *encodings: type[Encoding],
    state: Starts = None,
    resets: bool = True,
    adapt: Function | None = None,
) -> Callable[[F], F]:
    """`(first, second, rng, ...)` returns two children. It may name `clone`, and may `adapt`."""
    return _operator("crossover", encodings, state, resets, adapt)


def initialisation(*encodings: Any, state: Starts = None, resets: bool = False) -> Any:
    """`(rng, ...)` returns one new genotype. It may name `genes`, a random one to start from.

    Its state outlasts an extinction, so that the newcomers differ from the first population.
    """
    return _for_any_encoding("initialisation", encodings, state, resets)


def local_search(*encodings: Any, state: Starts = None, resets: bool = True) -> Any:
    """`(genes, fitness, rng, ...)` returns the improved child. Each `fitness(genes)` counts.

    Here and below, a higher `fitness` is always better: a minimised one arrives negated.
    """
    return _for_any_encoding("local_search", encodings, state, resets)


def selection(*function: Any, state: Starts = None, resets: bool = True) -> Any:
    """`(fitness, copies, count, rng, ...)` returns `count` row numbers: the mating pool."""
    return _for_any_encoding("selection", function, state, resets)


def replacement(*function: Any, state: Starts = None, resets: bool = True) -> Any:
    """`(fitness, copies, is_child, size, rng, ...)` returns row numbers in order of preference.

    The rows are the parents and then the children. They survive until there are `size`.
    """
    return _for_any_encoding("replacement", function, state, resets)


def rescaling(*function: Any, state: Starts = None, resets: bool = True) -> Any:
    """`(fitness, copies, rng, ...)` returns each row's new copies, at least 1."""
    return _for_any_encoding("rescaling", function, state, resets)


def extinction(*function: Any, state: Starts = None, resets: bool = True) -> Any:
    """`(fitness, copies, rng, ...)` returns whether to strike now, or how hard, from 0 to 1."""
    return _for_any_encoding("extinction", function, state, resets)


def statistic(*given: Any) -> Any:
    """`(genes, fitness, copies, ...)` returns one number about a generation's rows.

    The fitness is the problem's own, and never negated. A setup names it in `record.statistics`.
    """
    kinds = tuple(each for each in given if isinstance(each, type) and issubclass(each, Encoding))

    def decorate(function: F) -> F:
        code = Code.of(STATISTIC, function, file_being_run())
        declare(PluginStatistic(STATISTIC, code.function, {}, kinds or (Encoding,), code=code))
        return function

    return decorate(given[0]) if len(kinds) < len(given) else decorate
