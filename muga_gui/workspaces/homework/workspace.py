"""The Homework workspace."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from engine.support.errors import InputError
from engine.teaching.exercises.exercise import Exercise, read_exercise, shipped_exercises
from muga_gui.session.runner import Post, Runner
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.fields import Choice
from muga_gui.widgets.dialogs import ask_open_path
from muga_gui.widgets.layout import column, command_button, fill, label, row
from muga_gui.workspaces.homework.credit import CreditPage
from muga_gui.workspaces.homework.lecturer import LecturerPage
from muga_gui.workspaces.homework.page import Page
from muga_gui.workspaces.homework.practice import PracticePage

_LAST_EXERCISE = "homework/exercise"


class HomeworkWorkspace(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._exercises: dict[str, Exercise] = {}
        self._reader = Runner(self)
        self._reader.failed.connect(window.show_error)
        self.pages = QTabWidget()
        self.pages.tabBar().setAccessibleName("What to do with the exercise")
        self.practice, self.credit = PracticePage(self, self.pages), CreditPage(self, self.pages)
        self.lecturer = LecturerPage(self, self.pages)
        opening = window.commands.add(
            "File", "Open an exercise…", "Ctrl+L", self._ask_for_file, icon="open", group=1,
            owner=self, tip="Open an exercise file from your lecturer, or one of your own",
        )  # fmt: skip
        self.choice = Choice({}, "Exercise", "Choose an exercise")
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.choice.edited.connect(lambda title: self._show(self._exercises[title]))
        top = row(label("Exercise", "heading"), self.choice, command_button("Open…", opening), None)
        fill(self, column(top, (self.pages, 1)))
        self.pages.currentChanged.connect(lambda _: self._page.catch_up())
        self._read(str(window.settings.value(_LAST_EXERCISE, "")), must_exist=False)

    @property
    def _page(self) -> Page:
        page = self.pages.currentWidget()
        assert isinstance(page, Page)
        return page

    def receive(self, payload: str | Path) -> None:
        """Open one of our exercises by name, or an exercise file."""
        self._read(payload, must_exist=True)

    def turn_page(self, step: int) -> None:
        if self._page is self.practice:
            self.practice.working.turn(step)

    def shut_down(self) -> None:
        for runner in self.findChildren(Runner):
            runner.close()

    def _ask_for_file(self) -> None:
        if path := ask_open_path(self, "Open an exercise", "Exercises (*.toml)"):
            self.receive(path)

    def _read(self, source: str | Path, must_exist: bool) -> None:
        def work(post: Post, _cancelled: object) -> None:
            ours = shipped_exercises()
            post(self._offer, ours)
            try:
                post(self._show, read_exercise(source))
            except InputError:
                post(self._fall_back_on, ours[0])
                if must_exist:
                    raise

        self._reader.start(work)

    def _fall_back_on(self, exercise: Exercise) -> None:
        if not self._page.exercise:
            self._show(exercise)

    def _offer(self, exercises: tuple[Exercise, ...]) -> None:
        shown = self.choice.currentText()
        self._exercises |= {_title(each): each for each in exercises}
        self.choice.offer(dict.fromkeys(self._exercises, ""))
        self.choice.show_value(shown)

    def _show(self, exercise: Exercise) -> None:
        self._offer((exercise,))
        self.choice.show_value(_title(exercise))
        source = exercise.source if exercise.is_ours else str(Path(exercise.source).absolute())
        self.main_window.settings.setValue(_LAST_EXERCISE, source)
        for page in (self.practice, self.credit, self.lecturer):
            page.exercise = exercise
        self._page.catch_up()


def _title(exercise: Exercise) -> str:
    return exercise.heading[:80] + f" ({Path(exercise.source).name})" * (not exercise.is_ours)
