"""Sends users' functions to another process, which has never seen their files."""

import copyreg
import io
import pickle
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from engine.plugins import state
from engine.plugins.components import Plugin, PluginOperator, PluginStatistic
from engine.plugins.loading import file_being_run, run_file
from engine.plugins.neighbours import Neighbours, neighbours_of, serve
from engine.plugins.source import PluginFile, Source
from engine.support.errors import InputError


def portable_path(value: object) -> Any:
    """Pickle a path as a plain `Path`, since Linux cannot load a `WindowsPath`, nor the reverse."""
    return (Path, (value.as_posix(),)) if isinstance(value, Path) else NotImplemented


def check_loaded(plugins: Iterable[Plugin]) -> None:
    """Refuse to send a file that this thread is still loading, which would never end."""
    if (running := file_being_run()) and any(each.code.file is running for each in plugins):
        raise InputError(
            "It starts processes while it is being loaded, and each of them would load it "
            'again. Put that work under `if __name__ == "__main__":`.'
        )


@dataclass(frozen=True)
class Bundle:
    """Components as plain data, which can be unpickled without running any of their code.

    A plug-in file goes as text. The functions of scripts and notebooks go by value, and together,
    so that the variables which they share stay shared.
    """

    token: str
    """The token tells a process whether it has loaded this bundle before."""
    origins: tuple[tuple[PluginFile | None, str], ...]
    """Each component's file, if it has one, and its key."""
    by_value: bytes
    script_neighbours: Neighbours

    @classmethod
    def of(cls, plugins: Iterable[Plugin]) -> "Bundle":
        plugins = list(plugins)
        origins = tuple((each.code.file, each.key) for each in plugins)
        check_loaded(plugins)
        scripted = [each for each in plugins if not each.code.file]
        return cls(uuid.uuid4().hex, origins, *(_by_value(scripted) if scripted else (b"", {})))

    @property
    def files(self) -> list[PluginFile]:
        return list(dict.fromkeys(file for file, _ in self.origins if file))

    @property
    def neighbours(self) -> set[str]:
        return {*self.script_neighbours}.union(*(file.neighbours for file in self.files))

    def load(self) -> list[Plugin]:
        """Returns new copies of the components, in their order."""
        found = {file: run_again(file) for file in self.files}
        serve(self.script_neighbours)
        recipes = pickle.loads(self.by_value) if self.by_value else ()
        scripted = (kind(**fields) for kind, fields in recipes)
        return [found[file][key] if file else next(scripted) for file, key in self.origins]


def run_again(file: PluginFile) -> dict[str, Plugin]:
    """Run a file again, so that it draws the same data from `random` and `np.random` as before."""
    present = state.global_generators()
    state.restore_global_generators(file.generators)
    try:
        serve(file.neighbours)
        return run_file(file)
    finally:
        state.restore_global_generators(present)


def _by_value(plugins: list[Plugin]) -> tuple[bytes, Neighbours]:
    import cloudpickle

    mentioned: set[str] = set()

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Path):
                return portable_path(value)
            if isinstance(value, ModuleType):
                mentioned.add(value.__name__)
            elif isinstance(value, FunctionType | type) or hasattr(type(value), "cache_info"):
                mentioned.add(str(value.__module__))
            recipe = super().reducer_override(value)
            if isinstance(value, type) and recipe is not NotImplemented and len(recipe) > 2:
                # By its tracking id, cloudpickle would reuse an earlier copy of the class.
                make, (*arguments, _tracking_id, extra), *rest = recipe
                return make, (*arguments, None, extra), *rest
            return recipe

    # The module that defines a component may start runs, so it is never imported again.
    homes = {each.code.function.__module__ for each in plugins} & sys.modules.keys()
    for name in homes:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    stream = io.BytesIO()
    try:
        Pickler(stream).dump([(type(each), vars(each)) for each in plugins])
    except (TypeError, pickle.PicklingError) as error:
        names = " or ".join(f"{each.role} '{each.name}'" for each in plugins)
        raise InputError(
            f"The {names} cannot be sent to another process: {error}. "
            "Put it in a plug-in file, which each process runs for itself."
        ) from None
    finally:
        for name in homes:
            with suppress(ValueError):  # another thread has unregistered it already
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
    neighbours: dict[str, Source] = {}
    for source in {each.code.source for each in plugins}:
        neighbours |= neighbours_of(source, mentioned - homes)
    return stream.getvalue(), neighbours


def _recipe(plugin: Plugin) -> tuple[Any, ...]:
    return _from_bundle, (Bundle.of([plugin]),)


def _from_bundle(bundle: Bundle) -> Plugin:
    ((file, key),) = bundle.origins
    return _run_once(file)[key] if file else bundle.load()[0]


_run_once = lru_cache(maxsize=64)(run_again)  # a file's components must share its variables

copyreg.pickle(Plugin, _recipe)
copyreg.pickle(PluginOperator, _recipe)
copyreg.pickle(PluginStatistic, _recipe)
