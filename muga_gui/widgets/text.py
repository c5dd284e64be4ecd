"""Formats numbers and text for display."""

import html
import math
import re
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from engine.support.wording import noun_for
from muga_gui.style import theme

_CODE = re.compile(r"`([^`\n]+)`")
"""Messages and docstrings mark a name or a piece of code with backticks."""


def number(value: float) -> str:
    """Write a whole number in full, a tiny one to three digits, and any other to seven."""
    if math.isnan(value):
        return "–"
    if abs(value) < 1e15 and value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1e-3 else f"{value:,.7g}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{number(count)} {noun_for(count, noun, plural)}"


def reading_milliseconds(sentence: str) -> int:
    """How long a sentence stays on show when steps play by themselves."""
    return 900 + 28 * len(sentence)


def quoted(text: str) -> str:
    """Put what stands between backticks in quotation marks, for a label that has one font."""
    return _CODE.sub(r"“\1”", text)


def tooltip(text: str) -> str:
    """Escape text, so that a tooltip wraps it and never reads it as markup."""
    return f"<p style='white-space:pre-wrap'>{as_html(text)}</p>" if text else ""


def as_html(text: str) -> str:
    """Escape text, and set what stands between backticks as code."""
    return _CODE.sub(r"<code>\1</code>", html.escape(text))


def statistic_name(column: str) -> str:
    return "best now" if column == "best" else column.replace("_", " ")


def two_lines(metrics: QFontMetrics, text: str, width: float) -> list[str]:
    """The words that fit the width, and a second line with any others."""
    fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(width))
    first = fitting.rpartition(" ")[0]
    return [first, text[len(first) + 1 :]] if first and fitting != text else [text]


def write_caption(painter: QPainter, area: QRectF, texts: Sequence[str], below: bool) -> None:
    """Write the first of the texts that fits on an edge of `area`, and take that line off it."""
    metrics = painter.fontMetrics()
    height, measure = metrics.height() + 2, metrics.horizontalAdvance
    text = next((text for text in texts if measure(text) <= area.width()), texts[-1])
    top = area.bottom() - height if below else area.top()
    painter.setPen(QColor(theme.colours.muted))
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    line = QRectF(area.left(), top, area.width(), height)
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
    area.adjust(0, 0 if below else height + 2, 0, -height if below else 0)
