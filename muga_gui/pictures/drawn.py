"""The picture that a problem draws itself, of the best row."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from threading import Lock, Thread
from typing import Self

from PySide6.QtCore import QTimer, Slot

from engine.compiler.structs import Ints
from engine.core.canvas import Canvas
from engine.core.problem import Problem
from engine.plugins.errors import PluginError
from engine.setups.setup import Setup
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.widgets.canvas_view import AdaptiveCanvas, CanvasView
from muga_gui.widgets.layout import fill

_LOOK_MILLISECONDS = 10


@lru_cache(maxsize=16)
def _lock_of(problem: Problem) -> Lock:
    """Several pictures may show one problem, whose `draw` may not bear two calls at once."""
    return Lock()


def _draw(
    draw: Callable[[Ints, AdaptiveCanvas], None],
    words: Ints,
    lock: Lock,
    result: Future[tuple[Canvas, str]],
) -> None:
    canvas = AdaptiveCanvas()
    try:
        with lock:
            draw(words, canvas)
    except PluginError as error:
        result.set_result((Canvas(), error.failure.describe(with_traceback=False)))
    except BaseException as error:
        result.set_exception(error)
    else:
        result.set_result((canvas, ""))


class Drawn(Picture):
    """It draws on a thread, one row at a time, and keeps the last picture meanwhile."""

    title = "Picture"
    rank = -1
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.title = problem.picture_title
        self.view = CanvasView()
        self.view.canvas.caption("Drawing…")
        self.pinned: Ints | None = None
        """A stored row to draw in the place of the best."""
        self._asked, self._shown = b"", b""
        self._result: Future[tuple[Canvas, str]] | None = None
        self._looking = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._looking.timeout.connect(self._collect)
        fill(self, self.view)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return bool(problem.picture_title)

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        """The picture of a tree has this one beside it."""
        return not (setup and setup.problem.encoding.varies_in_size)

    def draw_row(self, words: Ints, canvas: AdaptiveCanvas) -> None:
        """This may be called on another thread."""
        self.problem.draw(words, canvas)

    @property
    def is_ready(self) -> bool:
        return self._result is None

    def twin(self) -> Self:
        twin = super().twin()
        twin.view.zoom_like(self.view)
        twin.view.show_canvas(self.view.canvas, self.view.message)
        twin._asked = twin._shown = self._shown
        if self.snapshot:
            twin.show_snapshot(self.snapshot)
        return twin

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot, words = snapshot, snapshot.genes[snapshot.best_row]
        words = words if self.pinned is None else self.pinned
        if words.tobytes() == self._asked or self._result:
            return
        self._asked, self._result = words.tobytes(), Future()
        arguments = self.draw_row, words, _lock_of(self.problem), self._result
        if self._shown or self.problem.runs_users_code:
            # Unlike a `Runner`, a daemon lets the program end even if the drawing never does.
            Thread(target=_draw, args=arguments, name="draw", daemon=True).start()
            self._looking.start()
        else:  # Our own drawings are quick enough for the first to appear with its tab.
            _draw(self.draw_row, words, Lock(), self._result)
            self._collect()

    @Slot()
    def _collect(self) -> None:
        if self._result and self._result.done() and self.snapshot:
            result, self._result, self._shown = self._result, None, self._asked
            self._looking.stop()
            self.view.show_canvas(*result.result())
            self.show_snapshot(self.snapshot)
