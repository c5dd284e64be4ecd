"""The distinct optima of a run as people see them: those recorded, and those that it holds now."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.compiler.kernels import NO_HOOK, call, kernel
from engine.compiler.native import compiled, hook_of
from engine.core.declarations import NO_COLUMNS, Layout
from engine.core.encoding import Encoding, Flags
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Table
from engine.setups.setup import Setup
from engine.simulation.state import Checkpoint, Rows
from engine.stages.optima import COLUMNS, CONFIRMED, meet, meet_optima, meet_ties, tie_margin
from engine.support.wording import count

_MOST_OPTIMA = 1000
_MOST_WORDS = 1 << 17
_RADIUS = 0.01
_FEWEST_RESTARTS = 5
_LAYOUT = Layout(COLUMNS, 0)


def room_for_optima(encoding: Encoding) -> int:
    """Every checkpoint holds the table, so a long genome has fewer rows."""
    return max(16, min(_MOST_OPTIMA, _MOST_WORDS // encoding.words))


def optima_table(encoding: Encoding, rows: int) -> Population:
    return Population(rows, encoding.words, True, Table.UNTRACED, NO_TRACE, _LAYOUT)


def no_optima(encoding: Encoding) -> Rows:
    return Rows.of(optima_table(encoding, 0))


def radius_of(encoding: Encoding) -> float:
    """Points this near, where each range is 1, are one optimum. Discrete genotypes must match."""
    if encoding.is_continuous:
        return _RADIUS * (encoding.genotype_count == math.inf)
    return _RADIUS * (encoding.variable_bounds is not None)


def install_optima(run: Run, setup: Setup) -> None:
    """Have extinctions record optima. Lucky draws and trade-offs are no optima."""
    problem = setup.problem
    if problem.noisy or problem.objectives:
        return
    problem.encoding.install_distance(run)
    if not run.meet_optima.code:  # a breeding operator may have its own way
        run.meet_optima = hook_of(meet_optima)
    run.meet_ties = hook_of(meet_ties) if run.all_optima and not run.optimum_radius else NO_HOOK


def spread_of(rows: Rows) -> float:
    """A scale for the fitness: how far the best quarter of a random population reaches."""
    scores = np.unique(rows.score[np.isfinite(rows.score)])
    spread = float(scores[-1]) - float(scores[3 * (len(scores) - 1) // 4]) if len(scores) else 0.0
    return spread if math.isfinite(spread) else 0.0


@dataclass(frozen=True, eq=False)
class Optima:
    rows: Rows
    """The best first. A row's copies are the times that it was found."""
    is_best: Flags
    """Whether each is as good as the best."""
    is_cut: bool = False
    """Whether there was no room for more."""
    singles: int = 0
    finds: int = 0
    """The finds on which `chance_of_new` rests. `singles` counts the optima found only once."""

    @property
    def chance_of_new(self) -> float | None:
        """Good and Turing's estimate that another restart finds a new optimum, if there is one."""
        return self.singles / self.finds if self.finds else None

    @property
    def heading(self) -> str:
        total, best = len(self.rows), int(self.is_best.sum())
        text = f"The run has met {count(total, 'distinct optimum', 'distinct optima')}"
        if total > 1:
            which = "all equally good" if best == total else f"{best:,} of them as good as the best"
            text += f", {which}" * (best > 1)
        return f"{text}." + " The list is full, so there may be more." * self.is_cut

    @property
    def outlook(self) -> str:
        """The estimate as a sentence. It is empty if there is none."""
        if self.chance_of_new is None:
            return ""
        if not self.singles:
            return (
                f"In {self.finds:,} finds, each was met more than once, so another restart is "
                "unlikely to find a new one."
            )
        if self.singles == self.finds:
            return "None was met twice, so another restart is likely to find a new one."
        chance = f"about {self.chance_of_new:.0%}" if self.chance_of_new >= 0.01 else "below 1%"
        return (
            f"In {self.finds:,} finds, {self.singles:,} {'was' if self.singles == 1 else 'were'} "
            f"met only once, so the chance that another restart finds a new one is {chance}."
        )

    @property
    def text(self) -> str:
        return f"{self.heading} {self.outlook}".strip()


