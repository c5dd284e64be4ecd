"""The Studies workspace: a design on the left, its results on the right."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMenu, QToolButton

from engine.core.errors import InputError
from engine.studies.design.drafts import Draft
from engine.studies.design.study import Cell, Study
from engine.studies.storage.results import Results, open_results
from engine.studies.storage.store import DATABASE, REPORT
from muga_gui.runner import Runner
from muga_gui.saving import save_now
from muga_gui.widgets.dialogs import ask_folder, ask_open_path
from muga_gui.widgets.layout import Button, Split, card, fill, row
from muga_gui.widgets.text import counted
from muga_gui.window import Window
from muga_gui.workspace import Workspace
from muga_gui.workspaces.studies.designer import UNSAVED, Designer
from muga_gui.workspaces.studies.exporting import Exporter, show_in_system
from muga_gui.workspaces.studies.launcher import Launcher
from muga_gui.workspaces.studies.replay import Replay
from muga_gui.workspaces.studies.results_panel import TABLES, ResultsPanel

FIRST_STUDY = "multiset-paper"
_STUDIES = "Studies (*.toml)"


class Studies(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.designer = Designer(self.session, window.settings)
        self.launcher = Launcher(window.settings, self.toggle)
        self._export = Button("Export", lambda: None, "Write the results to a file", "export")
        self.panel = ResultsPanel(self._export)
        self.exporter = Exporter(window, self, self.panel)
        self._export.setMenu(menu := QMenu(self))
        menu.addActions(self.exporter.actions)
        self.reader = Runner(self)
        self._chosen_folder: tuple[Draft, Path] | None = None
        self._side = card(
            row(*self._add_commands(), None, spacing=0), (self.designer, 1), self.launcher
        )
        fill(self, Split("studies", (self._side, 27), (self.panel, 73)))
        for runner in (self.launcher.runner, self.panel.analyst, self.reader):
            runner.failed.connect(window.show_error)
        self.launcher.began.connect(self._follow)
        self.launcher.advanced.connect(self.panel.note_new_runs)
        self.launcher.ended.connect(self._announce)
        self.designer.replaced.connect(self._offer_back)
        self.panel.run_chosen.connect(self._replay)
        self._offer_exports(False)
        if not self.designer.recall():
            self.designer.open(FIRST_STUDY)

    def receive(self, payload: str | Path) -> None:
        """A built-in study's name, a study file, or an output folder."""
        if isinstance(payload, Path) and (payload.is_dir() or payload.name == DATABASE):
            self._open_results(payload if payload.is_dir() else payload.parent)
        else:
            self._attempt(partial(self.designer.open, payload))

    def present(self, on: bool) -> None:
        self._side.setVisible(not on)

    def shut_down(self) -> None:
        self.designer.remember()
        self.launcher.shut_down()
        for runner in (
            self.designer.checker,
            self.panel.analyst,
            self.reader,
            self.exporter.runner,
        ):
            runner.close()

    def toggle(self) -> None:
        if self.launcher.runner.busy:
            self.launcher.cancel()
            return
        draft, chosen = self.designer.draft, self._chosen_folder
        self._start(draft.study, chosen[1] if chosen and chosen[0] == draft else None)

    def _add_commands(self) -> list[QToolButton]:
        add, form = partial(self.main_window.commands.add, owner=self), self.designer.form
        file, edit, run, view = (
            partial(add, menu, group=6) for menu in ("File", "Edit", "Run", "View")
        )
        run("Run or cancel the study", "Ctrl+Return", self.toggle, icon="play")
        run("Run the study into a folder…", "Ctrl+Shift+Return", self._run_into_folder)
        run("Open the selected run in the debugger", "Alt+D", self.panel.open_selected)
        edit(
            "Add the current problem", "Alt+Shift+P", partial(form.add_current, Draft.with_problem)
        )
        edit("Add the current algorithm", "Alt+A", partial(form.add_current, Draft.with_algorithm))
        view("Next figure", "Alt+.", partial(self.panel.bar.step_figure, 1))
        view("Previous figure", "Alt+,", partial(self.panel.bar.step_figure, -1))
        actions = {
            "New": file(
                "New study from the current setup",
                "Alt+N",
                self.designer.start_from_setup,
                icon="add",
            ),
            "Open": file(
                "Open a study or its results…", "Alt+Shift+O", self._ask_to_open, icon="open"
            ),
            "Save": file("Save the study as…", "Alt+Shift+S", self._save, icon="save"),
        }
        buttons = []
        for text, action in actions.items():
            action.setIconText(text)
            buttons.append(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon))
            buttons[-1].setDefaultAction(action)
        return buttons

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except InputError as error:
            self.main_window.show_error(error)

    def _start(self, make: Callable[[], Study], folder: Path | None) -> None:
        if self._is_free():
            self.main_window.notices.dismiss()
            self._attempt(partial(self.launcher.start, make, folder))

    def _is_free(self) -> bool:
        if self.launcher.runner.busy:
            self.main_window.notices.show_info("A study is running. Cancel it first.")
        return not self.launcher.runner.busy

    def _run_into_folder(self) -> None:
        if self._is_free() and (folder := ask_folder(self, "Keep the study's results in")):
            self._chosen_folder = self.designer.draft, folder
            self.toggle()

    def _ask_to_open(self) -> None:
        kinds = f"Studies and their results (*.toml {DATABASE})"
        if path := ask_open_path(self, "Open a study or its results", kinds):
            self.receive(path)

    def _save(self) -> None:
        save_now(self.main_window, "the study", "study.toml", _STUDIES, self.designer.save)

    def _open_results(self, folder: Path) -> None:
        def show(results: Results) -> None:
            self._follow(results.study, lambda: results)
            self._announce(results)

        if self._is_free():
            self.reader.compute(lambda _: open_results(folder), show)

    @Slot(object, object)
    def _follow(self, study: Study, source: Callable[[], Results]) -> None:
        self.panel.follow(study, source)
        self._offer_exports(True)

    def _offer_exports(self, on: bool) -> None:
        for action in self.exporter.actions:
            action.setEnabled(on)

    @Slot(object)
    def _announce(self, results: Results) -> None:
        self.panel.refresh()
        notices, folder, study = self.main_window.notices, results.store.folder, results.study
        assert folder is not None
        if failures := results.failures:
            cell, _, error = failures[0]
            self.panel.tabs.setCurrentIndex(TABLES.index("Runs"))
            notices.show_error(f"{counted(len(failures), 'run')} failed. On {cell.name}: {error}")
        elif results.missing:
            text = f"{study.title}: {counted(results.missing, 'run')} still to make."
            notices.show_info(text, ("Resume", partial(self._start, lambda: study, folder)))
        else:
            offer = "Open the report", partial(show_in_system, folder / REPORT)
            notices.show_info(f"The results are in {folder}", offer)

    @Slot(object)
    def _offer_back(self, draft: Draft) -> None:
        back = "Bring it back", partial(self.designer.take, draft, UNSAVED, False)
        self.main_window.notices.show_info("The study that you had edited was not saved.", back)

    @Slot(object, object, int)
    def _replay(self, results: Results, cell: Cell, run: int) -> None:
        Replay(self.main_window, results, cell, run)
