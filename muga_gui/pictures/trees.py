"""The best tree so far, beside what it does: its fit, its truth table or its ant's walk."""

from bisect import bisect_right
from typing import Self

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent

from engine.compiler.structs import IntMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.problem import Problem
from engine.encodings.trees import Tree, Trees
from engine.encodings.trees.drawing import draw_tree, shortened
from engine.problems.ant import NODE, Ant
from engine.problems.regression import Regression
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.pictures.drawn import Drawn
from muga_gui.widgets.canvas_view import AdaptiveCanvas, CanvasView
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.images import leave_out_of_exports
from muga_gui.widgets.layout import Button, column, fill, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.plane import is_thumbnail

_STEP_MILLISECONDS = 40
_REST_STEPS = 40  # The finished walk stays in view for this long before it begins again.
_UNIT_WIDTH, _LEVEL_HEIGHT = 1.6, 1.1  # Nodes need this much room to be read, in lines of text.
_SHORTENED = "Zoom in to see every node."
_MOST_NODES_READ = 100  # A larger tree is drawn whole, since its shape says more than its top.


def _best(snapshot: Snapshot) -> Ints:
    """A restart loses the best tree, so the best ever is shown."""
    best = snapshot.answer
    return snapshot.genes[snapshot.best_row] if best is None else best


def _draw_legibly(tree: Tree, canvas: AdaptiveCanvas, lit: int | None = None) -> None:
    """Draw the tree. A view that is too small for its texts shows only its top levels."""

    def for_room(width: float, height: float) -> Canvas | None:
        levels = (height - 3) / _LEVEL_HEIGHT  # The caption and the hint take up to three lines.
        top, kept = shortened(tree, int(width / _UNIT_WIDTH), int(levels))
        if len(kept) == tree.size:
            return None
        smaller = Canvas()
        smaller.caption(canvas.heading)
        draw_tree(top, smaller, None if lit is None else {bisect_right(kept, lit) - 1: "changed"})
        (left, bottom), (right, ceiling) = smaller.extent()
        smaller.limits(left, right, bottom - (line := (ceiling - bottom) / height), ceiling)
        smaller.text((left + right) / 2, bottom - line / 2, _SHORTENED, "faint")
        return smaller

    draw_tree(tree, canvas, None if lit is None else {lit: "changed"})
    canvas.for_room = for_room if tree.size <= _MOST_NODES_READ else None


class _DrawnTree(Drawn):
    def draw_row(self, words: Ints, canvas: AdaptiveCanvas) -> None:
        problem, tree = self.problem, self.problem.encoding.decode(words)
        _draw_legibly(tree, canvas)
        caption = f"The best tree so far: {tree.size:,} nodes, depth {tree.depth}"
        if isinstance(problem, Regression):
            caption = f"{problem.table.names[-1]} = {problem.fit_of(words).formula.text(5)}"
            if not (problem.table.is_sampled or problem.objectives):
                caption = f"Simplest: {caption}"
        canvas.caption(caption)


class TreePicture(Picture):
    title = "Tree"
    rank = -2
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.parts: list[Drawn] = [_DrawnTree(problem)]
        self.parts += [Drawn(problem)] if Drawn.suits(problem) else []
        self.title = "Tree" + f" and {problem.picture_title.lower()}" * (len(self.parts) > 1)
        fill(self, row(*((part, 1) for part in self.parts), spacing=0))

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return isinstance(problem.encoding, Trees) and not isinstance(problem, Ant)

    @property
    def is_ready(self) -> bool:
        return all(part.is_ready for part in self.parts)

    def twin(self) -> Self:
        twin = super().twin()
        if self.snapshot:
            twin.show_snapshot(self.snapshot)
        return twin

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        for part in self.parts:
            part.pinned = _best(snapshot)
            part.show_snapshot(snapshot)


class AntPicture(Picture):
    """The ant walks on whether or not the run does. The tree lights the action being taken."""

    title = "Tree and trail"
    problem_type = Ant
    problem: Ant
    rank = -2
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.tree, self.trail = CanvasView(), CanvasView()
        self.step: int | None = None
        """The step on show, or None for the whole walk."""
        self._shown: tuple[Ints, IntMatrix] | None = None
        self._is_walking = True
        self._timer = QTimer(self, interval=_STEP_MILLISECONDS)
        self._timer.timeout.connect(self.advance)
        self._heading = LiveLabel("The best program", muted=True)
        self._button = Button("Stand still", self._toggle, "Show the whole walk, or step by step")
        leave_out_of_exports(self._button)
        views = row((self.tree, 1), (self.trail, 1), spacing=0)
        fill(self, column(row((self._heading, 1), self._button), (views, 1), spacing=0), margin=2)

    def twin(self) -> Self:
        twin = super().twin()
        twin._is_walking = False
        if self.snapshot:
            twin.show_snapshot(self.snapshot)
        return twin

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_shown(self._heading, not is_thumbnail(self))
        set_shown(self._button, not (is_thumbnail(self) or self.is_copy))

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_walking and not is_thumbnail(self):
            self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _toggle(self) -> None:
        self._is_walking, self.step = not self._is_walking, None
        self._button.setText("Stand still" if self._is_walking else "Walk")
        if self._is_walking:
            self._timer.start()
        else:
            self._timer.stop()
        self._draw()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, words = snapshot, _best(snapshot)
        if self._shown is None or (words != self._shown[0]).any():
            self._shown = words, self.problem.walk(words)
            self._heading.set_text(f"The best program so far {self.problem.full_phenotype(words)}")
            self._draw()

    @Slot()
    def advance(self) -> None:
        if self._shown:
            steps = len(self._shown[1])
            self.step = 0 if self.step is None else (self.step + 1) % (steps + _REST_STEPS)
            if self.step < steps:
                self._draw()

    def _draw(self) -> None:
        if self._shown:
            (words, walk), tree, trail = self._shown, AdaptiveCanvas(), Canvas()
            walk = walk if self.step is None else walk[: self.step + 1]
            lit = None if self.step is None else int(walk[-1, NODE])
            _draw_legibly(self.problem.encoding.decode(words), tree, lit)
            self.problem.draw_walk(walk, trail)
            self.tree.show_canvas(tree)
            self.trail.show_canvas(trail)
