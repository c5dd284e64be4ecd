"""A themed pyqtgraph plot with a title and a legend."""

import html
from collections.abc import Iterable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics, QPen
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy, QWidget

from engine.charts.ticks import round_up, tick_label
from muga_gui.style import theme
from muga_gui.widgets.glossary import explanations
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.pane import PaneButtons

_AXIS_CELLS = {"top": (0, 1), "left": (1, 0), "bottom": (2, 1)}
_SYMBOLS = {False: "━", True: "╍╍"}

Entry = tuple[str, str | QColor, bool | str]
"""A curve's name, its colour, and whether it is dashed. A text in third place is its symbol."""


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    result = QPen(QColor(colour), width * theme.line_scale, style)
    result.setCosmetic(True)
    return result


def _unbreakable(text: str) -> str:
    """Rich text that stays on one line. Qt's `nowrap` still breaks a line after a hyphen."""
    return html.escape(text).replace("-", "-\N{WORD JOINER}")


class Legend(QLabel):
    """A title and the names of curves. Its tooltip explains their terms."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True, indent=4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_entries(self, title: str, entries: Iterable[Entry]) -> None:
        keys, names = [], [title]
        for name, colour, style in entries:
            symbol = style if isinstance(style, str) else _SYMBOLS[style]
            names.append(name)
            keys.append(
                f"<span style='white-space:nowrap'><b style='color:{QColor(colour).name()}'>"
                f"{symbol}</b>&nbsp;{_unbreakable(name)}</span>"
            )
        heading = f"<b>{html.escape(title)}</b> &nbsp; " if title else ""
        self.setText(
            f"{heading}<span style='color:{theme.colours.muted}'>{'&nbsp; '.join(keys)}</span>"
        )
        self.setToolTip(explanations(". ".join(names)))


class _Axis(pg.AxisItem):  # type: ignore[misc]
    least_step = 0.0
    is_log = False
    """Whether the plot's heights are logarithms, which the labels must undo."""
    zero_at: float | None = None
    """Where zero stands on a logarithmic axis, if it is on it."""
    needed_width = 0
    """The room for its label and its longest value, as of the last `refresh`."""

    def refresh(self) -> None:
        """Call this after changing the range or the kind of an upright axis."""
        metrics = QFontMetrics(self.style["tickFont"])
        spacing, values = self.tickValues(self.range[0], self.range[1], 1e6)[0]
        texts = self.tickStrings(values, 1, spacing)
        widest = max(map(metrics.horizontalAdvance, texts), default=0)
        self.needed_width = widest + metrics.height() + 12
        self.picture = None
        self.update()

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        if self.label and self.orientation == "left":  # A label that is too long is left out.
            self.label.setOpacity(self.label.boundingRect().width() <= self.height() + 20)

    def tickValues(self, low: float, high: float, size: float) -> Any:
        levels = super().tickValues(low, high, size)
        if not self.is_log or self.zero_at is None:
            return levels
        step, values = levels[0]
        return [(step, [self.zero_at, *(v for v in values if v >= self.zero_at + 0.7 * step)])]

    def setVisible(self, visible: bool) -> None:
        """Only pyqtgraph's `hide` gives the axis's room back."""
        (self.show if visible else self.hide)()

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        """Choose round steps whose labels do not overlap, as pyqtgraph's own labels may."""
        if low == high or size <= 0:
            return super().tickSpacing(low, high, size)
        line = QFontMetrics(QApplication.font()).height()
        pixels = max(line * (1.4 if self.orientation == "left" else 2.6), size / 9)
        least = max(self.least_step, abs(high - low) * pixels / size)
        return [(round_up(least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self.is_log:
            powers = [0 if value == self.zero_at else 10 ** min(value, 308) for value in values]
            return [tick_label(power, power) for power in powers]
        return [tick_label(value, spacing) for value in values]


class Plot(QWidget):
    """Add pyqtgraph items to `view`. The wheel zooms, a drag pans.

    pyqtgraph's own PlotWidget builds a hidden menu of some 70 widgets, slow to make and to restyle.
    """

    def __init__(self, title: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.title = title
        self._labels = {"bottom": x_label, "left": y_label}
        self._legend: list[Entry] = []
        self._header = Legend()
        self.canvas = pg.GraphicsView()
        self.canvas.setAccessibleName(title)
        self.canvas.setMinimumHeight(60)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view = pg.ViewBox(enableMenu=False)
        grid = self.canvas.centralLayout
        grid.setContentsMargins(0, 6, 10, 0)
        grid.setSpacing(0)
        grid.addItem(self.view, 1, 1)
        grid.setRowStretchFactor(1, 1)
        grid.setColumnStretchFactor(1, 1)
        self.axes: dict[str, Any] = {}
        for side in self._labels:
            self.add_axis(side)
        self.buttons = PaneButtons(self, title)
        heading = row((self._header, 1), column(self.buttons, None), spacing=0)
        fill(self, column(heading, (self.canvas, 1), spacing=0))
        Plot.restyle(self)

    def add_axis(self, side: str) -> None:
        """Every plot has "left" and "bottom", and may get a "top"."""
        self.axes[side] = axis = _Axis(side, linkView=self.view, maxTickLength=3)
        axis.enableAutoSIPrefix(False)
        axis.setZValue(0.5)  # the axis lies over an image that fills the view
        self.canvas.centralLayout.addItem(axis, *_AXIS_CELLS[side])

    def set_legend(self, entries: Iterable[Entry]) -> None:
        if (legend := list(entries)) != self._legend:
            self._legend = legend
            self._header.show_entries(self.title, legend)

    def set_label(self, side: str, text: str) -> None:
        self._labels[side] = text
        self.axes[side].setLabel(html.escape(text) or None, color=theme.colours.muted)

    def set_titles(self, title: str, x_label: str = "", y_label: str = "") -> None:
        self.title, self._labels = title, {"bottom": x_label, "left": y_label}
        self.buttons.title = title
        Plot.restyle(self)

    def restyle(self) -> None:
        colours, font = theme.colours, QApplication.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.canvas.setBackground(colours.surface)
        for side, axis in self.axes.items():
            axis.setPen(pen(colours.border))
            axis.setTextPen(pen(colours.muted))
            axis.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=1, tickTextOffset=3)
            axis.label.setFont(font)
            self.set_label(side, self._labels.get(side, ""))
        self._header.show_entries(self.title, self._legend)
