"""Counts the satisfied clauses of 64 genotypes at once, with a bit of each word for each."""

from engine.core.kernels import kernel
from engine.core.population import Population
from engine.core.problem import accept, unevaluated
from engine.core.run import Run
from engine.core.structs import Ints, SmallInts
from engine.core.words import add_where_set, shift_right

_GROUP = 15  # clauses, whose count fits four words of binary digits


@kernel
def evaluate_side_by_side(
    run: Run, population: Population, literals: Ints, starts: Ints, truth: Ints, counts: SmallInts
) -> None:
    """`truth` and `counts` are working space."""
    waiting = unevaluated(run, population)
    for first in range(0, len(waiting), 64):
        rows = waiting[first : first + 64]
        _fill_truth(population, rows, truth, run.scratch[0, :64])
        count_satisfied(truth, literals, starts, counts)
        for lane in range(len(rows)):
            accept(run, population, rows[lane], float(counts[lane]))


@kernel
def count_satisfied(truth: Ints, literals: Ints, starts: Ints, counts: SmallInts) -> None:
    """`truth` has a word for each literal, whose bits say in which genotypes it is true."""
    counts[:] = 0
    clauses = len(starts) - 1
    for first in range(0, clauses, _GROUP):
        ones = twos = fours = eights = 0
        for clause in range(first, min(first + _GROUP, clauses)):
            holds = _holds(truth, literals, starts[clause], starts[clause + 1])
            eights |= holds & ones & twos & fours
            fours ^= holds & ones & twos
            twos ^= holds & ones
            ones ^= holds
        add_where_set(counts, ones, 1)
        add_where_set(counts, twos, 2)
        add_where_set(counts, fours, 4)
        add_where_set(counts, eights, 8)


@kernel
def _holds(truth: Ints, literals: Ints, start: int, end: int) -> int:
    if end - start == 3:  # the usual length, which is quicker without a loop
        return int(truth[literals[start]] | truth[literals[start + 1]] | truth[literals[start + 2]])
    holds = 0
    for place in range(start, end):
        holds |= truth[literals[place]]
    return holds


@kernel
def _fill_truth(population: Population, rows: Ints, truth: Ints, square: Ints) -> None:
    for word in range(population.genes.shape[1]):
        for lane in range(len(rows)):
            square[lane] = population.genes[rows[lane], word]
        _transpose(square)
        for place in range(64):
            variable = 64 * word + place
            truth[2 * variable], truth[2 * variable + 1] = ~square[place], square[place]


@kernel
def _transpose(square: Ints) -> None:
    """Mirror 64 by 64 bits, by swapping the off-diagonal quarters of ever smaller blocks."""
    side, mask = 32, 0xFFFFFFFF
    for _ in range(6):
        for block in range(32 // side):
            for upper in range(2 * side * block, 2 * side * block + side):
                different = (shift_right(square[upper], side) ^ square[upper + side]) & mask
                square[upper] ^= different << side
                square[upper + side] ^= different
        side >>= 1
        mask ^= mask << side
