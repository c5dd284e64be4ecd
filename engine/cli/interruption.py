"""Ctrl-C as a request to finish tidily."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130
"""The exit status, by the shell's convention."""


@contextmanager
def deferring_interrupts(on_request: Callable[[], object]) -> Iterator[None]:
    """The first Ctrl-C or termination signal calls `on_request`. A second has its usual effect."""

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def request(*_: object) -> None:
        restore()
        on_request()

    usual = {number: signal.signal(number, request) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
