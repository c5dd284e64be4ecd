"""The key figures and the charts of many trials."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from muga_gui.plots.figure_view import FigureView
from muga_gui.style import theme
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.text import tooltip
from muga_gui.workspaces.bench.cloud_plot import CloudPlot
from muga_gui.workspaces.bench.jobs import Tallied

_MOST_FIGURES = 6
_CELLS = 6  # One, two or three plots can share this many columns evenly.


class ManyTrials(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tallied = Tallied()
        self.plots: dict[str, FigureView] = {}
        """The plots that are on show."""
        self.caption: Callable[[], str] = str
        """It says where a saved plot comes from."""
        self._views: dict[str, FigureView] = {}
        self._cloud: CloudPlot | None = None
        self._key = _tile()
        self._key.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.tiles = [_tile() for _ in range(_MOST_FIGURES)]
        self._sheet = QWidget()
        self._grid = QGridLayout(self._sheet)
        self._grid.setContentsMargins(0, 0, 0, 0)
        figures = row(self._key, *((tile, 1) for tile in self.tiles), margin=4, spacing=10)
        fill(self, column(figures, (self._sheet, 1)))

    def show_tallied(self, tallied: Tallied) -> None:
        self.tallied = tallied
        self._show_key_figures()
        plots: dict[str, FigureView] = {}
        for key, figure in tallied.figures.items():
            if key not in self._views:
                self._views[key] = FigureView()
            plots[key] = view = self._views[key]
            view.show_figure(figure)
        if clouds := [each.cloud for each in tallied.measured if each.cloud]:
            plots["cloud"] = self._cloud = self._cloud or CloudPlot()
            self._cloud.show_clouds(clouds)
        for view in plots.values():
            view.setToolTip(tooltip(view.figure.caption))
            view.buttons.caption = self.caption
        if list(plots) != list(self.plots):
            self._arrange(plots)

    def restyle(self) -> None:
        self._show_key_figures()

    def _show_key_figures(self) -> None:
        measured, names = self.tallied.measured, self.tallied.names
        figures = {key: figure for each in measured for key, figure in each.figures.items()}
        for tile in self.tiles[len(figures) :]:
            tile.hide()
        for tile, (key, figure) in zip(self.tiles, figures.items(), strict=False):
            values = [each.figures[key].text if key in each.figures else "–" for each in measured]
            tile.setText(self._lines(figure.label, values))
            tile.setToolTip(tooltip(figure.help))
            tile.setAccessibleName(f"{figure.label}: {', '.join(values)}")
            tile.show()
        self._key.setText(self._lines("Operator", names[: len(measured)]))
        self._key.setVisible(len(names) > 1)

    def _lines(self, caption: str, values: Sequence[str]) -> str:
        colours, alone = theme.colours, len(self.tallied.names) == 1
        lines = (
            f"<div style='white-space:nowrap; font-weight:600; color:{colours.series[side]};"
            f"{'font-size:x-large' if alone else ''}'>{html.escape(value[:32])}</div>"
            for side, value in enumerate(values)
        )
        return f"{''.join(lines)}<div style='color:{colours.muted}'>{html.escape(caption)}</div>"

    def _arrange(self, plots: dict[str, FigureView]) -> None:
        for plot in self.plots.values():
            self._grid.removeWidget(plot)
            plot.hide()
        self.plots = plots
        # Two plots stand side by side, and more take two lines. The landscape gets both lines.
        charts = [plot for plot in plots.values() if plot is not self._cloud]
        upper = len(charts) if len(charts) <= 2 else len(charts) // 2
        for line, members in enumerate((charts[:upper], charts[upper:])):
            self._grid.setRowStretch(line, int(bool(members)))
            for place, plot in enumerate(members):
                span = _CELLS // len(members)
                self._grid.addWidget(plot, line, place * span, 1, span)
        if "cloud" in plots:
            self._grid.addWidget(plots["cloud"], 0, _CELLS, 2, 1)
        for cell in range(_CELLS):
            self._grid.setColumnStretch(cell, 1)
        self._grid.setColumnStretch(_CELLS, 4 * ("cloud" in plots))
        for plot in plots.values():
            plot.show()


def _tile() -> QLabel:
    tile = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
    tile.setAlignment(Qt.AlignmentFlag.AlignTop)
    tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    tile.hide()
    return tile
