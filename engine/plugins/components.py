"""Users' functions as entries of the registry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.core.encodings.base import Encoding
from engine.core.kernels import Hook
from engine.core.registry import Component
from engine.core.run import Run
from engine.operators.roles import Operator
from engine.plugins.calls import CALLS
from engine.plugins.code import Code
from engine.plugins.proxies import PROXIES, stored_row


@dataclass(frozen=True, eq=False)
class Plugin(Component):
    """`function` has the settings and docstring of the user's, which is `code.function`."""

    code: Code = field(kw_only=True)

    @property
    def key(self) -> str:
        return f"{self.role}.{self.name}"


@dataclass(frozen=True, eq=False)
class PluginOperator(Plugin, Operator):
    def hook(self, run: Run, encoding: Encoding, arguments: Mapping[str, Any]) -> Hook:
        call = CALLS[self.role](self.code, arguments, run, encoding)
        call.mailbox.python = Hook.python(call, run.fail)
        return self.staged(PROXIES[self.stage], stored_row, (call.mailbox,))
