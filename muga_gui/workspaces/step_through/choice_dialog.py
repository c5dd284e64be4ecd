"""The dialog in which a draw is chosen."""

from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QPointF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QIcon, QMouseEvent
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QWidget

from engine.core.canvas import Canvas
from engine.debugging.choices import Wish
from engine.debugging.questions.base import Question
from engine.support.errors import InputError
from muga_gui.widgets.canvas_view import CanvasView
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import card, column, fill, label, row

_CLICK_PIXELS = 5  # A press that moves further is a drag, which pans the picture.


class ClickableCanvas(CanvasView):
    clicked = Signal(float, float)
    double_clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._pressed: QPointF | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("The answers")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, self._pressed = self._pressed, None
        if pressed is not None and (event.position() - pressed).manhattanLength() <= _CLICK_PIXELS:
            self.clicked.emit(*self.low + self._shares_at(pressed) * (self.high - self.low))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


class ChoiceDialog(Dialog):
    answered = Signal(object, object)
    """It carries the question and the wish. The dialog stays open until it is accepted."""

    def __init__(self, parent: QWidget, questions: Sequence[Question], first: int) -> None:
        super().__init__(parent, "Choose a draw")
        self._questions, self._wish = questions, questions[first].present
        self.draws, self.picture, self.answer = QListWidget(), ClickableCanvas(), QLineEdit()
        self.heading, self.hint = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.error = label(role="error", wrap=True)
        self.draws.setAccessibleName("Draws")
        self.draws.setToolTip("The draws of this event, in order, each with its present outcome")
        self.draws.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.draws.setWordWrap(len(questions) < 100)
        self.draws.addItems([_listed(each) for each in questions])
        self.draws.setVisible(len(questions) > 1)
        self.answer.setAccessibleName("Answer")
        choice = QDialogButtonBox.StandardButton
        self._buttons = buttons = QDialogButtonBox(choice.Ok | choice.Cancel | choice.Reset)
        self.choose, self.chance = buttons.button(choice.Ok), buttons.button(choice.Reset)
        self.choose.setText("Choose")
        self.choose.setProperty("primary", True)
        self.choose.setToolTip("Make the generation again with this answer")
        self.chance.setText("Leave to chance")
        self.chance.setToolTip("Forget the choice that was made for this draw")
        for button in buttons.buttons():
            button.setIcon(QIcon())
        self._frame = card((self.picture, 1), margin=2)
        answer = row(label("Answer"), (self.answer, 1), spacing=8)
        asking = column(self.heading, (self._frame, 1000), self.hint, answer, self.error, None)
        fill(self, column((row((self.draws, 3), (asking, 7), spacing=12), 1), buttons), margin=12)

        self.draws.currentRowChanged.connect(self._ask)
        self.picture.clicked.connect(self._click)
        self.picture.double_clicked.connect(self._double_click)
        self.answer.textEdited.connect(self._preview)
        buttons.accepted.connect(self._choose)
        buttons.rejected.connect(self.reject)
        self.chance.clicked.connect(lambda: self._send(None))
        self.finished.connect(self.deleteLater)
        self.draws.setCurrentRow(first)
        wanted = QSize(58 if questions[1:] else 44, 32) * self.fontMetrics().height()
        self.resize(wanted.boundedTo(parent.window().size() * 0.9))
        self.answer.setFocus()

    @property
    def question(self) -> Question:
        return self._questions[self.draws.currentRow()]

    def refuse(self, cause: str) -> None:
        self._buttons.setEnabled(True)
        self.error.setText(cause)
        self.error.show()

    @Slot()
    def _ask(self) -> None:
        question = self.question
        self.heading.setText(question.title)
        self.hint.setText(question.hint)
        self.answer.setToolTip(question.hint)
        self.chance.setEnabled(question.is_chosen)
        self.picture.zoom(0)
        self._take(question.present)

    def _take(self, wish: Wish) -> None:
        self.answer.setText(self.question.text(wish))
        self.answer.selectAll()
        self._show(wish)

    def _show(self, wish: Wish) -> None:
        self._wish, canvas = wish, self.question.picture(wish)
        self._frame.setVisible(canvas is not None)
        self.picture.show_canvas(canvas or Canvas())
        self.error.hide()

    @Slot(float, float)
    def _click(self, x: float, y: float) -> None:
        self._take(self.question.clicked(x, y, self._wish))
        self.answer.setFocus()

    @Slot()
    def _double_click(self) -> None:
        if not self.question.is_toggled:
            self._choose()

    @Slot(str)
    def _preview(self, text: str) -> None:
        with suppress(InputError):  # The answer may be only half typed.
            self._show(self.question.read(text))

    @Slot()
    def _choose(self) -> None:
        try:
            self._send(self.question.read(self.answer.text()))
        except InputError as error:
            self.refuse(str(error))

    def _send(self, wish: Wish) -> None:
        if self._buttons.isEnabled():
            self._buttons.setEnabled(False)
            self.answered.emit(self.question, wish)


def _listed(question: Question) -> str:
    outcome = question.text(question.present)[:40] + " (chosen)" * question.is_chosen
    return f"{question.title}\n    {outcome}"
