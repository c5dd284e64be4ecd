"""A user's fitness function as a `Problem`."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.encodings.bits import Bits
from engine.core.kernels import Function, Hook
from engine.core.problem import Problem
from engine.core.run import Run
from engine.core.structs import Floats, IntMatrix, Ints
from engine.plugins.code import Code, Seeded, shown
from engine.plugins.errors import PluginError
from engine.plugins.evaluation import Evaluation
from engine.plugins.patience import gives_up

_UNPACKED_GENES = 1 << 16  # at a time, for a function that takes one genome: they stay in cache
MAX_BATCH_GENES = 1 << 25


@dataclass(eq=False, kw_only=True)
class PythonProblem(Problem):
    """Its `fitness` is the user's function, which is no kernel."""

    code: Code
    settings: Mapping[str, Any] = field(default_factory=dict)
    batch: bool = False
    compiled: bool = False
    builder: Function
    """Builds it again from its settings."""

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        from engine.plugins.workers import Foreman

        cores, length = evaluation["cores"], self.encoding.length
        scorer = partial(self.fill, run=run) if cores == 1 else Foreman(self, run, cores)
        reusing = evaluation["reuse"] == "all" and not self.noisy
        stage = Evaluation(run, scorer, self, reusing, self.code.takes("rng"))
        at_once = self._takes_matrix and run.offspring_size * length <= MAX_BATCH_GENES
        if at_once and isinstance(self.encoding, Bits) and cores == 1 and not reusing:
            stage.unpack_bits_for(self._all_at_once, length)
        return stage.hook

    def fitness_of(self, words: IntMatrix, seed: int = 0) -> Floats:
        """The fitness of stored rows, outside any run."""
        values = np.full(len(words), np.nan)
        self.fill(words, values, None, seed)
        return values

    def fill(
        self,
        words: IntMatrix,
        values: Floats,
        places: Ints | None,
        seed: int,
        run: Run | None = None,
    ) -> None:
        """Store each value as it arrives, so that an error or a pause loses none."""
        whole, unpack = self._takes_matrix, self.encoding.unpack
        rows = max(1, (MAX_BATCH_GENES if whole else _UNPACKED_GENES) // self.encoding.length)
        if whole and places is None and 0 < len(words) <= rows:
            values[:] = self._all_at_once(unpack(words), words, seed)
            return
        places, began = np.arange(len(words)) if places is None else places, time.perf_counter()
        stop = partial(gives_up, run, began) if run else bool
        for start in range(0, len(places), rows):
            block = places[start : start + rows]
            if stop():
                return
            if whole:
                chosen = words[block]
                values[block] = self._all_at_once(unpack(chosen), chosen, seed, int(block[0]))
            elif not self._one_by_one(words, values, block, seed, stop):
                return

    def unusable(self, fitness: float, words: Ints) -> PluginError:
        genomes = {"genes": self.encoding.text(words)}
        worst = "-inf" if self.goal == "max" else "inf"
        return self.code.returned(f"{fitness}. A fitness is a finite number, or {worst}", genomes)

    @cached_property
    def _function(self) -> Function:
        if not self.compiled:
            return self.code.function
        from engine.plugins.compiling import jitted

        return jitted(self.code.function)

    @cached_property
    def _over_rows(self) -> Function | None:
        if not self.compiled or self.batch or self.code.takes("rng"):
            return None
        from engine.plugins.compiling import over_rows

        return over_rows(self._function, self.settings)

    @property
    def _takes_matrix(self) -> bool:
        return self.batch or self._over_rows is not None

    @cached_property
    def _of_genes(self) -> Function | None:
        """The function with its settings given, if the genes are then all that it takes."""
        if self.code.by_place != ("genes",) or self.code.by_name:
            return None
        return partial(self._function, **self.settings) if self.settings else self._function

    def _seeded(self, seed: int, places: Iterable[int]) -> Function:
        """A function of the genes alone. Each call takes the generator of the next place."""
        seeded, upcoming = Seeded(), iter(places)
        return lambda genes: self.code.call(
            {"genes": genes, "rng": seeded(seed, next(upcoming))}, self.settings, self._function
        )

    def _one_by_one(
        self, words: IntMatrix, values: Floats, places: Ints, seed: int, stop: Callable[[], bool]
    ) -> bool:
        """Returns whether it reached the end."""
        function = self._of_genes or self._seeded(seed, places.tolist())
        store, clock, look = values.data, time.perf_counter, 0.0
        for place, genes in zip(places.tolist(), self.encoding.unpack(words[places]), strict=True):
            try:
                value = function(genes)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                raise self.code.raised(error, self._named(words[place])) from error
            try:
                store[place] = value
            except (TypeError, ValueError):
                what = f"{shown(value)[:60]} instead of one number"
                raise self.code.returned(what, self._named(words[place])) from None
            if clock() > look:  # asking the run costs more than a quick function does
                if stop() or math.isnan(store[place]):
                    return False
                look = clock() + 0.001
        return True

    def _all_at_once(
        self, genes: NDArray[Any], words: IntMatrix, seed: int, place: int = 0
    ) -> Floats:
        function = self._over_rows or self._of_genes or self._seeded(seed, [place])
        try:
            result = function(genes)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self._blame(error, words) from error
        try:
            values = np.asarray(result)
        except (TypeError, ValueError):
            values = np.asarray(None)
        if values.shape != (len(words),) or values.dtype.kind not in "biuf":
            got = f"shape {values.shape}" if values.ndim else shown(result)[:60]
            what = f"{got} instead of one number for each of {len(words)} rows"
            raise self.code.returned(what, self._named(words))
        return values.astype(float)

    def _blame(self, error: BaseException, words: IntMatrix) -> PluginError:
        """Machine code knows no lines, so its failure is looked for again in plain Python."""
        if self.compiled:
            try:
                replace(self, compiled=False).fitness_of(words)
            except PluginError as found:
                return found
        return self.code.raised(error, self._named(words))

    def _named(self, words: IntMatrix) -> dict[str, str]:
        if words.ndim == 1:
            return {"genes": self.encoding.text(words)}
        first = enumerate(words[:3])
        return {f"row {row} of {len(words)}": self.encoding.text(genes) for row, genes in first}
