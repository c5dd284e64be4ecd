"""The commands that put a second run beside the first."""

import secrets
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Slot
from PySide6.QtWidgets import QMenu, QToolButton

from engine.setups.algorithms import algorithms_for
from engine.setups.objectives import operators_for
from engine.setups.setup import Setup
from muga_gui.session.experiment import Experiment
from muga_gui.shell.window import Window
from muga_gui.views.preset_menu import add_presets
from muga_gui.widgets.dialogs import ask_open_path
from muga_gui.widgets.labels import in_words, name_label
from muga_gui.widgets.text import tooltip


class ComparisonCommands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._unanswered_toggles = 0
        add = partial(window.commands.add, "Run", group=4, on_the_run=True)
        self._kinds = add(
            "&Compare SGA and MGA", "Ctrl+M", self._compare_kinds, icon="compare", checkable=True,
            tip="Run the simple GA and the multiset GA side by side, from the same start",
        )  # fmt: skip
        self.menu = QMenu("Compare w&ith", window.menuBar(), toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill)
        window.commands.place("Run", self.menu.menuAction(), 4, on_the_run=True)
        self._swap = add(
            "Swap the two runs", "Ctrl+Alt+X", self._swap_runs, icon="swap",
            tip="Put the right run on the left, where it can be stepped through, edited and saved",
        )  # fmt: skip
        self._stop = add(
            "Stop comparing", "Ctrl+Shift+M", partial(self._compare_kinds, False), icon="close"
        )
        others = self.menu.menuAction()
        others.setIconText("Compare with…")
        others.setToolTip("Run any other setup beside this one")
        window.commands.set_icon(others, "down")
        window.toolbar.addSeparator()
        window.toolbar.addActions([self._kinds, others])
        if isinstance(button := window.toolbar.widgetForAction(others), QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        window.toolbar.addSeparator()
        self._session.frame_changed.connect(self._show)
        self._session.busy_changed.connect(self._show)

    def _compare_kinds(self, on: bool) -> None:
        def answered(_result: object) -> None:
            self._unanswered_toggles -= 1
            self._show()

        self._unanswered_toggles += 1
        self._session.compare(on, answered)

    def _swap_runs(self) -> None:
        if self._session.may_discard():
            self._session.submit(Experiment.swap_compared)

    @Slot()
    def _show(self) -> None:
        """Match the commands to the run. A lesson may start a comparison, and one may fail."""
        if (frame := self._session.frame) and not self._unanswered_toggles:
            with QSignalBlocker(self._kinds):
                self._kinds.setChecked(frame.compares_kinds)
            self._swap.setEnabled(frame.compared is not None)
            # A second run that is still catching up can be cancelled too.
            self._stop.setEnabled(frame.compared is not None or self._session.is_busy)

    @Slot()
    def _fill(self) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        if (setup := self._session.setup) is None:
            return
        self._offer("algorithm", algorithms_for(setup.problem), setup.algorithm)
        self._offer_operators(setup)
        self.menu.addAction("Another seed", lambda: self._vary({"seed": secrets.randbelow(10**6)}))
        self.menu.addAction("Other settings, such as a rate…", partial(self._vary, {}))
        self.menu.addSeparator()
        add_presets(self.menu.addMenu("A preset"), self._compare_with)
        self.menu.addAction("A setup file…", self._ask_for_file)
        self.menu.addSeparator()
        self.menu.addAction(self._stop)

    def _offer_operators(self, setup: Setup) -> None:
        for role in setup.roles_in_use:
            offered = operators_for(role, setup.problem)
            if len(offered) > 1:
                summaries = {name: each.summary for name, each in offered.items()}
                self._offer(role, summaries, setup[role]["name"])

    def _offer(self, table: str, summaries: dict[str, str], present: str) -> None:
        menu = self.menu.addMenu(f"Another {in_words(table).lower()}")
        menu.setToolTipsVisible(True)
        for name, summary in summaries.items():
            changes = {table if table == "algorithm" else f"{table}.name": name}
            title = name_label(table, name) + " (the present one)" * (name == present)
            action = menu.addAction(title, partial(self._vary, changes))
            action.setToolTip(tooltip(summary))
            action.setEnabled(name != present)

    def _vary(self, changes: dict[str, Any]) -> None:
        """Compare with a setup that differs in just these keys."""
        self._session.change_compared(changes, partial(self._show_pair, not changes), afresh=True)

    def _compare_with(self, source: object) -> None:
        self._session.compare_with(source, partial(self._show_pair, False))

    def _ask_for_file(self) -> None:
        if path := ask_open_path(self._window, "Compare with", "Setups and runs (*.toml *.muga)"):
            self._compare_with(path)

    def _show_pair(self, edit_second: bool, _result: object) -> None:
        self._window.open_workspace("simulate", "compared" if edit_second else None)
