"""The dialogs that choose a new plug-in's kind, and that ask before a file is run."""

from collections.abc import Sequence

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from engine.plugins.gallery import Example, examples
from engine.plugins.requirements import Requirement
from engine.plugins.templates import ENCODINGS, KINDS, ROLES_WITH_ENCODING, template
from muga_gui.plugins.code_view import CodeView
from muga_gui.views.fields import Choice
from muga_gui.widgets.dialogs import Dialog, confirmed
from muga_gui.widgets.layout import Button, card, column, fill, label, row

_TEMPLATE = "A template"


class NewPluginDialog(Dialog):
    def __init__(self, parent: QWidget, encoding: str) -> None:
        super().__init__(parent, "New plug-in")
        self.role = Choice(dict.fromkeys(KINDS, ""), "Kind", "What the function does in a run")
        self.encoding = Choice(dict.fromkeys(ENCODINGS, ""), "Encoding", "The genes it works on")
        gallery = {title: example.summary for title, example in examples().items()}
        self.start = Choice(
            {_TEMPLATE: "One function of the kind that you choose", **gallery},
            "Start from",
            "A template, or a complete example with its own picture",
        )
        self.role.show_value("mutation")
        self.encoding.show_value(encoding)
        self._preview = CodeView("The template")
        create = Button("Save and edit…", self.accept, "Choose where the file goes", primary=True)
        create.setDefault(True)
        self._kinds = [label("  Kind"), self.role, label("  Encoding"), self.encoding]
        choices = row(label("Start from"), self.start, *self._kinds, None)
        note = label("It works as it is. Whenever you save it, the window loads it again.", "muted")
        buttons = row((note, 1), Button("Cancel", self.reject, "Write no file"), create)
        fill(self, column(choices, (card(self._preview, margin=4), 1), buttons, spacing=10), 12)
        self.resize(940, 560)
        for choice in (self.start, self.role, self.encoding):
            choice.currentTextChanged.connect(self._show)
        self._show()

    @property
    def example(self) -> Example | None:
        return examples().get(self.start.currentText())

    @Slot()
    def _show(self) -> None:
        for widget in self._kinds:
            widget.setVisible(self.example is None)
        if self.example:
            self._preview.show_code(self.example.text)
            return
        role = self.role.currentText()
        self.encoding.setEnabled(role in ROLES_WITH_ENCODING)
        self._preview.show_code(template(role, self.encoding.currentText(), f"my_{role}"))


def may_run(parent: QWidget, opening: str, requirements: Sequence[Requirement]) -> bool:
    """Ask whether plug-in files may run. Enter and Escape both answer no."""
    lines = []
    for each in requirements:
        lines.append(f"{each.path}" + (f"\nfor {each.names}" if each.components else ""))
        if each.has_changed:
            lines[-1] += "\nIts code has changed since this was saved."
    warning = (
        "A plug-in is a program, and can do anything that you can. Run it only if you trust it."
    )
    text = "\n\n".join((opening, *lines, warning))
    return confirmed(parent, "Run a plug-in?", text, "Run the plug-in")
