"""Every run on one problem, as a table that can be sorted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.studies.analysis.success import is_lucky_draw
from engine.studies.analysis.tables import ResultTable, rounded
from engine.studies.design.study import Cell, Experiment
from engine.studies.storage.results import Results

_MEASURES = {
    "Best ever": "best_fitness",
    "Best at the end": "final_best_fitness",
    "Evaluations to target": "evaluations_to_target",
    "Evaluations": "evaluations",
    "Generations": "generations",
}
_OF_FRONTS = {
    "Hypervolume": "hypervolume",
    "IGD": "igd",
    "Size of the front": "front_size",
    "Evaluations": "evaluations",
    "Generations": "generations",
}
Order = tuple[int, bool]
"""The column to sort by, and whether the order is descending."""


class RunList(Sequence[Sequence[str]]):
    """The list holds numbers, and makes text only of the rows in view, since runs may be many."""

    def __init__(
        self, results: Results, experiment: Experiment, problem: str, order: Order
    ) -> None:
        self._results, self._experiment = results, experiment
        self._measures = _OF_FRONTS if experiment.has_fronts else _MEASURES
        numbers = np.vstack([self._numbers_of(cell) for cell in experiment.on(problem)])
        column, falling = order
        keys = numbers[:, column] * (-1 if falling else 1)
        self._numbers = numbers[np.argsort(keys, kind="stable")]

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, row: Any) -> Any:
        cell, run = self.run_at(row)
        summary = self._results.ended(cell)[run]
        values = (rounded(value, 8) for value in self._numbers[row, 3:-1])
        ending = summary["stop_reason"] if "error" not in summary else f"failed: {summary['error']}"
        seed = self._results.study.seed_of(run)
        return self._experiment.label(cell), str(run), str(seed), *values, ending

    def run_at(self, row: int) -> tuple[Cell, int]:
        index, run = self._numbers[row, :2]
        return self._results.study.cells[int(index)], int(run)

    def first_row_of(self, cell: int) -> int:
        return int((self._numbers[:, 0] == cell).argmax()) if len(self) else -1

    @property
    def table(self) -> ResultTable:
        note = "Click a heading to sort. Double-click a run to open it in the debugger."
        headings = "Algorithm", "Run", "Seed", *self._measures, "Ended by"
        return ResultTable("Runs", headings, self, range(1, len(headings) - 1), note)

    def _numbers_of(self, cell: Cell) -> Any:
        """Returns a column for each heading. The last one sorts failed runs first."""
        runs = np.array(list(self._results.ended(cell)), float)
        finished = np.isin(runs, self._results.runs(cell))
        values = np.full((len(runs), len(self._measures)), np.nan)
        for column, measure in enumerate(self._measures.values()):
            if not is_lucky_draw(self._results, cell, measure):
                values[finished, column] = self._results.values(cell, measure)
        return np.column_stack((np.full(len(runs), cell.index), runs, runs, values, finished))
