"""The views that follow the run as it goes: its table, its picture and its plots."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout

from engine.compiler.structs import Floats
from engine.debugging.over_time import Survey, survey
from engine.simulation.schema import Schema
from engine.support.errors import InputError, suggestion
from engine.teaching.lessons.theory import THEORIES, Theory
from engine.teaching.lessons.views import PLOTS
from muga_gui.pictures.run_panel import RunPanel
from muga_gui.plots.statistic_plots import CHARTS, StatisticPlots
from muga_gui.plots.time_plots import AllelePlot, SchemaPlot, TakeoverPlot
from muga_gui.session.frame import Frame
from muga_gui.views.population_model import TableColumn, TableRows
from muga_gui.views.replay_task import ReplayTask
from muga_gui.views.schema_working import SchemaWorking
from muga_gui.widgets.layout import card, fill
from muga_gui.workspaces.lessons.views.base import Context, PageView

_LARGEST_TEXT = 3.0


class Panels(PageView):
    """One half of Simulate's panel, for the run and for the run that it is compared with."""

    names = ("table", "picture")

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        page, self._has_chosen = self.page, False
        # On the bench, only the operators are compared.
        self.panels = [RunPanel("") for _ in range(1 + (page.compare and not page.bench))]
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(8)
        for panel in self.panels:
            self._layout.addWidget(panel, 1)
            panel.show_only(name, is_named=len(self.panels) > 1)
            panel.table.largest, panel.table.shows_single_copies = _LARGEST_TEXT, False
            if page.event:  # An event names rows by their places in the population.
                panel.table.show_rows(TableRows.of(self.opening.start))
                panel.table.sortByColumn(TableColumn.INDEXES, Qt.SortOrder.AscendingOrder)

    def set_largest(self, on: bool) -> None:
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.LeftToRight if on else direction.TopToBottom)

    def show_frame(self, frame: Frame) -> None:
        is_comparing = len(self.panels) > 1
        for panel, view in zip(self.panels, frame.views, strict=False):
            panel.show_view(view, comparing=is_comparing)
        if self.name == "picture" and self.page.picture and not self._has_chosen:
            self._has_chosen = True
            self._choose(self.page.picture)

    def _choose(self, title: str) -> None:
        for tabs in (panel.pictures for panel in self.panels):
            titles = [tabs.tabText(place) for place in range(tabs.count())]
            if title in titles:
                tabs.setCurrentIndex(titles.index(title))
            elif tabs is self.panels[0].pictures:
                hint = suggestion(title, titles)
                self.session.failed.emit(InputError(f"This run has no picture '{title}'. {hint}"))


class Plots(PageView):
    names = PLOTS

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        page, self.plots = self.page, StatisticPlots([name])
        self.plots.least_span = max(5, page.start + page.run)
        theory = THEORIES[page.theory] if page.theory else None
        if theory and name in CHARTS and theory.column in CHARTS[name].columns:
            self.plots.plots[name].theory_column = theory.column
            self.plots.plots[name].theory = partial(self._expected, theory)
        fill(self, card(self.plots))

    def show_frame(self, frame: Frame) -> None:
        self.plots.show_frame(frame)

    def _expected(self, theory: Theory, generations: Floats) -> Floats:
        expected = theory.expected(self.opening.start, generations)
        return expected if self.is_revealed else np.full_like(expected, np.nan)


class OverTime(PageView):
    """One of the debugger's charts, for which some generations are replayed."""

    names = ("takeover", "alleles", "schema", "theorem")

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.survey: Survey | None = None
        self._sampled: int | None = None
        self._replay = ReplayTask(self.session)
        self._replay.setMaximumHeight(0)  # These runs are short, so a bar would only flicker.
        self.chart = (TakeoverPlot, AllelePlot, SchemaPlot, SchemaWorking)[self.names.index(name)]()
        fill(self, card((self.chart, 1), self._replay, spacing=0))

    def show_frame(self, frame: Frame) -> None:
        if frame.end != self._sampled and not (frame.running and self._replay.busy):
            self._sampled = end = frame.end
            self._replay.ask(lambda past, tell: survey(past, 0, end, progress=tell), self._take)

    def stop(self) -> None:
        self._replay.cancel()

    def _take(self, found: Survey) -> None:
        self.survey = found
        self.restyle()

    def restyle(self) -> None:
        page, chart, found = self.page, self.chart, self.survey
        if found is None:
            return
        schema = Schema.parse(page.schema, found.encoding) if page.schema else None
        last = int(found.generations[-1])
        if isinstance(chart, SchemaWorking):
            chart.show_working(found, schema, page.start + 1)
            return
        if isinstance(chart, TakeoverPlot):
            chart.show_takeover(found, found.takeover())
        elif isinstance(chart, SchemaPlot):
            chart.show_schema(found, schema)
        elif found.encoding.is_aligned:
            chart.show_alleles(found, found.alleles())
        chart.cursor_line.hide()
        chart.view.setMouseEnabled(x=False, y=False)
        chart.view.setXRange(0, max(2, last, page.start + page.run), padding=0)
