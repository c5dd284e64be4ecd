"""The cells, colours and labels that all kinds of figure share."""

from collections.abc import Iterator

import numpy as np

from engine.charts.figures import COLOURS
from engine.compiler.structs import Floats
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import Cell, Experiment, View, value_text
from engine.studies.storage.results import Results

_HUGE = 1e300


class Panel:
    """The cells that one view shows, with their colours and labels."""

    def __init__(self, results: Results, experiment: Experiment, view: View) -> None:
        self.results, self.experiment, self.view = results, experiment, view
        self.measure = MEASURES[view.measure]
        self.cells = experiment.shown(view)
        self.remarks: list[str] = []
        """Sentences for the caption."""

    def series(self, most: int) -> Iterator[tuple[int, str, Cell]]:
        """Yields the colour, label and cell of each setup that has finished runs."""
        if len(self.cells) > most:
            self.remarks.append(f"Only the first {most} of {len(self.cells):,} setups are drawn.")
        if keys := self.experiment.swept_keys:
            self.remarks.append(f"Labels give {' and '.join(keys)}.")
        everyone = _multiset_first(self.experiment.on(self.view.problem))
        order = everyone if len(everyone) <= most else self.cells
        for cell in self.cells[:most]:
            if self.results.finished(cell):
                yield order.index(cell), self.label(cell), cell

    def rows(self, most: int) -> Iterator[tuple[int, str, Cell]]:
        """Yields what `series` does, for a figure with named rows.

        A sweep is coloured by algorithm.
        """
        by_algorithm = {cell.algorithm: cell for cell in self.experiment.on(self.view.problem)}
        order = [cell.algorithm for cell in _multiset_first(list(by_algorithm.values()))]
        grouped = self.experiment.swept_keys and len(order) > 1
        for series, label, cell in self.series(most):
            yield (order.index(cell.algorithm) if grouped else series) % COLOURS, label, cell

    def unit_for(self, values: Floats) -> tuple[float, str]:
        """Returns the unit of the measure's axis, and its label.

        Huge values would overflow a plot.
        """
        if (np.abs(values) > _HUGE).any():
            return _HUGE, f"{self.measure.label} (× 1e300)"
        return 1.0, self.measure.label

    def label(self, cell: Cell) -> str:
        """Returns a cell's label.

        It has swept values without their keys, which the caption gives.
        """
        values = ", ".join(map(value_text, cell.swept.values()))
        if not values:
            return cell.algorithm
        return f"{cell.algorithm} ({values})" if len(self.experiment.algorithms) > 1 else values


def _multiset_first(cells: list[Cell]) -> list[Cell]:
    """Against a simple population, a multiset has the first colour in every view of the product."""
    kinds = [cell.setup["population.kind"] for cell in cells]
    return cells[::-1] if kinds == ["simple", "multiset"] else cells
