"""Gives each run of a study its plug-ins as they were when they had just been loaded."""

from engine.plugins import state
from engine.plugins.components import Plugin
from engine.plugins.neighbours import forget
from engine.plugins.pickling import Bundle


class FreshPlugins:
    """Loading can be slow, so it is repeated only when a run may have changed a variable."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._plugins: list[Plugin] = []
        self._as_loaded: state.Fingerprints = {}

    def get(self) -> list[Plugin]:
        """Returns the plug-ins. The list is the same as last time if no run has changed them."""
        if self._plugins:
            if not (suspects := self._suspects()):
                return self._plugins
            # An imported module may be slow to load, so those are kept unless one has changed.
            is_declared_there = any(
                each.code.file and each.code.source != each.code.file.source
                for each in self._plugins
            )
            if not is_declared_there and not self._among_neighbours(suspects):
                earlier = self._as_loaded
                self._load()
                if not self._among_neighbours(state.changed(earlier, self._as_loaded)):
                    return self._plugins
        forget(self.bundle.neighbours)
        self._load()
        return self._plugins

    def _load(self) -> None:
        self._plugins = []  # the old ones must not be used if loading fails
        self._plugins = self.bundle.load()
        self._as_loaded = self._fingerprints()

    def _suspects(self) -> set[tuple[str, str]]:
        now = self._fingerprints()
        return state.changed(self._as_loaded, now) | state.unreadable(now)

    def _among_neighbours(self, variables: set[tuple[str, str]]) -> bool:
        return not self.bundle.neighbours.isdisjoint(module for module, _ in variables)

    def _fingerprints(self) -> state.Fingerprints:
        return state.fingerprints(self._plugins, self.bundle.neighbours)
