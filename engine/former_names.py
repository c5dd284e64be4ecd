"""Keeps working the imports that the manual of version 0.1 gave."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "engine.simulation.timeline": "engine.timeline.timeline",
    "engine.simulation.playback": "engine.playback",
    "engine.simulation.debugging": "engine.debugging",
    "engine.simulation.debugging.ancestry": "engine.debugging.ancestry",
    "engine.simulation.debugging.breakpoints": "engine.timeline.breakpoints.breakpoint",
    "engine.simulation.debugging.edits": "engine.debugging.edits",
}


class FormerNames:
    """A finder and loader that gives a module under the name that it used to have."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVED[module.__name__])
