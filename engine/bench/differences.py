"""How children differ from their parents, for many stored rows at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.bench.harness import Outcome
from engine.bench.rounds import LogField
from engine.compiler.structs import IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.encodings.bits import Bits
from engine.encodings.reals import Reals

Flags = NDArray[np.bool_]


def differing(encoding: Encoding, first: IntMatrix, second: IntMatrix) -> Flags:
    """A flag for each gene."""
    if isinstance(encoding, Bits):
        return encoding.bytes_of(first ^ second).view(np.bool_)
    flags: Flags = first != second
    return flags


def distances(encoding: Encoding, first: IntMatrix, second: IntMatrix) -> NDArray[Any]:
    """Genes that differ; for reals, the Euclidean distance over genes scaled to 0..1."""
    if isinstance(encoding, Reals):
        gaps = first.view(np.float64) - second.view(np.float64)
        gaps /= encoding.spans
        lengths: NDArray[Any] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return lengths
    # Unsigned, since numpy counts the bits of a negative number's absolute value.
    unlike = (first ^ second).view(np.uint64)
    counts = np.bitwise_count(unlike) if isinstance(encoding, Bits) else unlike != 0
    totals: NDArray[Any] = counts.sum(axis=1, dtype=np.int32)
    return totals


def distance_label(encoding: Encoding) -> str:
    return "distance (each range is 1)" if isinstance(encoding, Reals) else "genes changed"


def novel(outcome: Outcome, known: IntMatrix) -> Flags:
    """Whether each child is neither of its parents. Swapping the two whole is no crossover."""
    flags: Flags = (outcome.genes != known[outcome[LogField.ORIGIN]]).any(axis=1)
    flags &= (outcome.genes != known[outcome[LogField.PARTNER]]).any(axis=1)
    return flags


def edges_kept(children: IntMatrix, places: IntMatrix, origin: Ints, partner: Ints) -> Ints:
    """The edges of each closed tour that a parent has, in either direction.

    `places[parent, gene]` is where that parent holds the gene.
    """
    length = children.shape[1]
    kept = np.zeros(children.shape, bool)
    for parent in (origin,) if np.array_equal(origin, partner) else (origin, partner):
        place = places.take(children + length * parent[:, np.newaxis])
        step = np.abs(place - np.roll(place, 1, axis=1))
        kept |= (step == 1) | (step == length - 1)
    counts: Ints = kept.sum(axis=1, dtype=np.int32)
    return counts
