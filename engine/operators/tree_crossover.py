"""Crossover of trees."""

from typing import Annotated

from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.trees.encoding import Trees
from engine.encodings.trees.growing import (
    Primitives,
    graft,
    pick_node,
)
from engine.encodings.trees.nodes import end_of, size_of
from engine.stages.decorators import crossover


@crossover(Trees)
def subtree(
    first: Ints,
    second: Ints,
    run: Run,
    scales: Primitives,
    functions: Annotated[
        float, Param("Chance that a cut is at a function, not a leaf.", 0, 1)
    ] = 0.9,
) -> None:
    """Cut a random subtree out of each parent, and swap the two (Koza).

    A child that would be too large or too deep stays a copy of its parent.
    """
    first_size, second_size = size_of(first), size_of(second)
    one = pick_node(run, first, first_size, 0, functions)
    other = pick_node(run, second, second_size, 1, functions)
    one_end, other_end = end_of(first, one), end_of(second, other)
    kept = run.scratch[1, : one_end - one]
    copy_words(kept, first[one:one_end])
    fits = graft(first, first_size, one, one_end, second[other:other_end], run, scales)
    run.trace.detail(Detail.GRAFT, 0, one, other, fits)
    fits = graft(second, second_size, other, other_end, kept, run, scales)
    run.trace.detail(Detail.GRAFT, 1, other, one, fits)
