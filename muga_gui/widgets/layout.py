"""Short ways to arrange widgets with even spacing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QWidget,
)

from muga_gui.style import theme

Part = QWidget | tuple[QWidget, int] | None
"""A widget, a widget with its stretch, or None for empty space that stretches."""


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int, gap: int) -> QFrame:
    frame = QFrame()
    layout = QBoxLayout(direction, frame)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(*(part if isinstance(part, tuple) else (part, 0)))
    return frame


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QFrame:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QFrame:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def card(*parts: Part, margin: int = 8, spacing: int = 4) -> QFrame:
    """Arrange the parts in a column on a bordered surface."""
    frame = column(*parts, margin=margin, spacing=spacing)
    frame.setProperty("card", True)
    return frame


def fill(parent: QWidget, child: QWidget, margin: int = 0) -> None:
    layout = QBoxLayout(QBoxLayout.Direction.TopToBottom, parent)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.addWidget(child)


def add_to(box: QFrame, child: QWidget) -> None:
    """Add to a row, a column or a card, for a child that could not be made before it."""
    if layout := box.layout():
        layout.addWidget(child)


def scrolled(child: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(child)
    for layer in (area.viewport(), child):
        layer.setAutoFillBackground(False)
    return area


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label that never reads its text as markup. resources/style.qss has the roles."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def set_role(widget: QLabel, role: str) -> None:
    widget.setProperty("role", role)
    widget.style().polish(widget)
    widget.update()


class Button(QPushButton):
    def __init__(
        self, text: str, slot: Callable[[], object], tip: str, icon: str = "", primary: bool = False
    ) -> None:
        super().__init__(text)
        self._outline = icon
        self.setToolTip(tip)
        self.setAccessibleName(text or tip)
        self.setProperty("primary", primary)
        self.clicked.connect(lambda: slot())
        self.restyle()

    def set_outline(self, icon: str) -> None:
        self._outline = icon
        self.restyle()

    def set_primary(self, on: bool) -> None:
        self.setProperty("primary", on)
        self.style().polish(self)
        self.restyle()

    def restyle(self) -> None:
        if self._outline:
            colour = theme.colours.on_accent if self.property("primary") else None
            self.setIcon(theme.icon(self._outline, colour))


def command_button(text: str, action: QAction, primary: bool = False) -> Button:
    """Make a framed button for a command, with the command's icon and tooltip."""
    return Button(text, action.trigger, action.toolTip(), action.property("outline") or "", primary)


def action_button(action: QAction, text: str = "") -> QToolButton:
    """Make a flat button that is enabled and checked with its command.

    `text` may shorten the command's name.
    """
    if text:
        action.setIconText(text)
    button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setDefaultAction(action)
    return button


def spinner() -> QProgressBar:
    """Make a progress bar for work whose length is unknown."""
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setFixedSize(90, 8)
    return bar


class Split(QSplitter):
    """Panes that start with given shares of the room. The window remembers it by its name."""

    def __init__(self, name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> None:
        super().__init__(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        self.setObjectName(name)
        self.setHandleWidth(8)
        self.setChildrenCollapsible(False)
        self._shares = [share for _, share in panes]
        for pane, _ in panes:
            self.addWidget(pane)
        self.reset()

    def match(self, other: QSplitter, *_move: int) -> None:
        self.setSizes(other.sizes())

    def reset(self) -> None:
        # Sizes beyond the room are scaled down in proportion.
        self.setSizes([10_000 * share // sum(self._shares) for share in self._shares])
