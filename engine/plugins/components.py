"""Users' functions as entries of the registry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.compiler.kernels import Hook
from engine.core.declarations import Column, State
from engine.core.encoding import Encoding, stored_row
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.core.run import Run
from engine.plugins import adaptation, calls
from engine.plugins.code import Code
from engine.plugins.operator_state import OwnState
from engine.plugins.proxies import PROXIES
from engine.plugins.searching import LocalSearch
from engine.plugins.statistic import Statistic
from engine.stages.operator import Operator

MEMORY = State("The numbers that the plug-in keeps between calls.", size=8, resets=True)

_CALLS: dict[str, type[calls.Call]] = {
    "initialisation": calls.Initialisation,
    "selection": calls.Selection,
    "crossover": calls.Crossover,
    "mutation": calls.Mutation,
    "local_search": LocalSearch,
    "replacement": calls.Replacement,
    "rescaling": calls.Rescaling,
    "extinction": calls.Extinction,
}


@dataclass(frozen=True, eq=False)
class Plugin(Component):
    """A user's component. Its `function` has the settings and docstring of `code.function`."""

    code: Code = field(kw_only=True)

    @property
    def key(self) -> str:
        return f"{self.role}.{self.name}"

    @property
    def codes(self) -> tuple[Code, ...]:
        """All the user's functions that it calls."""
        return (self.code,)

    def changes_to_use(self, tables: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """The changes that put it in a setup with these tables."""
        return {f"{self.role}.name": self.name}


@dataclass(frozen=True, eq=False)
class PluginOperator(Plugin, Operator):
    own_state: Mapping[str, OwnState] = field(kw_only=True, default_factory=dict)
    adaptation: Code | None = field(kw_only=True, default=None)

    @property
    def codes(self) -> tuple[Code, ...]:
        return (self.code, self.adaptation) if self.adaptation else (self.code,)

    @property
    def state(self) -> Mapping[str, State]:
        return {**self.own_state, **({"memory": MEMORY} if self.code.takes("memory") else {})}

    @property
    def hidden_columns(self) -> Mapping[str, Column]:
        return adaptation.COLUMNS if self.adaptation else {}

    def hook(self, run: Run, problem: Problem, arguments: Mapping[str, Any]) -> Hook:
        arrays = {name: run.state_of(self.state_key(name)) for name in self.state}
        firsts = {name: each.first_value(run.length) for name, each in self.own_state.items()}

        def settings_of(code: Code) -> dict[str, Any]:
            return {each.name: arguments[each.name] for each in code.settings}

        shared = run, problem.encoding, arrays, firsts
        call = _CALLS[self.role](self.code, settings_of(self.code), *shared)
        if code := self.adaptation:
            adaptation.Adaptation(code, settings_of(code), *shared).attach(call)
        return self.staged(PROXIES[self.stage], stored_row, (call.mailbox,))


@dataclass(frozen=True, eq=False)
class PluginStatistic(Plugin):
    def call(self, run: Run, encoding: Encoding) -> Statistic:
        return Statistic(self.code, {}, run, encoding, {}, {})

    def changes_to_use(self, tables: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        recorded = tables["record"]["statistics"] or ()
        return {"record.statistics": [*dict.fromkeys((*recorded, self.name))]}
