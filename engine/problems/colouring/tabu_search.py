"""Tabu search on the conflicts of a colouring: Hertz and de Werra's Tabucol."""

from typing import Annotated, NamedTuple

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import IntMatrix, Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.colouring import Colouring, standardise
from engine.problems.colouring.graph import Adjacency
from engine.problems.searching import allowance, may_go_on, pay_and_score
from engine.stages.decorators import operator


class Recolouring(NamedTuple):
    """A colouring, and the tables that make each step quick."""

    colours: Ints
    around: IntMatrix
    """How many neighbours each vertex has of each colour."""
    tabu_until: IntMatrix
    """The step from which each vertex may take each colour again."""
    conflicting: Ints
    """The vertices in conflict, from element 1 on. Element 0 is how many there are."""
    place: Ints
    """Each vertex's position in that list, or 0."""
    best_moves: Ints
    """Moves that are equally good, each as its vertex times the colours plus its colour."""


@operator("local_search", Colouring)
def tabu_search(
    run: Run,
    population: Population,
    row: int,
    problem_data: tuple[Adjacency],
    steps: Annotated[
        int,
        Param(
            "The most vertices that are recoloured in each search.",
            1,
            10**7,
            ("20 × the vertices", lambda run: 20 * run.length),
        ),
    ],
) -> bool:
    """Keep giving a vertex in conflict its best other colour, and forbid going back for a while.

    The best colouring met is kept. Reading as many numbers as the graph has edges, or vertices if
    those are more, counts as an evaluation.
    """
    graph, genes = problem_data[0], population.genes[row]
    unit = max(len(graph.edges), len(genes))
    work = recolour(run, genes, graph, int(run.upper[0]) + 1, steps, allowance(run, unit))
    standardise(genes, run, 0)
    pay_and_score(run, population, row, work, unit)
    return True


@kernel
def recolour(run: Run, best: Ints, graph: Adjacency, count: int, steps: int, allowed: int) -> int:
    """Improve `best` with `count` colours, and return how many numbers that had to read."""
    size = len(best)
    # The tables do not fit in the run's scratch space, and thousands of steps share their cost.
    around, tabu_until = np.zeros((size, count), np.int64), np.zeros((size, count), np.int64)
    lists = np.zeros((2, size + 1), np.int64)
    moves = np.empty(size * count, np.int64)
    search = Recolouring(best.copy(), around, tabu_until, lists[0], lists[1], moves)
    conflicts = fewest = _survey(search, graph)
    work = len(graph.neighbours)
    for step in range(steps):
        if conflicts == 0 or count == 1 or not may_go_on(run, step, work, allowed):
            break
        work += search.conflicting[0] * count
        ties = _list_best_moves(search, step, fewest - conflicts)
        if ties == 0:
            continue
        vertex, colour = divmod(moves[pick(run, Draw.LOT, ties) if ties > 1 else 0], count)
        old = search.colours[vertex]
        conflicts += around[vertex, colour] - around[vertex, old]
        work += _move(search, graph, vertex, colour)
        # This is Galinier and Hao's tenure, which grows with the vertices in conflict.
        tenure = pick(run, Draw.VALUE, 10, 1) + 3 * search.conflicting[0] // 5
        tabu_until[vertex, old] = step + 1 + tenure
        is_best = conflicts < fewest
        run.trace.detail(Detail.RECOLOUR, vertex, colour, ties, tenure, conflicts, is_best)
        if is_best:
            fewest = conflicts
            copy_words(best, search.colours)
    run.trace.detail(Detail.BEST_COLOURING, fewest)
    return work


@kernel
def _survey(search: Recolouring, graph: Adjacency) -> int:
    """Fill in the tables, and return the conflicts."""
    ends = 0
    for vertex in range(len(search.colours)):
        for place in range(graph.starts[vertex], graph.starts[vertex + 1]):
            search.around[vertex, search.colours[graph.neighbours[place]]] += 1
        ends += search.around[vertex, search.colours[vertex]]
        _update_list(search, vertex)
    return ends // 2


@kernel
def _list_best_moves(search: Recolouring, step: int, to_record: int) -> int:
    """Fill in `best_moves`, and return how many there are. There are none if all are tabu.

    A tabu move is allowed if it changes the conflicts by less than `to_record`.
    """
    count, least, ties = search.around.shape[1], len(search.colours), 0
    for place in range(1, search.conflicting[0] + 1):
        vertex = search.conflicting[place]
        own = search.colours[vertex]
        present = search.around[vertex, own]
        for colour in range(count):
            change = search.around[vertex, colour] - present
            if change > least or colour == own:
                continue
            if search.tabu_until[vertex, colour] <= step or change < to_record:
                ties = ties + 1 if change == least else 1
                least = change
                search.best_moves[ties - 1] = vertex * count + colour
    return ties


@kernel
def _move(search: Recolouring, graph: Adjacency, vertex: int, colour: int) -> int:
    """Recolour a vertex, and return how many neighbours had to be told."""
    old = search.colours[vertex]
    search.colours[vertex] = colour
    _update_list(search, vertex)
    for place in range(graph.starts[vertex], graph.starts[vertex + 1]):
        neighbour = graph.neighbours[place]
        search.around[neighbour, old] -= 1
        search.around[neighbour, colour] += 1
        if search.colours[neighbour] == old or search.colours[neighbour] == colour:
            _update_list(search, neighbour)
    return int(graph.starts[vertex + 1] - graph.starts[vertex])


@kernel
def _update_list(search: Recolouring, vertex: int) -> None:
    listed, place = search.conflicting, search.place
    is_in_conflict = search.around[vertex, search.colours[vertex]] > 0
    if is_in_conflict and place[vertex] == 0:
        listed[0] += 1
        listed[listed[0]], place[vertex] = vertex, listed[0]
    elif not is_in_conflict and place[vertex] > 0:
        last = listed[listed[0]]
        listed[place[vertex]], place[last] = last, place[vertex]
        place[vertex] = 0
        listed[0] -= 1
