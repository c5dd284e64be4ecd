"""One question, with the field for its answer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from engine.teaching.exercises.answers import MAX_TYPED, Unreadable
from engine.teaching.exercises.markup import html_of
from engine.teaching.exercises.tasks import Task
from muga_gui.style import theme
from muga_gui.widgets.canvas_view import CanvasView
from muga_gui.widgets.layout import column, fill, label, row, set_role
from muga_gui.workspaces.homework.page import text_field

_PICTURE_LINES = 14


class QuestionView(QWidget):
    def __init__(self, task: Task, *beside: QWidget) -> None:
        """`beside` is what stands next to the field."""
        super().__init__()
        self.task = task
        self.text = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        name = f"Answer to {task.question.name}"
        self.field = text_field(name, task.answer.form, "Your answer", MAX_TYPED)
        self.remark = label(wrap=True)
        self._pictures = [CanvasView() for _ in task.pictures]
        for view, canvas in zip(self._pictures, task.pictures, strict=True):
            view.setAccessibleName(canvas.heading or "The question's picture")
            view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            view.show_canvas(canvas)
        pictures = [row(*self._pictures)] if self._pictures else []
        fill(self, column(self.text, *pictures, row((self.field, 1), *beside), self.remark))
        self.setProperty("reading", True)
        self.field.textEdited.connect(lambda _: self.say(""))
        self.say("")
        self.restyle()

    def restyle(self) -> None:
        colours = theme.colours
        self.text.setText(
            "<style>table { border-collapse: collapse; margin: 6px 0 } "
            f"td, th {{ border: 1px solid {colours.border}; padding: 1px 6px }} "
            "td { text-align: center } "
            f"th {{ background: {colours.window}; font-weight: 600 }} "
            f".value {{ color: {colours.accent}; font-weight: 600 }}</style>"
            + html_of(self.task, with_pictures=False)
        )
        for view in self._pictures:
            view.setFixedHeight(_PICTURE_LINES * self.fontMetrics().height())

    def say(self, text: str, role: str = "muted") -> None:
        """With nothing else to say, it says how to write the answer."""
        self.remark.setText(text or self.task.answer.form)
        set_role(self.remark, role)

    def verdict(self) -> bool | None:
        """Whether the typed answer is right. If there is none that can be read, it says so."""
        try:
            return self.task.answer.accepts(self.field.text())
        except Unreadable as error:
            if self.field.text().strip():
                self.say(str(error), "error")
            return None
