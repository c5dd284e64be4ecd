"""The compiled loop over generations, with its stop rules."""

from enum import IntEnum, auto

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import FloatMatrix, Ints, Struct
from engine.core.run import Run
from engine.simulation.generation import generation
from engine.simulation.own_statistics import measure_own
from engine.simulation.statistics import COLUMNS, measure

MAX_IDLE_GENERATIONS = 10_000
SPARE_EVALUATIONS = 100_000
_USUAL_COLUMNS = len(COLUMNS)


class Stop(IntEnum):
    """Why a run ends. The lower-case name is the `stop_reason` of its summary."""

    NONE = 0
    OPTIMUM = auto()
    TARGET = auto()
    GENERATIONS = auto()
    EVALUATIONS = auto()
    STAGNATION = auto()
    EXTINCTIONS = auto()
    STALLED = auto()
    SECONDS = auto()
    EXHAUSTED = auto()


class Loop(Struct):
    """When to stop and what to record. A limit that the setup does not give is out of reach."""

    max_generations: int
    max_evaluations: int
    spare_evaluations: int  # the limit once the optimum, as the only rule, is out of reach
    careful_from: int  # past this many evaluations, Python runs one generation at a time
    max_stagnation: int
    max_extinctions: int
    max_idle: int
    max_genotypes: int  # all that there are, in a run that evaluates none of them twice
    forgotten: int  # evaluations that the fitness cache does not hold, as after an edit
    target_score: float
    until_optimum: bool
    record_every: int
    log: FloatMatrix
    logged: int
    watch_hit: int


@kernel
def stop_rule(run: Run, loop: Loop) -> int:
    if loop.until_optimum and run.is_optimal(run.assured_score):
        return Stop.OPTIMUM.value
    if run.assured_score >= loop.target_score:
        return Stop.TARGET.value
    if run.generation >= loop.max_generations:
        return Stop.GENERATIONS.value
    if run.evaluations - loop.forgotten >= loop.max_genotypes:
        return Stop.EXHAUSTED.value
    if run.evaluations >= loop.max_evaluations:
        return Stop.EVALUATIONS.value
    if run.evaluations >= loop.spare_evaluations and (run.noisy or run.assured_score > run.ceiling):
        return Stop.EVALUATIONS.value
    if run.generation - run.improved_at >= loop.max_stagnation:
        return Stop.STAGNATION.value
    if run.extinctions >= loop.max_extinctions:
        return Stop.EXTINCTIONS.value
    if run.generation - run.evaluated_at >= loop.max_idle:
        return Stop.STALLED.value
    return Stop.NONE.value


@kernel
def is_crowded(run: Run) -> bool:
    """Whether copies have outgrown their index, which only Python can enlarge."""
    return 2 * (run.population.individuals + run.most_children + 4) > len(run.population.owners)


@kernel
def evolve(run: Run, loop: Loop, generations: int, heed_stop: int) -> None:
    """Up to that many generations; fewer if Python has to step in."""
    for _ in range(generations):
        if heed_stop and stop_rule(run, loop):
            return
        if run.interrupted or loop.logged == len(loop.log):
            return
        if run.has_crowded_island if run.advance_islands.code else is_crowded(run):
            return
        if run.advance_islands.code:
            call(run.advance_islands, run)
        else:
            generation(run)
        if run.fault:
            return
        if run.generation % loop.record_every == 0:
            record(run, loop)
            if run.fault:
                return
        loop.watch_hit = int(call(run.watch, run))
        if loop.watch_hit or run.evaluations > loop.careful_from:
            return


@kernel
def record(run: Run, loop: Loop) -> None:
    measure(run, loop.log[loop.logged])
    measure_own(run, loop.log[loop.logged, _USUAL_COLUMNS:])
    loop.logged += not run.fault


@kernel
def flag_feasible(run: Run) -> None:
    """Set `run.shortlist[row]` to whether each row of the population is feasible."""
    flags: Ints = run.shortlist
    for row in range(run.population.support):
        flags[row] = run.is_feasible(run.population, row)
