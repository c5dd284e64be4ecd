"""The bench's three panes. Where they do not fit, the checks become a tab beside the forms."""

from PySide6.QtCore import QEvent, Signal, Slot
from PySide6.QtWidgets import QTabBar, QWidget

from muga_gui.widgets.layout import Split, card, column, label


class Panes(Split):
    needs_changed = Signal()
    """A pane may now need more room or less, as when the text changes size."""

    def __init__(self, forms: QWidget, results: QWidget, checks: QWidget) -> None:
        tabs, checks = (
            QTabBar(drawBase=False, expanding=False),
            card(label("Checks", "heading"), (checks, 1)),
        )
        side = column(tabs, (forms, 1), spacing=0)
        super().__init__("bench", (side, 18), (results, 58), (checks, 24))
        self.tabs, self._side, self._forms, self._checks = tabs, side, forms, checks
        self._results = results
        tabs.setAccessibleName("Operator or checks")
        for title in ("Operator", "Checks"):
            tabs.addTab(title)
        tabs.currentChanged.connect(self._show_page)
        tabs.hide()

    def present(self, on: bool) -> None:
        self._side.setVisible(not on)

    @property
    def unfolded_width(self) -> int:
        """The least width in which the three panes stand side by side."""
        panes = self._forms, self._results, self._checks
        widths = (pane.minimumWidth() or pane.minimumSizeHint().width() for pane in panes)
        return sum(widths) + 2 * self.handleWidth()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.needs_changed.emit()
        return super().event(event)

    def fit(self, room: int) -> None:
        folded = room < self.unfolded_width and not self._side.isHidden()
        if folded != self.tabs.isHidden():
            return
        self.tabs.setVisible(folded)
        if folded and (layout := self._side.layout()):
            layout.addWidget(self._checks)
        else:
            self.addWidget(self._checks)
        self._show_page()
        self.reset()

    @Slot()
    def _show_page(self) -> None:
        both, page = self.tabs.isHidden(), self.tabs.currentIndex()
        self._forms.setVisible(both or page == 0)
        self._checks.setVisible(both or page == 1)
