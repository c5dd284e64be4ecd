"""A portfolio of methods for real genes, which gives each era to one of them."""

import math
from typing import Annotated, Any

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.declarations import Column, Span, State
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.operators.breeding import mating as mate
from engine.operators.cma_es import (
    CmaSettings,
    Distribution,
    Settings,
    start,
)
from engine.operators.differential_evolution import FEWEST_ROWS
from engine.operators.draws import log_uniform
from engine.operators.eras import Era, Eras, activity, kind_of, next_kind
from engine.operators.restarted_cma_es import (
    FEWEST_CHILDREN,
    MAX_GENES,
    DrawnPointColumn,
    learn_from_generation,
    sample_generation,
    usual_children,
)
from engine.operators.shade import (
    History,
    Mean,
    archive_room,
    breed_trials,
    learn_from_successes,
    shrink,
)
from engine.stages.births import ParentColumn
from engine.stages.decorators import breeding

_WIDE_STEP = 0.2  # as a share of each range
_MATINGS, _TRIALS = 10, 30  # the children of an era of mating or SHADE, for each row and gene
_LONGER = 1.5  # Each era of SHADE is this many times as long as the last.
_MOST_GROWTHS = 20.0  # so that no power overflows
_SLOTS, _BEST_SHARE, _ARCHIVE_SIZE = 6, 0.25, 1.4
_FIRST_RATE = 0.3  # it is low, since CMA-ES sees to genes that depend on each other


def _archive_rows(setup: Any) -> int:
    return math.ceil(_ARCHIVE_SIZE * int(setup["population.size"]))


class FixedHistory(History):
    """SHADE's history, with fixed sizes in place of parameters, and with nothing plotted."""

    factors: Annotated[Floats, State("SHADE's memory of F.", 0.5, _SLOTS, resets=True)]
    rates: Annotated[Floats, State("SHADE's memory of CR.", _FIRST_RATE, _SLOTS, resets=True)]
    mean_factor: Annotated[Floats, State("The mean F in the memory.", 0.5)]
    mean_rate: Annotated[Floats, State("The mean CR in the memory.", _FIRST_RATE)]
    archive: Annotated[
        Floats, State("The genes of parents that were beaten.", math.nan, int, times=_archive_rows)
    ]


@kernel
def _learn_from_children(
    run: Run, parents: Population, children: Population, eras: Eras, s: CmaSettings,
    d: Distribution, drawn: Span, history: History, parent: Span, factor: Span, rate: Span,
) -> None:  # fmt: skip
    if d.age[0] > 0:
        learn_from_generation(run, children, s, d, drawn)
    elif kind_of(eras) == Era.SHADE:
        learn_from_successes(
            run, parents, children, parent, factor, rate, history, _ARCHIVE_SIZE, Mean.ARITHMETIC
        )


@breeding(
    Reals, mates=True, learning=_learn_from_children, growth=16, activity=activity,
    max_length=MAX_GENES,
)  # fmt: skip
def portfolio(
    run: Run,
    parents: Population,
    children: Population,
    eras: Eras,
    s: Settings,
    d: Distribution,
    drawn: DrawnPointColumn,
    history: FixedHistory,
    parent: ParentColumn,
    factor: Annotated[Span, Column("The F with which SHADE made the row.", 0.5, shown=False)],
    rate: Annotated[Span, Column("The CR with which SHADE made the row.", 0.5, shown=False)],
    opening: Annotated[int, Param("Generations of mating with which the run begins.", 0)] = 3,
    mating: Annotated[float, Param("The share of eras that cross and mutate.", 0, 1000)] = 0.3,
    shade: Annotated[float, Param("The share of differential evolution (SHADE).", 0, 1000)] = 1.0,
    large: Annotated[float, Param("The share of CMA-ES with ever more children.", 0, 1000)] = 2.0,
    small: Annotated[float, Param("The share of quick restarts of CMA-ES.", 0, 1000)] = 0.7,
    nearby: Annotated[float, Param("The share of CMA-ES near the archive's best.", 0, 1000)] = 0.7,
) -> None:
    """Give each era between extinctions to one method: mating, SHADE or a kind of CMA-ES.

    The first era mates briefly, and each later one goes to the method that has bred least for its
    share. CMA-ES finishes what mating or SHADE has begun. It takes up to 100 genes.
    """
    is_choosing = eras.bred[0] == 0 and eras.begun[Era.MATING.value] > 0
    if is_choosing:
        run.note(Note.STAGE, Stage.BREEDING)
        eras.kind[0] = next_kind(run, eras, _usable(run, mating, shade, large, small, nearby))
        run.note(Note.LEARN, 1)
    kind = kind_of(eras)
    eras.begun[kind] += eras.bred[0] == 0
    is_opening = kind == Era.MATING and eras.begun[kind] == 1
    horizon = float(opening) * run.size if is_opening else _horizon(run, s, kind, eras.begun[kind])
    is_due = eras.bred[0] >= horizon and run.most_children >= FEWEST_CHILDREN
    is_sampling = is_due or d.age[0] > 0
    if (is_sampling or kind != Era.MATING) and not is_choosing:  # mating notes its own stages
        run.note(Note.STAGE, Stage.BREEDING)

    if is_sampling:
        if d.age[0] == 0:
            _start_sampling(run, parents, eras, s, d, is_opening)
        if not run.is_offspring_fixed:
            run.offspring_size = min(max(int(eras.brood[0]), FEWEST_CHILDREN), run.most_children)
        sample_generation(run, children, s, d, drawn)
    elif kind == Era.SHADE:
        if run.breeding_round == 0 and not run.is_offspring_fixed:
            shrink(run, eras.bred[0], int(horizon))
        archive_room(run, history, _ARCHIVE_SIZE)
        breed_trials(run, parents, children, parent, factor, rate, history, _BEST_SHARE)
    else:
        for row in range(parents.support):  # a child inherits this, and so meets its own parent
            parents.columns[row, parent[0]] = row
        mate(run, parents, children)
    eras.bred[0] += children.support - run.newborn
    eras.spent[kind] += children.support - run.newborn


