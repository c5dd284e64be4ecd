"""The operations made so far, and the step that is on show."""

from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Operation, Step


class UndoStack:
    def __init__(self, first: Operation) -> None:
        self.operations = [first]
        self.place = 0
        self.step_number = len(first.steps) - 1

    @property
    def operation(self) -> Operation:
        return self.operations[self.place]

    @property
    def step(self) -> Step:
        return self.operation.steps[self.step_number]

    @property
    def state(self) -> SandboxState:
        """The state from which the next operation starts."""
        return self.operation.result

    @property
    def finished(self) -> bool:
        """Whether the present operation is at its last step."""
        return self.step_number == len(self.operation.steps) - 1

    @property
    def can_redo(self) -> bool:
        return self.place < len(self.operations) - 1

    def add(self, *operations: Operation) -> None:
        """Add operations in place of any that were undone, and show their first step."""
        self.operations[self.place + 1 :] = operations
        self.place, self.step_number = self.place + 1, 0

    def forward(self) -> None:
        if not self.finished:
            self.step_number += 1
        elif self.can_redo:
            self.place, self.step_number = self.place + 1, 0

    def back(self) -> None:
        if self.step_number > 0:
            self.step_number -= 1
        else:
            self.go_to(self.place - 1)

    def go_to(self, place: int) -> None:
        """Go to the end of an operation. Undo and redo go to the neighbouring ones."""
        if 0 <= place < len(self.operations):
            self.place = place
            self.step_number = len(self.operation.steps) - 1
