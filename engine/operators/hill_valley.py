"""Ursem's hill-valley test: two points are on one hill if no point between them is below both."""

import math

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats
from engine.core.details import Detail
from engine.core.run import BLANK_ROW, Run
from engine.stages.optima import margin_of

POINTS = 3
_STRIDE = 0.381966  # Even steps could land on every peak of a regular landscape.


@kernel
def put_trial(run: Run, genes: Floats) -> None:
    """Write a point, cut off at the bounds, in the first row of `run.trials`."""
    trials = run.trials
    trials.copy_row(0, run.nursery, BLANK_ROW)
    trials.support = trials.individuals = trials.copies[0] = 1
    for gene in range(run.length):
        trials.reals[0, gene] = min(max(genes[gene], run.lower[gene]), run.upper[gene])
    trials.touch(0)


@kernel
def score_trial(run: Run) -> float:
    """Repair and evaluate that point. One that the setup rejects has the lowest score."""
    call(run.repair, run, run.trials, 0)
    if run.fault or (run.rejecting and not run.is_feasible(run.trials, 0)):
        return -math.inf
    return run.score_of(run.trials, 0)


@kernel
def has_valley(run: Run, genes: Floats, score: float, place: int) -> bool:
    """Whether a valley lies between a point and the optimum in that place. It evaluates points."""
    goal, height = run.optima.reals[place], run.optima.score[place]
    point, share = run.scratch_floats[: run.length], 0.5
    floor, is_found = min(score, height) - margin_of(run), False
    for _ in range(POINTS):
        for gene in range(run.length):
            point[gene] = genes[gene] + share * (goal[gene] - genes[gene])
        put_trial(run, point)
        between = score_trial(run)
        run.trace.detail(Detail.PROFILE, share, between)
        if between < floor:
            is_found = True
            break
        share += _STRIDE - math.floor(share + _STRIDE)
    run.trace.detail(Detail.VALLEY_TEST, score, height, is_found)
    return is_found
