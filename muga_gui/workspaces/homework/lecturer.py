"""Writes a class's sheets, and marks what it hands in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QProgressBar, QTabWidget

from engine.support.outputs import holds_other_work
from engine.support.wording import count
from engine.teaching.exercises.exercise import Exercise
from engine.teaching.exercises.marking import Marks, mark
from engine.teaching.exercises.sheets import ALL_SHEETS, Sheets
from engine.teaching.exercises.students import Roster
from engine.teaching.exercises.tasks import Homework
from muga_gui.shell.saving import TABLES, save_now
from muga_gui.shell.window import Workspace
from muga_gui.widgets.dialogs import ask_folder, ask_open_path, may_replace
from muga_gui.widgets.layout import Split, card, command_button, fill, label, row, scrolled
from muga_gui.workspaces.homework.marks_view import MarksView
from muga_gui.workspaces.homework.page import Page, text_field

Progress = Callable[[float], None]
_SHEETS = "Spreadsheets (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
_NO_ROSTER = "A roster is a spreadsheet with a column headed “student”, of names or numbers."
_CODE = "Each code gives other numbers. Mark with the code that the homework was set with"
_SETTING = (
    "Students can also answer without a sheet, under “Answer for credit”. Anyone with MuGA and the "
    "class code can write the key, so supervise a test."
)
_MARKING = "Put the files that were handed in together in one folder."


class LecturerPage(Page):
    def __init__(self, workspace: Workspace, pages: QTabWidget) -> None:
        purpose = "For the lecturer: write each student's sheet, and mark the answers"
        super().__init__(workspace, pages, "Set and mark", purpose)
        self.roster_path: Path | None = None
        self.results = MarksView()
        add = partial(self.command, "File")
        choosing = add("Choose a roster…", "", self._choose_roster, "List the students", "open")
        writing = add("Write sheets…", "", self._write, "Write the sheets and the key", "export")
        folder = add("Mark a folder…", "", self._mark_folder, "Mark every file in it", "check")
        file = add("Mark a file…", "", self._mark_file, "Mark one table of answers")
        saving = add("Save the marks…", "", self._save, "Write the marks as a table", "save")
        self.roster_label = label(_NO_ROSTER, "muted", wrap=True)
        self.class_code = text_field("Class code", _CODE, "Class code, such as 2027 (optional)")
        self._bar = QProgressBar(maximum=100, textVisible=False)
        self._bar.setFixedHeight(8)
        self._bar.hide()
        side = card(
            label("1. The class", "heading"), command_button("Choose a roster…", choosing),
            self.roster_label, self.class_code,
            label("2. Set the homework", "heading"), command_button("Write sheets…", writing),
            label(_SETTING, "muted", wrap=True),
            label("3. Mark it", "heading"),
            row(command_button("Mark a folder…", folder), command_button("Mark a file…", file)),
            label(_MARKING, "muted", wrap=True), self._bar, None,
            command_button("Save the marks…", saving, primary=True), margin=10, spacing=8,
        )  # fmt: skip
        fill(self, Split("marking", (scrolled(side), 27), (self.results, 73)), margin=4)
        self.class_code.textChanged.connect(lambda: self.results.show_marks(None))
        self.runner.busy_changed.connect(self._show_busy)
        self.runner.progressed.connect(lambda share: self._bar.setValue(round(100 * share)))

    def show_exercise(self, exercise: Exercise) -> None:
        self.runner.cancel()
        self.results.show_marks(None)

    def _show_busy(self, busy: bool) -> None:
        self._bar.setValue(0)
        self._bar.setVisible(busy)

    def _choose_roster(self, then: Callable[[], object] = lambda: None) -> None:
        def chosen(roster: Roster) -> None:
            self.roster_path = roster.path
            self.results.show_marks(None)
            self.main_window.notices.dismiss()
            students = f"{roster.path.name} lists {count(len(roster.students), 'student')}."
            self.roster_label.setText(" ".join([students, *roster.notes]))
            then()

        if path := ask_open_path(self, "Choose a roster", _SHEETS):
            self.runner.compute(lambda _: Roster(path), chosen)

    def _write(self) -> None:
        exercise, path, class_code = self.exercise, self.roster_path, self.class_code.text()
        if not path:
            self._choose_roster(self._write)
            return
        if not (
            exercise and (folder := ask_folder(self, "Choose a folder for the sheets and key"))
        ):
            return

        def plan(_progress: Progress) -> tuple[Sheets, list[Path]]:
            sheets = Sheets(exercise, Roster(path).students, folder)  # It may have been edited.
            return sheets, [path for path, _, own in sheets.outputs if holds_other_work(path, own)]

        def write(planned: tuple[Sheets, list[Path]]) -> None:
            sheets, in_the_way = planned
            if may_replace(self, in_the_way):
                self.runner.compute(
                    lambda progress: sheets.write(Homework(exercise, class_code), progress),
                    partial(self._confirm, sheets),
                )

        self.runner.compute(plan, write)

    def _confirm(self, sheets: Sheets, notes: list[str]) -> None:
        def opener(path: Path) -> Callable[[], object]:
            return partial(QDesktopServices.openUrl, QUrl.fromLocalFile(str(path.absolute())))

        self.main_window.notices.show_info(
            " ".join([sheets.summary, *notes]),
            ("Open for printing", opener(sheets.folder / ALL_SHEETS)),
            ("Show the folder", opener(sheets.folder)),
        )

    def _mark_folder(self) -> None:
        self._mark(ask_folder(self, "Choose the folder of answers"))

    def _mark_file(self) -> None:
        self._mark(ask_open_path(self, "Choose a table of answers", _SHEETS))

    def _mark(self, source: Path | None) -> None:
        exercise, path, class_code = self.exercise, self.roster_path, self.class_code.text()
        if not (source and exercise):
            return

        def work(progress: Progress) -> Marks:
            roster = Roster(path) if path else None
            return mark(Homework(exercise, class_code), [source], roster, progress)

        self.results.show_marks(None)
        self.runner.compute(work, self.results.show_marks)

    def _save(self) -> None:
        if marks := self.results.marks:
            name = f"{marks.exercise.name}-marks.csv"
            save_now(self.main_window, "the marks", name, TABLES, marks.write)
        else:
            self.main_window.notices.show_info("There are no marks yet. Mark a folder first.")
