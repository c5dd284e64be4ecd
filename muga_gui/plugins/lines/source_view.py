"""The functions that a call ran, with the present line lit."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QMouseEvent,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QTextEdit

from engine.debugging.lines.recording import LineRecording, Place
from muga_gui.style import theme

_SCALES = 2.0, 1.85, 1.7, 1.55, 1.4, 1.3, 1.2, 1.1, 1.0
"""The text grows until it fills the pane, so that it can be read across a room."""
_MOST_LINES, _MOST_CHARACTERS = 1500, 300


class SourceView(QTextEdit):
    picked = Signal(object, int)
    """It carries a clicked line, and 1 for its next execution or -1 for the one before."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("Source")
        self.setToolTip("Click a line for its next execution, or Shift+click for the one before")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.places: list[Place | None] = []
        """The place of each line on show. A gap or a file's name has none."""
        self._texts: list[str] = []
        self._recording: LineRecording | None = None
        self._lit: tuple[Place | None, bool] = None, False

    @property
    def lit_text(self) -> str:
        return self._texts[self.places.index(self._lit[0])] if self._lit[0] else ""

    def show_recording(self, recording: LineRecording | None) -> None:
        self._recording, self._lit, self.places, self._texts = recording, (None, False), [], []
        listing = recording.listing if recording else []
        if recording and len(listing) > _MOST_LINES:
            listing = [
                (s, line) for s, line in listing if (s.filename, line) in recording.executions
            ]
        width, file, last = max((len(str(line)) for _, line in listing), default=0), "", 0
        for source, line in listing:
            if file and (source.filename, line) != (file, last + 1):
                self.places.append(None)
                self._texts.append("" if source.filename == file else f"In {source.path.name}:")
            file, last = source.filename, line
            self.places.append((file, line))
            code = source.line(line)[:_MOST_CHARACTERS].expandtabs(4).rstrip()
            self._texts.append(f"{line:>{width}}  {code}")
        self.restyle()

    def light(self, place: Place, is_failure: bool) -> None:
        self._lit = place if place in self.places else None, is_failure
        marks = []
        if self._lit[0]:
            block = self.document().findBlockByNumber(self.places.index(place))
            mark, colours = QTextEdit.ExtraSelection(), theme.colours
            mark.cursor = QTextCursor(block)
            mark.cursor.setPosition(block.next().position(), QTextCursor.MoveMode.KeepAnchor)
            ground = theme.tint(colours.bad if is_failure else colours.changed, 0.3)
            mark.format.setBackground(ground)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
            for neighbour in (block.previous(), block.next(), block):
                if neighbour.isValid():
                    self.setTextCursor(QTextCursor(neighbour))
                    self.ensureCursorVisible()
        self.setExtraSelections(marks)

    def restyle(self) -> None:
        """Lines that never ran are grey. One that is too long goes on below, indented."""
        self.clear()
        font = theme.monospace(self._scale())
        digit, cursor = QFontMetricsF(font).horizontalAdvance("0"), QTextCursor(self.document())
        ran, colours = self._recording.executions if self._recording else {}, theme.colours
        letters, paragraph = QTextCharFormat(), QTextBlockFormat()
        letters.setFont(font)
        paragraph.setLineHeight(112, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.beginEditBlock()
        for row, (place, text) in enumerate(zip(self.places, self._texts, strict=True)):
            start = len(text) - len(text.lstrip().partition(" ")[2].lstrip())
            paragraph.setLeftMargin((start + 4) * digit)
            paragraph.setTextIndent(-paragraph.leftMargin())
            (cursor.insertBlock if row else cursor.setBlockFormat)(paragraph)
            ink = colours.text if place in ran else colours.muted
            for part, colour in ((text[:start], colours.muted), (text[start:], ink)):
                letters.setForeground(QColor(colour))
                cursor.insertText(part, letters)
        cursor.insertBlock()  # without it, the last line could not be lit from edge to edge
        cursor.endEditBlock()
        if self._lit[0]:
            self.light(self._lit[0], self._lit[1])

    def _scale(self) -> float:
        """The largest size of text at which all lines fit, with only a few of them wrapped."""
        metrics, room = QFontMetricsF(theme.monospace()), self.maximumViewportSize()
        for scale in _SCALES:
            columns = room.width() / (scale * metrics.horizontalAdvance("0")) - 4
            wrapped = sum(len(text) // max(1, columns) for text in self._texts)
            height = (len(self._texts) + wrapped + 1) * 1.15 * scale * metrics.height()
            if height <= room.height() and wrapped <= len(self._texts) / 6:
                break
        return scale

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.restyle()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.cursorForPosition(event.position().toPoint()).blockNumber()
        if place := next(iter(self.places[row : row + 1]), None):
            backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.picked.emit(place, -1 if backwards else 1)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
