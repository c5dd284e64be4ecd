"""Takeover, allele frequencies, a schema's share and the operators' results, by generation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Slot
from PySide6.QtGui import QColor, QCursor, QHideEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QToolTip, QWidget

from engine.core.encodings.bits import Bits
from engine.core.encodings.reals import Reals
from engine.core.errors import InputError
from engine.core.structs import FloatMatrix, Ints
from engine.simulation.branches import Past
from engine.simulation.debugging.births import Progress
from engine.simulation.debugging.over_time import (
    MAKERS,
    OUTCOMES,
    Outcomes,
    Survey,
    Takeover,
    outcomes,
    survey,
)
from engine.simulation.schema import SYNTAX, TO
from muga_gui import theme
from muga_gui.frame import Frame
from muga_gui.session import Session
from muga_gui.widgets.fields import Choice
from muga_gui.widgets.layout import Button, card, column, fill, label, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.plot import Plot, pen
from muga_gui.widgets.text import counted, number, tooltip
from muga_gui.workspaces.debug.inquiry import Inquiry

_ALLELES = {
    "bits": ("Allele frequency", "all 0", "all 1"),
    "reals": ("Mean gene", "lower bound", "upper bound"),
    "permutation": ("Share of the commonest gene", "none", "all"),
}
_WHILE_RUNNING, _WHILE_PAUSED = 1000, 120  # milliseconds before sampling again


@dataclass(frozen=True, eq=False)
class Findings:
    survey: Survey
    takeover: Takeover
    alleles: FloatMatrix


def _example_schema(found: Survey) -> str:
    """The first genes of the latest best row, or for reals the range around its first."""
    rows, encoding = found.populations[-1], found.encoding
    genes = encoding.split(encoding.text(rows.genes[rows.score.argmax()]))
    start, gap = (genes[:4], "") if isinstance(encoding, Bits) else (genes[:2], " ")
    if isinstance(encoding, Reals):
        reach = (encoding.upper[0] - encoding.lower[0]) / 20
        digits = 1 - math.floor(math.log10(reach))
        ends = (round(float(genes[0]) + side * reach, digits) for side in (-1, 1))
        start = [TO.join(f"{end:.15g}" for end in ends)]
    return gap.join(start + ["*"] * min(4, len(genes) - len(start)))


class TimePlot(Plot):
    def __init__(self, title: str, y_label: str) -> None:
        super().__init__(title, "generation", y_label)
        self.drawn: list[Any] = []
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(100)
        self.view.addItem(self.cursor_line, ignoreBounds=True)
        self.view.disableAutoRange()
        self.view.setMouseEnabled(x=True, y=False)
        self.view.setLimits(xMin=0, minXRange=2)

    def draw(self, items: Sequence[Any], top: float) -> None:
        for item in self.drawn:
            self.view.removeItem(item)
        self.drawn = list(items)
        for item in items:
            self.view.addItem(item, ignoreBounds=True)
        self.view.setYRange(0, top, padding=0)
        self.cursor_line.setPen(pen(theme.colours.text))

    def stack(self, generations: Ints, lines: FloatMatrix, inks: Sequence[str | QColor]) -> None:
        tops = lines.cumsum(axis=0)
        bands = [
            pg.PlotCurveItem(generations, top, fillLevel=0, brush=QColor(ink), pen=pen(ink))
            for top, ink in zip(tops, inks, strict=False)
        ]
        self.draw(bands[::-1], max(1.0, float(tops.max(initial=0))))


class OverTimePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.findings: Findings | None = None
        self.outcomes: Outcomes | None = None
        self._zoom: tuple[int, int] | None = None
        self._sampled: object = None
        self._run_number, self._suggested = 0, ""
        self.inquiry = Inquiry(session)
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._sample)
        self.plots = {
            "takeover": TimePlot("Takeover", "copies"),
            "alleles": TimePlot("Allele frequency", "position"),
            "schema": TimePlot("Schema", "share"),
            "outcomes": TimePlot("Children", "share"),
        }
        self.schema = QLineEdit(placeholderText="1111****")
        self.schema.setAccessibleName("Schema")
        self.schema.setToolTip(SYNTAX)
        self.schema.textChanged.connect(self._draw_schema)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        tip = "Children are compared with the better of their parents"
        self.maker = Choice(dict.fromkeys(MAKERS, ""), "Children made by", tip)
        self.maker.currentIndexChanged.connect(self._draw_outcomes)
        self.status = LiveLabel("Samples", muted=True)
        self.inquiry.stopped.connect(self.status.set_text)
        self._lay_out()

    def _lay_out(self) -> None:
        self.sheet, plots = QWidget(), self.plots
        grid = QGridLayout(self.sheet)
        grid.setContentsMargins(0, 0, 0, 0)
        cells = (
            plots["takeover"],
            plots["alleles"],
            column((plots["schema"], 1), self.error, row(label("Schema"), (self.schema, 1))),
            column((plots["outcomes"], 1), row(label("Made by"), (self.maker, 1))),
        )
        for place, cell in enumerate(cells):
            grid.addWidget(cell, *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
            grid.setRowStretch(place // 2, 5 + place // 2)
        for plot in plots.values():
            plot.view.sigRangeChangedManually.connect(self._zoomed)
            plot.canvas.scene().sigMouseClicked.connect(self._clicked)
        plots["takeover"].canvas.scene().sigMouseMoved.connect(self._hovered)
        whole = Button("Whole run", self.reset_zoom, "Undo the zoom", "search")
        self.tools = row((self.status, 1), self.inquiry, whole)
        fill(self, card((self.sheet, 1), self.tools, spacing=8))

    def show_frame(self, frame: Frame) -> None:
        if frame.run_number != self._run_number:
            self._run_number, self._zoom, self.findings, self.outcomes = (
                frame.run_number,
                None,
                None,
                None,
            )
            self.inquiry.cancel()
            self.restyle()
        for plot in self.plots.values():
            plot.cursor_line.setVisible(frame.generation < frame.end)
            if frame.generation < frame.end:
                plot.cursor_line.setValue(frame.generation)
        if self._question(frame) != self._sampled and not self._due.isActive():
            self._due.start(_WHILE_RUNNING if frame.running and self.findings else _WHILE_PAUSED)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.inquiry.busy and not event.spontaneous():
            self.inquiry.cancel()
            self._sampled = None

    def reset_zoom(self) -> None:
        self._zoom = self._sampled = None
        self._show_span()
        self._due.start(0)

    def restyle(self) -> None:
        self._draw_populations()
        self._draw_schema()
        self._draw_outcomes()

    def _question(self, frame: Frame) -> object:
        return frame.run_number, frame.branch, frame.edits, self._span(frame)

    def _span(self, frame: Frame) -> tuple[int, int]:
        first, last = self._zoom or (0, frame.end)
        return min(first, frame.end), min(last, frame.end)

    @Slot()
    def _sample(self) -> None:
        frame = self._session.frame
        if frame is None or not self.isVisible() or self._question(frame) == self._sampled:
            return
        if frame.running and self.inquiry.busy:
            return
        self._sampled, span = self._question(frame), self._span(frame)

        def look(past: Past, progress: Progress) -> Findings:
            found = survey(past, *span, progress=progress)
            return Findings(found, found.takeover(), found.alleles())

        def show(findings: Findings) -> None:
            self.findings = findings
            if not self.schema.isModified() and self.schema.text() in ("", self._suggested):
                self._suggested = _example_schema(findings.survey)
                self.schema.setText(self._suggested)
            self._show_span()
            self._draw_populations()
            self._draw_schema()
            self.inquiry.ask(lambda past, tell: outcomes(past, *span, progress=tell), show_outcomes)

        def show_outcomes(found: Outcomes) -> None:
            self.outcomes = found
            self._draw_outcomes()

        self.inquiry.ask(look, show)

    def _show_span(self) -> None:
        if self.findings:
            generations = self.findings.survey.generations
            span = self._zoom or (0, max(2, generations[-1]))
            for plot in self.plots.values():
                plot.view.setXRange(*span, padding=0)
            self.status.set_text(
                f"{counted(len(generations), 'sample')} of generations {generations[0]:,} to "
                f"{generations[-1]:,}. Scroll to zoom and sample finer; click to go there."
            )

    def _draw_populations(self) -> None:
        takeover, alleles, colours = self.plots["takeover"], self.plots["alleles"], theme.colours
        if self.findings is None:
            takeover.draw([], 1)
            alleles.draw([], 1)
            return
        generations, encoding = self.findings.survey.generations, self.findings.survey.encoding
        lines = self.findings.takeover.copies
        inks = [ink for ink, _ in zip(cycle(colours.series[:7]), lines[1:])]
        takeover.stack(generations, lines, [*inks, colours.zero])
        named = f"the {counted(len(inks), 'commonest genotype')}"
        takeover.set_legend([(named, inks[0], False), ("all others", colours.border, False)])
        ramp = pg.ColorMap([0, 1], [QColor(colours.zero), QColor(colours.one)]).getLookupTable()
        # Samples need not be evenly spread, and the columns of an image are.
        first, last = generations[[0, -1]].tolist()
        even = np.linspace(first, last, min(last - first + 1, 4 * len(generations)))
        nearest = np.interp(even, generations, np.arange(len(generations))).round().astype(int)
        image = pg.ImageItem(self.findings.alleles[nearest], levels=(0, 1), lut=ramp)
        half = max(1, (last - first) / max(1, len(even) - 1)) / 2
        image.setRect(QRectF(first - half, 0, last - first + 2 * half, encoding.length))
        alleles.draw([image], encoding.length)
        title, low, high = _ALLELES[encoding.name]
        alleles.set_titles(title, "generation", "position")
        alleles.set_legend([(low, colours.zero, False), (high, colours.one, False)])

    @Slot()
    def _draw_schema(self) -> None:
        plot, text, curves, flaw = self.plots["schema"], self.schema.text().strip(), [], ""
        if self.findings and text:
            found = self.findings.survey
            try:
                line = pen(theme.colours.accent, 2)
                curves = [pg.PlotCurveItem(found.generations, found.share(text), pen=line)]
            except InputError as error:
                flaw = str(error)
        plot.draw(curves, 1.02)
        plot.set_legend([("observed" if text else "type one below", theme.colours.accent, False)])
        self.error.setText(flaw)
        self.error.setVisible(bool(flaw))

    @Slot()
    def _draw_outcomes(self) -> None:
        plot, colours = self.plots["outcomes"], theme.colours
        counts = (
            self.outcomes.counts[self.maker.currentText()] if self.outcomes else np.zeros((4, 0))
        )
        totals = counts.sum(axis=0)
        if not (self.outcomes and totals.any()):
            plot.draw([], 1)
            plot.set_legend([("none in these samples", colours.faint, False)] * bool(self.outcomes))
            return
        inks = colours.good, colours.series[4], theme.tint(colours.bad, 0.55).name(), colours.border
        bred = totals > 0
        plot.stack(self.outcomes.generations[bred], counts[:, bred] / totals[bred], inks)
        shares = 100 * counts.sum(axis=1) / totals.sum()
        plot.set_legend(
            (f"{name} {share:.{0 if share >= 10 else 1}f}%", ink, False)
            for name, share, ink in zip(OUTCOMES, shares, inks, strict=True)
        )

    def _point(self, position: QPointF) -> QPointF | None:
        for plot in self.plots.values():
            if plot.canvas.scene() is self.sender() and plot.view.sceneBoundingRect().contains(
                position
            ):
                return QPointF(plot.view.mapSceneToView(position))
        return None

    @Slot(object)
    def _zoomed(self, _axes: object) -> None:
        view: Any = self.sender()
        low, high = view.viewRange()[0]
        self._zoom = int(low), int(high) + 1
        for plot in self.plots.values():
            plot.view.setXRange(low, high, padding=0)
        self._due.start(300)

    @Slot(object)
    def _clicked(self, event: Any) -> None:
        if event.double() or event.button() == Qt.MouseButton.RightButton:
            self.reset_zoom()
        elif (point := self._point(event.scenePos())) is not None:
            self._session.seek(round(point.x()))

    @Slot(object)
    def _hovered(self, position: QPointF) -> None:
        point, text = self._point(position), ""
        if point is not None and self.findings:
            found, takeover = self.findings.survey, self.findings.takeover
            sample = int(abs(found.generations - point.x()).argmin())
            band = int(takeover.copies[:, sample].cumsum().searchsorted(point.y()))
            if band < len(takeover.genes):
                text = (
                    f"{found.encoding.text(takeover.genes[band])[:200]}\n"
                    f"fitness {number(takeover.fitness[band])}, "
                    f"{counted(takeover.copies[band, sample], 'copy', 'copies')} "
                    f"in generation {found.generations[sample]:,}"
                )
        QToolTip.showText(QCursor.pos(), tooltip(text), self.plots["takeover"].canvas)
