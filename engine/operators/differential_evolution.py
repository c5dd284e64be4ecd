"""Storn and Price's differential evolution. Its selection is the replacement `one-to-one`.

Each row in turn is the *target*. A *mutant* is a *base* row plus F times the difference of two
others, which runs from the *tail* to the *head*. The child, or *trial*, mixes mutant and target.
"""

import math
from enum import IntEnum
from typing import Annotated, NamedTuple

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import either, rarely
from engine.core.declarations import Span, State
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, pick, pick_other, quick_mask
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.stages.births import NO_PARENT, ParentColumn, begin_child, finish_child, next_parent
from engine.stages.decorators import breeding


class Strategy(IntEnum):
    RAND_1 = 0
    BEST_1 = 1
    CURRENT_TO_BEST_1 = 2


class Donors(NamedTuple):
    """The mutant is base + F (guide − base) + F (head − tail). Often the base is its own guide."""

    base: Floats
    guide: Floats
    head: Floats
    tail: Floats


FEWEST_ROWS = 4
EXAMPLES, EXAMPLE_VECTORS = 3, 5
Examples = Annotated[
    Floats,
    State(
        "For the picture, five points of each of the first trials: its base, the base moved "
        "towards the guide, the head, the tail and the mutant.",
        math.nan,
        lambda genes: EXAMPLES * EXAMPLE_VECTORS * genes,
    ),
]


@breeding(Reals, compiles_twice=True, fewest_rows=FEWEST_ROWS)
def differential_evolution(
    run: Run,
    parents: Population,
    children: Population,
    parent: ParentColumn,
    examples: Examples,
    strategy: Annotated[
        Strategy,
        Param("The difference is added to a random row, the best, or the target moved towards it."),
    ] = Strategy.RAND_1,
    factor: Annotated[float, Param("F, by which the difference is multiplied.", 0, 2)] = 0.5,
    dither: Annotated[float, Param("Each trial adds a random part of this to F.", 0, 2)] = 0.0,
    rate: Annotated[float, Param("CR, the chance that a gene comes from the mutant.", 0, 1)] = 0.9,
) -> None:
    """Add the scaled difference of two rows to a third, and cross the result with the parent.

    Differences are long while the population is spread out and short once it gathers, and they lie
    along whatever valley it is in. So the steps need no tuning.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    rows, x, best = parents.support, parents.reals, parents.best_row()
    while children.support < run.offspring_size:
        target = next_parent(run, children)
        if strategy == Strategy.RAND_1:
            base = guide = pick_other(run, Draw.ROW, rows, target)
        else:
            base, guide = best if strategy == Strategy.BEST_1 else target, best
        head = pick_other(run, Draw.ROW, rows, target, guide)
        tail = pick_other(run, Draw.ROW, rows, target, head, guide)
        f = factor + dither * fraction(run, Draw.FRACTION) if dither > 0 else factor
        donors = Donors(x[base], x[guide], x[head], x[tail])
        make_trial(run, children, target, donors, f, rate, parent, examples)
        run.trace.detail(Detail.MUTANT, base, guide, head, tail, f, rate, dither)
        finish_child(run, children, target, guide if guide != target else NO_PARENT)


@kernel
def make_trial(
    run: Run, children: Population, target: int, donors: Donors, f: float, rate: float,
    parent: Span, examples: Floats,
) -> int:  # fmt: skip
    """Begin a child by binomial crossover of the target and the mutant, and return its row."""
    child = begin_child(run, children, target)
    children.columns[child, parent[0]] = target
    trial, lower, upper, n = children.reals[child], run.lower, run.upper, run.length
    certain = pick(run, Draw.POSITION, n)
    for start in range(0, n, 64):
        coins = quick_mask(run, rate, start, n) | int(start <= certain < start + 64) << (
            certain & 63
        )
        for gene in range(start, min(start + 64, n)):
            old, mutant = trial[gene], _mutant_gene(donors, f, gene)
            # A gene that would pass a bound goes halfway from the target's value to that bound.
            bounded = min(max(mutant, lower[gene]), upper[gene])
            new = either(bounded == mutant, mutant, (old + bounded) / 2)
            trial[gene] = either(coins >> (gene & 63) & 1 == 1, new, old)
    if rarely(child < EXAMPLES):
        _keep_example(examples[child * EXAMPLE_VECTORS * n :], donors, f, n)
    if rarely(run.trace.on):
        for gene in range(n):
            mutant = _mutant_gene(donors, f, gene)
            run.trace.detail(Detail.MUTANT_GENE, gene, donors.tail[gene], mutant, trial[gene])
    return child


@kernel
def _mutant_gene(d: Donors, f: float, gene: int) -> float:
    return float(d.base[gene] + f * (d.guide[gene] - d.base[gene] + (d.head[gene] - d.tail[gene])))


@kernel
def _keep_example(example: Floats, d: Donors, f: float, n: int) -> None:
    for gene in range(n):
        example[gene] = d.base[gene]
        example[n + gene] = d.base[gene] + f * (d.guide[gene] - d.base[gene])
        example[2 * n + gene], example[3 * n + gene] = d.head[gene], d.tail[gene]
        example[4 * n + gene] = _mutant_gene(d, f, gene)
