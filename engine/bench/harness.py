"""One operator, installed in a run of its own and applied through the engine's real stage."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from engine.bench import watchdog
from engine.bench.bench_role import BenchRole
from engine.bench.rounds import LogField, Outcome, Rounds, repeat
from engine.bench.sample import Sample
from engine.bench.subject import Subject, bare_setup, calls_other_roles
from engine.bench.watchdog import Cancelled, never
from engine.compiler.kernels import Hook, call
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats
from engine.core.objectives import objectives_of
from engine.core.population import OBJECTIVES, Population
from engine.core.problem import Problem
from engine.core.random import Rng
from engine.core.trace import NO_TRACE, Table
from engine.plugins.invocation import capturing
from engine.simulation.assembly import build_run
from engine.simulation.simulation import Recording
from engine.simulation.state import Checkpoint, Rows
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError, RunError

_BATCH_GENES = 1 << 20
_BATCH_SECONDS = 0.05


class _Unevaluated(Problem):
    """No operator calls the fitness function, so a harness has none."""

    def evaluation_hook(self, *_: object) -> Hook:
        return Hook()


class Harness:
    """A round applies the stage once to the whole sample. Rounds depend on the seed alone."""

    def __init__(
        self,
        role: BenchRole,
        subject: Subject,
        sample: Sample,
        seed: int,
        cancelled: Callable[[], bool] = never,
    ) -> None:
        self.role, self.subject, self.cancelled = role, subject, cancelled
        self.patience = watchdog.PATIENCE_SECONDS
        """How many seconds one call may take."""
        encoding = sample.encoding
        if not subject.component.fits(encoding):
            kinds = " or ".join(kind.name for kind in subject.component.encodings)
            raise InputError(
                f"The {subject.role} '{subject.name}' for {kinds} does not work on {encoding.name}."
            )
        if calls_other_roles(subject.component):
            raise InputError(
                f"The {subject.role} '{subject.name}' calls other operators. Put each of "
                "those on the bench in its own role."
            )
        if role.takes_children and not len(sample.children):
            raise InputError(f"{OPERATOR_ROLES[subject.role].title} needs at least one child.")
        self.merging = sample.kind == "multiset" or role.changes_copies
        individuals, born = int(sample.parents.copies.sum()), int(sample.children.copies.sum())
        size = len(sample.parents) if self.merging else individuals
        offspring = born if role.takes_children else 1
        if role.pool_multiple:
            offspring = individuals + -individuals % role.pool_multiple
        population = {
            "kind": "multiset" if self.merging else "simple",
            "size": size,
            "offspring": offspring,
            "radius": sample.radius if self.merging else 0.0,
        }
        self._ranks_fronts = getattr(subject.component, "ranks_fronts", False)
        values = self._with_objectives(sample).known.columns.get(OBJECTIVES)
        objectives = None if values is None else objectives_of(values.shape[1], None)
        problem = _Unevaluated(
            encoding=encoding, fitness=never, goal=sample.goal, objectives=objectives
        )
        if example_data := getattr(subject.component, "example_data", None):
            problem.data = sample.problem_data or example_data(encoding)
        self.setup = bare_setup(problem, subject, seed, population)
        self.run = run = build_run(self.setup)
        self.trials_per_round = role.rows(run)[1] // max(1, role.parents)
        run.strike = Hook()
        run.children_per_pair = 2  # a trial is a whole mating
        for table in (run.population, run.survivors, run.offspring, run.clones):
            table.reserve(2 * (individuals + born + offspring))
        self._round_rows = max(len(run.pool), len(run.survivors.copies))
        self._most_rounds = max(1, _BATCH_GENES // (self._round_rows * (encoding.length + 8)))
        self._rounds = rounds = Rounds()
        rounds.stage, rounds.seeds = OPERATOR_ROLES[subject.role].stage or 0, Rng(seed)
        rounds.parents, rounds.children, rounds.known = (
            self._table(size + offspring, merging) for merging in (False, False, True)
        )
        self._reserve(1)
        if role.reads_trace:
            run.trace.reserve(16 * offspring, 0)
            run.trace.on = True
        self._repeat = hook_of(repeat, role.round, rounds)
        self.load(sample)

    def anew(self) -> "Harness":
        """A harness that makes the same rounds from the beginning."""
        return Harness(self.role, self.subject, self.sample, self.setup.seed, self.cancelled)

    def _with_objectives(self, sample: Sample) -> Sample:
        """Two objectives that both equal the fitness make a front of each fitness value."""
        if not self._ranks_fronts or OBJECTIVES in sample.known.columns:
            return sample
        fitness = sample.known.score * (1 if sample.goal == "max" else -1)
        return sample.scored(sample.known.score, {OBJECTIVES: np.column_stack((fitness, fitness))})

    def load(self, sample: Sample) -> None:
        """Change to a sample that has as many individuals, and no more rows than the size."""
        sample = self._with_objectives(sample)
        self.sample, run, rounds = sample, self.run, self._rounds
        self.population = held = sample.parents if self.merging else sample.parents.regrouped(False)
        for table, rows in (
            (run.population, held),
            (rounds.parents, held),
            (rounds.children, sample.children),
            (rounds.known, sample.known),
        ):
            rows.load_into(table)
        rounds.state = run.state.copy()
        run.layout_of_state.fill(rounds.state, sample.memory)
        if self.role.varies:
            self._deal_pool()

    def _deal_pool(self) -> None:
        """Deal every row's first copy, then every second copy, so that neighbours differ."""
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

    def _table(self, rows: int, merging: bool) -> Population:
        words, columns = self.setup.problem.encoding.words, self.run.population.layout_of_columns
        return Population(rows, words, merging, Table.UNTRACED, NO_TRACE, columns)

    def _reserve(self, count: int) -> None:
        rows = count * self._round_rows
        self._rounds.output = self._table(rows, False)
        self._rounds.log = np.empty((rows, len(LogField)), np.int64)
        self._room = count

    def apply(self, count: int) -> Outcome:
        """Make that many rounds, and raise any error that the operator's stage reports."""
        if self.cancelled():
            raise Cancelled
        if count > self._room:
            self._reserve(count)
        run, rounds = self.run, self._rounds
        rounds.wanted = count
        start = rounds.seeds.state, rounds.done, rounds.trials
        while True:
            with watchdog.watching(run, self.subject.function, self.patience, self.cancelled):
                call(self._repeat, run)
            if run.fault:
                error, run.fault, run.error = run.error, 0, None
                raise error or RunError(f"{self.subject.role} '{self.subject.name}' failed.")
            if run.trace.count <= len(run.trace.notes):
                break
            run.trace.reserve(2 * run.trace.count, len(run.trace.genotypes))
            rounds.seeds.state, rounds.done, rounds.trials = start
        rows, log = Rows.of(rounds.output), rounds.log[: rounds.output.support].copy()
        if self._ranks_fronts:  # its keys take the place of the scores that the rows came with
            rows.score[:] = self.sample.known.score[log[:, LogField.ORIGIN]]
        return Outcome(**vars(rows), log=log)

    def batches(self, count: int) -> Iterator[Outcome]:
        """Make that many rounds, in batches that are small enough to stop between."""
        batch = 1
        while count > 0:
            began = time.perf_counter()
            yield self.apply(batch := min(batch, count))
            count -= batch
            fitting = int(batch * _BATCH_SECONDS / (time.perf_counter() - began + 1e-9))
            batch = max(1, min(16 * batch, fitting, self._most_rounds))

    def copies_out(self, outcome: Outcome) -> Floats:
        """How many individuals of each of the sample's known genotypes came out."""
        totals = np.bincount(outcome[LogField.ORIGIN], outcome.copies, len(self.sample.known))
        return totals.astype(float)

    @property
    def rounds_done(self) -> int:
        return self._rounds.done

    def record(self, problem: Problem) -> Recording:
        """Record one round with all its notes, as a generation that has only this stage."""
        run, trace = self.run, self.run.trace
        before = Checkpoint.of(run, 0.0)
        trace.reserve(24 * self._round_rows, 12 * self._round_rows)
        trace.keep_details()
        trace.on = True
        with capturing() as calls:
            self.apply(1)
        if self._ranks_fronts and not problem.objectives:
            problem = self.setup.problem
        setup = bare_setup(problem, self.subject, self.setup.seed, self.setup["population"])
        kept = trace.notes[: trace.count].copy(), trace.scores[: trace.count].copy()
        seen = trace.genotypes[: trace.genotype_count].copy()
        after, details = Checkpoint.of(run, 0.0), trace.take_details()
        return Recording(setup, before, after, *kept, seen, calls=(*calls,), details=details)
