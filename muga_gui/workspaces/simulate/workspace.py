"""The Simulate workspace: setup, tables and pictures, plots."""

import time
from functools import partial
from itertools import permutations
from typing import Any

from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from muga_gui.pictures.run_panel import RunPanel
from muga_gui.plots.statistic_plots import StatisticPlots
from muga_gui.session.frame import Frame
from muga_gui.shell.saving import TABLES, save_on_worker, save_picture
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.population_table import PopulationTable
from muga_gui.views.row_menu import RowMenu
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.layout import Split, action_button, card, column, fill, label, row
from muga_gui.workspaces.simulate.exports import was_edited, write_statistics, written_beside
from muga_gui.workspaces.simulate.introduction import Introduction
from muga_gui.workspaces.simulate.setup_panel import SetupPanel

_NOTES_SECONDS = 0.5


class Simulate(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.setup_panel = SetupPanel(self.session)
        self.panel, self.compared_panel = RunPanel("simulate-run"), RunPanel("simulate-compared")
        self.plots = StatisticPlots()
        self.plots.generation_clicked.connect(self.session.seek)
        self.table = self.panel.table
        self.row_menu: RowMenu = RowMenu(self.table, self.session)
        self.edits_note = label(role="muted", wrap=True)
        self.notes = label(wrap=True)
        self.notes.setProperty("notice", "info")
        self.notes.setMargin(6)
        self._notes_due = 0.0
        self.introduction = Introduction()
        self._tools = row(None, *self._add_commands())
        panels = row(self.panel, self.compared_panel, spacing=8)
        runs = column((panels, 1), self.edits_note)
        self._views = Split(
            "simulate-views", (runs, 58), (card((self.plots, 1), self._tools, margin=6), 42)
        )
        self._arrangement = False, False
        """Whether the views are arranged for a comparison, and whether for a presentation."""
        stage = column(self.introduction, self.notes, (self._views, 1), spacing=8)
        fill(self, Split("simulate-setup", (self.setup_panel, 15), (stage, 85)))
        self.compared_panel.hide()
        self.edits_note.hide()
        self.notes.hide()
        for one, other in permutations((self.panel, self.compared_panel)):
            one.pictures.currentChanged.connect(other.pictures.setCurrentIndex)
            one.split.splitterMoved.connect(partial(other.split.match, one.split))

    def show_frame(self, frame: Frame) -> None:
        self.introduction.show_frame(frame)
        self.setup_panel.show_frame(frame)
        self.panel.show_view(frame.run, frame.compared is not None)
        set_shown(self.compared_panel, frame.compared is not None)
        set_shown(self.edits_note, frame.compared_lacks_edits)
        self._arrange(frame.compared is not None)
        if frame.compared:
            self.compared_panel.show_view(frame.compared, comparing=True)
            self.compared_panel.pictures.setCurrentIndex(self.panel.pictures.currentIndex())
            self.edits_note.setText(
                "Your edits of rows changed only the left run. "
                "The right run has other rows, and ran on without them."
            )
        self.plots.show_frame(frame)
        self._show_notes(frame)

    def _show_notes(self, frame: Frame) -> None:
        """Update the notes only now and then, since each new text makes Qt redo the layout."""
        if frame.running and time.monotonic() < self._notes_due:
            return
        self._notes_due = time.monotonic() + _NOTES_SECONDS
        notes = frame.snapshot.notes
        self.notes.setText("\n".join(notes))
        set_shown(self.notes, bool(notes))

    def page_keys(self) -> dict[str, Any]:
        """The picture, the table and the first plot, or only the pane that fills the workspace."""
        picture = self.panel.pictures.currentWidget()
        plots = {name.removeprefix("own "): plot for name, plot in self.plots.plots.items()}
        panes = {"picture": picture, "table": self.table, **plots}
        names = [name for name, pane in panes.items() if pane.isVisible()][:3] or ["table"]
        title = self.panel.pictures.tabText(self.panel.pictures.currentIndex())
        return {"show": names, "picture": title * ("picture" in names)}

    def receive(self, payload: str) -> None:
        """Open the "compared" run's setup, or the folded line of a table such as "problem"."""
        self.main_window.commands["Setup panel"].setChecked(True)
        if payload == "compared":
            self.setup_panel.sides.setCurrentIndex(1)
        else:
            self.setup_panel.folds[payload].line.setChecked(True)

    def present(self, on: bool) -> None:
        self.main_window.commands["Setup panel"].setChecked(not on)
        set_shown(self._tools, not on)
        self.plots.show_fewer(on)
        self._arrange(self._arrangement[0])

    def _arrange(self, comparing: bool) -> None:
        """Two runs take room from the plots. In a presentation, so does the picture."""
        presenting = self.main_window.presenting
        if (comparing, presenting) == self._arrangement:
            return
        self._arrangement = comparing, presenting
        for panel in (self.panel, self.compared_panel):
            panel.arrange(favours_picture=presenting and not comparing)
        share = 74 if comparing else 70 if presenting else 58
        self._views.setSizes([100 * share, 100 * (100 - share)])

    def _add_commands(self) -> list[QToolButton]:
        add = self.main_window.commands.add
        self.row_menu.addAction(
            add("Edit", "&Copy genotypes", "Ctrl+Shift+C", self._copy, icon="copy", owner=self)
        )
        panel = add("View", "&Setup panel", "F9", self._show_setup, checkable=True, owner=self)
        panel.setChecked(True)
        zoom = add(
            "View", "&Whole run", "Ctrl+Home", self.plots.reset_zoom, icon="search", owner=self,
            tip="Undo the plots' zoom, and follow the run again",
        )  # fmt: skip
        save_plots = partial(save_picture, self.main_window, "the plots")
        exports = QMenu("&Export", self)
        for text, keys, slot in (
            ("Export plots as PNG…", "Ctrl+E", partial(save_plots, "plots.png", self.plots)),
            ("Export plots as SVG…", "Ctrl+Alt+E", partial(save_plots, "plots.svg", self.plots)),
            ("Export statistics as CSV…", "Ctrl+Shift+E", self._export_statistics),
        ):
            exports.addAction(add("File", text, keys, slot, icon="export", group=4, owner=self))
        export = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        export.setText("Export…")
        export.setToolTip("Save the plots as a picture, or their numbers as a table")
        export.setMenu(exports)
        return [action_button(zoom), export]

    def _show_setup(self, on: bool) -> None:
        if self.setup_panel.parent():  # Without one, it would show as a window of its own.
            set_shown(self.setup_panel, on)

    def _copy(self) -> None:
        focused = QApplication.focusWidget()
        (focused if isinstance(focused, PopulationTable) else self.table).copy()

    def _export_statistics(self) -> None:
        if frame := self.session.frame:
            what = "the statistics and their setup"
            if was_edited(frame):
                what = "the edited run's statistics, with its first setup and a list of the edits"
            write, beside = partial(write_statistics, frame=frame), partial(written_beside, frame)
            save_on_worker(self.main_window, what, "statistics.csv", TABLES, write, beside)
