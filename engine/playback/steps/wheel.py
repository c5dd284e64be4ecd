"""Each row's chance of being selected, as a table and as a wheel."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.objectives import ranks_in
from engine.playback.chances import copy_weights
from engine.playback.figures import NumberTable
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.work import Work
from engine.simulation.state import Rows

_ON_YELLOW = "#1b2430"  # The lit slot is bright in both themes.
_MAX_SLOTS = 120
_MAX_POINTERS = 200
_LEAST_NAMED_SHARE = 0.035


class Wheel:
    """The slots that the operator noted or, if it spins no wheel, those that its formula gives."""

    def __init__(self, work: Work) -> None:
        self.scene = scene = work.scene
        self.copies = copies = scene.parent_copies
        self.scores = np.array([scene.key(parent) for parent in scene.parents])
        scores = np.array([parent.score for parent in scene.parents])
        self.fitness = ranks_in(scores) if scene.objective_names else scene.problem.sign * scores
        """With several objectives, each row's front takes its place."""
        slots = work.in_stage(Detail.SLOT)
        self.is_spun = len(slots) > 0
        weights = slots[:, 1] if self.is_spun else self._by_formula()
        self.is_known = weights is not None
        self.weights = np.ones(len(copies)) if weights is None else weights
        self.is_even = not (self.weights * copies).sum() > 0
        self.widths = copies * (1.0 if self.is_even else self.weights)
        sums = np.cumsum(self.widths)
        self.total = float(sums[-1])
        self.shares: Floats = self.widths / self.total
        self.ends: Floats = sums / self.total

    def _by_formula(self) -> Floats | None:
        setup, genes = self.scene.setup, np.array([parent.genes for parent in self.scene.parents])
        function = setup.components["selection"].function
        rows = Rows(genes, self.copies, self.scores)
        return copy_weights(function, rows, setup.values("selection"), self.scene.encoding)

    def row_at(self, pointer: float) -> int:
        return min(int(np.searchsorted(self.ends, pointer, "right")), len(self.ends) - 1)

    def start_of(self, row: int) -> float:
        return float(self.ends[row - 1]) if row else 0.0

    def _columns(self, row: int) -> dict[str, str]:
        """The columns that every table of the wheel has. Those left empty are not shown."""
        scene, parent = self.scene, self.scene.parents[row]
        is_weighed = self.is_spun and not np.array_equal(self.weights, self.fitness)
        standing = {"fitness": scene.marked_fitness(parent)}
        if scene.objective_names:
            front, crowding = scene.front_of(parent), scene.crowding_text(parent)
            standing = {"front (crowding)": f"{front} ({crowding})"}
        return {
            "row": parent.label,
            "copies": str(parent.copies) * scene.merging,
            **standing,
            "weight": short(self.weights[row]) * is_weighed,
            "share": f"{self.shares[row]:.1%}" * self.is_known,
        }

    def slots_table(self, lit: Collection[int] = ()) -> NumberTable:
        def cells(row: int) -> list[str]:
            slot = f"{self.start_of(row):.3f} to {self.ends[row]:.3f}"
            return [*self._columns(row).values(), slot]

        return table_of([*self._columns(0), "slot"], len(self.ends), cells, lit)

    def counts_table(self, places: int, counts: Ints | None = None) -> NumberTable:
        """The table of Goldberg's textbook. Its mean and maximum are over individuals."""
        scene, expected = self.scene, places * self.shares
        # A problem of one variable begins its phenotype with that, as in "x = 13".
        variable = scene.problem.phenotype(scene.parents[0].genes).partition(" = ")[0]
        points = scene.encoding.variables(scene.parents[0].genes)
        variable = variable if len(scene.encoding.names if points is None else points) < 2 else ""

        def cells(row: int) -> list[str]:
            genes, (label, *numbers) = scene.parents[row].genes, self._columns(row).values()
            name, is_named, value = scene.problem.phenotype(genes).partition(" = ")
            meaning = value.partition(",")[0] if is_named and name == variable else ""
            return [
                label,
                scene.encoding.short_text(genes),
                meaning,
                *numbers,
                f"{expected[row]:.2f}" * self.is_known,
                "" if counts is None else str(counts[row]),
            ]

        actual = np.zeros(len(expected)) if counts is None else counts
        columns = np.array([self.fitness, self.weights, self.shares, expected, actual])
        columns[2:] /= self.copies
        with np.errstate(all="ignore"):
            sums = columns @ self.copies
        summaries = {"sum": sums, "mean": sums / self.copies.sum(), "maximum": columns.max(axis=1)}
        totals = [
            [
                name, "", "", f"{self.copies.sum():,}" * (name == "sum"), short(fitness, 6),
                short(weight), f"{share:.1%}", f"{due:.2f}", short(got, 3),
            ]
            for name, (fitness, weight, share, due, got) in summaries.items()
        ]  # fmt: skip
        label, *numbers = self._columns(0)
        headings = [label, "genotype", variable, *numbers, "expected", "actual"]
        return table_of(headings, len(expected), cells, totals=totals)

    def drawing(self, pointers: Sequence[float] = (), lit: float | None = None) -> Canvas:
        """The wheel, clockwise from the top. `lit` is where the pointer that matters stands."""
        canvas, rows = Canvas(), len(self.ends)
        hit = None if lit is None else self.row_at(lit)
        stride = -(-rows // _MAX_SLOTS)
        for row in range(0, rows, stride):
            last = min(row + stride, rows) - 1
            tip = f"{self.scene.parents[row].label}: {self.shares[row]:.1%}" * (stride == 1)
            start, fill = self.start_of(row), 0.45 if hit is None else 0.25
            canvas.sector(0, 0, 1, start, self.ends[last], row // stride, fill=fill, tip=tip)
        if hit is not None:
            canvas.sector(0, 0, 1, self.start_of(hit), self.ends[hit], "changed")
        for row in np.flatnonzero(self.shares >= _LEAST_NAMED_SHARE).tolist():
            share, label = self.shares[row], self.scene.parents[row].label
            place = _on_circle(self.ends[row] - share / 2, 0.68 if share > 0.09 else 0.8)
            label += f"\n{share:.1%}" * bool(share > 0.09)
            canvas.text(*place, label, _ON_YELLOW if row == hit else "text", bold=row == hit)
        canvas.line([0, 0], [0, 1.06], "muted")
        if not (len(pointers) or hit is not None):
            for quarter in range(4):
                canvas.text(*_on_circle(quarter / 4, 1.18), f"{quarter / 4:g}", "muted")
        for pointer in pointers[:: -(-len(pointers) // _MAX_POINTERS) or 1]:
            canvas.line(*_spoke(pointer, 1.17, 1), "text", arrow=True)
        if lit is not None:
            canvas.line(*_spoke(lit, 1.17, 0.94), "bad", width=4, arrow=True)
            x, y = _on_circle(lit, 1.26)
            canvas.text(x + 0.14 * x, y, f"{lit:.3f}", "bad", bold=True)
        canvas.limits(-1.62, 1.62, -1.36, 1.36)
        return canvas


def _spoke(turn: float, start: float, end: float) -> tuple[list[float], list[float]]:
    x, y = _on_circle(turn, 1)
    return [start * x, end * x], [start * y, end * y]


def _on_circle(turn: float, radius: float) -> tuple[float, float]:
    return radius * math.sin(2 * math.pi * turn), radius * math.cos(2 * math.pi * turn)
