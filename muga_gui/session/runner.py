"""A thread for work that does not need the run, so that it holds up neither run nor window."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cache
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot
from shiboken6 import isValid

T = TypeVar("T")
Post = Callable[..., None]
"""`post(slot, *arguments)` calls the slot on the GUI thread, unless the job has been cancelled."""
Work = Callable[[Post, Callable[[], bool]], None]


def let_window_paint() -> None:
    """Pause before heavy work in Python, since painting is slow while it shares the GIL."""
    time.sleep(0.04)


class _Courier(QObject):
    """Carries calls to the GUI thread. It outlives the runners, whose jobs may outlive them."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _deliver(self, message: list[Any]) -> None:
        cancelled, slot, arguments = message
        if not cancelled():
            slot(*arguments)


_courier = cache(_Courier)


class Runner(QObject):
    """Runs one job at a time. Starting another job, or deleting the parent, cancels it."""

    failed = Signal(object)
    busy_changed = Signal(bool)
    progressed = Signal(float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.busy = False
        self._stop = Event()
        self._thread = ThreadPoolExecutor(1, "runner")
        self._courier = _courier()

    def start(self, work: Work) -> None:
        self._stop.set()
        self._stop = Event()
        self._thread.submit(self._do, work, self._stop)
        self._set_busy(True)

    def compute(
        self, work: Callable[[Callable[[float], None]], T], done: Callable[[T], object]
    ) -> None:
        """Run `work`, and pass its result to `done`.

        `work` receives a function for reporting the share that is done, which raises once the job
        is cancelled.
        """

        def job(post: Post, cancelled: Callable[[], bool]) -> None:
            def progress(share: float) -> None:
                if cancelled():
                    raise CancelledError
                post(lambda: self.progressed.emit(share))

            post(done, work(progress))

        self.start(job)

    def cancel(self) -> None:
        self._stop.set()
        self._set_busy(False)

    def close(self) -> None:
        self._stop.set()
        self._thread.shutdown(cancel_futures=True)

    def _do(self, work: Work, stop: Event) -> None:
        def cancelled() -> bool:
            return stop.is_set() or not isValid(self)

        def post(slot: Callable[..., object], *arguments: Any) -> None:
            self._courier.posted.emit([cancelled, slot, arguments])

        try:
            if not cancelled():
                work(post, cancelled)
        except Exception as error:
            post(lambda cause: self.failed.emit(cause), error)
        post(self._set_busy, False)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self.busy_changed.emit(busy)
