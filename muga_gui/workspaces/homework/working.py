"""Steps through the working that leads to an answer."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from engine.playback.figures import Figure
from muga_gui.views.step_view import StepView
from muga_gui.widgets.layout import Button, card, label, row

_WAITING = (
    "Work the answer out on paper, type it and press Enter.\n\n"
    "If it is wrong, the working appears here, step by step."
)


class DrawnStep(NamedTuple):
    title: str
    text: str
    figure: Figure


class Working(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.steps: Sequence[DrawnStep] = ()
        self.number = 0
        self.view, self._title = StepView(), label("", "heading", wrap=True)
        self.back = Button("Back", lambda: self.turn(-1), "The previous step (PgUp)", "event-back")
        self.onward = Button("Next step", lambda: self.turn(1), "The next step (PgDown)", "event")
        waiting = label(_WAITING, "muted", wrap=True)
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(card(waiting))
        self.addWidget(
            card(row((self._title, 1), self.back, self.onward), (self.view, 1), margin=10)
        )

    def show_steps(self, steps: Sequence[DrawnStep]) -> None:
        self.steps, self.number = steps, 0
        self.setCurrentIndex(bool(steps))
        self.turn(0)

    def turn(self, by: int) -> None:
        if 0 <= self.number + by < len(self.steps):
            self.number += by
            title, text, figure = self.steps[self.number]
            self._title.setText(f"Step {self.number + 1} of {len(self.steps)}: {title}")
            self.view.show_text(text, figure)
            self.back.setEnabled(self.number > 0)
            self.onward.setEnabled(self.number + 1 < len(self.steps))
