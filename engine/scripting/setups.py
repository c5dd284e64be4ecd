"""Setups from the keywords that `minimize` and `Search` share, for new runs and earlier ones."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Protocol

from engine.core.encoding import Encoding
from engine.core.problem import Problem
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.setups.algorithms import RECOMMENDED
from engine.setups.documents import LIMITS, dotted
from engine.setups.setup import Setup
from engine.simulation.history import History
from engine.support.errors import InputError, within
from engine.timeline.branches import Branch, Segment, TimelineSnapshot, copied, segments_of
from engine.timeline.timeline import Timeline


class HasPast(Protocol):
    """A result or a search."""

    @property
    def past(self) -> TimelineSnapshot: ...


def past_in(given: object) -> TimelineSnapshot:
    past = given.past() if isinstance(given, Timeline) else getattr(given, "past", None)
    if not isinstance(past, TimelineSnapshot):
        raise InputError(f"Give the result of a run, or a Search, not {given!r:.60}.")
    return past


def checked_space(space: object) -> Encoding:
    if not isinstance(space, Encoding):
        raise InputError(
            "The space must be like engine.Reals(5, -1, 1), engine.Integers(5, 0, 9), "
            f"engine.Bits(40), engine.Permutation(20) or engine.Variables(...), not {space!r:.60}."
        )
    return space


def changes_from(
    space: Encoding,
    settings: Mapping[str, Any] | None,
    seed: int | None = None,
    algorithm: str | None = None,
    first: Any = None,
    all_optima: bool | None = None,
    **stop: float | None,
) -> dict[str, Any]:
    """The dotted keys that the keywords stand for. A keyword that is None changes nothing."""
    if not isinstance(settings, Mapping | None):
        raise InputError('settings must be a dict of setup keys, as in {"population.size": 20}.')
    changes: dict[str, Any] = {"seed": seed, "algorithm": algorithm, "all_optima": all_optima}
    changes |= {f"stop.{rule}": value for rule, value in stop.items()}
    if first is not None:
        with within("first"):
            changes["population.first"] = [space.text(space.parse(g)) for g in _each(first, space)]
    changes = {key: value for key, value in changes.items() if value is not None}
    if twice := [key for key in dotted(settings or {}) if key in changes]:
        raise InputError(f"{twice[0]} is given both as a keyword and in settings.", twice[0])
    return changes | dotted(settings or {})


def _each(first: Any, space: Encoding) -> list[Any]:
    """The genotypes in `first`, which may be a single one without a list around it."""
    if isinstance(first, str | Mapping | Real):
        return [[first] if isinstance(first, Real) else first]
    given = list(first)
    if given and all(isinstance(gene, Real) for gene in given):
        return [given] if space.length > 1 else [[gene] for gene in given]
    return given


def new_setup(problem: Plugin, changes: Mapping[str, Any]) -> Setup:
    document = {"problem": {"name": problem.name}}
    setup = Setup.of(document, held={problem.key: problem}, layers=[changes])
    if _pays_for_repeats(setup) and "evaluation.reuse" not in changes:
        return setup.changed({"evaluation.reuse": "all"})
    return setup


def _pays_for_repeats(setup: Setup) -> bool:
    """Whether the recommended algorithm would often call the function for genes that it has seen.

    A function that takes a batch is usually quicker than looking up each of its rows.
    """
    problem = setup.problem
    is_quick = isinstance(problem, PythonProblem) and (problem.batch or problem.compiled)
    is_exempt = is_quick or problem.noisy or problem.encoding.is_continuous
    return setup["algorithm"] == RECOMMENDED and not is_exempt


def continued(past: TimelineSnapshot, problem: Plugin, changes: Mapping[str, Any]) -> Setup:
    """The setup that goes on with a run. A budget among the changes replaces all of the old one."""
    limits = dict.fromkeys(f"stop.{limit}" for limit in LIMITS)
    changes = limits | dict(changes) if limits.keys() & changes.keys() else changes
    return ready_to_go_on(with_problem(past, problem)).setup.changed(changes)


def with_problem(past: TimelineSnapshot, problem: Plugin) -> TimelineSnapshot:
    """The same run, with this problem in the place of the one that it had."""
    branches = copied(past.branches)
    for segment in segments_of(branches):
        old, document = segment.setup, segment.setup.document()
        if ("reference_point" in problem.parameters) != bool(old.problem.objectives):
            _check_alike(old.problem, new_setup(problem, {}).problem)
        known = {key: value for key, value in old["problem"].items() if key in problem.parameters}
        document |= {"problem": {"name": problem.name, **known}, "plugins": []}
        segment.setup = Setup.of(document, held=old.plugins | {problem.key: problem})
        _check_alike(old.problem, segment.setup.problem)
    return replace(past, branches=tuple(branches))


def _check_alike(old: Problem, new: Problem) -> None:
    if old.encoding != new.encoding:
        raise InputError(f"That run has another space: {old.encoding!r:.200}.")
    for fact in ("goal", "noisy"):
        if getattr(old, fact) != getattr(new, fact):
            raise InputError(f"That run has {fact}={getattr(old, fact)!r}, which cannot change.")
    if old.objective_count != new.objective_count:
        raise InputError(f"That run has objectives={old.objective_count}, which cannot change.")
    if old.is_constrained != new.is_constrained:
        has = "constraints, so give them again" if old.is_constrained else "no constraints"
        raise InputError(f"That run has {has}.")


def ready_to_go_on(past: TimelineSnapshot) -> TimelineSnapshot:
    """The run at its end. One that ended in its first population begins again, at no cost."""
    state, branch = past.last_state, past.branch
    if not state.is_partial:
        return replace(past, generation=branch.end)
    nobody = state.population.take(slice(0))
    state = replace(state, population=nobody, champion=nobody, is_partial=False)
    segment = Segment(branch.segments[-1].setup, [state], History())
    return replace(past, branches=(Branch(branch.name, [segment]),), shown=0)
