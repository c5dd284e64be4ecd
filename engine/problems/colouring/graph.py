"""A graph as it was given or generated, and the same in the form that kernels read."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.compiler.structs import FloatMatrix, IntMatrix, Ints, Struct
from engine.problems.instances import generator
from engine.support.errors import InputError

MAX_VERTICES = 10_000
MAX_EDGES = 2_000_000
MAX_COLOURS = 2_000
"""A graph that needs more colours than this has too many edges as well."""
_MAP_SHAPE = 1.6  # A map is this many times as wide as it is high.


class Adjacency(Struct):
    """Vertex v's neighbours are `neighbours[starts[v] : starts[v + 1]]`."""

    edges: IntMatrix
    starts: Ints
    neighbours: Ints

    def __init__(self, vertices: int, edges: IntMatrix) -> None:
        super().__init__()
        self.edges, ends = edges, edges.ravel()
        self.starts = np.append(0, np.bincount(ends, minlength=vertices).cumsum())
        self.neighbours = edges[:, ::-1].ravel()[ends.argsort(kind="stable")]


@dataclass(frozen=True, eq=False)
class Graph:
    vertices: int
    edges: IntMatrix
    """Each edge once, as a row of two vertices, which count from 0."""
    labels: tuple[str, ...] = ()
    """The vertices' names. Without them, vertices are shown by their number from 1."""
    points: FloatMatrix | None = None
    layout: str = ""
    """A description of how the file was read."""
    notes: tuple[str, ...] = ()

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.vertices, self.edges)

    @cached_property
    def degrees(self) -> Ints:
        return np.diff(self.adjacency.starts)

    def neighbours(self, vertex: int) -> Ints:
        starts = self.adjacency.starts
        return self.adjacency.neighbours[starts[vertex] : starts[vertex + 1]]

    def label(self, vertex: int) -> str:
        return self.labels[vertex] if self.labels else str(vertex + 1)

    def conflicts(self, colours: Ints) -> IntMatrix:
        """The edges whose two ends have the same colour."""
        return np.asarray(self.edges[colours[self.edges[:, 0]] == colours[self.edges[:, 1]]])


def distinct_edges(pairs: IntMatrix) -> IntMatrix:
    """Each edge once and in order, without those that join a vertex to itself."""
    low, high = pairs.min(axis=1), pairs.max(axis=1)
    keys = np.unique((low * MAX_VERTICES + high)[low < high])
    return np.column_stack(np.divmod(keys, MAX_VERTICES))


def generated_map(vertices: int, instance: int) -> Graph:
    """A shaken grid with the shorter diagonal of each cell. No edges cross, as on a map."""
    width, every = math.ceil(math.sqrt(_MAP_SHAPE * vertices)), np.arange(vertices)
    shake = 0.48 * (generator(instance).random_sample((vertices, 2)) - 0.5)
    points = np.column_stack((every % width, -(every // width))) + shake
    has_right = every[(every % width < width - 1) & (every + 1 < vertices)]
    has_below = every[every + width < vertices]
    corners = has_right[has_right + width + 1 < vertices, np.newaxis]
    diagonals = corners + np.array([0, width + 1]), corners + np.array([1, width])
    falling, rising = (np.square(np.diff(points[each], axis=1)).sum(axis=2) for each in diagonals)
    pairs = (
        np.column_stack((has_right, has_right + 1)),
        np.column_stack((has_below, has_below + width)),
        np.where(falling < rising, *diagonals),
    )
    return Graph(vertices, distinct_edges(np.vstack(pairs)), points=points)


def generated_at_random(vertices: int, density: float, instance: int) -> Graph:
    """Each pair of vertices is joined with the same chance."""
    if (expected := round(density * vertices * (vertices - 1) / 2)) > MAX_EDGES:
        raise InputError(
            f"problem.density: {vertices:,} vertices would have about {expected:,} edges, and the "
            f"limit is {MAX_EDGES:,}. Lower the density or the vertices.",
            "problem.density",
        )
    rng = generator(instance)
    earlier = [np.flatnonzero(rng.random_sample(vertex) < density) for vertex in range(vertices)]
    later = np.repeat(np.arange(vertices), list(map(len, earlier)))
    return Graph(vertices, distinct_edges(np.column_stack((np.concatenate(earlier), later))))
