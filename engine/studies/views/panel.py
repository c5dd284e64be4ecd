"""The cells, colours and labels that all kinds of figure share."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from engine.charts.figures import COLOURS
from engine.compiler.structs import Floats
from engine.studies.design.measures import MEASURES, TARGET_DISTANCES
from engine.studies.design.study import Cell, Experiment, View, value_text
from engine.studies.storage.results import Results

_HUGE, _TINY = 1e300, 1e-300


class Panel:
    """The cells that one view shows, with their colours and labels."""

    def __init__(self, results: Results, experiment: Experiment, view: View) -> None:
        self.results, self.experiment, self.view = results, experiment, view
        self.measure = MEASURES[view.measure]
        self.cells = experiment.shown(view)
        self.remarks: list[str] = []
        """Sentences for the caption."""
        self.shows_distance = view.log_fitness and all(
            results.optimum(cell) is not None for cell in self.cells if results.finished(cell)
        )
        self.quantity = self.measure.label
        if self.shows_distance:
            self.quantity = "Distance to the optimum"

    def drawn(self, cell: Cell, values: Floats) -> Floats:
        """Returns values of the measure as its axis shows them."""
        return (
            self.results.distances(cell, values) if self.shows_distance and len(values) else values
        )

    def floor_for(self, values: Floats) -> float | None:
        """Returns where 0 stands on a logarithmic axis of fitness, or None if the axis is plain.

        If a value is drawn there, `quantity` then says so.
        """
        if not self.view.log_fitness:
            return None
        values = values[np.isfinite(values)]
        if not self.shows_distance and (values <= 0).any():
            self.remarks.append(
                "The axis is not logarithmic, since the optimum is not known and the fitness is "
                "not always above 0."
            )
            return None
        floor = 10.0 ** math.floor(math.log10(values[values > 0].min(initial=_HUGE) / 2))
        # Where a tolerance is needed, distances come in all sizes, and 0 lies far below most.
        is_fine = self.cells[0].setup.problem.tolerance > 0
        floor = max(min(floor, TARGET_DISTANCES[-1] if is_fine else 1.0), _TINY)
        if (values < floor).any():
            self.quantity += f" (0 at {floor:g})"
        return floor

    def series(self, most: int) -> Iterator[tuple[int, str, Cell]]:
        """Yields the colour, label and cell of each setup that has finished runs."""
        if len(self.cells) > most:
            self.remarks.append(f"Only the first {most} of {len(self.cells):,} setups are drawn.")
        keys = {cell.algorithm: " and ".join(cell.swept) for cell in self.cells if cell.swept}
        if len(set(keys.values())) > 1:
            each = (f"{text} for {algorithm}" for algorithm, text in keys.items())
            self.remarks.append(f"Labels give {', '.join(each)}.")
        elif keys:
            self.remarks.append(f"Labels give {keys.popitem()[1]}.")
        everyone = self._in_colour_order(self.experiment.label)
        order = everyone if len(everyone) <= most else [*map(self.experiment.label, self.cells)]
        for cell in self.cells[:most]:
            if self.results.finished(cell):
                yield order.index(self.experiment.label(cell)), self.label(cell), cell

    def _in_colour_order(self, name_of: Callable[[Cell], str]) -> list[str]:
        """All problems count, so that a colour means the same on one that lacks an algorithm."""
        algorithms = self.experiment.algorithms
        cells = {name_of(cell): cell for cell in self.experiment.cells}.values()
        ordered = sorted(cells, key=lambda cell: algorithms.index(cell.algorithm))
        return [name_of(cell) for cell in multiset_first(ordered)]

    def rows(self, most: int) -> Iterator[tuple[int, str, Cell]]:
        """Yields what `series` does, for a figure with named rows.

        A sweep is coloured by algorithm.
        """
        order = self._in_colour_order(lambda cell: cell.algorithm)
        grouped = self.experiment.swept_keys and len(order) > 1
        for series, label, cell in self.series(most):
            yield (order.index(cell.algorithm) if grouped else series) % COLOURS, label, cell

    def unit_for(self, values: Floats) -> tuple[float, str]:
        """Returns the unit of the measure's axis, and its label.

        Huge values would overflow a plot.
        """
        if (np.abs(values) > _HUGE).any():
            return _HUGE, f"{self.quantity} (× 1e300)"
        return 1.0, self.quantity

    def label(self, cell: Cell) -> str:
        """Returns a cell's label.

        It has swept values without their keys, which the caption gives.
        """
        values = ", ".join(map(value_text, cell.swept.values()))
        if not values:
            return cell.algorithm
        return f"{cell.algorithm} ({values})" if len(self.experiment.algorithms) > 1 else values


def multiset_first(cells: list[Cell]) -> list[Cell]:
    """Against a simple population, a multiset has the first colour in every view of the product."""
    kinds = [cell.setup["population.kind"] for cell in cells]
    return cells[::-1] if kinds == ["simple", "multiset"] else cells
