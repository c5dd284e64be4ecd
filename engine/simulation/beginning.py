"""The states from which a simulation can begin."""

from dataclasses import replace

import numpy as np

from engine.core.fitness_cache import FitnessCache
from engine.core.random import Rng
from engine.setups.setup import Setup
from engine.simulation.history import History
from engine.simulation.island_layout import ISLAND, islands_of, placed
from engine.simulation.optima import no_optima, room_for_optima
from engine.simulation.state import COUNTERS, Checkpoint, Rows
from engine.support.errors import InputError

_UNSTARTED = "unstarted_run"


class ResumingSetup(Setup):
    """A setup whose run has already begun."""

    def start(self) -> tuple[Checkpoint, History]:
        """The state from which it goes on, and the statistics before that."""
        raise NotImplementedError


def origin(setup: Setup, cache: FitnessCache | None = None, seconds: float = 0.0) -> Checkpoint:
    """The state before generation 0: only the genotypes that the setup gives, unevaluated.

    `cache` holds the values that an earlier attempt has paid for.
    """
    encoding = setup.problem.encoding
    given = [encoding.parse(genotype) for genotype in setup["population.first"] or ()]
    first = given or setup.problem.seeds[: setup["population.size"]]
    genes = np.array(first, np.int64).reshape(len(first), encoding.words)
    rows = Rows(genes, np.ones(len(genes), np.int64), np.full(len(genes), np.nan))
    if setup.islands > 1:
        rows = placed(rows, np.arange(len(rows)) % setup.islands + 1)
    nobody, counters = rows.take(slice(0)), dict.fromkeys(COUNTERS, 0)
    cache = cache and replace(cache, count=0)
    state = Checkpoint(
        counters, Rng(setup.seed).state, {}, rows, nobody, nobody, seconds, cache,
        optima=no_optima(encoding),
    )  # fmt: skip
    return regrouped(setup, state)


def regrouped(setup: Setup, state: Checkpoint) -> Checkpoint:
    """The state with the setup's kind of population and islands, which an edit may have changed."""
    if not len(state.population):
        return state
    merging, count = setup["population.kind"] == "multiset", setup.islands
    state = replace(state, optima=_optima_on_islands(setup, state.optima))
    if count > 1:  # Equal rows merge only within an island, which does that as it takes them.
        population, archive = (
            placed(rows, islands_of(rows, count)) for rows in (state.population, state.archive)
        )
        population = population if merging else population.regrouped(False)
        return replace(state, population=population, archive=archive)
    if ISLAND in state.archive.columns and len(state.archive):
        state = replace(state, archive=state.archive.regrouped(True))
    return replace(state, population=state.population.regrouped(merging))


def _optima_on_islands(setup: Setup, optima: Rows) -> Rows:
    """Where there are fewer islands than before, the best of their optima are dealt out."""
    if not (optima.columns[ISLAND] > setup.islands).any():
        return optima
    optima = optima.regrouped(True)
    best = np.argsort(-optima.score, kind="stable")[: room_for_optima(setup.problem.encoding)]
    return placed(optima.take(best), islands_of(optima, setup.islands)[best])


def evaluated_part(state: Checkpoint) -> Checkpoint:
    """What there is of a first population in which the evaluations ran out."""
    rows = state.population.take(~np.isnan(state.population.score))
    if not len(rows):  # a local search has spent the budget on the first newcomer
        rows = replace(state.champion, copies=np.ones(len(state.champion), np.int64))
    if not len(rows):
        raise InputError(
            "stop.evaluations: they ran out before the first genotype was ready. Allow more.",
            "stop.evaluations",
        )
    return replace(state, population=rows, is_partial=True)


def note_unstarted(error: BaseException, setup: Setup, paid: Checkpoint) -> None:
    vars(error)[_UNSTARTED] = setup, paid


def unstarted_by(error: BaseException) -> tuple[Setup, Checkpoint] | None:
    """The setup and a state with the values paid for, if `error` ended a first population."""
    return vars(error).get(_UNSTARTED)
