"""A run that can be stepped, looked at, copied and traced."""

import math
import operator
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.compiler.kernels import NO_HOOK, call
from engine.compiler.native import compiled, hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix
from engine.core.run import Fault, Run
from engine.core.trace import NO_DETAILS, Details
from engine.plugins.invocation import Invocation, capturing
from engine.plugins.placeholders import absence_in
from engine.plugins.told import ToldProblem
from engine.setups.setup import Setup
from engine.simulation import loop
from engine.simulation.assembly import build_loop, build_run
from engine.simulation.beginning import (
    ResumingSetup,
    evaluated_part,
    note_unstarted,
    origin,
    regrouped,
)
from engine.simulation.choosing import ChosenGeneration, PassedOver, notes_on
from engine.simulation.decoded import DecodedSnapshot, Front
from engine.simulation.faults import error_of, raise_fault
from engine.simulation.front import statistics_of
from engine.simulation.history import Columns, History, aligned, as_columns
from engine.simulation.island_layout import part_of
from engine.simulation.islands.archipelago import Archipelago
from engine.simulation.optima import install_optima, spread_of
from engine.simulation.own_statistics import columns_of
from engine.simulation.snapshot import Snapshot, finite
from engine.simulation.state import Checkpoint, Findings, Rows
from engine.simulation.statistics import COLUMNS
from engine.simulation.undeclared_noise import has_undeclared_noise, noticing_noise
from engine.stages.extinguishing import strike
from engine.support.errors import InputError, RunError
from engine.support.limits import MAX_COUNT, MAX_INDIVIDUALS, MAX_NOTES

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
    calls: tuple[Invocation, ...] = ()
    """The calls of plug-ins that it made, in order."""
    details: Details = NO_DETAILS
    passed_over: PassedOver = field(default_factory=dict)
    """The setup's choices that it could not use."""
    island: int | None = None
    """The island that it follows. `before` and `after` then hold only that island's rows."""
    start: Checkpoint | None = None
    """With islands, the whole state that it began from."""

    def again(self, detailed_from: int) -> "Recording":
        """The same generation, with the inner steps from that note on."""
        simulation = Simulation(self.setup, self.start or self.before)
        return simulation.trace(detailed_from, self.island or 1)


