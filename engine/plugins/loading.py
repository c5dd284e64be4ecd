"""Running plug-in files, and keeping the registry in step with them."""

import inspect
import os
import sys
import warnings
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType

from engine.core.errors import InputError
from engine.core.kernels import Function
from engine.core.registry import ROLES, components, register, unregister
from engine.plugins.components import Plugin
from engine.plugins.errors import Failure, LoadError, PluginWarning
from engine.plugins.source import Source

_running: ContextVar[tuple[Source, dict[str, Plugin]] | None] = ContextVar("plugin", default=None)


def load_plugin(path: str | os.PathLike[str]) -> list[Plugin]:
    """Run a plug-in file and offer its components, in place of those that it had before.

    If it fails, nothing changes.
    """
    source = Source.read(Path(path))
    found = run_source(source)
    if not found:
        raise InputError(
            f"{path}: defines no plug-in. Put a decorator such as @engine.mutation(engine.Bits) "
            "on a function."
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
    """Every component on offer that is not built in."""
    offered = (component for role in ROLES for component in components(role).values())
    return [component for component in offered if isinstance(component, Plugin)]


def plugins_in(path: str | os.PathLike[str]) -> list[Plugin]:
    return [plugin for plugin in plugins() if plugin.code.source.filename == os.path.abspath(path)]


def run_source(source: Source) -> dict[str, Plugin]:
    """The components that a file's text declares, by key. They are not yet on offer."""
    # Each version is a module of its own, so a run's past keeps the code that made it.
    module = ModuleType(f"muga_plugin_{source.digest[:16]}")
    module.__file__ = source.filename
    sys.modules[module.__name__] = module
    if str(source.path.parent) not in sys.path:
        sys.path.append(str(source.path.parent))  # as a script can, it may import its neighbours
    found: dict[str, Plugin] = {}
    token = _running.set((source, found))
    try:
        exec(compile(source.text, source.filename, "exec", dont_inherit=True), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        who = f"{source.path.name} failed to load"
        raise LoadError(Failure.caught(who, error, source)) from error
    finally:
        _running.reset(token)
    return found


def source_being_run(function: Function) -> Source | None:
    """The plug-in file that is running now, if it is the one that defines `function`."""
    running, code = _running.get(), getattr(inspect.unwrap(function), "__code__", None)
    return running[0] if running and code and code.co_filename == running[0].filename else None


def declare(plugin: Plugin) -> None:
    """Offer a component: when its file has run to the end, or at once if there is none."""
    present = components(plugin.role).get(plugin.name)
    if present and not isinstance(present, Plugin):
        raise InputError(
            f"There is a built-in {plugin.role} called '{plugin.name}'. Rename the function."
        )
    if running := _running.get():
        running[1][plugin.key] = plugin
    else:
        _offer(plugin)


def _offer(plugin: Plugin) -> None:
    present, source = components(plugin.role).get(plugin.name), plugin.code.source
    if isinstance(present, Plugin):
        earlier = present.code.source
        from_files = source.is_plugin_file or earlier.is_plugin_file  # not a cell that is run again
        if from_files and earlier.filename != source.filename and earlier.text != source.text:
            warnings.warn(
                f"The {plugin.role} '{plugin.name}' of {source.filename} takes the place of the "
                f"one in {earlier.filename}.",
                PluginWarning,
                stacklevel=1,
            )
    register(plugin)
