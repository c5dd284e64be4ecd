"""Shows how full a knapsack's best selection is, and which items it takes."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import QToolTip

from engine.core.encoding import Flags
from engine.problems.knapsack import Knapsack
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture, sampled_rows, share_of_ones
from muga_gui.style import theme
from muga_gui.views.item_table import ItemModel, ItemTable
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.plane import is_thumbnail
from muga_gui.widgets.shading import averaged, shaded_image
from muga_gui.widgets.text import counted, number, tooltip

_SAMPLED_GENES = 200_000
_NARROWEST_BAR = 3  # pixels


def _summary(problem: Knapsack, taken: Flags) -> str:
    value, weight = problem.totals(taken)
    return (
        f"{counted(int(taken.sum()), 'item')}, value {number(value)}, "
        f"weight {number(weight)} of {number(problem.capacity)}"
    )


class _KnapsackPicture(Picture):
    problem: Knapsack
    problem_type = Knapsack


class Fill(_KnapsackPicture):
    title = "Knapsack"

    def __init__(self, problem: Knapsack) -> None:
        super().__init__(problem)
        self._order = problem.whole.order
        self._chart = QRectF()

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        problem, line = self.problem, self.fontMetrics().height()
        fits = bool(snapshot.feasible.any())
        scores = np.where(snapshot.feasible | (not fits), snapshot.state.population.score, -np.inf)
        best = int(scores.argmax())
        taken, colours = problem.taken(snapshot.genes[best]), theme.colours
        ink = colours.good if snapshot.optimal[best] else colours.one if fits else colours.bad
        opening = "Best now that fits" if fits else "Nothing fits now. The fittest row"
        summary = _summary(problem, taken)
        parts = summary, summary.partition(", ")[2], f"value {number(problem.totals(taken)[0])}"
        shorter = (f"Best now: {part}" for part in parts)
        self.caption(painter, area, f"{opening}: {summary}", *shorter)
        gauge = QRectF(
            area.left(), area.top() + 2, area.width(), max(1.4 * line, area.height() / 9)
        )
        self._draw_gauge(painter, gauge, snapshot, taken, ink)
        area.setTop(gauge.bottom() + 14)
        self._chart = QRectF()
        if area.height() > 2.5 * line:
            self._draw_items(painter, area, snapshot, taken, ink)

    def _draw_gauge(
        self, painter: QPainter, gauge: QRectF, snapshot: Snapshot, taken: Flags, ink: str
    ) -> None:
        """Draw the items end to end against the capacity, above a tick for each row's weight."""
        problem, colours = self.problem, theme.colours
        items = self._order[taken[self._order]]
        ends = np.cumsum(problem.weights[items])
        sample = sampled_rows(snapshot, _SAMPLED_GENES)
        loads = problem.encoding.shades(snapshot.genes[sample]) @ problem.weights
        heaviest = ends[-1] if len(ends) else 0.0
        scale = gauge.width() / (max(1.2 * problem.capacity, heaviest) or 1.0)
        limit = gauge.left() + scale * problem.capacity

        def span(start: float, end: float) -> QRectF:
            return QRectF(
                gauge.left() + scale * start, gauge.top(), scale * (end - start), gauge.height()
            )

        painter.fillRect(span(0, problem.capacity), QColor(colours.zero))
        painter.fillRect(span(0, heaviest), QColor(ink))
        painter.setPen(QColor(colours.surface))
        metrics = self.fontMetrics()
        for place in np.flatnonzero(scale * problem.weights[items] >= _NARROWEST_BAR).tolist():
            piece = span(ends[place] - problem.weights[items[place]], ends[place])
            painter.drawLine(QLineF(piece.topRight(), piece.bottomRight()))
            name = (
                problem.items.name(items[place]) if problem.items.names else f"{items[place] + 1}"
            )
            if metrics.horizontalAdvance(name) + 4 < piece.width():
                painter.drawText(piece, Qt.AlignmentFlag.AlignCenter, name)
        places = gauge.left() + np.minimum(scale * loads, gauge.width())
        for colour, rows in ((colours.muted, True), (colours.bad, False)):
            ticks = np.unique(places[snapshot.feasible[sample] == rows].round()).tolist()
            painter.setPen(QColor(colour))
            painter.drawLines([QLineF(x, gauge.bottom() + 3, x, gauge.bottom() + 9) for x in ticks])
        painter.setPen(self.pen(colours.text, 2))
        painter.drawLine(QLineF(limit, gauge.top() - 2, limit, gauge.bottom() + 1))
        beyond = QRectF(limit + 6, gauge.top(), gauge.right() - limit - 6, gauge.height())
        if metrics.horizontalAdvance("capacity") < beyond.width() and not is_thumbnail(self):
            painter.setPen(QColor(colours.muted if heaviest <= problem.capacity else colours.text))
            painter.drawText(beyond, Qt.AlignmentFlag.AlignVCenter, "capacity")

    def _draw_items(
        self, painter: QPainter, area: QRectF, snapshot: Snapshot, taken: Flags, ink: str
    ) -> None:
        """Draw a bar as high as each item's value, above the share of individuals that hold it."""
        colours, order, values = theme.colours, self._order, self.problem.values[self._order]
        self.caption(
            painter,
            area,
            "Items by falling value for weight. Filled ones are taken.",
            "Items by value for weight",
        )
        self.caption(
            painter,
            area,
            "The strip shows how many individuals hold each item.",
            "Strip: how many hold each",
            below=True,
        )
        self._chart = QRectF(area)
        height = max(8, area.height() / 20)
        strip = QRectF(area.left(), area.bottom() - height, area.width(), height)
        area.setBottom(strip.top() - 3)
        columns = max(1, int(area.width()) // _NARROWEST_BAR)
        shares = averaged(share_of_ones(snapshot)[order][np.newaxis].clip(0, 1), columns)
        kind = self.ink
        painter.drawImage(strip, shaded_image(shares, colours.zero, kind))
        heights, filled = averaged(values, columns), averaged(values * taken[order], columns)
        step, scale = area.width() / len(heights), area.height() / (float(heights.max()) or 1.0)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, tops in ((colours.zero, heights), (ink, filled)):
            painter.setBrush(QColor(colour))
            bars = [
                QRectF(area.left() + place * step, area.bottom(), step - (step > 4), -max(1, top))
                for place, top in enumerate((scale * tops).tolist())
                if top > 0
            ]
            painter.drawRects(bars)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        text = "The ticks under the bar are the weights of the population's rows."
        if self.snapshot and self._chart.contains(event.pos()):
            across = (event.pos().x() - self._chart.left()) / (self._chart.width() + 1e-6)
            item, problem = self._order[int(across * len(self._order))], self.problem
            text = (
                f"{problem.items.name(item)}: value {number(problem.values[item])}, weight "
                f"{number(problem.weights[item])}, in {share_of_ones(self.snapshot)[item]:.0%} "
                "of the individuals"
            )
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True


class BestSelection(_KnapsackPicture):
    """Lists the items of the best selection ever found."""

    title = "Best selection"
    rank = 1
    can_animate = False

    def __init__(self, problem: Knapsack) -> None:
        super().__init__(problem)
        self.model, self.heading = ItemModel(), LiveLabel("Best selection", muted=True)
        self._shown: bytes | None = None
        buttons = (
            self.command_button("Edit items…", "Edit the items", "edit"),
            self.command_button("Export…", "Export the best selection", "export"),
        )
        table = ItemTable(self.model, "Items of the best selection")
        fill(self, column(row((self.heading, 1), *buttons), (table, 1), spacing=2), margin=4)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, best = snapshot, snapshot.best_genes
        if (key := b"" if best is None else best.tobytes()) == self._shown:
            return
        self._shown = key
        if best is None:
            self.model.show(None)
            self.heading.set_text("No selection that fits has been found yet.")
        else:
            taken = self.problem.taken(best)
            self.model.show(self.problem.items, np.flatnonzero(taken).tolist())
            self.heading.set_text(f"Best ever: {_summary(self.problem, taken)}")
