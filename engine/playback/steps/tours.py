"""A change to a tour, drawn on the map of its cities."""

from collections.abc import Sequence

import numpy as np

from engine.compiler.structs import FloatMatrix, IntMatrix
from engine.core.canvas import Canvas
from engine.playback.figures import Figure
from engine.playback.steps.work import Genes, Work
from engine.problems.tours.problem import Salesman

_NUMBERED_CITIES = 30


def edges_round(ring: Genes) -> IntMatrix:
    return np.column_stack((ring, np.roll(ring, -1)))


def edges_lacking(work: Work, tour: Genes, other: Genes) -> IntMatrix:
    """The edges of a tour that the other lacks, each as its two cities."""
    return edges_round(tour)[~work.encoding.shared_traits(tour, other)]


def points_of(work: Work) -> FloatMatrix:
    """Cities that have only a table of distances are set on a circle."""
    problem = work.scene.problem
    assert isinstance(problem, Salesman)
    if problem.cities.points is not None:
        return problem.cities.points[:, :2]
    angles = 2 * np.pi * np.arange(len(problem.cities)) / len(problem.cities)
    return np.column_stack((np.sin(angles), np.cos(angles)))


def ends_of(points: FloatMatrix, edges: IntMatrix) -> tuple[FloatMatrix, FloatMatrix]:
    return points[edges[:, 0]], points[edges[:, 1]]


def mark_cities(
    canvas: Canvas, points: FloatMatrix, lit: Sequence[int], is_close: bool = False
) -> None:
    """A few cities are all numbered. Of many, only the lit ones are, and only in a close view."""
    canvas.points(points[:, 0], points[:, 1], "muted", size=0.3 if len(points) < 300 else 0.12)
    numbered = [*(lit if is_close else range(len(points) * (len(points) <= _NUMBERED_CITIES)))]
    radius = 0.05 * np.ptp(points[numbered], axis=0).max() if numbered else 0
    for city in numbered:
        colour, fill = ("changed", 1.0) if city in lit else ("faint", 0.35)
        canvas.circle(points[city, 0], points[city, 1], radius, colour, text=str(city), fill=fill)


def trade_pictures(
    work: Work, parts: Sequence[IntMatrix], removed: IntMatrix, added: IntMatrix
) -> list[Canvas]:
    """The edges of a tour, or of each subtour, beside a closer view of those that change."""
    points, ends = points_of(work), np.unique(removed).tolist()

    def drawing(caption: str, is_close: bool) -> Canvas:
        canvas = Canvas()
        canvas.caption(caption * bool(ends))
        for number, edges in enumerate(parts):
            canvas.segments(
                *ends_of(points, edges), number if len(parts) > 1 else "faint", width=1.5
            )
        canvas.segments(*ends_of(points, removed), "bad", width=2.5, dashed=True)
        canvas.segments(*ends_of(points, added), "good", width=4)
        mark_cities(canvas, points, ends, is_close)
        return canvas

    whole = drawing("Dashed edges go, and thick ones come", False)
    is_needed = 0 < len(ends) <= _NUMBERED_CITIES < len(points)
    if not (is_needed and (width := np.ptp(points[ends], axis=0).max())):
        return [whole]
    close = drawing("A closer view", True)
    low, high = points[ends].min(axis=0) - width / 8, points[ends].max(axis=0) + width / 8
    close.limits(low[0], high[0], low[1], high[1])
    return [whole, close]


def tour_figure(work: Work, before: Genes, after: Genes, side: int = 0) -> Figure | None:
    if not isinstance(work.scene.problem, Salesman):
        return None
    removed, added = edges_lacking(work, before, after), edges_lacking(work, after, before)
    canvases = trade_pictures(work, [edges_round(after)], removed, added)
    if len(before) > _NUMBERED_CITIES:
        return work.figure(canvases=canvases)
    return work.figure(("", [work.strip(side, after, changed=before != after)]), canvases=canvases)
