"""A generation of all the islands. Its result is always that of taking them in order."""

from engine.compiler.kernels import Hook, call, kernel
from engine.core.population import Population
from engine.core.run import Run
from engine.simulation.islands.joining import Islands, begin_turn, end_turn, join, split
from engine.simulation.islands.migration import migrate


@kernel
def advance_islands(whole: Run, islands: Islands) -> None:
    are_made = islands.uses_threads and _made_on_threads(whole, islands)
    whole.generation += 1
    island = islands.first
    for _ in range(islands.count):
        if whole.fault:
            return
        if not are_made:
            begin_turn(whole, island, whole.generation - 1)
            call(islands.generation, island.run)
        end_turn(whole, islands, island)
        island = island.next
    if whole.fault:
        return
    if islands.migrants > 0 and whole.generation % islands.every == 0:
        migrate(islands)
    join(whole, islands)
    call(whole.retest, whole)


@kernel
def _made_on_threads(whole: Run, islands: Islands) -> bool:
    """Try all the islands at once, and undo that if their order would have mattered.

    It matters only if the budget ends in this generation, or an island fails.
    """
    island = islands.first
    for _ in range(islands.count):
        begin_turn(whole, island, whole.generation)
        island = island.next
    call(islands.on_threads, whole)
    evaluations, faults = whole.evaluations, 0
    for _ in range(islands.count):
        evaluations += island.run.evaluations - island.evaluations_before
        faults |= island.run.fault
        island = island.next
    if evaluations < whole.budget and not faults:
        return True
    split(whole, islands)
    return False


@kernel
def on_islands(whole: Run, islands: Islands, work: Hook, only: int) -> None:
    """Between generations, call a hook for each island in turn, or for `only` that one."""
    island = islands.first
    for _ in range(islands.count):
        if not whole.fault and (only == 0 or only == island.number):
            begin_turn(whole, island, whole.generation)
            call(work, island.run)
            end_turn(whole, islands, island)
        island = island.next
    join(whole, islands)


@kernel
def populate(run: Run) -> None:
    call(run.populate, run)


@kernel
def complete(run: Run) -> None:
    """After an edit, fill an island that is empty, and score the rows that have no score."""
    population: Population = run.population
    if population.support == 0:
        call(run.populate, run)
    run.evaluate(population)
    if not run.fault:
        call(run.retest, run)
