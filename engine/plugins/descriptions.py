"""Calls a user's `describe` so that it can neither stop a run nor stall a window."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar

import numpy as np

from engine.compiler.structs import Ints
from engine.core.encoding import Encoding
from engine.plugins.companions import Companion

PENDING = "…"
"""It stands for a description that is not ready yet."""
_REMEMBERED = 4096
_MAX_CHARACTERS = 10_000
_MAX_WAITING = 200  # older requests are for rows that have left the screen
# An impatient thread waits at most this long in each period.
_PATIENCE_SECONDS, _PERIOD_SECONDS = 0.02, 0.06

_on_late: ContextVar[Callable[[], None] | None] = ContextVar("on_late", default=None)


def never_wait(on_late: Callable[[], None]) -> None:
    """From now on, this thread gets `PENDING` in place of a description that takes a while.

    Another thread calls `on_late` when such a description is ready.
    """
    _on_late.set(on_late)


def wait_again(on_late: Callable[[], None]) -> None:
    """Undo `never_wait`, unless it has since been given another function."""
    if _on_late.get() == on_late:
        _on_late.set(None)


class Descriptions:
    """The descriptions of one problem's genotypes. The latest ones are remembered."""

    def __init__(self, describe: Companion, encoding: Encoding) -> None:
        self._describe, self._encoding = describe, encoding
        self._texts: dict[bytes, str] = {}
        self._waiting: deque[bytes] = deque(maxlen=_MAX_WAITING)
        self._changed = threading.Condition()
        self._is_working = False
        self._awaited: bytes | None = None
        self._period_began = 0.0

    def text(self, words: Ints, waiting: bool = False) -> str:
        """What `describe` says of a stored row, or else what went wrong with it."""
        key, on_late = words.tobytes(), _on_late.get()
        if (text := self._texts.get(key)) is not None:
            return text
        if waiting or on_late is None:
            return self._made(key)
        with self._changed:
            if key in self._waiting:
                return PENDING
            self._waiting.append(key)
            if not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, args=(on_late,), daemon=True).start()
            self._awaited = key
            self._changed.notify_all()
            self._changed.wait_for(lambda: key in self._texts, self._patience())
            self._awaited = None
            return self._texts.get(key, PENDING)

    def _patience(self) -> float:
        now = time.perf_counter()
        if now - self._period_began > _PERIOD_SECONDS:
            self._period_began = now
        return max(0.0, self._period_began + _PATIENCE_SECONDS - now)

    def _work(self, on_late: Callable[[], None]) -> None:
        """Describe the newest request first, and end when none has come for a second."""
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._waiting, 1.0):
                    self._is_working = False
                    return
                key = self._waiting[-1]
            self._made(key)
            with self._changed:
                if key in self._waiting:
                    self._waiting.remove(key)
                is_late = key != self._awaited
                self._changed.notify_all()
            if is_late:
                on_late()

    def _made(self, key: bytes) -> str:
        words, code = np.frombuffer(key, np.int64), self._describe.code
        try:
            result = self._describe.function(self._encoding.decode(words))
            text = str(result)[:_MAX_CHARACTERS]
            if result is None:
                failure = code.returned("None instead of text. Is a return statement missing?", {})
                text = failure.failure.summary
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            caught = code.raised(error, {}).failure
            text = f"{caught.summary} ({caught.source.path.name}, line {caught.line})"
        with self._changed:
            self._texts[key] = text
            if len(self._texts) > _REMEMBERED:
                del self._texts[next(iter(self._texts))]
        return text
