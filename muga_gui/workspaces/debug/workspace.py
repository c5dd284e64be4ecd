"""The Debug workspace."""

from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QTabWidget, QWidget

from muga_gui.plots.statistic_plots import StatisticPlots
from muga_gui.session.frame import Frame
from muga_gui.shell.saving import save_picture
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.population_model import TableRows
from muga_gui.views.row_menu import RowMenu
from muga_gui.widgets.layout import Split, card, fill
from muga_gui.workspaces.debug.branches import BranchPanel
from muga_gui.workspaces.debug.breakpoints import BreakpointPanel
from muga_gui.workspaces.debug.over_time import OverTimePanel
from muga_gui.workspaces.debug.replay_task import ReplayTask
from muga_gui.workspaces.debug.state import StatePanel
from muga_gui.workspaces.debug.why import WhyPanel


class Debug(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.breakpoints, self.branches = BreakpointPanel(self.session), BranchPanel(self.session)
        self.why = WhyPanel(window)
        # Plots are slow to build, so these two pages are filled when first wanted.
        self._over_time_page, self._plots_page = QWidget(), QWidget()
        self.table = self.why.table
        self.state = StatePanel(self.table)
        self.row_menu = RowMenu(self.table, self.session)
        self.views = QTabWidget(documentMode=True)
        self.views.setAccessibleName("Views of the run")
        self.views.tabBar().setDrawBase(False)
        self.views.addTab(self.why, "Why is this here?")
        self.views.addTab(self._over_time_page, "Over time")
        self.views.addTab(self._plots_page, "Futures compared")
        self.views.addTab(self.state, "State")
        self.views.currentChanged.connect(self._show_view)
        self._side = Split("debug-side", (self.breakpoints, 50), (self.branches, 50), vertical=True)
        fill(self, Split("debug", (self._side, 21), (self.views, 79)))
        self._add_commands()

    @cached_property
    def over_time(self) -> OverTimePanel:
        fill(self._over_time_page, panel := OverTimePanel(self.session))
        return panel

    @cached_property
    def plots(self) -> StatisticPlots:
        plots = StatisticPlots(("fitness", "diversity"))
        plots.generation_clicked.connect(self.session.seek)
        fill(self._plots_page, card(plots))
        return plots

    @property
    def _shown(self) -> WhyPanel | OverTimePanel | StatisticPlots | StatePanel:
        page = self.views.currentWidget()
        if page is self._over_time_page:
            return self.over_time
        if page is self._plots_page:
            return self.plots
        return self.state if page is self.state else self.why

    def show_frame(self, frame: Frame) -> None:
        self.breakpoints.show_frame(frame)
        self.branches.show_frame(frame)
        self.table.show_rows(TableRows.of(frame.snapshot))
        self._shown.show_frame(frame)

    def receive(self, payload: Any) -> None:
        """Explain a row. The payload is a generation and a row of its population."""
        self.views.setCurrentWidget(self.why)
        self.why.explain(*payload)

    def present(self, on: bool) -> None:
        self._side.setVisible(not on)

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

    def _export(self) -> None:
        shown: QWidget = self.why.ancestors if self._shown is self.why else self._shown
        if isinstance(shown, OverTimePanel | StatePanel):
            shown = shown.sheet
        save_picture(self.main_window, "the view", "debug.png", shown)

    @Slot()
    def _show_view(self) -> None:
        # Two views share one population table, so that its selection and its commands serve both.
        if isinstance(shown := self._shown, WhyPanel | StatePanel):
            holder = shown.population_holder.layout()
            assert holder
            holder.addWidget(self.why.population)
        if self.session.frame:
            self.show_frame(self.session.frame)
