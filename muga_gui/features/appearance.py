"""Theme, text size, presentation mode, and the layout that is remembered between launches."""

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter

from muga_gui.shell.window import Feature, Window
from muga_gui.style import styling, theme
from muga_gui.widgets.layout import Split

_SCALES = (0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_PRESENTATION_SCALE = 1.4
_ON_LARGE_SCREENS = 1.25
_PRESENTATION_LINES = 2.0
_LEAST_SIZE = QSize(960, 620)
_FRAME = QSize(8, 40)  # The real title bar and borders are unknown until the window shows.


class Appearance(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._settings = window.settings
        self._restored: set[str] = set()
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self._dark = bool(self._settings.value("dark", system_is_dark, bool))
        stored = self._settings.value("text-scale", 1.0, float)
        self._scale = stored if stored in _SCALES else 1.0
        add = window.commands.add
        dark = add("View", "&Dark theme", "Ctrl+Shift+D", self._set_dark, checkable=True, group=6)
        add("View", "&Larger text", "Ctrl+=", lambda: self._rescale(1), group=6)
        add("View", "S&maller text", "Ctrl+-", lambda: self._rescale(-1), group=6)
        add(
            "View", "&Presentation mode", "F11", self._present, checkable=True, group=7,
            tip="Full screen, with large text, thick lines, and no menus or side panels",
        )  # fmt: skip
        add("View", "&Reset layout", "Ctrl+0", self._reset, group=7)
        dark.setChecked(self._dark)
        if not self._dark:
            self._apply()
        # Left to its layout, the window would grow off the screen as the text grows.
        window.setMinimumSize(_LEAST_SIZE.boundedTo(window.screen().availableSize() * 0.9))
        geometry = self._settings.value("geometry")
        if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
            self._fit_screen()
        window.workspace_changed.connect(self._restore_splitters)
        window.closing.connect(self._remember)

    def _apply(self) -> None:
        """Choose, restyle and paint in separate turns of the event loop, so that none is long."""
        window = self._window
        window.setUpdatesEnabled(False)
        styling.choose(self._dark, max(self._scale, self._presentation_scale() * window.presenting))
        theme.line_scale = _PRESENTATION_LINES if window.presenting else 1.0
        window.commands.restyle()
        QTimer.singleShot(styling.SETTLING_MILLISECONDS, self, self._restyle)

    def _presentation_scale(self) -> float:
        """A sharper projector has smaller pixels, so its text must have more of them."""
        return _PRESENTATION_SCALE * (
            _ON_LARGE_SCREENS if self._window.screen().size().height() >= 1000 else 1
        )

    def _restyle(self) -> None:
        styling.restyle_shown()
        QTimer.singleShot(styling.SETTLING_MILLISECONDS, self, self._paint)

    def _paint(self) -> None:
        self._window.setUpdatesEnabled(True)
        self._window.repaint()  # Qt would wait for ever for an update that it dropped meanwhile.

    def _set_dark(self, dark: bool) -> None:
        if dark != self._dark:  # Until the user chooses, the system's theme decides.
            self._settings.setValue("dark", dark)
        self._dark = dark
        self._apply()

    def _rescale(self, steps: int) -> None:
        self._scale = _SCALES[max(0, min(len(_SCALES) - 1, _SCALES.index(self._scale) + steps))]
        self._settings.setValue("text-scale", self._scale)
        self._apply()

    def _present(self, on: bool) -> None:
        window, full = self._window, Qt.WindowState.WindowFullScreen
        window.present(on)
        self._apply()
        window.setWindowState(window.windowState() | full if on else window.windowState() & ~full)

    def _fit_screen(self) -> None:
        room = self._window.screen().availableSize() - _FRAME
        self._window.resize(min(1600, room.width()), min(950, room.height()))

    def _reset(self) -> None:
        self._window.commands["Presentation mode"].setChecked(False)
        self._settings.remove("splitters")
        for splitter in self._window.findChildren(Split):
            splitter.reset()
        self._scale = 1.0
        self._rescale(0)
        self._fit_screen()

    def _named_splitters(self) -> dict[str, QSplitter]:
        found = self._window.findChildren(QSplitter)
        return {f"splitters/{each.objectName()}": each for each in found if each.objectName()}

    @Slot()
    def _restore_splitters(self) -> None:
        for key, splitter in self._named_splitters().items():
            state = self._settings.value(key)
            if key not in self._restored and isinstance(state, QByteArray):
                splitter.restoreState(state)
            self._restored.add(key)

    @Slot()
    def _remember(self) -> None:
        if not self._window.presenting:
            self._settings.setValue("geometry", self._window.saveGeometry())
            for key, splitter in self._named_splitters().items():
                self._settings.setValue(key, splitter.saveState())
