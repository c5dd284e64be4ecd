"""Plays the history's steps, and asks for a prediction first if the user wants that."""

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from engine.teaching.sandbox.steps import Operation, Question
from engine.teaching.sandbox.undo_stack import UndoStack
from muga_gui.widgets.text import reading_milliseconds


class Player(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history: UndoStack | None = None
        self.predicting = False
        self.playing = False
        self._predictions: dict[int, str] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._tick)

    @property
    def question(self) -> Question | None:
        """The question that must be answered before the next step."""
        history = self.history
        if history and self.predicting and history.step_number == 0:
            return None if history.place in self._predictions else history.operation.question
        return None

    @property
    def outcome(self) -> tuple[bool, str] | None:
        """Whether the prediction was right, with a sentence, once the operation has ended."""
        history = self.history
        if not (history and history.finished and history.place in self._predictions):
            return None
        assert history.operation.question
        guess, answer = self._predictions[history.place], history.operation.question.answer
        if guess == answer:
            return True, f"Your prediction was right: {answer}."
        return False, f"You predicted {guess}. It is {answer}."

    @property
    def at_end(self) -> bool:
        return self.history is None or (self.history.finished and not self.history.can_redo)

    def add(self, *operations: Operation) -> None:
        if self.history is None:
            self.history = UndoStack(operations[0])
        else:
            place = self.history.place
            self._predictions = {p: guess for p, guess in self._predictions.items() if p <= place}
            self.history.add(*operations)
        self.play(True)

    def play(self, on: bool) -> None:
        self.playing = on and not self.at_end
        self._timer.stop()
        if self.history and self.playing and not self.question:
            self._timer.start(reading_milliseconds(self.history.step.sentence))
        self.changed.emit()

    def toggle(self) -> None:
        self.play(not self.playing)

    def predict(self, on: bool) -> None:
        self.predicting = on
        self.play(self.playing)

    @Slot(str)
    def answer(self, option: str) -> None:
        if self.history and self.question:
            self._predictions[self.history.place] = option
            self.play(True)

    def forward(self) -> None:
        if self.history and not self.question:
            self.history.forward()
        self.play(False)

    def back(self) -> None:
        if self.history:
            self.history.back()
        self.play(False)

    def skip(self, operations: int) -> None:
        """Move by whole operations. An undo is -1, and a redo is 1."""
        if self.history:
            self.history.go_to(self.history.place + operations)
        self.play(False)

    @Slot()
    def _tick(self) -> None:
        assert self.history
        self.history.forward()
        self.play(True)
