"""Fitness values that a run has paid for, so that it need not pay again."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from engine.compiler.structs import Floats, IntMatrix

MAX_REMEMBERED = 2_000_000
JOURNAL_BYTES = 16 << 20
_KEY_BYTES = 16
_ENTRY_BYTES = 400  # the Python objects round a batch's values


def keys_of(words: IntMatrix) -> list[bytes]:
    """128 bits for each stored row. A longer one is hashed, with no real risk of a collision."""
    if words.itemsize * words.shape[1] > _KEY_BYTES:
        return [hashlib.blake2b(row.data, digest_size=_KEY_BYTES).digest() for row in words]
    padded = np.zeros((len(words), _KEY_BYTES // words.itemsize), np.int64)
    padded[:, : words.shape[1]] = words
    keys: list[bytes] = padded.view(f"V{_KEY_BYTES}").ravel().tolist()
    return keys


BatchKey = tuple[int, int]
"""The evaluations before a batch, and a fingerprint of its rows and seed."""


class ReferenceRows(NamedTuple):
    """Some of the first rows that a run evaluated, by which a changed fitness is noticed."""

    seed: int
    genes: IntMatrix
    fitness: Floats
    violation: Floats = np.zeros(0)
    """Each row's other values: any further objectives, and then any violation."""


class Journal:
    """The values of the latest batches, so that a replay or a second attempt repeats no call.

    What it holds never changes a run.
    """

    def __init__(self) -> None:
        self._batches: OrderedDict[BatchKey, Floats] = OrderedDict()
        self._bytes = 0
        self.get = self._batches.get
        self.sample: ReferenceRows | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Journal, ()

    def keep(self, key: BatchKey, values: Floats) -> None:
        """A value that is not yet known is NaN, and may be filled in later."""
        self._batches[key] = values
        self._bytes += _ENTRY_BYTES + values.nbytes
        while self._bytes > JOURNAL_BYTES:
            self._bytes -= _ENTRY_BYTES + self._batches.popitem(last=False)[1].nbytes

    @property
    def is_whole(self) -> bool:
        """Whether it still holds the run's first batch."""
        return all(evaluations == 0 for evaluations, _ in islice(self._batches, 1))

    def since(self, evaluations: int) -> dict[BatchKey, Floats]:
        """The batches that began after that many evaluations."""
        batches = self._batches.copy()  # in one step, since the run may be adding to them
        return {key: values for key, values in batches.items() if key[0] >= evaluations}


@dataclass(eq=False)
class FitnessCache:
    """The fitness values that a run has paid for. Its genotypes are the first `count` of `order`.

    The cache only grows, so checkpoints share its dicts and store just its length. A run that is
    rewound and then takes another course gets an `order` of its own.
    """

    count: int
    order: dict[bytes, int]
    fitness: dict[bytes, Any]
    """A number, or a list like a row of `Problem.blank_values`."""
    journal: Journal

    @classmethod
    def nothing(cls) -> "FitnessCache":
        return cls(0, {}, {}, Journal())

    def copy(self) -> "FitnessCache":
        return FitnessCache(self.count, self.order, self.fitness, self.journal)

    def without_values(self) -> "FitnessCache":
        """A copy whose genotypes are evaluated again when they return, without being counted."""
        order = dict(islice(self.order.items(), self.count))
        unknown = np.full_like(next(iter(self.fitness.values()), 0), np.nan, float).tolist()
        copy = FitnessCache(self.count, order, dict.fromkeys(order, unknown), Journal())
        copy.journal.sample = self.journal.sample
        return copy

    def holds(self, key: bytes) -> bool:
        return self.order.get(key, self.count) < self.count

    def add(self, key: bytes, fitness: Any) -> None:
        if self.count >= MAX_REMEMBERED:
            return
        if self.count < len(self.order) and self.order.get(key) != self.count:
            self.order = dict(islice(self.order.items(), self.count))
        self.order[key] = self.count
        self.fitness[key] = fitness
        self.count += 1

    def arrays(self) -> tuple[IntMatrix, Floats]:
        """All of `order` and its fitness values, for a file."""
        keys = list(self.order)
        packed = np.frombuffer(b"".join(keys), np.int64).reshape(-1, _KEY_BYTES // 8)
        return packed, np.array([self.fitness[key] for key in keys], float)

    @classmethod
    def of(cls, packed: IntMatrix, fitness: Floats) -> "FitnessCache":
        keys = keys_of(packed)
        order = {key: place for place, key in enumerate(keys)}
        return cls(len(keys), order, dict(zip(keys, fitness.tolist(), strict=True)), Journal())
