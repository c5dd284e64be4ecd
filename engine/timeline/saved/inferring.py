"""Works out the problem of a saved run from its data, for files that do not describe it."""

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.core.encoding import Encoding
from engine.encodings.bits import Bits
from engine.encodings.permutation import Permutation
from engine.encodings.reals import Reals
from engine.plugins.placeholders import ProblemFacts
from engine.simulation.state import Rows
from engine.timeline.saved.problems import INFERRED

_ORDINARY = 1e60  # random bits, read as floats, are nearly always further from 1 than this


def inferred_facts(
    genes: IntMatrix, first: Rows, statistics: dict[str, float], optimal_score: float | None
) -> ProblemFacts:
    """`genes` has every stored row, and `statistics` are those of the `first` population."""
    mean_score = np.average(first.score, weights=first.copies)
    fitness = statistics["best"], statistics["mean"]
    as_stored = np.isclose((first.score.max(), mean_score), fitness, atol=0)
    goal, sign = ("max", 1) if as_stored.all() else ("min", -1)
    encoding = _encoding(genes, first, statistics["genetic_diversity"])
    # Reals reach an optimum only within a tolerance, so their best score does not tell it.
    is_exact = optimal_score is not None and not isinstance(encoding, Reals)
    optimum = sign * (optimal_score or 0.0) + 0.0 if is_exact else None
    return ProblemFacts(encoding, goal, optimum, notes=(INFERRED,))


def _encoding(genes: IntMatrix, first: Rows, diversity: float) -> Encoding:
    words = genes.shape[1]
    if words > 1 and (np.sort(genes) == np.arange(words)).all():
        return Permutation(words)
    values, earliest = genes.view(np.float64), first.genes.view(np.float64)
    sizes = np.abs(earliest[first.genes != 0])
    is_ordinary = len(sizes) and ((sizes > 1 / _ORDINARY) & (sizes < _ORDINARY)).all()
    if not (is_ordinary and np.isfinite(values).all()):
        used = int(np.bitwise_or.reduce(genes[:, -1].view(np.uint64)))
        return Bits(64 * (words - 1) + max(1, used.bit_length()))
    # The diversity is four times the variance over the squared width of the bounds.
    variance = np.repeat(earliest, first.copies, axis=0).var(axis=0).mean()
    width = np.sqrt(4 * variance / diversity) if diversity > 0 else 1.0
    lowest, highest = values.min(axis=0), values.max(axis=0)
    margin = np.maximum(0, width - (highest - lowest)) / 2
    return Reals(words, lowest - margin, highest + margin)
