"""The univariate marginal distribution algorithm, which models each gene by itself."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import rarely
from engine.core.declarations import State
from engine.core.details import Detail
from engine.core.draws import Draw, happens, quick_normal
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.bits import Bits, bit, bit_string
from engine.encodings.reals import Reals
from engine.operators.bounds import Bounds, BoundsParameter, within
from engine.operators.distributions import ranked_rows
from engine.stages.births import NO_PARENT, begin_child, finish_child
from engine.stages.decorators import breeding

Share = Annotated[float, Param("Share of the population that the model learns from.", 0.001, 1)]


@breeding(Bits)
def umda(
    run: Run,
    parents: Population,
    children: Population,
    chances: Annotated[Floats, State("Each bit's chance of a one.", 0.5, int, resets=True)],
    margin: Annotated[
        float,
        Param(
            "Chances stay this far from 0 and 1, so that no allele is lost for good.",
            0,
            0.5,
            ("1 / length", lambda run: 1 / max(3, run.length)),
        ),
    ],
    share: Share = 0.5,
    rate: Annotated[
        float, Param("How far the chances move to the new shares. Below 1 this is PBIL.", 0, 1)
    ] = 1.0,
) -> None:
    """Count the ones at each position among the best parents, and draw children with those odds.

    This estimation-of-distribution algorithm has no crossover and no mutation (Mühlenbein).
    """
    run.note(Note.STAGE, Stage.BREEDING)
    if run.breeding_round == 0:
        rows, ones = _best_share(run, parents, share), run.scratch[0]
        ones[:] = 0
        for row in rows:
            genes = bit_string(run, parents, row)
            for gene in range(run.length):
                ones[gene] += bit(genes, gene)
        for gene in range(run.length):
            old = chances[gene]
            new = (1 - rate) * old + rate * ones[gene] / len(rows)
            chances[gene] = min(max(new, margin), 1 - margin)
            run.trace.detail(Detail.MARGINAL, gene, ones[gene], old, chances[gene])
        run.trace.detail(Detail.MARGINALS, len(rows), rate, margin)
        run.note(Note.LEARN)
    while children.support < run.offspring_size:
        words = children.genes[begin_child(run, children, NO_PARENT)]
        for gene in range(run.length):
            words[gene >> 6] |= int(happens(run, Draw.COIN, chances[gene])) << (gene & 63)
        run.trace.detail(Detail.TOSSED)
        finish_child(run, children, NO_PARENT)


def _on_reals(
    run: Run,
    parents: Population,
    children: Population,
    mean: Annotated[Floats, State("Each gene's mean.", size=int)],
    deviation: Annotated[Floats, State("Each gene's standard deviation.", size=int)],
    share: Share = 0.5,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Fit a normal curve to each gene of the best parents, and draw children from those curves.

    This estimation-of-distribution algorithm has no crossover and no mutation (Larrañaga).
    """
    run.note(Note.STAGE, Stage.BREEDING)
    if run.breeding_round == 0:
        rows = _best_share(run, parents, share)
        for gene in range(run.length):
            mean[gene], deviation[gene] = _fit_normal(run, parents, rows, gene)
            run.trace.detail(Detail.CENTRE, gene, mean[gene], deviation[gene])
        _note_ellipse(run, mean, deviation)
        run.trace.detail(Detail.FITTED)
        run.note(Note.LEARN)
    while children.support < run.offspring_size:
        genes = children.reals[begin_child(run, children, NO_PARENT)]
        for gene in range(run.length):
            value = mean[gene] + deviation[gene] * quick_normal(run)
            genes[gene] = within(run, gene, value, bounds)
            run.trace.detail(Detail.CENTRE, gene, mean[gene], deviation[gene])
        _note_ellipse(run, mean, deviation)
        run.trace.detail(Detail.SAMPLED)
        finish_child(run, children, NO_PARENT)


_on_reals.__name__ = umda.__name__  # a setup calls both by one name
breeding(Reals)(_on_reals)


@kernel
def _best_share(run: Run, parents: Population, share: float) -> Ints:
    count = max(2, math.ceil(share * run.size - 1e-9))  # one row alone would have no spread
    rows = ranked_rows(run, parents, min(count, parents.individuals))
    for row in rows:
        run.trace.detail(Detail.WEIGHT, row, 1 / len(rows))
    run.trace.detail(Detail.WEIGHTED, len(rows))
    return rows


@kernel
def _fit_normal(run: Run, parents: Population, rows: Ints, gene: int) -> tuple[float, float]:
    """Gaps are divided by the widest, so that their squares neither overflow nor vanish."""
    origin, offset, widest, squares = parents.reals[rows[0], gene], 0.0, 1e-300, 0.0
    for row in rows:
        offset += parents.reals[row, gene] - origin
        widest = max(widest, abs(parents.reals[row, gene] - origin))
    mean = min(max(origin + offset / len(rows), run.lower[gene]), run.upper[gene])
    for row in rows:
        gap = (parents.reals[row, gene] - mean) / widest
        squares += gap * gap
    return mean, widest * math.sqrt(squares / len(rows))


@kernel
def _note_ellipse(run: Run, mean: Floats, deviation: Floats) -> None:
    if rarely(run.trace.on):
        y = min(1, run.length - 1)
        run.trace.detail(Detail.ELLIPSE, 0, y, mean[0], mean[y], deviation[0], deviation[y], 0.0)
