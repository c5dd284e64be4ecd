"""The bar over the generations that have been run, with a mark wherever something happened."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QSlider, QToolTip, QWidget

from engine.compiler.structs import Ints
from engine.debugging.marks import MARKED_COLUMNS, changes
from engine.support.errors import InputError
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.widgets.layout import Button, fill, label, row
from muga_gui.widgets.text import tooltip
from muga_gui.widgets.typed import read_number

_HANDLE = 14  # This width in pixels matches the style sheet.
_MARK = 7
_SNAP = 4
_MOST_MARKS = 512
_MOST_STEPS = 2**30


def marks_of(frame: Frame, most: int | None = None) -> dict[str, Ints]:
    """Return the marked generations by kind of mark, with the least striking kind first."""
    found = {kind: changes(frame.run.history, name, most) for kind, name in MARKED_COLUMNS.items()}
    found["breakpoint"] = np.array(list(frame.pauses), np.int64)
    found["edit"] = np.array([generation for generation, _ in frame.edits], np.int64)
    return found


def _looks() -> dict[str, tuple[str, str]]:
    """Return each kind of mark's sign in the legend, and its colour."""
    colours = theme.colours
    return {
        "improvement": ("╹", colours.good),
        "extinction": ("┃", colours.extinction),
        "breakpoint": ("●", colours.bad),
        "edit": ("◆", colours.text),
    }


