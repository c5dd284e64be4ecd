"""The evaluation stage when Python has a part in it: a plug-in's fitness, or reuse of all."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function, Hook, call, kernel
from engine.compiler.native import compiled, hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, Struct, aligned_zeros
from engine.compiler.words import copy_words
from engine.core.encoding import Encoding
from engine.core.fitness_cache import FitnessCache, ReferenceRows, keys_of
from engine.core.hashing import quick_hash
from engine.core.objectives import UNRANKED
from engine.core.population import Population
from engine.core.problem import Problem, accept, accept_constrained, accept_objectives, unevaluated
from engine.core.random import STEP, fold
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Note, Table
from engine.plugins.interrupting import gives_up
from engine.plugins.invocation import CAPTURED, Invocation
from engine.plugins.unpacking import Unpacked
from engine.support.errors import InputError

_SAMPLE_ROWS = 8
_SHORT_ROW = 256  # Rows with fewer words than this are quicker to hash all together.

Scorer = Callable[[IntMatrix, Floats, Ints, int], None]
"""A function of stored rows, values, places and a seed, which fills the values at those places.

The values are as `Problem.blank_values` makes them. A row whose fitness is NaN is not yet known.
"""
Seeds = tuple[int, Ints | range]
"""A batch's seed and the places of some of its rows, which decide their random numbers."""
BlockScorer = Callable[[NDArray[Any], IntMatrix, Floats, Seeds, Run | None], None]
"""A function of genes, stored rows, values, seeds and the run. It fills all values, or pauses."""


def fitness_in(values: Floats) -> Floats:
    """A view of the fitness, or first objective, among values that may have others beside it."""
    return values if values.ndim == 1 else values[:, 0]


class Batch(Struct):
    """The rows that await a fitness."""

    python: Hook
    words: IntMatrix
    flat: Ints  # the same memory as `words`
    unpacked: Unpacked  # it has no rows unless arrays of genes go straight to a function
    values: FloatMatrix  # the fitness or the objectives, and with constraints the violation
    recalled: Ints  # 1 where the genotype was evaluated before
    seeded: bool
    header: Ints  # the rows, their seed, a fingerprint of both, the evaluations made and left


@kernel
def evaluate_in_python(run: Run, population: Population, batch: Batch) -> None:
    rows = unevaluated(run, population)
    if len(rows) == 0:
        return
    seed = run.rng.word() if batch.seeded else 0
    fingerprint = fold(run.evaluations + 1, STEP) ^ seed
    width = batch.words.shape[1]
    is_hashed_together = width < _SHORT_ROW and not population.merging
    for place in range(len(rows)):
        copy_words(batch.words[place], population.genes[rows[place]])
        if population.merging:
            fingerprint = fold(fingerprint, STEP) ^ population.hashes[rows[place]]
        elif not is_hashed_together:
            fingerprint = fold(fingerprint, STEP) ^ quick_hash(batch.words[place])
        if place < len(batch.unpacked.numbers):  # the row is still in the processor's cache
            batch.unpacked.unpack_row(0, place)
    if is_hashed_together:
        fingerprint = fold(fingerprint, STEP) ^ quick_hash(batch.flat[: len(rows) * width])
    batch.header[0], batch.header[1], batch.header[2] = len(rows), seed, fingerprint
    batch.header[3], batch.header[4] = run.evaluations, run.budget - run.evaluations
    call(batch.python, run)
    if run.fault:
        return
    if population.objective_count:
        _accept_all_objectives(run, population, batch, rows)
        return
    is_constrained = batch.values.shape[1] > 1
    for place in range(len(rows)):
        row, fitness = rows[place], batch.values[place, 0]
        violation = batch.values[place, 1] if is_constrained else 0.0
        if batch.recalled[place]:
            population.store(row, run.sign * fitness, violation)
            population.note_row(Note.RECALL, row, 0)
        elif is_constrained:
            if not accept_constrained(run, population, row, fitness, violation):
                return
        elif not accept(run, population, row, fitness):
            return


