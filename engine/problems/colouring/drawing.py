"""Draws a coloured graph, with its conflicting edges marked."""

import math

import numpy as np

from engine.compiler.structs import FloatMatrix, Ints
from engine.core.canvas import Canvas
from engine.encodings.colouring import canvas_colour
from engine.problems.colouring.graph import Graph

_MOST_IN_DETAIL = 200
"""With more vertices than this, each is a plain dot, and springs would take too long to settle."""
_MOST_EDGES = 3000
_WIDENING = 1.5
_ROUNDS = 90


def placed(graph: Graph) -> FloatMatrix:
    """A point for each vertex, with about one unit between those that are closest."""
    if graph.points is not None:
        return graph.points
    turns = np.arange(graph.vertices) + 0.5
    places = np.sqrt(turns / math.pi) * np.exp(1j * math.pi * (3 - math.sqrt(5)) * turns)
    if graph.vertices <= _MOST_IN_DETAIL:
        places = _settled(graph, places[np.argsort(np.argsort(-graph.degrees))])
    return np.column_stack((_WIDENING * places.real, places.imag))


def _settled(graph: Graph, start: np.ndarray) -> np.ndarray:
    """Edges pull like springs and all vertices repel. The last rounds only part close vertices."""
    places, pull = start.astype(np.complex64), np.zeros((graph.vertices,) * 2, np.float32)
    one, other = graph.edges.T
    pull[one, other] = pull[other, one] = 3 / np.sqrt(graph.degrees[one] * graph.degrees[other])
    size = np.abs(start).max()
    for done in range(_ROUNDS):
        apart = places[:, np.newaxis] - places
        squares = np.square(apart.real) + np.square(apart.imag) + 1e-4
        if done < 0.8 * _ROUNDS:
            force = (apart * (0.6 / squares - pull)).sum(axis=1) - 0.5 * places
            places += force / np.maximum(
                1, np.abs(force) / (0.3 * size * (1 - done / _ROUNDS) ** 2)
            )
        else:
            if done == math.ceil(0.8 * _ROUNDS):
                places *= size / max(np.abs(places - places.mean()).max(), 1e-6)
                continue
            places += 0.4 * (apart * np.maximum(0.95 / np.sqrt(squares) - 1, 0)).sum(axis=1)
    return places


def draw_graph(
    graph: Graph, points: FloatMatrix, colours: Ints, canvas: Canvas, ringed: Ints | None = None
) -> None:
    conflicts, is_small = graph.conflicts(colours), graph.vertices <= _MOST_IN_DETAIL
    if len(graph.edges) <= _MOST_EDGES:
        is_sparse = len(graph.edges) <= 3 * graph.vertices
        canvas.segments(
            points[graph.edges[:, 0]], points[graph.edges[:, 1]], "faint" if is_sparse else "border"
        )
    x, y = points.T
    marked = conflicts[:_MOST_EDGES]
    canvas.segments(
        points[marked[:, 0]], points[marked[:, 1]], "bad", width=3 if len(marked) < 100 else 1
    )
    radius = min(0.36, 0.07 * math.sqrt(graph.vertices)) * (1 if graph.points is None else 0.66)
    if not is_small:
        size = max(0.2, 10 / math.sqrt(graph.vertices))
        canvas.points(x, y, list(map(canvas_colour, colours.tolist())), size=size)
        return
    for vertex in () if ringed is None else ringed:
        canvas.circle(x[vertex], y[vertex], 1.45 * radius, "text", fill=0, edge=2)
    for vertex, colour in enumerate(colours.tolist()):
        name = graph.label(vertex)
        tip = f"Vertex {name} has colour {colour}"
        canvas.circle(x[vertex], y[vertex], radius, canvas_colour(colour), text=name, tip=tip)