class MarkedSlider(QSlider):
    """A click goes straight to a generation, or to the mark under it."""

    sought = Signal(object)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.frame: Frame | None = None
        self.marks: dict[str, Ints] = {}
        self._marked: object = None
        self._unit = 1  # A step may span several generations, since a slider counts in 32 bits.
        self.setMaximum(0)
        self.setMinimumHeight(2 * _MARK + _HANDLE)
        self.setAccessibleName("Timeline")
        self.setToolTip("Drag to any generation that has been run")
        self.valueChanged.connect(self._seek)

    def show_frame(self, frame: Frame) -> None:
        self.frame = frame
        if not self.isSliderDown():
            self._unit = frame.end // _MOST_STEPS + 1
            with QSignalBlocker(self):
                self.setMaximum(-(-frame.end // self._unit))
                self.setPageStep(max(1, self.maximum() // 20))
                self.setValue(-(-frame.generation // self._unit))
        self.update()

    def describe(self, x: float) -> str:
        """Describe the generation at a place on the slider, and what happened in it."""
        assert self.frame
        generation = self._generation_at(x, snap=True)
        lines = [f"generation {generation:,}"]
        lines += [kind for kind in MARKED_COLUMNS if generation in self._marks()[kind]]
        if generation in self.frame.pauses:
            lines.append(f"breakpoint: {self.frame.pauses[generation]}")
        return "\n".join(lines + [f"edit: {e}" for at, e in self.frame.edits if at == generation])

    def _marks(self) -> dict[str, Ints]:
        assert self.frame
        frame = self.frame
        state = frame.run_number, frame.revision, frame.branch, len(frame.pauses)
        if state != self._marked:
            self._marked, self.marks = state, marks_of(frame, _MOST_MARKS)
        return self.marks

    def _scale(self) -> float:
        return (self.width() - _HANDLE) / max(1, self.maximum() * self._unit)

    def _generation_at(self, x: float, snap: bool) -> int:
        assert self.frame
        exact = (x - _HANDLE / 2) / self._scale()
        for marked in reversed(self._marks().values()) if snap else ():
            gaps = abs(marked - exact) * self._scale()
            if len(marked) and gaps.min() <= _SNAP:
                return int(marked[gaps.argmin()])
        return max(0, min(round(exact), self.frame.end))

    @Slot(int)
    def _seek(self, value: int) -> None:
        self.sought.emit(value * self._unit)

    def _drag(self, event: QMouseEvent, snap: bool) -> None:
        self.setValue(self._generation_at(event.position().x(), snap) // self._unit)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.frame and event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self._drag(event, snap=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self._drag(event, snap=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.frame and self.frame.end:
            QToolTip.showText(event.globalPos(), tooltip(self.describe(event.x())), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.frame is None:
            return
        middle, half = self.height() / 2, _MARK / 2
        above, below = middle - _HANDLE / 2 - half, middle + _HANDLE / 2 + half
        with QPainter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            for kind, marked in self._marks().items():
                places = np.unique((marked * self._scale()).round() + _HANDLE // 2).tolist()
                painter.setBrush(QColor(_looks()[kind][1]))
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, kind not in MARKED_COLUMNS)
                if kind in MARKED_COLUMNS:
                    top = above - half + 1 if kind == "improvement" else below - half
                    painter.drawRects([QRectF(x - 1, top, 2, _MARK - 1) for x in places])
                    continue
                for x in places:
                    if kind == "breakpoint":
                        painter.drawEllipse(QPointF(x, above), half, half)
                    else:
                        corners = (-half, 0), (0, -half), (half, 0), (0, half)
                        painter.drawPolygon([QPointF(x + dx, below + dy) for dx, dy in corners])


class TimelineBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.slider = MarkedSlider()
        self.slider.sought.connect(session.seek)
        self.branch = Choice({}, "Branch", "The future that is shown")
        self.branch.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.branch.setMaximumWidth(180)
        self.branch.edited.connect(session.show_branch)
        self.branch.hide()
        self.generation = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.generation.setAccessibleName("Generation")
        self.generation.setToolTip("The generation that is shown. Type another to go there.")
        self.generation.returnPressed.connect(self._go_to_typed)
        self._key = QLabel(textFormat=Qt.TextFormat.RichText)
        self._key.setMinimumWidth(1)
        jumps = (
            Button("", lambda: self.jump(-1), "Go to the previous mark", "event-back"),
            Button("", lambda: self.jump(1), "Go to the next mark", "event"),
        )
        parts = label("Timeline", "muted"), self.branch, (self.slider, 1), self.generation
        bar = row(*parts, *jumps, self._key)
        bar.setContentsMargins(10, 2, 10, 0)
        fill(self, bar)
        session.frame_changed.connect(self._show)
        self.restyle()

    def jump(self, direction: int) -> None:
        """Go to the next mark, or with -1 to the previous one. The run's ends count as marks."""
        if frame := self._session.frame:
            marked = np.concatenate((*marks_of(frame).values(), (0, frame.end)))
            ahead = (marked - frame.generation) * direction
            if (ahead > 0).any():
                self._session.seek(frame.generation + direction * int(ahead[ahead > 0].min()))

    def ask_generation(self) -> None:
        self.generation.setFocus()
        self.generation.selectAll()

    def restyle(self) -> None:
        self.generation.setFixedWidth(self.fontMetrics().horizontalAdvance("00,000,000") + 14)
        keys = (
            f"<span style='color:{colour}'>{sign}</span>&nbsp;{kind}"
            for kind, (sign, colour) in _looks().items()
        )
        self._key.setText(
            f"<small style='color:{theme.colours.muted}'>{' &nbsp;'.join(keys)}</small>"
        )

    @Slot()
    def _go_to_typed(self) -> None:
        self.generation.setModified(False)
        if not (frame := self._session.frame):
            return
        try:
            typed = read_number(self.generation.text(), int)
            if not (isinstance(typed, int) and 0 <= typed <= frame.end):
                raise InputError(f"The run has generations 0 to {frame.end:,}, not {typed!s:.40}.")
        except InputError as error:
            self._show(frame)
            self._session.failed.emit(error)
        else:
            self._session.seek(typed)

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        self.slider.show_frame(frame)
        if not (self.generation.hasFocus() and self.generation.isModified()):
            self.generation.setText(f"{frame.generation:,}")
        self.branch.offer({each.name: "" for each in frame.branches})
        if not self.branch.view().isVisible():
            self.branch.show_value(frame.branch)
        self.branch.setVisible(len(frame.branches) > 1)
