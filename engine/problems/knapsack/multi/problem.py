"""The multidimensional knapsack, which `knapsack` builds when its items have several weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Floats, Ints
from engine.core.canvas import Canvas
from engine.problems.bounded import Bounded
from engine.problems.files.kinds import Facts, first_and_last
from engine.problems.knapsack.items import number_text
from engine.problems.knapsack.multi import kernels
from engine.problems.knapsack.multi.baselines import exact_optimum, greedy
from engine.problems.knapsack.multi.encoding import ItemBits
from engine.problems.knapsack.multi.items import Loads, MultiItems
from engine.problems.solutions import SolutionRows, Tabulated
from engine.support.wording import count, listing, number

_MOST_PIECES = 600
"""With more weights than this in a selection, each dimension's load is drawn as one bar."""


@dataclass(eq=False, kw_only=True)
class MultiKnapsack(Bounded, Tabulated):
    items: MultiItems
    loads: Loads
    greedy_selection: NDArray[np.bool_]

    @property
    def greedy(self) -> float:
        return self.totals(self.greedy_selection)[0]

    def taken(self, words: Ints) -> NDArray[np.bool_]:
        """Which items a stored row selects."""
        return np.asarray(self.encoding.unpack(words), bool)

    def totals(self, taken: NDArray[np.bool_]) -> tuple[float, Floats]:
        """The value of a selection, and its weight in each dimension."""
        loads = self.loads
        value, weights = int(loads.values[taken].sum()), loads.weights[taken].sum(axis=0)
        return value / loads.value_scale, weights / loads.weight_scales

    def overloaded(self, taken: NDArray[np.bool_]) -> Ints:
        """The dimensions in which a selection does not fit."""
        return np.flatnonzero(self.loads.weights[taken].sum(axis=0) > self.loads.capacities)

    def working_space(self) -> tuple[Any, ...]:
        return (np.zeros_like(self.loads.capacities),)

    def work_out(self) -> None:
        best = exact_optimum(self.loads, int(self.loads.values[self.greedy_selection].sum()))
        self.optimum = None if best is None else best / self.loads.value_scale
        self.references = {"Greedy": self.greedy}
        if best is None:
            self.references["Upper bound"] = self.bound
            if self.items.stated_optimum:
                self.references["Stated in the file"] = self.items.stated_optimum

    def score_reaching(self, fitness: float) -> float:
        # Sums are exact, so the usual allowance for rounding must stay below one unit of value.
        return max(super().score_reaching(fitness), fitness - 0.5 / self.loads.value_scale)

    def _fullness(self, weights: Floats) -> Floats:
        """Weights as shares of the capacities. Any weight counts as twice a capacity of 0."""
        capacities = self.items.capacities
        shares = np.where(weights > 0, 2.0, 0.0)
        np.divide(weights, capacities, out=shares, where=capacities > 0)
        return shares

    def phenotype(self, words: Ints) -> str:
        taken = self.taken(words)
        if len(over := self.overloaded(taken)):
            return f"too much {listing(map(self.items.heading, over))}"
        fullest = self._fullness(self.totals(taken)[1]).max()
        return f"{count(int(taken.sum()), 'item')}, up to {int(100 * fullest)}% full"

    def full_phenotype(self, words: Ints) -> str:
        names = map(self.items.name, np.flatnonzero(self.taken(words)).tolist())
        return f"{self.phenotype(words)}: {', '.join(names)}".removesuffix(": ")

    def solution_rows(self, words: Ints) -> SolutionRows:
        items, taken = self.items, self.taken(words)
        yield "number", "name", "value", *map(items.heading, range(len(items.capacities)))
        for item in np.flatnonzero(taken).tolist():
            yield item + 1, items.name(item), items.values[item], *items.weights[item]
        value, weights = self.totals(taken)
        yield "", "Total", value, *weights
        yield "", "Capacity", "", *items.capacities

    def draw(self, words: Ints, canvas: Canvas) -> None:
        """A bar for each dimension, which the packed items fill from the left."""
        items, taken = self.items, self.taken(words)
        (value, totals), over = self.totals(taken), self.overloaded(taken)
        packed, fullness = np.flatnonzero(taken).tolist(), self._fullness(totals)
        canvas.caption(f"Worth {number(value, 15)}: {self.phenotype(words)}")
        headings = [items.heading(dimension)[:16] for dimension in range(len(totals))]
        pairs = zip(totals, items.capacities, strict=True)
        sums = [f"{number(total)} of {number(capacity)}" for total, capacity in pairs]
        right = max(1.0, fullness.max())
        left, extra = (right * (0.04 + 0.021 * max(map(len, each))) for each in (headings, sums))
        canvas.stretch()
        canvas.limits(-left, right + extra, 0.5 - max(len(totals), 4), 0.5)
        pieces = self._fullness(items.weights[packed])
        for row, is_over in enumerate(np.isin(range(len(totals)), over)):
            bottom, ink = -row - 0.35, "bad" if is_over else "muted"
            canvas.rectangle(0, bottom, 1, 0.7, "border", fill=0.45)
            if pieces.size > _MOST_PIECES:
                canvas.rectangle(0, bottom, fullness[row], 0.7, "accent")
            else:
                starts = pieces[:, row].cumsum() - pieces[:, row]
                for item, start, width in zip(packed, starts, pieces[:, row], strict=True):
                    tip = f"{items.name(item)}: {number(items.weights[item, row])}"
                    canvas.rectangle(start, bottom, width, 0.7, item % 8, tip=tip)
            canvas.line(1, [bottom - 0.1, bottom + 0.8], "bad" if is_over else "text", width=2)
            canvas.text(-0.015, -row, headings[row], ink, align="right", room=(left, 1))
            canvas.text(right + 0.015, -row, sums[row], ink, align="left", room=(extra, 1))

    def facts(self) -> Facts:
        items = self.items
        stated = f"The file states an optimum of {number_text(items.stated_optimum)}."
        return {
            "dimensions": len(items.capacities),
            "greedy": self.greedy,
            "optimum": self.optimum,
            "bound": self.bound,
            "instances": items.instances,
            "layout": items.layout,
            "capacities": [int(c) if c.is_integer() else c for c in items.capacities.tolist()],
            "first_and_last_items": [
                f"{items.name(item)}: value {number_text(items.values[item])}, "
                f"weights {listing(map(number_text, items.weights[item]))}"
                for item in first_and_last(len(items))
            ],
            "notes": [stated] if items.stated_optimum else [],
        }


def multi_knapsack(items: MultiItems, constraint: str, greedy_start: bool) -> MultiKnapsack:
    loads, encoding, notes = Loads(items), ItemBits(len(items)), list(items.notes)
    selection = greedy(loads)
    if not selection.any():
        notes.append("No item fits. Check that weights and capacities are in the same units.")
    return MultiKnapsack(
        encoding=encoding,
        fitness=kernels.fitness,
        data=(loads,),
        rejecting=constraint == "reject",
        violation=kernels.overweight,
        repair=kernels.repair if constraint == "repair" else None,
        seeds=(encoding.pack(selection),) if greedy_start and constraint == "repair" else (),
        bound=loads.bound / loads.value_scale,
        notes=notes,
        row_meaning="Each row is one choice of items: a 1 means that the item is packed.",
        picture_title="Loads",
        items=items,
        loads=loads,
        greedy_selection=selection,
    )
