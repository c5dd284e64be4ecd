"""Giving widgets the theme and the text size. A hidden part of the window waits until it is shown.

Qt restyles every widget under a style sheet that changes, shown or not. So neither the application
nor the window has one: each part that `follow`s the theme has a copy of its own.
"""

from functools import cache
from string import Template

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QColor, QFontMetrics, QPalette
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

import resources
from muga_gui import theme


def apply(window: QWidget, dark: bool, text_scale: float) -> None:
    theme.colours = theme.DARK if dark else theme.LIGHT
    font = QApplication.font()
    font.setPointSizeF(_system_point_size() * text_scale)
    QApplication.setFont(font)
    QApplication.setPalette(_palette())
    QToolTip.setPalette(_palette())
    for follower in window.findChildren(_Follower):
        if follower.part.isVisible():
            follower.catch_up()


def follow(part: QWidget) -> None:
    """Keep a part styled. A widget in it that keeps colours or sizes has a `restyle` method."""
    if not part.styleSheet():
        _Follower(part)


class _Follower(QObject):
    def __init__(self, part: QWidget) -> None:
        super().__init__(part)
        self.part = part
        part.setStyleSheet(_sheet())
        part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.catch_up()
        return False

    def catch_up(self) -> None:
        part, sheet = self.part, _sheet()
        if sheet == part.styleSheet():
            return
        # Replacing a sheet polishes a widget once for each ancestor; setting a first one, once.
        part.setStyleSheet("")
        part.setStyleSheet(sheet)
        for widget in (part, *part.findChildren(QWidget)):
            if restyle := getattr(widget, "restyle", None):
                restyle()


@cache
def _system_point_size() -> float:
    return QApplication.font().pointSizeF()


@cache
def _template() -> Template:
    return Template((resources.FOLDER / "style.qss").read_text("utf-8"))


def _sheet() -> str:
    font = QApplication.font()
    return _template().safe_substitute(
        vars(theme.colours),
        folder=resources.FOLDER.as_posix(),
        lead_points=f"{1.3 * font.pointSizeF():.1f}",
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
