"""The population among its objectives, coloured by front. A click shows a point's solution."""

import math
from typing import Self

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.charts.objective_space import TURN, ObjectiveSpace
from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.canvas import Colour
from engine.core.objectives import ranks_in
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Rows
from muga_gui.painters.base import painter_for
from muga_gui.pictures.base import Picture
from muga_gui.pictures.drawn import Drawn
from muga_gui.plots.plot import Entry, Legend
from muga_gui.widgets.canvas_view import CanvasView, colour_of
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.images import leave_out_of_exports
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.plane import is_thumbnail, nearest
from muga_gui.widgets.text import number

_MOST_DOTS = 2000
_CLICK_PIXELS = 4
_KEY_STEPS = {Qt.Key.Key_P: -1, Qt.Key.Key_N: 1}


class _SpaceView(CanvasView):
    hint = (
        "Click a solution to see it, or press N and P for the next and the previous. Scroll to "
        "zoom, and drag to move, or to turn three objectives."
    )
    clicked = Signal(QPointF)
    stepped = Signal(int)
    turned = Signal(float)

    def __init__(self, can_turn: bool) -> None:
        super().__init__()
        self._can_turn, self._pressed_at = can_turn, QPointF()

    def pan(self, shares: Floats) -> None:
        if self._can_turn and self._zoom == 1:
            self.turned.emit(math.pi * shares[0])
        else:
            super().pan(shares)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed_at).manhattanLength() <= _CLICK_PIXELS:
            self.clicked.emit(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _KEY_STEPS.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)


class _GenesView(QWidget):
    def __init__(self, picture: "ParetoFront") -> None:
        super().__init__()
        self._picture = picture
        self.setAccessibleName("The genes of the chosen solution")

    def paintEvent(self, event: QPaintEvent) -> None:
        if chosen := self._picture.chosen:
            with QPainter(self) as painter:
                genes = painter_for(self._picture.problem.encoding)
                genes.paint(painter, QRectF(self.rect()), chosen.genes, self.height())


