"""The stages in a line, with the present one lit."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QHBoxLayout, QSizePolicy, QWidget

from engine.core.trace import Stage
from engine.playback import Playback
from engine.playback.stages import presentation_of
from muga_gui.style import theme
from muga_gui.views.strips import sized, write


class _Chevron(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption, self.done = "", 0.0

    def nextCheckState(self) -> None:
        """The playback decides which one is lit."""

    def sizeHint(self) -> QSize:
        return QSize(60, round(2.5 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, lit = theme.colours, self.isChecked()
        box, tip = QRectF(self.rect()).adjusted(1, 1, -1, -1), self.height() / 5
        middle = box.center().y()
        outline = [
            box.topLeft(),
            QPointF(box.right() - tip, box.top()),
            QPointF(box.right(), middle),
            QPointF(box.right() - tip, box.bottom()),
            box.bottomLeft(),
            QPointF(box.left() + tip, middle),
        ]
        ground = colours.accent if lit else colours.selection if self.done else colours.surface
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text if self.hasFocus() else colours.border), 1))
            painter.setBrush(QColor(ground))
            painter.drawPolygon(QPolygonF(outline))
            inner = box.adjusted(tip, 1, -tip, -3)
            if lit:
                bar = QRectF(inner.left(), box.bottom() - 3, self.done * inner.width(), 2)
                painter.fillRect(bar, QColor(colours.on_accent))
            pixels = 1.15 * self.fontInfo().pixelSize()
            widest = QFontMetricsF(sized(self.font(), pixels, True)).horizontalAdvance(
                "Mating pool"
            )
            pixels *= min(1.0, 0.95 * inner.width() / widest)
            upper = inner.adjusted(0, 0, 0, -0.42 * inner.height())
            painter.setFont(sized(self.font(), pixels, True))
            write(painter, upper, self.text(), colours.on_accent if lit else colours.text)
            inner.setTop(upper.bottom() - 2)
            painter.setFont(sized(self.font(), 0.8 * pixels))
            write(painter, inner, self.caption, colours.on_accent if lit else colours.muted)


class Pipeline(QWidget):
    picked = Signal(int)
    """It carries the index of the event that begins the stage that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {stage: _Chevron() for stage in Stage}
        self._starts: dict[Stage, int] = {}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for stage, button in self.buttons.items():
            layout.addWidget(button, 1)
            button.hide()
            button.clicked.connect(lambda _=False, stage=stage: self._pick(stage))

    def show_playback(self, playback: Playback | None) -> None:
        self._starts = {}
        for button in self.buttons.values():
            button.setChecked(False)
            button.done = 0.0
        if playback:
            self._light(playback)
        self.update()

    def _light(self, playback: Playback) -> None:
        present = playback.event.phase
        for phase in playback.phases:
            first, button = phase.events[0].index, self.buttons[phase.stage]
            if phase.round in (1, present.round):
                self._starts[phase.stage] = first
                button.done = max(0.0, min(1.0, (playback.index - first + 1) / len(phase.events)))
                button.caption = phase.title.lower()
                button.setText(presentation_of(phase).product)
                button.setToolTip(f"Go to the {phase.name.lower() if first else 'start'}")
        self.buttons[present.stage].setChecked(True)
        self.buttons[Stage.PARENTS].caption = f"generation {playback.generation - 1:,}"
        self.buttons[Stage.EXTINCTION].caption = playback.scene.operator("extinction")
        self.buttons[Stage.MIGRATION].caption = playback.scene.setup["islands.topology"]
        for stage, button in self.buttons.items():
            button.setVisible(stage in self._starts)

    def _pick(self, stage: Stage) -> None:
        if stage in self._starts:
            self.picked.emit(self._starts[stage])
