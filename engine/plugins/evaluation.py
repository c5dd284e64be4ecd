"""The evaluation stage when Python has a part in it: a plug-in's fitness, or reuse of all."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from engine.core.encodings.base import on_population
from engine.core.kernels import Hook, call, kernel
from engine.core.population import Population, hash_words
from engine.core.problem import Problem, accept, unevaluated
from engine.core.random import STEP, fold
from engine.core.run import Run
from engine.core.structs import Floats, IntMatrix, Ints, Struct
from engine.core.trace import Note, Table
from engine.core.words import copy_words
from engine.plugins.memo import Known, keys_of

Scorer = Callable[[IntMatrix, Floats, Ints | None, int], None]
"""`(stored rows, values, places, seed)`: fills the values at those places, or at all for None."""


class Batch(Struct):
    """The rows that await a fitness."""

    python: Hook
    words: IntMatrix
    fitness: Floats
    recalled: Ints  # 1 where the genotype was evaluated before
    count: int
    fingerprint: int  # of the genotypes, the seed and the evaluations so far
    seeded: bool
    seed: int


@kernel
def evaluate_in_python(run: Run, population: Population, batch: Batch) -> None:
    rows = unevaluated(run, population)
    if len(rows) == 0:
        return
    batch.count = len(rows)
    if batch.seeded:
        batch.seed = run.rng.word()
    fingerprint = fold(run.evaluations + 1, STEP) ^ batch.seed
    for place in range(len(rows)):
        copy_words(batch.words[place], population.genes[rows[place]])
        fingerprint = fold(fingerprint, STEP) ^ hash_words(batch.words[place])
    batch.fingerprint = fingerprint
    call(batch.python, run)
    if run.fault:
        return
    for place in range(len(rows)):
        if batch.recalled[place]:
            population.score[rows[place]] = run.sign * batch.fitness[place]
            population.note_row(Note.RECALL, rows[place], 0)
        elif not accept(run, population, rows[place], batch.fitness[place]):
            return


class Evaluation:
    """Fills in a batch from what the run knows, and asks `scorer` for the rest."""

    def __init__(
        self, run: Run, scorer: Scorer, identity: object, reusing: bool, seeded: bool = False
    ) -> None:
        self._run, self._scorer, self._identity, self._reusing = run, scorer, identity, reusing
        run.known = Known.nothing()
        self._batch = batch = Batch()
        self._words = batch.words = np.zeros_like(run.population.genes)
        self._fitness = batch.fitness = np.zeros(len(batch.words))
        batch.recalled = np.zeros(len(batch.words), np.int64)
        batch.seeded = seeded
        batch.python = Hook.python(self._answer, run.fail)
        self.hook = Hook.of(on_population, evaluate_in_python, on_population, batch)

    def _answer(self) -> float:
        batch, known = self._batch, self._run.known
        assert known
        count, key = batch.count, (self._identity, batch.fingerprint)
        words, values = self._words[:count], known.journal.get(key)
        replayed = values is not None
        if values is None:
            values = known.journal.open(key, count)
        if self._reusing:
            self._reuse(known, words, values)
        elif not replayed:
            self._scorer(words, values, None, batch.seed)
        elif len(missing := np.flatnonzero(np.isnan(values))):
            self._scorer(words, values, missing, batch.seed)
        self._fitness[:count] = values
        return 0.0

    def _reuse(self, known: Known, words: IntMatrix, values: Floats) -> None:
        keys = keys_of(words)
        firsts: dict[bytes, int] = {}
        twins = [firsts.setdefault(key, place) for place, key in enumerate(keys)]
        for key, place in firsts.items():
            if key in known.fitness:
                values[place] = known.fitness[key]
        distinct = np.array([*firsts.values()])
        if len(missing := distinct[np.isnan(values[distinct])]):
            self._scorer(words, values, missing, 0)
        if self._run.fault:
            return
        values[:] = values[twins]
        recalled, paid = self._batch.recalled, values.tolist()
        recalled[: len(keys)] = 1
        for key, place in firsts.items():
            if not known.holds(key):
                recalled[place] = 0
                if not math.isnan(paid[place]):
                    known.add(key, paid[place])


def reusing_all(problem: Problem, run: Run) -> Hook:
    """The run's compiled evaluation stage, made never to evaluate a genotype twice."""
    table = Population(len(run.population.copies), problem.encoding.words, False, Table.UNTRACED)
    # The stage works for a copy of the run, whose counts and records nobody reads.
    aside, evaluate = Run(), run.evaluate
    for name in Run.layout:
        with suppress(KeyError):  # an array that this encoding does without
            setattr(aside, name, getattr(run, name))
    aside.trace, aside.pending = table.trace, np.zeros_like(run.pending)
    aside.sign, aside.best_score = 1.0, math.inf

    def scorer(words: IntMatrix, values: Floats, places: Ints | None, _seed: int) -> None:
        chosen = words[places]
        table.support = count = len(chosen)
        table.genes[:count], table.score[:count] = chosen, np.nan
        call(evaluate, aside, table)
        values[places] = table.score[:count]

    return Evaluation(run, scorer, problem, reusing=True).hook
