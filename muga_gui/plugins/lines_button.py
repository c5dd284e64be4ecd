"""The ways into a plug-in's code. The window that shows it is built when it is first wanted."""

from typing import TYPE_CHECKING

from engine.debugging.lines.events import Calls, calls_behind
from engine.playback.event import Event
from muga_gui.shell.window import Window
from muga_gui.widgets.layout import Button

if TYPE_CHECKING:
    from muga_gui.plugins.lines.window import LinesWindow

CAPTION = "Line by line"


def open_lines(window: Window, calls: Calls) -> "LinesWindow":
    from muga_gui.plugins.lines.window import LinesWindow

    lines = window.findChild(LinesWindow) or LinesWindow(window)
    lines.open_calls(calls)
    return lines


def failed_call(error: BaseException | None) -> Calls | None:
    invocation = getattr(error, "invocation", None)
    # An error from a study's process has lost its code on the way.
    return Calls((invocation,)) if invocation and invocation.code else None


class LinesButton(Button):
    """It is visible only while there is a call of a plug-in to step through."""

    def __init__(self, window: Window) -> None:
        tip = "Step through the plug-in's code, on the very call that was made here (Ctrl+Shift+L)"
        super().__init__(CAPTION, self._open, tip, "search")
        self._window = window
        self.calls: Calls | None = None
        self.hide()

    def show_event(self, event: Event | None) -> None:
        self.show_calls(calls_behind(event) if event else None)

    def show_error(self, error: BaseException | None) -> None:
        self.show_calls(failed_call(error))

    def show_calls(self, calls: Calls | None) -> None:
        self.calls = calls
        self.setVisible(calls is not None)

    def _open(self) -> None:
        if self.calls:
            open_lines(self._window, self.calls)
