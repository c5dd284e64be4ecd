"""Saves a widget as a picture file. It does not use pyqtgraph's SVG export, which fails."""

import html
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from engine.support.errors import InputError
from engine.support.files import replacing
from muga_gui.style import theme

_CHILDREN = QWidget.RenderFlag.DrawChildren


def capture(widget: QWidget, path: Path) -> Callable[[], None]:
    """Draw a widget now, and return a function that writes the picture from any thread."""
    if path.suffix.lower() == ".svg":
        return partial(_write_drawing, _as_drawing(widget), path)
    image = QImage(widget.size() * 2, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(2)
    image.fill(QColor(theme.colours.surface))
    widget.render(image, QPoint(), QRegion(), _CHILDREN)
    return partial(_write_image, image, path)


def _as_drawing(widget: QWidget) -> str:
    drawing, written = QSvgGenerator(), QBuffer()
    drawing.setOutputDevice(written)
    drawing.setSize(widget.size())
    drawing.setViewBox(widget.rect())
    drawing.setResolution(widget.logicalDpiX())
    with QPainter(drawing) as painter:
        painter.fillRect(widget.rect(), QColor(theme.colours.surface))
        widget.render(painter, QPoint(), QRegion(), _CHILDREN)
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
