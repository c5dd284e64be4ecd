"""The commands that open a problem file and edit a knapsack's items."""

from pathlib import Path

from PySide6.QtCore import Slot

from engine.problems.knapsack import Knapsack
from engine.support.errors import InputError
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Feature, Window
from muga_gui.widgets.dialogs import ask_open_path


class ProblemFiles(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        window.openers["*"] = self._preview
        window.session.problem_file_chosen.connect(self._preview_in_setup)
        add = window.commands.add
        add(
            "File", "Open a problem &file…", "Ctrl+Alt+O", self._choose, icon="open", group=1,
            tip="Items, cities, clauses, a graph, jobs or data. You can also drop a file here",
        )  # fmt: skip
        self._edit = add(
            "Edit", "Edit the i&tems…", "Ctrl+Alt+I", self._edit_items, icon="edit", group=8,
            tip="Change the knapsack's items, or paste some from a spreadsheet",
        )  # fmt: skip
        self._enable(None)
        window.session.frame_changed.connect(self._enable)

    @Slot(object)
    def _enable(self, frame: Frame | None) -> None:
        self._edit.setEnabled(frame is not None and isinstance(frame.setup.problem, Knapsack))

    def _choose(self) -> None:
        if path := ask_open_path(self._window, "Open a problem file"):
            self._window.open_path(path)

    def _preview(self, path: Path, keep_operators: bool = False) -> None:
        from muga_gui.problem_files.file_dialog import ProblemFileDialog

        ProblemFileDialog(self._window, path, keep_operators).open()

    @Slot(object)
    def _preview_in_setup(self, path: Path) -> None:
        self._preview(path, keep_operators=True)

    def _edit_items(self) -> None:
        from muga_gui.problem_files.item_editor import ItemEditor

        setup = self._session.setup
        if setup and isinstance(setup.problem, Knapsack):
            try:
                ItemEditor(self._window, setup.problem).open()
            except InputError as error:
                self._window.show_error(error)
