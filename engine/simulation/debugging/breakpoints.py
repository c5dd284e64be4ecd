"""Conditions on which a run pauses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.encodings.base import Encoding
from engine.core.encodings.bits import Bits
from engine.core.errors import InputError, suggestion
from engine.core.kernels import Hook, call
from engine.core.limits import MAX_COUNT
from engine.core.parameters import hyphenated
from engine.simulation.debugging.watching import Watch, When, fired
from engine.simulation.schema import Schema, mask_of
from engine.simulation.simulation import Simulation
from engine.simulation.statistics import COLUMNS

MAX_BREAKPOINTS = 32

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
    """Pauses a run in the generation in which something becomes true."""

    when: str
    """One of `KINDS`."""
    statistic: str = "best"
    threshold: float = 0.0
    """With `statistic`, for "above" and "below"."""
    position: int | None = None
    """For "fixes": a gene, counted from 0, or None for any."""
    schema: str = ""
    """For "enters" and "leaves": a genotype, or a schema such as `1111****`."""
    enabled: bool = True

    def __post_init__(self) -> None:
        for name, known in ((self.when, KINDS), (self.statistic, COLUMNS)):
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

    def genes(self, encoding: Encoding) -> Schema:
        """The genes that it looks at. Refuses a schema or a position that does not fit."""
        if self.when in ("enters", "leaves"):
            return Schema.parse(self.schema, encoding)
        chosen = np.ones(encoding.length, bool)
        if self.position is not None:
            chosen = np.arange(encoding.length) == self.position
        if not chosen.any():
            raise InputError(f"The positions are 0 to {encoding.length - 1}, not {self.position}.")
        return Schema(mask_of(chosen, encoding), np.zeros(encoding.words, np.int64))


class Watcher:
    """Breakpoints in the form that the compiled loop tests."""

    def __init__(self, breakpoints: Sequence[Breakpoint], encoding: Encoding) -> None:
        if len(breakpoints) > MAX_BREAKPOINTS:
            raise InputError(f"A run can have at most {MAX_BREAKPOINTS} breakpoints.")
        self.breakpoints = tuple(breakpoints)
        schemas = {each: each.genes(encoding) for each in breakpoints}
        self._armed = armed = [each for each in schemas if each.enabled]
        self._watch = watch = Watch()
        shape = len(armed), encoding.words
        watch.kinds = np.array([KINDS[each.when] for each in armed], np.int64)
        watch.columns = np.array([COLUMNS.index(each.statistic) for each in armed], np.int64)
        watch.thresholds = np.array([each.threshold for each in armed], float)
        watch.masks = np.array([schemas[each].mask for each in armed], np.int64).reshape(shape)
        watch.values = np.array([schemas[each].value for each in armed], np.int64).reshape(shape)
        watch.ranged = np.array([schemas[each].ranges is not None for each in armed], np.int64)
        ends = np.zeros((2, *shape))
        for line in np.flatnonzero(watch.ranged):
            ends[:, line] = schemas[armed[line]].ranges
        watch.lows, watch.highs = ends
        watch.levels = np.zeros(len(armed))
        watch.packed = isinstance(encoding, Bits)
        watch.statistics = np.zeros(len(COLUMNS))
        watch.nothing = Hook()
        self._watched: Simulation | None = None
        self._hook = watch.nothing

    def advance(
        self, simulation: Simulation, limit: int = MAX_COUNT, heed_stop: bool = True
    ) -> tuple[Breakpoint, ...]:
        """As `Simulation.advance`, but no further than a breakpoint. Returns those that fired."""
        if not self._armed:
            simulation.advance(limit, heed_stop)
            return ()
        run, start = simulation.core, simulation.generation
        if simulation is not self._watched:
            self._watched, self._hook = simulation, Hook.of(fired, self._watch, simulation.loop)
        call(self._hook, run)  # takes the levels of the present generation
        run.watch = self._hook
        try:
            simulation.advance(limit, heed_stop)
        finally:
            run.watch = self._watch.nothing
        hits = simulation.watch_hit if simulation.generation > start else 0
        return tuple(each for bit, each in enumerate(self._armed) if hits >> bit & 1)
