"""A thread for work that does not need the run, so that it holds up neither run nor window."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

T = TypeVar("T")
Post = Callable[..., None]
"""`post(slot, *arguments)` calls the slot on the GUI thread, unless the job has been cancelled."""
Work = Callable[[Post, Callable[[], bool]], None]


class Runner(QObject):
    """One job at a time: a new one cancels the one before."""

    failed = Signal(object)
    busy_changed = Signal(bool)
    progressed = Signal(float)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.busy = False
        self._stop = Event()
        self._thread = ThreadPoolExecutor(1, "runner")
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def start(self, work: Work) -> None:
        self._stop.set()
        self._stop = Event()
        self._thread.submit(self._do, work, self._stop)
        self._set_busy(True)

    def compute(
        self, work: Callable[[Callable[[float], None]], T], done: Callable[[T], object]
    ) -> None:
        """`work` is given a function to tell its share done, which raises once it is cancelled."""

        def job(post: Post, cancelled: Callable[[], bool]) -> None:
            def progress(share: float) -> None:
                if cancelled():
                    raise CancelledError
                post(self.progressed.emit, share)

            post(done, work(progress))

        self.start(job)

    def cancel(self) -> None:
        self._stop.set()
        self._set_busy(False)

    def close(self) -> None:
        self._stop.set()
        self._thread.shutdown(cancel_futures=True)

    def _do(self, work: Work, stop: Event) -> None:
        def post(slot: Callable[..., object], *arguments: Any) -> None:
            self._posted.emit([stop, slot, arguments])

        try:
            if not stop.is_set():
                work(post, stop.is_set)
        except Exception as error:
            post(self._fail, error)
        post(self._set_busy, False)

    @Slot(object)
    def _deliver(self, message: list[Any]) -> None:
        stop, slot, arguments = message
        if not stop.is_set():
            slot(*arguments)

    def _fail(self, error: Exception) -> None:
        self.failed.emit(error)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self.busy_changed.emit(busy)
