"""Collects garbage on the GUI thread only, since freeing a Qt object elsewhere crashes."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer, Slot

from engine.compiler.kernels import COMPILED

_TICK_MILLISECONDS = 50  # Frequent collections have few new objects to examine, so they are short.
_TICKS_BETWEEN_FULL_COLLECTIONS = 1200
_MANY_MODULES = 40


class Collector(QObject):
    """Replaces Python's own collector, which must be disabled before any thread starts."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = self._frozen_modules = self._frozen_kernels = 0
        timer = QTimer(self, interval=_TICK_MILLISECONDS)
        timer.timeout.connect(self._collect)
        timer.start()

    @Slot()
    def _collect(self) -> None:
        modules, kernels = len(sys.modules), len(COMPILED)
        if modules > self._frozen_modules + _MANY_MODULES or kernels > self._frozen_kernels:
            # What imports and the compiler have built stays, and walking it would stall the window.
            self._frozen_modules, self._frozen_kernels = modules, kernels
            gc.freeze()
        self._ticks += 1
        gc.collect(1 if self._ticks % _TICKS_BETWEEN_FULL_COLLECTIONS else 2)
