"""A trigger for the search for every optimum, which spends little on hills that are known."""

from typing import Annotated

from engine.compiler.kernels import call, kernel
from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.core.details import Detail
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.reals import Reals
from engine.operators.convergence import GapShare, Patience, Progress, convergence
from engine.operators.hill_valley import has_valley
from engine.stages.decorators import operator
from engine.stages.optima import ERA, lowest_tie, margin_of, nearest_optimum, rediscover

_TEST_EVERY = 5
_NARROW = 1e-4
_PRECISION = 0.03  # as a share of the margin within which optima are equally good


@operator("extinction", Reals, needs_distances=True)
def end_of_climb(
    run: Run,
    population: Population,
    first_width: Annotated[Floats, State("How far apart its first children lay.", resets=True)],
    suspect: Annotated[Floats, State("The optimum on whose hill it was, or -1.", -1, resets=True)],
    era: Progress,
    gap_share: GapShare = 0.1,
    patience: Patience = 0.5,
) -> float:
    """Strike when the children have reached a top, or are on the hill of a known best optimum.

    A few points on the way to that optimum are evaluated, to see whether a valley lies between.
    It also strikes when `convergence` would, so that a lesser hill is left early.
    """
    children = run.offspring if run.offspring.support > 0 else population
    best, width = children.best_row(), 0.0
    call(run.measure_distances, run, children, best, children)
    for row in range(children.support):
        width = max(width, run.distances[row])
    if first_width[0] == 0:
        first_width[0] = width
    unevenness = children.score[best] - children.score[children.worst_row()]
    if 0 < width <= _NARROW and unevenness <= _PRECISION * margin_of(run):
        run.trace.detail(Detail.TOP_REACHED, width, unevenness)
        return 1.0
    is_due = (run.generation - run.extinct_at) % _TEST_EVERY == 0
    if is_due and _is_on_known_hill(run, children, best, width, suspect):
        return 1.0
    # Children with steps that are too short differ little, even far down a slope.
    share = gap_share if width < first_width[0] / 2 else gap_share / 100
    return convergence(run, population, era, share, patience)


@kernel
def _is_on_known_hill(
    run: Run, children: Population, best: int, width: float, suspect: Floats
) -> bool:
    """One test can miss a valley, so it takes two in a row that agree."""
    last, suspect[0] = suspect[0], -1
    place = nearest_optimum(run, children, best, lowest_tie(run))
    if place < 0 or run.distances[place] > max(2 * width, 10 * _NARROW):
        return False
    if run.optima.columns[place, ERA] == run.extinctions:  # this era set out to improve on it
        return False
    if has_valley(run, children.reals[best], children.score[best], place):
        return False
    suspect[0], run.is_hill_known = place, place == last
    if run.is_hill_known:
        rediscover(run, place, 1)
    run.trace.detail(Detail.KNOWN_HILL, run.is_hill_known, run.optima.copies[place])
    return bool(run.is_hill_known)
