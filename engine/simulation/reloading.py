"""Giving a setup, and a run that has begun, the plug-in code that was loaded last."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.registry import ROLES
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.loading import plugins, plugins_in
from engine.simulation.setup import Setup
from engine.simulation.state import Checkpoint, Rows


def with_current_code(setup: Setup) -> Setup:
    return with_code(setup, {plugin.key: plugin for plugin in plugins()})


def successors(before: Sequence[Plugin], after: Sequence[Plugin]) -> dict[Plugin, Plugin]:
    """Each component's new version. If one of a role left and one came, it was renamed."""
    found = {old: new for old in before for new in after if old.key == new.key}
    for role in ROLES:
        left = [old for old in before if old.role == role and old not in found]
        came = [new for new in after if new.role == role and new not in found.values()]
        if len(left) == len(came) == 1:
            found[left[0]] = came[0]
    return found


def with_code(setup: Setup, versions: Mapping[str, Plugin]) -> Setup:
    """The setup with these versions of its plug-ins; the setup itself if it has them already.

    A parameter that was left at its default follows the new default, and one that is gone goes.
    A component that has no version there keeps its code.
    """
    held, document = setup.plugins, setup.document()
    for key, old in setup.plugins.items():
        if (new := versions.get(key)) and new is not old:
            held[new.key] = new
            document[old.role] = {"name": new.name} | {
                name: value
                for name, value in setup.values(old.role).items()
                if name in new.parameters and not _is_default(value, old.parameters[name].default)
            }
    if held == setup.plugins:
        return setup
    del document["plugins"]
    return Setup.of(document, held=held)


def _is_default(value: Any, default: Any) -> bool:
    return bool(value == (tuple(default) if isinstance(default, list) else default))


def can_continue(old: Setup, new: Setup) -> bool:
    """Whether the genotypes of a run under `old` still mean the same under `new`."""
    return old["problem"] == new["problem"] and old.problem.encoding == new.problem.encoding


def has_new_fitness(old: Setup, new: Setup) -> bool:
    """Whether the problem may score differently. An edit to an operator beside it does not count.

    Loading the very same text again does, since its data must be what has changed.
    """
    before, after = old.components["problem"], new.components["problem"]
    if before is after or not (isinstance(before, Plugin) and isinstance(after, Plugin)):
        return before is not after
    if before.code.source == after.code.source or not after.code.source.is_plugin_file:
        return True
    operators = {
        plugin.code.function.__name__
        for plugin in (*plugins_in(after.code.source.path), *old.plugins.values())
        if isinstance(plugin, Plugin) and plugin.role != "problem"
    }
    return _outline(before, operators) != _outline(after, operators)


def _outline(problem: Plugin, operators: set[str]) -> list[str]:
    """A file's statements, without comments and without the operators that nothing else calls."""
    tree = ast.parse(problem.code.source.text)
    called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    apart = operators - called
    return [ast.dump(node) for node in tree.body if getattr(node, "name", "") not in apart]


def carried_over(old: Setup, new: Setup, state: Checkpoint) -> Checkpoint:
    """The state with which `new` goes on. New fitness code evaluates every stored row again."""
    problem = new.problem
    if not isinstance(problem, PythonProblem) or not has_new_fitness(old, new):
        return state
    return _rescored(problem, state)


def refreshed(saved: Setup, state: Checkpoint) -> Checkpoint | None:
    """A saved run's last state under fitness code that has changed since. None if it still holds.

    The old text is not saved, so only the values can tell whether an edit matters to them.
    """
    problem = saved.problem
    if "problem" not in saved.notices or not isinstance(problem, PythonProblem):
        return None
    new = _rescored(problem, state)
    same = (
        (new.archive, new.champion) == (state.archive, state.champion)
        and new.counters["evaluations_to_optimum"] == state.counters["evaluations_to_optimum"]
        and _scored(problem, state.population, state.random_state) == state.population
    )
    return None if same else new


def _scored(problem: PythonProblem, rows: Rows, seed: int) -> Rows:
    fitness = problem.fitness_of(rows.genes, seed)
    for value, genes in zip(fitness, rows.genes, strict=True):
        if not problem.sign * value < np.inf:
            raise problem.unusable(value, genes)
    return replace(rows, score=problem.sign * fitness)


def _rescored(problem: PythonProblem, state: Checkpoint) -> Checkpoint:
    """The population is left for the simulation to evaluate."""
    archive, champion = (
        _scored(problem, rows, state.random_state) for rows in (state.archive, state.champion)
    )
    counters = dict(state.counters)
    counters["evaluations"] += len(archive) + len(champion)
    if archive.score.max(initial=-np.inf) > champion.score.max(initial=-np.inf):
        best = [archive.score.argmax()]
        champion = Rows(archive.genes[best], np.ones(1, np.int64), archive.score[best])
    optimum = problem.optimum
    if optimum is None or not (champion.score >= problem.score_reaching(optimum)).any():
        counters["evaluations_to_optimum"] = 0
    elif not counters["evaluations_to_optimum"]:
        counters["evaluations_to_optimum"] = counters["evaluations"]
    population = replace(state.population, score=np.full(len(state.population), np.nan))
    return replace(
        state,
        counters=counters,
        population=population,
        archive=archive,
        champion=champion,
        known=None,
    )
