"""Exporting the best solution of a knapsack or a tour."""

from functools import partial

from PySide6.QtCore import QObject, Slot

from engine.problems.knapsack import Knapsack
from engine.problems.knapsack.writing import write_selection
from engine.problems.tours import Salesman
from engine.problems.tours.writing import write_tour
from muga_gui.frame import Frame
from muga_gui.saving import TABLES, save_on_worker
from muga_gui.window import Window

_TOURS = "Tables and TSPLIB tours (*.csv *.tour)"


def install(window: Window) -> None:
    SolutionExports(window)


class SolutionExports(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        add = partial(window.commands.add, "File", slot=self._export, icon="export", group=4)
        self._selection = add(
            "Export the &best selection…", "Ctrl+Alt+B",
            tip="Save the items of the best selection that fits, as CSV",
        )  # fmt: skip
        self._tour = add(
            "Export the best to&ur…", "Ctrl+Alt+U",
            tip="Save the shortest tour found as CSV, or for TSPLIB under a name ending in .tour",
        )  # fmt: skip
        self._enable(None)
        window.session.frame_changed.connect(self._enable)

    @Slot(object)
    def _enable(self, frame: Frame | None) -> None:
        problem = frame.setup.problem if frame else None
        self._selection.setEnabled(isinstance(problem, Knapsack))
        self._tour.setEnabled(isinstance(problem, Salesman))

    def _export(self) -> None:
        window, frame = self._window, self._window.session.frame
        assert frame
        problem, best = frame.setup.problem, frame.snapshot.best_genes
        if best is None:
            window.notices.show_error(
                "No selection that fits has been found yet. Run on, or use repair."
            )
        elif isinstance(problem, Knapsack):
            save_on_worker(
                window, "the best selection", "selection.csv", TABLES,
                lambda path: write_selection(path, problem, best),
            )  # fmt: skip
        elif isinstance(problem, Salesman):
            save_on_worker(
                window, "the tour", "tour.csv", _TOURS,
                lambda path: write_tour(path, problem.cities, best),
            )  # fmt: skip
