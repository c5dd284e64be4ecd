"""The slider over the generations that have been run."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtWidgets import QSlider, QWidget

from muga_gui.frame import Frame
from muga_gui.session import Session
from muga_gui.widgets.layout import fill, label, row


class TimelineBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName("Timeline")
        self.slider.setToolTip("Drag to any generation that has been run")
        self.slider.valueChanged.connect(session.seek)
        fill(self, row(label("Timeline", "muted"), (self.slider, 1), margin=6))
        session.frame_changed.connect(self._show)

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(min(frame.end, 2**31 - 1))
                self.slider.setValue(min(frame.generation, 2**31 - 1))
