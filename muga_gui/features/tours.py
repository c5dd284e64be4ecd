"""Exporting the best tour."""

from PySide6.QtCore import QObject, Slot

from engine.problems.tours import Salesman
from engine.problems.tours.writing import write_tour
from muga_gui.frame import Frame
from muga_gui.saving import save_on_worker
from muga_gui.window import Window

_KINDS = "Tables and TSPLIB tours (*.csv *.tour)"


def install(window: Window) -> None:
    TourExport(window)


class TourExport(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._action = window.commands.add(
            "File", "Export the best to&ur…", "Ctrl+Alt+U", self._export, icon="export", group=4,
            tip="Save the shortest tour found as CSV, or for TSPLIB under a name ending in .tour",
        )  # fmt: skip
        self._action.setEnabled(False)
        window.session.frame_changed.connect(self._enable)

    @Slot(object)
    def _enable(self, frame: Frame) -> None:
        self._action.setEnabled(isinstance(frame.setup.problem, Salesman))

    def _export(self) -> None:
        window, frame = self._window, self._window.session.frame
        if frame is None or not isinstance(problem := frame.setup.problem, Salesman):
            return
        if (tour := frame.snapshot.best_genes) is not None:
            save_on_worker(
                window,
                "the tour",
                "tour.csv",
                _KINDS,
                lambda path: write_tour(path, problem.cities, tour),
            )
