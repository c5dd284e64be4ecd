"""A setup on its way to a worker, which may be on a machine with another operating system."""

import io
import pickle
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import engine
from engine.plugins.components import Plugin
from engine.plugins.fresh import FreshPlugins
from engine.plugins.pickling import Bundle, check_loaded, portable_path
from engine.setups.setup import Setup
from engine.support.errors import RunError

_opening = threading.Lock()
_loaded: dict[str, FreshPlugins] = {}
"""A worker process keeps its study's plug-ins here, under their bundle's token."""


def parcels_of(setups: Sequence[Setup]) -> list["Parcel"]:
    """The parcels share one bundle of plug-ins, so a worker loads it once for the whole study."""
    packer = _Packer(setups)
    return [Parcel(setup, packer) for setup in setups]


class _Packer:
    def __init__(self, setups: Sequence[Setup]) -> None:
        used = (each for setup in setups for each in setup.plugins.values())
        self.plugins = list(dict.fromkeys(each for each in used if isinstance(each, Plugin)))
        check_loaded(self.plugins)  # the bundle is made later, on another thread

    @cached_property
    def bundle(self) -> Bundle:
        return Bundle.of(self.plugins)


class Parcel:
    """A setup that is pickled once, and rebuilt only by the worker that opens it.

    A Dask scheduler unpickles what it passes on, and must not run anyone's plug-in to do so.
    """

    def __init__(self, setup: Setup, packer: _Packer | None = None) -> None:
        self.has_plugins = bool(setup.plugins)
        self._setup: Setup | None = setup
        self._packer = packer or _Packer([setup])
        self._plugins = self._packer.plugins
        self._pickled = b""
        self._bundle: Bundle | None = None
        self._version = engine.__version__

    def __getstate__(self) -> dict[str, Any]:
        with _opening:
            if not self._pickled:
                self._bundle = self._packer.bundle if self.has_plugins else None
                stream = io.BytesIO()
                _Pickler(stream, self._plugins).dump(self._setup)
                self._pickled = stream.getvalue()
        return {**vars(self), "_setup": None, "_plugins": [], "_packer": None}

    def open(self) -> Setup:
        """Returns the setup, with plug-ins that no earlier run has changed."""
        if self._version != engine.__version__:
            raise RunError(f"A worker has MuGA {engine.__version__}, not {self._version}.")
        with _opening:
            plugins = _fresh(self._bundle) if self._bundle else self._plugins
            if self._setup is None or plugins is not self._plugins:
                self._setup = _Unpickler(io.BytesIO(self._pickled), plugins).load()
                self._plugins = plugins
            self._setup.problem.settle()
        return self._setup


def _fresh(bundle: Bundle) -> list[Plugin]:
    if bundle.token not in _loaded:
        _loaded.clear()
        _loaded[bundle.token] = FreshPlugins(bundle)
    return _loaded[bundle.token].get()


class _Pickler(pickle.Pickler):
    """Writes a plug-in as its place in the bundle."""

    def __init__(self, stream: io.BytesIO, plugins: list[Plugin]) -> None:
        super().__init__(stream)
        self._plugins = plugins

    def persistent_id(self, value: object) -> int | None:
        return self._plugins.index(value) if isinstance(value, Plugin) else None

    def reducer_override(self, value: object) -> Any:
        return portable_path(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, plugins: list[Plugin]) -> None:
        super().__init__(stream)
        self._plugins = plugins

    def persistent_load(self, place: int) -> Plugin:
        return self._plugins[place]
