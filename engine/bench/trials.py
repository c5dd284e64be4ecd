"""Applying an operator to a sample, once or many times."""

import time
from collections.abc import Callable

from engine.bench.evaluator import Evaluator
from engine.bench.harness import Harness
from engine.bench.measurements import Measurements
from engine.bench.roles import BENCH_ROLES
from engine.bench.sample import Sample
from engine.bench.subject import Subject
from engine.bench.watchdog import never
from engine.core.problem import Problem
from engine.simulation.simulation import Recording
from engine.support.errors import InputError

TRIALS = 100_000
MAX_TRIALS = 10_000_000
_REPORT_SECONDS = 0.25


def measure(
    subject: Subject,
    problem: Problem,
    sample: Sample,
    trials: int = TRIALS,
    seed: int = 0,
    progress: Callable[[float, Measurements], None] | None = None,
    cancelled: Callable[[], bool] = never,
) -> Measurements:
    """Make at least that many trials, in whole rounds.

    A trial is one bred child, one mutation, one mating, one pick of selection, one place among the
    survivors, one rescaled row or one generation of an extinction trigger. Slow work reports the
    share that is done, and what it shows so far, to `progress`.
    """
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"The bench makes from 1 to {MAX_TRIALS:,} trials, not {trials:,}.")
    role, evaluator = BENCH_ROLES[subject.role], Evaluator(problem, seed, cancelled)
    harness = Harness(role, subject, evaluator.scored(sample), seed, cancelled)
    tally = role.tally(harness, evaluator)
    rounds, reported = -(-trials // harness.trials_per_round), time.monotonic()
    for outcome in harness.batches(rounds):
        tally.add(outcome)
        if progress and time.monotonic() - reported > _REPORT_SECONDS:
            progress(harness.rounds_done / rounds, tally.measurements())
            reported = time.monotonic()
    return tally.measurements()


def apply_once(
    subject: Subject,
    problem: Problem,
    sample: Sample,
    seed: int = 0,
    cancelled: Callable[[], bool] = never,
) -> Recording:
    """Make one round, and record it as step-through records a generation."""
    scored = Evaluator(problem, seed, cancelled).scored(sample)
    return Harness(BENCH_ROLES[subject.role], subject, scored, seed, cancelled).record(problem)
