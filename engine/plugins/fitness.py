"""A user's fitness function as a `Problem`."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function, Hook
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.canvas import Canvas
from engine.core.encoding import Flags
from engine.core.problem import Problem
from engine.core.run import Run
from engine.plugins.code import Code, Seeded
from engine.plugins.companions import Companion
from engine.plugins.descriptions import Descriptions
from engine.plugins.errors import PluginError, Unusable
from engine.plugins.evaluation import BlockScorer, Evaluation, Seeds, fitness_in
from engine.plugins.interrupting import gives_up, pause_flag
from engine.plugins.invocation import Invocation
from engine.plugins.parallel import ParallelScorer
from engine.plugins.results import (
    hint_at_objectives,
    objective_values,
    objectives_for_each,
    one_for_each,
    one_number,
)
from engine.plugins.violations import ConstraintError, Violations

MAX_BATCH_GENES = 1 << 25
# For a function of one genome. These genes are still in the processor's cache when it reads them.
_GENES_UNPACKED_AHEAD = 1 << 15


@dataclass(eq=False, kw_only=True)
class PythonProblem(Problem):
    """A problem whose `fitness` is a user's Python function instead of a kernel."""

    code: Code
    settings: Mapping[str, Any] = field(default_factory=dict)
    batch: bool = False
    compiled: bool = False
    builder: Function
    """The function that builds this problem again from its settings."""
    constraining: tuple[Companion, ...] = ()
    """The functions that give the values of its `constraints`."""
    describing: Companion | None = None
    drawing: Companion | None = None
    runs_users_code = True

    def phenotype(self, words: Ints) -> str:
        text = self._descriptions.text(words) if self._descriptions else ""
        return " ".join(text.split())

    def full_phenotype(self, words: Ints) -> str:
        return self._descriptions.text(words, waiting=True) if self._descriptions else ""

    def draw(self, words: Ints, canvas: Canvas) -> None:
        if not self.drawing:
            return
        code, genomes = self.drawing.code, self._named(words)
        try:
            result = self.drawing.function(self.encoding.decode(words), canvas)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise code.raised(error, genomes) from error
        if result is not None and not canvas.shapes:
            raise code.returned(
                f"a {type(result).__name__} and drew nothing. Draw with the canvas's calls, such "
                "as canvas.line(x, y)",
                genomes,
            )

    @cached_property
    def _descriptions(self) -> Descriptions | None:
        return Descriptions(self.describing, self.encoding) if self.describing else None

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        cores = evaluation["cores"]
        scorer = partial(self.fill, run=run) if cores == 1 else ParallelScorer(self, run, cores)
        reusing = evaluation["reuse"] == "all" and not self.noisy
        stage = Evaluation(run, scorer, self, reusing, self.code.takes("rng"))
        stage.invocation = self.invocation
        if cores == 1 and not reusing:
            stage.score_directly(self._score_block, self.encoding, self._decode, self._block_rows)
        return stage.hook

    def fitness_of(self, words: IntMatrix, seed: int = 0) -> Floats:
        """Returns the fitness of stored rows, outside any run."""
        return fitness_in(self.values_of(words, seed))

    def values_of(self, words: IntMatrix, seed: int = 0) -> Floats:
        """Returns the rows' fitness and any violations, in the form of `blank_values`."""
        values = self.blank_values(len(words))
        self.fill(words, values, np.arange(len(words)), seed)
        return values

    def fill(
        self, words: IntMatrix, values: Floats, places: Ints, seed: int, run: Run | None = None
    ) -> None:
        """Store each value as it arrives, so that an error or a pause loses none."""
        began = time.perf_counter()
        for start in range(0, len(places), self._block_rows):
            if run and gives_up(run, began):
                return
            block = places[start : start + self._block_rows]
            chosen, found = words[block], values[block]
            try:
                self._score_block(self._decode(chosen), chosen, found, (seed, block), run)
            finally:
                values[block] = found
            if math.isnan(fitness_in(found)[-1]):
                return

    def invocation(self, words: IntMatrix, seeds: Seeds, row: int = 0) -> Invocation:
        """The call that scores a row of a block, or with `batch` all of its rows."""
        encoding = self.encoding
        given = {
            "genes": encoding.decode_batch(words) if self.batch else encoding.decode(words[row])
        }
        own = seeds[0], int(seeds[1][0 if self.batch else row])
        return Invocation(self.code, self.settings, self.encoding, given, own, 0, self.compiled)

    def unusable(self, fitness: float, words: Ints) -> PluginError:
        genomes = {"genes": self.encoding.text(words)}
        worst = "-inf" if self.goal == "max" else "inf"
        error = self.code.returned(f"{fitness}. A fitness is a finite number, or {worst}", genomes)
        if self.code.takes("rng"):  # its seed is no longer known
            return error
        return self.invocation(words[np.newaxis], (0, range(1))).returning(fitness).failing(error)

    @cached_property
    def _function(self) -> Function:
        if not self.compiled:
            return self.fitness
        from engine.compiler.jitting import jitted

        return jitted(self.code.function)

    @cached_property
    def _over_rows(self) -> Function | None:
        if not self.compiled or self.batch or self.objectives or self.code.takes("rng"):
            return None
        from engine.compiler.jitting import over_rows

        return over_rows(self._function, self.settings)

    @property
    def _decode(self) -> Function:
        return self.encoding.decode_batch if self.batch else self.encoding.decode_rows

    @cached_property
    def _takes_matrix(self) -> bool:
        return self.batch or self._over_rows is not None

    @cached_property
    def _block_rows(self) -> int:
        genes = MAX_BATCH_GENES if self.batch else _GENES_UNPACKED_AHEAD
        return max(1, genes // self.encoding.length)

    @cached_property
    def _score_block(self) -> BlockScorer:
        if self.objectives:
            return self._with_objectives
        if not self._takes_matrix:
            return self._one_by_one
        return self._all_with_constraints if self.constraints else self._all_at_once

    @cached_property
    def _violations(self) -> Violations:
        return Violations(self.constraining, self.encoding, self.batch)

    @cached_property
    def _of_genes(self) -> Function | None:
        """The function with its settings filled in, or None if it takes more than the genes."""
        if self.code.by_place != ("genes",) or self.code.by_name:
            return None
        function = self._function
        while type(function) is partial and not (function.args or function.keywords):
            function = function.func  # this layer only gave it a name, and would slow each call
        return partial(function, **self.settings) if self.settings else function

    def _seeded(self, seeds: Seeds) -> Function:
        """Returns a function of the genes alone, which gives each row a generator of its own."""
        seeded, (seed, places) = Seeded(), seeds
        upcoming = map(int, places)
        return lambda genes: self.code.call(
            {"genes": genes, "rng": seeded(seed, next(upcoming))}, self.settings, self._function
        )

    def _one_by_one(
        self, genes: NDArray[Any], words: IntMatrix, values: Floats, seeds: Seeds, run: Run | None
    ) -> None:
        function = self._of_genes or self._seeded(seeds)
        if self.constraints:
            function = self._violations.before(function, words, values[:, 1], -self.sign * math.inf)
            values = values[:, 0]
        store, paused, began = values.data, pause_flag(run), time.perf_counter()
        for row, genome in enumerate(genes):
            try:
                value = function(genome)
            except (KeyboardInterrupt, ConstraintError):
                raise
            except BaseException as error:
                failed = self.code.raised(error, self._named(words[row]))
                raise self.invocation(words, seeds, row).failing(failed) from error
            try:
                store[row] = value
            except (TypeError, ValueError):
                try:
                    values[row] = value = one_number(value)
                except Unusable as flaw:
                    call = self.invocation(words, seeds, row).returning(value)
                    failed = self.code.returned(
                        f"{flaw}{hint_at_objectives(value)}", self._named(words[row])
                    )
                    raise call.failing(failed) from None
            if value != value or (paused.value and run and gives_up(run, began)):  # NaN ends it too
                return

    def _with_objectives(
        self, genes: NDArray[Any], words: IntMatrix, values: Floats, seeds: Seeds, run: Run | None
    ) -> None:
        """A row's objectives are stored together, and only if all of them are usable."""
        count, began = self.objective_count, time.perf_counter()
        for row in [slice(None)] if self.batch else range(len(words)):
            rows = slice(row, row + 1) if isinstance(row, int) else row
            if self.constraints:
                self._violations.fill(words[rows], values[rows, count])
            is_broken = values[rows, count:].sum(axis=1) > 0
            values[rows, :count] = self._objectives_of(genes[row], words, seeds, row, is_broken)
            if run and run.interrupted and gives_up(run, began):
                return

    def _objectives_of(
        self, genes: Any, words: IntMatrix, seeds: Seeds, row: int | slice, is_broken: Flags
    ) -> Floats:
        """As with one fitness, a row that breaks a constraint need not have any."""
        assert self.objectives
        names, worst = self.objectives.names, -self.sign * math.inf
        place = 0 if isinstance(row, slice) else row
        may_fail = not self.batch and is_broken[0]
        try:
            result = (self._of_genes or self._seeded(seeds))(genes)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if may_fail and isinstance(error, ArithmeticError | ValueError):
                return np.full(len(names), worst)
            failed = self.code.raised(error, self._named(words[row]))
            raise self.invocation(words, seeds, place).failing(failed) from error
        try:
            if self.batch:
                found = objectives_for_each(result, len(words), names)
            elif may_fail and np.iscomplexobj(result):
                return np.full(len(names), worst)
            else:
                found = objective_values(result, names)[np.newaxis]
            if not (is_usable := self.sign * found < math.inf).all():
                found[~is_usable & is_broken[:, np.newaxis]] = worst
                for line, column in np.argwhere(~is_usable & ~is_broken[:, np.newaxis])[:1]:
                    row, value = line if self.batch else row, found[line, column]
                    raise Unusable(f"{value} for {names[column]}. Give a finite number, or {worst}")
        except Unusable as flaw:
            failed = self.code.returned(str(flaw), self._named(words[row]))
            raise self.invocation(words, seeds, place).returning(result).failing(failed) from None
        return found

    def _all_with_constraints(
        self, genes: NDArray[Any], words: IntMatrix, values: Floats, seeds: Seeds, run: Run | None
    ) -> None:
        fitness, violations = values.T
        self._violations.fill(words, violations)
        self._all_at_once(genes, words, fitness, seeds, run)
        fitness[(violations > 0) & ~np.isfinite(fitness)] = -self.sign * math.inf

    def _all_at_once(
        self, genes: NDArray[Any], words: IntMatrix, values: Floats, seeds: Seeds, _run: Run | None
    ) -> None:
        function = self._over_rows or self._of_genes or self._seeded(seeds)
        try:
            result = function(genes)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self._blame(error, words, seeds) from error
        try:
            is_usual = type(result) is np.ndarray and result.shape == values.shape
            is_usual = is_usual and result.dtype.kind in "fi"
            values[...] = result if is_usual else one_for_each(result, len(words))
        except Unusable as flaw:
            failed = self.code.returned(str(flaw), self._named(words))
            raise self.invocation(words, seeds).returning(result).failing(failed) from None

    def _blame(self, error: BaseException, words: IntMatrix, seeds: Seeds) -> PluginError:
        """Repeat a failed compiled call in plain Python, whose errors have line numbers."""
        if self.compiled:
            try:
                replace(self, compiled=False).fitness_of(words)
            except PluginError as found:
                return found
        return self.invocation(words, seeds).failing(self.code.raised(error, self._named(words)))

    def _named(self, words: IntMatrix) -> dict[str, str]:
        if words.ndim == 1:
            return {"genes": self.encoding.text(words)}
        first = enumerate(words[:3])
        return {f"row {row} of {len(words)}": self.encoding.text(genes) for row, genes in first}
