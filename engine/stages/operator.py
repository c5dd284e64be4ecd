"""An operator as a component: a kernel, and the stage that applies it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from engine.compiler.kernels import NO_HOOK, Function, Hook, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats
from engine.compiler.words import rarely
from engine.core.declarations import Column, Prepared, State, declared, groups_of
from engine.core.encoding import Encoding
from engine.core.parameters import parameters_of
from engine.core.problem import Problem
from engine.core.registry import Component, components
from engine.core.run import Run
from engine.stages import whole
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from engine.support.limits import MAX_LENGTH

PROBLEM_DATA = "problem_data"
"""An operator with a parameter of this name receives the problem's `data`."""
SCALES = "scales"
"""An operator with a parameter of this name receives the encoding's `kernel_data`."""


@dataclass(frozen=True, eq=False)
class Operator(Component):
    stage: Function | None = None
    """The kernel that applies the function. An operator without one does nothing."""
    needs_distances: bool = False
    ranks_fronts: bool = False
    needs_move: bool = False
    compiles_twice: bool = False
    """Whether untraced runs get their own compiled copy, which pays if it draws very often."""
    max_length: int = MAX_LENGTH
    """The longest genome that it works on in a reasonable time."""
    mates: bool = False
    """Whether it is a breeding operator that calls the run's selection, crossover and mutation."""
    example_data: Callable[[Encoding], tuple[Any, ...]] | None = None
    """Makes up a problem's data, for the checks of an operator that reads it."""
    fewest_rows: int = 1
    """The smallest population with which it makes sense."""
    growth: int = 1
    """How many times the usual number of children it may breed in a generation."""
    activity: Callable[[Mapping[str, Floats]], str] | None = None
    """For one that changes its method, a function from its state to what it is doing, in words."""
    learning: Function | None = None
    """The kernel `(run, parents, children, ...)` that learns from the evaluated children.

    It takes any of the operator's own further parameters, by their names.
    """
    recording: Function | None = None
    """A kernel like `learning` that records an era's optima, in place of `meet_optima`."""

    @property
    def state(self) -> Mapping[str, State]:
        return declared(self.function, State)

    @property
    def columns(self) -> Mapping[str, Column]:
        return declared(self.function, Column)

    @property
    def reads_problem(self) -> bool:
        """Whether it needs more of the problem than its fitness."""
        prepared = declared(self.function, Prepared).values()
        takes_data = PROBLEM_DATA in _parameter_names(self.function)
        return takes_data or any(each.from_problem for each in prepared)

    def install(self, run: Run, problem: Problem, values: Mapping[str, Any]) -> None:
        """Make it the run's stage for its role, with these values for its parameters."""
        role, key = OPERATOR_ROLES[self.role], f"{self.role}.name"
        if run.length > self.max_length:
            other = '"none"' if "none" in components(self.role) else "another"
            raise InputError(
                f"{key}: {self.name} takes up to {self.max_length:,} genes, and this problem has "
                f"{run.length:,}. Use {other}.",
                key,
            )
        own = {
            name: self.parameters[name].for_kernel(values[name], run)
            for name in parameters_of(self.function)
        }
        if role.settings:
            shared = {name: value for name, value in values.items() if name not in own}
            if "probability" in own:
                shared["probability"] = 1.0  # it tosses its own coins
            for name, value in role.settings(**shared).items():
                setattr(run, name, value)
        if self.needs_distances:
            problem.encoding.install_distance(run)
        if self.needs_move:
            problem.encoding.install_move(run)
        own |= self._prepared(run, problem)  # made once, since `learning` must get the same ones
        if self.learning:
            bound = self._bound(self.learning, run, problem, own)
            run.adapt = hook_of(whole.replace, self.learning, bound)
        if self.recording:
            bound = self._bound(self.recording, run, problem, own)
            run.meet_optima = hook_of(whole.replace, self.recording, bound)
        if role.prepare and self.stage:
            role.prepare(run, problem.encoding)
        setattr(run, role.hook, self.hook(run, problem, own))

    def hook(self, run: Run, problem: Problem, arguments: Mapping[str, Any]) -> Hook:
        bound = self._bound(self.function, run, problem, arguments)
        return self.staged(self.function, problem.encoding.view, bound)

    def _state_in(self, run: Run) -> dict[str, Floats]:
        return {name: run.state_of(self.state_key(name)) for name in self.state}

    def _prepared(self, run: Run, problem: Problem) -> dict[str, Any]:
        made = {name: group() for name, group in groups_of(self.function).items()}
        for group in made.values():
            group.bind(run, self._state_in(run))
        return made | {
            name: each.make(problem if each.from_problem else run)
            for name, each in declared(self.function, Prepared).items()
        }

    def _bound(
        self, function: Function, run: Run, problem: Problem, arguments: Mapping[str, Any]
    ) -> tuple[Any, ...]:
        """The values of a function's parameters, apart from those that its stage passes."""
        names = _parameter_names(function)
        offered = {
            **arguments,
            **self._state_in(run),
            **{name: run.population.layout_of_columns.spans[name] for name in self.columns},
            PROBLEM_DATA: problem.data,
        }
        if SCALES in names:
            offered[SCALES] = problem.encoding.kernel_data()
        return tuple(offered[name] for name in names if name in offered)

    def staged(self, function: Function, view: Function, values: tuple[Any, ...]) -> Hook:
        """The hook in which this operator's stage applies `function`."""
        if self.stage is None:
            return NO_HOOK
        # A stage with no view serves every encoding.
        has_view = "view" in self.stage.__annotations__
        bound = (function, view, values) if has_view else (function, values)
        if self.compiles_twice or OPERATOR_ROLES[self.role].is_part_of_mating:
            return hook_of(_with_or_without_tracing, self.stage, bound)
        return hook_of(self.stage, *bound)


@lru_cache(maxsize=512)  # each new run asks again
def _parameter_names(function: Function) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@kernel
def _with_or_without_tracing(run: Run, stage: Function, bound: Any) -> None:
    """Compile two copies of a stage, so that the untraced one has no code for its draws.

    Testing for a trace at each draw would cost a simple GA a tenth of its speed.
    """
    if rarely(run.trace.on):
        # The compiler would merge the branches if they began alike. This line changes nothing.
        run.trace.detail_count = max(run.trace.detail_count, 0)
        stage(run, *bound)
    else:
        stage(run, *bound)