@kernel
def _accept_all_objectives(run: Run, population: Population, batch: Batch, rows: Ints) -> None:
    count = population.objective_count
    for place in range(len(rows)):
        row, values = rows[place], batch.values[place]
        violation = values[count] if len(values) > count else 0.0
        for objective in range(count):
            population.objectives(row)[objective] = values[objective]
        if batch.recalled[place]:
            population.store(row, UNRANKED, violation)
            population.note_row(Note.RECALL, row, 0)
        elif not accept_objectives(run, population, row, violation):
            return


def _is_plain(encoding: Encoding) -> bool:
    """Whether a function takes the stored numbers, or the stored bits, just as they are."""
    kind = type(encoding)
    is_array = (kind.decode_rows, kind.decode_batch) == (
        Encoding.decode_rows,
        Encoding.decode_batch,
    )
    return is_array and (kind.unpack is Encoding.unpack or encoding.genes_per_word == 64)


class Evaluation:
    """Fills in a batch from what the run knows, and asks `scorer` for the rest."""

    def __init__(
        self, run: Run, scorer: Scorer, problem: Problem, reusing: bool, seeded: bool = False
    ) -> None:
        self._run, self._scorer, self._reusing = run, scorer, reusing
        self.invocation: Callable[[IntMatrix, Seeds, int], Invocation] | None = None
        """Describes the call that scores a row, if the fitness is a user's function."""
        self._unusable = problem.sign * math.inf
        self._is_batch = getattr(problem, "batch", False)
        # The noise of a function that takes a whole batch may depend on how many rows it has.
        self._sample_rows = None if seeded and self._is_batch else _SAMPLE_ROWS
        run.cache = FitnessCache.nothing()
        self._batch = batch = Batch()
        stored = run.population.genes  # `zeros_like` would touch pages that no batch ever uses
        batch.flat = aligned_zeros(stored.size, np.int64)
        self._words = batch.words = batch.flat.reshape(stored.shape)
        self._unknown = problem.blank_values(len(batch.words))
        self._values = self._unknown.copy()
        batch.values = self._values.reshape(len(batch.words), -1)
        batch.recalled = np.zeros(len(batch.words), np.int64)
        self._unpacked = batch.unpacked = Unpacked(batch.words, 0, 0)
        self._block_rows = 0
        self._slices: dict[int, tuple[IntMatrix, Floats, Floats]] = {}
        self._block_scorer: BlockScorer | None = None
        batch.header = np.zeros(5, np.int64)
        self._header = batch.header.data
        batch.seeded = seeded
        batch.python = Hook.python(self._answer, run.fail)
        self.hook = hook_of(evaluate_in_python, batch)

    def score_directly(
        self, scorer: BlockScorer, encoding: Encoding, decode: Function, block_rows: int
    ) -> None:
        """Give new batches straight to `scorer`. For a quick function this saves most overhead."""
        self._block_scorer, self._block_rows = scorer, min(block_rows, len(self._words))
        example = decode(self._words[:0]) if _is_plain(encoding) else None
        self._decode = decode if example is None else None
        if example is not None:
            room = Unpacked(self._words, self._block_rows, encoding.length, example.dtype)
            self._unpacked = self._batch.unpacked = room

    def _score_block(self, words: IntMatrix, values: Floats, seed: int, start: int = 0) -> None:
        assert self._block_scorer
        count, room, scorer = len(words), self._unpacked, self._block_scorer
        seeds = seed, range(start, start + count)
        if self._decode:
            return scorer(self._decode(words), words, values, seeds, self._run)
        if start:  # the evaluation stage has already unpacked the first block
            compiled(Unpacked.unpack_block, brief=True)(room, start, count)
        try:
            scorer(room.genes[:count], words, values, seeds, self._run)
        finally:
            room.release()

    def _score_blocks(self, words: IntMatrix, values: Floats, seed: int) -> None:
        began = time.perf_counter()
        for start in range(0, len(words), self._block_rows):
            block = slice(start, start + self._block_rows)
            self._score_block(words[block], values[block], seed, start)
            if math.isnan(fitness_in(values[block])[-1]) or gives_up(self._run, began):
                return

    def _answer(self) -> float:
        count, seed, fingerprint, evaluations, left = self._header.tolist()
        cache, key = self._run.cache, (evaluations, fingerprint)
        assert cache
        if count not in self._slices:  # slicing takes as long as a small batch's fitness
            self._slices[count] = self._words[:count], self._unknown[:count], self._values[:count]
        words, unknown, answer = self._slices[count]
        earlier, values = cache.journal.get(key), unknown.copy()
        if earlier is None:
            # A noisy batch that the budget cuts short is not kept, since the whole batch would
            # get other noise when the run is continued.
            if count <= left or self._sample_rows:
                cache.journal.keep(key, values if values.ndim == 1 else values.ravel())
        elif earlier.size != values.size:
            raise InputError(
                "This saved run is damaged: its fitness values do not fit its problem."
            )
        else:
            values = earlier.reshape(values.shape)
            fitness = fitness_in(values)
            fitness[fitness == self._unusable] = np.nan  # the function may have been mended since
        if cache.journal.sample is None:
            rows = slice(self._sample_rows)
            others = () if values.ndim == 1 else (values[rows, 1:],)
            cache.journal.sample = ReferenceRows(
                seed, words[rows].copy(), fitness_in(values)[rows], *others
            )
        if self._reusing:
            self._reuse(cache, words, values, left)
        elif self._block_scorer and earlier is None and count <= left:
            score = self._score_block if count <= self._block_rows else self._score_blocks
            score(words, values, seed)
        elif len(missing := np.flatnonzero(np.isnan(fitness_in(values)[:left]))):
            self._scorer(words, values, missing, seed)
        answer[...] = values
        if self.invocation and (calls := CAPTURED.get()) is not None:
            count_of_values, is_batch = self._run.population.objective_count, self._is_batch
            fitness = values[:, :count_of_values] if count_of_values else fitness_in(values)
            for row in range(count):
                call = self.invocation(words, (seed, range(count)), row)
                call = replace(call, notes=self._run.trace.count)
                calls.append(call.returning(fitness if is_batch else fitness[row]))
                if is_batch:
                    break
        return 0.0

    def _reuse(self, cache: FitnessCache, words: IntMatrix, values: Floats, left: int) -> None:
        keys, fitness = keys_of(words), fitness_in(values)
        firsts: dict[bytes, int] = {}
        twins = [firsts.setdefault(key, place) for place, key in enumerate(keys)]
        for key, place in firsts.items():
            if key in cache.fitness and math.isnan(fitness[place]):
                values[place] = cache.fitness[key]
        distinct = np.array([*firsts.values()])
        if len(firsts) > left:
            new = [place for key, place in firsts.items() if not cache.holds(key)]
            distinct = distinct[distinct < min(new[left:], default=len(keys))]
        if len(missing := distinct[np.isnan(fitness[distinct])]):
            self._scorer(words, values, missing, 0)
        if self._run.fault:
            return
        values[:] = values[twins]
        recalled, paid, found = self._batch.recalled, values.tolist(), fitness.tolist()
        recalled[: len(keys)] = 1
        for key, place in firsts.items():
            is_new = not cache.holds(key)
            recalled[place] = not is_new
            if math.isnan(found[place]) or found[place] == self._unusable:
                continue
            if is_new:
                cache.add(key, paid[place])
            else:
                cache.fitness[key] = paid[place]


def reusing_all(problem: Problem, run: Run) -> Hook:
    """The run's compiled evaluation stage, made never to evaluate a genotype twice."""
    rows = len(run.population.copies)
    columns = run.population.layout_of_columns
    table = Population(rows, problem.encoding.words, False, Table.UNTRACED, NO_TRACE, columns)
    # The stage works for a copy of the run, whose counts and records nobody reads.
    aside, evaluate = Run(), run.fitness
    for name in Run.layout:
        with suppress(KeyError):  # an array that this encoding does without
            setattr(aside, name, getattr(run, name))
    aside.trace, aside.pending = NO_TRACE, np.zeros_like(run.pending)
    aside.best_score, aside.least_violation = math.inf, np.zeros(1)

    def scorer(words: IntMatrix, values: Floats, places: Ints, _seed: int) -> None:
        chosen = words[places]
        table.support = count = len(chosen)
        table.genes[:count], table.score[:count] = chosen, np.nan
        call(evaluate, aside, table)
        if aside.error:
            raise aside.error
        values[places] = problem.values_in(table)

    return Evaluation(run, scorer, problem, reusing=True).hook
