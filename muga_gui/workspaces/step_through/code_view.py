"""The pseudocode of a generation. The present stage is unfolded, and the present lines are lit."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.playback import Playback
from engine.playback.event import Phase
from engine.playback.pseudocode import CodeLine
from engine.playback.stages import PRESENTATIONS, code_of, stages_of
from muga_gui.style import theme
from muga_gui.views.strips import LEFT, sized, write

_USUAL_LINES = 13


class CodeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[CodeLine] = []
        self.lit: list[CodeLine] = []
        self._present: list[CodeLine] = []
        self._phase: Phase | None = None
        self.setAccessibleName("Pseudocode")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_playback(self, playback: Playback | None) -> None:
        phase, self.lit = playback.event.phase if playback else None, []
        if phase is not self._phase:
            self._phase, self._present, self.lines = phase, code_of(phase) if phase else [], []
            for stage in stages_of(phase.scene.setup) if phase else ():
                assert phase
                heading = code_of(Phase(phase.scene, stage))[:1]
                self.lines += self._present if stage == phase.stage else heading
        if playback:
            keys = playback.event.lines
            self.lit = [line for line in self._present if line.key in keys] or self._present[:1]
        self.setAccessibleDescription("; ".join(line.text for line in self.lit))
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(10, 8) * self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, normal = theme.colours, self.fontInfo().pixelSize()
        height = min(self.height() / max(_USUAL_LINES, len(self.lines)), 2.2 * normal)
        bold = QFontMetricsF(sized(self.font(), normal, True))
        widest = max(bold.horizontalAdvance(each.heading) for each in PRESENTATIONS.values()) + 14
        pixels = int(min(0.72 * height, normal * self.width() / widest))
        with QPainter(self) as painter:
            for number, line in enumerate(self.lines):
                band = QRectF(0, number * height, self.width(), height)
                present = line in self._present
                if line in self.lit:
                    painter.fillRect(band, theme.tint(colours.changed, 0.3))
                    painter.fillRect(QRectF(0, band.top(), 3, height), QColor(colours.changed))
                painter.setFont(sized(self.font(), pixels, present and not line.depth))
                band.setLeft(8 + line.depth * pixels)
                write(painter, band, line.text, colours.text if present else colours.muted, LEFT)
