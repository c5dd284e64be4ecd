"""A pool of processes that run users' code, for studies and for evaluation on several cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.util import Finalize
from types import ModuleType
from typing import Any, Protocol

from engine.support.errors import RunError

POLL_SECONDS = 0.1

_starting = threading.Lock()


class Flag(Protocol):
    def is_set(self) -> bool: ...


class WorkerDied(RunError):
    """A call ended the process that made it. Calls in other processes go on."""


def all_cores() -> int:
    """Returns the number of cores that this process may use. A shared machine may have more."""
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class ProcessPool:
    """The pool has a process for each thread that calls it. They end when it is dropped.

    Python's own pool cannot stop a call, and fails every call when one process dies.
    """

    def __init__(self, prepare: Callable[[], None] | None = None) -> None:
        """Each process calls `prepare` before its first work."""
        self._prepare = prepare
        self._children: list[_Child] = []
        self._idle: list[_Child] = []
        self._lock, self._is_closed = threading.Lock(), False

    def call(self, work: Callable[[], Any], stop: Flag | None = None) -> Any:
        """Call `work` in a process, and wait for its result. Setting `stop` kills that process."""
        with self._lock:
            if self._is_closed:
                raise WorkerDied("The worker processes were stopped.")
            if not self._idle:
                self._children.append(_Child(self._prepare))
                self._idle.append(self._children[-1])
            child = self._idle.pop()
        result, error = child.call(work, stop)
        self._idle.append(child)
        if error:
            raise error
        return result

    def close(self) -> None:
        """Kill the processes, even those that are at work."""
        with self._lock:
            self._is_closed = True
        for child in self._children:
            child.kill()


class _Child:
    def __init__(self, prepare: Callable[[], None] | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, prepare))
        self._is_ready = False
        # Python waits for its children at exit, and this one ends when its pipe is closed.
        Finalize(self, self._pipe.close, exitpriority=0)
        with theirs:
            self._start()

    def call(self, work: Callable[[], Any], stop: Flag | None) -> tuple[Any, Exception | None]:
        try:
            self._is_ready = self._is_ready or self._wait_for_start()
            self._pipe.send(work)
            while not self._pipe.poll(POLL_SECONDS):
                if stop and stop.is_set():
                    self.kill()
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            if self._is_ready:
                raise WorkerDied("The run ended its worker process.") from None
            raise RunError("A worker process could not start.") from None
        return result, error

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def _wait_for_start(self) -> bool:
        """On Windows the pipe stays open if the process ends before it has taken its end."""
        if self._pipe not in wait([self._pipe, self._process.sentinel]):
            raise EOFError
        return bool(self._pipe.recv())

    def _start(self) -> None:
        """Start without running the user's script again, since its functions are sent by value.

        A Dask worker is a daemon, which Python forbids to have children in case they outlive it.
        Ours end when their parent does.
        """
        parent = multiprocessing.current_process()
        with _starting:
            main, is_daemon = sys.modules["__main__"], parent.daemon
            sys.modules["__main__"], parent.daemon = ModuleType("__main__"), False
            try:
                self._process.daemon = False
                self._process.start()
            finally:
                sys.modules["__main__"], parent.daemon = main, is_daemon


def _serve(pipe: Connection, prepare: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C means
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send(True)
        if prepare:
            prepare()
        while work := pipe.recv():
            try:
                pipe.send((work(), None))
            except Exception as error:
                pipe.send((None, error))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
