"""The points that a run with several objectives sorts into fronts. `pareto/` works on them."""

import math

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, SmallInts, Struct

BUCKETS_PER_VALUE = 2
"""The size of the table that sorting deals values into."""


class Fronts(Struct):
    """Points and the room to sort them. A matrix has a line for each objective; lower is better."""

    count: int
    points: FloatMatrix
    rows: Ints  # the row of a population that each point came from
    # What `sort_fronts` and `measure_crowding` find.
    order: IntMatrix  # the points by each objective, and among equals by the later objectives
    front: Ints  # each point's front, from 0
    repeats: Ints  # 1 for a point that equals an earlier one
    front_count: int
    members: Ints  # the points in each front
    crowding: Floats
    # One front, as `choose` leaves it, in rising order of the first objective.
    chosen_count: int
    chosen: Ints
    values: FloatMatrix
    archive_size: int  # the most rows in the run's archive of the front; 0 if it keeps none
    reference_point: Floats  # as the problem states it, and NaN until the run has chosen one
    # Working space. Each front keeps what it must remember in a part of `pool`.
    pool: FloatMatrix
    pool_used: int
    whole: IntMatrix
    real: FloatMatrix
    tallies: SmallInts

    def __init__(self, objectives: int, room: int) -> None:
        super().__init__()
        room += 1
        self.points, self.values = np.zeros((2, objectives, room))
        self.order = np.zeros((objectives, room), np.int64)
        self.rows, self.front, self.repeats, self.members, self.chosen = np.zeros(
            (5, room), np.int64
        )
        self.crowding = np.zeros(room)
        self.reference_point = np.full(objectives, math.nan)
        self.pool = np.zeros((max(2, objectives - 1), 4 * room + objectives))
        self.whole, self.real = np.zeros((3, room), np.int64), np.zeros((3, room))
        self.tallies = np.zeros(BUCKETS_PER_VALUE * room + 2, np.int32)

    @classmethod
    def of(cls, points: FloatMatrix) -> "Fronts":
        """From a row of finite values for each point."""
        fronts = cls(points.shape[1], len(points))
        fronts.count = len(points)
        fronts.points[:, : len(points)] = points.T
        return fronts
