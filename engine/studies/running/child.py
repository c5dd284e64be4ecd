"""A process that performs tasks, so that a crash or a plug-in's state harms no other run."""

import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from engine.plugins.processes import CONTEXT
from engine.studies.running.tasks import POLL_SECONDS, Flag, Task, perform
from engine.studies.storage.records import Record
from engine.support.errors import RunError


class WorkerDied(RunError):
    """A task took its worker down with it. The other tasks go on."""


class Child:
    def __init__(self) -> None:
        self._pipe, theirs = CONTEXT.Pipe()
        self._is_ready = False
        self._process = CONTEXT.Process(target=_serve, args=(theirs,))
        with theirs:
            self._process.start()

    def perform(self, task: Task, stop: Flag) -> list[Record]:
        """Gives no records if `stop` is set first. The caller must then close the child."""
        try:
            if not self._is_ready:
                self._is_ready = self._pipe.recv()
            self._pipe.send(task)
            while not self._pipe.poll(POLL_SECONDS):
                if stop.is_set():
                    return []
            records: list[Record] = self._pipe.recv()
        except (EOFError, OSError):
            if self._is_ready:
                raise WorkerDied("The run ended its worker process.") from None
            raise RunError("A worker process could not start.") from None
        return records

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            pipe.send(perform(pipe.recv()))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
