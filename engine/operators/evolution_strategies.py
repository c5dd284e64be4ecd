"""The classic evolution strategies: Rechenberg's 1/5 rule, and Schwefel's self-adapted steps."""

import math
from enum import IntEnum
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import either
from engine.core.declarations import Column, Span, State
from engine.core.details import Detail
from engine.core.draws import Draw, mask, pick, quick_normal
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.operators.bounds import Bounds, BoundsParameter, within
from engine.operators.distributions import SMALLEST_STEP, FirstStep
from engine.stages.births import NO_PARENT, begin_child, finish_child
from engine.stages.decorators import breeding

_FIRST_STEP = 0.1


class Recombination(IntEnum):
    DISCRETE = 0
    INTERMEDIATE = 1
    NONE = 2


class StepSizes(IntEnum):
    EACH_GENE = 0
    ONE = 1


@breeding(Reals)
def one_fifth_rule(
    run: Run,
    parents: Population,
    children: Population,
    born: Annotated[Span, Column("The generation in which the row was bred.", shown=False)],
    age: Annotated[Floats, State("The generations bred since the start.", resets=True)],
    successes: Annotated[Floats, State("The successes in this period.", resets=True)],
    step_size: Annotated[Floats, State("σ, as a share of each range.", math.nan, plotted=True)],
    period: Annotated[
        int,
        Param(
            "Generations between changes of the step size.",
            1,
            auto=("the genes, or 5 if that is more", lambda run: max(5, run.length)),
        ),
    ],
    factor: Annotated[float, Param("The step size shrinks by this factor.", 0.1, 1)] = 0.817,
    first_step: FirstStep = _FIRST_STEP,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Add normal noise to a parent, with a step size that aims at one success in five.

    More successes than that mean that the steps are too timid, and fewer that they overshoot
    (Rechenberg). A generation succeeds if one of its children becomes the best row.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    if run.breeding_round == 0:
        if age[0] == 0:
            step_size[0] = first_step
        else:
            is_success = parents.column(parents.best_row(), born)[0] == run.generation - 1
            successes[0] += is_success
            tried, old = (int(age[0]) - 1) % period + 1, step_size[0]
            if tried == period and 5 * successes[0] != period:
                new = old / factor if 5 * successes[0] > period else old * factor
                step_size[0] = min(max(new, SMALLEST_STEP), 1.0)
            run.trace.detail(
                Detail.SUCCESSES, is_success, successes[0], tried, period, factor, old, step_size[0]
            )
            run.note(Note.LEARN)
            successes[0] *= tried < period
        age[0] += 1
    while children.support < run.offspring_size:
        parent = _draw_parent(run, parents)
        child = begin_child(run, children, parent)
        children.column(child, born)[0] = run.generation
        for gene in range(run.length):
            _mutate(run, children.reals[child], gene, step_size[0], bounds)
        finish_child(run, children, parent)


@breeding(Reals)
def self_adaptation(
    run: Run,
    parents: Population,
    children: Population,
    step_sizes: Annotated[
        Span, Column("Each gene's standard deviation, as a share of its range.", _FIRST_STEP, int)
    ],
    step_size: Annotated[
        Floats, State("The mean step size of the best parent.", _FIRST_STEP, plotted=True)
    ],
    recombination: Annotated[
        Recombination,
        Param("A child takes each gene from one of two parents, or their mean, or has one parent."),
    ] = Recombination.DISCRETE,
    steps: Annotated[
        StepSizes, Param("A row has a step size for each gene, or one for them all.")
    ] = StepSizes.EACH_GENE,
    bounds: BoundsParameter = Bounds.REFLECT,
) -> None:
    """Breed from random parents, with step sizes that are inherited and mutate too (Schwefel).

    Step sizes that make good children survive with them. With the replacement `generational`
    this is a (μ, λ) strategy, and with `best` it is (μ + λ).
    """
    run.note(Note.STAGE, Stage.BREEDING)
    n, is_one = run.length, steps == StepSizes.ONE
    tau_shared = 1 / math.sqrt(n if is_one else 2 * n)
    tau_own = 0.0 if is_one else 1 / math.sqrt(2 * math.sqrt(n))
    step_size[0] = parents.column(parents.best_row(), step_sizes).sum() / n
    while children.support < run.offspring_size:
        parent, mate = _draw_parent(run, parents), NO_PARENT
        child = begin_child(run, children, parent)
        genes, sigmas = children.reals[child], children.column(child, step_sizes)
        if recombination != Recombination.NONE:
            mate = _draw_parent(run, parents)
            others = parents.column(mate, step_sizes)
            for gene in range(n):
                sigmas[gene] = (sigmas[gene] + others[gene]) / 2
            _recombine(run, genes, parents.reals[mate], recombination)
            run.trace.detail(Detail.RECOMBINED, mate, recombination == Recombination.DISCRETE)
        # The step sizes mutate first, so that the child's fitness is a test of the new ones.
        shared = tau_shared * quick_normal(run)
        for gene in range(n):
            own = 0.0 if is_one else tau_own * quick_normal(run)
            old = sigmas[gene]
            sigmas[gene] = min(max(old * math.exp(shared + own), SMALLEST_STEP), 1.0)
            run.trace.detail(Detail.OWN_STEP, gene, old, own, sigmas[gene])
        run.trace.detail(Detail.OWN_STEPS, tau_shared, tau_own)
        for gene in range(n):
            _mutate(run, genes, gene, sigmas[gene], bounds)
        finish_child(run, children, parent, mate)


@kernel
def _draw_parent(run: Run, parents: Population) -> int:
    """Every individual has the same chance, whatever its fitness."""
    if parents.individuals == 1:
        return 0
    row = parents.search(pick(run, Draw.ENTRANT, parents.individuals))
    run.trace.detail(Detail.PARENT, row)
    return row


@kernel
def _recombine(run: Run, genes: Floats, other: Floats, recombination: Recombination) -> None:
    coins = 0
    for gene in range(len(genes)):
        if recombination == Recombination.INTERMEDIATE:
            genes[gene] = (genes[gene] + other[gene]) / 2
            continue
        if gene & 63 == 0:
            coins = mask(run, 0.5, gene, len(genes))
        genes[gene] = either(coins >> (gene & 63) & 1 == 1, other[gene], genes[gene])


@kernel
def _mutate(run: Run, genes: Floats, gene: int, sigma: float, bounds: Bounds) -> None:
    step = sigma * quick_normal(run) * (run.upper[gene] - run.lower[gene])
    genes[gene] = within(run, gene, genes[gene] + step, bounds)
    run.trace.detail(Detail.GAUSSIAN, gene, sigma, genes[gene])
