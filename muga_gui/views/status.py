"""The line at the foot of the window."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QWidget

from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.views.run_text import best_ever, best_now, census
from muga_gui.widgets.layout import fill, label, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted


class StatusLine(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.summary = LiveLabel("The run")
        self._purpose, self._hint = label(role="muted"), label(role="muted")
        self._purpose.setMinimumWidth(1)
        line = row((self.summary, 1), (self._purpose, 1), self._hint, spacing=16)
        line.setContentsMargins(10, 0, 10, 0)
        fill(self, line)
        session.frame_changed.connect(self._show)
        self.restyle()

    def restyle(self) -> None:
        """A notice of one line covers it exactly."""
        self.setFixedHeight(QFontMetrics(QApplication.font()).height() + 16)

    def show_instead(self, text: str) -> None:
        """Show this text in place of the run's figures. An empty one brings them back."""
        self._purpose.setText(text)
        self._purpose.setVisible(bool(text))
        self.summary.setHidden(bool(text))

    def show_hint(self, text: str) -> None:
        self._hint.setText(text)

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        snapshot = frame.snapshot
        parts = [
            f"generation {snapshot.generation:,}",
            counted(snapshot.statistics["evaluations"], "evaluation"),
            best_ever(snapshot),
            best_now(snapshot),
            census(snapshot),
        ]
        if snapshot.statistics["extinctions"]:
            parts.append(counted(snapshot.statistics["extinctions"], "extinction"))
        rate = f"{counted(float(f'{frame.rate:.2g}'), 'generation')} a second" if frame.rate else ""
        self.summary.set_text("  ·  ".join(parts), rate)
