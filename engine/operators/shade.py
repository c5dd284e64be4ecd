"""Success-history differential evolution: Tanabe and Fukunaga's SHADE 1.1, and L-SHADE.

It differs from their description in one way. When the population shrinks, the archive loses its
last places rather than random ones. Its places are overwritten at random, so that is much the same.
"""

import math
from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import copy_words, either
from engine.core.declarations import Column, Span, State, StateGroup
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, pick, pick_other, quick_normal
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.operators.differential_evolution import FEWEST_ROWS, Donors, Examples, make_trial
from engine.stages.births import NO_PARENT, ParentColumn, finish_child, next_parent, parent_of
from engine.stages.decorators import breeding

TERMINAL = -1.0
"""A slot's rate once its successes all had the rate 0. It then gives 0 for good."""
_SPREAD = 0.1
_LARGEST_GAIN = 1e290  # so that a sum of gains stays finite


class Mean(IntEnum):
    LEHMER = 0
    ARITHMETIC = 1


def _slots(setup: Any) -> int:
    return int(setup["breeding.memory"])


def _archive_rows(setup: Any) -> int:
    return max(1, math.ceil(setup["breeding.archive_size"] * setup["population.size"]))


class History(StateGroup):
    """What SHADE remembers of the trials that succeeded."""

    factors: Annotated[Floats, State("The memory of F.", 0.5, resets=True, times=_slots)]
    rates: Annotated[Floats, State("The memory of CR.", 0.5, resets=True, times=_slots)]
    updates: Annotated[Floats, State("How often a slot has been filled.", resets=True)]
    mean_factor: Annotated[Floats, State("The mean F in the memory.", 0.5, plotted=True)]
    mean_rate: Annotated[Floats, State("The mean CR in the memory.", 0.5, plotted=True)]
    archive: Annotated[
        Floats, State("The genes of parents that were beaten.", math.nan, int, times=_archive_rows)
    ]
    archived: Annotated[Floats, State("How many of those are in use.", resets=True)]
    examples: Examples


@kernel
def learn_from_successes(
    run: Run, parents: Population, children: Population, parent: Span, factor: Span, rate: Span,
    history: History, archive_size: float, mean_of_rates: Mean,
) -> None:  # fmt: skip
    """Archive each parent that its trial beats, and fill the next slot from those trials.

    The slot gets their Lehmer means Σ w x² / Σ w x, weighted by what each trial gained.
    """
    factors, rates = history.factors, history.rates
    archive, archived = history.archive, history.archived
    n, room = run.length, archive_room(run, history, archive_size)
    f_sum = f_squares = cr_sum = cr_squares = 0.0
    for child in range(children.support):
        row = parent_of(run, children, child, parent, parents.support)
        if children.score[child] > parents.score[row]:
            gain = min(children.score[child] - parents.score[row], _LARGEST_GAIN)
            f, cr = children.columns[child, factor[0]], children.columns[child, rate[0]]
            f_sum, f_squares = f_sum + gain * f, f_squares + gain * f * f
            weight = gain * cr if mean_of_rates == Mean.LEHMER else gain
            cr_sum, cr_squares = cr_sum + weight, cr_squares + weight * cr
            place = -1
            if room > 0:
                place = int(archived[0]) if archived[0] < room else pick(run, Draw.SLOT, room)
                archived[0] = min(archived[0] + 1, room)
                copy_words(archive[place * n : (place + 1) * n].view(np.int64), parents.genes[row])
            run.trace.detail(Detail.SUCCESS, child, f, cr, gain, place)
    slot = int(history.updates[0]) % len(factors)
    old_factor, old_rate = factors[slot], rates[slot]
    if f_sum > 0:
        factors[slot] = f_squares / f_sum
        rates[slot] = cr_squares / cr_sum if cr_sum > 0 and old_rate != TERMINAL else TERMINAL
        history.updates[0] += 1
    history.mean_factor[0] = history.mean_rate[0] = 0.0
    for each in range(len(factors)):
        history.mean_factor[0] += factors[each] / len(factors)
        history.mean_rate[0] += max(rates[each], 0.0) / len(rates)
    run.trace.detail(
        Detail.HISTORY,
        slot,
        old_factor,
        factors[slot],
        old_rate,
        rates[slot],
        mean_of_rates == Mean.LEHMER,
    )
    run.note(Note.LEARN)


