"""The tables of a setup that do not name a component."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from engine.core.parameters import Param, parameters_of
from engine.stages.roles import OPERATOR_ROLES
from engine.support.limits import MAX_ISLANDS, MAX_ROWS


def _population(
    kind: Annotated[
        Literal["multiset", "simple"],
        Param("A multiset keeps equal genotypes in one row and counts their copies."),
    ] = "multiset",
    size: Annotated[
        int,
        Param(
            "Rows in the population. With their copies, a multiset holds more individuals.",
            1,
            MAX_ROWS,
        ),
    ] = 128,
    *,
    offspring: Annotated[
        int,
        Param("Children bred each generation.", 1, MAX_ROWS, ("the size", lambda run: run.size)),
    ],
    initial: Annotated[
        int | None,
        Param("Rows in the first population, if fewer. Children then fill the rest.", 1, MAX_ROWS),
    ] = None,
    radius: Annotated[
        float, Param("Above 0, genotypes this close share a row of a multiset.", 0, 1000)
    ] = 0.0,
    first: Annotated[
        tuple[str, ...] | None, Param("Genotypes of the first population.", hidden=True)
    ] = None,
) -> None: ...


def _evaluation(
    reuse: Annotated[
        Literal["untouched", "parents", "all"],
        Param(
            "Which children need no evaluation: untouched ones, those that equal a parent, or "
            "all that equal a genotype evaluated before in the run."
        ),
    ] = "untouched",
    cores: Annotated[
        int, Param("Processes that evaluate a plug-in's fitness; 0 for one on each core.", 0, 1024)
    ] = 1,
) -> None: ...


def _has_islands(table: Mapping[str, Any]) -> bool:
    return bool(table["count"] > 1)


def _islands(
    count: Annotated[
        int, Param("Populations that evolve apart. Each has the population's size.", 1, MAX_ISLANDS)
    ] = 1,
    topology: Annotated[
        Literal["ring", "full", "random"],
        Param(
            "Where an island's migrants go: to the next island, to all the others, or to one "
            "that is drawn each time.",
            applies=_has_islands,
        ),
    ] = "ring",
    every: Annotated[
        int, Param("Generations from one migration to the next.", 1, applies=_has_islands)
    ] = 10,
    migrants: Annotated[
        int,
        Param("How many of its best rows an island sends.", 0, MAX_ROWS, applies=_has_islands),
    ] = 2,
) -> None: ...


def _record(
    every: Annotated[int, Param("Generations between rows of statistics.", 1)] = 1,
    statistics: Annotated[
        tuple[str, ...] | None, Param("Plug-ins' statistics that are recorded too.", hidden=True)
    ] = None,
) -> None: ...


def _stop(
    generations: Annotated[int | None, Param("Stop at this generation.", 0)] = None,
    evaluations: Annotated[int | None, Param("Stop after this many fitness calls.", 1)] = None,
    seconds: Annotated[float | None, Param("Stop after this much time spent evolving.", 0)] = None,
    target: Annotated[float | None, Param("Stop when a feasible genotype is this fit.")] = None,
    optimum: Annotated[bool, Param("Stop when the known optimum is found.")] = False,
    stagnation: Annotated[
        int | None, Param("Stop after this many generations without a new best.", 1)
    ] = None,
    extinctions: Annotated[int | None, Param("Stop after this many extinctions.", 1)] = None,
) -> None: ...


PLAIN_TABLES = {
    "population": parameters_of(_population),
    "evaluation": parameters_of(_evaluation),
    "islands": parameters_of(_islands),
    "record": parameters_of(_record),
    "stop": parameters_of(_stop),
}

_ROLES = list(OPERATOR_ROLES)
_EVALUATED_AT = _ROLES.index("replacement")
TABLE_ORDER = (
    "problem",
    "population",
    *_ROLES[:_EVALUATED_AT],
    "evaluation",
    *_ROLES[_EVALUATED_AT:],
    "islands",
    "record",
    "stop",
)
