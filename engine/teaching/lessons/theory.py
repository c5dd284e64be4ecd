"""What theory expects of a run, to draw over what it measures."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.compiler.structs import Floats
from engine.simulation.snapshot import Snapshot


@dataclass(frozen=True)
class Theory:
    column: str
    curve: Callable[[Snapshot, Floats], Floats]
    """It takes the first snapshot and the generations since then, and gives the expected values."""

    def expected(self, start: Snapshot, generations: Floats) -> Floats:
        since = generations - start.generation
        return np.where(since < 0, np.nan, self.curve(start, np.maximum(since, 0)))


def _takeover(start: Snapshot, generations: Floats) -> Floats:
    """The mean of a fitness that is 0 or 1, which is also the share of the best individuals.

    A tournament misses all of them with the chance (1 - share) to the power of its size.
    """
    size = float(start.setup["selection"].get("size", 1))
    with np.errstate(over="ignore"):
        return np.asarray(1 - (1 - start.statistics["mean"]) ** size**generations)


def _drift(start: Snapshot, generations: Floats) -> Floats:
    """Two children share a parent with the chance 1 / N, so each generation loses that share."""
    kept = 1 - 1 / start.statistics["individuals"]
    return np.asarray(start.statistics["genetic_diversity"] * kept**generations)


THEORIES = {"takeover": Theory("mean", _takeover), "drift": Theory("genetic_diversity", _drift)}
