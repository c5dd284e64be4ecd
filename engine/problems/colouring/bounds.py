"""How many colours a graph needs at least, and how many are certainly enough.

Saved runs depend on `enough_colours`, so it must go on giving the same number for the same graph.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Ints
from engine.core.random import Rng
from engine.core.run import Run
from engine.core.trace import NO_TRACE
from engine.problems.colouring.graph import Adjacency, Graph
from engine.problems.colouring.tabu_search import recolour

_CLIQUE_STARTS = 40
# The quick search counts its work, and not its time, so that all machines agree.
_STEPS_FOR_EACH_VERTEX = 1000
_WORK = 100_000_000


def clique_size(graph: Graph) -> int:
    """The size of a large set of vertices that are all joined, and so need a colour each."""
    largest = 1
    for vertex in np.argsort(-graph.degrees, kind="stable")[:_CLIQUE_STARTS].tolist():
        size, candidates = 1, graph.neighbours(vertex)
        while len(candidates) and size + len(candidates) > largest:
            joining = int(candidates[graph.degrees[candidates].argmax()])
            candidates = np.intersect1d(candidates, graph.neighbours(joining), assume_unique=True)
            size += 1
        largest = max(largest, size)
    return largest


def fewest_conflicts(clique: int, colours: int) -> int:
    """The conflicts within a clique of that size, when its colours are shared out evenly."""
    each, more = divmod(clique, colours)
    return colours * each * (each - 1) // 2 + more * each


def dsatur(graph: Graph) -> Ints:
    """Brélaz's greedy colouring: the vertex that sees the most colours takes the first free one."""
    colours, urgency = np.zeros(graph.vertices, np.int64), graph.degrees.astype(float)
    sees: list[NDArray[np.bool_]] = []
    for _ in range(graph.vertices):
        vertex = int(urgency.argmax())
        colour = next(each for each in count() if each == len(sees) or not sees[each][vertex])
        if colour == len(sees):
            sees.append(np.zeros(graph.vertices, bool))
        around = graph.neighbours(vertex)
        urgency[around] += graph.vertices * ~sees[colour][around]  # This outweighs any degree.
        sees[colour][around], colours[vertex], urgency[vertex] = True, colour, -np.inf
    return colours


def enough_colours(graph: Graph, wanted: int) -> int:
    """The fewest colours with which a quick search leaves no conflict. It stops at `wanted`."""
    colours, run, left = dsatur(graph), Run(), _WORK
    run.rng, run.trace = Rng(0), NO_TRACE
    enough, steps = int(colours.max()) + 1, _STEPS_FOR_EACH_VERTEX * graph.vertices
    while enough > wanted and left > 0:
        colours %= enough - 1
        left -= int(call(hook_of(_search, colours, graph.adjacency, enough - 1, steps, left), run))
        if run.error:
            raise run.error
        if len(graph.conflicts(colours)):
            break
        enough -= 1
    return enough


@kernel
def _search(run: Run, colours: Ints, graph: Adjacency, count: int, steps: int, allowed: int) -> int:
    return recolour(run, colours, graph, count, steps, allowed)
