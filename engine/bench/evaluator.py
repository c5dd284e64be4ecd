"""Fitness for genotypes that belong to no run."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.bench.sample import Sample
from engine.bench.subject import bare_run
from engine.bench.watchdog import Cancelled, never, watching
from engine.compiler.kernels import call
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.parameters import resolve
from engine.core.population import OBJECTIVES
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.core.run import Fault
from engine.plugins.evaluation import fitness_in
from engine.simulation.front import keys_among
from engine.simulation.state import Rows
from engine.support.errors import InputError

BUDGET_SECONDS = 2.0
"""The time allowed for evaluations that only serve a plot, since a function may be costly."""
_CHUNK_ROWS = 256
_CHUNK_WORDS = 1 << 20


def default_problem(component: Component) -> Problem:
    problem: Problem = component.function(**resolve(component.parameters, {}, "problem", Path()))
    return problem


class Evaluator:
    def __init__(self, problem: Problem, seed: int, cancelled: Callable[[], bool] = never) -> None:
        self.problem, self.cancelled = problem, cancelled
        self._rows = max(1, min(_CHUNK_ROWS, _CHUNK_WORDS // problem.encoding.words))
        self.run = bare_run(problem, self._rows, seed)
        self._seconds = 0.0

    @property
    def affordable(self) -> int:
        """How many more evaluations fit the budget, at the pace so far."""
        pace = (self._seconds + 1e-9) / max(1, self.run.evaluations)
        return max(0, int((BUDGET_SECONDS - self._seconds) / pace))

    def scores(self, genes: IntMatrix) -> Floats:
        """A score for each stored row as it is, without any local search.

        Of several objectives it takes the first.
        """
        return self.problem.sign * fitness_in(self._values(genes))

    def objectives(self, genes: IntMatrix) -> FloatMatrix:
        """The same for a problem with several objectives. They are not signed."""
        return self._values(genes)[:, : self.problem.objective_count]

    def _values(self, genes: IntMatrix) -> Floats:
        run, values = self.run, self.problem.blank_values(len(genes))
        for start in range(0, len(genes), self._rows):
            if self.cancelled():
                raise Cancelled
            chunk = slice(start, start + self._rows)
            count = len(genes[chunk])
            run.brood.load(genes[chunk], np.ones(count, np.int64), np.full(count, np.nan))
            began = time.perf_counter()
            with watching(run, self.problem.fitness, math.inf, self.cancelled):
                call(run.fitness, run, run.brood)
            self._seconds += time.perf_counter() - began
            self._raise_fault()
            values[chunk] = self.problem.values_in(run.brood)
        return values

    def is_feasible(self, words: Ints) -> bool:
        """A user's constraints are worked out along with the fitness, so this may evaluate."""
        run = self.run
        if self.problem.constraints:
            self.scores(words[np.newaxis])
            return not Rows.of(run.brood).violation[0] > 0
        run.nursery.genes[0] = words
        return call(run.violation, run, run.nursery, 0) <= 0

    def scored(self, sample: Sample) -> Sample:
        """A sample that already has its scores keeps them."""
        if sample.encoding != self.problem.encoding:
            raise InputError("The parents are of another encoding than the problem.")
        if self.problem.objectives:
            values = self.objectives(sample.known.genes)
            sample = sample.scored(keys_among(-self.problem.sign * values), {OBJECTIVES: values})
        elif np.isnan(sample.known.score).any():
            sample = sample.scored(self.scores(sample.known.genes))
        return replace(sample, goal=self.problem.goal, problem_data=self.problem.data)

    def _raise_fault(self) -> None:
        run, problem = self.run, self.problem
        fault, error, run.fault, run.error = run.fault, run.error, 0, None
        if fault == Fault.BAD_FITNESS:
            raise problem.unusable(problem.sign * run.suspect.score[0], run.suspect.genes[0])
        if fault:
            raise error or Cancelled
