"""Runs plug-in files, and keeps the registry in step with them."""

import ast
import os
import sys
import warnings
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType

from engine.core.registry import Component, components, register, unregister
from engine.plugins.components import Plugin
from engine.plugins.errors import Failure, LoadError, PluginWarning
from engine.plugins.neighbours import add_to_path, adopt, neighbours_of, serve
from engine.plugins.scripts import without_own_work
from engine.plugins.source import PluginFile, Source
from engine.plugins.state import global_generators
from engine.stages.roles import WRITABLE_ROLES
from engine.support.errors import InputError


@dataclass
class _Loading:
    file: PluginFile
    found: dict[str, Plugin] = field(default_factory=dict)
    displaced: list[Component] = field(default_factory=list)


_running: ContextVar[_Loading | None] = ContextVar("plugin", default=None)


def load_plugin(path: str | os.PathLike[str]) -> list[Plugin]:
    """Run a plug-in file and offer its components, in place of those that it had before.

    If it fails, nothing changes.
    """
    source = Source.read(Path(path))
    file = PluginFile(source, neighbours_of(source), global_generators())
    serve(file.neighbours, again=bool(plugins_in(path)))
    before = set(sys.modules)
    found = run_file(file)
    # Only running the file reveals imports by a computed name, and new folders on the path.
    imported = set(sys.modules) - before
    file.neighbours.update(neighbours_of(source, imported) | file.neighbours)
    adopt({name: each for name, each in file.neighbours.items() if name in imported})
    if not found:
        raise InputError(
            f"{path}: defines no plug-in. Put a decorator on a function, with its brackets, such "
            "as @engine.problem(engine.Bits(40)) or @engine.mutation(engine.Bits). It must not be "
            'under `if __name__ == "__main__":`.'
        )
    stale = [plugin for plugin in plugins_in(path) if plugin.key not in found]
    for plugin in found.values():
        _offer(plugin)
    for plugin in stale:
        unregister(plugin)
    return list(found.values())


def unload_plugin(path: str | os.PathLike[str]) -> None:
    """Stop offering a file's components. Setups that use them keep them."""
    for plugin in plugins_in(path):
        unregister(plugin)


def plugins() -> list[Plugin]:
    """Returns every component on offer that is not built in."""
    offered = (component for role in WRITABLE_ROLES for component in components(role).values())
    return [component for component in offered if isinstance(component, Plugin)]


def plugins_in(path: str | os.PathLike[str]) -> list[Plugin]:
    return [plugin for plugin in plugins() if plugin.code.source.filename == os.path.abspath(path)]


def run_file(file: PluginFile) -> dict[str, Plugin]:
    """Run a file, and return its components by key. They are not registered yet."""
    source, loading = file.source, _Loading(file)
    module = ModuleType(file.module_name)
    module.__file__ = source.filename
    sys.modules[module.__name__] = module
    add_to_path(source.path.parent)
    token = _running.set(loading)
    try:
        exec(_compiled(source), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        who = f"{source.path.name} failed to load"
        raise LoadError(Failure.caught(who, error, source)) from error
    finally:
        _running.reset(token)
        for plugin in loading.found.values():
            unregister(plugin)
        for component in loading.displaced:
            register(component, replacing=True)
    return loading.found


@lru_cache(maxsize=16)
def _compiled(source: Source) -> CodeType:
    tree = ast.parse(source.text, source.filename)
    compile(tree, source.filename, "exec", dont_inherit=True)  # some syntax errors show only now
    return compile(without_own_work(tree), source.filename, "exec", dont_inherit=True)


def file_being_run() -> PluginFile | None:
    running = _running.get()
    return running.file if running else None


def declare(plugin: Plugin) -> None:
    """Register a component. If its plug-in file fails later, the component is withdrawn."""
    present = components(plugin.role).get(plugin.name)
    if present and not isinstance(present, Plugin):
        raise InputError(
            f"There is a built-in {plugin.role} called '{plugin.name}'. Rename the function."
        )
    if running := _running.get():
        if present and plugin.key not in running.found:
            running.displaced.append(present)
        running.found[plugin.key] = plugin
        register(plugin, replacing=True)  # the rest of the file may name it in a setup
    else:
        _offer(plugin)


def _offer(plugin: Plugin) -> None:
    present, source = components(plugin.role).get(plugin.name), plugin.code.source
    if isinstance(present, Plugin):
        earlier = present.code.source
        # A notebook's cell that is run again needs no warning.
        from_files = source.is_plugin_file or earlier.is_plugin_file
        if from_files and earlier.filename != source.filename and earlier.text != source.text:
            warnings.warn(
                f"The {plugin.role} '{plugin.name}' of {source.filename} takes the place of the "
                f"one in {earlier.filename}.",
                PluginWarning,
                stacklevel=1,
            )
    register(plugin, replacing=True)
