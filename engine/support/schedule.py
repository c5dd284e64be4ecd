"""Work that is repeated now and then, such as a safety copy."""

import time


class Schedule:
    """When it is next due: after `seconds`, or later, so that it takes a twentieth of the time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due = time.monotonic() + seconds

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def done(self, began: float) -> None:
        """Note work that began at that `time.monotonic()`."""
        now = time.monotonic()
        self._due = now + max(self._seconds, 20 * (now - began))
