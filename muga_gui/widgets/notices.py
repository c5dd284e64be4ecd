"""The strip that tells of errors, stops and slow work, without a dialog."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QWidget

from muga_gui.widgets.layout import Button, column, fill, label, row, spinner
from muga_gui.widgets.text import quoted

Offer = tuple[str, Callable[[], object]]


class Notices(QWidget):
    """It lies over the foot of its parent, so that nothing moves when it comes or goes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.is_quiet = False
        """Whether only errors and slow work are shown, as in a presentation."""
        self._offers: list[Offer] = []
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = [Button("", partial(self._accept, place), "") for place in range(2)]
        close = Button("", self.dismiss, "Dismiss this notice", "close")
        self._strip = row((self._text, 1), *self.buttons, close, margin=2)
        self._busy_text = label(wrap=True)
        self._busy = row(spinner(), (self._busy_text, 1), margin=8, spacing=10)
        self._busy.setProperty("notice", "info")
        self._text.setIndent(8)
        fill(self, column(self._strip, self._busy, spacing=0))
        self._strip.hide()
        self._busy.hide()
        self.hide()

    def place(self) -> None:
        if parent := self.parentWidget():
            shown = [part for part in (self._strip, self._busy) if not part.isHidden()]
            height = sum(part.heightForWidth(parent.width()) for part in shown)
            height = min(height, parent.height() // 2)
            self.setGeometry(0, parent.height() - height, parent.width(), height)
            self.setVisible(bool(shown))
            self.raise_()

    def restyle(self) -> None:
        QTimer.singleShot(0, self, self.place)  # The text must have its new size first.

    @property
    def text(self) -> str:
        return "" if self._strip.isHidden() else self._text.text()

    def show_info(self, text: str, *offers: Offer | None) -> None:
        """Show a notice with up to two offers. An offer is a button's text and its action."""
        if not self.is_quiet:
            self._show("info", text, offers)

    @Slot(str)
    def add_info(self, text: str) -> None:
        """Show a notice, or add it to the present one if that is an error or has buttons."""
        kind = self._strip.property("notice")
        if self.text and (self._offers or kind == "error"):
            self._show(kind, f"{self.text} {text}", tuple(self._offers))
        else:
            self.show_info(text)

    def show_error(self, text: str, *offers: Offer | None) -> None:
        self._show("error", text, offers)

    @Slot(str)
    def show_busy(self, text: str) -> None:
        self._busy_text.setText(text)
        self._busy.setVisible(bool(text))
        self.place()

    def dismiss(self) -> None:
        self._strip.hide()
        self.place()

    @Slot()
    def dismiss_info(self) -> None:
        """Dismiss the notice unless it is an error."""
        if self._strip.property("notice") == "info":
            self.dismiss()

    def _show(self, kind: str, text: str, offers: tuple[Offer | None, ...]) -> None:
        self._offers = [offer for offer in offers if offer]
        self._text.setText(quoted(text[:1000]))
        for place, button in enumerate(self.buttons):
            button.setVisible(place < len(self._offers))
            caption = self._offers[place][0] if self._offers[place:] else ""
            button.setText(caption)
            button.setToolTip(caption)
        self._strip.setProperty("notice", kind)
        self._strip.style().polish(self._strip)
        self._strip.show()
        self._strip.update()
        self.place()

    def _accept(self, place: int) -> None:
        self.dismiss()
        self._offers[place][1]()
