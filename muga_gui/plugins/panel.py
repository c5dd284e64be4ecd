"""The plug-in panel, a window of its own so that it can stand beside the editor."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QTabWidget

from engine.plugins.errors import LoadError, PluginError
from engine.plugins.gallery import example_setup
from engine.plugins.loading import plugins, plugins_in
from engine.plugins.placeholders import Placeholder, absence_in
from engine.plugins.requirements import PluginNeeded, Requirement
from engine.plugins.templates import write_template
from engine.setups.reloading import can_continue, with_current_code
from engine.simulation.beginning import unstarted_by
from engine.stages.roles import PLUGIN_ROLES
from engine.support.errors import InputError
from engine.timeline.branches import TimelineSnapshot, unstarted_past
from engine.timeline.saved.reading import is_saved_run
from muga_gui.plugins.code_view import FailureView
from muga_gui.plugins.comparison_view import ComparisonView
from muga_gui.plugins.dialogs import NewPluginDialog, may_run
from muga_gui.plugins.editor import EDITOR, open_in_editor
from muga_gui.plugins.file_view import ComponentList, FileList
from muga_gui.plugins.library import Library, PluginFile
from muga_gui.plugins.lines_button import CAPTION, LinesButton, failed_call, open_lines
from muga_gui.session.experiment import Experiment
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Window
from muga_gui.widgets.dialogs import Dialog, ask_open_path, ask_save_path
from muga_gui.widgets.layout import Button, Split, card, column, command_button, fill, label, row

_PYTHON = "Python files (*.py)"
_COMPONENTS, _ERROR, _OLD_AND_NEW = range(3)


class PluginPanel(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Plug-ins")
        self._window, self._session = window, window.session
        self._error: PluginError | None = None
        """The run's last failure, until its file is loaded again."""
        self.library = Library(window)
        self.files, self.components = FileList(), ComponentList()
        self.lines = LinesButton(window)
        self.failure, self.comparison = FailureView(self.lines), ComparisonView()
        self.tabs = QTabWidget(documentMode=True)
        self._hint = label(role="muted", wrap=True)
        self._lay_out()
        # Shortcuts belong to one top-level window, and these are wanted in both.
        for menu in ("Plug-ins", "Run"):
            self.addActions(window.commands.menus[menu].actions())
        self.library.changed.connect(self._refresh)
        self.library.loaded.connect(self._announce)
        self._session.setup_changed.connect(self._show_file)
        self.files.currentRowChanged.connect(self._show_file)
        self.components.itemActivated.connect(self.use)
        self.components.currentItemChanged.connect(self._enable_uses)
        window.closing.connect(self.close)
        self._refresh()

    def _lay_out(self) -> None:
        self._new = self._button("New…", "New plug-in")
        self._edit = self._button("Edit", "Edit the plug-in")
        self._reload = self._button("Reload", "Reload the plug-in")
        self._remove = self._button("Remove", "Remove the plug-in")
        self._use = Button("Use in the run", self.use, "Put the selected one in the run's setup")
        self._bench = Button("Try on the bench", self.bench, "Measure and check the selected one")
        buttons = row(
            self._new,
            self._button("Load…", "Load a plug-in"),
            self._edit,
            self._reload,
            self._remove,
            None,
            self._button("Old and new", "Replay with old and new code"),
            self._button("Interrupt", "Interrupt the plug-in"),
        )
        listing = column(
            self._hint, (card(self.components, margin=4), 1), row(None, self._bench, self._use)
        )
        pages = {"Components": listing, "Error": self.failure, "Old and new": self.comparison}
        for title, page in pages.items():
            self.tabs.addTab(column(page, margin=6), title)
        self.tabs.setAccessibleName("Views of the plug-in")
        self.tabs.tabBar().setDrawBase(False)
        panes = Split("plugins", (card(self.files, margin=4), 2), (self.tabs, 9))
        fill(self, column(buttons, (panes, 1), spacing=8), margin=10)
        for button in self.findChildren(Button):
            button.setAutoDefault(False)
        self.resize(1040, 520)

    def _button(self, text: str, command: str) -> Button:
        return command_button(text, self._window.commands[command])

    def reveal(self, tab: int | None = None) -> None:
        """Show the panel. It takes the keyboard from the editor only if no `tab` is given."""
        if tab is not None:
            self.tabs.setCurrentIndex(tab)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, tab is not None)
        self.show()
        if tab is None:
            self.activateWindow()

    def create_file(self) -> None:
        setup = self._session.setup
        dialog = NewPluginDialog(self._window, setup.problem.encoding.name if setup else "bits")
        if dialog.exec():
            example, role = dialog.example, dialog.role.currentText()
            name = example.path.name if example else f"my_{role}.py"
            try:
                if path := ask_save_path(self._window, "New plug-in", name, _PYTHON):
                    if example:
                        example.copy_to(path)
                        file = self.library.load(path, partial(self._run_example, path))
                        self.files.select(file.path)
                    else:
                        write_template(path, role, dialog.encoding.currentText())
                        self.load(path)
                    self.edit()
            except InputError as error:
                self._window.show_error(error)
        dialog.deleteLater()

    def _run_example(self, path: Path) -> None:
        if self._session.load(*example_setup(plugins_in(path))):
            self._window.open_workspace("simulate")

    def choose_file(self) -> None:
        if path := ask_open_path(self._window, "Load a plug-in", _PYTHON):
            self.load(path)

    def offer_to_run(self, path: Path) -> None:
        """A file that was dropped or opened may not have been meant to run."""
        if may_run(self._window, "This is a Python file.", [Requirement(path.absolute(), "", ())]):
            self.load(path)

    def load(self, path: Path) -> None:
        self.files.select(self.library.load(path, self._complete_run).path)
        self.reveal(_COMPONENTS)

    def _complete_run(self) -> None:
        """A run that was opened without its code is read again once all of that is loaded."""
        setup = self._session.setup
        absence = absence_in(setup.components.values()) if setup else None
        if absence and absence.needs and _are_loaded(absence.needs):
            self._load_then_open([], absence.place)

    def satisfy(self, needed: PluginNeeded) -> None:
        """Ask, run the files that a setup, a run or a study names, and open it again."""
        name = needed.file.name if needed.file else "This setup"
        if needed.file and _are_loaded(needed.needs):
            self._load_then_open([], needed.file)  # The files were loaded after it was opened.
            return
        if absent := [need for need in needed.needs if not need.is_present]:
            where = absent[0].path or "a notebook"
            self._window.notices.show_error(
                f"{name} needs {absent[0].names} from {where}, which cannot be found.",
                ("Find the plug-in…", partial(self._find, needed.file)),
            )
        elif may_run(self._window, f"{name} needs a plug-in.", needed.needs):
            self._load_then_open([need.path for need in needed.needs if need.path], needed.file)
        else:
            self._window.notices.show_info(
                f"No plug-in was run, so {name} cannot be run or replayed."
            )

    def _find(self, opening: Path | None) -> None:
        if path := ask_open_path(self._window, "Find the plug-in", _PYTHON):
            self._load_then_open([path], opening)

    def _load_then_open(self, paths: Sequence[Path], opening: Path | None) -> None:
        if paths:
            self.library.load(paths[0], partial(self._load_then_open, paths[1:], opening))
        elif opening and opening.is_dir():
            self._window.open_path(opening)
        elif opening and not is_saved_run(opening):
            self._session.submit(lambda run: run.load(opening), None, self._still_needs, PREPARING)
        elif opening:
            self._reopen(opening)

    def _reopen(self, path: Path) -> None:
        """A run that was opened without its code is read again, and stays at its generation."""
        frame = self._session.frame
        is_shown = frame is not None and frame.file == path.absolute()

        def opened(_: object) -> None:
            if frame and is_shown:
                self._session.seek(frame.generation)
                self._window.notices.show_info(f"{path.name} has its plug-in now, and can go on.")
            setup = self._session.setup
            if setup and (absence := absence_in(setup.components.values())) and absence.needs:
                self._still_needs(PluginNeeded.of(absence.needs, path))

        self._session.load(path, done=opened, failed=self._still_needs)

    def _still_needs(self, error: BaseException) -> None:
        """Show an error, but never ask again for a file that was just run, which would loop."""
        if isinstance(error, PluginNeeded):
            for need in error.needs:
                if need.path and (file := self.library.files.get(need.path)) and file.components:
                    self._window.notices.show_error(f"{need.path} no longer defines {need.names}.")
                    return
        self._window.show_error(error)

    def edit(self) -> None:
        if (file := self._selected()) and not open_in_editor(file.path, self._window.settings):
            self._window.notices.show_error(
                f"No editor would open {file.path}.", ("Choose the editor…", self.choose_editor)
            )

    def choose_editor(self) -> None:
        if program := ask_open_path(self._window, "Choose the program that edits plug-ins"):
            self._window.settings.setValue(EDITOR, str(program))
            if self.files.selected:
                self.edit()

    def reload(self) -> None:
        if file := self._selected():
            self.library.load(file.path)

    def remove(self) -> None:
        if file := self._selected():
            try:
                self.library.remove(file)
            except InputError as error:
                self._hint.setText(str(error))
                self._hint.show()
                self.reveal(_COMPONENTS)

    def interrupt(self) -> None:
        if not self.library.interrupt():
            self._window.notices.show_info("No plug-in code is running just now.")

    def compare(self) -> None:
        self.comparison.show_message("Replaying…")
        self.reveal(_OLD_AND_NEW)
        self.library.compare(
            self.comparison.show_comparison, lambda error: self.comparison.show_message(str(error))
        )

    @Slot()
    def use(self) -> None:
        if (plugin := self.components.selected) and (setup := self._session.setup):
            self._session.change(plugin.changes_to_use(setup.tables))

    def bench(self) -> None:
        if plugin := self.components.selected:
            self._window.open_workspace("bench", plugin)
            self.hide()

    def show_error(self, error: PluginError) -> None:
        self._error = error
        self.files.select(error.failure.source.path)
        self._show_file()
        call = failed_call(error)
        self._window.notices.show_error(
            error.failure.summary,
            (
                "Show the line" if error.failure.raised else "Show the code",
                partial(self.reveal, _ERROR),
            ),
            (CAPTION, partial(open_lines, self._window, call)) if call else None,
        )
        self.reveal(_ERROR)

    def _selected(self) -> PluginFile | None:
        if self.files.selected is None:
            self.reveal()
        return self.files.selected

    @Slot(object, bool)
    def _announce(self, file: PluginFile, recoded: bool) -> None:
        notices, error = self._window.notices, self._error
        if file.error:
            self.files.select(file.path)
            notices.show_error(
                str(file.error).partition("\n")[0], ("Show the error", partial(self.reveal, _ERROR))
            )
            self.reveal(_ERROR)
            return
        mended = error if error and error.failure.source.path == file.path else None
        self._error = None if mended else error
        self._show_file()
        if self.tabs.currentIndex() == _ERROR and self._error is None:
            self.tabs.setCurrentIndex(_COMPONENTS)
        held = self._session.setup.plugins if self._session.setup else {}
        used = {key for key, each in held.items() if not isinstance(each, Placeholder)}
        if gone := used - {plugin.key for plugin in plugins()}:
            names = Requirement(None, "", tuple(sorted(gone))).names
            notices.show_error(f"The run keeps the old code of {names}, which no file defines now.")
        elif mended and (unstarted := unstarted_past(mended)):
            self._start_again(unstarted)
        elif mended and recoded:
            notices.show_info(f"Reloaded {file.path.name}.", ("Continue", self._session.run))
        elif recoded:
            offer = "Replay with old and new code", self.compare
            notices.show_info(f"The run now uses the new code of {file.path.name}.", offer)
        else:
            names = ", ".join(plugin.name for plugin in file.components)
            notices.show_info(f"Loaded {file.path.name}: {names}.")
        if recoded and self.isVisible() and self.tabs.currentIndex() == _OLD_AND_NEW:
            self.compare()

    def _start_again(self, unstarted: TimelineSnapshot) -> None:
        def start(run: Experiment) -> None:
            new = with_current_code(unstarted.setup)
            # The timeline snapshot holds the fitness values that the first attempt computed.
            is_same_run = can_continue(unstarted.setup, new)
            run.start(unstarted.continued_with(new) if is_same_run else new)

        if self._session.may_discard():
            self._session.submit(start, notice=PREPARING)

    @Slot()
    def _refresh(self) -> None:
        self.files.show_files(list(self.library.files.values()))
        self._show_file()

    @Slot()
    def _show_file(self) -> None:
        file = self.files.selected
        self.components.show_file(file, self._session.setup)
        for button in (self._edit, self._reload, self._remove):
            button.setEnabled(file is not None)
        self._reload.setText("Reload" if file is None or file.trusted else "Load it")
        self._enable_uses()
        self._hint.setText(_hint(file))
        self._hint.setVisible(bool(_hint(file)))
        self._show_failure(file)

    @Slot()
    def _enable_uses(self) -> None:
        plugin = self.components.selected
        self._use.setEnabled(plugin is not None)
        self._bench.setEnabled(plugin is not None and plugin.role in PLUGIN_ROLES)

    def _show_failure(self, file: PluginFile | None) -> None:
        error, fix = file.error if file else None, "Fix the file and save it."
        self.lines.show_error(None if error else self._error)
        if isinstance(error, LoadError):
            kept = (
                " Until then its last good code stays in use." if file and file.components else ""
            )
            self.failure.show_failure(error.failure, fix + kept)
        elif error:
            self.failure.show_message(str(error))
        elif self._error:
            state = "The run is paused at its last complete generation."
            state = "The run could not start." if unstarted_by(self._error) else state
            self.failure.show_failure(self._error.failure, f"{state} {fix}")
        else:
            self.failure.show_message("", "Nothing has gone wrong.")


def _are_loaded(needs: Sequence[Requirement]) -> bool:
    offered = {plugin.key for plugin in plugins()}
    return all(offered.issuperset(need.components) for need in needs)


def _hint(file: PluginFile | None) -> str:
    if file is None:
        return (
            "A plug-in is a Python file with problems and operators of your own. "
            "New… writes one that works, for you to change."
        )
    return "" if file.trusted else f"{file.path} is from an earlier launch. Load it to run it."
