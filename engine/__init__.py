"""MuGA's engine: genetic algorithms whose populations are multisets.

The names below are the public interface. Each is imported on first use, which keeps
`muga --help` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.core.encodings.bits import Bits as Bits
    from engine.core.encodings.permutation import Permutation as Permutation
    from engine.core.encodings.reals import Reals as Reals
    from engine.core.errors import InputError as InputError
    from engine.core.errors import RunError as RunError
    from engine.core.multipopulation import Multipopulation as Multipopulation
    from engine.core.parameters import Param as Param
    from engine.plugins.decorators import crossover as crossover
    from engine.plugins.decorators import extinction as extinction
    from engine.plugins.decorators import mutation as mutation
    from engine.plugins.decorators import problem as problem
    from engine.plugins.decorators import replacement as replacement
    from engine.plugins.decorators import rescaling as rescaling
    from engine.plugins.decorators import selection as selection
    from engine.plugins.errors import PluginError as PluginError
    from engine.plugins.loading import load_plugin as load_plugin
    from engine.simulation.loading import load as load
    from engine.simulation.loading import presets as presets
    from engine.simulation.running import Result as Result
    from engine.simulation.running import run as run
    from engine.simulation.setup import Setup as Setup
    from engine.simulation.simulation import Simulation as Simulation
    from engine.studies.design.reading import load_study as load_study
    from engine.studies.running.runner import run_study as run_study
    from engine.studies.storage.results import open_results as open_results

__version__ = "0.1.0"

_MODULES = {
    "core.encodings.bits": ["Bits"],
    "core.encodings.permutation": ["Permutation"],
    "core.encodings.reals": ["Reals"],
    "core.errors": ["InputError", "RunError"],
    "core.multipopulation": ["Multipopulation"],
    "core.parameters": ["Param"],
    "plugins.decorators": [
        "crossover",
        "extinction",
        "mutation",
        "problem",
        "replacement",
        "rescaling",
        "selection",
    ],
    "plugins.errors": ["PluginError"],
    "plugins.loading": ["load_plugin"],
    "simulation.loading": ["load", "presets"],
    "simulation.running": ["Result", "run"],
    "simulation.setup": ["Setup"],
    "simulation.simulation": ["Simulation"],
    "studies.design.reading": ["load_study"],
    "studies.storage.results": ["open_results"],
    "studies.running.runner": ["run_study"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)  # noqa: PLE0605


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
