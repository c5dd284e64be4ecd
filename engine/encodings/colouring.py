"""Integers read as colours, where all that matters is which genes have the same one."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.encoding import Tables
from engine.core.run import Run
from engine.encodings.integers import Integers
from engine.stages.decorators import crossover

_CANVAS_COLOURS = (0, 1, 2, 3, 6, 7, 5, 4)


def canvas_colour(colour: int) -> int:
    """The canvas's colour for a vertex's. Those that look like others are used last."""
    return _CANVAS_COLOURS[colour] if colour < len(_CANVAS_COLOURS) else colour


class Colouring(Integers):
    """A colour for each vertex of a graph. Colours count from 0, and are fewer than the genes."""

    operators: ClassVar[Mapping[str, Tables]] = {
        **Integers.operators,
        "recommended": {
            "population": {"kind": "multiset", "size": 12},
            "crossover": {"name": "greedy-partition", "probability": 1.0},
            "mutation": {"name": "random-reset"},
            "local_search": {"name": "tabu-search"},
            "stop": {"evaluations": 500_000, "optimum": True},
        },
    }

    @classmethod
    def example(cls, length: int) -> "Colouring":
        return Colouring(length, 0, min(length - 1, 3))

    def resized(self, length: int) -> "Colouring":
        return Colouring(length, 0, min(length - 1, self.upper[0]))


@kernel
def standardise(colours: Ints, run: Run, side: int) -> None:
    """Number the colours in the order in which they first appear.

    Colourings that differ only in the names of their colours are then equal genotypes, which a
    multiset keeps in one row.
    """
    names, used = run.scratch[0], 0
    names[:] = -1
    run.trace.detail(Detail.RENAME, side)
    for vertex in range(len(colours)):
        if names[colours[vertex]] < 0:
            names[colours[vertex]] = used
            used += 1
        colours[vertex] = names[colours[vertex]]


@crossover(Colouring)
def greedy_partition(first: Ints, second: Ints, run: Run) -> None:
    """The parents take turns to hand on their largest group of vertices that share a colour.

    Vertices that are left over get random colours. This is Galinier and Hao's GPX.
    """
    mother, father = run.scratch[2, : len(first)], run.scratch[3, : len(first)]
    copy_words(mother, first)
    copy_words(father, second)
    _inherit_groups(first, mother, father, run, 0)
    _inherit_groups(second, father, mother, run, 1)


@kernel
def _inherit_groups(child: Ints, giver: Ints, other: Ints, run: Run, side: int) -> None:
    colours = int(run.upper[0]) + 1
    sizes = run.scratch[0, :colours]
    child[:] = -1
    for colour in range(colours):
        sizes[:] = 0
        for vertex in range(len(child)):
            sizes[giver[vertex]] += child[vertex] < 0
        largest = int(np.argmax(sizes))
        run.trace.detail(Detail.GROUP, side, colour, largest)
        for vertex in range(len(child)):
            if child[vertex] < 0 and giver[vertex] == largest:
                child[vertex] = colour
        giver, other = other, giver
    for vertex in range(len(child)):
        if child[vertex] < 0:
            child[vertex] = pick(run, Draw.VALUE, colours)
            run.trace.detail(Detail.LEFT_OVER, side, vertex, child[vertex])
    standardise(child, run, side)
