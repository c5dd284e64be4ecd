"""The algorithms that a setup can start from. Each is a complete set of stages, as data."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import resources
from engine.compiler.elementary import log
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter
from engine.core.problem import Problem
from engine.core.registry import components
from engine.setups.tables import PLAIN_TABLES, TABLE_ORDER
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from engine.support.wording import listing

RECOMMENDED = "recommended"
STAGE_TABLES = tuple(name for name in TABLE_ORDER if name not in ("problem", "record", "stop"))
"""The tables that make up an algorithm."""

_DEFINITIONS = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in (resources.FOLDER / "algorithms").glob("*.toml")
}
_SIZE_RULES: dict[str, Callable[[int], int]] = {
    "4 + 3 ln n": lambda genes: 4 + int(3 * log(genes)),
    "18 n, up to 1,800": lambda genes: 18 * min(genes, 100),
}
"""What an algorithm's file may give as its population's size, in place of a number."""
_SHARED = _DEFINITIONS.pop("all")
ALGORITHMS: dict[str, str] = {
    name: _DEFINITIONS[name]["summary"]
    for name in sorted(_DEFINITIONS, key=lambda name: (_DEFINITIONS[name]["rank"], name))
}
"""Each one's name and summary."""
ALGORITHM = Parameter(
    "The stages to start from. Any other key of the setup changes only what it names.",
    name="algorithm",
    type=str,
    default=RECOMMENDED,
    choices=tuple(ALGORITHMS),
)
ALL_OPTIMA = Parameter(
    "Search for every global optimum, and do not stop at the first.",
    name="all_optima",
    type=bool,
    default=False,
)
_PLAIN, _FEW_GENES = "plain", 100


def misfit(algorithm: str, problem: Problem) -> str:
    """Why an algorithm makes no sense for a problem. It is empty if it does."""
    kinds, kind = _DEFINITIONS[algorithm].get("genes"), problem.encoding.name
    suited = _DEFINITIONS[algorithm].get("objectives", ["one"])
    if problem.objectives and "several" not in suited:
        return f"{algorithm} follows one fitness, and this problem has several objectives."
    if not problem.objectives and "one" not in suited:
        return f"{algorithm} needs several objectives, and this problem has one."
    if kinds and kind not in kinds:
        return f"{algorithm} works only on {listing(kinds)}, and this problem's encoding is {kind}."
    breeding, length = _DEFINITIONS[algorithm].get("breeding", {}), problem.encoding.length
    operator = components("breeding", problem.encoding).get(breeding.get("name", ""))
    if length > (most := getattr(operator, "max_length", length)):
        return f"{algorithm} takes up to {most:,} genes, and this problem has {length:,}."
    return ""


def algorithms_for(problem: Problem) -> dict[str, str]:
    """The name and summary of each algorithm that fits a problem."""
    return {name: summary for name, summary in ALGORITHMS.items() if not misfit(name, problem)}


def check_fit(algorithm: str, problem: Problem) -> None:
    if cause := misfit(algorithm, problem):
        fitting = ", ".join(algorithms_for(problem))
        raise InputError(f"algorithm: {cause} Choose one of {fitting}.", "algorithm")


def _traits_of(problem: Problem) -> tuple[str, ...]:
    """The names of the further tables that an algorithm may have for such a problem."""
    traits = ("constrained",) * problem.is_constrained + ("noisy",) * problem.noisy
    is_plain = not traits and problem.encoding.length <= _FEW_GENES
    traits += (_PLAIN,) * is_plain + problem.encoding.special_cases + problem.special_cases
    if problem.objectives:
        return ("several", *(f"several-{trait}" for trait in traits))
    return traits


def stages_in_format_1(problem: Problem) -> dict[str, Any]:
    """The recommended tables that differed in format 1, which had none for plain problems."""
    traits = ("format 1", *(trait for trait in _traits_of(problem) if trait != _PLAIN))
    then = _tables_of(RECOMMENDED, type(problem.encoding), traits)
    now = tables_of(RECOMMENDED, problem)
    return {name: table for name, table in then.items() if table != now[name]}


