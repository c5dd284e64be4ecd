"""Users' functions as entries of the registry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.compiler.kernels import Hook
from engine.core.declarations import State
from engine.core.encoding import stored_row
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.core.run import Run
from engine.plugins.calls import CALLS
from engine.plugins.code import Code
from engine.plugins.proxies import PROXIES
from engine.stages.operator import Operator

MEMORY = State("The numbers that the plug-in keeps between calls.", size=8, resets=True)


@dataclass(frozen=True, eq=False)
class Plugin(Component):
    """A user's component. Its `function` has the settings and docstring of `code.function`."""

    code: Code = field(kw_only=True)

    @property
    def key(self) -> str:
        return f"{self.role}.{self.name}"


@dataclass(frozen=True, eq=False)
class PluginOperator(Plugin, Operator):
    @property
    def state(self) -> Mapping[str, State]:
        return {"memory": MEMORY} if self.code.takes("memory") else {}

    def hook(self, run: Run, problem: Problem, arguments: Mapping[str, Any]) -> Hook:
        state = {name: run.state_of(self.state_key(name)) for name in self.state}
        call = CALLS[self.role](self.code, arguments, run, problem.encoding, state)
        call.mailbox.python = Hook.python(call, run.fail)
        return self.staged(PROXIES[self.stage], stored_row, (call.mailbox,))
