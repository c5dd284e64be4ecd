"""What a study keeps of one run: a few kilobytes, however long the run was."""

import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from engine.core.errors import InputError
from engine.core.structs import FloatMatrix, Ints

COARSE_BITS = 6
FINE_BITS = 12
"""For `kept_indexes`: of every run's curves, and of those of a run that a figure shows alone."""

Summary = dict[str, Any]


@dataclass(frozen=True)
class Record:
    run: int
    summary: Summary
    """A run's summary without its genotype, or only `error`."""
    genotype: Any = None
    curves: bytes = field(default=b"", repr=False)
    """Packed lines of `COLUMNS`."""
    improvements: bytes = field(default=b"", repr=False)
    """Two packed lines: evaluations, and the best feasible fitness that they had brought."""


def pack(lines: FloatMatrix) -> bytes:
    return zlib.compress(lines.astype("<f8").tobytes(), 1)


def unpack(packed: bytes, lines: int) -> FloatMatrix:
    try:
        return np.frombuffer(zlib.decompress(packed), "<f8").reshape(lines, -1)
    except (zlib.error, TypeError, ValueError):
        raise InputError("A run's curves in the output folder are damaged.") from None


@lru_cache(maxsize=64)
def kept_indexes(count: int, bits: int) -> Ints:
    """The indexes below `count` that have at most that many significant bits, and the last.

    They are dense at the start, where curves are steep, and the same for runs of any length.
    """
    parts = [np.arange(min(count, 1 << bits))]
    for shift in range(1, count.bit_length() - bits + 1):
        parts.append(np.arange(1 << (bits - 1), 1 << bits) << shift)
    indexes = np.concatenate(parts)
    return np.append(indexes[indexes < count - 1], np.arange(count)[-1:])
