"""A travelling salesman's cities, and the distances between them."""

import math
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, IntMatrix, Ints, Struct
from engine.problems.instances import each_of, generator

MAX_CITIES = 100_000
MAX_MATRIX_CITIES = 3_000
MAX_MAGNITUDE = 1e12
"""The largest coordinate or distance."""
NEIGHBOURS = 12
_TABULATED_CITIES = 1_200  # With more, computing a distance is quicker than fetching it.
_EARTH_KM = 6371.0088


class Metric(IntEnum):
    """A way to measure distances. The ways that TSPLIB defines give whole numbers."""

    EXPLICIT = 0
    EUCLIDEAN = auto()
    GREAT_CIRCLE = auto()
    EUC = auto()
    CEIL = auto()
    ATT = auto()
    GEO = auto()
    MAN = auto()
    MAX = auto()


@kernel
def measure(metric: int, here: Any, there: Any) -> Any:
    """The distance between two triples of coordinates. Plain Python may pass triples of arrays."""
    dx, dy, dz = np.abs(here[0] - there[0]), np.abs(here[1] - there[1]), np.abs(here[2] - there[2])
    squares = dx * dx + dy * dy + dz * dz
    if metric == Metric.EUC:
        return np.floor(np.sqrt(squares) + 0.5)
    if metric == Metric.CEIL:
        return np.ceil(np.sqrt(squares))
    if metric == Metric.ATT:
        return np.ceil(np.sqrt(squares / 10))
    if metric == Metric.MAN:
        return np.floor(dx + dy + dz + 0.5)
    if metric == Metric.MAX:
        return np.floor(np.maximum(np.maximum(dx, dy), dz) + 0.5)
    if metric == Metric.EUCLIDEAN:
        return np.sqrt(squares)
    # On the globe, the coordinates are those of a unit vector.
    return _along_globe(metric, 2 * np.arcsin(np.minimum(np.sqrt(squares) / 2, 1.0)))


@kernel
def _along_globe(metric: int, angle: Any) -> Any:
    return np.floor(6378.388 * angle + 1) if metric == Metric.GEO else _EARTH_KM * angle


class DistanceTable(Struct):
    """Distances as kernels take them, with each city's nearest neighbours, nearest first."""

    matrix: FloatMatrix
    directed: bool
    outward: IntMatrix
    inward: IntMatrix

    @kernel
    def between(self, start: int, end: int) -> float:
        return float(self.matrix[start, end])


class DistanceRule(Struct):
    """Stands in for a `DistanceTable` that would be too large."""

    coordinates: FloatMatrix
    metric: int
    directed: bool
    outward: IntMatrix
    inward: IntMatrix

    @kernel
    def between(self, start: int, end: int) -> float:
        return float(measure(self.metric, self.coordinates[start], self.coordinates[end]))


Distances = DistanceTable | DistanceRule


@dataclass(frozen=True, eq=False)
class Cities:
    metric: Metric
    points: FloatMatrix | None = None
    """Each city's x, y and perhaps z, or its longitude and latitude. A matrix needs no points."""
    given: FloatMatrix | None = field(default=None, repr=False)
    """The matrix of explicit distances, from row to column, with zeros on its diagonal."""
    name: str = ""
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences on what the reader of a file had to assume."""

    def __len__(self) -> int:
        return len(self._coordinates if self.given is None else self.given)

    @property
    def on_globe(self) -> bool:
        return self.metric in (Metric.GEO, Metric.GREAT_CIRCLE)

    @property
    def axes(self) -> tuple[str, ...]:
        """The names of the coordinates."""
        names = ("longitude", "latitude") if self.on_globe else ("x", "y", "z")
        return () if self.points is None else names[: self.points.shape[1]]

    @cached_property
    def directed(self) -> bool:
        return self.given is not None and not np.array_equal(self.given, self.given.T)

    def label(self, city: int) -> str:
        """The city's name, or else its number in a file, which counts from 1."""
        return self.labels[city] if self.labels else str(city + 1)

    def description(self, city: int) -> str:
        """The city's label and its coordinates."""
        if self.points is None:
            return self.label(city)
        place = zip(self.axes, self.points[city], strict=True)
        return f"{self.label(city)}: " + ", ".join(f"{axis} {value:.10g}" for axis, value in place)

    def between(self, starts: Any, ends: Any) -> Any:
        """The distances between cities, given as arrays of their indexes."""
        if self.given is not None:
            return self.given[starts, ends]
        axes = self._coordinates.T
        metric = Metric.EUCLIDEAN if self.on_globe else self.metric
        lengths = measure(metric, axes[:, starts], axes[:, ends])
        if self.on_globe:  # NumPy's arcsine differs between machines.
            angles = 2 * each_of(elementary.asin, np.minimum(lengths / 2, 1.0).ravel())
            lengths = _along_globe(self.metric, angles.reshape(lengths.shape))
        return lengths * (starts != ends)

    def length(self, tour: Ints) -> float:
        return math.fsum(self.between(tour, np.roll(tour, -1)))

    def matrix(self) -> FloatMatrix:
        everyone = np.arange(len(self))
        return np.ascontiguousarray(self.between(everyone[:, np.newaxis], everyone[np.newaxis]))

    @cached_property
    def distances(self) -> Distances:
        distances: Distances
        if self.given is None and len(self) > _TABULATED_CITIES:
            distances = DistanceRule()
            distances.coordinates, distances.metric = self._coordinates, self.metric
            distances.outward = distances.inward = self._nearest_in_space()
            return distances
        distances = DistanceTable()
        distances.matrix, distances.directed = self.matrix(), self.directed
        distances.outward = distances.inward = _nearest_in_rows(distances.matrix)
        if self.directed:
            distances.inward = _nearest_in_rows(distances.matrix.T)
        return distances

    @cached_property
    def _coordinates(self) -> FloatMatrix:
        """Three coordinates for each city. On the globe they form a unit vector."""
        assert self.points is not None
        if not self.on_globe:
            return np.pad(self.points, ((0, 0), (0, 3 - self.points.shape[1]))).copy("C")
        pi = 3.141592 if self.metric == Metric.GEO else math.pi  # TSPLIB has its own pi.
        longitude, latitude = pi * self.points.T / 180
        ring, height = each_of(elementary.cos, latitude), each_of(elementary.sin, latitude)
        east, north = each_of(elementary.cos, longitude), each_of(elementary.sin, longitude)
        return np.column_stack((ring * east, ring * north, height))

    def _nearest_in_space(self) -> IntMatrix:
        from scipy.spatial import KDTree

        norm = {Metric.MAN: 1, Metric.MAX: math.inf}.get(self.metric, 2)
        # The tree breaks ties differently on different systems, so a tiny shift removes them.
        points = self._coordinates
        shifts = generator(0).random_sample(points.shape) * 1e-10 * (np.abs(points).max() or 1)
        _, found = KDTree(points + shifts).query(points + shifts, NEIGHBOURS + 1, p=norm)
        nearest: IntMatrix = found[:, 1:].astype(
            np.int64, order="C"
        )  # The first is the city itself.
        return nearest


def _nearest_in_rows(matrix: FloatMatrix) -> IntMatrix:
    apart = np.where(np.eye(len(matrix), dtype=bool), math.inf, matrix)
    order = apart.argsort(axis=1, kind="stable")
    return order[:, : min(NEIGHBOURS, len(matrix) - 1)].astype(np.int64, order="C")
