"""The operator on the bench, and a run that holds nothing else."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.compiler.kernels import Function
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter, parameters_of, resolve
from engine.core.problem import Problem
from engine.core.registry import Component, lookup
from engine.core.run import Run
from engine.plugins.components import Plugin
from engine.setups.setup import Setup
from engine.setups.tables import PLAIN_TABLES
from engine.simulation.assembly import build_run
from engine.stages.operator import Operator
from engine.stages.roles import OPERATOR_ROLES, ROLES


@dataclass(frozen=True)
class Subject:
    """An operator with a value for each of its parameters."""

    component: Component
    values: Mapping[str, Any]

    @classmethod
    def of(cls, component: Component, /, **given: Any) -> "Subject":
        return cls(component, resolve(component.parameters, given, component.role, Path()))

    @classmethod
    def named(
        cls, role: str, name: str, encoding: Encoding | None = None, /, **given: Any
    ) -> "Subject":
        """The encoding chooses among operators that share the name."""
        return cls.of(lookup(role, name, encoding), **given)

    @classmethod
    def of_setup(cls, setup: Setup, role: str) -> "Subject":
        return cls(setup.components[role], setup.values(role))

    @property
    def role(self) -> str:
        return self.component.role

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def own_parameters(self) -> Mapping[str, Parameter]:
        """The function's parameters, without those that its role adds."""
        return parameters_of(self.component.function)

    @property
    def function(self) -> Function:
        """The function as its author wrote it."""
        component = self.component
        return component.code.function if isinstance(component, Plugin) else component.function

    def takes(self, argument: str) -> bool:
        return argument in inspect.signature(self.function).parameters

    @property
    def counts_clones(self) -> bool:
        return self.takes("clone")

    def resolved(self, name: str, run: Run) -> Any:
        """A value as the operator receives it, with "auto" worked out."""
        return self.component.parameters[name].for_kernel(self.values[name], run)

    def changed(self, **given: Any) -> "Subject":
        return Subject.of(self.component, **{**self.values, **given})


def names_of(subjects: Sequence[Subject]) -> list[str]:
    """One operator at two settings is told apart by the first that differs."""
    first, last = subjects[0], subjects[-1]
    if first is last or first.name != last.name:
        return [subject.name for subject in subjects]
    for key, value in first.values.items():
        if value != last.values[key]:
            return [f"{key} {subject.values[key]}" for subject in subjects]
    return [first.name, f"{last.name} again"]


def calls_other_roles(component: Component) -> bool:
    """The bench holds one operator, so it cannot take one that needs others."""
    return isinstance(component, Operator) and component.mates


def _idle() -> None: ...


def bare_setup(
    problem: Problem, subject: Subject | None, seed: int, population: Mapping[str, Any]
) -> Setup:
    """A setup whose other stages are empty, so that they are not compiled."""
    given = {"population": population}
    tables = {
        name: resolve(parameters, given.get(name, {}), name, Path())
        for name, parameters in PLAIN_TABLES.items()
    }
    components: dict[str, Component] = {role: Operator(role, _idle, {}) for role in OPERATOR_ROLES}
    tables |= {role: {"name": "none"} for role in ROLES}
    tables["breeding"] = {"name": "mating"}
    components["breeding"] = Operator("breeding", _idle, {}, mates=True)  # to use its three roles
    if subject and subject.role == "breeding":  # its children may be newcomers
        components["initialisation"] = lookup("initialisation", "random", problem.encoding)
        tables["initialisation"] = {"name": "random"}
    if subject:
        components[subject.role] = subject.component
        tables[subject.role] = {"name": subject.name, **subject.values}
    return Setup(seed, tables, components, problem)


def bare_run(problem: Problem, rows: int, seed: int) -> Run:
    """A run without operators, whose brood has room for that many rows."""
    return build_run(bare_setup(problem, None, seed, {"kind": "simple", "size": rows}))
