"""Gives other threads as much stack as the main one, since plug-ins and the compiler run on them.

macOS gives a new thread 512 KB, which a recursion or the inverse of a matrix can overflow.
"""

import sys
import threading

from PySide6.QtCore import QThread

_PYTHONS_OWN = 16 << 20  # Python asks for this much on macOS, which is more than elsewhere.


def stack_bytes() -> int:
    if sys.platform == "win32":
        return _PYTHONS_OWN
    import resource

    # An unlimited stack is reported as -1 or as a huge number, and no thread can have that.
    limit = resource.getrlimit(resource.RLIMIT_STACK)[0]
    return limit if _PYTHONS_OWN < limit <= 1 << 30 else _PYTHONS_OWN


def enlarge_stacks(thread: QThread) -> None:
    """Enlarge the stack of a Qt thread that has not started, and of all later Python threads."""
    thread.setStackSize(stack_bytes())
    threading.stack_size(stack_bytes())
