"""The commands that copy and export the best solution that a run has ever found."""

import json
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from engine.problems.knapsack import Knapsack, MultiKnapsack
from engine.problems.regression import Regression
from engine.problems.solutions import Tabulated, write_solution
from engine.problems.tours import Salesman
from engine.problems.tours.writing import write_tour
from engine.simulation.snapshot import Snapshot
from engine.simulation.solution_files import write_front, write_optima
from engine.support.files import replacing
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Runner
from muga_gui.shell.saving import TABLES, save_on_worker
from muga_gui.shell.window import Feature, Window

_TOURS = "Tables and TSPLIB tours (*.csv *.tour)"


class SolutionExports(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._copier = Runner(self)
        self._copy = window.commands.add(
            "Edit", "Copy the best e&ver", "Ctrl+Alt+C", self._copy_best, icon="copy",
            tip="Copy the best genotype of the whole run, even if the population has lost it",
        )  # fmt: skip
        add = partial(window.commands.add, "File", icon="export", group=4)
        self._best = add(
            "Export the best e&ver…", "Ctrl+Alt+V", self._export_best,
            tip="Save the best genotype of the whole run, with the run's summary, as JSON",
        )  # fmt: skip
        self._selection = add(
            "Export the &best selection…", "Ctrl+Alt+B", self._export_selection,
            tip="Save the items of the best selection ever found, as CSV",
        )  # fmt: skip
        self._tour = add(
            "Export the best to&ur…", "Ctrl+Alt+U", self._export_tour,
            tip="Save the shortest tour ever found as CSV, or for TSPLIB if the name ends in .tour",
        )  # fmt: skip
        self._solution = add(
            "Export the best colourin&g or schedule…", "Ctrl+Alt+K", self._export_solution,
            tip="Save each vertex's colour, or each operation's start and end, as CSV",
        )  # fmt: skip
        self._front = add(
            "Export the front…", "Ctrl+Alt+F", self._export_front,
            tip="Save the objectives and the genes of each solution on the Pareto front, as CSV",
        )  # fmt: skip
        self._optima = add(
            "Export the optima…", "Ctrl+Alt+H", self._export_optima,
            tip="Save the distinct optima that the run has met, and how often it met each, as CSV",
        )  # fmt: skip
        self._enable(None)
        window.session.frame_changed.connect(self._enable)

    @Slot(object)
    def _enable(self, frame: Frame | None) -> None:
        problem = frame.setup.problem if frame else None
        self._selection.setEnabled(isinstance(problem, Knapsack | MultiKnapsack))
        self._solution.setEnabled(
            isinstance(problem, Tabulated)
            and not isinstance(problem, Knapsack | MultiKnapsack | Regression)
        )
        self._tour.setEnabled(isinstance(problem, Salesman))
        self._front.setEnabled(bool(problem and problem.objectives))
        for command in (self._copy, self._best, self._optima):
            command.setEnabled(not self._front.isEnabled())

    def _snapshot(self, command: QAction) -> Snapshot | None:
        """Return the command's snapshot, or else tell the user that it has no best yet."""
        frame = self._session.frame
        snapshot: Snapshot | None = command.data() or (frame.snapshot if frame else None)
        if snapshot and snapshot.has_solution:
            return snapshot
        self._window.notices.show_error(
            "No feasible solution has been found yet. Run on, or use repair."
        )
        return None

    def _copy_best(self) -> None:
        if snapshot := self._snapshot(self._copy):
            encoding, best = snapshot.problem.encoding, snapshot.findings.champion.genes[0]
            self._copier.compute(lambda _: encoding.text(best), QApplication.clipboard().setText)

    def _export_best(self) -> None:
        if snapshot := self._snapshot(self._best):
            write = partial(_write_summary, snapshot)
            save_on_worker(self._window, "the best ever", "best.json", "JSON (*.json)", write)

    def _export_front(self) -> None:
        if snapshot := self._snapshot(self._front):
            write = partial(write_front, snapshot=snapshot)
            save_on_worker(self._window, "the front", "front.csv", TABLES, write)

    def _export_optima(self) -> None:
        if snapshot := self._snapshot(self._optima):
            write = partial(write_optima, snapshot=snapshot)
            save_on_worker(self._window, "the optima", "optima.csv", TABLES, write)

    def _export_selection(self) -> None:
        self._export_table(self._selection, "selection")

    def _export_solution(self) -> None:
        self._export_table(self._solution, "solution")

    def _export_table(self, command: QAction, noun: str) -> None:
        if (snapshot := self._snapshot(command)) and isinstance(snapshot.problem, Tabulated):
            best = snapshot.findings.champion.genes[0]
            write = partial(write_solution, problem=snapshot.problem, words=best)
            save_on_worker(self._window, f"the best {noun}", f"{noun}.csv", TABLES, write)

    def _export_tour(self) -> None:
        if (snapshot := self._snapshot(self._tour)) and isinstance(snapshot.problem, Salesman):
            cities, best = snapshot.problem.cities, snapshot.findings.champion.genes[0]
            save_on_worker(
                self._window, "the tour", "tour.csv", _TOURS,
                lambda path: write_tour(path, cities, best),
            )  # fmt: skip


def _write_summary(snapshot: Snapshot, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(snapshot.summary, indent=2) + "\n", "utf-8")
