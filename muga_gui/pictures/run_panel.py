"""Shows one generation of a run, with its table above its pictures and its archive."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QBoxLayout, QTabWidget, QWidget

from engine.core.problem import Problem
from engine.setups.setup import Setup
from engine.simulation.statistics import SAVED
from muga_gui.pictures.base import Picture, kinds_for
from muga_gui.session.frame import RunView
from muga_gui.style import theme
from muga_gui.views.population_model import TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.views.run_text import best_ever, census, has_optimum_now, row_sentence
from muga_gui.widgets.labels import capitalised
from muga_gui.widgets.layout import Split, add_to, card, column, fill, row
from muga_gui.widgets.pane import PaneButtons
from muga_gui.widgets.prose import Prose
from muga_gui.widgets.text import counted

_METHODS = {
    "MGA": "(multiset genetic algorithm)",
    "SGA": "(simple genetic algorithm)",
    "ME-GA": "(with mass extinctions)",
}


class RunPanel(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.view: RunView | None = None
        self.table = PopulationTable()
        self.table.grows = True
        self.archive = PopulationTable("Archive")
        self.pictures = QTabWidget()
        self.pictures.setAccessibleName("Pictures of the problem")
        self.pictures.tabBar().setProperty("compact", True)
        self.pictures.addTab(self.archive, "Archive")
        self.pictures.setTabToolTip(0, "The best rows of each extinction, or the best front so far")
        self.pictures.currentChanged.connect(self._show_picture)
        self.heading, self._census = Prose("The run", lines=1), Prose("Population", 1, muted=True)
        self._score = Prose("Result", lines=1, muted=True)
        self.reading = Prose("What a row says", lines=1, muted=True)
        self._problem: Problem | None = None
        self._setup: Setup | None = None
        self._kinds: list[type[Picture]] = []
        self._share, self._favours_picture = Picture.share, False
        above = card(margin=0)
        heading = row((self.heading, 1), PaneButtons(above, "Population", self.table))
        lines = heading, self._census, self._score
        contents = column(*lines, (self.table, 1), self.reading, margin=7, spacing=1)
        add_to(above, contents)
        PaneButtons.of_tabs(self.pictures)
        self.table.selectionModel().selectionChanged.connect(self._read_row)
        self.parts = {"table": above, "picture": card(self.pictures, margin=4)}
        self.split = Split(name, (above, 62), (self.parts["picture"], 38), vertical=True)
        self._score.hide()
        fill(self, self.split)

    def show_view(self, view: RunView, comparing: bool = False) -> None:
        self.view, snapshot = view, view.snapshot
        self.restyle()
        if snapshot.setup is not self._setup:
            self._setup, kinds = snapshot.setup, kinds_for(snapshot.problem, snapshot.setup)
            if snapshot.problem is not self._problem or kinds != self._kinds:
                self._offer_pictures(snapshot.problem, kinds)
        if view.kind == "simple":
            distinct = counted(snapshot.distinct_genotypes, "different genotype")
            counts = f"{census(snapshot)}, {distinct}"
        else:
            rows = counted(snapshot.statistics["support"], "genotype")
            individuals = counted(snapshot.statistics["individuals"], "individual")
            counts = f"{rows}, or {individuals} counting copies"
        if SAVED in snapshot.statistics:
            counts += f"; {counted(snapshot.statistics[SAVED], 'evaluation')} saved so far"
        self._census.set_text(counts)
        evaluations = counted(snapshot.statistics["evaluations"], "evaluation")
        if solved_after := snapshot.findings.evaluations_to_optimum:
            lost = "" if has_optimum_now(snapshot) else ", then lost"
            self._score.set_text(
                f"after {counted(solved_after, 'evaluation')}{lost}",
                "Solved",
                theme.colours.good,
            )
        else:
            self._score.set_text(
                f"{capitalised(best_ever(snapshot, with_gap=False))}, {evaluations}"
            )
        self._score.setVisible(comparing)
        self.reading.setHidden(comparing or self._favours_picture)
        self.table.show_rows(TableRows.of(snapshot))
        self._read_row()
        archiving = len(snapshot.state.archive) > 0 or snapshot.setup["extinction.name"] != "none"
        place = self.pictures.indexOf(self.archive)
        if self.pictures.isTabVisible(place) != archiving:
            self.pictures.setTabVisible(place, archiving)
        self._show_picture()

    def restyle(self) -> None:
        if view := self.view:
            lead = capitalised(view.difference) or view.method
            kind = "a multiset" if view.kind == "multiset" else "a simple population"
            text = _METHODS.get(lead, f"on {kind}")
            if activity := view.snapshot.activity:
                text = f"in era {view.snapshot.statistics['extinctions'] + 1:,.0f}: {activity}"
            self.heading.set_text(text, lead, view.colour)

    def show_only(self, part: str, is_named: bool) -> None:
        """Leave the "table" or the "picture". A picture that `is_named` takes the run's heading."""
        for name, each in self.parts.items():
            each.setHidden(name != part)
        if (
            part == "picture"
            and is_named
            and isinstance(box := self.parts[part].layout(), QBoxLayout)
        ):
            box.insertWidget(0, self.heading)

    def arrange(self, favours_picture: bool) -> None:
        """Give the picture more room, which puts a map beside the table, or stop doing so."""
        self._favours_picture = favours_picture
        self.table.favours_genes = favours_picture
        self.reading.setHidden(favours_picture or not self._score.isHidden())
        self._share_room()

    def _share_room(self) -> None:
        is_beside = self._favours_picture and self._share > Picture.share
        self.split.setOrientation(
            Qt.Orientation.Horizontal if is_beside else Qt.Orientation.Vertical
        )
        self.split.setSizes([100 * (100 - self._share), 100 * self._share])

    @Slot()
    def _read_row(self) -> None:
        if self.view and not self.reading.isHidden():
            snapshot, line = self.view.snapshot, self.table.currentIndex().row()
            if self.table.selectionModel().hasSelection() and line >= 0:
                chosen, subject = int(self.table.population.order[line]), "The selected row"
            else:
                chosen, subject = snapshot.best_row, "The fittest row"
                subject = "The best-ranked row" if snapshot.problem.objectives else subject
            self.reading.set_text(row_sentence(snapshot, chosen, subject))

    def _offer_pictures(self, problem: Problem, kinds: list[type[Picture]]) -> None:
        self._problem, self._kinds = problem, kinds
        self.pictures.blockSignals(True)
        while (old := self.pictures.widget(0)) and old is not self.archive:
            self.pictures.removeTab(0)
            old.deleteLater()
        pictures = [kind(problem) for kind in kinds]
        for place, picture in enumerate(pictures):
            self.pictures.insertTab(place, picture, picture.title)
        share = pictures[0].share
        if share != self._share:  # The user's own split stays while pictures want the same share.
            self._share = share
            self._share_room()
        self.pictures.setCurrentIndex(0)
        self.pictures.blockSignals(False)

    @Slot()
    def _show_picture(self) -> None:
        shown = self.pictures.currentWidget()
        if self.view is None:
            return
        snapshot = self.view.snapshot
        if isinstance(shown, Picture):
            shown.show_view(self.view)
        else:
            self.archive.show_rows(TableRows.of_solutions(snapshot, snapshot.state.archive))
