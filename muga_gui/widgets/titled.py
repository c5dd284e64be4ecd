"""A card with a title, which can fill the workspace and be saved."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from muga_gui.widgets.layout import Part, card, label, row
from muga_gui.widgets.pane import PaneButtons


def pane(title: str, subject: QWidget, tools: Sequence[Part], *parts: Part) -> QFrame:
    """The `tools` stand beside the title. `subject` is the part that is saved as a picture."""
    heading = row(label(title, "heading"), *tools)
    frame = card(heading, *parts)
    layout = heading.layout()
    assert layout
    layout.addWidget(PaneButtons(frame, title, subject))
    return frame
