"""The main window: menus, the workspaces' tabs, the toolbar, the status line and notices."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QScrollArea, QStackedWidget, QTabBar, QWidget

import resources
from engine.support.errors import OUT_OF_MEMORY, InputError, RunError
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.shell.commands import Commands
from muga_gui.shell.crashes import report
from muga_gui.shell.tabs import TABS
from muga_gui.style import styling
from muga_gui.views.row_menu import RowMenu
from muga_gui.views.status import StatusLine
from muga_gui.views.timeline_bar import TimelineBar
from muga_gui.views.toolbar import Toolbar
from muga_gui.widgets.layout import column
from muga_gui.widgets.notices import Notices


class Window(QMainWindow):
    """The window starts with few commands. `app.new_window` adds those of each `Feature`."""

    closing = Signal()
    workspace_changed = Signal(str)

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.session = Session(self)
        self.commands = Commands(self.menuBar())
        self.toolbar = Toolbar("Run")
        self.status = StatusLine(self.session)
        self.notices = Notices(self)
        self.timeline = TimelineBar(self.session)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.openers: dict[str, Callable[[Path], object]] = {}
        """The function that opens each lower-case suffix. "/" takes folders, and "*" all others."""
        self.error_handlers: list[Callable[[BaseException], bool]] = []
        """Each handler may show an error in its own way, and then returns True."""
        self.presenting = False
        self.leaving = False
        """Whether the session's guards are being asked if the window may close."""
        self._names = list(TABS)
        self._stack = QStackedWidget()
        self._pages: dict[str, QScrollArea] = {}
        self._workspaces: dict[str, Workspace] = {}
        self._lay_out()
        self.session.frame_changed.connect(self._show_frame)
        self.session.failed.connect(self.show_error)
        self.session.more_changed.connect(self.notices.add_info)
        self.session.busy_changed.connect(self.notices.show_busy)

    def _lay_out(self) -> None:
        self.setWindowTitle("MuGA")
        self.setWindowIcon(QIcon(str(resources.FOLDER / "muga.svg")))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.tabs.setAccessibleName("Workspaces")
        self._stack.setContentsMargins(8, 8, 8, 8)
        for number, tab in enumerate(TABS.values()):
            self.tabs.setTabToolTip(self.tabs.addTab(tab.title), tab.purpose)
            show = partial(self.tabs.setCurrentIndex, number)
            keys = f"Ctrl+{number}" if number else "Ctrl+N"
            self.commands.add("View", tab.title, keys, show, tip=tab.purpose.rstrip("."), group=1)
        self.tabs.setCurrentIndex(self._names.index("simulate"))
        for text, keys, step in (("&Next", "PgDown", 1), ("Pre&vious", "PgUp", -1)):
            self.commands.add(
                "View", text, keys, partial(self._turn_page, step), group=2,
                tip="The generation, event, step, page or figure of the workspace in front",
            )  # fmt: skip
        self.tabs.currentChanged.connect(self.notices.dismiss_info)
        self.tabs.currentChanged.connect(self.show_tab)
        parts = self.tabs, self.toolbar, (self._stack, 1), self.timeline, self.status
        self.setCentralWidget(column(*parts, spacing=0))
        for part in (self.menuBar(), self.toolbar, self.tabs, self.timeline, self.status):
            styling.follow(part)
        styling.follow(self.notices)

    def present(self, on: bool) -> None:
        """Leave only what an audience needs to see, or bring the rest back."""
        self.presenting = self.notices.is_quiet = on
        self.notices.dismiss_info()
        for part in (self.menuBar(), self.tabs):
            part.setHidden(on)
        self.status.show_hint("Esc to leave" if on else "")
        for workspace in self.workspaces:
            workspace.present(on)

    @property
    def workspace_name(self) -> str:
        return self._names[self.tabs.currentIndex()]

    @property
    def workspaces(self) -> list["Workspace"]:
        """The workspaces that have been opened."""
        return list(self._workspaces.values())

    def workspace(self, name: str) -> "Workspace":
        if name not in self._workspaces:
            built = import_module(f"muga_gui.workspaces.{name}").WORKSPACE(self)
            self._workspaces[name] = built
            self._add_page(name, built)
            built.present(self.presenting)
            self.offer_commands()
        return self._workspaces[name]

    def offer_commands(self) -> None:
        workspace, tab = self.workspace(self.workspace_name), TABS[self.workspace_name]
        self.commands.show_for(workspace, tab.shows_the_run and not workspace.holds_the_run)

    def _add_page(self, name: str, workspace: "Workspace") -> None:
        """A page scrolls only if large text leaves its workspace too little room."""
        self._pages[name] = page = QScrollArea(widgetResizable=True)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        styling.follow(page)
        self._stack.addWidget(page)
        # This comes last, since Qt restyles a widget whenever its parent changes.
        page.setWidget(workspace)

    def open_workspace(self, name: str, payload: Any = None) -> "Workspace":
        """Bring a workspace to the front. Unlike a click on its tab, this keeps the notice."""
        if name != self.workspace_name:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(self._names.index(name))
            self.show_tab()
        if payload is not None:
            self.workspace(name).receive(payload)
        return self.workspace(name)

    def open_path(self, path: Path) -> None:
        kind = "/" if path.is_dir() else path.suffix.lower()
        self.openers.get(kind, self.openers["*"])(path)

    def open_run(self, source: Path | str) -> None:
        """Open a preset, a setup or a saved run, in a workspace that shows the run."""
        self.session.load(source, done=lambda _: self.show_the_run())

    def show_the_run(self) -> None:
        if not TABS[self.workspace_name].shows_the_run:
            self.open_workspace("simulate")

    @Slot(object)
    def show_error(self, error: BaseException) -> None:
        if any(handler(error) for handler in self.error_handlers):
            return
        if isinstance(error, InputError | RunError):
            self.notices.show_error(str(error))
        elif isinstance(error, MemoryError):
            self.notices.show_error(OUT_OF_MEMORY)
        else:
            report(error, self)

    @Slot()
    def show_tab(self) -> None:
        """Bring the chosen tab's workspace to the front, building it if need be."""
        workspace = self.workspace(self.workspace_name)
        self._stack.setCurrentWidget(self._pages[self.workspace_name])
        self.offer_commands()
        tab = TABS[self.workspace_name]
        self.toolbar.setVisible(tab.has_toolbar)
        self.timeline.setVisible(tab.has_timeline)
        self.status.show_instead("" if tab.has_timeline else tab.purpose)
        if self.session.frame:
            workspace.show_frame(self.session.frame)
        self.workspace_changed.emit(self.workspace_name)

    def _turn_page(self, step: int) -> None:
        self.workspace(self.workspace_name).turn_page(step)

    @Slot(object)
    def _show_frame(self, frame: Frame) -> None:
        self.workspace(self.workspace_name).show_frame(frame)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # This is no shortcut, so that whatever else wants Esc gets it first.
        if self.presenting and event.key() == Qt.Key.Key_Escape:
            self.commands["Presentation mode"].setChecked(False)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.notices.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self.open_path(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.leaving = True
        allowed, self.leaving = self.session.may_discard(), False
        if not allowed:
            event.ignore()
            return
        self.closing.emit()
        self.hide()  # The worker may have to finish compiling first.
        for workspace in self.workspaces:
            workspace.shut_down()
        self.session.close()


class Feature(QObject):
    """Adds related commands to a window. Each subclass in `features` is built at start-up."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session


class Workspace(QWidget):
    """The content of one tab."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.main_window = window
        self.session = window.session
        self.row_menu: RowMenu | None = None
        """If there is a menu, the commands that edit and explain rows act on its table."""

    @property
    def holds_the_run(self) -> bool:
        """Whether the commands that move the run are withheld, as until a prediction is made."""
        return False

    def heightForWidth(self, width: int) -> int:
        """Return the least height, or the scroll area would insist on the preferred one."""
        return self.minimumSizeHint().height()

    def show_frame(self, frame: Frame) -> None:
        """Show a frame. The window calls this only while the tab is in front."""

    def receive(self, payload: Any) -> None:
        """Take what another workspace passed to `Window.open_workspace`."""

    def page_keys(self) -> dict[str, Any]:
        """The keys of a lesson's page that would show what the workspace shows now, if any can.

        A "setup" among them is a `Setup` to use in place of the run's, and a "study" is a `Draft`.
        """
        return {}

    def turn_page(self, step: int) -> None:
        """Go to what is next, or with -1 to what came before. Page Down and Page Up call this."""
        self.session.step(step)

    def present(self, on: bool) -> None:
        """Hide side panels for the presentation mode, or show them again."""

    def shut_down(self) -> None:
        """Stop this workspace's threads and timers, because the window is closing."""
