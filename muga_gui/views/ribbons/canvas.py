"""The two populations as a widget: its size, its animation and its clicks."""

from PySide6.QtCore import QEasingCurve, QRectF, QVariantAnimation, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Step
from muga_gui.views.ribbons.drawing import HEADING_LINES, ROW_LINES, Drawing, Geometry
from muga_gui.views.ribbons.genotype_colours import GenotypeColours
from muga_gui.views.ribbons.motion import Motion

_ROOM_FOR = 10  # Room for this many individuals keeps the size steady through a few inserts.
_AMPLE_WIDTH, _LEAST_WIDTH = 44, 32  # The unit is the height of a line of text.
_MOVE_MILLISECONDS = 450


class Canvas(QWidget):
    picked = Signal(int)
    """The index of the individual, or of the first copy of the row, that was clicked."""

    def __init__(self, palette: GenotypeColours) -> None:
        super().__init__()
        self.step: Step | None = None
        self._palette, self._concealed = palette, False
        self._motion: Motion | None = None
        self._animation = QVariantAnimation(self)
        self._animation.setStartValue(0.0)
        self._animation.setEndValue(1.0)
        self._animation.setDuration(_MOVE_MILLISECONDS)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._animation.valueChanged.connect(self.update)
        self.setAccessibleName("The population and its multipopulation")
        self.setToolTip("Click an individual or a row to pick its genotype and index")

    @property
    def places(self) -> Geometry:
        assert self.step
        return Geometry(self.step.state, self.size(), self.fontMetrics().height())

    def show_step(self, step: Step, concealed: bool = False) -> None:
        """Show a step. If it is `concealed`, whatever would answer its question is hidden."""
        old, new = self.step.state if self.step else None, step.state
        self.step, self._concealed = step, concealed
        if old is not new:
            self._palette.learn(new.keys)
            related = old and old.setup.problem is new.setup.problem
            self._motion = Motion(old if old and related else new, new)
            self._animation.stop()
            self._animation.start()
        self.setAccessibleDescription(step.sentence)
        self.restyle()

    def restyle(self) -> None:
        if self.step:
            state = self.step.state
            self._magnify(state)
            lines = max(state.support, state.individuals / 2) + 1
            self.setMinimumHeight(int(self.places.top + lines * self.places.row_height))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.step and self._motion:
            visible = QRectF(self.visibleRegion().boundingRect().united(event.rect()))
            with QPainter(self) as painter:
                drawing = Drawing(painter, self.places, visible, self.step, self._concealed)
                drawing.paint(self._motion, float(self._animation.currentValue()), self._palette)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.step is None or event.position().y() < self.places.top:
            return
        state, places = self.step.state, self.places
        down = event.position().y() - places.top
        if event.position().x() < self.width() / 2:
            index = int(down / places.individual_height)
            if index < state.individuals:
                self.picked.emit(index)
        elif (row := int(down / places.row_height)) < state.support:
            self.picked.emit(int(state.first_indexes[row]))

    def _magnify(self, state: SandboxState) -> None:
        """A small population grows to fill a large screen, for the back of the room.

        The text shrinks only where the two tables would otherwise overlap.
        """
        font, room = QApplication.font(), (self.parentWidget() or self).size()
        line = QFontMetrics(font).height()
        lines = HEADING_LINES + ROW_LINES * (max(_ROOM_FOR, state.individuals) + 1)
        scale = min(room.width() / (_AMPLE_WIDTH * line), room.height() / (lines * line))
        least = max(0.5, min(1.0, room.width() / (_LEAST_WIDTH * line)))
        font.setPointSizeF(font.pointSizeF() * max(least, scale))
        self.setFont(font)
