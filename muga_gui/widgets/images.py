"""Saves a widget as a picture file. It does not use pyqtgraph's SVG export, which fails."""

import html
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from engine.support.errors import InputError
from engine.support.files import replacing
from muga_gui.style import theme

_CONTROL = "left-out-of-exports"
_USUAL_LINES = 48, 30  # An export's width and height, in lines of text.
_MARGIN = 8
_WAITING_MILLISECONDS = 10


def leave_out_of_exports(control: QWidget) -> None:
    control.setProperty(_CONTROL, True)


def _export_size(widget: QWidget) -> QSize:
    """A widget may ask for a shape of its own with `export_lines`."""
    lines = QSize(*getattr(widget, "export_lines", _USUAL_LINES))
    return (lines * widget.fontMetrics().height()).expandedTo(widget.minimumSizeHint())


def capture(widget: QWidget, path: Path, caption: str = "") -> Callable[[], None]:
    """Draw a widget now, and return a function that writes the picture from any thread."""
    undo = pose(widget)  # The screen never shows this.
    try:
        if path.suffix.lower() == ".svg":
            return partial(_write_drawing, _as_drawing(widget, caption), path)
        return partial(_write_image, as_image(widget, caption, 2), path)
    finally:
        undo()


def when_ready(widget: QWidget, then: Callable[[], object]) -> None:
    """Call `then` once a widget can be drawn in full, unless the widget is deleted first.

    A picture that works on a thread starts when it is painted, and has an `is_ready` property.
    """
    if getattr(widget, "is_ready", False):
        widget.grab(QRect(0, 0, 1, 1))
    if getattr(widget, "is_ready", True):
        then()
    else:
        QTimer.singleShot(_WAITING_MILLISECONDS, widget, partial(when_ready, widget, then))


def as_image(widget: QWidget, caption: str, scale: int = 1, longest: str = "") -> QImage:
    """Draw a widget at its present size, above a caption with room for the `longest` one."""
    image = QImage(_page(widget, longest or caption).size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(QColor(theme.colours.surface))
    with QPainter(image) as painter:
        _draw(painter, widget, caption)
    return image


def pose(widget: QWidget) -> Callable[[], None]:
    """Give a widget the size and look of an export, and return a function that undoes this.

    It loses its controls. Each part of it that has a `pose` method is given the widget, and None
    afterwards.
    """
    geometry, focused = widget.geometry(), QApplication.focusWidget()
    parts = [widget, *widget.findChildren(QWidget)]
    controls = [part for part in parts if part.property(_CONTROL) and not part.isHidden()]
    listeners = [part.pose for part in parts if hasattr(part, "pose")]
    for control in controls:
        control.hide()
    for tell in listeners:
        tell(widget)
    widget.resize(_export_size(widget))

    def undo() -> None:
        widget.setGeometry(geometry)
        for tell in listeners:
            tell(None)
        for control in controls:
            control.show()
        if focused:
            focused.setFocus()

    return undo


def _caption_box(widget: QWidget, caption: str) -> QRect:
    room = QRect(2 * _MARGIN, widget.height() + 2 * _MARGIN, widget.width() - 2 * _MARGIN, 0)
    needed = widget.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, caption)
    return room.adjusted(0, 0, 0, needed.height() if caption else -_MARGIN)


def _page(widget: QWidget, caption: str) -> QRect:
    bottom = _caption_box(widget, caption).bottom()
    return QRect(0, 0, widget.width() + 2 * _MARGIN, bottom + 1 + _MARGIN)


def _draw(painter: QPainter, widget: QWidget, caption: str) -> None:
    painter.fillRect(_page(widget, caption), QColor(theme.colours.surface))
    painter.setFont(widget.font())
    painter.setPen(QColor(theme.colours.text))
    painter.drawText(_caption_box(widget, caption), Qt.TextFlag.TextWordWrap, caption)
    painter.translate(_MARGIN, _MARGIN)
    widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)


def _as_drawing(widget: QWidget, caption: str) -> str:
    drawing, written, page = QSvgGenerator(), QBuffer(), _page(widget, caption)
    drawing.setOutputDevice(written)
    drawing.setSize(page.size())
    drawing.setViewBox(page)
    drawing.setResolution(widget.logicalDpiX())
    with QPainter(drawing) as painter:
        _draw(painter, widget, caption)
    text = bytes(written.data().data()).decode()
    # Qt writes aliases such as "Sans Serif", for which a browser falls back on a serif font.
    for family in set(re.findall(r'font-family="([^"]*)"', text)):
        font = QFontInfo(QFont(html.unescape(family)))
        generic = "monospace" if font.fixedPitch() else "sans-serif"
        known = f"'{html.escape(font.family())}', {generic}"
        text = text.replace(f'font-family="{family}"', f'font-family="{known}"')
    return text


def _write_drawing(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")


def _write_image(image: QImage, path: Path) -> None:
    encoded = QBuffer()  # Writing to a file itself, Qt would not say why that failed.
    if not QImageWriter(encoded, path.suffix[1:].lower().encode()).write(image):
        raise InputError(f"{path}: cannot be written. Use a name that ends in .png or .svg.")
    with replacing(path) as draft:
        draft.write_bytes(encoded.data().data())
