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
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.pane import PaneButtons

_AXIS_CELLS = {"top": (0, 1), "left": (1, 0), "bottom": (2, 1)}


def pen(colour: str | QColor, width: float = 1, dashed: bool = False) -> QPen:
    result = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    result.setCosmetic(True)
    return result


def _unbreakable(text: str) -> str:
    """Rich text that stays on one line. Qt's `nowrap` still breaks a line after a hyphen."""
    return html.escape(text).replace("-", "-\N{WORD JOINER}")


class _Axis(pg.AxisItem):  # type: ignore[misc]
    least_step = 0.0

    def setVisible(self, visible: bool) -> None:
        """Only pyqtgraph's `hide` gives the axis's room back."""
        (self.show if visible else self.hide)()

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        """Choose round steps whose labels do not overlap, as pyqtgraph's own labels may."""
        if low == high or size <= 0:
            return super().tickSpacing(low, high, size)
        line = QFontMetrics(QApplication.font()).height()
        pixels = max(line * (1.1 if self.orientation == "left" else 2.6), size / 9)
        least = max(self.least_step, abs(high - low) * pixels / size)
        return [(round_up(least), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        return [tick_label(value, spacing) for value in values]


class Plot(QWidget):
    """Add pyqtgraph items to `view`. The wheel zooms, a drag pans.

    pyqtgraph's own PlotWidget builds a hidden menu of some 70 widgets, slow to make and to restyle.
    """

    def __init__(self, title: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.title = title
        self._labels = {"bottom": x_label, "left": y_label}
        self._legend: list[tuple[str, str, bool]] = []
        self._header = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._header.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._header.setIndent(4)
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

    def set_legend(self, entries: Iterable[tuple[str, str | QColor, bool]]) -> None:
        """Each entry is a curve's name, its colour, and whether it is dashed."""
        legend = [(name, QColor(colour).name(), dashed) for name, colour, dashed in entries]
        if legend != self._legend:
            self._legend = legend
            self._write_header()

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
            axis.setLabel(html.escape(self._labels.get(side, "")) or None, color=colours.muted)
            axis.label.setFont(font)
        self._write_header()

    def _write_header(self) -> None:
        keys = [
            f"<span style='white-space:nowrap'><b style='color:{colour}'>"
            f"{'╍╍' if dashed else '━'}</b>&nbsp;{_unbreakable(name)}</span>"
            for name, colour, dashed in self._legend
        ]
        self._header.setText(
            f"<b>{html.escape(self.title)}</b> &nbsp; "
            f"<span style='color:{theme.colours.muted}'>{' &nbsp;'.join(keys)}</span>"
        )
