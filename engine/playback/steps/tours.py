"""A change to a tour, drawn on the map of its cities."""

from collections.abc import Sequence

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.core.canvas import Canvas
from engine.playback.figures import Figure
from engine.playback.steps.work import Genes, Work
from engine.problems.tours.problem import Salesman

_NUMBERED_CITIES = 30


def edges_lacking(work: Work, tour: Genes, other: Genes) -> IntMatrix:
    """The edges of a tour that the other lacks, each as its two cities."""
    places = np.flatnonzero(~work.encoding.shared_traits(tour, other))
    return np.column_stack((tour[places], tour[(places + 1) % len(tour)]))


def tour_figure(work: Work, before: Genes, after: Genes) -> Figure | None:
    """The whole tour, beside a closer view of the edges that change."""
    problem = work.scene.problem
    if not isinstance(problem, Salesman):
        return None
    points = problem.cities.points
    if points is None:  # Cities that have only a table of distances are set on a circle.
        angles = 2 * np.pi * np.arange(len(before)) / len(before)
        points = np.column_stack((np.sin(angles), np.cos(angles)))
    points, is_small = points[:, :2], len(before) <= _NUMBERED_CITIES
    removed, added = edges_lacking(work, before, after), edges_lacking(work, after, before)
    ends = np.unique(removed).tolist()

    def drawing(caption: str, numbered: Sequence[int]) -> Canvas:
        canvas = Canvas()
        canvas.caption(caption * bool(ends))
        (x, y), ring = points.T, np.append(after, after[0])
        canvas.line(x[ring], y[ring], "faint")
        canvas.segments(points[removed[:, 0]], points[removed[:, 1]], "bad", width=2.5, dashed=True)
        canvas.segments(points[added[:, 0]], points[added[:, 1]], "good", width=4)
        canvas.points(x, y, "muted", size=0.3 if len(before) < 300 else 0.12)
        radius = 0.05 * np.ptp(points[numbered], axis=0).max() if numbered else 0
        for city in numbered:
            colour, fill = ("changed", 1.0) if city in ends else ("faint", 0.35)
            canvas.circle(x[city], y[city], radius, colour, text=str(city), fill=fill)
        return canvas

    whole = drawing("Dashed edges go, and thick ones come", [*range(len(before))] * is_small)
    if is_small:
        strip = work.strip(0, after, changed=before != after)
        return work.figure(("", [strip]), canvases=[whole])
    if not (0 < len(ends) <= _NUMBERED_CITIES and (width := np.ptp(points[ends], axis=0).max())):
        return work.figure(canvases=[whole])
    close = drawing("A closer view", ends)
    low, high = points[ends].min(axis=0) - width / 8, points[ends].max(axis=0) + width / 8
    close.limits(low[0], high[0], low[1], high[1])
    return work.figure(canvases=[whole, close])
