"""Migration: each island sends copies of its best rows, which take the places of worse ones."""

from enum import IntEnum, auto

from engine.compiler.kernels import call, kernel
from engine.compiler.words import bits_of, rarely
from engine.core.draws import Draw, pick
from engine.core.objectives import UNRANKED
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.simulation.island_layout import (
    ALL_OTHERS,
    BEST_SENT,
    DESTINATION,
    MIGRATED_AT,
    SENT,
    SETTLED,
)
from engine.simulation.islands.joining import Island, Islands


class Topology(IntEnum):
    RING = 0
    FULL = auto()
    RANDOM = auto()


@kernel
def migrate(islands: Islands) -> None:
    """All migrants leave before any arrives, so the order of the islands favours none."""
    island = islands.first
    for _ in range(islands.count):
        _send(islands, island)
        island = island.next
    for _ in range(islands.count):
        _receive(islands, island)
        island = island.next


@kernel
def _send(islands: Islands, island: Island) -> None:
    run, record, population = island.run, island.migration, island.run.population
    run.note(Note.STAGE, Stage.MIGRATION)
    destination = ALL_OTHERS
    if islands.topology != Topology.FULL:
        steps = 1
        if islands.topology == Topology.RANDOM:
            steps = pick(run, Draw.DESTINATION, islands.count - 1, 1)
        destination = (island.number - 1 + steps) % islands.count + 1
    rows = run.best_rows(population, islands.migrants)
    for place in range(len(rows)):
        run.note(Note.EMIGRATE, rows[place], destination)
        seat = _first_place(islands, island) + place
        islands.travelling.copy_row(seat, population, rows[place])
        if population.objective_count:  # Its front here says nothing about its front elsewhere.
            islands.travelling.store(seat, UNRANKED, population.violation(rows[place]))
    record[MIGRATED_AT], record[DESTINATION], record[SENT] = run.generation, destination, len(rows)
    record[BEST_SENT], record[SETTLED] = population.true_score(population.best_row()), 0


@kernel
def _first_place(islands: Islands, island: Island) -> int:
    return (island.number - 1) * islands.migrants


@kernel
def _receive(islands: Islands, island: Island) -> None:
    source = islands.first
    for _ in range(islands.count):
        destination, first = source.migration[DESTINATION], _first_place(islands, source)
        is_for_all = destination == ALL_OTHERS and source.number != island.number
        if is_for_all or destination == island.number:
            for row in range(first, first + int(source.migration[SENT])):
                settles = _settle(island.run, islands.travelling, row, source.number)
                island.migration[SETTLED] += settles
        source = source.next
    if island.run.population.objective_count:
        call(island.run.retest, island.run)


@kernel
def _settle(run: Run, travelling: Population, row: int, source: int) -> bool:
    """A migrant joins an equal row of a multiset, or a free place, or replaces a worse row."""
    population = run.population
    has_twin = population.merging and population.find(travelling, row) >= 0
    worst = -1 if has_twin or population.support < run.size else population.worst_row()
    settles = worst < 0 or travelling.score[row] > population.score[worst]
    if rarely(run.trace.on):
        run.note(Note.IMMIGRATE, source, worst, int(settles), bits_of(travelling.violation(row)))
        run.trace.attach(
            travelling.genes[row], travelling.true_score(row), travelling.objectives(row)
        )
    if worst < 0:
        population.insert(travelling, row, 1)
    elif settles:
        population.rewrite(worst, travelling, row)
        population.set_copies(worst, 1)
    return settles
