"""One application of the operator, drawn as in Step through."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.steps.work import Step
from muga_gui.plugins.lines_button import LinesButton
from muga_gui.shell.window import Window
from muga_gui.style import theme
from muga_gui.views.event_view import EventView
from muga_gui.views.step_view import StepView
from muga_gui.widgets.layout import Button, column, fill, label, row

_PREPARATIONS = ("start", "stage", "copy", "arrival")
"""These events only lay out what the operator is given."""


class OneApplication(QWidget):
    """It shows the events of one operator, or their inner steps, one at a time."""

    def __init__(self, window: Window, side: int) -> None:
        super().__init__()
        self.events: list[Event] = []
        self.steps: list[Step] = []
        """The inner steps of the present event, while they are wanted."""
        self.place = self.step_number = 0
        self._playback: Playback | None = None
        self._is_inside = False
        self.view, self.step_view, self.lines = EventView(), StepView(), LinesButton(window)
        self._pages = QStackedWidget()
        for page in (self.view, self.step_view):
            self._pages.addWidget(page)
        self._side, self._name, self._count = side, label(role="heading"), label(role="muted")
        self.back = Button("", lambda: self.move_by(-1), "The event or step before", "event-back")
        self.forward = Button("", lambda: self.move_by(1), "The next event or step", "event")
        header = row(self._name, None, self.lines, self._count, self.back, self.forward)
        fill(self, column(header, (self._pages, 1), margin=4))
        self.show_playback(None, "")
        self.restyle()

    def show_playback(self, playback: Playback | None, name: str) -> None:
        self._playback, events = playback, playback.events if playback else []
        self.events = [event for event in events if event.kind not in _PREPARATIONS]
        self._name.setText(name)
        self._enter(0)

    def set_inside(self, inside: bool) -> None:
        self._is_inside = inside
        self._enter(self.place)

    def can_move(self, step: int) -> bool:
        """Whether a step or an event lies that way, apart from the summary that ends them."""
        place = self.place + step
        has_event = 0 <= place < len(self.events) and self.events[place].kind != "summary"
        return has_event or 0 <= self.step_number + step < len(self.steps)

    def move_by(self, step: int) -> None:
        if 0 <= self.step_number + step < len(self.steps):
            self.step_number += step
            self._show()
        else:
            self._enter(self.place + step, at_its_end=step < 0)

    def restyle(self) -> None:
        self._name.setStyleSheet(f"color: {theme.colours.series[self._side]}")

    def _enter(self, place: int, at_its_end: bool = False) -> None:
        self.place, self.steps = max(0, min(place, len(self.events) - 1)), []
        playback, event = self._playback, self.events[self.place] if self.events else None
        # A round with more steps than a recording holds cannot be run again for them.
        if self._is_inside and playback and event and playback.inner_steps.are_ready(event):
            self.steps = playback.steps(event)
        self.step_number = max(0, len(self.steps) - 1) * at_its_end
        self._show()

    def _show(self) -> None:
        count, number = len(self.events), self.step_number
        for view in (self.view, self.lines):
            view.show_event(self.events[self.place] if count else None)
        where = f"event {self.place + 1:,} of {count:,}" if count else "no event"
        if self.steps:
            self.step_view.show_text(self.steps[number].text, self.steps[number].figure)
            where += f", step {number + 1:,} of {len(self.steps):,}"
        figure = self.view.figure
        if is_drawn := bool(figure and figure.is_drawing and not self.steps):
            self.step_view.show_text(self.view.text, figure)
        self._pages.setCurrentWidget(self.step_view if self.steps or is_drawn else self.view)
        self._count.setText(where)
        self.back.setEnabled(self.place > 0 or number > 0)
        self.forward.setEnabled(self.place < count - 1 or number < len(self.steps) - 1)
