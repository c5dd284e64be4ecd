"""Colours, fonts and icons. A colour means the same thing in every view."""

import tomllib
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import resources


@dataclass(frozen=True)
class Colours:
    """The colours with a meaning follow Okabe and Ito's palette, which suits colour blindness."""

    window: str
    surface: str
    hover: str
    selection: str
    border: str
    faint: str
    muted: str
    text: str
    accent: str
    on_accent: str
    one: str
    zero: str
    multiset: str
    simple: str
    second: str
    """The colour of a compared run that has the same kind of population as the first."""
    good: str
    """The colour of optima, winners and passed checks."""
    bad: str
    """The colour of infeasible rows, errors and failed checks."""
    bad_ground: str
    changed: str
    """The colour of whatever the present step touches, such as a flipped bit."""
    extinction: str
    series: tuple[str, ...]
    """Colours for things that only need telling apart, such as parents and branches."""

    def of_kind(self, population_kind: str) -> str:
        return self.multiset if population_kind == "multiset" else self.simple


# fmt: off
LIGHT = Colours(
    window="#f3f5f8", surface="#ffffff", hover="#e6eaf0", selection="#d9e9f7", border="#d3d9e2",
    faint="#98a2b0", muted="#5b6675", text="#1b2430", accent="#0072b2", on_accent="#ffffff",
    one="#34465c", zero="#e2e7ee", multiset="#0072b2", simple="#d98700", good="#00875f",
    bad="#c2410c", bad_ground="#fde7dc", changed="#f2c200", extinction="#b5588c",
    second="#c51b7d",
    series=("#0072b2", "#d98700", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6fd0", "#7c8794"),
)
DARK = Colours(
    window="#171b21", surface="#20262e", hover="#2c343f", selection="#233d55", border="#38424f",
    faint="#697585", muted="#a0abba", text="#e6ebf2", accent="#56b4e9", on_accent="#0d1720",
    one="#c3d0e0", zero="#333d4a", multiset="#56b4e9", simple="#f0a830", good="#2fc79a",
    bad="#ff8a5c", bad_ground="#47281d", changed="#f0e442", extinction="#dd94bd",
    second="#ff7ac2",
    series=("#56b4e9", "#f0a830", "#2fc79a", "#dd94bd", "#3d8fd1", "#ff8a5c", "#a79df0", "#a0abba"),
)
# fmt: on

line_scale = 1.0
"""What the widths of lines are multiplied by. Presentation mode raises it."""
colours = LIGHT
"""The current theme. Read it as `theme.colours` when painting, since it is replaced."""


def tint(colour: str, strength: float) -> QColor:
    """Mix a colour with the surface's. The mix is opaque, since opaque pens draw much faster."""
    ground, ink = QColor(colours.surface), QColor(colour)
    return QColor(
        round(ground.red() + strength * (ink.red() - ground.red())),
        round(ground.green() + strength * (ink.green() - ground.green())),
        round(ground.blue() + strength * (ink.blue() - ground.blue())),
    )


def monospace(scale: float = 1.0) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() * scale)
    return font


@cache
def _outlines() -> dict[str, str]:
    return tomllib.loads((resources.FOLDER / "icons.toml").read_text("utf-8"))


def icon(name: str, colour: str | None = None) -> QIcon:
    """Return an icon from resources/icons.toml, in the text colour unless another is given."""
    return _icon(name, colour or colours.text, colours.faint)


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    result = QIcon()
    for mode, stroke in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        drawing = (
            f'<svg viewBox="0 0 24 24"><path d="{_outlines()[name]}" fill="none" stroke="{stroke}" '
            'stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/></svg>'
        )
        pixmap = QPixmap(72, 72)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            QSvgRenderer(QByteArray(drawing.encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result
