"""Opens a run in the window. That is another process, so a script or a notebook goes on."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

from engine.core.registry import register
from engine.plugins.callables import is_of_callable
from engine.plugins.components import Plugin
from engine.plugins.pickling import Bundle
from engine.plugins.placeholders import absence_in
from engine.scripting.setups import HasPast, past_in, with_problem
from engine.support.errors import InputError, RunError
from engine.timeline.branches import TimelineSnapshot, segments_of
from engine.timeline.saved.reading import read
from engine.timeline.saved.writing import save

READY = b"ready\n"
"""The window's process prints this once it has a screen."""


class WindowProcess(subprocess.Popen[bytes]):
    def __repr__(self) -> str:
        return f"<MuGA window, process {self.pid}>"


@dataclass(frozen=True)
class Parcel:
    """A run with its code, on its way to the window."""

    saved: bytes
    code: Bundle
    folders: list[str]
    """Where the script finds its modules."""

    @classmethod
    def of(cls, past: TimelineSnapshot) -> "Parcel":
        held = {key: p for s in segments_of(past.branches) for key, p in s.setup.plugins.items()}
        loaded = (p for p in held.values() if isinstance(p, Plugin) and not absence_in([p]))
        try:
            code = Bundle.of(loaded)
        except InputError as error:
            warnings.warn(f"The window can show this run, but not go on. {error}", stacklevel=3)
            code = Bundle.of([])
        with tempfile.TemporaryDirectory() as folder:
            save(past, path := Path(folder, "run.muga"))
            return cls(path.read_bytes(), code, [os.path.abspath(each) for each in sys.path])

    def run(self) -> TimelineSnapshot:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "run.muga")).write_bytes(self.saved)
            sys.path += [each for each in self.folders if each not in sys.path]
            plugins = self.code.load()
            for plugin in plugins:
                register(plugin, replacing=True)
            past = read(path)
        stored = past.setup.problem
        for plugin in plugins:
            if plugin.role == "problem" and is_of_callable(stored):
                past = with_problem(past, plugin)
                past.setup.problem.notes[:] = stored.notes
        return past

    def without_code(self) -> "Parcel":
        return replace(self, code=Bundle.of([]))


def show(result: HasPast) -> WindowProcess:
    """Open a `Result` or a `Search` in the window, and return at once. It outlives the script.

    The window replays the run from the values that it paid for, and can go on with it.
    The process that is returned has `wait` and `terminate`.
    """
    past = past_in(result)
    if not past.last_state.has_begun:
        raise InputError("There is nothing to show yet, since the run has no population.")
    home = str(Path(__file__).parents[2])
    start = f"import sys; sys.path.append({home!r}); from muga_gui.shown import main; main()"
    with tempfile.TemporaryFile() as parcel, tempfile.TemporaryFile() as errors:
        pickle.dump(Parcel.of(past), parcel)
        parcel.seek(0)
        process = WindowProcess(
            [sys.executable, "-P", "-c", start], stdin=parcel, stdout=subprocess.PIPE,
            stderr=errors, start_new_session=True,  # Ctrl-C in the script must not close it
        )  # fmt: skip
        assert process.stdout
        with process.stdout:
            is_ready = READY in process.stdout
        if not is_ready:
            process.wait()
            errors.seek(0)
            raise RunError(
                "The window could not start. On a machine without a screen, use result.save, and "
                f"open the file elsewhere.\n{errors.read().decode(errors='replace')[-2000:]}"
            )
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    return process
