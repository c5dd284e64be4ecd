"""Starting the processes that run users' code."""

import multiprocessing
import sys
import threading
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

_starting = threading.Lock()


class _Process(SpawnProcess):
    def start(self) -> None:
        """Start without running the user's script again, since its functions are sent by value.

        A Dask worker is a daemon, which Python forbids to have children in case they outlive it.
        Ours end when their parent does.
        """
        parent = multiprocessing.current_process()
        with _starting:
            main, is_daemon = sys.modules["__main__"], parent.daemon
            sys.modules["__main__"], parent.daemon = ModuleType("__main__"), False
            try:
                super().start()
            finally:
                sys.modules["__main__"], parent.daemon = main, is_daemon


class _Context(SpawnContext):
    Process = _Process


CONTEXT = _Context()
