"""The best genotype of the whole run, which the population may since have lost."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from engine.compiler.structs import Ints
from engine.core.problem import Problem
from engine.plugins.descriptions import PENDING
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.style import theme
from muga_gui.views.run_text import best_ever
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.live_label import LiveLabel

_RETRY_MILLISECONDS = 200
_MOST_GENES_SHOWN = 2000  # Laying out more text would hold up the window.


class BestEver(Picture):
    title = "Best ever"
    rank = 9
    can_animate = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.heading = LiveLabel("Best ever", muted=True)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.text.setAccessibleName("The best genotype ever")
        self._shown: bytes | None = None
        buttons = (
            self.command_button("Copy", "Copy the best ever", "copy"),
            self.command_button("Export…", "Export the best ever", "export"),
        )
        fill(self, column(row((self.heading, 1), *buttons), (self.text, 1), spacing=2), margin=4)
        self.restyle()

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return problem.objectives is None

    def restyle(self) -> None:
        self.text.setFont(theme.monospace())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, best = snapshot, snapshot.best_genes
        self.heading.set_text(best_ever(snapshot).capitalize())
        if (key := b"" if best is None else best.tobytes()) != self._shown:
            text = "" if best is None else self._described(best)
            self._shown = key
            self.text.setPlainText(text)
            if text.startswith(PENDING):
                QTimer.singleShot(_RETRY_MILLISECONDS, self, self._show_again)

    def _show_again(self) -> None:
        """A user's slow `describe` may have finished by now."""
        if self.snapshot:
            self._shown = None
            self.show_snapshot(self.snapshot)

    def _described(self, best: Ints) -> str:
        encoding = self.problem.encoding
        if encoding.length > _MOST_GENES_SHOWN:
            genotype = f"Its {encoding.length:,} genes are too many to show. Copy or export them."
        else:
            genotype = encoding.text(best)
        return f"{self.problem.phenotype(best)}\n{genotype}".strip()
