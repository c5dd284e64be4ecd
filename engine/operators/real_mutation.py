"""Mutation of real vectors."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import either
from engine.core.declarations import Column, Span
from engine.core.details import Detail
from engine.core.draws import Draw, exponential, fraction, happens, next_gene, normal, pick
from engine.core.parameters import Param
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.encodings.reals import Reals
from engine.operators.bounds import Bounds, BoundsParameter, within
from engine.stages.decorators import GeneProbability, mutation

Sigma = Annotated[float, Param("Standard deviation, as a share of the gene's range.", 0, 10)]


@kernel
def _shift(genes: Floats, gene: int, run: Run, share: float, bounds: Bounds) -> None:
    """Move a gene by a share of its range."""
    step = share * (run.upper[gene] - run.lower[gene])
    genes[gene] = within(run, gene, genes[gene] + step, bounds)


@kernel
def _add_noise(genes: Floats, gene: int, run: Run, sigma: float, bounds: Bounds) -> None:
    _shift(genes, gene, run, sigma * normal(run), bounds)
    run.trace.detail(Detail.GAUSSIAN, gene, sigma, genes[gene])


@mutation(Reals)
def gaussian(
    genes: Floats,
    position: int,
    run: Run,
    probability: GeneProbability,
    sigma: Sigma = 0.1,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Add normally distributed noise to some genes."""
    _add_noise(genes, position, run, sigma, bounds)


@mutation(Reals)
def polynomial(
    genes: Floats,
    position: int,
    run: Run,
    probability: GeneProbability,
    index: Annotated[float, Param("The higher, the smaller the steps.", 0, 1000)] = 20.0,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Move some genes by a share d of their range, with density (1 - |d|) to the power `index`."""
    size = 1 - math.exp(-exponential(run) / (index + 1))
    share = either(happens(run, Draw.COIN, 0.5), size, -size)
    _shift(genes, position, run, share, bounds)
    run.trace.detail(Detail.POLYNOMIAL, position, index, share, genes[position])


@mutation(Reals)
def multiscale(
    genes: Floats,
    run: Run,
    decades: Annotated[float, Param("Powers of ten that the steps span.", 0, 16)] = 3.0,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> bool:
    """Move one gene by a step of any size, from its whole range down, each decade as often."""
    size = math.exp(-math.log(10) * decades * fraction(run, Draw.FRACTION))
    share = either(happens(run, Draw.COIN, 0.5), size, -size)
    gene = pick(run, Draw.POSITION, len(genes))
    _shift(genes, gene, run, share, bounds)
    run.trace.detail(Detail.MULTISCALE, gene, decades, share, genes[gene])
    return True


@mutation(Reals)
def multiset_gaussian(
    genes: Floats,
    run: Run,
    clone: int,
    genes_changed: Annotated[float, Param("Mean number of genes that clone 1 changes.", 0)] = 0.1,
    sigma: Sigma = 0.1,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> bool:
    """Gaussian mutation that is more frequent but finer for each further copy (MuGauss).

    Clone k changes k times as many genes as clone 1, and each halves the standard deviation.
    """
    spacing = spacing_of(min(1.0, genes_changed * clone / len(genes)))
    gene = first = next_gene(run, spacing, 0, len(genes))
    while gene < len(genes):
        _add_noise(genes, gene, run, sigma * math.pow(0.5, clone - 1), bounds)
        gene = next_gene(run, spacing, gene + 1, len(genes))
    return first < len(genes)


@mutation(Reals)
def self_adaptive(
    genes: Floats,
    run: Run,
    step_size: Annotated[
        Span, Column("The standard deviation of mutation, as a share of each range.", start=0.1)
    ],
    bounds: BoundsParameter = Bounds.REFLECT,
) -> bool:
    """Gaussian mutation whose step size is inherited, and itself mutates first (Schwefel).

    A step size that makes good children survives with them, so it needs no tuning.
    """
    step = run.brood.column(run.child, step_size)
    inherited = step[0]
    step[0] = min(1.0, inherited * math.exp(normal(run) / math.sqrt(len(genes))))
    run.trace.detail(Detail.STEP_SIZE, inherited, step[0])
    for gene in range(len(genes)):
        _add_noise(genes, gene, run, step[0], bounds)
    return True
