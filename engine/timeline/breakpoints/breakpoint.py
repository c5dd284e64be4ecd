"""A condition on which a run pauses, as users state it."""

import math
from dataclasses import dataclass

import numpy as np

from engine.core.encoding import Encoding
from engine.core.parameters import hyphenated
from engine.core.problem import Problem
from engine.simulation.schema import Schema
from engine.simulation.statistics import COLUMNS, OF_THE_FRONT, SIZES, statistics_for
from engine.support.errors import InputError, suggestion
from engine.timeline.breakpoints.levels import When

KINDS = {hyphenated(kind.name): kind for kind in When}
_PHRASES = {
    "improves": "the best improves",
    "best-lost": "the best is lost",
    "optimum": "an optimum is found",
    "above": "{statistic} rises above {threshold:.10g}",
    "below": "{statistic} falls below {threshold:.10g}",
    "fixes": "{position} fixes",
    "enters": "{schema} enters",
    "leaves": "{schema} leaves",
    "extinction": "an extinction strikes",
}


@dataclass(frozen=True)
class Breakpoint:
    """A breakpoint pauses a run in the generation in which its condition becomes true."""

    when: str
    """The condition, which is one of `KINDS`."""
    statistic: str = "best"
    threshold: float = 0.0
    """The value that `statistic` must cross, for "above" and "below"."""
    position: int | None = None
    """The position that "fixes" watches, counted from 0. None watches them all."""
    schema: str = ""
    """The genotype, or a schema such as `1111****`, that "enters" and "leaves" watch."""
    enabled: bool = True

    def __post_init__(self) -> None:
        statistics = *COLUMNS, *OF_THE_FRONT, *SIZES
        for name, known in ((self.when, KINDS), (self.statistic, statistics)):
            if name not in known:
                raise InputError(f"A breakpoint cannot watch {name!r}. {suggestion(name, known)}")
        if not math.isfinite(self.threshold):
            raise InputError(f"A breakpoint's threshold must be a number, not {self.threshold}.")

    def __str__(self) -> str:
        return _PHRASES[self.when].format(
            statistic=self.statistic.replace("_", " "),
            threshold=self.threshold,
            position="any position" if self.position is None else f"position {self.position}",
            schema=self.schema if len(self.schema) <= 72 else f"{self.schema[:70]}…",
        )

    def misfit(self, problem: Problem) -> str:
        """Why it could never fire on a problem with that many objectives. It is empty if it can."""
        is_missing = self.when in ("above", "below") and self.statistic not in statistics_for(
            problem
        )
        if not (is_missing or (problem.objectives and self.when in ("best-lost", "optimum"))):
            return ""
        has = "several objectives" if problem.objectives else "one objective"
        if problem.objectives and self.statistic == "igd":
            has = "no known true front"
        elif is_missing and self.statistic in SIZES:
            has = "genotypes of one size"
        return f"A breakpoint cannot wait until {self}, since this problem has {has}."

    def genes(self, encoding: Encoding) -> Schema:
        """Return the genes to watch, or refuse a schema or a position that does not fit."""
        if self.when in ("enters", "leaves"):
            return Schema.parse(self.schema, encoding)
        if self.when == "fixes" and not encoding.is_aligned:
            raise InputError("These genotypes have no common positions, so none can fix.")
        chosen = np.ones(encoding.length, bool)
        if self.position is not None:
            chosen = np.arange(encoding.length) == self.position
        if not chosen.any():
            raise InputError(f"The positions are 0 to {encoding.length - 1}, not {self.position}.")
        return Schema(encoding.mask(chosen), np.zeros(encoding.words, np.int64))
