"""Breakpoints in the form that the compiled loop tests."""

from collections.abc import Sequence

import numpy as np

from engine.compiler.kernels import Hook, call
from engine.compiler.native import hook_of
from engine.core.problem import Problem
from engine.simulation.simulation import Simulation
from engine.simulation.statistics import COLUMNS
from engine.support.errors import InputError
from engine.support.limits import MAX_COUNT
from engine.timeline.breakpoints.breakpoint import KINDS, Breakpoint
from engine.timeline.breakpoints.levels import Watch, fired

MAX_BREAKPOINTS = 32


class Watcher:
    def __init__(self, breakpoints: Sequence[Breakpoint], problem: Problem) -> None:
        if len(breakpoints) > MAX_BREAKPOINTS:
            raise InputError(f"A run can have at most {MAX_BREAKPOINTS} breakpoints.")
        for cause in filter(None, (each.misfit(problem) for each in breakpoints)):
            raise InputError(cause)
        self.breakpoints, encoding = tuple(breakpoints), problem.encoding
        schemas = {each: each.genes(encoding) for each in breakpoints}
        self._armed = armed = [each for each in schemas if each.enabled]
        self._watch = watch = Watch()
        shape = len(armed), encoding.words
        watch.kinds = np.array([KINDS[each.when] for each in armed], np.int64)
        watch.columns = np.zeros(len(armed), np.int64)
        watch.thresholds = np.array([each.threshold for each in armed], float)
        watch.masks = np.array([schemas[each].mask for each in armed], np.int64).reshape(shape)
        watch.values = np.array([schemas[each].value for each in armed], np.int64).reshape(shape)
        watch.ranged = np.array([schemas[each].ranges is not None for each in armed], np.int64)
        ends = np.zeros((2, *shape))
        for line in np.flatnonzero(watch.ranged):
            ends[:, line] = schemas[armed[line]].ranges
        watch.lows, watch.highs = ends
        watch.levels = np.zeros(len(armed))
        watch.packed, watch.continuous = encoding.genes_per_word > 1, encoding.is_continuous
        watch.statistics = np.zeros(len(COLUMNS))
        watch.nothing = Hook()
        self._watched: Simulation | None = None
        self._hook = watch.nothing

    def advance(
        self, simulation: Simulation, limit: int = MAX_COUNT, heed_stop: bool = True
    ) -> tuple[Breakpoint, ...]:
        """Advance the simulation, but no further than a breakpoint, and return those that fired."""
        if not self._armed:
            simulation.advance(limit, heed_stop)
            return ()
        run, start = simulation.core, simulation.generation
        if simulation is not self._watched:
            self._watched, self._hook = simulation, hook_of(fired, self._watch, simulation.loop)
            places = {name: place for place, name in enumerate(simulation.columns)}
            self._watch.columns[:] = [places.get(each.statistic, 0) for each in self._armed]
        if start == 0:  # A budget may have cut the first population short. This completes it.
            simulation.advance(0, heed_stop)
        call(self._hook, run)  # This takes the levels of the present generation.
        run.watch = self._hook
        try:
            simulation.advance(limit, heed_stop)
        finally:
            run.watch = self._watch.nothing
        hits = simulation.watch_hit if simulation.generation > start else 0
        return tuple(each for bit, each in enumerate(self._armed) if hits >> bit & 1)
