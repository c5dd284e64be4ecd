"""Live plots of a run's statistics, with its compared run and its other branches."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal, Slot
from PySide6.QtGui import QColor, QCursor, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QToolTip, QWidget

from engine.compiler.structs import FloatMatrix, Floats
from engine.simulation.statistics import COLUMNS
from muga_gui.plots.curves import line, round_up, row_near, visible
from muga_gui.plots.live_curves import LiveCurves
from muga_gui.plots.plot import Plot, pen
from muga_gui.session.frame import Frame, Statistics
from muga_gui.style import theme
from muga_gui.widgets.text import number, statistic_name

_BUCKETS = 250
_MAX_MARKS = 60
_TWO_COLUMNS_DIGITS = 45  # the least width for two columns of plots, in digits


@dataclass(frozen=True)
class PlotDefinition:
    title: str
    columns: dict[str, str]
    """Statistics and their labels. The first is drawn strongest."""
    from_zero: bool = True
    counts: bool = False
    """Whether its values are whole numbers, so that its ticks should be too."""


CHARTS = {
    "fitness": PlotDefinition(
        "Fitness", {"best": "best now", "mean": "mean", "best_ever": "best ever"}, from_zero=False
    ),
    "diversity": PlotDefinition(
        "Diversity", {"genetic_diversity": "genetic", "different_alleles": "alleles"}
    ),
    "population": PlotDefinition(
        "Size", {"individuals": "individuals", "support": "support"}, counts=True
    ),
    "evaluations": PlotDefinition("Evaluations", {"evaluations": "evaluations"}, counts=True),
    "optima": PlotDefinition(
        "Optima held", {"optima_found": "genotypes", "peaks_found": "peaks"}, counts=True
    ),
}


class Source(NamedTuple):
    """A run or a branch that has curves."""

    label: str
    colour: str
    full: bool
    """Whether it shows every statistic of a plot, or only the first."""


def sources_of(frame: Frame) -> dict[Source, Statistics]:
    colours = theme.colours
    found = {
        Source(view.label if frame.compared else "", colours.of_kind(view.kind), True): view.history
        for view in frame.views
    }
    for place, (name, history) in enumerate(frame.other_branches.items()):
        found[Source(name, colours.series[2 + place % (len(colours.series) - 2)], False)] = history
    return found


class StatisticPlot(Plot):
    def __init__(self, definition: PlotDefinition, x_label: str) -> None:
        super().__init__(definition.title, x_label)
        self.definition = definition
        self.curves: dict[tuple[Source, str], tuple[str | QColor, bool]] = {}
        """The colour of each source's statistic, and whether it is bold."""
        self.references: dict[str, float] = {}
        self.legend: list[tuple[str, Any, bool]] = []
        self._lines: list[Any] = []
        self._range = (0.0, 0.0)
        self.axes["bottom"].least_step = 1
        self.axes["left"].least_step = int(definition.counts)
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(xMin=0, minXRange=4)
        self.theory: Callable[[Floats], Floats] | None = None
        """What is expected at each generation, drawn over the measurement."""
        self.theory_column = ""
        self.marked: list[float] = []
        self._drawing = LiveCurves()
        self.cursor_line = pg.InfiniteLine()
        for item in (self._drawing, self.cursor_line):
            self.view.addItem(item, ignoreBounds=True)
        self.restyle()

    def restyle(self) -> None:
        super().restyle()
        self.canvas.setMinimumHeight(4 * self.fontMetrics().height())

    def build(self, sources: Iterable[Source], frame: Frame) -> None:
        colours, problem = theme.colours, frame.setup.problem
        for item in self._lines:
            self.view.removeItem(item)
        self.curves, self._lines, self._range, legend = {}, [], (0.0, 0.0), []
        columns = [
            name for name in self.definition.columns if name != "peaks_found" or problem.peaks
        ]
        if self.theory:
            columns = [self.theory_column]
        for source in sources:
            shown = columns[: 2 if source.label else 3] if source.full else columns[:1]
            for rank, name in enumerate(shown):
                ink = (QColor(source.colour), theme.tint(source.colour, 0.6), colours.text)[rank]
                self.curves[source, name] = ink, rank == 0 and source.full
                own = self.definition.columns[name] if len(columns) > 1 or self.theory else ""
                text = f"{source.label} {own}".strip()
                if text and (source.full or not self.definition.from_zero):
                    legend.append((text, ink, False))
        self.references = {}
        if not self.definition.from_zero:
            optimum = frame.snapshot.optimum
            known = {} if optimum is None else {"optimum": optimum}
            self.references = known | problem.references
        inks = iter((colours.muted, *colours.series[5:]) * len(self.references))
        for name, value in self.references.items():
            ink = colours.good if name == "optimum" else next(inks)
            self._lines.append(pg.InfiniteLine(value, angle=0, pen=pen(ink, dashed=True)))
            self.view.addItem(self._lines[-1], ignoreBounds=True)
            legend.append((f"{name[:1].lower()}{name[1:]} {number(value)}", ink, True))
        if self.theory:
            legend.append(("theory", colours.text, True))
        self.cursor_line.setPen(pen(colours.text))
        self.legend = legend
        self.set_legend(legend)

    def draw(self, tables: dict[Source, FloatMatrix], extinctions: Any, cursor: int | None) -> None:
        values = [np.array(list(self.references.values()), float)]
        values += [line(tables[source], name) for source, name in self.curves]
        self._fit(values)
        self._drawing.clear()
        self.marked, faint = extinctions.tolist(), theme.tint(theme.colours.extinction, 0.6)
        if self.marked:  # the marks are one zigzag, whose turns lie outside the view
            low, high = self._range
            ends = np.resize(
                [2 * low - high, 2 * high - low, 2 * high - low, 2 * low - high],
                2 * len(extinctions),
            )
            self._drawing.add(np.repeat(extinctions, 2), ends, faint)
        for (source, name), style in sorted(self.curves.items(), key=lambda curve: curve[1][1]):
            table = tables[source]
            if table.size and table[0, -1] == 0:  # an edit adds a row, but there is still no line
                table = table[:, -1:]
            self._drawing.add(table[0], line(table, name), *style)
        if self.theory:
            first, last = self.view.viewRange()[0]
            generations = np.unique(np.linspace(first, last, 200).round())
            self._drawing.add(
                generations, self.theory(generations), theme.colours.text, dashed=True
            )
        self.cursor_line.setVisible(cursor is not None)
        if cursor is not None:
            self.cursor_line.setValue(cursor)

    def _fit(self, values: list[Any]) -> None:
        """Move the vertical axis only when the curves leave it or shrink to half of it."""
        whole = self.definition.from_zero or self.theory
        joined = np.concatenate(values if whole else self._without_outliers(values))
        joined = joined[np.isfinite(joined)]
        if not len(joined):
            return
        low, high = float(joined.min()), float(joined.max())
        if self.definition.from_zero:
            low, high = 0.0, round_up(high) if high > 0 else 1.0
        spread = (
            max(high - low, abs(high) * 1e-6, 1e-300) if high > low else max(1.0, abs(high) / 10)
        )
        shown_low, shown_high = self._range
        if low < shown_low or high > shown_high or shown_high - shown_low > 2 * spread:
            margin = spread * (0.04 if self.definition.from_zero else 0.08)
            self._range = low - margin, high + margin
            self.view.setYRange(*self._range, padding=0)

    def _without_outliers(self, values: list[Any]) -> list[Any]:
        """A mean of penalised rows, at the start or after an extinction, would flatten all else.

        So a mean's extreme tenths do not count, nor its values below zero while the best is above.
        """
        kept, best = [values[0]], values[1]
        for (_, name), curve in zip(self.curves, values[1:], strict=True):
            if name == "mean":
                usual = np.sort(curve[curve >= 0] if (best > 0).all() else curve)
                tenth = len(usual) // 10
                kept.append(usual[tenth : len(usual) - tenth])
            else:
                kept.append(curve)
        return kept


