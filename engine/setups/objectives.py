"""Which operators and settings make sense with several objectives, and which only with one."""

from engine.core.problem import Problem
from engine.core.registry import Component, components
from engine.plugins.components import Plugin
from engine.setups.checks import Checked
from engine.support.errors import InputError

_WITHOUT_FITNESS = {
    "breeding": ("mating", "random-search"),
    "selection": ("tournament", "rank", "truncation", "uniform"),
    "local_search": ("none", "least-squares"),
    "extinction": ("none", "periodic", "low-diversity", "power-law"),
}
"""The only built-in operators of these roles that need no single fitness."""
_SEVERAL = "and this problem has several objectives"


def operator_misfit(operator: Component, problem: Problem) -> str:
    """Why an operator does not suit a problem's number of objectives. It is empty if it does."""
    role, name = operator.role, operator.name
    if getattr(operator, "ranks_fronts", False):
        cause = f"'{name}' sorts rows by several objectives, and this problem has one."
        return "" if problem.objectives else cause
    # A plug-in of these roles is given each row's key as its fitness.
    takes_keys = role in ("selection", "extinction") and isinstance(operator, Plugin)
    needs_one = role == "replacement" or name not in _WITHOUT_FITNESS.get(role, (name,))
    if problem.objectives and needs_one and not takes_keys:
        return f"'{name}' follows one fitness, {_SEVERAL}."
    if problem.objectives and operator.hidden_columns:
        return f"'{name}' learns from whether a child is fitter than its parent, {_SEVERAL}."
    return ""


def operators_for(role: str, problem: Problem) -> dict[str, Component]:
    """The operators of a role that suit a problem's encoding and objectives, by name."""
    offered = components(role, problem.encoding).items()
    return {name: each for name, each in offered if not operator_misfit(each, problem)}


def check_objectives(setup: Checked) -> None:
    problem = setup.problem
    for role, operator in setup.components.items():
        if cause := operator_misfit(operator, problem):
            key, fitting = f"{role}.name", ", ".join(operators_for(role, problem))
            raise InputError(f"{key}: {cause} Choose one of {fitting}.", key)
    if problem.objectives and setup["stop.target"] is not None:
        raise InputError(f"stop.target: a target is one fitness, {_SEVERAL}.", "stop.target")
    if problem.objectives and setup["population.radius"] > 0:
        key = "population.radius"
        raise InputError(f"{key}: rows within a radius keep the fitter genotype, {_SEVERAL}.", key)
