"""A study's figure and tables, worked out off the GUI thread while it runs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QAction, QPalette, QShowEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from engine.charts.figures import Figure
from engine.studies.analysis import tables
from engine.studies.analysis.across import across_table
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import result_notes
from engine.studies.design.grid import MOST_COLUMNS, Grid
from engine.studies.design.study import ACROSS_PROBLEMS, Experiment, Study, View
from engine.studies.storage.results import Results
from engine.studies.views import figure_of
from muga_gui.plots.figure_view import FigureView
from muga_gui.session.runner import Runner, let_window_paint
from muga_gui.widgets.layout import Button, Split, add_to, card, fill, label, row, scrolled
from muga_gui.widgets.pane import PaneButtons
from muga_gui.workspaces.studies.run_list import Order, RunList
from muga_gui.workspaces.studies.table_view import NO_TABLE, TableView
from muga_gui.workspaces.studies.view_bar import ViewBar

ACROSS = "All problems"
TABLES = ("Summary", "Differences", "Tests", "Paper", "Runs", ACROSS)
_REFRESH_MILLISECONDS = 400
_SHORT_NOTE = 110
_SHORT_CELL = 40


class _Shown(NamedTuple):
    results: Results
    figure: Figure
    table: tables.ResultTable
    notes: list[str]
    seconds: float


class ResultsPanel(QWidget):
    run_chosen = Signal(object, object, int)
    """The signal carries the results, the cell and the run's number."""

    def __init__(self, exports: Sequence[QAction]) -> None:
        super().__init__()
        self.results: Results | None = None
        self.analyst = Runner(self)
        self._source: Callable[[], Results] | None = None
        self._stale = False
        self._last_seconds = 0.0
        self._order: Order = 0, False
        self._sought_cell: int | None = None
        export = Button("Export", lambda: None, "Write the results to a file", "export")
        export.setMenu(menu := QMenu(self))
        menu.addActions(exports)
        self.bar = ViewBar(export)
        self.figure_view = FigureView()
        self.caption = label("", "muted", wrap=True)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Tables")
        for title in TABLES:
            self.tabs.addTab(title)
        self.table_view = TableView()
        self.detail = label("", "muted", wrap=True)
        self.heading = label("", wrap=True)
        self.warning = label("", "error", wrap=True)
        self.warning.hide()
        self.open_button = Button(
            "Open in the debugger", self.open_selected, "Make the selected run again, to rewind it"
        )
        self.explain = Button("Explain", self._show_detail, "Say what the table's columns mean")
        self.explain.setCheckable(True)
        self._figure_card = card(self.bar, (scrolled(self.figure_view), 1), self.caption)
        self.figure_view.setBackgroundRole(QPalette.ColorRole.Base)
        self.figure_view.buttons.caption = self.figure_caption
        heading = row(self.tabs, None, self.explain, self.open_button)
        below = card(heading, self.warning, self.heading, (self.table_view, 1), self.detail)
        add_to(heading, PaneButtons(below, "Table", saves=False))
        fill(self, Split("study-results", (self._figure_card, 64), (below, 36), vertical=True))
        self._pause = QTimer(self, singleShot=True)
        self._connect()
        self._show_detail()
        self.restyle()

    @property
    def settled(self) -> bool:
        return not (self._stale or self.analyst.busy)

    def follow(self, study: Study, source: Callable[[], Results]) -> None:
        """`source` gives the latest results, on any thread."""
        self._source = source
        self.bar.show_study(study)
        offered = {
            "Paper": any(each.claims for each in study.experiments),
            ACROSS: any(Grid(each).is_table for each in study.experiments),
        }
        for title, is_offered in offered.items():
            if self.tabs.currentIndex() == TABLES.index(title) and not is_offered:
                self.tabs.setCurrentIndex(0)
            self.tabs.setTabVisible(TABLES.index(title), is_offered)
        if not self.bar.view.problem and offered[ACROSS]:
            self.tabs.setCurrentIndex(TABLES.index(ACROSS))

    def figure_caption(self) -> str:
        study = self.results and self.results.study
        source = f"{study.title}, seed {study.seed}." if study else ""
        return f"{self.caption.text()} {source}".strip()

    def show_runs(self) -> None:
        self.tabs.setCurrentIndex(TABLES.index("Runs"))

    def note_new_runs(self) -> None:
        self._stale = True
        self._refresh_if_due()

    def open_selected(self) -> None:
        rows, place = self.table_view.table.rows, self.table_view.currentIndex().row()
        if isinstance(rows, RunList) and place >= 0:
            self.run_chosen.emit(self.results, *rows.run_at(place))

    def restyle(self) -> None:
        """With large text the whole tab scrolls, rather than the figure and the table vanish."""
        line_height = self.fontMetrics().height()
        self._figure_card.setMinimumHeight(17 * line_height)
        self.table_view.setMinimumHeight(5 * line_height)

    def showEvent(self, event: QShowEvent) -> None:
        self._pause.start(0)

    def _connect(self) -> None:
        self._pause.timeout.connect(self._refresh_if_due)
        self.bar.changed.connect(self.refresh)
        self.tabs.currentChanged.connect(self.refresh)
        self.figure_view.run_clicked.connect(self._open_run)
        self.figure_view.cell_clicked.connect(self._list_runs)
        self.table_view.activated.connect(self._activate)
        self.table_view.selectionModel().currentChanged.connect(self._show_detail)
        self.table_view.horizontalHeader().sectionClicked.connect(self._sort)

    @Slot()
    def _refresh_if_due(self) -> None:
        if not self._stale or not self.isVisible() or self._pause.isActive():
            return
        if self.analyst.busy:
            self._pause.start(_REFRESH_MILLISECONDS)
        else:
            self.refresh()

    @Slot()
    def refresh(self) -> None:
        if (source := self._source) is None:
            return
        self._stale = False
        experiment, view, order = self.bar.experiment, self.bar.view, self._order
        problem = self.bar.problem
        title = TABLES[self.tabs.currentIndex()]

        def work(progress: Callable[[float], None]) -> _Shown:
            let_window_paint()
            began, results = time.thread_time(), source()
            figure = figure_of(results, experiment, view)
            progress(0.5)
            table = _table(title, results, experiment, view, problem, order)
            notes = result_notes(results, experiment)
            return _Shown(results, figure, table, notes, time.thread_time() - began)

        self.analyst.compute(work, self._show)

    def _show(self, shown: _Shown) -> None:
        results, figure, table, notes, seconds = shown
        self.results = results
        self.warning.setText(" ".join(notes)[:600])
        self.warning.setVisible(bool(notes))
        self.figure_view.show_figure(figure)
        waiting = "No run of this problem has ended yet." if results.missing else ""
        # A figure across problems says why it is empty.
        reason = figure.caption if self.bar.view.kind in ACROSS_PROBLEMS else ""
        empty = reason or waiting or "No run gives these values."
        self.caption.setText(empty if figure.empty else figure.caption)
        self.table_view.show_table(table)
        header, listing = self.table_view.horizontalHeader(), isinstance(table.rows, RunList)
        header.setSortIndicatorShown(listing)
        header.setSortIndicator(self._order[0], Qt.SortOrder(int(self._order[1])))
        if isinstance(table.rows, RunList) and self._sought_cell is not None:
            self.table_view.selectRow(table.rows.first_row_of(self._sought_cell))
            self.table_view.scrollTo(
                self.table_view.currentIndex(), TableView.ScrollHint.PositionAtTop
            )
            self._sought_cell = None
        self._show_detail()
        # The runs need the cores, so refreshing takes at most a tenth of one.
        # One slow refresh may only have imported scipy, so it takes two to delay the next.
        usual, self._last_seconds = min(seconds, self._last_seconds), seconds
        self._pause.start(min(10_000, max(_REFRESH_MILLISECONDS, round(10_000 * usual))))

    @Slot()
    def _show_detail(self) -> None:
        table, place = self.table_view.table, self.table_view.currentIndex().row()
        listing = isinstance(table.rows, RunList)
        self.open_button.setVisible(listing)
        self.open_button.setEnabled(place >= 0)
        asked = self.explain.isChecked()
        wordy = place >= 0 and len(table.rows[place][-1]) > _SHORT_CELL and not asked
        self.detail.setText((table.rows[place][-1] if wordy else table.note)[:900])
        self.heading.setText(table.headline)
        self.heading.setVisible(bool(table.headline))
        # A long note would take the room of the rows that it explains.
        is_long = len(table.note) > _SHORT_NOTE
        self.explain.setVisible(is_long)
        self.detail.setVisible(table is not NO_TABLE and (wordy or not is_long or asked))

    @Slot(int)
    def _sort(self, column: int) -> None:
        if isinstance(self.table_view.table.rows, RunList):
            self._order = column, self._order == (column, False)
            self.refresh()

    @Slot(QModelIndex)
    def _activate(self, index: QModelIndex) -> None:
        if self.table_view.table.title == "Summary":
            self._list_runs(self.bar.experiment.on(self.bar.problem)[index.row()].index)
        elif TABLES[self.tabs.currentIndex()] == ACROSS:
            row = Grid(self.bar.experiment).rows.get(self.table_view.table.rows[index.row()][0])
            if row:
                self.bar.show_problem(next(iter(row.values())).problem)
        else:
            self.open_selected()

    @Slot(int)
    def _list_runs(self, cell: int) -> None:
        self._sought_cell, self._order = cell, (0, False)
        self.show_runs()
        self.refresh()

    @Slot(int, int)
    def _open_run(self, cell: int, run: int) -> None:
        if self.results:
            self.run_chosen.emit(self.results, self.results.study.cells[cell], run)


def _table(
    title: str, results: Results, experiment: Experiment, view: View, problem: str, order: Order
) -> tables.ResultTable:
    if title == ACROSS:
        if not Grid(experiment).is_table:
            note = f"It takes several problems, and at most {MOST_COLUMNS} setups on each."
            return replace(NO_TABLE, note=note)
        return across_table(
            results, experiment, View("table", "", view.shown_measure, average=view.average)
        )
    if title == "Runs":
        return RunList(results, experiment, problem, order).table
    if title == "Differences":
        return differences_table(experiment, problem)
    if title == "Paper":
        return tables.claims_table(results, experiment)
    if title == "Tests":
        measures = dict.fromkeys((*experiment.tests, view.measure))
        table = tables.tests_table(results, experiment, measures, problem)
    else:
        table = tables.summary_table(results, experiment, problem)
    return table.only(problem)
