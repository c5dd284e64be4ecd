"""The base class of pictures, and the search for those that suit a problem."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import Floats
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui.discovery import import_modules_of
from muga_gui.style import theme
from muga_gui.widgets.layout import Button
from muga_gui.widgets.plane import Plane
from muga_gui.widgets.text import write_caption

_PICTURES: list[type["Picture"]] = []


class Picture(QWidget):
    """A picture is built for one problem. It draws a snapshot, and never evaluates."""

    title: str
    problem_type: ClassVar[type[Problem]] = Problem
    rank: ClassVar[int] = 0
    """Tabs are sorted by rank. A picture that suits many problems has a high rank."""
    share: ClassVar[int] = 38
    """The percentage of the panel's height that the picture starts with."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "title" in vars(cls):
            _PICTURES.append(cls)

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem = problem
        self.snapshot: Snapshot | None = None
        self.setAccessibleName(self.title)
        self.setMinimumHeight(70)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return isinstance(problem, cls.problem_type)

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        """A picture that is made of widgets has nothing more to draw."""

    def command_button(self, text: str, command: str, icon: str) -> Button:
        """Make a button that runs a command on this picture's snapshot.

        That snapshot may belong to the compared run.
        """

        def trigger() -> None:
            if action := self.window().findChild(QAction, command):
                action.setData(self.snapshot)
                action.trigger()
                action.setData(None)

        return Button(text, trigger, command, icon)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.snapshot:
            with QPainter(self) as painter:
                self.draw(painter, QRectF(self.rect()).adjusted(8, 6, -8, -4), self.snapshot)

    def caption(self, painter: QPainter, area: QRectF, *texts: str, below: bool = False) -> None:
        """Write a line at the top or the bottom of `area`, and take that line off `area`.

        Of several wordings, the first that fits is used.
        """
        write_caption(painter, area, texts, below)

    def position_axes(self, painter: QPainter, area: QRectF, low: str, high: str) -> QRectF:
        """Label a plot that has the genome's positions across, and return the room inside it."""
        metrics, align = self.fontMetrics(), Qt.AlignmentFlag
        margin = max(map(metrics.horizontalAdvance, (low, high)))
        plot = area.adjusted(margin + 5, 2, 0, -metrics.height() - 2)
        side = QRectF(area.left(), area.top(), margin, plot.height() + 4)
        painter.drawText(side, align.AlignRight | align.AlignTop, high)
        painter.drawText(side, align.AlignRight | align.AlignBottom, low)
        foot = QRectF(plot.left(), plot.bottom() + 2, plot.width(), metrics.height())
        painter.drawText(foot, "0")
        painter.drawText(foot, align.AlignHCenter, "position")
        painter.drawText(foot, align.AlignRight, f"{self.problem.encoding.length - 1:,}")
        return plot


class PlottedPicture(Picture, Plane):
    """A picture on a plane that can be zoomed."""


def population_colour(snapshot: Snapshot) -> str:
    return theme.colours.of_kind(snapshot.setup["population.kind"])


def sampled_rows(snapshot: Snapshot, most_genes: int) -> slice:
    """Choose evenly spaced rows with about `most_genes` genes at most, so that drawing is quick."""
    return slice(
        None, None, 1 + len(snapshot.genes) * snapshot.problem.encoding.length // most_genes
    )


def share_of_ones(snapshot: Snapshot) -> Floats:
    """Return the share of all individuals that have a one at each position."""
    assert snapshot.ones is not None
    return np.asarray(snapshot.ones / snapshot.statistics["individuals"])


def pictures_for(problem: Problem) -> list[Picture]:
    import_modules_of("muga_gui.pictures")
    return [
        kind(problem) for kind in sorted(_PICTURES, key=lambda k: k.rank) if kind.suits(problem)
    ]
