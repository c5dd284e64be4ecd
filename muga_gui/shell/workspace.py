"""The tabs of the window."""

from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtWidgets import QWidget

from muga_gui.session.frame import Frame
from muga_gui.views.row_menu import RowMenu

if TYPE_CHECKING:
    from muga_gui.shell.window import Window


class Tab(NamedTuple):
    title: str
    help_page: str
    shows_the_run: bool
    """Whether the timeline belongs under it."""


TABS = {
    "simulate": Tab("Simulate", "user-guide.md", True),
    "step_through": Tab("Step through", "step-through.md", True),
    "multiset": Tab("Multiset", "multiset.md", False),
    "debug": Tab("Debug", "debugger.md", True),
    "bench": Tab("Operator bench", "bench.md", False),
    "studies": Tab("Studies", "studies.md", False),
    "lessons": Tab("Lessons", "lessons.md", True),
}
"""By package name under `workspaces`. Each package's `WORKSPACE` is built when first shown."""


class Workspace(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.main_window = window
        self.session = window.session
        self.row_menu: RowMenu | None = None
        """Where there is one, the commands that edit and explain rows act on its table."""

    def heightForWidth(self, width: int) -> int:
        """Its scroll area would take the height that it prefers for the least that it needs."""
        return self.minimumSizeHint().height()

    def show_frame(self, frame: Frame) -> None:
        """Called for each new frame while this tab is shown, and when it comes to the front."""

    def receive(self, payload: Any) -> None:
        """Take what another workspace passed to `Window.open_workspace`."""

    def present(self, on: bool) -> None:
        """Hide side panels for the presentation mode, or show them again."""

    def shut_down(self) -> None:
        """The window is closing: stop this workspace's threads and timers."""
