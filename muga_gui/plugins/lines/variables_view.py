"""Shows a step's variables, as large as there is room for."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QToolTip, QWidget

from engine.debugging.lines.recording import LineRecording
from muga_gui.plugins.lines.variables_layout import Item, Layout
from muga_gui.views.strips import CENTRE, LEFT, sized, write
from muga_gui.widgets.text import tooltip

_LARGEST_SCALE = 2.4
_LEAST_PIXELS = 12


class VariablesView(QWidget):
    picked = Signal(str, object)
    """It carries the name of a clicked variable, and the clicked cell or None."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Variables")
        self.items: list[Item] = []
        self.focus = QRectF()
        """Where the first change is."""
        self._recording: LineRecording | None = None
        self._index: int | None = None
        self._pixels = 12
        self._room = QSize()

    def show_recording(self, recording: LineRecording | None) -> None:
        self._recording, self._index = recording, None
        self.fit(self._room)

    def fit(self, room: QSize) -> None:
        """Choose one text size for the whole call, at which its fullest step fits."""
        self._room, normal = room, self.fontInfo().pixelSize()
        self._pixels = normal
        if recording := self._recording:
            for self._pixels in range(round(_LARGEST_SCALE * normal), _LEAST_PIXELS - 1, -1):
                layout = Layout(self, recording, recording.fullest, self._pixels, room.width())
                may_wrap = self._pixels <= (1.2 if layout.omits else 1.3) * normal
                if layout.height <= room.height() and (may_wrap or not layout.wraps):
                    break
        self.show_step(self._index)

    def show_step(self, index: int | None) -> None:
        self._index, self.items, self.focus = index, [], QRectF()
        height = 0.0
        if index is not None and self._recording:
            layout = Layout(self, self._recording, index, self._pixels, self._room.width())
            self.items, self.focus, height = layout.items, layout.focus, layout.height
        self.resize(self._room.width(), max(self._room.height(), round(height)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for item in self.items:
                if item.area.intersects(QRectF(event.rect())):
                    self._paint(painter, item)

    def _paint(self, painter: QPainter, item: Item) -> None:
        if item.ground:
            frame = QPen(QColor(item.frame), self._pixels / 6)
            painter.setPen(frame if item.frame else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(item.ground)
            inset = 1 + frame.widthF() / 2 * bool(item.frame)
            painter.drawRoundedRect(item.area.adjusted(inset, inset + 1, -inset, -inset - 1), 3, 3)
        is_name = bool(item.name) and item.ground is None
        painter.setFont(sized(self.font(), item.size * self._pixels, is_name))
        is_centred = item.ground is not None or item.cell is not None
        write(painter, item.area, item.text, item.ink, CENTRE if is_centred else LEFT)

    def _item_at(self, point: QPointF) -> Item | None:
        return next((item for item in self.items if item.area.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (item := self._item_at(event.position())) and item.name:
            self.picked.emit(item.name, item.cell)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        item = self._item_at(QPointF(event.pos()))
        text = item.text if item else ""
        if item and item.name and self._recording and self._index is not None:
            value, text = self._recording.steps[self._index].variables[item.name], item.name
            if item.cell is None or value.cells is None:
                text += f" is {value.text}"
            else:
                text += f"[{value.place_text(item.cell)}] is {value.cells[item.cell]}"
            text += ".\nClick to go to the line that set it."
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True
