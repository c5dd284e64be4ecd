"""The pseudocode of a generation. The present stage is unfolded, and the present lines are lit."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.playback import Playback
from engine.playback.event import Phase
from engine.playback.pseudocode import CodeLine
from engine.playback.stages import PRESENTATIONS, code_of, stages_of
from muga_gui.style import theme
from muga_gui.views.strips import LEFT, sized, write

_USUAL_LINES = 13
_WRAPPED = int(LEFT) | int(Qt.TextFlag.TextWordWrap)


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
            for stage in stages_of(phase.scene.setup, phase.scene.is_mated) if phase else ():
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

    def _layout(self) -> tuple[int, list[float]]:
        """The size of the text and the height of each line. In a tall view, long lines wrap."""
        normal = self.fontInfo().pixelSize()
        for pixels in (
            range(normal, round(0.75 * normal), -1) if self.height() > self.width() else ()
        ):
            metrics = QFontMetricsF(sized(self.font(), pixels, True))
            heights = [
                0.4 * pixels
                + metrics.boundingRect(self._room(line, pixels), _WRAPPED, line.text).height()
                for line in self.lines
            ]
            if sum(heights) <= self.height():
                return pixels, heights
        height = min(self.height() / max(_USUAL_LINES, len(self.lines)), 2.2 * normal)
        bold = QFontMetricsF(sized(self.font(), normal, True))
        widest = max(bold.horizontalAdvance(each.heading) for each in PRESENTATIONS.values()) + 14
        return int(min(0.72 * height, normal * self.width() / widest)), [height] * len(self.lines)

    def _room(self, line: CodeLine, pixels: int) -> QRectF:
        return QRectF(self.rect()).adjusted(8 + line.depth * pixels, 0, 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (pixels, heights), top = theme.colours, self._layout(), 0.0
        with QPainter(self) as painter:
            for line, height in zip(self.lines, heights, strict=True):
                band, present = QRectF(0, top, self.width(), height), line in self._present
                if line in self.lit:
                    painter.fillRect(band, theme.tint(colours.changed, 0.3))
                    painter.fillRect(QRectF(0, top, 3, height), QColor(colours.changed))
                painter.setFont(sized(self.font(), pixels, present and not line.depth))
                band.setLeft(self._room(line, pixels).left())
                ink = colours.text if present else colours.muted
                if height >= 2 * painter.fontMetrics().height():
                    painter.setPen(QColor(ink))
                    painter.drawText(band, _WRAPPED, line.text)
                else:
                    write(painter, band, line.text, ink, LEFT)
                top += height
