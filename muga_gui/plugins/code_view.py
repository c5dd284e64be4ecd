"""Read-only source text, and a plug-in's failure shown in it."""

from PySide6.QtGui import QColor, QShowEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from engine.plugins.errors import Failure
from muga_gui.style import theme
from muga_gui.widgets.layout import Split, card, column, fill, label, row
from muga_gui.widgets.text import quoted

_CONTEXT_LINES = 200
_SHOWN_CHARACTERS = 5000


class CodeView(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._marked: int | None = None
        self._is_at_fault = True
        self.restyle()

    @property
    def marked_text(self) -> str:
        if self._marked is None:
            return ""
        return self.document().findBlockByNumber(self._marked).text()

    def show_code(self, text: str, marked: int = 0, is_at_fault: bool = True) -> None:
        """Show the lines around the `marked` one, which is red if at fault. Lines count from 1."""
        self._is_at_fault = is_at_fault
        first = max(1, marked - _CONTEXT_LINES)
        lines = text.rstrip("\n").split("\n")[first - 1 : marked + _CONTEXT_LINES]
        width = len(str(first + len(lines)))
        self.setPlainText(
            "\n".join(
                f"{'>' if number == marked else ' '} {number:>{width}}  {line[:500]}"
                for number, line in enumerate(lines, first)
            )
        )
        self._marked = marked - first if first <= marked < first + len(lines) else None
        self.restyle()

    def restyle(self) -> None:
        self.setFont(theme.monospace(0.95))
        marks = []
        if self._marked is not None:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(self._marked))
            ground = theme.colours.bad_ground if self._is_at_fault else theme.colours.window
            mark.format.setBackground(QColor(ground))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
            self.setTextCursor(mark.cursor)
            self.centerCursor()
        self.setExtraSelections(marks)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.centerCursor()


class FailureView(QWidget):
    """Shows what went wrong, the user's line of code, and the genomes involved."""

    def __init__(self, lines: QWidget) -> None:
        super().__init__()
        self.summary, self.advice = label(role="error", wrap=True), label(role="muted", wrap=True)
        self.place = label(role="heading", wrap=True)
        self.code = CodeView("The code as it was when it failed")
        self.details = CodeView("The genomes involved, and the traceback")
        self._panes = Split(
            "plugin failure",
            (card(self.place, self.code, margin=6), 3),
            (card(self.details, margin=6), 2),
            vertical=True,
        )
        fill(
            self,
            column(row((column(self.summary, self.advice), 1), lines), (self._panes, 100), None),
        )
        self.show_message("", "Nothing has gone wrong.")

    def show_message(self, summary: str, advice: str = "") -> None:
        self.summary.setText(quoted(summary))
        self.summary.setVisible(bool(summary))
        self.advice.setText(quoted(advice))
        self._panes.hide()

    def show_failure(self, failure: Failure, advice: str) -> None:
        self.show_message(failure.summary, f"{failure.hint} {advice}".strip())
        place = f"{failure.source.path.name}, line {failure.line}"
        elsewhere = ". The mistake may be on any line that ran."
        self.place.setText(place if failure.raised else place + elsewhere)
        self.code.show_code(failure.source.text, failure.line, failure.raised)
        width = max(map(len, failure.values), default=0)
        lines = [
            f"{name:<{width}}  {text[:_SHOWN_CHARACTERS]}{' …' * (len(text) > _SHOWN_CHARACTERS)}"
            for name, text in failure.values.items()
        ]
        self.details.setPlainText("\n".join((*lines, "", failure.traceback)).strip())
        self._panes.show()
