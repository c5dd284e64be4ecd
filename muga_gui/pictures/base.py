"""What a picture provides, and finding those that suit a problem."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import Floats
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui import pictures
from muga_gui.style import theme
from muga_gui.widgets.layout import Button

_PICTURES: list[type["Picture"]] = []


class Picture(QWidget):
    """Built for one problem. It draws what the snapshot holds, and never evaluates."""

    title: ClassVar[str]
    rank: ClassVar[int] = 0
    """Tabs stand in this order, so a picture that suits many problems has a higher one."""
    share: ClassVar[int] = 38
    """The percentage of its panel's height that it would like."""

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

    @staticmethod
    def suits(problem: Problem) -> bool:
        raise NotImplementedError

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        """A picture that is made of widgets has nothing more to draw."""

    def command_button(self, text: str, command: str, icon: str) -> Button:
        """The command carries this picture's snapshot, which may be the compared run's."""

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
        height, measure = self.fontMetrics().height() + 2, self.fontMetrics().horizontalAdvance
        text = next((text for text in texts if measure(text) <= area.width()), texts[-1])
        line = QRectF(
            area.left(), area.bottom() - height if below else area.top(), area.width(), height
        )
        painter.setPen(QColor(theme.colours.muted))
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
        area.adjust(0, 0 if below else height + 2, 0, -height if below else 0)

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


def population_colour(snapshot: Snapshot) -> str:
    return theme.colours.of_kind(snapshot.setup["population.kind"])


def sampled_rows(snapshot: Snapshot, most_genes: int) -> slice:
    """Evenly spaced rows that hold about that many genes at most, so that a frame stays quick."""
    return slice(
        None, None, 1 + len(snapshot.genes) * snapshot.problem.encoding.length // most_genes
    )


def share_of_ones(snapshot: Snapshot) -> Floats:
    """Of all individuals, at each position of a genotype in bits."""
    assert snapshot.ones is not None
    return np.asarray(snapshot.ones / snapshot.statistics["individuals"])


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(pictures.__path__, f"{pictures.__name__}."):
        import_module(module.name)


def pictures_for(problem: Problem) -> list[Picture]:
    _import_all()
    return [
        kind(problem) for kind in sorted(_PICTURES, key=lambda k: k.rank) if kind.suits(problem)
    ]
