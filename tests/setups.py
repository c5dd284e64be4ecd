"""Small setups that between them use every registered operator."""

import pytest

import engine
from engine.core.registry import all_components
from engine.setups.algorithms import ALGORITHMS, misfit
from engine.setups.objectives import operator_misfit
from engine.stages.roles import OPERATOR_ROLES

SMALL_PROBLEMS = [
    {"name": "onemax", "length": 70},
    {"name": "sphere"},
    {"name": "n-queens"},
    {"name": "mastermind", "length": 12},
    {"name": "mixed-bowl"},
    {"name": "tsp", "cities": 40},
    {"name": "regression", "expression": "x * sin(3 * y) + abs(x)", "max_size": 30},
]
"""One for each encoding."""
_SEARCHED_PROBLEMS = [
    {"name": "colouring", "vertices": 30, "colours": 3},
    {"name": "job-shop", "jobs": 5, "machines": 6},
]
"""These have operators of their own. Their tabu searches are kept short."""
SEVERAL_OBJECTIVES = [
    {"name": "zdt1", "dimensions": 4},
    {"name": "two-objective-knapsack", "size": 9},
]
"""The second has constraints."""

CONSTRAINED = {"name": "formula", "expression": "x + y", "constraints": "x^2 + y^2 <= 9"}

_FREQUENT_EXTINCTIONS = {
    "stagnation": {"generations": 2},
    "periodic": {"period": 3, "kill": 0.5, "reseed": True},
    "low-diversity": {"threshold": 0.6},
    "power-law": {"rate": 0.5},
    "convergence": {"patience": 0, "gap_share": 1},
    "end-of-climb": {"patience": 0, "gap_share": 1},
    "lost-patience": {"generations": 1, "patience": 0},
}


def small(problem, **tables):
    population = {"size": 12, "offspring": 11, **tables.pop("population", {})}
    return {"seed": 1, "problem": problem, "population": population, "stop": {}, **tables}


def _suits(operator, problem):
    return operator.fits(problem.encoding) and not operator_misfit(operator, problem)


def _documents():
    for kind in ("multiset", "simple"):
        population = {"kind": kind}
        for role in OPERATOR_ROLES:
            for component in all_components(role):
                name = component.name
                problem = next(
                    problem
                    for problem in SMALL_PROBLEMS + _SEARCHED_PROBLEMS + SEVERAL_OBJECTIVES
                    if _suits(component, engine.load({"problem": problem}).problem)
                )
                extra = _FREQUENT_EXTINCTIONS.get(name, {}) if role == "extinction" else {}
                extra = {"wait": 0, "batches": 12} if name == "linkage-learning" else extra
                table = {role: {"name": name, **extra}}
                if problem in _SEARCHED_PROBLEMS:
                    table["local_search"] = {"name": "tabu-search", "steps": 10}
                label = f"{kind}-{role}-{name}-{problem['name']}"
                yield label, small(problem, population=population, **table)
        for constraint in ("repair", "penalty", "reject"):
            problem = {"name": "knapsack", "constraint": constraint}
            yield f"{kind}-{constraint}", small(problem, population=population)
        for handling in ("feasibility-first", "penalty", "repair"):
            problem = {**CONSTRAINED, "constraint_handling": handling}
            yield f"{kind}-formula-{handling}", small(problem, population=population)
        elitist = {"name": "generational", "elites": 3}
        yield f"{kind}-elites", small(SMALL_PROBLEMS[0], population=population, replacement=elitist)
        steady, few = {"name": "generational"}, {**population, "offspring": 3}
        yield f"{kind}-steady", small(SMALL_PROBLEMS[0], population=few, replacement=steady)
        short, reuse = {"name": "onemax", "length": 6}, {"reuse": "parents"}
        yield f"{kind}-reuse", small(short, population=population, evaluation=reuse)
    for algorithm in sorted(ALGORITHMS.keys() - {"recommended", "sga", "mga", "me-ga"}):
        tables = SMALL_PROBLEMS + SEVERAL_OBJECTIVES
        problems = (engine.load({"problem": each}) for each in tables)
        fitting = next(each for each in problems if not misfit(algorithm, each.problem))
        table = next(each for each in tables if each["name"] == fitting["problem.name"])
        yield algorithm, {"seed": 1, "algorithm": algorithm, "problem": table, "stop": {}}
    extinction = {"name": "periodic", **_FREQUENT_EXTINCTIONS["periodic"]}
    yield "front-with-extinctions", small(SEVERAL_OBJECTIVES[1], extinction=extinction)
    reseeding = {"algorithm": "nsga2", "extinction": extinction}
    yield "nsga2-with-extinctions", small(SEVERAL_OBJECTIVES[0], **reseeding)
    quick = {"name": "end-of-climb", **_FREQUENT_EXTINCTIONS["end-of-climb"]}
    yield "all-optima", small({"name": "vincent"}, all_optima=True, extinction=quick)
    yield "radius", small({"name": "mz1"}, population={"radius": 0.1})


EVERY_OPERATOR = [pytest.param(document, id=label) for label, document in _documents()]
"""For `pytest.mark.parametrize`: dicts that `engine.load` takes. They have no stop rule."""