class Simulation:
    """It starts at generation 0, at `start`, or where a saved run ended. Timing decides nothing."""

    def __init__(self, setup: Setup, start: Checkpoint | None = None) -> None:
        self.setup, self.log = setup.afresh(), History()
        self.columns = columns_of(setup)
        """The names of the statistics that it measures."""
        if start is None and isinstance(setup, ResumingSetup):
            start, earlier = setup.start()
            self.log.extend(earlier.table.T, earlier.columns)
        self.seconds = start.seconds if start else 0.0
        """Time spent evolving."""
        self.unfinished: Findings | None = None
        """What had been found when the evaluations ran out, in a generation that was undone."""
        self._is_partial = self._is_tracing = False
        self._passed_over: dict[int, PassedOver] = {}
        self._chunk, self._record = 1, -math.inf
        rows = setup.islands * setup["population.size"]
        self._is_small = rows * setup.problem.encoding.length < 100_000
        # A failed generation is undone by replay from here. Copying takes 1% of the time at most.
        self._fallback: Checkpoint | None = None
        self._fallback_due = 0.0
        self._evolve = compiled(loop.evolve)
        self.loop = build_loop(setup)
        if start and start.has_begun:
            state = regrouped(setup, start)
            self.core, self._archipelago = _built(setup, state)
            self.restore(state)
            self._begin()
        else:
            state = origin(setup, start.cache if start else None)
            self.core, self._archipelago = _built(setup, state)
            self._populate(state, self.loop.max_evaluations)

    @property
    def generation(self) -> int:
        return self.core.generation

    @property
    def evaluations(self) -> int:
        return (self.unfinished or self.core).evaluations

    @property
    def best(self) -> Any:
        """The best feasible genes so far, in the form that a fitness function takes, or None."""
        found = self.unfinished or Findings.of(self.core)
        decode = self.setup.problem.encoding.decode
        return decode(found.champion.genes[0]) if len(found.champion) else None

    @property
    def best_fitness(self) -> float | None:
        return finite(self.core.sign * (self.unfinished or self.core).best_score)

    @property
    def population(self) -> Any:
        """The genes of each row, in the form that a fitness function takes."""
        rows = self.core.population
        return self.setup.problem.encoding.decode_rows(rows.genes[: rows.support])

    @property
    def front(self) -> Front:
        """With several objectives, the best trade-offs so far."""
        return DecodedSnapshot(self.snapshot()).front

    def __repr__(self) -> str:
        found = self.snapshot().front_text if self.setup.problem.objectives else ""
        return (
            f"<Simulation of {self.setup['problem.name']}: generation {self.generation:,}, "
            f"{self.evaluations:,} evaluations, {found or f'best fitness {self.best_fitness}'}>"
        )

    @property
    def stop_reason(self) -> str | None:
        """The stop rule that is met now, if any."""
        run = self.core
        now = run.evaluations, run.assured_score
        if found := self.unfinished:
            run.evaluations, run.assured_score = found.evaluations, found.assured_score(run.noisy)
        rule = loop.Stop(compiled(loop.stop_rule, brief=True)(run, self.loop))
        run.evaluations, run.assured_score = now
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
        table, columns = self.log.before(self.generation), self.log.columns
        now = aligned(self._measure()[:, np.newaxis], self.columns, columns)
        return as_columns(np.hstack((table, now)), columns)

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
        It also goes back if the evaluations run out, but `unfinished` keeps what they found.
        """
        if heed_stop and self.stop_reason:
            return 0
        self._prepare(self.loop.max_evaluations if heed_stop else MAX_COUNT)
        if self._is_partial:
            return 0
        run, start, began = self.core, self.generation, time.perf_counter()
        is_careful = run.evaluations > self.loop.careful_from
        if self._fallback is None or is_careful or self.seconds >= self._fallback_due:
            self._fallback = self.checkpoint()
            self._fallback_due = self.seconds + 100 * (time.perf_counter() - began)
        self._make_room()
        every = self.setup["record.every"]
        self.loop.record_every = min(MAX_COUNT, math.lcm(every, self.log.stride))
        self.loop.logged = self.loop.watch_hit = 0
        run.budget = self.loop.max_evaluations if heed_stop else MAX_COUNT
        self._evolve_to_choices(min(limit, self._chunk), heed_stop)
        run.budget, elapsed = MAX_COUNT, time.perf_counter() - began
        self.seconds += elapsed
        self.log.extend(self.loop.log[: self.loop.logged], self.columns)
        done = self.generation - start
        if run.fault:
            self._retreat(self._fallback)
            return done - 1
        if done and self._archipelago:
            self._archipelago.note_pace(elapsed / done)
        if done:
            self._chunk = max(1, min(16 * self._chunk, int(done * CHUNK_SECONDS / elapsed)))
        return done

    def _evolve_to_choices(self, limit: int, heed_stop: bool) -> None:
        """A generation that has choices is made in a call of its own, so no other pays for them."""
        run = self.core
        chosen_at = self.setup.choices.next_after(run.generation)
        free = chosen_at - run.generation - 1
        if self._archipelago:
            self._archipelago.choose_threads(is_traced=self._is_tracing or not free)
        if free or limit < 1:
            self._evolve(run, self.loop, min(limit, free), heed_stop)
            return
        first = self._run_of(1)  # With islands, choices decide the draws of the first.
        chosen = ChosenGeneration(self.setup, first)
        with chosen.making():
            self._evolve(run, self.loop, 1, heed_stop)
        run.fault = run.fault or first.fault
        if run.fault:
            self.loop.logged = 0
        else:
            self._passed_over[chosen_at] = chosen.passed_over

    def _run_of(self, island: int) -> Run:
        if self._archipelago:
            return self._archipelago.run_of(island)
        if island != 1:
            raise InputError(f"The run has no islands, so there is no island {island:,}.")
        return self.core

    def _prepare(self, budget: int) -> None:
        """Take up what a smaller budget left unfinished, and work out where this one may end."""
        run = self.core
        if self._is_partial:
            self._populate(origin(self.setup, run.cache, self.seconds), budget)
        else:
            self.unfinished = None
        # The generation in which the budget ends is undone, which is quick only from a checkpoint.
        usual = max(run.most_children + run.size, 2 * run.evaluations // (run.generation + 1))
        self.loop.careful_from = budget - usual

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
        state = Checkpoint.of(self.core, self.seconds)
        if self.unfinished or self._is_partial:
            return replace(state, unfinished=self.unfinished, is_partial=self._is_partial)
        return state

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a state that this simulation has been in."""
        checkpoint.load_into(self.core)
        if self._archipelago:
            self._archipelago.take_state()
        cache = self.core.cache
        self.loop.forgotten = self.core.evaluations - (cache.count if cache else 0)
        self.seconds, self._is_partial = checkpoint.seconds, checkpoint.is_partial
        found = checkpoint.unfinished  # with a larger budget, that generation will be finished
        self.unfinished = (
            found if found and found.evaluations >= self.loop.max_evaluations else None
        )
        self._fallback = None
        self.core.improvement_count, self._record = 0, -math.inf

    def restart(self, seed: int) -> None:
        """Begin again with another seed. A new `Simulation` would double a short run's time."""
        self.setup, self.log = replace(self.setup, seed=seed), History()
        self._passed_over = {}
        self._populate(origin(self.setup), self.loop.max_evaluations)

    def snapshot(self) -> Snapshot:
        state = self.checkpoint()
        feasible = np.ones(len(state.population), bool)
        if self.core.violation.code:
            compiled(loop.flag_feasible, self._is_small)(self.core)
            feasible = self.core.shortlist[: len(feasible)] != 0
        run = self.core
        can_tell = not run.noisy and run.assured_score <= run.ceiling
        optimal = feasible & (state.population.score >= run.optimal_score) & can_tell
        statistics = dict(zip(self.columns, self._measure().tolist(), strict=True))
        if absence_in(self.setup.components.values()):  # their code is not there to measure them
            statistics |= self.log.own_values(self.generation)
        ones = None if run.ones is None else run.ones.copy()
        notes = notes_on(self._passed_over, self.generation)
        diversities = self._archipelago.diversities() if self._archipelago else ()
        return Snapshot(
            self.setup, state, statistics, feasible, optimal, self.stop_reason, ones, notes,
            diversities,
        )  # fmt: skip

    def trace(self, detailed_from: int = 0, island: int = 1) -> Recording:
        """Run one generation and record it, with the inner steps from that note on.

        Every island advances, and the recording follows one of them.
        """
        trace = self._run_of(island).trace
        self._prepare(MAX_COUNT)
        before = self.checkpoint()
        rows = len(before.population) + self.core.most_children
        notes, genotypes = min(24 * rows, MAX_NOTES), 6 * rows
        while True:
            trace.reserve(notes, genotypes)
            trace.keep_details(detailed_from)
            trace.on = self._is_tracing = True
            try:
                with capturing() as calls:
                    if not self.advance(1, heed_stop=False):
                        raise RunError("The generation was interrupted.")
            finally:
                trace.on = self._is_tracing = False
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
        details = trace.take_details()
        trace.reserve(0, 0)
        after, passed_over = self.checkpoint(), self._passed_over.get(self.generation, {})
        made = Recording(self.setup, before, after, *kept, seen, (*calls,), details, passed_over)
        return _on_island(made, island) if self._archipelago else made

    def extinguish(self, island: int | None = None) -> None:
        """Strike now, with the shares that the setup's extinction has, or else the default ones.

        It strikes every island, unless one is named.
        """
        self._run_of(1 if island is None else island)
        before = self.checkpoint()
        self._fallback = None
        for run in self._archipelago.runs if self._archipelago else [self.core]:
            install_optima(run, self.setup)
        if self._archipelago:
            self._archipelago.strike(island)
        else:
            self.core.severity = 1.0
            call(hook_of(strike), self.core)
        try:
            raise_fault(self.core, self.setup.problem)
        finally:
            if self.core.fault:
                self.restore(before)

    def _retreat(self, fallback: Checkpoint) -> None:
        """Go back to the generation before the one that failed, and raise its error."""
        run, error, failed = self.core, error_of(self.core, self.setup.problem), self.generation
        found = Findings.of(run) if run.fault == Fault.BUDGET else None
        improvements = run.improvements[: run.improvement_count].copy()
        seconds, record = self.seconds, self._record
        interrupted, run.interrupted = run.interrupted, False
        watch, run.watch = run.watch, NO_HOOK
        self.restore(fallback)
        try:
            self.step(failed - 1 - self.generation, heed_stop=False)
        finally:
            run.interrupted, run.watch = interrupted, watch
        if found:
            self.unfinished, self.seconds, self._record = found, seconds, record
            run.improvement_count = len(improvements)
            run.improvements[: len(improvements)] = improvements
        if error:
            raise error

    def _populate(self, start: Checkpoint, budget: int) -> None:
        """Fill the first population, as far as the budget of evaluations goes."""
        self.restore(start)
        run = self.core
        run.budget = budget
        try:
            with noticing_noise(self.setup.problem, run):
                call(run.populate, run)
            if not run.fault:
                call(run.retest, run)
            run.budget = MAX_COUNT
            if run.fault == Fault.BUDGET:
                improvements = run.improvement_count
                self.restore(evaluated_part(self.checkpoint()))
                run.improvement_count = improvements
                if self.setup.problem.objectives:
                    call(run.retest, run)
            if not run.fault:
                run.spread = spread_of(Rows.of(run.population))
                call(run.compute_statistics, run)
            raise_fault(self.core, self.setup.problem)
        except BaseException as error:
            if run.cache:
                note_unstarted(error, self.setup, replace(start, cache=run.cache.copy()))
            raise
        if has_undeclared_noise(self.setup.problem):
            self.loop, run.optimal_score = build_loop(self.setup), math.inf
        self.log.restart(self._measure(), self.columns)

    def _begin(self) -> None:
        """Score any row that an edit has left without a score, and take the first statistics."""
        run = self.core
        if self._archipelago and not self._is_partial:
            self._archipelago.complete()
        elif np.isnan(run.population.score[: run.population.support]).any():
            call(run.fitness, run, run.population)
        is_told = isinstance(self.setup.problem, ToldProblem)  # It has no function to ask again.
        if run.best_score == -math.inf and not (run.fault or self._is_partial or is_told):
            call(run.retest, run)
        raise_fault(self.core, self.setup.problem)
        self.log.extend(self._measure(whole=True)[np.newaxis], self.columns)

    def _measure(self, whole: bool = False) -> Floats:
        """The statistics now. Unless `whole`, they count an unfinished generation's findings."""
        self.loop.logged = 0
        compiled(loop.record, self._is_small)(self.core, self.loop)
        values: Floats = self.loop.log[0].copy()
        # A user's statistic that fails is missing here. It stops the generation that records it.
        error, self.core.fault, self.core.error = self.core.error, Fault.NONE, None
        if isinstance(error, KeyboardInterrupt):
            raise error
        if (found := self.unfinished) and not whole:
            values[COLUMNS.index("evaluations")] = found.evaluations
            if len(found.champion):
                values[COLUMNS.index("best_ever")] = self.core.sign * found.best_score + 0.0
            if found.front:
                corner = self.core.fronts.reference_point
                now = statistics_of(self.setup.problem, found.front.objectives, corner)
                values[:] = [now.get(*each) for each in zip(self.columns, values, strict=True)]
        return values

    def _make_room(self) -> None:
        individuals = self.core.population.individuals
        if individuals > MAX_INDIVIDUALS:
            raise RunError(
                f"The copies add up to {individuals:,} individuals, and the limit is "
                f"{MAX_INDIVIDUALS:,}. Use a rescaling factor above 1."
            )
        self.core.has_crowded_island = False
        for run in self._archipelago.runs if self._archipelago else [self.core]:
            if loop.is_crowded(run):
                room = 3 * (run.population.individuals + run.most_children + 4)
                run.population.reserve(room)
                run.survivors.reserve(room)


def _on_island(whole: Recording, island: int) -> Recording:
    """One island's part of a recording. A plug-in's call with no notes was on another island."""
    count = whole.setup.islands
    before, after = (part_of(state, island, count) for state in (whole.before, whole.after))
    calls = tuple(each for each in whole.calls if each.notes)
    return replace(
        whole, before=before, after=after, calls=calls, island=island, start=whole.before
    )


def _built(setup: Setup, state: Checkpoint) -> tuple[Run, Archipelago | None]:
    try:
        if setup.islands == 1:
            return build_run(setup, len(state.population), len(state.archive)), None
        archipelago = Archipelago(setup, state)
        return archipelago.whole, archipelago
    except MemoryError:
        raise InputError(
            f"population.size: there is not enough memory for {setup['population.size']:,} "
            f"rows of {setup.problem.encoding.length:,} genes. Use a smaller population or a "
            "shorter genome.",
            "population.size",
        ) from None
