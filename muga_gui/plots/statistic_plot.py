"""One live plot of a run's statistics. `StatisticPlots` arranges several and feeds them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import FloatMatrix, Floats
from muga_gui.plots.curves import line, round_up
from muga_gui.plots.definitions import PlotDefinition, Source
from muga_gui.plots.live_curves import LiveCurves
from muga_gui.plots.plot import Entry, Plot, pen
from muga_gui.session.frame import Frame
from muga_gui.style import theme
from muga_gui.widgets.text import number

_ROUNDING = 1e-12  # A gap below this share of the optimum counts as zero.
_LOG_FROM_RATIO = 1000
_NARROW_DIGITS = 46
_SHORT_NAMES = {"best now": "best", "of genes": "genes", "alleles left": "alleles"}


class Drawing(NamedTuple):
    """What all the plots of a group draw in one frame."""

    tables: dict[Source, FloatMatrix]
    across: str
    """The statistic on the horizontal axis."""
    extinctions: dict[Source, Floats]
    are_many: bool
    """Whether a line for each extinction would hide the curves."""
    cursor: float | None
    until: float
    """Later generations are left out, but still decide the axes. An animation uses this."""


class StatisticPlot(Plot):
    state_changed = Signal()
    """It is emitted when `is_alone` or `is_narrow` may have changed."""
    can_animate = True

    def __init__(self, definition: PlotDefinition, twin: Callable[[], QWidget]) -> None:
        super().__init__(definition.title, y_label=definition.y_label)
        self.definition = definition
        self.curves: dict[tuple[Source, str], tuple[str | QColor, bool]] = {}
        """The colour of each source's statistic, and whether it is bold."""
        self.references: dict[str, float] = {}
        self.legend: list[Entry] = []
        self.theory: Callable[[Floats], Floats] | None = None
        """What is expected at each generation, drawn over the measurement."""
        self.theory_column = ""
        self.marked: list[float] = []
        self.twin = twin
        self._is_exported_alone = self._was_narrow = False
        self._lines: list[Any] = []
        self._left = ""
        self._range = (0.0, 0.0)
        self._optimum, self._sign, self._is_error = 0.0, 1.0, False
        self.axes["bottom"].least_step = 1
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(xMin=0, minXRange=4)
        self._drawing = LiveCurves()
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.hide()
        for item in (self._drawing, self.cursor_line):
            self.view.addItem(item, ignoreBounds=True)
        # To keep the heading short, only the context menu and the group's bar offer a GIF.
        self.buttons.hide_gif_button()
        self.buttons.filling_changed.connect(self.state_changed)
        self.restyle()

    @property
    def is_alone(self) -> bool:
        """Whether it is seen without its neighbours, and so cannot share their axis and key."""
        return self._is_exported_alone or self.buttons.is_filling

    @property
    def is_narrow(self) -> bool:
        """Whether its legend must be short, or it would crowd out the curves."""
        return self.width() < _NARROW_DIGITS * self.fontMetrics().horizontalAdvance("0")

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.is_narrow != self._was_narrow:
            self._was_narrow = self.is_narrow
            self.state_changed.emit()

    def pose(self, exported: QWidget | None) -> None:
        self._is_exported_alone, self._drawing.is_smooth = exported is self, exported is not None
        self.state_changed.emit()

    def restyle(self) -> None:
        super().restyle()
        line_height = self.fontMetrics().height()
        self.canvas.setMinimumHeight(2 * line_height)
        self.canvas.centralLayout.setContentsMargins(0, 6, line_height, 2)
        # The labels at the two ends may stand out a little.
        self.axes["bottom"].setStyle(hideOverlappingLabels=line_height)

    def label_across(self, name: str) -> None:
        """Number the horizontal axis and name it. With no name, it has only its ticks."""
        self.set_label("bottom", name)
        self.axes["bottom"].setStyle(showValues=bool(name))
        self.axes["bottom"].setHeight(2 * self.fontMetrics().height() + 2 if name else 3)

    def build(self, sources: Iterable[Source], frame: Frame, many_extinctions: bool) -> None:
        colours, problem, kind = theme.colours, frame.setup.problem, self.definition.kind
        self._optimum, self._sign = frame.snapshot.optimum or 0.0, problem.sign
        if kind == "fitness":
            self._left = "higher is better" if problem.sign > 0 else "lower is better"
            self.set_label("left", "log scale" if problem.spans_decades else self._left)
        self._range, self._is_error = (0.0, 0.0), kind == "fitness" and problem.spans_decades
        self._choose_curves(sources, frame, many_extinctions)
        self.references = {}
        if kind == "fitness" and not self._is_error:
            optimum = frame.snapshot.optimum
            self.references = ({} if optimum is None else {"optimum": optimum}) | problem.references
        for item in self._lines:
            self.view.removeItem(item)
        self._lines = []
        inks = iter((colours.muted, *colours.series[5:]) * len(self.references))
        for name, value in self.references.items():
            ink = colours.good if name == "optimum" else next(inks)
            self._lines.append(pg.InfiniteLine(value, angle=0, pen=pen(ink, dashed=True)))
            self.view.addItem(self._lines[-1], ignoreBounds=True)
            self._lines[-1].setZValue(-1)  # A curve that has reached the line stays in sight.
            shown = "" if self.is_narrow else f" {number(value)}"
            self.legend.append((f"{name[:1].lower()}{name[1:]}{shown}", ink, True))
        if self.theory:
            self.legend.append(("theory", colours.text, True))
        self.cursor_line.setPen(pen(colours.text))

    def _choose_curves(self, sources: Iterable[Source], frame: Frame, are_many: bool) -> None:
        """Colours tell runs apart, and the group's key names them. The legend names statistics."""
        colours, labels = theme.colours, self.definition.columns
        names = [name for name in labels if name != "peaks_found" or frame.setup.problem.peaks]
        if self.theory:
            names = [self.theory_column]
        elif self._is_error:
            names = ["best_ever", "best"]  # One undefined formula makes the mean infinite.
        elif are_many and self.definition.kind == "fitness":
            names = ["best_ever", "best"]  # The others zigzag, which would hide the progress.
        elif are_many and self.definition.kind == "share":
            names = names[:1]
        names = names[: 2 if frame.compared else 3]

        def inks(colour: str) -> tuple[str | QColor, ...]:
            return colour, theme.tint(colour, 0.45 if are_many else 0.6), colours.text

        self.curves = {
            (source, name): (inks(source.colour)[rank], rank == 0 and source.full)
            for source in sources
            for rank, name in enumerate(names if source.full else names[:1])
            if name in source.columns
        }
        keys = inks(colours.muted if frame.compared else frame.run.colour)
        if self.is_narrow and "best_ever" not in names:
            labels = {name: _SHORT_NAMES.get(text, text) for name, text in labels.items()}
        is_named = len(labels) > 1
        self.legend = [(labels[n], keys[rank], False) for rank, n in enumerate(names) if is_named]

    def values(self, source: Source, name: str, table: FloatMatrix) -> Floats:
        """Return what a curve measures, before any logarithm."""
        values: Floats = table[source.columns.index(name)]
        if self.definition.kind != "gap":
            return values
        gaps = self._sign * (self._optimum - values)
        return np.where(gaps <= _ROUNDING * abs(self._optimum), 0.0, gaps)

    def draw(self, drawing: Drawing) -> None:
        tables = drawing.tables
        heights = self._scaled([self.values(s, name, tables[s]) for s, name in self.curves])
        self._drawing.clear()
        self._mark_extinctions(drawing)
        curves = zip(self.curves.items(), heights, strict=True)
        for ((source, _), (ink, bold)), y in sorted(curves, key=lambda curve: curve[0][1][1]):
            generations = tables[source][0]
            end = generations.searchsorted(drawing.until, "right")
            # An edit at generation 0 adds a row, but there is still no line.
            start = end - 1 if end and generations[end - 1] == 0 else 0
            x = line(tables[source], drawing.across)
            is_dense = drawing.are_many and self.definition.kind == "share"
            self._drawing.add(x[start:end], y[start:end], ink, bold and not is_dense)
        if self.theory:
            first, last = self.view.viewRange()[0]
            generations = np.unique(np.linspace(first, last, 200).round())
            expected = self.theory(generations)
            self._drawing.add(generations, expected, theme.colours.text, dashed=True)
        self.cursor_line.setVisible(drawing.cursor is not None)
        if drawing.cursor is not None:
            self.cursor_line.setValue(drawing.cursor)

    def _mark_extinctions(self, drawing: Drawing) -> None:
        """A few get a line each. Many, or those of two runs, get a row of ticks on the axis."""
        self.marked, colour = [], theme.colours.extinction
        for lane, (source, places) in enumerate(drawing.extinctions.items()):
            self.marked += places.tolist()
            if source.label or drawing.are_many:
                self._drawing.mark(places, source.colour if source.label else colour, lane)
            else:
                self._drawing.mark(places, theme.tint(colour, 0.6))

    def _scaled(self, values: list[Floats]) -> list[Floats]:
        """Fit the vertical axis to the curves, and return their heights on it."""
        kind, axis = self.definition.kind, self.axes["left"]
        known = _finite(values)
        spans_decades = len(known) > 0 and 0 < _LOG_FROM_RATIO * known.min() < known.max()
        is_log = self._is_error or kind == "gap" or (kind == "own" and bool(spans_decades))
        if is_log != axis.is_log:
            self._range = 0.0, 0.0
            self.set_label("left", "log scale" * is_log or self._left)
        axis.is_log, axis.least_step = is_log, int(is_log or kind == "count")
        if is_log:
            return self._on_log_axis(values, known)
        if kind == "fitness":
            kept = values if self.theory else self._without_outliers(values)
            known = _finite([np.array(list(self.references.values()), float), *kept])
        if len(known) and kind in ("share", "count"):
            self._fit(0.0, round_up(known.max()) if known.max() > 0 else 1.0, 0.05)
        elif len(known):
            self._fit(float(known.min()), float(known.max()), 0.08)
        return values

    def _on_log_axis(self, values: list[Floats], known: Floats) -> list[Floats]:
        """Zero has no logarithm, so it stands a step below the least other value."""
        axis, powers = self.axes["left"], np.log10(known[known > 0])
        low, high = (np.floor(powers.min()), np.ceil(powers.max())) if len(powers) else (0, 0)
        zero_at = float(low - 1 - (high - low) // 8) if (known == 0).any() else None
        if zero_at != axis.zero_at:
            axis.zero_at, self._range = zero_at, (0.0, 0.0)
        low = low if zero_at is None else zero_at
        self._fit(low, max(high, low + 1), 0.06)
        with np.errstate(divide="ignore"):
            return [np.maximum(np.log10(each), low) for each in values]

    def _fit(self, low: float, high: float, margin: float) -> None:
        """Move the vertical axis only when the curves leave it or shrink to half of it."""
        spread = (
            max(high - low, abs(high) * 1e-6, 1e-300) if high > low else max(1.0, abs(high) / 10)
        )
        shown_low, shown_high = self._range
        if low < shown_low or high > shown_high or not 0 < shown_high - shown_low <= 2 * spread:
            self._range = low - margin * spread, high + margin * spread
            self.view.setYRange(*self._range, padding=0)
            self.axes["left"].refresh()

    def _without_outliers(self, values: list[Floats]) -> list[Floats]:
        """A mean of penalised rows, at the start or after an extinction, would flatten all else.

        So a mean's extreme tenths do not count, nor its values below zero while the best is above.
        """
        kept, best = [], values[0]
        for (_, name), curve in zip(self.curves, values, strict=True):
            if name == "mean":
                usual = np.sort(curve[curve >= 0] if (best > 0).all() else curve)
                tenth = len(usual) // 10
                kept.append(usual[tenth : len(usual) - tenth])
            else:
                kept.append(curve)
        return kept


def _finite(values: list[Floats]) -> Floats:
    joined = np.concatenate([np.empty(0), *values])
    return np.asarray(joined[np.isfinite(joined)])
