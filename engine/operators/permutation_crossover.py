"""Crossover of permutations."""

from engine.core.encodings.permutation import Permutation
from engine.core.kernels import kernel
from engine.core.run import Run
from engine.core.structs import Ints
from engine.core.trace import Note
from engine.core.words import copy_words
from engine.operators.permutation_mutation import two_positions
from engine.operators.roles import crossover


@kernel
def _segment(run: Run, length: int) -> tuple[int, int]:
    """Two different cuts, either of which may be at an end."""
    first, second = two_positions(run, length + 1)
    start, end = min(first, second), max(first, second)
    run.note(Note.CUT, start)
    run.note(Note.CUT, end)
    return start, end


@kernel
def _fill_in_order(child: Ints, donor: Ints, run: Run, start: int, end: int) -> None:
    length, missing, queue = len(child), run.scratch[0], run.scratch[1]
    missing[:length] = 1
    for position in range(start, end):
        missing[child[position]] = 0
    count = 0
    for part in (donor[end:], donor[:end]):
        for position in range(len(part)):
            queue[count] = part[position]
            count += missing[part[position]]  # a gene already there is overwritten by the next
    copy_words(child[end:], queue[: length - end])
    copy_words(child[:start], queue[length - end : count])


@crossover(Permutation)
def order(first: Ints, second: Ints, run: Run) -> None:
    """Keep a segment, and fill on from its end with the other genes in the other parent's order."""
    start, end = _segment(run, len(first))
    original = run.scratch[2, : len(first)]
    copy_words(original, first)
    _fill_in_order(first, second, run, start, end)
    _fill_in_order(second, original, run, start, end)
