"""Keeps a loop over thousands of setups from starving the program's other threads."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_TURN_SECONDS = 0.01
_PAUSE_SECONDS = 0.0002


def sharing_gil(items: Iterable[T]) -> Iterator[T]:
    """The items, with a short sleep now and then.

    numpy drops and retakes the GIL in many small calls. That is too brief for a waiting thread to
    win it, yet it restarts the wait after which Python would hand it over.
    """
    due = time.monotonic() + _TURN_SECONDS
    for item in items:
        yield item
        if time.monotonic() > due:
            time.sleep(_PAUSE_SECONDS)
            due = time.monotonic() + _TURN_SECONDS
