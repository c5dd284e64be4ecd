"""Reduces a run's statistics to the few points that a plot can show."""

import math

import numpy as np

from engine.charts import ticks
from engine.compiler.structs import FloatMatrix, Floats
from engine.simulation.statistics import COLUMNS
from muga_gui.session.frame import Statistics

_SAMPLES_PER_BUCKET = 16


def visible(
    history: Statistics, low: float, high: float, buckets: int, across: str = "generation"
) -> FloatMatrix:
    """The rows between two values of `across`, and one beyond each, in about 2 × `buckets` points.

    Each bucket gives its lowest and its highest sample, so that a saw-tooth keeps its teeth. The
    cost depends on `buckets` alone, and buckets stay put as the run grows.
    """
    spans = [
        (max(0, int(places.searchsorted(low)) - 1), int(places.searchsorted(high, "right")) + 1)
        for places in (line(table, across) for table in history)
    ]
    total = sum(
        min(end, table.shape[1]) - start for table, (start, end) in zip(history, spans, strict=True)
    )
    size = 1 << max(0, math.ceil(math.log2(max(1, total) / buckets)))
    parts = [
        table[:, start:end] if size <= 2 else _envelope(table[:, start - start % size : end], size)
        for table, (start, end) in zip(history, spans, strict=True)
    ]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _envelope(table: FloatMatrix, size: int) -> FloatMatrix:
    whole, stride = table.shape[1] // size, max(1, size // _SAMPLES_PER_BUCKET)
    samples = table[:, : whole * size : stride].reshape(len(table), whole, size // stride)
    samples = np.ascontiguousarray(samples.transpose(2, 0, 1))
    lowest, highest = np.fmin.reduce(samples), np.fmax.reduce(samples)
    falling = samples[0] > samples[-1]
    pairs = np.stack((np.where(falling, highest, lowest), np.where(falling, lowest, highest)), 2)
    rest = table[:, whole * size :: stride]
    return np.hstack((pairs.reshape(len(table), -1), rest, table[:, -1:]))


def line(table: FloatMatrix, name: str) -> Floats:
    values: Floats = table[COLUMNS.index(name)]
    return values


def row_near(history: Statistics, value: float, across: str = "generation") -> Floats | None:
    """The recorded row whose `across` is nearest to a value."""
    rows = [
        table[:, place]
        for table in reversed(history)
        for after in [int(line(table, across).searchsorted(value))]
        for place in (after - 1, after)
        if 0 <= place < table.shape[1]
    ]
    return min(rows, key=lambda row: abs(line(row, across) - value), default=None)


def round_up(value: float) -> float:
    """A round end for an axis that must reach the value. An axis that seldom moves is cheap."""
    return ticks.round_up(value, (1, 1.5, 2, 3, 5, 7))