def optima_of(setup: Setup, state: Checkpoint, feasible: Flags, optimum: float | None) -> Optima:
    """The list as it would be if the era ended now. The best genotype ever is always in it."""
    problem, champion = setup.problem, (state.unfinished or state.findings).champion
    if problem.noisy or not len(champion):
        rows = replace(champion, copies=np.ones(len(champion), np.int64))
        return Optima(rows, np.ones(len(rows), bool))
    run = _run_for_listing(setup, state, state.population.take(feasible), champion)
    run.optimal_score = math.inf if optimum is None else problem.score_reaching(optimum)
    if setup.islands > 1:
        run.archive = _table_of(state.optima, _LAYOUT)
        compiled(_pool_islands)(run)
    else:
        state.optima.load_into(run.optima)
    call(run.meet_optima, run)
    compiled(_meet_champion)(run)
    found = listed(setup, Rows.of(run.optima), run.best_score, state.spread, optimum)
    # A search for every global optimum gives up on lesser hills, so their finds say nothing.
    counted = found.rows.copies[found.is_best | (not setup.all_optima)]
    is_cut = len(counted) >= room_for_optima(problem.encoding)
    if is_cut or not _has_restarted_enough(setup, state, int(counted.sum())):
        return replace(found, is_cut=is_cut)
    return replace(found, singles=int((counted == 1).sum()), finds=int(counted.sum()))


def listed(setup: Setup, rows: Rows, best: float, spread: float, optimum: float | None) -> Optima:
    """The rows of a table of optima that are confirmed, or else as good as the best score."""
    least = best - tie_margin(radius_of(setup.problem.encoding), spread, best)
    least = least if optimum is None else min(least, setup.problem.score_reaching(optimum))
    rows = rows.take((rows.score >= least) | (rows.columns["confirmed"][:, 0] > 0))
    rows = rows.take(np.argsort(-rows.score, kind="stable"))
    return Optima(rows, rows.score >= least)


def _has_restarted_enough(setup: Setup, state: Checkpoint, finds: int) -> bool:
    """The estimate needs several searches that owe nothing to each other."""
    if finds < _FEWEST_RESTARTS or setup.islands > 1:
        return False
    if getattr(setup.components["breeding"], "recording", None):
        return True
    extinction, eras = setup["extinction"], state.counters["extinctions"] + 1
    is_total = extinction.get("kill") == 1 and not extinction["reseed"]
    is_total &= extinction["name"] != "power-law"
    return is_total and eras >= _FEWEST_RESTARTS and (setup.all_optima or 2 * finds >= eras)


def _run_for_listing(setup: Setup, state: Checkpoint, population: Rows, champion: Rows) -> Run:
    """A run with only what the kernels of the list read. It cannot evaluate."""
    encoding, run = setup.problem.encoding, Run()
    run.length, run.extinctions = encoding.length, state.counters["extinctions"]
    run.population, run.champion = _table_of(population), _table_of(champion)
    run.optima = optima_table(encoding, len(state.optima) + len(population) + 1)
    run.distances = np.zeros(len(run.optima.copies))
    run.best_score = run.assured_score = float(champion.score[0])
    run.spread, run.optimum_radius, run.ceiling = state.spread, radius_of(encoding), math.inf
    install_optima(run, setup)
    return run


def _table_of(rows: Rows, columns: Layout = NO_COLUMNS) -> Population:
    table = Population(len(rows), rows.genes.shape[1], False, Table.UNTRACED, NO_TRACE, columns)
    rows.load_into(table)
    return table


@kernel
def _pool_islands(run: Run) -> None:
    """Gather the islands' tables, which `run.archive` holds one after another."""
    optima, found = run.optima, run.archive
    for row in range(found.support):
        known = optima.support
        place = meet(run, found, row, found.columns[row, CONFIRMED] > 0)
        optima.set_copies(place, optima.copies[place] * (place < known) + found.copies[row])


@kernel
def _meet_champion(run: Run) -> None:
    """Add the best genotype ever. It may be from an earlier era, so it is not a new find."""
    optima = run.optima
    before = optima.copies[: optima.support].copy()
    place = meet(run, run.champion, 0, False)
    if place < len(before):
        optima.set_copies(place, before[place])