class StatisticPlots(QWidget):
    """These plots share their generation axis. It follows the run until the user zooms."""

    generation_clicked = Signal(object)

    def __init__(self, names: Iterable[str] = tuple(CHARTS)) -> None:
        super().__init__()
        listed = list(names)
        columns = 2 if len(listed) > 3 else 1
        self.plots = {
            name: StatisticPlot(CHARTS[name], "generation" if name in listed[-columns:] else "")
            for name in listed
        }
        self._right_column = list(self.plots.values())[2::2] if columns == 2 else []
        self._fewer = False
        self.frame: Frame | None = None
        self.least_span = 20
        """The generations that the axis shows even before they have been run."""
        self._built: object = None
        self._zoom: tuple[float, float] | None = None
        self._span = (0.0, 0.0)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for place, plot in enumerate(self.plots.values()):
            line_number, side = divmod(place - 1, columns)
            grid.addWidget(plot, *((line_number + 1, side) if place else (0, 0, 1, columns)))
            grid.setRowStretch(line_number + 1, 3 if place else 4)
            plot.view.sigRangeChangedManually.connect(self._zoomed)
            plot.canvas.scene().sigMouseClicked.connect(self._clicked)
            plot.canvas.scene().sigMouseMoved.connect(self._hovered)

    def show_frame(self, frame: Frame) -> None:
        if self.frame and self.frame.run_number != frame.run_number:
            self._zoom = None
        self.frame, sources = frame, sources_of(frame)
        problem = frame.setup.problem, frame.snapshot.optimum
        outline = tuple(sources), problem, frame.run_number, theme.colours
        if outline != self._built:
            self._built = outline
            for plot in self.plots.values():
                plot.build(sources, frame)
        last = max(table[0, -1] for history in sources.values() for table in history if table.size)
        span = self._zoom or (0.0, round_up(max(self.least_span, last, frame.end)))
        if span != self._span:
            self._span = span
            for plot in self.plots.values():
                plot.view.setXRange(*span, padding=0)
        tables = {source: visible(history, *span, _BUCKETS) for source, history in sources.items()}
        own = next(iter(tables.values()))
        struck = own[0, 1:][np.diff(line(own, "extinctions")) > 0]
        cursor = frame.generation if frame.generation < frame.end else None
        for place, plot in enumerate(self.plots.values()):
            # Too many marks would hide the curves. Zooming in brings them back.
            plot.draw(tables, struck if len(struck) <= _MAX_MARKS else struck[:0], cursor)
            if place == 0:
                key = [("extinction", theme.colours.extinction, False)]
                plot.set_legend(plot.legend + key * (0 < len(struck) <= _MAX_MARKS))

    def show_fewer(self, fewer: bool) -> None:
        self._fewer = fewer
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Leave out the right-hand column where large text would leave its curves no room."""
        digit = self.fontMetrics().horizontalAdvance("0")
        narrow = self._fewer or self.width() < _TWO_COLUMNS_DIGITS * digit
        for plot in self._right_column:
            plot.setHidden(narrow)
        self._grid.setColumnStretch(0, int(narrow))

    def reset_zoom(self) -> None:
        self._zoom = None
        self._redraw()

    def restyle(self) -> None:
        self._fit_columns()
        self._redraw()

    def _redraw(self) -> None:
        if self.frame:
            self.show_frame(self.frame)

    def read_out(self, plot: StatisticPlot, generation: float) -> str:
        """The values of a plot's curves near a generation, as rich text."""
        assert self.frame
        rows = {s: row_near(rows, generation) for s, rows in sources_of(self.frame).items()}
        own = next(iter(rows.values()))
        lines = [f"<b>generation {number(generation if own is None else own[0])}</b>"]
        for source, name in plot.curves:
            if (row := rows.get(source)) is not None:
                label = html.escape(f"{source.label} {statistic_name(name)}")
                key = f"<b style='color:{source.colour}'>━</b>"
                lines.append(f"<nobr>{key} {label}: {number(row[COLUMNS.index(name)])}</nobr>")
        return "<br>".join(lines)

    def _under_mouse(self, position: QPointF) -> tuple[StatisticPlot, float] | None:
        for plot in self.plots.values():
            inside = plot.view.sceneBoundingRect().contains(position)
            if inside and plot.canvas.scene() is self.sender() and self.frame:
                return plot, plot.view.mapSceneToView(position).x()
        return None

    @Slot(object)
    def _zoomed(self, _axes: object) -> None:
        view: Any = self.sender()
        low, high = view.viewRange()[0]
        self._zoom = low, high
        self._redraw()

    @Slot(object)
    def _clicked(self, event: Any) -> None:
        found = self._under_mouse(event.scenePos())
        if event.double():
            self.reset_zoom()
        elif found and event.button() == Qt.MouseButton.LeftButton:
            self.generation_clicked.emit(round(found[1]))

    @Slot(object)
    def _hovered(self, position: QPointF) -> None:
        if found := self._under_mouse(position):
            QToolTip.showText(QCursor.pos(), self.read_out(*found), found[0].canvas)
        else:
            QToolTip.hideText()
