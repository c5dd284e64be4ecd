"""One application of the operator, drawn as in the step-through."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.playback.event import Event
from muga_gui.plugins.lines_button import LinesButton
from muga_gui.shell.window import Window
from muga_gui.style import theme
from muga_gui.views.event_view import EventView
from muga_gui.widgets.layout import Button, column, fill, label, row


class OneApplication(QWidget):
    """It shows the events of one operator, one at a time."""

    def __init__(self, window: Window, side: int) -> None:
        super().__init__()
        self.events: Sequence[Event] = ()
        self.place = 0
        self.view, self.lines = EventView(), LinesButton(window)
        self._side, self._name, self._count = side, label(role="heading"), label(role="muted")
        self.back = Button("", lambda: self.move_by(-1), "The event before", "event-back")
        self.forward = Button("", lambda: self.move_by(1), "The next event", "event")
        header = row(self._name, None, self.lines, self._count, self.back, self.forward)
        fill(self, column(header, (self.view, 1), margin=4))
        self.show_events((), "")
        self.restyle()

    def show_events(self, events: Sequence[Event], name: str) -> None:
        self.events, self.place = events, 0
        self._name.setText(name)
        self.move_by(0)

    def can_move(self, step: int) -> bool:
        """Whether another event lies that way, apart from the summary that ends them."""
        place = self.place + step
        return 0 <= place < len(self.events) and self.events[place].kind != "summary"

    def move_by(self, step: int) -> None:
        count = len(self.events)
        self.place = max(0, min(self.place + step, count - 1))
        for view in (self.view, self.lines):
            view.show_event(self.events[self.place] if count else None)
        self._count.setText(f"event {self.place + 1:,} of {count:,}" if count else "no event")
        self.back.setEnabled(self.place > 0)
        self.forward.setEnabled(self.place < count - 1)

    def restyle(self) -> None:
        self._name.setStyleSheet(f"color: {theme.colours.series[self._side]}")
