"""The base class of pictures, and the search for those that suit a problem."""

from typing import ClassVar, Self

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import Floats
from engine.core.problem import Problem
from engine.setups.setup import Setup
from engine.simulation.snapshot import Snapshot
from muga_gui.discovery import import_modules_of
from muga_gui.session.frame import RunView
from muga_gui.style import theme
from muga_gui.widgets.layout import Button
from muga_gui.widgets.plane import Plane, enlargement, is_thumbnail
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
    can_animate: ClassVar[bool] = True
    """Whether it can be saved as an animation. One that is made of fields and buttons cannot."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "title" in vars(cls):
            _PICTURES.append(cls)

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem = problem
        self.snapshot: Snapshot | None = None
        self.run_view: RunView | None = None
        self.is_copy = False
        """Whether it exists only to be saved, and so shows no controls."""
        self.setAccessibleName(self.title)
        self.setMinimumHeight(70)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return isinstance(problem, cls.problem_type)

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        """A picture of what only some algorithms have is offered only for their setups."""
        return True

    @property
    def is_ready(self) -> bool:
        """False while a thread works on what the last painting asked for."""
        return True

    @property
    def ink(self) -> str:
        """The colour of the run's population."""
        if self.run_view:
            return self.run_view.colour
        assert self.snapshot
        return theme.colours.of_kind(self.snapshot.setup["population.kind"])

    @property
    def enlargement(self) -> float:
        return enlargement(self)

    def pen(self, colour: str | QColor, width: float = 1) -> QPen:
        """Make a pen that is wider in a presentation, and in a very large picture."""
        return QPen(QColor(colour), width * max(theme.line_scale, self.enlargement))

    def twin(self) -> Self:
        """Make a copy that can be resized, and shown other generations, for an export."""
        twin = type(self)(self.problem)
        twin.is_copy, twin.run_view, twin.snapshot = True, self.run_view, self.snapshot
        return twin

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        """A picture that is made of widgets has nothing more to draw."""

    def command_button(self, text: str, command: str, icon: str) -> Button:
        """Make a button that runs a command on this picture's snapshot.

        That snapshot may belong to the compared run.
        """
        return Button(text, lambda: self.run_command(command, self.snapshot), command, icon)

    def run_command(self, command: str, data: object) -> None:
        if action := self.window().findChild(QAction, command):
            action.setData(data)
            action.trigger()
            action.setData(None)

    def show_view(self, view: RunView) -> None:
        self.run_view = view
        self.show_snapshot(view.snapshot)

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
        if not is_thumbnail(self):
            write_caption(painter, area, texts, below)

    def position_axes(self, painter: QPainter, area: QRectF, low: str, high: str) -> QRectF:
        """Label a plot that has the genome's positions across, and return the room inside it."""
        if is_thumbnail(self):
            return area
        metrics, align = self.fontMetrics(), Qt.AlignmentFlag
        margin = max(map(metrics.horizontalAdvance, (low, high)))
        plot = area.adjusted(margin + 5, 2, 0, -metrics.height() - 2)
        side = QRectF(area.left(), area.top(), margin, plot.height() + 4)
        painter.drawText(side, align.AlignRight | align.AlignTop, high)
        painter.drawText(side, align.AlignRight | align.AlignBottom, low)
        foot = QRectF(plot.left(), plot.bottom() + 2, plot.width(), metrics.height())
        names = getattr(self.problem.encoding, "names", ())
        if names and (width := foot.width() / len(names)) > 2 * metrics.height():
            for place, name in enumerate(names):
                cell = QRectF(foot.left() + place * width, foot.top(), width, foot.height())
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(width) - 4)
                painter.drawText(cell, align.AlignHCenter, text)
            return plot
        painter.drawText(foot, "0")
        painter.drawText(foot, align.AlignHCenter, "position")
        painter.drawText(foot, align.AlignRight, f"{self.problem.encoding.length - 1:,}")
        return plot


class PlottedPicture(Picture, Plane):
    """A picture on a plane that can be zoomed."""

    def twin(self) -> Self:
        twin = super().twin()
        twin.zoom_like(self)
        return twin


def sampled_rows(snapshot: Snapshot, most_genes: int) -> slice:
    """Choose evenly spaced rows with about `most_genes` genes at most, so that drawing is quick."""
    return slice(
        None, None, 1 + len(snapshot.genes) * snapshot.problem.encoding.length // most_genes
    )


def share_of_ones(snapshot: Snapshot) -> Floats:
    """Return the share of all individuals that have a one at each position."""
    assert snapshot.ones is not None
    return np.asarray(snapshot.ones / snapshot.statistics["individuals"])


def kinds_for(problem: Problem, setup: Setup | None = None) -> list[type[Picture]]:
    import_modules_of("muga_gui.pictures")
    kinds = sorted(_PICTURES, key=lambda kind: kind.rank)
    return [kind for kind in kinds if kind.suits(problem) and kind.applies(setup)]


def pictures_for(problem: Problem, setup: Setup | None = None) -> list[Picture]:
    return [kind(problem) for kind in kinds_for(problem, setup)]
