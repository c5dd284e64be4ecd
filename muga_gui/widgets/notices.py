"""The strip that tells of errors, stops and slow work, without a dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

from muga_gui.widgets.layout import Button, column, fill, label, row

Offer = tuple[str, Callable[[], object]]


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._offer: Offer | None = None
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._button = Button("", self._accept, "")
        close = Button("", self.dismiss, "Dismiss this notice", "close")
        self._strip = row((self._text, 1), self._button, close, margin=4)
        self._busy_text = label(wrap=True)
        spinner = QProgressBar(maximum=0, textVisible=False)
        spinner.setFixedSize(90, 8)
        self._busy = row(spinner, (self._busy_text, 1), margin=8, spacing=10)
        self._busy.setProperty("notice", "info")
        self._text.setIndent(8)
        fill(self, column(self._strip, self._busy, spacing=0))
        self._strip.hide()
        self._busy.hide()

    @property
    def text(self) -> str:
        return "" if self._strip.isHidden() else self._text.text()

    @property
    def busy_text(self) -> str:
        return self._busy_text.text()

    def show_info(self, text: str, offer: Offer | None = None) -> None:
        """`offer` is a button's text and what it does."""
        self._show("info", text, offer)

    def show_error(self, text: str, offer: Offer | None = None) -> None:
        self._show("error", text, offer)

    @Slot(str)
    def show_busy(self, text: str) -> None:
        self._busy_text.setText(text)
        self._busy.setVisible(bool(text))

    def dismiss(self) -> None:
        self._strip.hide()

    def _show(self, kind: str, text: str, offer: Offer | None) -> None:
        self._offer = offer
        self._text.setText(text[:1000])
        self._button.setVisible(offer is not None)
        self._button.setText(offer[0] if offer else "")
        self._strip.setProperty("notice", kind)
        self._strip.style().polish(self._strip)
        self._strip.show()
        self._strip.update()

    def _accept(self) -> None:
        self.dismiss()
        if self._offer:
            self._offer[1]()
