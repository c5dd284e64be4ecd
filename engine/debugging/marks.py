"""The generations of a branch in which something happened."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.simulation.statistics import COLUMNS

MARKED_COLUMNS = {"improvement": "best_ever", "extinction": "extinctions"}


def changes(history: tuple[FloatMatrix, ...], column: str, most: int | None = None) -> Ints:
    """The recorded generations in which a statistic that only moves one way moved.

    With `most`, the rows are cut into about that many pieces and only the first move in each is
    found, by bisection, so the cost does not grow with the run.
    """
    total = sum(table.shape[1] for table in history)
    stride = 1 << ((total - 1) // most).bit_length() if most and total else 1
    found, line = [], COLUMNS.index(column)
    for earlier, later in pairwise(history):  # An edit can change the statistic too.
        if earlier[line, -1] != later[line, 0] and not np.isnan(later[line, 0]):
            found.append(later[0, :1].astype(np.int64))
    for table in history:
        values = table[line]

        def moved(first: Ints, last: Ints, values: Floats = values) -> NDArray[np.bool_]:
            return np.asarray((values[first] != values[last]) & ~np.isnan(values[last]))

        low = np.arange(0, len(values) - 1, stride)
        high = np.minimum(low + stride, len(values) - 1)
        low, high = np.compress(moved(low, high), (low, high), axis=1)
        while (high - low > 1).any():
            middle = (low + high) // 2
            early = moved(low, middle)
            low, high = np.where(early, low, middle), np.where(early, middle, high)
        found.append(table[0, high].astype(np.int64))
    return np.unique(np.concatenate(found))
