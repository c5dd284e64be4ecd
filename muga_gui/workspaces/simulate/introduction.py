"""Says what the problem is, what a row means, and when the problem has been solved."""

from PySide6.QtWidgets import QWidget

from engine.setups.setup import Setup
from muga_gui.session.frame import Frame
from muga_gui.style import theme
from muga_gui.views.run_text import aim_sentence, goal_sentence, race_sentence
from muga_gui.widgets.labels import name_label
from muga_gui.widgets.layout import card, fill
from muga_gui.widgets.prose import Prose
from muga_gui.widgets.text import tooltip

_ANY_ROW = "Each row is one candidate solution."


class Introduction(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.problem, self.goal = Prose("The problem"), Prose("The goal", lines=1)
        self._setup: Setup | None = None
        fill(self, card(self.problem, self.goal, margin=7, spacing=1))

    def show_frame(self, frame: Frame) -> None:
        if (setup := frame.setup) is not self._setup:
            self._setup, component = setup, setup.components["problem"]
            about = component.summary[:300]
            about += "." * (about[-1:].isalnum())
            title = name_label("problem", component.name)
            self.problem.set_text(f"{about} {setup.problem.row_meaning or _ANY_ROW}", f"{title}.")
            self.problem.setToolTip(tooltip(" ".join(component.description.split())))
        lead, text = goal_sentence(frame.snapshot)
        if frame.compared:  # Each table has its own result under its heading.
            lead, text = "", f"{aim_sentence(frame.snapshot)} {race_sentence(*frame.views)}"
        self.goal.set_text(text, lead, theme.colours.good)
