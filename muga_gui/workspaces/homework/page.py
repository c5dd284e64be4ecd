"""What the three pages of the workspace have in common."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QScrollArea, QTabWidget, QWidget

from engine.teaching.exercises.exercise import Exercise
from engine.teaching.exercises.students import MAX_NAME
from muga_gui.session.runner import Runner
from muga_gui.shell.window import Workspace


class Page(QWidget):
    """Its runs are its own, on a thread of its own, so the run in the other tabs is left alone."""

    def __init__(self, workspace: Workspace, pages: QTabWidget, title: str, purpose: str) -> None:
        super().__init__()
        self.main_window, self._workspace, self._pages = workspace.main_window, workspace, pages
        self.exercise: Exercise | None = None
        self._shown: Exercise | None = None
        self.runner = Runner(self)
        self.runner.failed.connect(self.main_window.show_error)
        pages.setTabToolTip(pages.addTab(self, title), purpose)

    def catch_up(self) -> None:
        """Only the page in front follows the choice of exercise."""
        if self.exercise and self.exercise is not self._shown:
            self._shown = self.exercise
            self.show_exercise(self.exercise)

    def show_exercise(self, exercise: Exercise) -> None:
        raise NotImplementedError

    def command(
        self, menu: str, text: str, keys: str, slot: Callable[[], object], tip: str, icon: str = ""
    ) -> QAction:
        """A menu entry that brings this page to the front before it acts."""

        def act() -> None:
            self._pages.setCurrentWidget(self)
            slot()

        return self.main_window.commands.add(
            menu, text, keys, act, tip=tip, icon=icon, group=6, owner=self._workspace
        )


def show_in(area: QScrollArea, content: QWidget) -> None:
    area.setWidget(content)
    content.setAutoFillBackground(False)  # The area has just turned that on.


def text_field(name: str, tip: str, hint: str = "", most: int = MAX_NAME) -> QLineEdit:
    field = QLineEdit(placeholderText=hint, maxLength=most)
    field.setAccessibleName(name)
    field.setToolTip(tip)
    return field
