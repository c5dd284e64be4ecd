"""Builds the plain data and the hooks of a run from its setup."""

import math

import numpy as np

from engine.core.limits import MAX_COUNT
from engine.core.native import hook_of
from engine.core.population import Population
from engine.core.random import Rng
from engine.core.registry import OPERATOR_ROLES
from engine.core.run import Run
from engine.core.trace import Table, Trace
from engine.operators.stages.extinguishing import strike
from engine.operators.stages.newcomers import add_newcomers
from engine.operators.stages.retesting import retest, trials_for
from engine.plugins.evaluation import reusing_all
from engine.simulation.loop import MAX_IDLE_GENERATIONS, SPARE_EVALUATIONS, Loop
from engine.simulation.setup import Setup
from engine.simulation.statistics import COLUMNS

ARCHIVE_ROWS = 256  # or the size, if that is larger
TRIGGER_SLOTS = 8
MEMORY_SLOTS = TRIGGER_SLOTS + 2
_IMPROVEMENT_ROWS = 1 << 16
_LOG_ROWS = 4096
_SCRATCH_ROWS = 8


def build_run(setup: Setup, rows: int = 0, archived: int = 0) -> Run:
    """An empty run, with room for at least that many rows of population and of archive."""
    encoding, words = setup.problem.encoding, setup.problem.encoding.words
    run = Run()
    run.size, run.offspring_size = setup["population.size"], setup.offspring
    run.radius = setup["population.radius"]
    run.reusing_parents = setup["evaluation.reuse"] != "untouched"
    run.rng = Rng(setup.seed)
    run.best_score = run.assured_score = -math.inf
    run.memory, run.best_samples = np.zeros(TRIGGER_SLOTS), np.zeros(2)
    run.trace = Trace(words)
    run.improvements = np.empty((_IMPROVEMENT_ROWS, 2))

    # Parents and children together, which some replacements start from.
    merging = setup["population.kind"] == "multiset"
    union = max(rows, run.size) + run.offspring_size + 2
    archive_rows = max(ARCHIVE_ROWS, run.size, archived)
    run.population = Population(union, words, merging, Table.POPULATION, run.trace)
    run.survivors = Population(union, words, merging, Table.SURVIVORS, run.trace)
    run.brood = run.offspring = Population(union, words, False, Table.BROOD, run.trace)
    if merging:
        run.offspring = Population(run.offspring_size + 2, words, True, Table.OFFSPRING, run.trace)
    run.archive = Population(archive_rows, words, True, Table.ARCHIVE, run.trace)
    run.clones = Population(union, words, True, Table.UNTRACED)
    run.champion, run.nursery, run.suspect = (
        Population(1, words, False, Table.UNTRACED) for _ in range(3)
    )

    width = max(encoding.length + 64, 2 * union, archive_rows + 1)
    run.pool = np.zeros(2 * run.offspring_size, np.int64)
    run.scratch = np.empty((_SCRATCH_ROWS, width), np.int64)
    run.scratch_floats = np.empty((_SCRATCH_ROWS, width))
    run.shortlist = np.zeros(width, np.int64)
    run.pending = np.zeros(union, np.int64)
    run.distances = np.zeros(width)

    setup.problem.install(run, setup["evaluation"])
    if setup["evaluation.reuse"] == "all" and not run.known:
        run.evaluate = reusing_all(setup.problem, run)
    for role in OPERATOR_ROLES:
        setup.components[role].install(run, encoding, setup.values(role))
    run.populate = hook_of(add_newcomers)
    if run.extinguish.code:
        run.strike = hook_of(strike)
    if run.noisy:
        run.trials = Population(trials_for(run.offspring_size), words, False, Table.UNTRACED)
        run.retest = hook_of(retest)
    if run.radius > 0:
        encoding.install_distance(run)
    return run


def build_loop(setup: Setup) -> Loop:
    loop, stop = Loop(), setup["stop"]
    for rule in ("generations", "evaluations", "stagnation", "extinctions"):
        setattr(loop, f"max_{rule}", MAX_COUNT if stop[rule] is None else stop[rule])
    # A run that has ceased to evaluate anything would wait for ever for any other rule.
    bounded = any(stop[rule] is not None for rule in ("generations", "seconds", "stagnation"))
    waiting = stop["optimum"] or stop["target"] is not None or stop["evaluations"] is not None
    loop.max_idle = MAX_IDLE_GENERATIONS if waiting and not bounded else MAX_COUNT
    target = stop["target"]
    loop.target_score = math.inf if target is None else setup.problem.score_reaching(target)
    problem = setup.problem
    optimal = math.inf if problem.optimum is None else problem.score_reaching(problem.optimum)
    is_finer = target is not None and loop.target_score > optimal
    loop.until_optimum = stop["optimum"] and not is_finer
    loop.spare_evaluations = SPARE_EVALUATIONS if [*setup.stop_rules] == ["optimum"] else MAX_COUNT
    loop.record_every = setup["record.every"]
    loop.log = np.empty((_LOG_ROWS, len(COLUMNS)))
    return loop
