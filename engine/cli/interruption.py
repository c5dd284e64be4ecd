"""Turns Ctrl-C into a request to finish tidily."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130
"""Shells use this exit status for a program that Ctrl-C stopped."""

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE_SECONDS = 1


@contextmanager
def deferring_interrupts(on_request: Callable[[], object]) -> Iterator[None]:
    """The first Ctrl-C or termination signal calls `on_request`. A second has its usual effect."""
    heard = threading.Event()

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def request(*_: object) -> None:
        heard.set()
        restore()
        on_request()

    usual = {number: signal.signal(number, request) for number in _SIGNALS}
    try:
        with _way_out(heard):
            yield
    finally:
        restore()


@contextmanager
def _way_out(heard: threading.Event) -> Iterator[None]:
    """Let a second signal end the program during a long kernel, when Python runs no handler."""
    signals, sender = socket.socketpair()

    def signalled() -> bool:
        return any(byte[0] in _SIGNALS for byte in iter(lambda: signals.recv(1), b""))

    def watch() -> None:
        with signals:
            if signalled() and not heard.wait(_PATIENCE_SECONDS):
                print("muga: finishing a long step. Ctrl-C again quits unsaved.", file=sys.stderr)
                if signalled() and not heard.is_set():
                    os._exit(INTERRUPTED)

    with sender:
        sender.setblocking(False)
        usual = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            signal.set_wakeup_fd(usual)
