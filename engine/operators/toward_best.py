"""A crossover that follows a narrow, slanting region, such as the edge of a constraint."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, happens, pick, pick_two
from engine.core.parameters import Param
from engine.core.run import Run
from engine.encodings.reals import Reals
from engine.encodings.scales import Scales, put
from engine.encodings.variables import Variables
from engine.stages.decorators import crossover

ROWS_SEARCHED = 64
"""A larger population is led by the best of this many rows, so that a child's cost is bounded."""

Least = Annotated[float, Param("The least factor on a step.", 0, 10)]
Most = Annotated[float, Param("The greatest factor on a step.", 0, 10)]
Share = Annotated[float, Param("Chance that each gene moves, unless all of them do.", 0, 1)]
Whole = Annotated[float, Param("Share of the children in which every gene moves.", 0, 1)]


@crossover(Reals)
def current_to_best(
    first: Floats, second: Floats, run: Run, least: Least = 0.6, most: Most = 1.5,
    share: Share = 0.2, whole: Whole = 0.9,
) -> None:  # fmt: skip
    """Move each parent towards the best row, and by the difference of two random rows.

    This is differential evolution's current-to-best/1. Factors above 1 overshoot, which keeps the
    population from shrinking faster than it travels. A step past a bound goes halfway to it.
    """
    best, rows = _leader(run), run.population.reals
    for side in range(2):
        genes = second if side else first
        head, tail, factor, rate, certain = _plan(run, side, best, least, most, share, whole)
        for gene in range(len(genes)):
            if _moves(run, gene, certain, rate):
                old, difference = genes[gene], rows[head, gene] - rows[tail, gene]
                aim = old + factor * (rows[best, gene] - old + difference)
                bounded = min(max(aim, run.lower[gene]), run.upper[gene])
                genes[gene] = aim if bounded == aim else (old + bounded) / 2
                run.trace.detail(Detail.PULL, side, gene, aim, genes[gene])


def _on_variables(
    first: Floats, second: Floats, run: Run, scales: Scales, least: Least = 0.6, most: Most = 1.5,
    share: Share = 0.2, whole: Whole = 0.9,
) -> None:  # fmt: skip
    """Move each parent towards the best row, and by the difference of two random rows.

    This is differential evolution's current-to-best/1. A choice has no difference, so it may only
    take the value of the first random row.
    """
    best, rows = _leader(run), run.population.reals
    for side in range(2):
        genes = second if side else first
        head, tail, factor, rate, certain = _plan(run, side, best, least, most, share, whole)
        for gene in range(len(genes)):
            if scales.is_choice[gene]:
                if happens(run, Draw.COIN, 0.5):
                    put(genes, run, side, gene, rows[head, gene])
            elif _moves(run, gene, certain, rate):
                pull = scales.step_between(gene, genes[gene], rows[best, gene])
                difference = scales.step_between(gene, rows[tail, gene], rows[head, gene])
                moved = scales.moved(run, gene, genes[gene], factor, pull + difference)
                put(genes, run, side, gene, moved)


_on_variables.__name__ = current_to_best.__name__  # a setup calls both by one name
crossover(Variables)(_on_variables)


@kernel
def _leader(run: Run) -> int:
    population, best = run.population, 0
    if population.support > ROWS_SEARCHED:
        best = pick(run, Draw.ROW, population.support - ROWS_SEARCHED + 1)
    for row in range(best + 1, min(best + ROWS_SEARCHED, population.support)):
        best = row if population.score[row] > population.score[best] else best
    return best


@kernel
def _plan(
    run: Run, side: int, best: int, least: float, most: float, share: float, whole: float
) -> tuple[int, int, float, float, int]:
    """One child's two random rows, its factor, each gene's chance, and a gene that surely moves."""
    head, tail = pick_two(run, Draw.ROW, run.population.support)
    factor = least + (most - least) * fraction(run, Draw.FRACTION)
    rate = 1.0 if happens(run, Draw.COIN, whole) else share
    certain = pick(run, Draw.POSITION, run.length) if rate < 1 else 0
    run.trace.detail(Detail.HEADING, side, best, head, tail, factor, rate)
    return head, tail, factor, rate, certain


@kernel
def _moves(run: Run, gene: int, certain: int, rate: float) -> bool:
    return rate >= 1 or gene == certain or happens(run, Draw.COIN, rate)
