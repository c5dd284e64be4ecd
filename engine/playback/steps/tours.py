"""A change to a tour, drawn on the map of its cities."""

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.core.canvas import Canvas
from engine.playback.steps.work import Genes, Work
from engine.problems.tours.problem import Salesman

_NUMBERED_CITIES = 30


def edges_lacking(work: Work, tour: Genes, other: Genes) -> IntMatrix:
    """The edges of a tour that the other lacks, each as its two cities."""
    places = np.flatnonzero(~work.encoding.shared_traits(tour, other))
    return np.column_stack((tour[places], tour[(places + 1) % len(tour)]))


def tour_map(work: Work, before: Genes, after: Genes) -> Canvas | None:
    """Cities that have only a table of distances are set on a circle."""
    problem = work.scene.problem
    if not isinstance(problem, Salesman):
        return None
    angles = 2 * np.pi * np.arange(len(before)) / len(before)
    points = problem.cities.points
    points = np.column_stack((np.sin(angles), np.cos(angles))) if points is None else points[:, :2]
    removed, added = edges_lacking(work, before, after), edges_lacking(work, after, before)
    canvas, is_small = Canvas(), len(before) <= _NUMBERED_CITIES
    canvas.caption("Dashed edges go, and thick ones come." * bool(len(added)))
    canvas.line(*points[np.append(after, after[0])].T, "faint")
    canvas.segments(points[removed[:, 0]], points[removed[:, 1]], "bad", width=2.5, dashed=True)
    canvas.segments(points[added[:, 0]], points[added[:, 1]], "good", width=4)
    canvas.points(*points.T, "muted", size=0.35 if len(before) < 300 else 0.15)
    ends = np.unique(removed).tolist()[:8]
    radius = 0.04 * (np.ptp(points, axis=0).max() or 1)
    for city in range(len(before)) if is_small else ends:
        colour, fill = ("changed", 1.0) if city in ends else ("faint", 0.35)
        canvas.circle(*points[city], radius, colour, text=str(city), fill=fill)
    return canvas