class ParetoFront(Picture):
    title = "Pareto front"
    rank = -2
    share = 66

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        assert problem.objectives
        self._objectives, self._turn = problem.objectives, TURN
        self.chosen: Rows | None = None
        """The one row that the user has picked. It stays on show while the run goes on."""
        self.space: ObjectiveSpace | None = None
        self.view, self._legend = _SpaceView(len(problem.objectives) == 3), Legend()
        self.view.setAccessibleName("Solutions by their objectives")
        self.view.clicked.connect(self._pick)
        self.view.stepped.connect(self._step)
        self.view.turned.connect(self._turn_by)
        self.reading, self._genes = LiveLabel("The chosen solution", muted=True), _GenesView(self)
        self._drawn = Drawn(problem) if Drawn.suits(problem) else None
        export = self.command_button("Export…", "Export the front", "export")
        self._foot = column(row((self.reading, 1), export), self._genes, spacing=1)
        leave_out_of_exports(export)
        beside = [(self._drawn, 2)] if self._drawn else []
        parts = self._legend, (row((self.view, 3), *beside), 1), self._foot
        fill(self, column(*parts, spacing=0), margin=2)
        self._show_choice()

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return problem.objectives is not None

    def twin(self) -> Self:
        twin = super().twin()
        twin._turn = self._turn
        twin.view.zoom_like(self.view)
        twin._foot.hide()
        twin.restyle()
        return twin

    def restyle(self) -> None:
        self._genes.setFixedHeight(self.fontMetrics().height() + 4)
        if self.snapshot:
            self.show_snapshot(self.snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_shown(self._legend, not is_thumbnail(self))
        set_shown(self._foot, not (is_thumbnail(self) or self.is_copy))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, known = snapshot, self._objectives.true_front
        rows = _sampled(snapshot.state.population)
        front = _sampled(snapshot.front).objectives
        extra = [known, self.chosen.objectives if self.chosen else None]
        shown = np.vstack((rows.objectives, front, *(each for each in extra if each is not None)))
        self.space = space = ObjectiveSpace(
            self._objectives.names, shown, self._turn, first_in_logs=self.problem.spans_decades
        )
        legend: list[Entry] = []

        def layer(name: str, values: FloatMatrix, ink: Colour, size: float, hollow: bool) -> None:
            if len(values):
                space.draw(values, ink, min(size, 0.5) if space.is_parallel else size, hollow)
                legend.insert(0, (name, colour_of(ink), False))

        if len(self._objectives) == 2:
            self._shade_hypervolume(space, front, snapshot.reference_point)
        if known is not None and not space.is_parallel:
            layer("true front", known, "text", 0.14, False)
        ranks = np.where(rows.violation > 0, 0, ranks_in(rows.score))
        layer("infeasible", rows.objectives[ranks == 0], "bad", 0.45, True)
        layer("later fronts", rows.objectives[ranks > 3], "faint", 0.4, False)
        layer("front 3", rows.objectives[ranks == 3], 6, 0.45, False)
        layer("front 2", rows.objectives[ranks == 2], 3, 0.45, False)
        if len(snapshot.state.archive):
            layer("archive", front, "good", 0.32, False)
        layer("front 1", rows.objectives[ranks == 1], self.ink, 0.5, False)
        if self.chosen:
            space.draw(self.chosen.objectives, "text", 0.85, hollow=not space.is_parallel)
        self._legend.show_entries("", legend)
        self.view.show_canvas(space.canvas)

    def _shade_hypervolume(self, space: ObjectiveSpace, front: FloatMatrix, corner: Floats) -> None:
        inside = front[(self.problem.sign * (front - corner) > 0).all(axis=1)]
        if len(inside):
            x = np.append(inside[:, 0], corner[0]).repeat(2)
            y = np.roll(np.append(inside[:, 1], corner[1]).repeat(2), 1)
            x, y = space.places(np.column_stack((x, y)))[:, 0].T
            space.canvas.polygon(
                x, y, self.ink, fill=0.12, tip="The shaded area is the hypervolume."
            )

    def _pick(self, pointer: QPointF) -> None:
        if not (self.snapshot and self.space):
            return
        rows = Rows.joined([*map(_sampled, (self.snapshot.state.population, self.snapshot.front))])
        places = self.view.pixels(self.space.places(rows.objectives))
        if self.space.is_parallel:  # Each line is tried where it passes the pointer.
            across = places[0, :, 0]
            heights = [np.interp(pointer.x(), across, line) for line in places[:, :, 1]]
            spots = np.column_stack(
                (np.full(len(rows), pointer.x()).clip(*across[[0, -1]]), heights)
            )
        else:
            spots = places[:, 0]
        found = nearest(spots, pointer)
        self._choose(None if found is None else rows.take(slice(found, found + 1)))

    def _step(self, step: int) -> None:
        """Go along the front, in the order of the first objective."""
        if self.snapshot and (front := self.snapshot.front):
            place = min(0, step)
            if self.chosen:
                gaps = abs(front.objectives - self.chosen.objectives).sum(axis=1)
                place = int(gaps.argmin()) + step
            self._choose(front.take(np.array([place % len(front)])))

    def _turn_by(self, angle: float) -> None:
        self._turn += angle
        self.restyle()

    def _choose(self, chosen: Rows | None) -> None:
        self.chosen = chosen
        self._show_choice()
        self.restyle()

    def _meaning_of(self, words: Ints) -> str:
        """A tree's short phenotype is only its size."""
        is_tree = self.problem.encoding.varies_in_size
        return (self.problem.full_phenotype if is_tree else self.problem.phenotype)(words)

    def _show_choice(self) -> None:
        text, chosen = "Click a solution to see its objectives and its genes.", self.chosen
        if chosen:
            pairs = zip(self._objectives.names, chosen.objectives[0].tolist(), strict=True)
            values = ", ".join(f"{name} = {number(float(f'{value:.5g}'))}" for name, value in pairs)
            parts = (
                values,
                "infeasible" * bool(chosen.violation[0]),
                self._meaning_of(chosen.genes[0]),
            )
            text = "  ·  ".join(filter(None, parts))
        self.reading.set_text(text)
        self._genes.setVisible(chosen is not None)
        self._genes.update()
        if self._drawn:
            self._drawn.setVisible(chosen is not None)
            if chosen and self.snapshot:
                self._drawn.pinned = chosen.genes[0]
                self._drawn.show_snapshot(self.snapshot)


def _sampled(rows: Rows) -> Rows:
    return rows.take(slice(None, None, 1 + len(rows) // _MOST_DOTS))
