"""A run that can be stepped, looked at, copied and traced."""

import math
import operator
import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.encodings.bits import Bits
from engine.core.errors import InputError, RunError
from engine.core.kernels import NO_HOOK, call
from engine.core.limits import MAX_COUNT, MAX_INDIVIDUALS, MAX_NOTES
from engine.core.native import compiled, hook_of
from engine.core.random import Rng
from engine.core.run import Fault, Run
from engine.core.structs import FloatMatrix, Floats, IntMatrix
from engine.operators.stages.extinguishing import strike
from engine.operators.stages.newcomers import MAX_REJECTIONS
from engine.plugins.errors import PluginError
from engine.plugins.fitness import noticing_noise
from engine.simulation import loop
from engine.simulation.assembly import MEMORY_SLOTS, build_loop, build_run
from engine.simulation.branches import attach_unstarted
from engine.simulation.history import Columns, History, as_columns
from engine.simulation.rechecking import resumed
from engine.simulation.setup import Setup
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import COUNTERS, Checkpoint, Rows
from engine.simulation.statistics import COLUMNS

CHUNK_SECONDS = 0.012  # two runs side by side still fit between two frames of the window


@dataclass(frozen=True, eq=False)
class Recording:
    """A traced generation: the notes that lead from one state to the next."""

    setup: Setup
    before: Checkpoint
    after: Checkpoint
    notes: IntMatrix
    scores: Floats
    genotypes: IntMatrix


