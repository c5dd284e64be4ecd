"""The page's text, its question and its outcome."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.playing import Outcome
from muga_gui.views.quiz import Quiz
from muga_gui.widgets.layout import column, fill, label, scrolled, set_role

_EXCEPTION = "This run is an exception to what follows. Restart the page to see the usual outcome."


def _as_html(markdown: str) -> str:
    """Render Markdown's emphasis and lists. Any HTML that the author wrote stays text."""
    document = QTextDocument()
    document.setMarkdown(
        markdown.replace("![", "!\\["), QTextDocument.MarkdownFeature.MarkdownNoHTML
    )
    html = document.toHtml()
    return html[html.index(">", html.index("<body")) + 1 :].replace(
        "margin-bottom:6px", "margin-bottom:10px"
    )


class Guide(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.question = label("", "lead", True), label("", "heading", True)
        self.text, self.explanation = (
            QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True) for _ in range(2)
        )
        self.quiz = Quiz(QBoxLayout.Direction.TopToBottom)
        self.prediction = label(wrap=True)
        self._result = column(self.prediction, self.explanation, margin=8)
        self._result.setProperty("notice", "info")
        parts = self.title, self.text, self.question, self.quiz, self._result
        self._area = scrolled(column(*parts, None, margin=2, spacing=10))
        fill(self, self._area)
        self.setProperty("reading", True)

    def show_page(self, page: Page) -> None:
        self.title.setText(page.title)
        self.text.setText(_as_html(page.text))
        self.question.setText(page.question)
        self.quiz.ask(list(page.answers) if page.question else [])
        self.explanation.clear()
        self._result.hide()
        self._area.verticalScrollBar().setValue(0)

    def show_prediction(self, answer: str) -> None:
        self.quiz.ask([])
        self.prediction.setText(f"You predicted: {answer}" if answer else "")
        set_role(self.prediction, "")
        self.explanation.setText("Watch the run.")
        self._result.show()

    def show_outcome(self, outcome: Outcome, answer: str) -> None:
        right, happened = answer in outcome.right_answers, " / ".join(outcome.right_answers)
        if not answer:
            self.prediction.setText(f"The outcome: {happened}" if happened else "")
        elif right:
            self.prediction.setText(f"✓ You predicted right: {answer}")
        else:
            self.prediction.setText(
                f"✗ You predicted: {answer}\nThe outcome: {happened or 'another'}"
            )
        set_role(self.prediction, "right" if right else "wrong" if answer else "heading")
        caveat = "" if outcome.as_claimed else f"*{_EXCEPTION}*\n\n"
        self.explanation.setText(_as_html(caveat + outcome.explanation))
        self.quiz.ask([])
        self._result.show()
        QTimer.singleShot(0, self, self._scroll_to_result)  # It waits for the layout.

    def _scroll_to_result(self) -> None:
        self._area.verticalScrollBar().setValue(self._result.y())
