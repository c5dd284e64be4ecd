"""Nagata and Kobayashi's edge assembly crossover, with one AB-cycle for each child."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints, Struct
from engine.compiler.words import rarely
from engine.core.declarations import Prepared
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Note, Trace
from engine.encodings.tour import Tour, list_neighbours, room_for_neighbours
from engine.problems.tours.ab_cycles import Cycles, find_cycles
from engine.problems.tours.cities import Distances
from engine.problems.tours.counting import ROUNDING, Counted, Uncharged, charge
from engine.problems.tours.problem import generated
from engine.problems.tours.rejoining import Child, exchange, join_subtours, load, undo, write
from engine.stages.decorators import crossover
from engine.stages.improving import note_changes

LEAST_LOSS = 1e-9
"""The loss of entropy that is assumed of a trial that loses none."""


class Assembly(Struct):
    first: Child
    second: Child
    cycles: Cycles
    ring: Ints
    untraced: Trace

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.first, self.second = Child(run.length), Child(run.length)
        self.cycles, self.untraced = Cycles(run.length), NO_TRACE
        self.ring = np.zeros(2 * run.length, np.int64)


@crossover(Tour, example_data=lambda encoding: (generated(encoding.length).distances,))
def edge_assembly(
    first: Ints,
    second: Ints,
    run: Run,
    problem_data: tuple[Distances],
    space: Annotated[Assembly, Prepared(Assembly)],
    neighbours: Annotated[NDArray[np.int32], Prepared(room_for_neighbours)],
    uncharged: Uncharged,
    cycles: Annotated[int, Param("The most AB-cycles that are tried for a pair.", 1, 10_000)] = 30,
    entropy: Annotated[
        bool, Param("Whether a gain is weighed against the variety of edges that it costs.")
    ] = True,
    counted: Counted = True,
) -> None:
    """Give each parent a ring of the other's edges, and join any subtours (Nagata and Kobayashi).

    The edges that only one parent has form AB-cycles, which alternate between the parents. Each
    child tries several and takes the best. If none shortens the tour, it stays as its parent was.
    """
    distances = problem_data[0]
    if entropy and _is_first_crossing(run):
        list_neighbours(run.population, neighbours, distances.directed)
    load(space.first, first)
    load(space.second, second)
    find_cycles(
        run, space.cycles, space.first.links, space.second.links, cycles, distances.directed
    )
    if rarely(run.trace.on):
        for number in range(space.cycles.count):
            for city in space.cycles.cycle(number):
                run.trace.detail(Detail.CYCLE_CITY, number, city)
        run.trace.detail(Detail.AB_CYCLES, cycles)
    for side in range(run.children_per_pair):
        child, tour = (space.second, second) if side else (space.first, first)
        best = _best_cycle(run, space, child, side, distances, neighbours, entropy)
        run.trace.detail(Detail.BEST_CYCLE, side, best, entropy)
        if best >= 0:
            exchange(child, _ring_for(space, best, side), distances)
            join_subtours(child, distances, run.trace)
            write(child, tour)
            if rarely(run.trace.on):
                note_changes(run, child.tour, tour)
                run.trace.detail(Detail.ASSEMBLED, side, child.gain)
    if counted:
        before = run.evaluations
        charge(run, uncharged, space.first.lookups + space.second.lookups)
        run.note(Note.CHARGE, run.evaluations - before)


@kernel
def _is_first_crossing(run: Run) -> bool:
    """A child that has been crossed has lost its parent's score."""
    for row in range(run.child):  # noqa: SIM110 (a kernel has no generators)
        if math.isnan(run.brood.score[row]):
            return False
    return True


@kernel
def _ring_for(space: Assembly, number: int, side: int) -> Ints:
    """A cycle, turned round for the second parent so that it begins with that parent's edge."""
    cycle = space.cycles.cycle(number)
    ring: Ints = space.ring[: len(cycle)]
    for place in range(len(cycle)):
        ring[place] = cycle[len(cycle) - place if side and place else place]
    return ring


@kernel
def _best_cycle(
    run: Run, space: Assembly, child: Child, side: int, distances: Distances,
    neighbours: NDArray[np.int32], entropy: bool,
) -> int:  # fmt: skip
    """The cycle that gains most for the entropy that it loses, or -1 if none gains anything."""
    best, best_merit = -1, 0.0
    for number in range(space.cycles.count):
        exchange(child, _ring_for(space, number, side), distances)
        own_gain, subtours, loss, merit = child.gain, 0, math.nan, 0.0
        if own_gain > 0:  # A join seldom shortens the tour, so the other cycles are not worth one.
            subtours = join_subtours(child, distances, space.untraced)
        if child.gain > ROUNDING * child.removed:
            loss = _entropy_lost(run, child, neighbours, distances.directed) if entropy else 1.0
            merit = child.gain / max(loss, LEAST_LOSS)
        run.trace.detail(Detail.CYCLE_TRIAL, own_gain, subtours, child.gain, loss, merit)
        if merit > best_merit:
            best, best_merit = number, merit
        undo(child)
    return best


@kernel
def _entropy_lost(run: Run, child: Child, neighbours: NDArray[np.int32], directed: bool) -> float:
    """The entropy is the sum of -p ln p over the edges, with p the share of rows that have one."""
    rows, lost = run.population.support, 0.0
    for change in range(child.changed):
        row = child.changes[change]
        city, old, new = row[0], np.int32(row[1]), np.int32(row[2])
        ends, with_old, with_new = neighbours[city, : rows if directed else 2 * rows], 0, 0
        for place in range(len(ends)):
            with_old += ends[place] == old
            with_new += ends[place] == new
        lost += _entropy(with_old / rows) - _entropy((with_old - 1) / rows)
        lost += _entropy(with_new / rows) - _entropy((with_new + 1) / rows)
    return lost


@kernel
def _entropy(share: float) -> float:
    return -share * math.log(share) if share > 0 else 0.0
