"""Exporting the best tour."""

from PySide6.QtCore import QObject, Slot

from engine.problems.tours import Salesman
from engine.problems.tours.writing import write_tour
from muga_gui.frame import Frame
from muga_gui.widgets.dialogs import ask_save_path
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
        tour, title = frame.snapshot.best_genes, "Export the best tour"
        if tour is not None and (path := ask_save_path(window, title, "tour.csv", _KINDS)):
            window.session.submit(
                lambda _: write_tour(path, problem.cities, tour),
                lambda _: window.notices.show_info(f"Saved the tour as {path}."),
            )