def tables_of(algorithm: str, problem: Problem, all_optima: bool = False) -> dict[str, Any]:
    """The tables that a setup starts from."""
    traits = _traits_of(problem)
    if all_optima:
        traits += ("all_optima",) + ("all_optima-few",) * (problem.encoding.length <= _FEW_GENES)
    tables = _tables_of(algorithm, type(problem.encoding), traits)
    if rule := _SIZE_RULES.get(tables["population"].get("size")):
        size = rule(problem.encoding.length)
        return tables | {"population": tables["population"] | {"size": size}}
    return tables


@cache
def _tables_of(algorithm: str, kind: type[Encoding], traits: tuple[str, ...]) -> dict[str, Any]:
    own = _DEFINITIONS[algorithm]
    tables = {**_SHARED, **own, **kind.operators[own["operators"]], **own.get(kind.name, {})}
    for trait in traits:
        tables |= _SHARED.get(trait, {}) | own.get(trait, {})
        tables |= own.get(trait, {}).get(kind.name, {})
        tables |= kind.operators.get(f"{own['operators']}, {trait}", {})
    return {name: tables.get(name, {}) for name in TABLE_ORDER[1:]}


def departures(
    document: Mapping[str, Any], algorithm: str, problem: Problem, all_optima: bool = False
) -> dict[str, Any]:
    """The values with which a document departs from an algorithm's stages, by table.

    An operator that departs in any way keeps its name, since its other keys depend on that.
    """
    found = {}
    for table, usual in tables_of(algorithm, problem, all_optima).items():
        given = document.get(table, {})
        if table not in STAGE_TABLES:
            continue
        name = given.get("name", usual.get("name"))
        values = _defaults(table, name, problem.encoding) | (
            usual if name == usual.get("name") else {}
        )
        values["name"] = usual.get("name")
        if unusual := {key: value for key, value in given.items() if value != values.get(key)}:
            found[table] = {"name": name, **unusual} if table in OPERATOR_ROLES else unusual
    return found


def _own_departures(
    document: Mapping[str, Any], algorithm: str, problem: Problem, all_optima: bool
) -> dict[str, Any]:
    """The departures, without any stage that was the recommended one in format 1."""
    found = departures(document, algorithm, problem, all_optima)
    for name, table in stages_in_format_1(problem).items():
        if algorithm == RECOMMENDED and table.items() <= document.get(name, {}).items():
            found.pop(name, None)
    return found


def carried_over(
    document: Mapping[str, Any], old: str, new: str, problem: Problem, all_optima: bool = False
) -> dict[str, Any]:
    """The departures from one algorithm that another keeps.

    An algorithm that does not mate is defined by its breeding and replacement, so changes to their
    parameters are dropped with it.
    """
    found = _own_departures(document, old, problem, all_optima)
    before, after = (tables_of(each, problem, all_optima) for each in (old, new))
    both_mate = _mates(before["breeding"], problem) and _mates(after["breeding"], problem)
    if _mates(found.get("breeding", {}), problem) and not _mates(after["breeding"], problem):
        del found["breeding"]
    for role in ("breeding",) if both_mate else ("breeding", "replacement"):
        if found.get(role, {}).get("name") == before[role]["name"] != after[role]["name"]:
            del found[role]
    return found


def nearest(document: Mapping[str, Any], problem: Problem) -> str:
    """The algorithm from which a document departs least."""

    def distance(algorithm: str) -> tuple[bool, int]:
        found = _own_departures(document, algorithm, problem, bool(document.get("all_optima")))
        is_other_kind = "kind" in found.get("population", ())
        weight = len(found) + 2 * is_other_kind + 2 * ("extinction" in found)
        return "breeding" in found, weight

    return min(algorithms_for(problem), key=distance)


def _mates(breeding: Mapping[str, Any], problem: Problem) -> bool:
    operator = components("breeding", problem.encoding).get(breeding.get("name", ""))
    return getattr(operator, "mates", False)


def _defaults(table: str, name: object, encoding: Encoding) -> dict[str, Any]:
    if table in PLAIN_TABLES:
        parameters: Mapping[str, Parameter] = PLAIN_TABLES[table]
    else:
        component = components(table, encoding).get(str(name))
        parameters = component.parameters if component else {}
    return {key: parameter.default for key, parameter in parameters.items()}
