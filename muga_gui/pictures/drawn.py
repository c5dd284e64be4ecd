"""The picture that a problem draws itself, of the best row."""

from engine.core.canvas import Canvas
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.widgets.canvas_view import CanvasView
from muga_gui.widgets.layout import fill


class Drawn(Picture):
    title = "Picture"
    rank = -1
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.title = problem.picture_title
        self.view = CanvasView()
        self._shown = b""
        fill(self, self.view)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return bool(problem.picture_title)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, words = snapshot, snapshot.state.population.genes[snapshot.best_row]
        if words.tobytes() != self._shown:
            self._shown, canvas = words.tobytes(), Canvas()
            self.problem.draw(words, canvas)
            self.view.show_canvas(canvas)
