"""Saves a widget as a picture file. It does not use pyqtgraph's SVG export, which fails."""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from engine.support.errors import InputError
from engine.support.files import replacing
from muga_gui.style import theme

_CONTROL = "left-out-of-exports"
_USUAL_LINES = 48, 30  # An export's width and height, in lines of text.
_MARGIN = 8


def leave_out_of_exports(control: QWidget) -> None:
    control.setProperty(_CONTROL, True)


def export_size(widget: QWidget) -> QSize:
    """A widget may ask for a shape of its own with `export_lines`."""
    lines = QSize(*getattr(widget, "export_lines", _USUAL_LINES))
    return (lines * widget.fontMetrics().height()).expandedTo(widget.minimumSizeHint())


def capture(widget: QWidget, path: Path, caption: str = "") -> Callable[[], None]:
    """Draw a widget now, and return a function that writes the picture from any thread."""
    with posed(widget, export_size(widget)):
        if path.suffix.lower() == ".svg":
            return partial(_write_drawing, _as_drawing(widget, caption), path)
        return partial(_write_image, as_image(widget, caption, 2), path)


def as_image(widget: QWidget, caption: str, scale: int = 1) -> QImage:
    """Draw a widget at its present size, with a caption beneath it."""
    image = QImage(_page(widget, caption).size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        _draw(painter, widget, caption)
    return image


@contextmanager
def posed(widget: QWidget, size: QSize) -> Iterator[None]:
    """Make a widget look as it should in a file for a moment. The screen never shows that.

    It loses its controls. Each part of it that has a `pose` method is given the widget, and None
    afterwards.
    """
    geometry, focused = widget.geometry(), QApplication.focusWidget()
    parts = [widget, *widget.findChildren(QWidget)]
    controls = [part for part in parts if part.property(_CONTROL) and not part.isHidden()]
    poses = [part.pose for part in parts if hasattr(part, "pose")]
    for control in controls:
        control.hide()
    for pose in poses:
        pose(widget)
    widget.resize(size)
    try:
        yield
    finally:
        widget.setGeometry(geometry)
        for pose in poses:
            pose(None)
        for control in controls:
            control.show()
        if focused:
            focused.setFocus()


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
