"""The presets as cards, each with a picture, a title and a sentence."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

import resources
from engine.setups.presets import FIRST_PRESET, Preset
from muga_gui.style import theme

PICTURE_SIZE = QSize(260, 120)
"""The files in resources/thumbnails are twice this size. scripts/thumbnails.py makes them."""
_PAD, _GAP = 9, 10
_MOST_COLUMNS = 4
_WRAPPED = Qt.TextFlag.TextWordWrap


class Card(QAbstractButton):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        self.preset = preset
        self.setText(preset.title)
        self.setAccessibleDescription(preset.summary)
        self.setToolTip(f"Run the preset {preset.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def heightForWidth(self, width: int) -> int:
        room = QRect(0, 0, width - 2 * _PAD, 10_000)
        text = self.fontMetrics().boundingRect(room, _WRAPPED, self.preset.summary).height()
        return self._picture_area(width).bottom() + self._title_height() + text + _PAD

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, is_lit = theme.colours, self.underMouse() or self.hasFocus()
        area = self._picture_area(self.width())
        suffix = "-dark" if colours is theme.DARK else ""
        picture = QPixmap(resources.FOLDER / "thumbnails" / f"{self.preset.name}{suffix}.png")
        with QPainter(self) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            painter.setPen(QPen(QColor(colours.accent if is_lit else colours.border), 1 + is_lit))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
            painter.drawPixmap(area, picture)
            text = self.rect().adjusted(_PAD, area.bottom() + self._title_height(), -_PAD, 0)
            painter.setPen(QColor(colours.muted))
            painter.drawText(text, _WRAPPED, self.preset.summary)
            bold = QFont(self.font())
            bold.setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(QColor(colours.text))
            title = QRect(_PAD, area.bottom(), text.width(), self._title_height())
            painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, self.preset.title)
            if self.preset.name == FIRST_PRESET:
                self._paint_badge(painter, area)

    def _paint_badge(self, painter: QPainter, area: QRect) -> None:
        badge = QRect(QPoint(), painter.fontMetrics().size(0, "Start here") + QSize(24, 10))
        badge.moveBottomRight(area.bottomRight() - QPoint(2, 4))
        painter.setPen(QPen(QColor(theme.colours.surface), 2))
        painter.setBrush(QColor(theme.colours.accent))
        painter.drawRoundedRect(badge, 6, 6)
        painter.setPen(QColor(theme.colours.on_accent))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, "Start here")

    def _picture_area(self, width: int) -> QRect:
        size = PICTURE_SIZE.scaled(width - 2 * _PAD, 10_000, Qt.AspectRatioMode.KeepAspectRatio)
        return QRect(QPoint(_PAD, _PAD), size)

    def _title_height(self) -> int:
        return self.fontMetrics().height() + 10


class CardGrid(QWidget):
    """Arranges cards in as many equal columns as there is room for."""

    def __init__(self, cards: Sequence[Card]) -> None:
        super().__init__()
        self._cards = cards
        for card in cards:
            card.setParent(self)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._places(width)[-1].bottom() + 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def restyle(self) -> None:
        for card, place in zip(self._cards, self._places(self.width()), strict=True):
            card.setGeometry(place)
        self.updateGeometry()

    def _places(self, width: int) -> list[QRect]:
        least = 30 * self.fontMetrics().horizontalAdvance("0")
        columns = min(max(1, (width + _GAP) // (least + _GAP)), _MOST_COLUMNS)
        each = max(4 * _PAD, (width + _GAP) // columns - _GAP)
        height = max(card.heightForWidth(each) for card in self._cards)
        return [
            QRect(n % columns * (each + _GAP), n // columns * (height + _GAP), each, height)
            for n in range(len(self._cards))
        ]