class Simulation:
    """Starts at 0, at `start` or where a saved run ended. Nothing in it depends on timing."""

    def __init__(self, setup: Setup, start: Checkpoint | None = None) -> None:
        self.setup, past = setup.afresh(), None if start else setup.past
        if past:
            start = resumed(past, self.setup, past.last_state).state
        self.seconds = start.seconds if start else 0.0
        """Time spent evolving."""
        self.log = History()
        if past:
            self.log.extend(past.branch.joined_history().T)
        self._chunk, self._record = 1, -math.inf
        self._is_small = setup["population.size"] * setup.problem.encoding.length < 100_000
        # A failed generation is undone by replay from here. Copying takes 1% of the time at most.
        self._fallback: Checkpoint | None = None
        self._fallback_due = 0.0
        self._evolve = compiled(loop.evolve)
        self.loop = build_loop(setup)
        afresh = start is None or not start.has_begun
        if start is None or afresh:
            start = replace(self._origin(), known=start.known if start else None)
        state = self._regrouped(start)
        self.core = _built(setup, len(state.population), len(state.archive))
        state.load_into(self.core)
        try:
            self._begin(afresh)
        except BaseException as error:
            if afresh and self.core.known and not isinstance(error, InputError):
                paid = replace(state, known=self.core.known.copy())
                past = attach_unstarted(error, self.setup, paid)
                if isinstance(error, PluginError):
                    error.unstarted = past.setup
            raise

    @property
    def generation(self) -> int:
        return self.core.generation

    @property
    def stop_reason(self) -> str | None:
        """The stop rule that is met now, if any."""
        rule = loop.Stop(compiled(loop.stop_rule, brief=True)(self.core, self.loop))
        seconds = self.setup.tables["stop"]["seconds"]
        if not rule and seconds is not None and self.seconds >= seconds:
            rule = loop.Stop.SECONDS
        return rule.name.lower() if rule else None

    @property
    def watch_hit(self) -> int:
        """What the run's `watch` hook answered after the last generation. Above 0, it paused."""
        return self.loop.watch_hit

    @property
    def summary(self) -> dict[str, Any]:
        return self.snapshot().summary

    @property
    def history(self) -> Columns:
        """The recorded generations and the present one, by column name."""
        table = self.log.before(self.generation)
        return as_columns(np.column_stack((table, self._measure())))

    def step(self, generations: int = 1, heed_stop: bool = True) -> int:
        """Run that many generations, or until a stop rule is met. Returns how many ran."""
        start = self.generation
        while (left := start + operator.index(generations) - self.generation) > 0:
            if not self.advance(left, heed_stop) or self.watch_hit:
                break
        return self.generation - start

    def advance(self, limit: int = MAX_COUNT, heed_stop: bool = True) -> int:
        """One call of the compiled loop, of about `CHUNK_SECONDS` and at most `limit` generations.

        Returns how many ran. If one fails, the run goes back to the one before and this raises.
        """
        if heed_stop and self.stop_reason:
            return 0
        start, began = self.generation, time.perf_counter()
        if self._fallback is None or self.seconds >= self._fallback_due:
            self._fallback = self.checkpoint()
            self._fallback_due = self.seconds + 100 * (time.perf_counter() - began)
        self._make_room()
        every = self.setup["record.every"]
        self.loop.record_every = min(MAX_COUNT, math.lcm(every, self.log.stride))
        self.loop.logged = self.loop.watch_hit = 0
        self._evolve(self.core, self.loop, min(limit, self._chunk), heed_stop)
        elapsed = time.perf_counter() - began
        self.seconds += elapsed
        self.log.extend(self.loop.log[: self.loop.logged])
        done = self.generation - start
        if self.core.fault:
            self._retreat(self._fallback)
            return done - 1
        if done:
            self._chunk = max(1, min(16 * self._chunk, int(done * CHUNK_SECONDS / elapsed)))
        return done

    def take_improvements(self) -> FloatMatrix:
        """A row of evaluations so far and score for each new best since the last call.

        To get them all, call this after every `advance`.
        """
        run = self.core
        found, run.improvement_count = run.improvements[: run.improvement_count].copy(), 0
        # With noise the bound on the best score may also fall, and only its records count.
        records = np.maximum.accumulate(np.append(self._record, found[:, 1]))
        self._record = records[-1]
        return found[found[:, 1] > records[:-1]]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.of(self.core, self.seconds)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a state that this simulation has been in."""
        checkpoint.load_into(self.core)
        self.seconds = checkpoint.seconds
        self._fallback = None
        self.core.improvement_count, self._record = 0, -math.inf

    def restart(self, seed: int) -> None:
        """Begin again with another seed. For a short run, building a new one is half the work."""
        self.setup, self.log = replace(self.setup, seed=seed), History()
        self.restore(self._regrouped(self._origin()))
        self._begin(afresh=True)

    def snapshot(self) -> Snapshot:
        state = self.checkpoint()
        feasible = np.ones(len(state.population), bool)
        if self.core.violation.code:
            compiled(loop.flag_feasible, self._is_small)(self.core)
            feasible = self.core.shortlist[: len(feasible)] != 0
        run = self.core
        can_tell = not run.noisy and run.assured_score <= run.ceiling
        optimal = feasible & (state.population.score >= run.optimal_score) & can_tell
        statistics = dict(zip(COLUMNS, self._measure().tolist(), strict=True))
        in_bits = isinstance(self.setup.problem.encoding, Bits)
        ones = self.core.tallies[: self.core.length].copy() if in_bits else None
        return Snapshot(self.setup, state, statistics, feasible, optimal, self.stop_reason, ones)

    def trace(self) -> Recording:
        """Run one generation and record it."""
        before, trace = self.checkpoint(), self.core.trace
        rows = len(before.population) + self.core.offspring_size
        notes, genotypes = min(24 * rows, MAX_NOTES), 6 * rows
        while True:
            trace.reserve(notes, genotypes)
            trace.on = True
            try:
                if not self.advance(1, heed_stop=False):
                    raise RunError("The generation was interrupted.")
            finally:
                trace.on = False
            if trace.count <= notes and trace.genotype_count <= genotypes:
                break
            notes, genotypes = trace.count, trace.genotype_count
            self.restore(before)
            if notes > MAX_NOTES:
                trace.reserve(0, 0)
                raise InputError(
                    f"This generation has {notes:,} small steps, and {MAX_NOTES:,} can be played. "
                    "Use a smaller population or smaller tournaments."
                )
        kept = trace.notes[: trace.count], trace.scores[: trace.count]
        seen = trace.genotypes[: trace.genotype_count]
        trace.reserve(0, 0)
        return Recording(self.setup, before, self.checkpoint(), *kept, seen)

    def extinguish(self) -> None:
        """Strike now, with the shares that the setup's extinction has, or else the default ones."""
        before = self.checkpoint()
        self._fallback = None
        self.core.severity = 1.0
        call(hook_of(strike), self.core)
        try:
            self._raise_fault()
        finally:
            if self.core.fault:
                self.restore(before)

    def _retreat(self, fallback: Checkpoint) -> None:
        """Go back to the generation before the one that failed, and raise its error."""
        error, failed = self._fault_error(), self.generation
        interrupted, self.core.interrupted = self.core.interrupted, False
        watch, self.core.watch = self.core.watch, NO_HOOK
        self.restore(fallback)
        try:
            self.step(failed - 1 - self.generation, heed_stop=False)
        finally:
            self.core.interrupted, self.core.watch = interrupted, watch
        if error:
            raise error

    def _origin(self) -> Checkpoint:
        """The state before generation 0: only the genotypes that the setup gives, unevaluated."""
        setup, encoding = self.setup, self.setup.problem.encoding
        given = [encoding.parse(genotype) for genotype in setup["population.first"] or ()]
        first = given or setup.problem.seeds[: setup["population.size"]]
        genes = np.array(first, np.int64).reshape(len(first), encoding.words)
        rows, nobody = (
            Rows(part, np.ones(len(part), np.int64), np.full(len(part), np.nan))
            for part in (genes, genes[:0])
        )
        counters, memory = dict.fromkeys(COUNTERS, 0), (0.0,) * MEMORY_SLOTS
        return Checkpoint(counters, Rng(setup.seed).state, memory, rows, nobody, nobody)

    def _regrouped(self, state: Checkpoint) -> Checkpoint:
        """With the setup's kind of population, which an edit may have changed."""
        if not len(state.population):
            return state
        merging = self.setup["population.kind"] == "multiset"
        return replace(state, population=state.population.regrouped(merging))

    def _begin(self, afresh: bool) -> None:
        """Fill a first population, score any row that lacks it, and take the first statistics."""
        population = self.core.population
        if afresh:
            with noticing_noise(self.setup.problem):
                call(self.core.populate, self.core)
        elif np.isnan(population.score[: population.support]).any():
            call(self.core.evaluate, self.core, population)
        if self.core.best_score == -math.inf and not self.core.fault:
            call(self.core.retest, self.core)
        self._raise_fault()
        self.log.extend(self._measure()[np.newaxis])

    def _measure(self) -> Floats:
        self.loop.logged = 0
        compiled(loop.record, self._is_small)(self.core, self.loop)
        values: Floats = self.loop.log[0].copy()
        return values

    def _make_room(self) -> None:
        individuals = self.core.population.individuals
        if individuals > MAX_INDIVIDUALS:
            raise RunError(
                f"The copies add up to {individuals:,} individuals, and the limit is "
                f"{MAX_INDIVIDUALS:,}. Use a rescaling factor above 1."
            )
        if loop.is_crowded(self.core):
            room = 3 * (individuals + self.core.offspring_size + 4)
            self.core.population.reserve(room)
            self.core.survivors.reserve(room)

    def _raise_fault(self) -> None:
        if self.core.fault:
            raise self._fault_error() or RunError("The run was interrupted.")

    def _fault_error(self) -> BaseException | None:
        run, problem = self.core, self.setup.problem
        if run.fault == Fault.BAD_FITNESS:
            return problem.unusable(problem.sign * run.suspect.score[0], run.suspect.genes[0])
        if run.fault == Fault.NOTHING_FEASIBLE:
            return InputError(
                f"problem.constraint: none of {MAX_REJECTIONS:,} random genotypes is feasible, "
                'so "reject" cannot fill a population. Use "repair".',
                "problem.constraint",
            )
        return run.error


def _built(setup: Setup, rows: int, archived: int) -> Run:
    try:
        return build_run(setup, rows, archived)
    except MemoryError:
        raise InputError(
            f"population.size: there is not enough memory for {setup['population.size']:,} "
            f"rows of {setup.problem.encoding.length:,} genes. Use a smaller population or a "
            "shorter genome.",
            "population.size",
        ) from None
