"""Moves rows, state and counts between the islands and the run that joins them."""

import math

from engine.compiler.kernels import Hook, kernel
from engine.compiler.structs import Floats, Struct
from engine.core.population import Population
from engine.core.run import Fault, Run
from engine.simulation.island_layout import (
    BEST_SCORE,
    EXTINCT_AT,
    EXTINCTIONS,
    IMPROVED_AT,
    RANDOM_HIGH,
    RANDOM_LOW,
)
from engine.simulation.loop import is_crowded
from engine.stages.optima import ISLAND_AT


class Island(Struct):
    run: Run
    number: int
    next: "Island"  # the last one leads back to the first
    # Its parts of the joined run's state.
    state: Floats
    counters: Floats
    migration: Floats
    # Its counts when its turn began.
    evaluations_before: int
    extinctions_before: int


class Islands(Struct):
    first: Island
    count: int
    topology: int
    every: int
    migrants: int
    travelling: Population  # it has `migrants` rows for each island
    island_at: int  # the places of the two columns
    origin_at: int
    operators_state: int  # how many numbers of the state belong to operators, which come first
    is_constrained: bool
    generation: Hook  # of one island
    on_threads: Hook  # that of every island at once
    uses_threads: bool


@kernel
def begin_turn(whole: Run, island: Island, generation: int) -> None:
    """An island counts evaluations on from the total, so the budget ends where it should."""
    run = island.run
    run.generation, run.evaluated_at = generation, whole.evaluated_at
    run.evaluations = island.evaluations_before = whole.evaluations
    run.budget, run.optimal_score, run.spread = whole.budget, whole.optimal_score, whole.spread
    run.improvement_count, island.extinctions_before = 0, run.extinctions
    if run.noisy:  # only the joined run tests which genotype is best
        run.improved_at = whole.improved_at


@kernel
def end_turn(whole: Run, islands: Islands, island: Island) -> None:
    """Add what an island has done to the totals, as if it had begun after the ones before it."""
    run = island.run
    earlier = whole.evaluations - island.evaluations_before
    _stamp(islands, run.population, run.population.support, island.number)
    _stamp(islands, run.archive, run.archive.support, island.number)
    for entry in run.improvements[: run.improvement_count]:
        if entry[1] > whole.best_score:
            whole.evaluations, whole.best_score = earlier + int(entry[0]), entry[1]
            whole.assure(entry[1])
            _stamp(islands, run.champion, 1, island.number)
            whole.crown(run.champion, 0)
    whole.evaluations = earlier + run.evaluations
    whole.evaluated_at = max(whole.evaluated_at, run.evaluated_at)
    if run.extinctions > island.extinctions_before:
        whole.extinctions += run.extinctions - island.extinctions_before
        whole.extinct_at = whole.generation
    if islands.is_constrained and run.least_violation[0] < whole.least_violation[0]:
        whole.least_violation[0], whole.improved_at = run.least_violation[0], whole.generation
    if run.population.objective_count:
        whole.improved_at = max(whole.improved_at, run.improved_at)
    whole.fault = run.fault
    if run.fault == Fault.BAD_FITNESS:
        whole.suspect.copy_row(0, run.suspect, 0)


@kernel
def _stamp(islands: Islands, table: Population, rows: int, number: int) -> None:
    columns, island_at, origin_at = table.columns, islands.island_at, islands.origin_at
    for row in range(rows):
        columns[row, island_at] = number
        if columns[row, origin_at] == 0:
            columns[row, origin_at] = number


@kernel
def join(whole: Run, islands: Islands) -> None:
    """Copy the islands into the joined run. Its own state is that of the best row's island."""
    population, archive = whole.population, whole.archive
    population.support = population.individuals = archive.support = archive.individuals = 0
    whole.optima.support = whole.optima.individuals = 0
    island = leader = islands.first
    best, whole.has_crowded_island = -math.inf, False
    for _ in range(islands.count):
        run, counters, first = island.run, island.counters, population.support
        _append_all(population, run.population, islands.island_at, island.number)
        _append_all(archive, run.archive, islands.island_at, island.number)
        _append_all(whole.optima, run.optima, ISLAND_AT, island.number)
        for score in population.score[first : population.support]:
            if score > best:
                best, leader = score, island
        _copy(island.state, run.state, len(run.state))
        counters[RANDOM_HIGH] = run.rng.state >> 32
        counters[RANDOM_LOW] = run.rng.state & 0xFFFFFFFF
        counters[BEST_SCORE], counters[IMPROVED_AT] = run.best_score, run.improved_at
        counters[EXTINCTIONS], counters[EXTINCT_AT] = run.extinctions, run.extinct_at
        whole.has_crowded_island |= is_crowded(run)
        island = island.next
    _copy(whole.state, leader.state, islands.operators_state)


@kernel
def _append_all(joined: Population, table: Population, island_at: int, number: int) -> None:
    first = joined.support
    for row in range(table.support):
        joined.copy_row(first + row, table, row)
        joined.copies[first + row] = table.copies[row]
        joined.columns[first + row, island_at] = number
    joined.support += table.support
    joined.individuals += table.individuals


@kernel
def _copy(target: Floats, source: Floats, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@kernel
def split(whole: Run, islands: Islands) -> None:
    """The reverse of `join`. An island that has no state yet gets a generator of its own."""
    island = islands.first
    for _ in range(islands.count):
        run, counters = island.run, island.counters
        _copy(run.state, island.state, len(run.state))
        if math.isnan(counters[RANDOM_HIGH]):
            run.rng.state, run.best_score, run.extinctions = whole.rng.word(), -math.inf, 0
            run.improved_at = run.extinct_at = whole.generation
            if island.number == 1:  # it carries on the one population that there was
                _copy(run.state, whole.state, islands.operators_state)
        else:
            run.rng.state = int(counters[RANDOM_HIGH]) << 32 | int(counters[RANDOM_LOW])
            # A changed fitness may have made the island's record void.
            run.best_score = min(counters[BEST_SCORE], whole.best_score)
            run.improved_at, run.extinct_at = int(counters[IMPROVED_AT]), int(counters[EXTINCT_AT])
            run.extinctions = int(counters[EXTINCTIONS])
        run.assured_score, run.generation, run.fault = run.best_score, whole.generation, 0
        _take_own(run.population, whole.population, islands.island_at, island.number)
        _take_own(run.archive, whole.archive, islands.island_at, island.number)
        _take_own(run.optima, whole.optima, ISLAND_AT, island.number)
        island = island.next


@kernel
def _take_own(table: Population, joined: Population, island_at: int, number: int) -> None:
    table.clear()
    for row in range(joined.support):
        if joined.columns[row, island_at] == number:
            table.insert(joined, row, joined.copies[row])
