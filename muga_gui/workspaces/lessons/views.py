"""The views of the run that a page asks for."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import Floats
from engine.playback import Playback
from engine.simulation.snapshot import Snapshot
from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.theory import THEORIES, Theory
from muga_gui.pictures.run_panel import RunPanel
from muga_gui.plots.statistic_plots import CHARTS, StatisticPlots
from muga_gui.session.frame import Frame
from muga_gui.views.event_view import EventView
from muga_gui.views.population_model import TableColumn, TableRows
from muga_gui.widgets.layout import card, column, fill, row

_FEW_ROWS = 8


class PageViews(QWidget):
    def __init__(self, page: Page, start: Snapshot, playback: Playback | None) -> None:
        super().__init__()
        self.panels: list[RunPanel] = []
        self.plots: list[StatisticPlots] = []
        self._page, self._start, self._theory_is_hidden = page, start, bool(page.question)
        if {"table", "picture"} & set(page.show):
            self.panels = [RunPanel("") for _ in range(1 + page.compare)]
        for panel in self.panels:
            for name, part in panel.parts.items():
                part.setHidden(name not in page.show)
                part.setProperty("watched", name == page.watch)
            if page.event:  # An event names rows by their places in the population.
                panel.table.show_rows(TableRows.of(start))
                panel.table.sortByColumn(TableColumn.INDEXES, Qt.SortOrder.AscendingOrder)
        cards = []
        for name in page.show:
            view = self._plots(name) if name in CHARTS else None
            view = _event(page, playback) if name == "event" else view
            if view:
                cards.append(card(view))
                cards[-1].setProperty("watched", name == page.watch)
        parts: list[tuple[QWidget, int]] = [(panel, 4) for panel in self.panels]
        if cards:
            parts.append(
                (column(*((each, 1) for each in cards), spacing=8), 7 if page.event else 5)
            )
        elif len(self.panels) == 1 and len(start.genes) <= _FEW_ROWS:
            self.panels[0].table.magnify(1.5)
        fill(self, row(*parts, spacing=8))

    def show_frame(self, frame: Frame) -> None:
        self._theory_is_hidden &= frame.end == self._start.generation and not frame.edits
        for panel, view in zip(self.panels, frame.views, strict=False):
            panel.show_view(view, comparing=frame.compared is not None)
        for plots in self.plots:
            plots.show_frame(frame)

    def _plots(self, name: str) -> QWidget:
        page, plots = self._page, StatisticPlots([name])
        plots.least_span = max(5, page.start + page.run)
        if page.theory and (theory := THEORIES[page.theory]).column in CHARTS[name].columns:
            plots.plots[name].theory_column = theory.column
            plots.plots[name].theory = partial(self._expected, theory)
        self.plots.append(plots)
        return plots

    def _expected(self, theory: Theory, generations: Floats) -> Floats:
        """The curve is hidden until the run has begun, since it would answer the question."""
        expected = theory.expected(self._start, generations)
        return np.full_like(expected, np.nan) if self._theory_is_hidden else expected


def _event(page: Page, playback: Playback | None) -> QWidget:
    view = EventView()
    events = playback.events if playback else []
    view.show_event(next((event for event in events if event.kind == page.event), None))
    return view
