"""Components that stand in for code that is not loaded, so that stored results open without it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NoReturn

from engine.compiler.kernels import Hook
from engine.core.constraints import METHOD_KEYS, Constraints
from engine.core.encoding import Encoding
from engine.core.fitness_cache import FitnessCache
from engine.core.objectives import objectives_of
from engine.core.parameters import Parameter
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.core.run import Run
from engine.plugins.code import Code
from engine.plugins.components import Plugin
from engine.plugins.requirements import PluginNeeded, Requirement
from engine.plugins.source import Source
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError


@dataclass(frozen=True)
class ProblemFacts:
    """The facts about a problem that are needed to show its results."""

    encoding: Encoding
    goal: Any = "max"
    optimum: float | None = None
    tolerance: float = 0.0
    noisy: bool = False
    notes: tuple[str, ...] = ()
    is_constrained: bool = False
    objectives: int | tuple[str, ...] = 1


@dataclass(frozen=True)
class Absence:
    """The reason why the stored results at `place` cannot go on."""

    place: Path
    needs: tuple[Requirement, ...]
    cause: str = ""
    """What has changed, if the problem is loaded but no longer fits what was stored."""

    def refuse(self) -> NoReturn:
        if self.cause:
            raise InputError(f"{self.place}: {self.cause}", "problem")
        raise PluginNeeded.of(self.needs, self.place)

    def install(self, run: Run, role: str) -> None:
        """Give the run a stage for that role which refuses to go on."""
        setattr(run, OPERATOR_ROLES[role].hook, Hook.python(self.refuse, run.fail))


@dataclass(frozen=True, eq=False)
class Placeholder(Plugin):
    """A placeholder holds a component's name and parameter values, and refuses to run."""

    absence: Absence = field(kw_only=True)

    def install(self, run: Run, problem: Problem, values: Mapping[str, Any]) -> None:
        self.absence.install(run, self.role)


@dataclass(eq=False, kw_only=True)
class _AbsentProblem(Problem):
    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        run.cache = FitnessCache.nothing()
        return Hook.python(self.fitness, run.fail)


@dataclass(frozen=True)
class _UnreadSource(Source):
    sha256: str = ""

    @cached_property
    def digest(self) -> str:
        return self.sha256


def absence_in(components: Iterable[Component]) -> Absence | None:
    """Returns the reason why these components cannot run, if any of them is a placeholder."""
    return next((each.absence for each in components if isinstance(each, Placeholder)), None)


def placeholder(
    role: str,
    table: Mapping[str, Any],
    requirement: Requirement,
    absence: Absence,
    facts: ProblemFacts | None,
) -> Placeholder:
    """Returns a placeholder for a stored setup's `table`. That of a problem needs `facts`."""
    parameters = tuple(_parameter(name, value) for name, value in table.items() if name != "name")
    return _placeholder(role, table["name"], parameters, requirement, absence, facts)


@lru_cache(maxsize=256)  # the setups of one run must hold the same component
def _placeholder(
    role: str,
    name: str,
    parameters: tuple[Parameter, ...],
    requirement: Requirement,
    absence: Absence,
    facts: ProblemFacts | None,
) -> Placeholder:
    def build(**values: Any) -> Problem:
        """Its code is not loaded, so only its stored results can be shown."""
        assert facts
        given: dict[str, Any] = {**vars(facts), "notes": list(facts.notes)}
        if given.pop("is_constrained"):
            given["constraints"] = Constraints(
                *(values[key] for key in METHOD_KEYS if key in values)
            )
        given["objectives"] = objectives_of(facts.objectives, values.get("reference_point"))
        return _AbsentProblem(**given, fitness=absence.refuse)

    source = _UnreadSource(
        str(requirement.path or ""), "", requirement.path is not None, sha256=requirement.sha256
    )
    code = Code(role, build, source, None, 1, (), (), ())
    build.__name__ = name
    by_name = {parameter.name: parameter for parameter in parameters}
    return Placeholder(role, build, by_name, code=code, absence=absence)


def _parameter(name: str, value: Any) -> Parameter:
    parameter = Parameter("The value that was stored.", name=name, type=type(value), optional=True)
    if name == "constraint_penalty":  # A placeholder ranks the stored rows with it.
        return replace(parameter, type=float, optional=False)
    if isinstance(value, list | tuple):
        return replace(parameter, type=list, item=type(value[0]) if value else str)
    return parameter
