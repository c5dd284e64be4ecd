"""The chart of a page's trials on the bench, and the figure of its study."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from engine.teaching.lessons.measuring import Measured
from muga_gui.plots.figure_view import FigureView
from muga_gui.widgets.layout import card, column, fill, label, row
from muga_gui.workspaces.lessons.views.base import Context, PageView

_STEPS = 1000


class MeasuredFigure(PageView):
    names = ("bench", "study")

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.figure, self.caption = FigureView(), label("", "muted", wrap=True)
        self.figure.buttons.caption = self.caption.text
        self._note = label("The figure appears when the page is run.", "muted")
        self._note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self._bar.setFixedSize(240, 8)
        self._bar.setAccessibleName("The share that is done")
        self._bar.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(column(None, self._note, row(None, self._bar, None), None))
        self._pages.addWidget(column((self.figure, 1), self.caption))
        fill(self, card(self._pages))

    def reveal(self) -> None:
        super().reveal()
        self._note.setText("Making the runs…" if self.name == "study" else "Making the trials…")
        self._bar.show()

    def show_progress(self, share: float) -> None:
        self._bar.setValue(round(_STEPS * share))

    def show_measured(self, measured: Measured) -> None:
        figure = measured.figures[self.name]
        self.figure.show_figure(figure)
        self.caption.setText(figure.caption)
        self._pages.setCurrentIndex(1)
