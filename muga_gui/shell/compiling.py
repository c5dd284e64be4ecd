"""Runs `muga compile` behind the window, so that later runs need not wait for the compiler.

It has a process of its own, at the lowest priority. A thread would compete with the window for
the GIL, and a run that the user asks for would have to wait for the compiler's lock.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Slot

from muga_gui.shell.window import Window


class BackgroundCompiler(QObject):
    """It waits for the window's first run, which compiles the kernels that all runs share."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.process: subprocess.Popen[bytes] | None = None
        self._session = window.session
        self._session.frame_changed.connect(self._start)
        window.closing.connect(self._stop)

    @Slot()
    def _start(self) -> None:
        self._session.frame_changed.disconnect(self._start)
        with suppress(OSError):  # Each kernel is then compiled when it is first used.
            self.process = _start_at_lowest_priority(_command())

    @Slot()
    def _stop(self) -> None:
        """The kernels so far are kept, and the next launch goes on from there."""
        if self.process:
            self.process.kill()
            self.process.wait()


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_stem("muga")), "compile"]
    return [sys.executable, "-P", "-m", "engine.cli", "compile"]


def _start_at_lowest_priority(command: list[str]) -> subprocess.Popen[bytes]:
    flags, nowhere = 0, subprocess.DEVNULL
    if sys.platform == "win32":
        flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    process = subprocess.Popen(
        command, stdin=nowhere, stdout=nowhere, stderr=nowhere, creationflags=flags
    )
    if sys.platform != "win32":
        with suppress(OSError):  # It may have ended already.
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
    return process
