"""Takeover, allele frequencies, a schema's share and the operators' results, by generation."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.encoding import Encoding
from engine.debugging.births import Progress
from engine.debugging.over_time import MAKERS, Outcomes, Survey, Takeover, outcomes, survey
from engine.encodings.variable_kinds import quoted
from engine.simulation.schema import SYNTAX, TO, Schema
from engine.support.errors import InputError
from engine.timeline.branches import TimelineSnapshot
from muga_gui.plots.time_plots import (
    AllelePlot,
    DeclaredPlot,
    OutcomePlot,
    SchemaPlot,
    TakeoverPlot,
)
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.views.fields import Choice
from muga_gui.views.genotype_field import GenotypeField
from muga_gui.views.replay_task import ReplayTask
from muga_gui.views.schema_working import SchemaWorking
from muga_gui.widgets.layout import Button, card, column, fill, label, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted

_WHILE_RUNNING, _WHILE_PAUSED, _WHILE_ZOOMING = 1000, 120, 300  # milliseconds before sampling again


@dataclass(frozen=True, eq=False)
class Samples:
    survey: Survey
    takeover: Takeover
    alleles: FloatMatrix | None
    """It is None for an encoding whose positions are not aligned."""
    declared: dict[str, Floats]


def _example_schema(found: Survey) -> str:
    """The first genes of the latest best row, or for reals the range around its first."""
    rows, encoding = found.populations[-1], found.encoding
    genes = encoding.split(encoding.text(rows.genes[rows.score.argmax()]))
    if encoding.names:
        return f"{quoted(encoding.names[0])}={genes[0]}"
    start = genes[: 2 if encoding.separator else 4]
    if encoding.is_continuous:
        reach = encoding.spans[0] / 20
        digits = 1 - math.floor(math.log10(reach))
        ends = (round(float(genes[0]) + side * reach, digits) for side in (-1, 1))
        start = [TO.join(f"{end:.15g}" for end in ends)]
    return encoding.separator.join(start + ["*"] * min(4, len(genes) - len(start)))


class OverTimePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.samples: Samples | None = None
        self.outcomes: Outcomes | None = None
        self._zoom: tuple[int, int] | None = None
        self._sampled: object = None
        self._run_number, self._suggested = 0, ""
        self._suggested_for: Encoding | None = None
        self.replay = ReplayTask(session)
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._sample)
        self.takeover, self.alleles = TakeoverPlot(), AllelePlot()
        self.schema_share, self.child_outcomes = SchemaPlot(), OutcomePlot()
        self.declared, self.working = DeclaredPlot(), SchemaWorking()
        self._parsed: Schema | None = None
        self._working_for: int | None = None
        self.plots = (
            self.takeover,
            self.alleles,
            self.schema_share,
            self.child_outcomes,
            self.declared,
        )
        self.declared_name = Choice({}, "State or column", "The state or the column to plot")
        self.declared_name.currentIndexChanged.connect(self._draw_declared)
        self.schema = GenotypeField("Schema", SYNTAX, placeholder="1111****")
        self.schema.textChanged.connect(self._draw_schema)
        self.error = label(role="error", wrap=True)
        self.error.hide()
        tip = "A child is compared with its better parent, or with the best row if it has none"
        self.maker = Choice(dict.fromkeys(MAKERS, ""), "Children made by", tip)
        self.maker.currentIndexChanged.connect(self._draw_outcomes)
        self.status = LiveLabel("Samples", muted=True)
        self.replay.stopped.connect(self.status.set_text)
        self._lay_out()

    def _lay_out(self) -> None:
        schema = row(label("Schema"), (self.schema, 1))
        self._schema_cell = column((self.schema_share, 3), self.error, schema, (self.working, 2))
        self.working.hide()
        children = column((self.child_outcomes, 1), row(label("Made by"), (self.maker, 1)))
        self._declared_cell = column(
            (self.declared, 1), row(label("Show"), (self.declared_name, 1))
        )
        self._declared_cell.hide()
        upper = row((self.takeover, 1), (self.alleles, 1))
        self._beside_schema = upper, children
        self._charts = column((upper, 5), (row((self._schema_cell, 1), (children, 1)), 6))
        self.sheet = column((self._charts, 1), (self._declared_cell, 1))
        for plot in self.plots:
            plot.zoomed.connect(self._zoom_to)
            plot.zoom_undone.connect(self.reset_zoom)
            plot.generation_clicked.connect(self._session.seek)
        whole = Button("Whole run", self.reset_zoom, "Undo the zoom", "search")
        tools = row((self.status, 1), self.replay, whole)
        fill(self, card((self.sheet, 1), tools, spacing=8))

    def show_frame(self, frame: Frame) -> None:
        if frame.run_number != self._run_number:
            self._run_number = frame.run_number
            self._zoom = self.samples = self.outcomes = None
            self.replay.cancel()
            self.restyle()
        for plot in self.plots:
            plot.cursor_line.setVisible(frame.generation < frame.end)
            if frame.generation < frame.end:
                plot.cursor_line.setValue(frame.generation)
        if frame.generation != self._working_for and not frame.running:
            self._draw_working()
        if self._wanted(frame) != self._sampled and not self._due.isActive():
            self._due.start(_WHILE_RUNNING if frame.running and self.samples else _WHILE_PAUSED)

    def show_only(self, part: str) -> None:
        """Other views borrow this panel, to show "state" or "schema" alone. "" is every chart."""
        self._charts.setVisible(part != "state")
        self._declared_cell.setVisible(part == "state")
        self.working.setVisible(part == "schema")
        for other in self._beside_schema:
            other.setVisible(part != "schema")
        self._draw_working()

    def suggest(self, schema: str) -> None:
        """Follow this schema until the user types another, or another problem needs its own."""
        frame = self._session.frame
        self._suggested = schema
        self._suggested_for = frame.setup.problem.encoding if frame else None
        self.schema.setText(schema)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.replay.busy and not event.spontaneous():
            self.replay.cancel()
            self._sampled = None

    def reset_zoom(self) -> None:
        self._zoom = self._sampled = None
        self._show_span()
        self._due.start(0)

    def restyle(self) -> None:
        self._draw_populations()
        self._draw_schema()
        self._draw_outcomes()

    def _wanted(self, frame: Frame) -> object:
        """A key that changes whenever the samples have to be taken again."""
        return frame.run_number, frame.branch, frame.edits, self._span(frame)

    def _span(self, frame: Frame) -> tuple[int, int]:
        first, last = self._zoom or (0, frame.end)
        return min(first, frame.end), min(last, frame.end)

    @Slot()
    def _sample(self) -> None:
        frame = self._session.frame
        if frame is None or not self.isVisible() or self._wanted(frame) == self._sampled:
            return
        if frame.running and self.replay.busy:
            return
        self._sampled, span = self._wanted(frame), self._span(frame)

        def look(past: TimelineSnapshot, progress: Progress) -> Samples:
            found = survey(past, *span, progress=progress)
            alleles = found.alleles() if found.encoding.is_aligned else None
            return Samples(found, found.takeover(), alleles, found.declared())

        def show(samples: Samples) -> None:
            self.samples = samples
            untouched = not self.schema.isModified() and self.schema.text() in ("", self._suggested)
            encoding = samples.survey.encoding
            if untouched and encoding.is_aligned and encoding != self._suggested_for:
                self._suggested, self._suggested_for = _example_schema(samples.survey), None
                self.schema.setText(self._suggested)
            self._show_span()
            self._draw_populations()
            self._draw_schema()
            self.replay.ask(
                lambda past, report: outcomes(past, *span, progress=report), show_outcomes
            )

        def show_outcomes(found: Outcomes) -> None:
            self.outcomes = found
            self._draw_outcomes()

        self.replay.ask(look, show)

    def _show_span(self) -> None:
        if self.samples:
            generations = self.samples.survey.generations
            span = self._zoom or (0, max(2, generations[-1]))
            for plot in self.plots:
                plot.view.setXRange(*span, padding=0)
            self.status.set_text(
                f"{counted(len(generations), 'sample')} of generations {generations[0]:,} to "
                f"{generations[-1]:,}. Scroll to zoom and sample finer; click to go there."
            )

    def _draw_populations(self) -> None:
        if (samples := self.samples) is None:
            for plot in (self.takeover, self.alleles, self.declared):
                plot.clear()
            return
        self.takeover.show_takeover(samples.survey, samples.takeover)
        if samples.alleles is not None:
            self.alleles.show_alleles(samples.survey, samples.alleles)
        for part in (self.alleles, self._schema_cell):
            part.setVisible(samples.alleles is not None)
        self.declared_name.offer(dict.fromkeys(samples.declared, ""))
        self._draw_declared()

    @Slot()
    def _draw_declared(self) -> None:
        samples, name = self.samples, self.declared_name.currentText()
        if samples and name in samples.declared:
            self.declared.show_values(samples.survey.generations, samples.declared[name])

    @Slot()
    def _draw_schema(self) -> None:
        flaw, found = "", self.samples.survey if self.samples else None
        text, self._parsed = self.schema.text().strip(), None
        try:
            self._parsed = Schema.parse(text, found.encoding) if found and text else None
        except InputError as error:
            flaw = str(error)
        self.error.setText(flaw)
        self.error.setVisible(bool(flaw))
        self.schema_share.show_schema(found, self._parsed)
        self._draw_working()

    def _draw_working(self) -> None:
        if (frame := self._session.frame) and not self.working.isHidden():
            self._working_for = frame.generation
            found = self.samples.survey if self.samples else None
            self.working.show_working(found, self._parsed, frame.generation)

    @Slot()
    def _draw_outcomes(self) -> None:
        frame = self._session.frame
        has_objectives = bool(frame and frame.setup.problem.objectives)
        self.child_outcomes.show_outcomes(self.outcomes, self.maker.currentText(), has_objectives)

    @Slot(float, float)
    def _zoom_to(self, low: float, high: float) -> None:
        self._zoom = int(low), int(high) + 1
        for plot in self.plots:
            plot.view.setXRange(low, high, padding=0)
        self._due.start(_WHILE_ZOOMING)