@breeding(Reals, compiles_twice=True, learning=learn_from_successes, fewest_rows=FEWEST_ROWS)
def shade(
    run: Run,
    parents: Population,
    children: Population,
    parent: ParentColumn,
    factor: Annotated[Span, Column("The factor F with which the row was made.", 0.5)],
    rate: Annotated[Span, Column("The crossover rate CR with which the row was made.", 0.5)],
    history: History,
    trials: Annotated[Floats, State("The trials made since the start.", resets=True)],
    horizon: Annotated[
        int,
        Param(
            "The trials over which it shrinks. The run's budget is the usual choice.",
            1,
            auto=("10,000 × genes", lambda run: 10_000 * run.length),
            applies=lambda values: values["shrinking"],
        ),
    ],
    memory: Annotated[int, Param("Pairs of F and CR that are remembered.", 1, 10_000)] = 6,
    best_share: Annotated[float, Param("p: a guide is among this share of the best.", 0, 1)] = 0.11,
    archive_size: Annotated[float, Param("Beaten parents kept for each row.", 0, 4)] = 2.6,
    mean_of_rates: Annotated[
        Mean, Param("How successful rates are averaged. The first SHADE took the arithmetic mean.")
    ] = Mean.LEHMER,
    shrinking: Annotated[bool, Param("Whether the population shrinks steadily to 4 rows.")] = False,
) -> None:
    """Differential evolution that draws F and CR near the values that have lately succeeded.

    Each row moves towards one of the best, and by a difference whose tail may be a parent that was
    beaten earlier (current-to-pbest/1). With `shrinking` it is L-SHADE.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    if run.breeding_round == 0:
        archive_room(run, history, archive_size)
        if shrinking:
            shrink(run, trials[0], horizon)
        trials[0] += run.offspring_size
    breed_trials(run, parents, children, parent, factor, rate, history, best_share)


@kernel
def breed_trials(
    run: Run, parents: Population, children: Population, parent: Span, factor: Span, rate: Span,
    history: History, best_share: float,
) -> None:  # fmt: skip
    rows, x, n, archive = parents.support, parents.reals, run.length, history.archive
    leaders = run.best_rows(parents, max(2, int(best_share * rows + 0.5)))
    while children.support < run.offspring_size:
        target = next_parent(run, children)
        f, cr = _draw_from_memory(run, history.factors, history.rates)
        guide = leaders[pick(run, Draw.LEADER, len(leaders))]
        run.trace.detail(Detail.LEADERS, guide, len(leaders))
        head = pick_other(run, Draw.ROW, rows, target)
        tail = pick_other(run, Draw.ROW, rows + int(history.archived[0]), target, head)
        start = max(0, tail - rows) * n
        tail_genes = either(tail < rows, x[min(tail, rows - 1)], archive[start : start + n])
        donors = Donors(x[target], x[guide], x[head], tail_genes)
        child = make_trial(run, children, target, donors, f, cr, parent, history.examples)
        children.columns[child, factor[0]], children.columns[child, rate[0]] = f, cr
        run.trace.detail(Detail.MUTANT, target, guide, head, tail, f, cr)
        finish_child(run, children, target, guide if guide != target else NO_PARENT)


@kernel
def _draw_from_memory(run: Run, factors: Floats, rates: Floats) -> tuple[float, float]:
    """CR is normal round a random slot's rate, and F follows Cauchy's law round its factor."""
    slot, f, cr = pick(run, Draw.SLOT, len(factors)), 0.0, 0.0
    if rates[slot] != TERMINAL:
        cr = min(max(rates[slot] + _SPREAD * quick_normal(run), 0.0), 1.0)
    while f <= 0:
        cauchy = math.tan(math.pi * (fraction(run, Draw.FRACTION) - 0.5))
        f = min(factors[slot] + _SPREAD * cauchy, 1.0)
    run.trace.detail(Detail.REMEMBERED, slot, factors[slot], rates[slot], _SPREAD, f, cr)
    return f, cr


@kernel
def archive_room(run: Run, history: History, archive_size: float) -> int:
    """The places in the archive, which follow the population's size. Any surplus is dropped."""
    archive, archived = history.archive, history.archived
    rows = min(run.size, run.population.support)
    room = min(int(archive_size * rows + 0.5), len(archive) // run.length)
    # The archive is blank after a change of setup that has resized it.
    archived[0] = 0 if math.isnan(archive[0]) else min(archived[0], room)
    return room


@kernel
def shrink(run: Run, trials: float, horizon: int) -> None:
    """Lower this generation's children and survivors, on a straight line from the size to 4."""
    first = run.size
    run.offspring_size = min(run.offspring_size, _size_after(first, trials, horizon))
    trials += run.offspring_size
    run.size = _size_after(first, trials, horizon)
    if run.size < run.population.support:
        run.trace.detail(Detail.SHRINKING, trials, horizon, first, FEWEST_ROWS, run.size)
        run.note(Note.LEARN)


@kernel
def _size_after(first: int, trials: float, horizon: int) -> int:
    return min(first, int(first - (first - FEWEST_ROWS) * min(trials / horizon, 1.0) + 0.5))
