"""Plays the journal's steps, and asks for a prediction first if the user wants that."""

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from engine.teaching.sandbox.steps import Operation, Question
from engine.teaching.sandbox.undo_stack import UndoStack

_BASE_MILLISECONDS, _MILLISECONDS_PER_LETTER = 900, 28


class Player(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.journal: UndoStack | None = None
        self.predicting = False
        self.playing = False
        self._predictions: dict[int, str] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._tick)

    @property
    def question(self) -> Question | None:
        """The question that must be answered before the next step."""
        journal = self.journal
        if journal and self.predicting and journal.step_number == 0:
            return None if journal.place in self._predictions else journal.operation.question
        return None

    @property
    def outcome(self) -> tuple[bool, str] | None:
        """Once an operation has ended: whether the prediction was right, and a sentence."""
        journal = self.journal
        if not (journal and journal.finished and journal.place in self._predictions):
            return None
        assert journal.operation.question
        guess, answer = self._predictions[journal.place], journal.operation.question.answer
        if guess == answer:
            return True, f"Your prediction was right: {answer}."
        return False, f"You predicted {guess}. It is {answer}."

    @property
    def at_end(self) -> bool:
        return self.journal is None or (self.journal.finished and not self.journal.can_redo)

    def add(self, *operations: Operation) -> None:
        if self.journal is None:
            self.journal = UndoStack(operations[0])
        else:
            place = self.journal.place
            self._predictions = {p: guess for p, guess in self._predictions.items() if p <= place}
            self.journal.add(*operations)
        self.play(True)

    def play(self, on: bool) -> None:
        self.playing = on and not self.at_end
        self._timer.stop()
        if self.journal and self.playing and not self.question:
            letters = len(self.journal.step.sentence)
            self._timer.start(_BASE_MILLISECONDS + _MILLISECONDS_PER_LETTER * letters)
        self.changed.emit()

    def toggle(self) -> None:
        self.play(not self.playing)

    def predict(self, on: bool) -> None:
        self.predicting = on
        self.play(self.playing)

    @Slot(str)
    def answer(self, option: str) -> None:
        if self.journal and self.question:
            self._predictions[self.journal.place] = option
            self.play(True)

    def forward(self) -> None:
        if self.journal and not self.question:
            self.journal.forward()
        self.play(False)

    def back(self) -> None:
        if self.journal:
            self.journal.back()
        self.play(False)

    def skip(self, operations: int) -> None:
        """Undo is -1, and redo 1."""
        if self.journal:
            self.journal.go_to(self.journal.place + operations)
        self.play(False)

    @Slot()
    def _tick(self) -> None:
        assert self.journal
        self.journal.forward()
        self.play(True)
