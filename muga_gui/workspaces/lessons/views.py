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
        cards: list[tuple[QWidget, int]] = []
        for name in page.show:
            view = self._plots(name) if name in CHARTS else None
            view = _event(page, playback) if name == "event" else view
            if view:
                cards.append((framed := card(view), 3 if name == page.watch else 2))
                framed.setProperty("watched", name == page.watch)
        # Two tables keep all their columns if one stands above the other.
        arrange = column if cards and "picture" not in page.show else row
        parts: list[tuple[QWidget, int]] = []
        if self.panels:
            parts.append((arrange(*((panel, 1) for panel in self.panels), spacing=8), 5))
        if cards:
            is_watched = page.watch not in ("table", "picture")
            parts.append((column(*cards, spacing=8), 6 if is_watched else 4))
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
