"""Points and arrows in the plane of two real genes, for operators that add vectors."""

import numpy as np

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas, Colour
from engine.operators.distributions import free_genes
from engine.playback.steps.work import Work

_MOST_POINTS = 100


class VectorDrawing(Canvas):
    """It takes whole genotypes, and shows their first two genes that can vary."""

    def __init__(self, work: Work, caption: str, with_parents: bool = True) -> None:
        super().__init__()
        free = free_genes(*work.encoding.bounds)
        self.genes = free[[0, min(1, len(free) - 1)]]
        self.caption(caption)
        self.axes(*(f"gene {gene}" for gene in self.genes))
        if with_parents:
            rows = [work.encoding.unpack(each.genes) for each in work.scene.parents[:_MOST_POINTS]]
            x, y = np.array(rows)[:, self.genes].T
            self.points(x, y, "faint", size=0.25)

    def mark(self, point: Floats, name: str, colour: Colour, hollow: bool = False) -> None:
        x, y = point[self.genes]
        self.points(x, y, colour, size=0.42, hollow=hollow)
        self.text(x, y, f"{name}\n", colour, bold=True)  # The blank line lifts it off the point.

    def arrow(self, start: Floats, end: Floats, colour: Colour, dashed: bool = False) -> None:
        x, y = np.array([start, end])[:, self.genes].T
        self.line(x, y, colour, width=2 if dashed else 3.5, dashed=dashed, arrow=True)

    def extent(self) -> Floats:
        """With room for the names, which stand above their points."""
        low, high = super().extent()
        width, _ = high - low
        return np.array([low - (0.12 * width, 0), high + 0.12 * (high - low)])
