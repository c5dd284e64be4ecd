"""Fresh questions without end, with the working after a wrong answer."""

import secrets
from functools import lru_cache, partial

from PySide6.QtWidgets import QTabWidget

from engine.teaching.exercises.exercise import Exercise, Question
from engine.teaching.exercises.tasks import Setter, Task
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Workspace
from muga_gui.views.fields import Choice
from muga_gui.widgets.layout import Split, card, column, command_button, fill, label, row, scrolled
from muga_gui.workspaces.homework.page import Page, show_in
from muga_gui.workspaces.homework.question_view import QuestionView
from muga_gui.workspaces.homework.working import DrawnStep, Working


class PracticePage(Page):
    def __init__(self, workspace: Workspace, pages: QTabWidget) -> None:
        purpose = "Try as many questions as you like. Nothing here counts"
        super().__init__(workspace, pages, "Practise", purpose)
        self.view: QuestionView | None = None
        self._steps: list[DrawnStep] = []
        self._counts = False
        """Whether the next answer is the first to these numbers, with the working still unseen."""
        self._right = self._tried = 0
        self._setter_of = lru_cache(maxsize=8)(Setter)
        run = partial(self.command, "Run")
        self._check = run("Check my answer", "", self.check, "Is it right? (Enter)", "check")
        showing = run("Show the working", "", self._show_working, "See how it is done", "help")
        again = run("New numbers", "Ctrl+F7", self._ask, "This question with other numbers", "dice")
        onward = run("Next question", "F7", self._go_on, "Go on to the next question", "event")
        self.choice = Choice({}, "Question", "Choose a question")
        self.choice.edited.connect(lambda _: self._ask())
        self._area, self.working, self.tally = scrolled(label()), Working(), label(role="muted")
        buttons = row(
            command_button("Show the working", showing), None, command_button("New numbers", again),
            command_button("Next question", onward),
        )  # fmt: skip
        top = row((self.choice, 1), self.tally, spacing=12)
        side = card(top, (self._area, 1), buttons, margin=10, spacing=8)
        fill(self, Split("practice", (side, 46), (self.working, 54)), margin=4)
        self.runner.failed.connect(lambda _: show_in(self._area, label()))

    def show_exercise(self, exercise: Exercise) -> None:
        names = (f"{n}. {each.name}" for n, each in enumerate(exercise.questions, 1))
        self.choice.offer(dict.fromkeys(names, ""))
        self.choice.setCurrentIndex(0)
        self._right = self._tried = 0
        self.tally.clear()
        self._ask()

    def check(self) -> None:
        if not self.view or (is_right := self.view.verdict()) is None:
            return
        if self._counts:
            self._right, self._tried = self._right + is_right, self._tried + 1
            self.tally.setText(f"{self._right} of {self._tried} right")
        self._counts = False
        if is_right:
            self.view.say("✓ That is right.", "right")
        else:
            self.working.show_steps(self._steps)
            self.view.say(
                f"✗ The answer is {self.view.task.answer.text}. See the working.", "wrong"
            )

    def _show_working(self) -> None:
        if self.view:
            self._counts = False
            self.working.show_steps(self._steps)
            self.view.say(f"The answer is {self.view.task.answer.text}.", "heading")

    def _go_on(self) -> None:
        self.choice.setCurrentIndex((self.choice.currentIndex() + 1) % max(1, self.choice.count()))
        self._ask()

    def _ask(self) -> None:
        if not (exercise := self.exercise):
            return
        question = exercise.questions[self.choice.currentIndex()]
        self.view = None
        show_in(self._area, column(label(PREPARING, "muted", wrap=True), None))
        self.working.show_steps(())
        self.runner.compute(lambda _: self._made(exercise, question), self._show_task)

    def _made(self, exercise: Exercise, question: Question) -> tuple[Task, list[DrawnStep]]:
        """This runs on the page's thread."""
        task = self._setter_of(exercise, question).practice(secrets.randbits(62))
        return task, [DrawnStep(step.title, step.text, step.figure) for step in task.case.working()]

    def _show_task(self, made: tuple[Task, list[DrawnStep]]) -> None:
        task, self._steps = made
        self.view = QuestionView(task, command_button("Check", self._check, primary=True))
        self.view.field.returnPressed.connect(self.check)
        self._counts = True
        show_in(self._area, column(self.view, None, margin=2))
        if self.isVisible() and not self.choice.hasFocus():
            self.view.field.setFocus()
