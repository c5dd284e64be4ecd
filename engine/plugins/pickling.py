"""How a user's function reaches another process, which has never seen its file."""

import copyreg
import pickle
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from engine.core.errors import InputError
from engine.plugins.components import Plugin, PluginOperator
from engine.plugins.loading import run_source
from engine.plugins.source import Source


def _recipe(plugin: Plugin) -> tuple[Any, ...]:
    """A plug-in file's text is run again there. A script's or notebook's function goes by value."""
    code = plugin.code
    if code.source.is_plugin_file:
        return _from_text, (code.source, plugin.key)
    import cloudpickle

    # A worker on another machine may not have the user's module.
    module = sys.modules.get(code.function.__module__)
    with suppress(ValueError):
        cloudpickle.register_pickle_by_value(module)
    try:
        return _from_value, (cloudpickle.dumps((type(plugin), vars(plugin))),)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"The {code.role} '{code.name}' cannot be sent to another process: {error}. "
            "Put it in a plug-in file, which each process runs for itself."
        ) from None
    finally:
        with suppress(ValueError):
            cloudpickle.unregister_pickle_by_value(module)


copyreg.pickle(Plugin, _recipe)
copyreg.pickle(PluginOperator, _recipe)

_run_once = lru_cache(maxsize=64)(run_source)


def _from_text(source: Source, key: str) -> Plugin:
    return _run_once(source)[key]


@lru_cache(maxsize=64)
def _from_value(payload: bytes) -> Any:
    kind, fields = pickle.loads(payload)
    return kind(**fields)
