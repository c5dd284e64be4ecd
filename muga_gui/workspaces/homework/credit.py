"""A student's own questions, and the file of answers to hand in."""

import hashlib
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QTabWidget

from engine.problems.files.tables import clean_name
from engine.support.wording import listing
from engine.teaching.exercises.exercise import Exercise
from engine.teaching.exercises.hand_ins import write_hand_in
from engine.teaching.exercises.sheets import file_stem
from engine.teaching.exercises.students import flaw_of_student, identity
from engine.teaching.exercises.tasks import Homework, Task
from muga_gui.session.session import PREPARING
from muga_gui.shell.saving import TABLES, save_now
from muga_gui.shell.window import Workspace
from muga_gui.widgets.dialogs import confirmed
from muga_gui.widgets.layout import Split, card, column, command_button, fill, label, scrolled
from muga_gui.workspaces.homework.page import Page, show_in, text_field
from muga_gui.workspaces.homework.question_view import QuestionView

_WHO = (
    "Type your student number, with any leading zeros. If your lecturer's list has no numbers, "
    "type your name as it is there. Your questions are drawn from it."
)
_KEPT = (
    "What you type is kept on this computer, and comes back when you give the same name. To hand "
    "it in, save it as a file and send that to your lecturer."
)
_NOBODY = "Your questions appear here when you have typed your name or number, and pressed Enter."


class CreditPage(Page):
    def __init__(self, workspace: Workspace, pages: QTabWidget) -> None:
        purpose = "Answer your own questions, and save the answers to hand in"
        super().__init__(workspace, pages, "Answer for credit", purpose)
        self.views: list[QuestionView] = []
        self._asked: tuple[Exercise, str, str] | None = None
        """The exercise, the student and the class code that `views` are for."""
        self.student = text_field("Name or number", _WHO)
        self.class_code = text_field(
            "Class code", "It changes your questions", "If you were given one"
        )
        showing = self.command(
            "Run", "Show my questions", "", self._load, "Draw your own questions"
        )
        saving = self.command(
            "File", "Save my answers…", "", self.save, "Write the file to hand in", "save"
        )
        self.progress, self._area = label(role="heading", wrap=True), scrolled(label())
        side = card(
            label("Name or number", "heading"), self.student, label(_WHO, "muted", wrap=True),
            label("Class code", "heading"), self.class_code,
            command_button("Show my questions", showing), None, self.progress,
            label(_KEPT, "muted", wrap=True), command_button("Save my answers…", saving, True),
            margin=10, spacing=8,
        )  # fmt: skip
        fill(self, Split("credit", (side, 27), (self._area, 73)), margin=4)
        for field in (self.student, self.class_code):
            field.editingFinished.connect(self._load)
        self.runner.failed.connect(self._give_up)

    def show_exercise(self, exercise: Exercise) -> None:
        self._load()

    def save(self) -> None:
        if not (self.views and self._asked):
            self.main_window.notices.show_info(_NOBODY)
            return
        exercise, student, _ = self._asked
        lacking = [view.task.question.name for view in self.views if view.verdict() is None]
        doubt = f"There is no answer that can be read for {listing(lacking)}."
        if lacking and not confirmed(self, "Save the answers?", doubt, "Save anyway"):
            return
        answers = [(view.task, view.field.text().strip()) for view in self.views]
        write = partial(write_hand_in, student=student, answers=answers)
        name = f"{file_stem(exercise, student)}.csv"
        save_now(self.main_window, "your answers", name, TABLES, write)

    def _load(self) -> None:
        if not self.exercise:
            return
        asked = self.exercise, clean_name(self.student.text()), self.class_code.text().strip()
        if asked == self._asked:
            return
        exercise, student, class_code = self._asked = asked
        self.runner.cancel()
        if flaw_of_student(student):
            self._say(_NOBODY)
            return
        self._say(PREPARING)
        self.runner.compute(lambda _: Homework(exercise, class_code).tasks(student), self._show)

    def _give_up(self, _error: BaseException) -> None:
        self._asked = None
        self._say("The questions could not be made.")

    def _say(self, text: str) -> None:
        self.views = []
        self.progress.clear()
        show_in(self._area, card(label(text, "muted", wrap=True), None, margin=12))

    def _show(self, tasks: Sequence[Task]) -> None:
        self.views, cards = [QuestionView(task) for task in tasks], []
        for number, view in enumerate(self.views, 1):
            key = self._setting_of(view.task)
            view.field.setText(str(self.main_window.settings.value(key, "")))
            view.field.textChanged.connect(partial(self._keep, key))
            view.field.editingFinished.connect(view.verdict)
            view.verdict()
            heading = label(f"{number}. {view.task.question.name}", "lead")
            cards.append(card(heading, view, margin=10))
        show_in(self._area, column(*cards, None, spacing=8))
        self._count()

    def _setting_of(self, task: Task) -> str:
        """Each student's answer to each question has its own place, so none replaces another."""
        assert self._asked
        exercise, *who = self._asked
        parts = exercise.title, *who, task.question.name, task.fingerprint
        digest = hashlib.sha256("\n".join(map(identity, parts)).encode(errors="replace"))
        return f"homework/answers/{digest.hexdigest()[:20]}"

    def _keep(self, key: str, typed: str) -> None:
        self.main_window.settings.setValue(key, typed)
        self._count()

    def _count(self) -> None:
        answered = sum(bool(view.field.text().strip()) for view in self.views)
        self.progress.setText(f"{answered} of {len(self.views)} answered")