@kernel
def _usable(
    run: Run, mating: float, shade: float, large: float, small: float, nearby: float
) -> tuple[float, ...]:
    """The share of each kind of era. A method has none if there are too few rows or children."""
    if run.most_children < FEWEST_CHILDREN:
        large = small = nearby = 0.0
    return mating, shade if run.size >= FEWEST_ROWS else 0.0, large, small, nearby


@kernel
def _horizon(run: Run, s: CmaSettings, kind: int, number: float) -> float:
    """The children that the era of this kind and number breeds before CMA-ES takes over."""
    if kind == Era.MATING:
        return float(_MATINGS * run.size * s.n)
    if kind == Era.SHADE:
        return _TRIALS * run.size * s.n * math.pow(_LONGER, min(number - 1, _MOST_GROWTHS))
    return 0.0


@kernel
def _start_sampling(
    run: Run, parents: Population, eras: Eras, s: CmaSettings, d: Distribution, is_opening: bool
) -> None:
    """Choose the centre, the step size and the number of children with which CMA-ES begins."""
    kind, best, sigma = kind_of(eras), parents.best_row(), _WIDE_STEP
    children = float(max(usual_children(s), run.size // 6))
    if kind == Era.LARGE:
        earlier = eras.begun[kind] - 1
        children *= min(6 + s.n / 2, 16.0) * math.pow(2.0, min(earlier, _MOST_GROWTHS))
        sigma /= math.pow(1.6, earlier % 5)  # as in Loshchilov's NIPOP-aCMA-ES
    elif kind == Era.SMALL:
        sigma = log_uniform(run, 0.01, _WIDE_STEP)
    elif kind == Era.NEARBY:
        sigma, children = log_uniform(run, 0.003, 0.05), 4 * children
    elif not is_opening:
        sigma = max(1e-12, _spread(parents, best, s) / 2)
    eras.brood[0] = min(children, run.most_children)
    run.trace.detail(Detail.HANDOVER, kind, eras.bred[0])
    if kind == Era.NEARBY and run.archive.support > 0:
        start(run, s, d, run.archive.reals[run.archive.best_row()], sigma)
        run.trace.detail(Detail.ARCHIVED_CENTRE, sigma)
    else:
        start(run, s, d, parents.reals[best], sigma)
        run.trace.detail(Detail.FIRST_DISTRIBUTION, best, sigma)
    run.note(Note.LEARN, 1)


@kernel
def _spread(population: Population, centre: int, s: CmaSettings) -> float:
    """The root mean square of the genes' distances from that row's, in shares of their ranges."""
    x, total = population.reals, 0.0
    for row in range(population.support):
        for i in range(s.n):
            gap = (x[row, s.genes[i]] - x[centre, s.genes[i]]) * s.inverse_spans[i]
            total += gap * gap
    return math.sqrt(total / (s.n * population.support))
