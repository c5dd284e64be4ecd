"""Selection and replacement that favour small trees, against bloat."""

import math
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.ranking import highest_first
from engine.core.run import Run
from engine.encodings.trees.encoding import Trees
from engine.encodings.trees.nodes import size_of
from engine.operators.replacement import eliminate, unite
from engine.stages.decorators import operator


@operator("selection", Trees)
def parsimony_tournament(
    run: Run,
    population: Population,
    count: int,
    size: Annotated[int, Param("Entrants in each tournament.", 1, 1000)] = 7,
    penalty: Annotated[float, Param("The fitness that each node costs.", 0)] = 0.0,
) -> None:
    """A tournament in which each node costs a little fitness, and the smaller tree wins a tie.

    With no penalty, this is Luke and Panait's lexicographic parsimony pressure.
    """
    for _ in range(count):
        winner, best, fewest = -1, -math.inf, 0
        for _ in range(size):
            row = population.search(pick(run, Draw.ENTRANT, population.individuals))
            nodes = size_of(population.genes[row])
            score = population.score[row] - penalty * nodes
            leads = winner < 0 or score > best or (score == best and nodes < fewest)
            run.trace.detail(Detail.CONTENDER, row, nodes, score, leads)
            if leads:
                winner, best, fewest = row, score, nodes
        run.choose(winner)


@operator("replacement", Trees)
def size_layers(
    run: Run,
    parents: Population,
    children: Population,
    alike: Annotated[
        float, Param("Trees whose fitness differs by less than this share count as one.", 0, 1)
    ] = 1e-6,
) -> None:
    """Keep the trees that no smaller one beats, then those that only such trees beat, and so on.

    Small trees then last however poor they are, and keep giving new ideas to the large ones. Of
    trees that are equally fit, and so most likely the same formula, the smallest goes first.
    """
    union = unite(run, parents, children)
    if union.support <= run.size:
        return
    order = highest_first(union.score[: union.support], True)
    layers, repeated = _layers(union, order, alike)
    counts = np.zeros(union.support + 1, np.int64)
    for layer in layers:
        counts[layer] += 1
    last, places = 0, run.size
    while counts[last] < places:
        places -= counts[last]
        last += 1
    for row in order:
        places -= layers[row] == last
        if layers[row] > last or (layers[row] == last and places < 0):
            run.trace.detail(Detail.LAYER, row, layers[row], last, repeated[row])
            eliminate(run, union, row, run.size)
    union.compact()


@kernel
def _layers(population: Population, order: Ints, alike: float) -> tuple[Ints, Ints]:
    """Each row's layer, and the row that it repeats or -1. Repeats come after every layer."""
    count, scores = population.support, population.score
    layers, repeated = np.full(count, count), np.full(count, -1)
    smallest, opened, start = np.empty(count, np.int64), 0, 0  # the least size in each layer
    while start < count:
        end, kept, score = start + 1, order[start], scores[order[start]]
        while end < count and scores[order[end]] >= score - alike * abs(score):
            if size_of(population.genes[order[end]]) < size_of(population.genes[kept]):
                kept = order[end]
            end += 1
        for row in order[start:end]:
            repeated[row] = -1 if row == kept else kept
        layer, size, start = 0, size_of(population.genes[kept]), end
        while layer < opened and smallest[layer] <= size:
            layer += 1
        if score > -math.inf:
            layers[kept], smallest[layer], opened = layer, size, max(opened, layer + 1)
    return layers, repeated
