"""The decorators that make a kernel an operator. Each one's docstring gives its signature.

Any operator may go on to declare parameters, `State`, `Column`s and `Prepared` values.
"""

from collections.abc import Callable
from typing import Annotated, Any

from engine.compiler.kernels import F, kernel
from engine.core.encoding import Encoding
from engine.core.parameters import Param
from engine.core.registry import register
from engine.stages.operator import Operator
from engine.stages.roles import OPERATOR_ROLES

GeneProbability = Annotated[
    float,
    Param(
        "Chance that each gene mutates.", 0, 1, ("1 / length", lambda run: 1 / max(2, run.length))
    ),
]


def operator(role: str, encoding: type[Encoding] = Encoding, **fields: Any) -> Callable[[F], F]:
    """Registers a kernel in a role, for one kind of encoding or for all."""

    def decorate(function: F) -> F:
        record = OPERATOR_ROLES[role]
        parameters, stage = record.parameters_for(function), record.kernel_for(function)
        register(Operator(role, function, parameters, (encoding,), stage, **fields))
        return kernel(function)

    return decorate


def absent(role: str) -> Callable[[F], F]:
    """Declares the choice of having no operator in a role."""

    def decorate(function: F) -> F:
        register(Operator(role, function, {}))
        return function

    return decorate


def initialisation(encoding: type[Encoding] = Encoding) -> Callable[[F], F]:
    """`(genes, run, ...)` or `(run, population, row, ...)`: writes one new genotype."""
    return operator("initialisation", encoding)


def breeding(encoding: type[Encoding] = Encoding, **fields: Any) -> Callable[[F], F]:
    """`(run, parents, children, ...)`: adds children until there are `run.offspring_size`.

    It may first lower that and `run.size`, for this generation alone. One that declares `growth`
    may raise the children to `run.most_children`.
    """
    return operator("breeding", encoding, **fields)


def selection(function: F) -> F:
    """`(run, population, count, ...)`: calls `run.choose(row)` `count` times."""
    return operator("selection")(function)


def crossover(encoding: type[Encoding], **fields: Any) -> Callable[[F], F]:
    """`(first, second, run, [clone, [partner_clone,]] ...)`: turns copies of two parents into
    their children, in place. One that names `clone` mates whole rows of the pool, copy by copy.
    """
    return operator("crossover", encoding, **fields)


def mutation(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(genes, run, [clone,] ...)`: changes the genes in place, and returns whether it did.

    `(genes, position, run, probability, ...)` changes one gene, and the stage tosses the coins.
    """
    return operator("mutation", encoding)


def local_search(encoding: type[Encoding] = Encoding) -> Callable[[F], F]:
    """`(run, population, row, ...)`: improves a row in place, and returns whether it changed.

    `run.score_of(population, row)` evaluates a row, and `run.move` takes a small random step.
    """
    return operator("local_search", encoding)


def replacement(function: F) -> F:
    """`(run, parents, children, ...)`: fills the survivors with `run.keep(source, row, copies)`."""
    return operator("replacement")(function)


def niching(function: F) -> F:
    """A replacement that calls `run.measure_distances`, which is compiled only when needed."""
    return operator("replacement", needs_distances=True)(function)


def by_fronts(function: F) -> F:
    """A replacement for several objectives. It calls `rank_rows`, which gives rows their scores."""
    return operator("replacement", ranks_fronts=True)(function)


def rescaling(function: F) -> F:
    """`(run, population, ...)`: calls `population.set_copies`, leaving each row at least one."""
    return operator("rescaling")(function)


def extinction(function: F) -> F:
    """`(run, population, ...)`: returns the size of this generation's event, from 0 to 1."""
    return operator("extinction")(function)
