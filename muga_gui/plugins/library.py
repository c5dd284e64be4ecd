"""The plug-in files that the window knows. Their code runs only on the worker's thread."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from engine.playback.old_and_new import Comparison, compare
from engine.plugins.components import Plugin
from engine.plugins.interrupting import interrupt
from engine.plugins.loading import load_plugin, plugins, plugins_in, unload_plugin
from engine.plugins.source import Source
from engine.setups.reloading import can_continue, successors, with_code, with_current_code
from engine.setups.setup import Setup
from engine.support.errors import InputError
from muga_gui.session.experiment import Experiment
from muga_gui.shell.saving import Stamp, stamp_of
from muga_gui.shell.window import Window

_FILES = "plugins/files"
_LOOK_MILLISECONDS = 200
_RUNNING = "Running plug-in code. Plug-ins › Interrupt the plug-in stops it."


@dataclass(eq=False)
class PluginFile:
    path: Path
    trusted: bool = False
    """Whether the user has asked to run it since the window opened."""
    components: list[Plugin] = field(default_factory=list)
    """The components that the file defined when it last loaded."""
    error: BaseException | None = None
    tried: tuple[Stamp, ...] = ()
    seen: tuple[Stamp, ...] = ()

    @property
    def helpers(self) -> list[Source]:
        """The user's own modules that it imports, as they were when it last loaded."""
        loading = self.components[0].code.file if self.components else None
        return [each for each in loading.neighbours.values() if each.text] if loading else []

    def stamps(self) -> tuple[Stamp, ...]:
        return tuple(map(stamp_of, (self.path, *(each.path for each in self.helpers))))


class Library(QObject):
    changed = Signal()
    loaded = Signal(object, bool)
    """Carries a file that was run, even if it failed, and whether the run took its new code."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._earlier: dict[str, Plugin] = {}
        self._thread = 0
        # Files from earlier launches are listed, but not run until the user asks.
        remembered = window.settings.value(_FILES, [], list)
        assert isinstance(remembered, list)
        self.files = {Path(name): PluginFile(Path(name)) for name in remembered}
        # Polling also sees editors that save by renaming, and folders on a network.
        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._session.submit(self._note_thread)
        window.closing.connect(self._shut_down)

    def load(self, path: Path, then: Callable[[], object] | None = None) -> PluginFile:
        """Run a file, and give the run its new code. `then` is called if the file loads."""
        path = Path(os.path.abspath(path))
        file = self.files.setdefault(path, PluginFile(path))
        file.trusted = True
        file.tried = file.seen = file.stamps()
        self._remember()
        self._timer.start()

        def work(_: Experiment) -> tuple[list[Plugin], list[Plugin]]:
            return plugins_in(path), load_plugin(path)

        def done(loaded: tuple[list[Plugin], list[Plugin]]) -> None:
            before, file.components = loaded
            file.error = None
            became = successors(before, file.components)
            self._earlier |= {new.key: old for old, new in became.items()}
            versions = {each.key: each for each in plugins()}
            versions |= {old.key: new for old, new in became.items()}
            self._offer_again()
            self._session.submit(partial(_give_code, versions), taken, notice=_RUNNING)

        def taken(recoded: bool) -> None:
            self.loaded.emit(file, recoded)
            if then:
                then()

        def failed(error: BaseException) -> None:
            file.error = error
            self.changed.emit()
            self.loaded.emit(file, False)

        self._session.submit(work, done, failed, _RUNNING)
        return file

    def remove(self, file: PluginFile) -> None:
        setup = self._session.setup
        if setup and (used := [p for p in plugins_in(file.path) if p.key in setup.plugins]):
            raise InputError(
                f"The run uses the {used[0].role} '{used[0].name}' of {file.path.name}. "
                f"Choose another {used[0].role} first."
            )
        unload_plugin(file.path)
        del self.files[file.path]
        self._remember()
        self._offer_again()

    def compare(self, done: Callable[[Comparison], object], failed: Callable[..., object]) -> None:
        """Make the next generation with the code from before and after the last reload."""
        earlier = dict(self._earlier)

        def work(run: Experiment) -> Comparison:
            run.pause()
            new = with_current_code(run.timeline.setup)
            old = with_code(new, earlier)
            if old is new:
                raise InputError(_why_not_compared(new))
            return compare(old, new, run.timeline.simulation.checkpoint())

        self._session.submit(work, done, failed, _RUNNING)

    def interrupt(self) -> bool:
        return interrupt(self._thread)

    def _note_thread(self, _run: Experiment) -> None:
        self._thread = threading.get_ident()

    def _offer_again(self) -> None:
        """Make the forms read the registry again, which they do when they are shown a setup."""
        if self._session.setup:
            self._session.setup_changed.emit(self._session.setup)
        self.changed.emit()

    def _remember(self) -> None:
        self._window.settings.setValue(_FILES, [str(path) for path in self.files])
        self.changed.emit()

    @Slot()
    def _look(self) -> None:
        if not self._window.commands["Reload on save"].isChecked():
            return
        for file in [file for file in self.files.values() if file.trusted]:
            last, file.seen = file.seen, file.stamps()
            # A file is run only once it has stopped changing, never half written.
            if file.seen[0] and file.seen == last != file.tried:
                file.tried = file.seen
                if file.error or not _is_loaded_text(file):
                    self.load(file.path)

    @Slot()
    def _shut_down(self) -> None:
        self._timer.stop()
        self.interrupt()  # An endless loop would otherwise keep the window from closing.


def _is_loaded_text(file: PluginFile) -> bool:
    try:
        loaded = [plugin.code.source for plugin in file.components]
        helpers = [Source.read(each.path) for each in file.helpers]
        return Source.read(file.path) in loaded and helpers == file.helpers
    except InputError:
        return False


def _give_code(versions: Mapping[str, Plugin], run: Experiment) -> bool:
    """Give the run new versions of its plug-ins, and return whether it uses any of them."""
    if not run.started:
        return False
    timeline = run.timeline
    old, new = timeline.setup, with_code(timeline.setup, versions)
    if new is old:
        return False
    if (timeline.branch.end or timeline.revision) and can_continue(old, new):
        timeline.edit(setup=new)
    else:
        run.start(new)
    return True


def _why_not_compared(setup: Setup) -> str:
    if not setup.plugins:
        return "The run uses no plug-in. Choose one in its setup, then edit and save the file."
    return "There is no old code yet. Edit and save a plug-in that the run uses."
