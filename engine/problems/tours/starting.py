"""First tours that are roughly right, so that a local search has little to untangle."""

from typing import Annotated

from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.permutation import random_order
from engine.encodings.tour import Tour
from engine.problems.tours.cities import Distances
from engine.stages.decorators import initialisation


@initialisation(Tour)
def near_neighbour(
    genes: Ints,
    run: Run,
    problem_data: tuple[Distances],
    greed: Annotated[float, Param("Chance of taking each near city in turn.", 0.01, 1)] = 0.5,
) -> None:
    """Go on to one of the nearest cities that have not been visited.

    Where none is left, the tour goes on from the latest city that still has one. So the time is
    in proportion to the cities.
    """
    is_visited, trail, starts = run.scratch[0], run.scratch[1], run.scratch[2, : len(genes)]
    is_visited[:] = 0
    random_order(starts, run)
    depth = started = 0
    for position in range(len(genes)):
        city = -1
        while city < 0 and depth > 0:
            for near in problem_data[0].outward[trail[depth - 1]]:
                if not is_visited[near]:
                    city = near
                    if run.rng.uniform() < greed:
                        break
            depth -= city < 0
        while city < 0 or is_visited[city]:
            city, started = starts[started], started + 1
        genes[position], is_visited[city], trail[depth] = city, 1, city
        depth += 1
