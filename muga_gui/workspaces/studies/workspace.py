"""The Studies workspace: a design on the left, its results on the right."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QToolButton

from engine.studies.design.drafts import Draft
from engine.studies.design.study import Cell, Study
from engine.studies.storage.results import Results, open_results
from engine.studies.storage.store import DATABASE, REPORT
from engine.support.errors import InputError
from muga_gui.session.runner import Runner
from muga_gui.shell.saving import save_now
from muga_gui.shell.window import Window, Workspace
from muga_gui.widgets.dialogs import ask_folder, ask_open_path
from muga_gui.widgets.layout import Split, action_button, card, fill, label, row
from muga_gui.widgets.text import counted
from muga_gui.workspaces.studies.designer import UNSAVED, Designer
from muga_gui.workspaces.studies.exporting import Exporter, show_in_system
from muga_gui.workspaces.studies.launcher import Launcher
from muga_gui.workspaces.studies.replay import Replay
from muga_gui.workspaces.studies.results_panel import ResultsPanel

FIRST_STUDY = "multiset-paper"
_STUDIES = "Studies (*.toml)"
_INVITATION = (
    "Press Run study to reproduce a paper, or New to compare variants of your own setup.\n"
    "Figures and tests appear here as the runs end."
)


class Studies(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.designer = Designer(self.session, window.settings)
        self.launcher = Launcher(window.settings, self.toggle)
        self.exporter = Exporter(window, self, lambda: self.panel)
        self.reader = Runner(self)
        self._chosen_folder: tuple[Draft, Path] | None = None
        self._stored_folder: Path | None = None
        self._result_actions = [*self.exporter.actions, *self._add_result_commands()]
        self._offer_result_actions(False)
        buttons = row(*self._add_design_commands(), None, spacing=0)
        self._side = card(buttons, (self.designer, 1), self.launcher)
        invitation = label(_INVITATION, "muted", wrap=True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._results_area = QStackedWidget()
        self._results_area.addWidget(card((invitation, 1)))
        fill(self, Split("studies", (self._side, 27), (self._results_area, 73)))
        for runner in (self.launcher.runner, self.reader):
            runner.failed.connect(window.show_error)
        self.launcher.began.connect(self._follow)
        self.launcher.ended.connect(self._announce)
        self.designer.replaced.connect(self._offer_back)
        if not self.designer.recall():
            self.designer.open(FIRST_STUDY)

    @cached_property
    def panel(self) -> ResultsPanel:
        """The panel is built when the first results come, so that the tab opens quickly."""
        panel = ResultsPanel(self.exporter.actions)
        panel.analyst.failed.connect(self.main_window.show_error)
        panel.run_chosen.connect(self._replay)
        self.launcher.advanced.connect(panel.note_new_runs)
        self._results_area.addWidget(panel)
        return panel

    def receive(self, payload: str | Path) -> None:
        """Open a built-in study by its name, a study file, or an output folder."""
        if isinstance(payload, Path) and (payload.is_dir() or payload.name == DATABASE):
            self._open_results(payload if payload.is_dir() else payload.parent)
        else:
            self._attempt(partial(self.designer.open, payload))

    def page_keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"study": self.designer.draft, "start": 0, "show": ["study"]}
        if self._results_area.currentIndex():
            shown, figures = self.panel.bar.view, self.panel.bar.experiment.figures
            keys["figure"] = figures.index(shown) + 1 if shown in figures else 1
        return keys

    def turn_page(self, step: int) -> None:
        if self._results_area.currentIndex():
            self.panel.bar.step_figure(step)

    def present(self, on: bool) -> None:
        self._side.setHidden(on and bool(self._results_area.currentIndex()))

    def shut_down(self) -> None:
        self.designer.remember()
        self.launcher.shut_down()
        for runner in self.findChildren(Runner):
            runner.close()

    def toggle(self) -> None:
        if self.launcher.runner.busy:
            self.launcher.cancel()
            return
        if stored := self.designer.stored:
            self._start(lambda: stored, self._stored_folder)
            return
        draft, chosen = self.designer.draft, self._chosen_folder
        self._start(draft.study, chosen[1] if chosen and chosen[0] == draft else None)

    def _commands_in(self, menu: str) -> Callable[..., QAction]:
        return partial(self.main_window.commands.add, menu, owner=self, group=6)

    def _add_design_commands(self) -> list[QToolButton]:
        file, edit, run = map(self._commands_in, ("File", "Edit", "Run"))
        designer, add = self.designer, self.designer.form.add_current
        run("Run or cancel the study", "Ctrl+Return", self.toggle, icon="play")
        run("Run the study into a folder…", "Ctrl+Shift+Return", self._run_into_folder)
        edit("Add the current problem", "Alt+Shift+P", partial(add, Draft.with_problem))
        edit("Add the current algorithm", "Alt+A", partial(add, Draft.with_algorithm))
        new = file(
            "New study from the current setup", "Alt+N", designer.start_from_setup, icon="add"
        )
        open_ = file("Open a study or its results…", "Alt+Shift+O", self._ask_to_open, icon="open")
        save = file("Save the study as…", "Alt+Shift+S", self._save, icon="save")
        return [
            action_button(new, "New"),
            action_button(open_, "Open"),
            action_button(save, "Save"),
        ]

    def _add_result_commands(self) -> list[QAction]:
        run, view = map(self._commands_in, ("Run", "View"))
        return [
            run(
                "Open the selected run in the debugger", "Alt+D", lambda: self.panel.open_selected()
            ),
            view("Next figure", "Alt+.", lambda: self.panel.bar.step_figure(1)),
            view("Previous figure", "Alt+,", lambda: self.panel.bar.step_figure(-1)),
        ]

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
            if self.designer.stored:
                self._stored_folder = folder
            else:
                self._chosen_folder = self.designer.draft, folder
            self.toggle()

    def _ask_to_open(self) -> None:
        kinds = f"Studies and their results (*.toml {DATABASE})"
        if path := ask_open_path(self, "Open a study or its results", kinds):
            self.receive(path)

    def _save(self) -> None:
        if self.designer.stored:
            self.main_window.notices.show_info(
                f"This study is already kept in {self._stored_folder}."
            )
            return
        save_now(self.main_window, "the study", "study.toml", _STUDIES, self.designer.save)

    def _open_results(self, folder: Path) -> None:
        def show(results: Results) -> None:
            self._stored_folder = folder
            self.designer.show_stored(results.study, folder.absolute().name)
            self._follow(results.study, lambda: results)
            self._announce(results)

        if self._is_free():
            self.reader.compute(lambda _: open_results(folder), show)

    @Slot(object, object)
    def _follow(self, study: Study, source: Callable[[], Results]) -> None:
        self.panel.follow(study, source)
        self._results_area.setCurrentWidget(self.panel)
        self._offer_result_actions(True)
        self.present(self.main_window.presenting)

    def _offer_result_actions(self, on: bool) -> None:
        for action in self._result_actions:
            action.setEnabled(on)

    @Slot(object, object)
    def _announce(self, results: Results, messages: Sequence[str] = ()) -> None:
        self.panel.refresh()
        notices, folder, study = self.main_window.notices, results.store.folder, results.study
        if messages or folder is None:
            notices.show_error(" ".join(messages))
        elif failures := results.failures:
            cell, _, error = failures[0]
            self.panel.show_runs()
            notices.show_error(f"{counted(len(failures), 'run')} failed. On {cell.name}: {error}")
        elif results.missing:
            text = f"{study.title}: {counted(results.missing, 'run')} still to make."
            notices.show_info(text, ("Resume", partial(self._start, lambda: study, folder)))
        else:
            offer = "Open the report", partial(show_in_system, folder / REPORT)
            offers = [offer] if (folder / REPORT).exists() else []  # the database may be a copy
            notices.show_info(f"The results are in {folder}", *offers)

    @Slot(object)
    def _offer_back(self, draft: Draft) -> None:
        back = "Bring it back", partial(self.designer.take, draft, UNSAVED, False)
        self.main_window.notices.show_info("The study that you had edited was not saved.", back)

    @Slot(object, object, int)
    def _replay(self, results: Results, cell: Cell, run: int) -> None:
        Replay(self.main_window, results, cell, run)
