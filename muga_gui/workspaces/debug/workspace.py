"""The Debug workspace."""

from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QTabWidget, QWidget

from engine.debugging.declared import columns_of, state_of
from engine.setups.setup import Setup
from muga_gui.plots.statistic_plots import StatisticPlots
from muga_gui.session.frame import Frame
from muga_gui.shell.saving import save_picture
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.population_model import TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.views.replay_task import ReplayTask
from muga_gui.views.row_menu import RowMenu
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.layout import Split, action_button, add_to, card, column, fill, row
from muga_gui.widgets.titled import pane
from muga_gui.workspaces.debug.branches import BranchPanel
from muga_gui.workspaces.debug.breakpoints import BreakpointPanel
from muga_gui.workspaces.debug.over_time import OverTimePanel
from muga_gui.workspaces.debug.state import StatePanel
from muga_gui.workspaces.debug.why import WhyPanel


class Debug(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.breakpoints, self.branches = BreakpointPanel(self.session), BranchPanel(self.session)
        self.table = PopulationTable()
        self.why = WhyPanel(window, self.table)
        # Plots are slow to build, so these two pages are filled when first wanted.
        self._over_time_page, self._plots_page = column(), QWidget()
        self._schema_page = column()
        self.state = StatePanel(self.table)
        self.row_menu = RowMenu(self.table, self.session)
        self.views = QTabWidget(documentMode=True)
        self.views.setAccessibleName("Views of the run")
        self.views.tabBar().setDrawBase(False)
        self.views.addTab(self.why, "Why is this here?")
        self.views.addTab(self._over_time_page, "Over time")
        self.views.addTab(self._plots_page, "Futures compared")
        self.views.addTab(self.state, "State")
        self.views.addTab(self._schema_page, "Schema theorem")
        self._side = column((self._population(), 1), self.breakpoints, self.branches, spacing=8)
        fill(self, Split("debug-columns", (self._side, 27), (self.views, 73)))
        self.views.currentChanged.connect(self._show_view)
        self._state_setup: Setup | None = None
        self._presenting = False
        self._add_commands()

    def _population(self) -> QWidget:
        edits = []
        for name in ("Insert an individual", "Edit this row", "Remove these rows"):
            edits.append(button := action_button(self.main_window.commands[name]))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            button.setAccessibleName(name)
        return pane("Population", self.table, (None, row(*edits, spacing=0)), (self.table, 1))

    @cached_property
    def over_time(self) -> OverTimePanel:
        return OverTimePanel(self.session)

    @cached_property
    def plots(self) -> StatisticPlots:
        plots = StatisticPlots(("fitness", "diversity"))
        plots.generation_clicked.connect(self.session.seek)
        fill(self._plots_page, card(plots))
        return plots

    @property
    def _shown(self) -> WhyPanel | OverTimePanel | StatisticPlots | StatePanel:
        page = self.views.currentWidget()
        if page in (self._over_time_page, self._schema_page):
            return self.over_time
        if page is self._plots_page:
            return self.plots
        return self.state if page is self.state else self.why

    def show_frame(self, frame: Frame) -> None:
        self.breakpoints.show_frame(frame)
        self.branches.show_frame(frame)
        self.table.show_rows(TableRows.of(frame.snapshot))
        if frame.setup is not self._state_setup:
            self._state_setup, snapshot = frame.setup, frame.snapshot
            self._offer(self.state, bool(state_of(snapshot) or columns_of(snapshot, 0)))
            self._offer(self._schema_page, frame.setup.problem.encoding.is_aligned)
        self._shown.show_frame(frame)
        if self._shown is self.state:
            self.over_time.show_frame(frame)

    def _offer(self, page: QWidget, on: bool) -> None:
        """A view that would be empty for this setup is left out."""
        place = self.views.indexOf(page)
        self.views.setTabVisible(place, on)
        self.main_window.commands[f"Show: {self.views.tabText(place)}"].setEnabled(on)

    def receive(self, payload: Any) -> None:
        """Follow a schema, given as text, or explain a row, given as a generation and a row."""
        if isinstance(payload, str):
            self.views.setCurrentWidget(self._schema_page)
            self.over_time.suggest(payload)
        else:
            self.views.setCurrentWidget(self.why)
            self.why.explain(*payload)

    def page_keys(self) -> dict[str, Any]:
        page = self.views.currentWidget()
        if page is self._schema_page and (schema := self.over_time.schema.text().strip()):
            return {"show": ["schema", "theorem"], "schema": schema}
        if page is self._over_time_page:
            return {"show": ["takeover", *["alleles"] * self.over_time.alleles.isVisible()]}
        return {"show": list(self.plots.plots) if page is self._plots_page else ["table"]}

    def present(self, on: bool) -> None:
        self._presenting = on
        for panel in (self.breakpoints, self.branches):
            set_shown(panel, not on)
        self._show_side()

    def _show_side(self) -> None:
        """A presentation keeps the population only where the selected row matters."""
        needs_row = self.views.currentWidget() in (self.why, self.state)
        set_shown(self._side, needs_row or not self._presenting)

    def shut_down(self) -> None:
        for replay in self.findChildren(ReplayTask):
            replay.shut_down()

    def _add_commands(self) -> None:
        commands = self.main_window.commands
        for menu, text, keys, slot in (
            ("Edit", "Add the &breakpoint", "Ctrl+B", self.breakpoints.add),
            ("Edit", "Remove the breakpoint", "Alt+Del", self.breakpoints.remove),
            ("Edit", "Go on wit&hout the edit", "Ctrl+Z", self.branches.undo),
            ("Edit", "Re&name the branch…", "Shift+F2", self.branches.rename),
            ("Edit", "Remove the branch…", "Ctrl+Shift+Del", self.branches.remove),
            ("View", "Ancestry further back", "Shift+F4", self.why.go_further),
            ("View", "Go to the birth", "Ctrl+J", self.why.visit),
            ("View", "Step through the birth", "Ctrl+Shift+J", self.why.step_through),
            ("View", "Undo the zoom", "Ctrl+Home", self._reset_zoom),
            ("File", "Export this view…", "Ctrl+E", self._export),
        ):
            commands.add(menu, text, keys, slot, group=4, owner=self)
        for place in range(self.views.count()):
            show = partial(self.views.setCurrentIndex, place)
            name = f"Show: {self.views.tabText(place)}"
            commands.add("View", name, f"Alt+{place + 1}", show, group=3, owner=self)

    def _reset_zoom(self) -> None:
        if isinstance(self._shown, OverTimePanel | StatisticPlots):
            self._shown.reset_zoom()
        elif self._shown is self.state:
            self.over_time.reset_zoom()

    def _export(self) -> None:
        shown: QWidget = self.why.ancestors if self._shown is self.why else self._shown
        if isinstance(shown, OverTimePanel):
            shown = shown.sheet
        save_picture(self.main_window, "the view", "debug.png", shown)

    @Slot()
    def _show_view(self) -> None:
        page = self.views.currentWidget()
        holders = {
            self._over_time_page: (self._over_time_page, ""),
            self._schema_page: (self._schema_page, "schema"),
            self.state: (self.state.chart_holder, "state"),
        }
        if page in holders:
            holder, part = holders[page]
            add_to(holder, self.over_time)
            self.over_time.show_only(part)
        self._show_side()
        if self.session.frame:
            self.show_frame(self.session.frame)
