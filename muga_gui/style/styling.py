"""Gives widgets the theme and the text size. A hidden part waits until it is shown.

Qt restyles every widget under a style sheet that changes, shown or not. So neither the application
nor the window has one: each part that `follow`s the theme has a copy of its own.
"""

from functools import cache
from string import Template

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication, QToolTip, QWidget
from shiboken6 import isValid

import resources
from muga_gui.style import theme

SETTLING_MILLISECONDS = 5

_parts: list[QWidget] = []


def choose(dark: bool, text_scale: float) -> None:
    """Set the theme and the text size. Visible parts change when `restyle_shown` is called."""
    theme.colours = theme.DARK if dark else theme.LIGHT
    font = QApplication.font()
    font.setPointSizeF(_system_point_size() * text_scale)
    if font != QApplication.font():  # Qt would notify every widget even of an unchanged font.
        QApplication.setFont(font)
    QApplication.setPalette(_palette())
    QToolTip.setPalette(_palette())


def restyle_shown() -> None:
    for part in filter(isValid, _parts):
        if part.isVisible():
            _catch_up(part)


def follow(part: QWidget) -> None:
    """Keep a part styled. A widget in it that keeps colours or sizes has a `restyle` method."""
    if part not in _parts:
        _parts[:] = [*filter(isValid, _parts), part]
        part.setStyleSheet(_sheet())
        part.installEventFilter(_show_watcher())


def _catch_up(part: QWidget) -> None:
    if (sheet := _sheet()) == part.styleSheet():
        return
    part.setStyleSheet(sheet)
    for widget in (part, *part.findChildren(QWidget)):
        if restyle := getattr(widget, "restyle", None):
            restyle()


def _catch_up_in_turns(part: QWidget) -> None:
    """Showing, restyling and painting a whole tab in one turn would hold the window."""

    def restyle() -> None:
        _catch_up(part)
        QTimer.singleShot(SETTLING_MILLISECONDS, part, lambda: part.setUpdatesEnabled(True))

    part.setUpdatesEnabled(False)
    QTimer.singleShot(SETTLING_MILLISECONDS, part, restyle)


class _ShowWatcher(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            if watched.isWindow():
                _catch_up(watched)
            elif watched.styleSheet() != _sheet():
                _catch_up_in_turns(watched)
        return False


_show_watcher = cache(_ShowWatcher)


@cache
def _system_point_size() -> float:
    return QApplication.font().pointSizeF()


@cache
def _template() -> Template:
    return Template((resources.FOLDER / "style.qss").read_text("utf-8"))


def _sheet() -> str:
    font = QApplication.font()
    # The comment makes a change of the lines' width alone restyle the widgets too.
    return f"/* lines: {theme.line_scale} */" + _template().safe_substitute(
        vars(theme.colours),
        folder=resources.FOLDER.as_posix(),
        lead_points=f"{1.3 * font.pointSizeF():.1f}",
        title_points=f"{2.2 * font.pointSizeF():.1f}",
        reading_points=f"{max(font.pointSizeF(), 1.2 * _system_point_size()):.1f}",
        small_points=f"{0.85 * font.pointSizeF():.1f}",
        icon_pixels=QFontMetrics(font).height(),
    )


def _palette() -> QPalette:
    colours, role = theme.colours, QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for colour, roles in (
        (colours.text, (*texts, role.HighlightedText, role.ToolTipText)),
        (colours.surface, (role.Base, role.Button, role.ToolTipBase)),
        (colours.window, (role.Window, role.AlternateBase)),
        (colours.selection, (role.Highlight,)),
        (colours.accent, (role.Accent, role.Link)),
        (colours.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
