"""Keeps a slow `describe` of a user's problem off the window's thread."""

from contextlib import suppress

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from engine.plugins.descriptions import never_wait, wait_again
from muga_gui.shell.window import Feature, Window

_DELAY_MS = 100


class LateDescriptions(Feature):
    """Paints the window again when descriptions that were not ready have arrived."""

    _arrived = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._repaint)
        self._arrived.connect(self._repaint_soon)
        never_wait(announce := self._announce)
        window.destroyed.connect(lambda: wait_again(announce))

    def _announce(self) -> None:
        with suppress(RuntimeError):  # the window has closed
            self._arrived.emit()

    def _repaint_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _repaint(self) -> None:
        """Updating the window alone would leave out its opaque parts, such as tables."""
        for widget in self._window.findChildren(QWidget):
            if widget.isVisible():
                widget.update()
