"""Shows one generation of a run, with its table above its pictures and its archive."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.core.problem import Problem
from muga_gui.pictures.base import Picture, pictures_for
from muga_gui.session.frame import RunView
from muga_gui.style import theme
from muga_gui.views.population_model import TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.views.run_text import best_ever, best_now, census
from muga_gui.widgets.layout import Split, card, fill, label
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted


class RunPanel(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.view: RunView | None = None
        self.table = PopulationTable()
        self.archive = PopulationTable("Archive")
        self.pictures = QTabWidget()
        self.pictures.setAccessibleName("Pictures of the problem")
        self.pictures.addTab(self.archive, "Archive")
        self.pictures.setTabToolTip(0, "The best rows, kept at each extinction")
        self.pictures.currentChanged.connect(self._show_picture)
        self._heading, self._census = label(role="heading"), LiveLabel("Population", muted=True)
        self._score = LiveLabel("Result", muted=True)
        self._present = LiveLabel("Best now", muted=True)
        self._problem: Problem | None = None
        self._share = Picture.share
        lines = self._heading, self._census, self._score, self._present
        above = card(*lines, (self.table, 1), spacing=1)
        self.parts = {"table": above, "picture": card(self.pictures, margin=4)}
        self.split = Split(name, (above, 62), (self.parts["picture"], 38), vertical=True)
        self._score.hide()
        self._present.hide()
        fill(self, self.split)

    def show_view(self, view: RunView, comparing: bool = False) -> None:
        before, self.view, snapshot = self.view, view, view.snapshot
        if before is None or before.label != view.label:
            self.restyle()
        if snapshot.problem is not self._problem:
            self._offer_pictures(snapshot.problem)
        if view.kind == "simple":
            distinct = counted(snapshot.distinct_genotypes, "different genotype")
            self._census.set_text(f"{census(snapshot)}, {distinct}")
        else:
            self._census.set_text(census(snapshot))
        evaluations = counted(snapshot.statistics["evaluations"], "evaluation")
        self._score.set_text(best_ever(snapshot))
        self._present.set_text(f"{best_now(snapshot)} · {evaluations}")
        for line in (self._score, self._present):
            line.setVisible(comparing)
        self.table.show_rows(TableRows.of(snapshot))
        archiving = len(snapshot.state.archive) > 0 or snapshot.setup["extinction.name"] != "none"
        place = self.pictures.indexOf(self.archive)
        if self.pictures.isTabVisible(place) != archiving:
            self.pictures.setTabVisible(place, archiving)
        self._show_picture()

    def restyle(self) -> None:
        if self.view:
            kind = "multipopulation" if self.view.kind == "multiset" else "simple population"
            self._heading.setText(f"{self.view.method}: {kind}")
            self._heading.setStyleSheet(f"color: {theme.colours.of_kind(self.view.kind)}")

    def _offer_pictures(self, problem: Problem) -> None:
        self._problem = problem
        self.pictures.blockSignals(True)
        while (old := self.pictures.widget(0)) and old is not self.archive:
            self.pictures.removeTab(0)
            old.deleteLater()
        pictures = pictures_for(problem)
        for place, picture in enumerate(pictures):
            self.pictures.insertTab(place, picture, picture.title)
        share = pictures[0].share
        if share != self._share:  # The user's own split stays while pictures want the same share.
            self._share = share
            self.split.setSizes([100 * (100 - share), 100 * share])
        self.pictures.setCurrentIndex(0)
        self.pictures.blockSignals(False)

    @Slot()
    def _show_picture(self) -> None:
        shown = self.pictures.currentWidget()
        if self.view is None:
            return
        snapshot = self.view.snapshot
        if isinstance(shown, Picture):
            shown.show_snapshot(snapshot)
        else:
            self.archive.show_rows(TableRows.of_archive(snapshot))
