"""What a study keeps of one run: its summary, its thinned curves and every improvement."""

import math
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix, Ints
from engine.core.problem import Problem
from engine.simulation.statistics import with_own
from engine.support.errors import InputError

COARSE_BITS = 6
FINE_BITS = 12
"""The bits for `kept_indexes`. A run that a figure shows alone keeps finer curves."""

Summary = dict[str, Any]


@dataclass(frozen=True)
class Record:
    run: int
    summary: Summary
    """A run's summary without its genotype, or only `error`."""
    genotype: Any = None
    curves: bytes = field(default=b"", repr=False)
    """The run's statistics, packed with a line for each of `with_own(summary)`."""
    improvements: bytes = field(default=b"", repr=False)
    """Two packed lines: evaluations, and the best feasible fitness that they had brought.

    The first entry is not an improvement. It stands for the time before anything was found.
    """

    def table(self) -> FloatMatrix:
        return unpack(self.curves, len(with_own(self.summary)))


def is_dated_by_generation(improvements: FloatMatrix) -> bool:
    """Whether a run is one of MuGA 0.1.1 or earlier, which opened its list with a finite value.

    Those versions dated an improvement by the next recorded generation, not by its evaluation.
    """
    return math.isfinite(improvements[1, 0])


def completed(improvements: FloatMatrix, problem: Problem, summary: Summary) -> FloatMatrix:
    """Earlier versions lost a best that was found in a generation which the budget cut short.

    It is dated by the end of its run.
    """
    best = summary["best_fitness"]
    is_noisy = problem.noisy or has_undeclared_noise([summary])
    is_exact = not (is_noisy or is_dated_by_generation(improvements))
    if best is None or not is_exact or problem.sign * best <= problem.sign * improvements[1, -1]:
        return improvements
    return np.column_stack((improvements, (summary["evaluations"], best)))


def assured_key(problem: Problem) -> str:
    """Returns the key of a summary that holds the fitness that the run has surely reached."""
    return "best_fitness_assured" if problem.noisy else "best_fitness"


def has_undeclared_noise(summaries: Collection[Summary]) -> bool:
    """Whether a run found the fitness to be noisy, though the problem does not say so."""
    return any(each.get("undeclared_noise") for each in summaries)


def beaten_optimum(problem: Problem, summaries: Collection[Summary]) -> float | None:
    """Returns the optimum that the problem states, if one of these runs shows it to be wrong."""
    if has_undeclared_noise(summaries):  # a lucky draw may beat any optimum
        return None
    found = (each.get(assured_key(problem)) for each in summaries)
    is_beaten = any(fitness is not None and problem.beats_optimum(fitness) for fitness in found)
    return problem.optimum if is_beaten else None


def pack(lines: FloatMatrix) -> bytes:
    return zlib.compress(lines.astype("<f8").tobytes(), 1)


def unpack(packed: bytes, lines: int) -> FloatMatrix:
    try:
        return np.frombuffer(zlib.decompress(packed), "<f8").reshape(lines, -1)
    except (zlib.error, TypeError, ValueError):
        raise InputError("A run's curves in the output folder are damaged.") from None


@lru_cache(maxsize=64)
def kept_indexes(count: int, bits: int) -> Ints:
    """Returns the indexes below `count` that have at most that many significant bits, and the last.

    They are dense at the start, where curves are steep, and the same for runs of any length.
    """
    parts = [np.arange(min(count, 1 << bits))]
    for shift in range(1, count.bit_length() - bits + 1):
        parts.append(np.arange(1 << (bits - 1), 1 << bits) << shift)
    indexes = np.concatenate(parts)
    return np.append(indexes[indexes < count - 1], np.arange(count)[-1:])
