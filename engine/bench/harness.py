"""One operator, installed in a run of its own and applied through the engine's real stage."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.bench import watchdog
from engine.bench.rounds import LogField, Rounds, repeat
from engine.bench.sample import Sample
from engine.bench.subject import Subject, bare_setup
from engine.bench.watchdog import Cancelled, never
from engine.compiler.kernels import Hook
from engine.compiler.native import compiled
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.population import Population
from engine.core.problem import Problem
from engine.core.random import Rng
from engine.core.trace import Stage, Table
from engine.simulation.assembly import build_run
from engine.simulation.simulation import Recording
from engine.simulation.state import Checkpoint, Rows
from engine.support.errors import InputError, RunError

_BATCH_GENES = 1 << 20
_BATCH_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class Outcome:
    """Every row that came out of some rounds: children, picks, survivors or rescaled rows."""

    rows: Rows
    log: IntMatrix

    def __getitem__(self, column: LogField) -> Ints:
        return self.log[:, column]

    @property
    def genes(self) -> IntMatrix:
        return self.rows.genes

    @property
    def copies(self) -> Ints:
        return self.rows.copies

    @property
    def score(self) -> Floats:
        return self.rows.score


class _Unevaluated(Problem):
    """No operator calls the fitness function, so a rig has none."""

    def evaluation_hook(self, *_: object) -> Hook:
        return Hook()


class Harness:
    """A round applies the stage once to the whole sample. Rounds depend on the seed alone."""

    def __init__(
        self, subject: Subject, sample: Sample, seed: int, cancelled: Callable[[], bool] = never
    ) -> None:
        self.subject, self.cancelled = subject, cancelled
        role, encoding = subject.role, sample.encoding
        if not subject.component.fits(encoding):
            raise InputError(f"{role} '{subject.name}' does not work on {encoding.name}.")
        if role == "replacement" and not len(sample.children):
            raise InputError("Replacement needs at least one child.")
        self.merging = sample.kind == "multiset" or role == "rescaling"
        individuals, born = int(sample.parents.copies.sum()), int(sample.children.copies.sum())
        size = len(sample.parents) if self.merging else individuals
        pooled = individuals + (individuals % 2 if role in ("selection", "crossover") else 0)
        offspring = {"replacement": born, "rescaling": 1, "extinction": 1}.get(role, pooled)
        self.trials_per_round = {
            "selection": pooled,
            "crossover": pooled // 2,
            "mutation": pooled,
            "extinction": 1,
        }.get(role, size)
        population = {
            "kind": "multiset" if self.merging else "simple",
            "size": size,
            "offspring": offspring,
            "radius": sample.radius if self.merging else 0.0,
        }
        problem = _Unevaluated(encoding=encoding, fitness=never, goal=sample.goal)
        self.setup = bare_setup(problem, subject, seed, population)
        self.run = run = build_run(self.setup)
        run.strike = Hook()
        run.children_per_pair = 2  # a trial is a whole mating
        for table in (run.population, run.survivors, run.offspring, run.clones):
            table.reserve(2 * (individuals + born + offspring))
        self._round_rows = max(len(run.pool), len(run.survivors.copies))
        self._most_rounds = max(1, _BATCH_GENES // (self._round_rows * (encoding.length + 8)))
        self._rounds = rounds = Rounds()
        rounds.stage, rounds.seeds = Stage[role.upper()], Rng(seed)
        rounds.parents, rounds.children, rounds.known = (
            Population(size + offspring, encoding.words, merging, Table.UNTRACED)
            for merging in (False, False, True)
        )
        self._reserve(1)
        if role == "crossover":
            run.trace.reserve(16 * pooled, 0)
            run.trace.on = True
        self._repeat = compiled(repeat)
        self.load(sample)

    def load(self, sample: Sample) -> None:
        """Change to a sample that has as many individuals, and no more rows than the size."""
        self.sample, run, rounds = sample, self.run, self._rounds
        self.population = held = sample.parents if self.merging else sample.parents.regrouped(False)
        for table, rows in (
            (run.population, held),
            (rounds.parents, held),
            (rounds.children, sample.children),
            (rounds.known, sample.known),
        ):
            table.load(rows.genes, rows.copies, rows.score)
        if self.subject.role in ("crossover", "mutation"):
            self._deal_pool()

    def _deal_pool(self) -> None:
        """First copies first, then second copies, so that neighbours in the pool differ."""
        copies = self.sample.parents.copies
        row = np.repeat(np.arange(len(copies)), copies)
        clone = np.arange(len(row)) - (np.cumsum(copies) - copies)[row] + 1
        # An odd pool lacks a mate, and the first individual of the round takes a second turn.
        order = np.resize(np.argsort(clone, kind="stable"), self.run.offspring_size)
        if len(order) > len(row) > 1 and row[order[-1]] == row[order[-2]]:
            order[-1] = order[1]
        self.run.pool[: len(order)] = row[order] if self.merging else order
        self.run.pool_size = len(order)
        self._rounds.clone_numbers = clone[order]

    def _reserve(self, count: int) -> None:
        rows, words = count * self._round_rows, self.setup.problem.encoding.words
        self._rounds.output = Population(rows, words, False, Table.UNTRACED)
        self._rounds.log = np.empty((rows, len(LogField)), np.int64)
        self._room = count

    def apply(self, count: int) -> Outcome:
        """That many rounds. Raises what the operator's stage reports."""
        if self.cancelled():
            raise Cancelled
        if count > self._room:
            self._reserve(count)
        run, rounds = self.run, self._rounds
        start = rounds.seeds.state, rounds.done, rounds.trials
        while True:
            patience = watchdog.PATIENCE_SECONDS
            with watchdog.watching(run, self.subject.function, patience, self.cancelled):
                self._repeat(run, rounds, count)
            if run.fault:
                error, run.fault, run.error = run.error, 0, None
                raise error or RunError(f"{self.subject.role} '{self.subject.name}' failed.")
            if run.trace.count <= len(run.trace.notes):
                break
            run.trace.reserve(2 * run.trace.count, len(run.trace.genotypes))
            rounds.seeds.state, rounds.done, rounds.trials = start
        return Outcome(Rows.of(rounds.output), rounds.log[: rounds.output.support].copy())

    def batches(self, count: int) -> Iterator[Outcome]:
        """That many rounds, in batches that are small enough to stop between."""
        batch = 1
        while count > 0:
            began = time.perf_counter()
            yield self.apply(batch := min(batch, count))
            count -= batch
            fitting = int(batch * _BATCH_SECONDS / (time.perf_counter() - began + 1e-9))
            batch = max(1, min(16 * batch, fitting, self._most_rounds))

    def copies_out(self, outcome: Outcome) -> Floats:
        """How many individuals of each of the sample's known genotypes came out."""
        copies = None if self.subject.role == "selection" else outcome.copies
        totals = np.bincount(outcome[LogField.ORIGIN], copies, len(self.sample.known))
        return totals.astype(float)

    @property
    def rounds_done(self) -> int:
        return self._rounds.done

    def record(self, problem: Problem) -> Recording:
        """One round with all its notes, as a generation that has only this stage."""
        run, trace = self.run, self.run.trace
        before = Checkpoint.of(run, 0.0)
        trace.reserve(24 * self._round_rows, 12 * self._round_rows)
        trace.on = True
        self.apply(1)
        setup = bare_setup(problem, self.subject, self.setup.seed, self.setup["population"])
        kept = trace.notes[: trace.count].copy(), trace.scores[: trace.count].copy()
        seen = trace.genotypes[: trace.genotype_count].copy()
        return Recording(setup, before, Checkpoint.of(run, 0.0), *kept, seen)
