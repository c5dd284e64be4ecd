"""The band above the views: the page's text, and beside it the question and its outcome."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from engine.teaching.lessons.facts import QUOTE
from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.playing import Outcome
from muga_gui.views.quiz import Quiz
from muga_gui.widgets.layout import Button, column, fill, label, row, scrolled, set_role
from muga_gui.workspaces.lessons.page_text import PageText

_EXCEPTION = "*This run is an exception to what follows.*\n\n"
_TEXT_SHARE, _GAP, _MARGIN, _SPACING = 54, 16, 8, 4


class Guide(QWidget):
    answered = Signal(str)
    """It carries the prediction, which is empty for a page that is run without one."""

    def __init__(self) -> None:
        super().__init__()
        self._page: Page | None = None
        self._explained = ""
        self.text, self.explanation = PageText("The page's text"), PageText("Explanation")
        self.question, self.prediction = label("", "heading", True), label(wrap=True)
        self.quiz = Quiz(QBoxLayout.Direction.TopToBottom)
        self.quiz.answered.connect(self.answered)
        self.go = Button("Run it", lambda: self.answered.emit(""), "Run this page", "play", True)
        self.happened = label("", "heading", True)
        verdict = column(self.prediction, self.happened, spacing=0)
        self._result = column(verdict, (self.explanation, 1), spacing=_SPACING)
        self.explanation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        asking = column(
            self.question, self.quiz, self.go, (self._result, 1000), None, spacing=_SPACING
        )
        self._side = column(scrolled(asking), margin=_MARGIN)
        self._side.setProperty("notice", "info")
        for part in (self.text, self._side):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.question.setAlignment(Qt.AlignmentFlag.AlignTop)
        fill(self, row((self.text, _TEXT_SHARE), (self._side, 100 - _TEXT_SHARE), spacing=_GAP))
        self.setProperty("reading", True)

    def show_page(self, page: Page) -> None:
        self._page, self._explained = page, ""
        self.text.show_markdown(page.text, page.folder)
        self.question.setText(page.question)
        self.question.setVisible(bool(page.question))
        self.quiz.ask(list(page.answers) if page.question else [])
        self.go.setVisible(page.acts and not page.question)
        self.explanation.show_markdown("", Path())
        self.prediction.clear()
        self.happened.clear()
        self._result.hide()
        self._side.setVisible(page.acts)

    def allow_answers(self, on: bool) -> None:
        for part in (self.quiz, self.go):
            part.setEnabled(on)

    def show_prediction(self, answer: str) -> None:
        self._say(f"You predicted: {answer}" if answer else "", "", "", "Watch what happens below.")

    def show_outcome(self, outcome: Outcome, answer: str) -> None:
        right = " / ".join(outcome.right_answers)
        happened = f"The outcome: {right}" if right else "None of the answers came true."
        self._explained = _EXCEPTION * bool(outcome.failed_claims) + outcome.explanation
        if not answer:
            self._say("", "", happened * bool(right), self._explained)
        elif answer in outcome.right_answers:
            self._say(f"✓ You predicted right: {answer}", "right", "", self._explained)
        else:
            self._say(f"✗ You predicted: {answer}", "wrong", happened, self._explained)

    def fit(self, room: QSize) -> int:
        """Arrange the parts for that room, and return the height that they need in it.

        It allows for the explanation before that is known, so that the views keep still.
        """
        page, width = self._page, room.width()
        if page is None or not page.acts:
            return min(room.height(), self.text.height_within(room))
        self.ensurePolished()
        left = (width - _GAP) * _TEXT_SHARE // 100
        inner = QSize(width - _GAP - left - 2 * _MARGIN, room.height() // 2)
        said = self._wrapped(self.prediction, inner) + self._wrapped(self.happened, inner)
        verdict = max(2 * self.question.fontMetrics().height() + 2, said)
        expected = self._explained or QUOTE.sub("00.000", page.explanation)
        after = verdict + _SPACING + self.explanation.height_within(inner, expected)
        frame = 2 * _MARGIN + self._wrapped(self.question, inner) + _SPACING + 2
        height = max(self.text.height_within(QSize(left, room.height())), frame + after)
        buttons = [button.sizeHint() for button in self.quiz.buttons.values()] or [QSize(0, 30)]
        stacked = sum(each.height() + 6 for each in buttons)
        in_a_row = sum(each.width() + 6 for each in buttons) <= inner.width()
        in_a_row &= frame + stacked > min(height, room.height())
        self.quiz.set_across(in_a_row)
        return min(
            room.height(), max(height, frame + (buttons[0].height() if in_a_row else stacked))
        )

    @staticmethod
    def _wrapped(text: QWidget, room: QSize) -> int:
        return text.heightForWidth(room.width()) if text.property("text") else 0

    def _say(self, verdict: str, role: str, happened: str, markdown: str) -> None:
        assert self._page
        self.quiz.ask([])
        self.go.hide()
        for line, text in ((self.prediction, verdict), (self.happened, happened)):
            line.setText(text)
            line.setVisible(bool(text))
        set_role(self.prediction, role)
        self.explanation.show_markdown(markdown, self._page.folder)
        self._result.show()
