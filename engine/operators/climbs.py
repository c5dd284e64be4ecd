"""The search for every optimum of real genes: each era climbs one hill, and records its top.

It builds on hill-valley clustering (Maree and others) and on repelling subpopulations (Ahrari and
others), which both steer restarts by an archive of optima. `starts.py` chooses where a climb
begins, and `end_of_climb.py` when it ends.
"""

import math
from collections.abc import Mapping
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.declarations import Span
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.operators.cma_es import (
    CmaSettings,
    Distribution,
    Settings,
    start,
)
from engine.operators.hill_valley import has_valley, put_trial
from engine.operators.restarted_cma_es import (
    FEWEST_CHILDREN,
    MAX_GENES,
    DrawnPointColumn,
    learn_from_generation,
    sample_generation,
    usual_children,
    widest_step,
)
from engine.operators.starts import KINDS, NAMES, Climb, Start, choose_start, next_kind
from engine.stages.decorators import breeding
from engine.stages.optima import (
    EFFORT,
    ISOLATION,
    add_optimum,
    lowest_tie,
    margin_of,
    meet_again,
    nearest_optimum,
    ties_best,
)

_FEW_GENES = 5  # With more, the differences between optima are a poorer guide.
_SAME_POINT = 1e-4
_NEAR = 0.01  # Optima this near in each gene are the same, unless a valley parts them.
_NARROW = 1e-3  # A climb at rest takes no longer steps than this.
_LEVEL = 100.0  # Its children's scores differ by at most this many times the margin of a tie.
_PRICE_OF_SUCCESS = 0.025  # the share of its cost that a climb pays if it finds a new best optimum


def _activity(state: Mapping[str, Floats]) -> str:
    if not state["age"][0]:
        return "random newcomers"
    return f"a climb from {NAMES[Start(int(state['kind'][0]) % KINDS)]}"


@kernel
def _learn_from_children(
    run: Run, parents: Population, children: Population, climb: Climb, s: CmaSettings,
    d: Distribution, drawn: Span,
) -> None:  # fmt: skip
    for row in range(children.support):
        if children.score[row] > climb.height[0] and run.is_feasible(children, row):
            climb.height[0] = children.score[row]
            for gene in range(run.length):
                climb.summit[gene] = children.reals[row, gene]
    climb.cost[0] += children.individuals
    best, worst = children.score[children.best_row()], children.score[children.worst_row()]
    climb.unevenness[0] = best - worst if best > worst else 0.0
    learn_from_generation(run, children, s, d, drawn)


@kernel
def _record_summit(
    run: Run, parents: Population, children: Population, climb: Climb, s: CmaSettings,
    d: Distribution,
) -> None:  # fmt: skip
    """As the era ends, put the climb's best point among the optima, and charge its cost."""
    optima, base, cost = run.optima, int(climb.base[0]), climb.cost[0]
    has_base = 0 <= base < optima.support
    effort, is_near_base = optima.columns[base, EFFORT] if has_base else 0.0, False
    if climb.height[0] > -math.inf and not run.is_hill_known:
        place = _same_optimum(run, climb)
        put_trial(run, climb.summit)
        run.trials.score[0] = climb.height[0]
        if has_base:
            nearest_optimum(run, run.trials, 0, -math.inf)
            is_near_base = run.distances[base] < optima.columns[base, ISOLATION] / 2
        was_best = place >= 0 and ties_best(run, optima.score[place])
        if ties_best(run, climb.height[0]) and not was_best:
            cost *= _PRICE_OF_SUCCESS
        is_narrow = widest_step(s, d) <= _NARROW
        is_at_rest = is_narrow and climb.unevenness[0] <= _LEVEL * margin_of(run)
        run.trace.detail(Detail.SUMMIT, climb.height[0], place >= 0, is_at_rest)
        if place >= 0:
            meet_again(run, place, run.trials, 0, is_at_rest)
        else:
            place = add_optimum(run, run.trials, 0, is_at_rest)
        if place >= 0 and is_near_base:
            optima.columns[place, EFFORT] = effort
    if has_base and not is_near_base and int(climb.kind[0]) == Start.RETRY:
        optima.columns[base, EFFORT] = max(0.0, effort - 1)  # more children would not have helped
    climb.spent[int(climb.payer[0]) % KINDS] += cost


@kernel
def _same_optimum(run: Run, climb: Climb) -> int:
    """The place of the optimum that the climb has found again, or -1."""
    genes, height, best = climb.summit, climb.height[0], -1
    if ties_best(run, height):  # a level top is one optimum, however wide it is
        put_trial(run, genes)
        best = nearest_optimum(run, run.trials, 0, lowest_tie(run))
        if best >= 0 and _is_same(run, genes, height, best, math.inf):
            return best
    put_trial(run, genes)
    place, near = nearest_optimum(run, run.trials, 0, -math.inf), _NEAR * math.sqrt(run.length)
    is_same = place >= 0 and place != best and _is_same(run, genes, height, place, near)
    return place if is_same else -1


@kernel
def _is_same(run: Run, genes: Floats, score: float, place: int, reach: float) -> bool:
    """Whether the genes are on the optimum in that place. `run.distances` must be from them."""
    distance = run.distances[place]
    if distance <= _SAME_POINT:
        return True
    return bool(distance <= reach and not has_valley(run, genes, score, place))


@breeding(
    Reals, learning=_learn_from_children, recording=_record_summit, needs_distances=True,
    growth=16, activity=_activity, max_length=MAX_GENES,
)  # fmt: skip
def climbs(
    run: Run,
    parents: Population,
    children: Population,
    climb: Climb,
    s: Settings,
    d: Distribution,
    drawn: DrawnPointColumn,
    newcomer: Annotated[float, Param("The share of climbs from a newcomer.", 0, 1000)] = 1.0,
    retry: Annotated[float, Param("The share of climbs from a known optimum.", 0, 1000)] = 1.0,
    difference: Annotated[
        float, Param("The share from an optimum plus the difference of two others.", 0, 1000)
    ] = 2.0,
    crossover: Annotated[float, Param("The share from a crossover of optima.", 0, 1000)] = 0.3,
) -> None:
    """Climb one hill in each era by CMA-ES, from a start that the optima found so far suggest.

    The kinds of start take turns by their shares of the evaluations, and a climb that finds a new
    best optimum is almost free. The share of differences shrinks above 5 genes. It takes
    up to 100 genes.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    before = run.evaluations
    if d.age[0] == 0:
        differing = difference * min(1.0, _FEW_GENES / s.n)
        kind = next_kind(run, climb, (newcomer, retry, differing, crossover))
        climb.payer[0], climb.cost[0] = kind, parents.support
        step, growth = choose_start(run, parents, climb, kind)
        if run.fault:
            return
        climb.brood[0] = growth * usual_children(s)
        start(run, s, d, climb.summit, step)
    if not run.is_offspring_fixed:
        run.offspring_size = int(min(max(climb.brood[0], FEWEST_CHILDREN), run.most_children))
        run.size = min(run.size, run.offspring_size)  # so that no newcomer survives
    if d.age[0] == 0:
        run.trace.detail(Detail.CLIMB, step, run.offspring_size)
        run.note(Note.LEARN, 1)
        run.note(Note.CHARGE, run.evaluations - before)
    sample_generation(run, children, s, d, drawn)
