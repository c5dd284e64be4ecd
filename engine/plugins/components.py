"""Users' functions as entries of the registry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.core.encodings.base import Encoding
from engine.core.kernels import Function, Hook
from engine.core.registry import Component
from engine.core.run import Run
from engine.operators.roles import Operator
from engine.operators.stages import extinguishing, mating, mutating, whole
from engine.plugins import proxies
from engine.plugins.calls import CALLS
from engine.plugins.code import Code

# For each role, the first line whose argument the function names gives the stage and its proxy.
_STAGES: list[tuple[str, str, Function, Function]] = [
    ("selection", "", whole.select, proxies.select),
    ("crossover", "partner_clone", mating.cross_all_clones, proxies.cross_both_clones),
    ("crossover", "clone", mating.cross_clones, proxies.cross_clone),
    ("crossover", "", mating.cross_pairs, proxies.cross),
    ("mutation", "clone", mutating.mutate_clones, proxies.mutate_clone),
    ("mutation", "", mutating.mutate_each, proxies.mutate),
    ("replacement", "", whole.replace, proxies.replace),
    ("rescaling", "", whole.rescale, proxies.rescale),
    ("extinction", "", extinguishing.extinguish, proxies.trigger),
]


def stage_for(code: Code) -> tuple[Function, Function]:
    return next(
        (stage, proxy)
        for role, argument, stage, proxy in _STAGES
        if role == code.role and (not argument or code.takes(argument))
    )


@dataclass(frozen=True, eq=False)
class Plugin(Component):
    """`function` has the settings and docstring of the user's, which is `code.function`."""

    code: Code = field(kw_only=True)

    @property
    def key(self) -> str:
        return f"{self.role}.{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        from engine.plugins.travel import recipe

        return recipe(self)


@dataclass(frozen=True, eq=False)
class PluginOperator(Plugin, Operator):
    def hook(self, run: Run, encoding: Encoding, arguments: Mapping[str, Any]) -> Hook:
        call = CALLS[self.role](self.code, arguments, run, encoding)
        call.mailbox.python = Hook.python(call, run.fail)
        return Hook.of(*stage_for(self.code), proxies.stored_row, call.mailbox)
