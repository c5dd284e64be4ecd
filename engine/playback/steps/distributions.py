"""The distribution that a real gene is drawn from, on its own axis and on the landscape."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas
from engine.playback.figures import Figure
from engine.playback.steps.work import Genes, Work
from engine.problems.landscape import Landscape

_GRID = 64
_MAX_TERMS = 200  # With more, the landscape would take too long to work out.


class Spread(NamedTuple):
    """Where nearly all the values fall, and their density up to a factor."""

    low: float
    high: float
    density: Callable[[Floats], Any] | None = None
    """Without one, the values are uniform."""


def gene_figure(
    work: Work, gene: int, spread: Spread | None, before: Sequence[Genes], values: Sequence[float],
    bounded: tuple[int, float] | None = None,
) -> Figure:  # fmt: skip
    """`values` are the children's new genes. `bounded` says where a bound moved one."""
    old = [float(genes[gene]) for genes in before]
    marks = [*old, *values, *(spread[:2] if spread else ()), *(bounded[1:] if bounded else ())]
    lower, upper = (float(bound[gene]) for bound in work.encoding.bounds)
    width = max(marks) - min(marks) or 0.1 * (upper - lower) or 1.0
    margin = max(0.18 * width, 1e-12 * max(map(abs, marks)), 1e-300)
    ends = min(marks) - margin, max(marks) + margin
    canvas = Canvas()
    canvas.axes(_name_of(work, gene), "relative chance" * bool(spread))
    canvas.limits(*ends, -0.34, 1.55)
    for edge, end in zip((lower, upper), ends, strict=True):
        if ends[0] < edge < ends[1]:
            canvas.rectangle(edge, -1, end - edge, 3, "bad", fill=0.1)
            canvas.line([edge, edge], [-1, 2], "bad", dashed=True)
            is_upper = end > edge
            canvas.text(
                edge,
                1.47 - 0.1 * is_upper * (ends[0] < lower),
                " bound ",
                "bad",
                align="right" if is_upper else "left",
            )
    if spread and spread.high > spread.low:
        across = np.linspace(*(ends if spread.density else spread[:2]), 301)
        with np.errstate(all="ignore"):
            heights = spread.density(across) if spread.density else np.ones(len(across))
            heights = np.nan_to_num(heights / np.max(heights[np.isfinite(heights)], initial=0))
        outline = [across[0], *across, across[-1]], [0, *heights.clip(0, 1), 0]
        canvas.polygon(*outline, 2, fill=0.22, width=1.5)
    for side, (parent, value) in enumerate(zip(old, values, strict=True)):
        top, label = 1.04 + 0.18 * side, work.labels[side]
        canvas.line([value, value], [0, 1.04], side, width=2.5)
        canvas.points(value, 0, side, size=0.8)
        canvas.text(value, top + 0.08, label, side, bold=True)
        canvas.points(parent, 0, side, size=0.8, hollow=True)
        canvas.text(
            parent,
            -0.12 - 0.14 * side,
            work.sources[side].label if len(old) > 1 else "before",
            side,
        )
    if bounded:
        side, value = bounded
        canvas.line([values[side], value], [0.5, 0.5], "bad", width=3, arrow=True)
        canvas.line([value, value], [0, 0.6], "good", width=2.5)
        canvas.text(value, 0.68, "in bounds", "good", bold=True)
    after = [genes.copy() for genes in before]
    for side, genes in enumerate(after):
        genes[gene] = bounded[1] if bounded and bounded[0] == side else values[side]
    return work.figure(canvases=[canvas, _on_landscape(work, gene, spread, before, after, ends)])


def _name_of(work: Work, gene: int) -> str:
    problem = work.scene.problem
    return f"gene {gene}" + (
        f" ({problem.name_of(gene)})" if isinstance(problem, Landscape) else ""
    )


def _on_landscape(
    work: Work, gene: int, spread: Spread | None, before: Sequence[Genes], after: Sequence[Genes],
    ends: tuple[float, float],
) -> Canvas | None:  # fmt: skip
    """A slice through the first child, along this gene and the one beside it."""
    problem = work.scene.problem
    if not isinstance(problem, Landscape) or problem.runs_users_code or problem.terms > _MAX_TERMS:
        return None
    canvas, (lower, upper) = Canvas(), work.encoding.bounds
    reach = (ends[1] - ends[0]) / 2
    across = np.linspace(
        max(lower[gene], ends[0] - reach), min(upper[gene], ends[1] + reach), _GRID
    )
    variables: list[Any] = list(before[0])
    other = gene + 1 if gene == 0 else gene - 1
    if other == len(variables):
        across = np.linspace(across[0], across[-1], 8 * _GRID)
        canvas.axes(_name_of(work, gene), "fitness")
        canvas.line(across, problem.heights([across]), "muted")

        def place(genes: Genes) -> tuple[float, float]:
            return genes[0], problem.heights([genes[0]])
    else:
        held = [genes[other] for genes in (*before, *work.parents)]
        reach = max(2 * reach * work.encoding.spans[other] / work.encoding.spans[gene], 1e-300)
        up = np.linspace(
            max(lower[other], min(held) - reach), min(upper[other], max(held) + reach), _GRID
        )
        variables[gene], variables[other] = across[np.newaxis], up[:, np.newaxis]
        scores = problem.sign * np.broadcast_to(problem.heights(variables), (_GRID, _GRID))
        if not (np.isfinite(scores).any() and across[0] < across[-1] and up[0] < up[-1]):
            return None
        canvas.caption("The stronger the shade, the fitter")
        canvas.axes(_name_of(work, gene), _name_of(work, other))
        # Ranks, since a few steep cells would leave the rest one shade.
        ranks = np.unique(np.nan_to_num(scores, nan=-np.inf), return_inverse=True)[1]
        canvas.limits(across[0], across[-1], up[0], up[-1])
        canvas.grid(
            ranks.reshape(scores.shape), "faint", x=(across[0], across[-1]), y=(up[0], up[-1])
        )

        def place(genes: Genes) -> tuple[float, float]:
            return genes[gene], genes[other]

        if spread:
            for genes in before:
                canvas.line(spread[:2], [genes[other]] * 2, 2, width=3)
    for side, (old, new) in enumerate(zip(before, after, strict=True)):
        x, y = zip(place(old), place(new), strict=True)
        canvas.line(x, y, "text", arrow=True)
        canvas.points(*place(work.parents[side]), side, size=0.8, hollow=True)
        canvas.points(*place(new), side, size=0.8)
    return canvas
