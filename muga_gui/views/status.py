"""The line at the foot of the window."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QStatusBar

from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.views.run_text import best_ever, best_now, census
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setContentsMargins(10, 0, 10, 2)
        self.summary = LiveLabel("The run")
        self.addWidget(self.summary, 1)
        session.frame_changed.connect(self._show)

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
