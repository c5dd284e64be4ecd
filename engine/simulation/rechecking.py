"""Checks that stored fitness values still hold, and evaluates a run again if they do not."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import call
from engine.compiler.structs import Floats, IntMatrix
from engine.core.constraints import LEAST_VIOLATION
from engine.core.fitness_cache import ReferenceRows
from engine.core.objectives import REFERENCE
from engine.core.population import OBJECTIVES, VIOLATION
from engine.core.run import Run
from engine.plugins.errors import PluginWarning
from engine.plugins.evaluation import fitness_in
from engine.plugins.fitness import PythonProblem
from engine.plugins.inputs import inputs_digest
from engine.plugins.placeholders import absence_in
from engine.plugins.told import ToldProblem
from engine.setups.setup import Setup
from engine.simulation.assembly import build_run, operators_state
from engine.simulation.state import Checkpoint, Rows

CHECKED_ROWS = 8
"""The most genotypes that a user's function is asked for again, unless it is known to be quick."""
_QUICK_SECONDS = 1.0
_NOISY_ROWS, _NOISY_DRAWS = 3, 5


class Rechecked(NamedTuple):
    state: Checkpoint
    has_changed: bool = False


def resumed(setup: Setup, state: Checkpoint, inputs: str, is_edited: bool) -> Rechecked:
    """A state of a saved run, made fit to go on under `setup`. It warns if the fitness has changed.

    A run that was cut short repeats no evaluation at all, unless the fitness function or something
    that it reads can be seen to have changed since: `inputs` is their digest from that time.
    """
    if absence_in(setup.components.values()) or (
        inputs and inputs == inputs_digest(setup.problem, inputs)
    ):
        return Rechecked(state)
    result = rechecked(setup, state, is_edited=is_edited and not inputs)
    if result.has_changed:
        warnings.warn(change_notice(setup, state.generation), PluginWarning, stacklevel=1)
    return result


def change_notice(setup: Setup, generation: int) -> str:
    return (
        f"The problem '{setup['problem.name']}' no longer gives the fitness values that this run "
        f"stored, so the run was evaluated again at generation {generation:,}. The statistics of "
        "earlier generations keep the old values."
    )


def rechecked(setup: Setup, state: Checkpoint, is_edited: bool) -> Rechecked:
    """Evaluate some stored genotypes again, outside the run's count, and all if any differs.

    An edit may change only a few values, so after one a quick function is asked for every row.
    """
    problem, tables = setup.problem, (state.champion, state.population, state.archive)
    if isinstance(problem, ToldProblem):
        return Rechecked(state)  # there is no function to ask
    if problem.is_constrained != (VIOLATION in state.population.columns):
        return Rechecked(_evaluated_again(setup, state), has_changed=True)
    genes = np.concatenate([rows.genes for rows in tables])
    fitness = problem.sign * np.concatenate([rows.score for rows in tables])
    if problem.objectives:
        fitness = np.concatenate([state.population.objectives, state.archive.objectives])
    if problem.constraints:
        fitness = np.column_stack((fitness, np.concatenate([rows.violation for rows in tables])))
    seconds = state.seconds * len(genes) / max(1, state.counters["evaluations"])
    is_whole = is_edited and 0 < seconds < _QUICK_SECONDS
    sample = state.cache.journal.sample if state.cache else None
    if isinstance(problem, PythonProblem) and problem.noisy:
        is_same = _replays_noise(setup, problem, sample)
        if is_same is None:
            stored = (sample.genes, sample.fitness) if sample else (genes, fitness_in(fitness))
            is_same = not is_edited and agrees_with_noise(problem, *stored)
        if is_same and problem.constraints:
            genes, values = _rows_to_check(genes, fitness, sample, CHECKED_ROWS)
            paid = ~np.isnan(values[:, 0])
            is_same = bool(agree(values[paid, 1], problem.values_of(genes[paid])[:, 1]).all())
    else:
        if isinstance(problem, PythonProblem):
            limit = len(genes) + CHECKED_ROWS if is_whole else CHECKED_ROWS
            genes, fitness = _rows_to_check(genes, fitness, sample, limit)
        paid = problem.sign * fitness_in(fitness) < np.inf
        stored_and_found = fitness[paid], _values_of(setup, genes[paid])
        columns = zip(*(np.atleast_2d(each.T) for each in stored_and_found), strict=True)
        is_same = all(agree(*pair).all() for pair in columns)
        if state.counters["evaluations_to_optimum"] and not _is_optimal(setup, state.champion):
            is_same = False
    if not is_same:
        return Rechecked(_evaluated_again(setup, state), has_changed=True)
    if is_whole and state.cache:
        state = replace(state, cache=state.cache.without_values())
    return Rechecked(state)


def agree(stored: Floats, found: Floats, scale: float = 0.0) -> NDArray[np.bool_]:
    """Whether each pair is equal but for rounding, which may differ on another machine."""
    scale = np.abs(stored[np.isfinite(stored)]).max(initial=scale)
    return np.isclose(found, stored, rtol=1e-9, atol=1e-13 * scale, equal_nan=True)


def agrees_with_noise(problem: PythonProblem, genes: IntMatrix, fitness: Floats) -> bool:
    """Whether stored values lie among new draws or near them, where noise cannot be replayed.

    A stored value may be a lucky one, so the draws' range is widened by itself on each side.
    """
    rows = np.flatnonzero(np.isfinite(fitness))[:_NOISY_ROWS]
    if not len(rows):
        return True
    draws = np.array([problem.fitness_of(genes[rows], seed) for seed in range(_NOISY_DRAWS)])
    width = np.ptp(draws, axis=0).max()
    low, high = draws.min(axis=0) - width, draws.max(axis=0) + width
    return bool(((low <= fitness[rows]) & (fitness[rows] <= high)).mean() > 0.5)


def fitness_of(setup: Setup, genes: IntMatrix, seed: int = 0) -> Floats:
    """The fitness of stored rows, outside any run."""
    return fitness_in(_values_of(setup, genes, seed))


def _values_of(setup: Setup, genes: IntMatrix, seed: int = 0) -> Floats:
    """The same in the form of `Problem.blank_values`."""
    problem = setup.problem
    if isinstance(problem, PythonProblem):
        return problem.values_of(genes, seed)
    run = _run_holding(setup, genes)
    call(run.fitness, run, run.population)
    return problem.values_in(run.population)


def _run_holding(setup: Setup, genes: IntMatrix) -> Run:
    run = build_run(setup, len(genes))
    run.population = run.brood  # which never merges equal rows
    run.population.load(genes, np.ones(len(genes), np.int64), np.full(len(genes), np.nan))
    return run


def _rows_to_check(
    genes: IntMatrix, fitness: Floats, sample: ReferenceRows | None, limit: int
) -> tuple[IntMatrix, Floats]:
    """The first row, others spread over the table, and some of the run's first genotypes.

    Those were random, so they show changes that a population which has converged would hide.
    """
    early = min(len(sample.genes), limit // 2) if sample else 0
    rows = np.linspace(0, len(genes) - 1, min(len(genes), limit - early)).astype(int)
    genes, fitness = genes[rows], fitness[rows]
    if sample:
        genes = np.concatenate((genes, sample.genes[:early]))
        values = (
            np.column_stack((sample.fitness, sample.violation))
            if fitness.ndim == 2
            else sample.fitness
        )
        fitness = np.concatenate((fitness, values[:early]))
    return genes, fitness


def _replays_noise(
    setup: Setup, problem: PythonProblem, sample: ReferenceRows | None
) -> bool | None:
    """Whether the stored seed gives the stored values. None if the seed does not decide them."""
    if not sample or not problem.code.takes("rng"):
        return None
    paid = ~np.isnan(sample.fitness)
    count = int(np.flatnonzero(paid).max(initial=-1)) + 1
    found = problem.fitness_of(sample.genes[:count], sample.seed)
    if agree(sample.fitness[paid], found[paid[:count]]).all():
        return True
    # Several cores split a batch, which changes the noise of a function that takes it whole.
    is_split = problem.batch and setup["evaluation.cores"] != 1
    if is_split or not agree(found, problem.fitness_of(sample.genes[:count], sample.seed)).all():
        return None
    return False


def _is_optimal(setup: Setup, champion: Rows) -> bool:
    problem = setup.problem
    problem.settle()
    optimum = problem.optimum
    return optimum is not None and bool((champion.score >= problem.score_reaching(optimum)).any())


def _evaluated_again(setup: Setup, state: Checkpoint) -> Checkpoint:
    """The population is left for the simulation to evaluate, as is the best of a noisy problem."""
    problem, kept = setup.problem, len(state.archive)
    genes = np.concatenate((state.archive.genes, state.champion.genes[: int(not problem.noisy)]))
    values = _values_of(setup, genes, state.random_state)
    scores = problem.sign * fitness_in(values)
    is_feasible = values[:, -1] <= 0 if problem.constraints else np.ones(len(genes), bool)
    for score, row in zip(scores, genes, strict=True):
        if not score < np.inf:
            raise problem.unusable(problem.sign * score, row)
    archive = replace(state.archive, score=scores[:kept])
    if problem.objectives:
        objectives = {OBJECTIVES: values[:, : len(problem.objectives)]}
        archive = replace(state.archive, columns={**archive.columns, **objectives})
    has_no_best = problem.noisy or problem.objectives
    ranked = [] if has_no_best else np.argsort(-scores, kind="stable").tolist()
    if problem.violation:
        run = _run_holding(setup, genes)
        ranked = [row for row in ranked if call(run.violation, run, run.population, row) <= 0]
    best = [row for row in ranked if is_feasible[row]][:1]
    champion = Rows(genes[best], np.ones(len(best), np.int64), scores[best])
    scored = [name for name, each in operators_state(setup).items() if each.depends_on_fitness]
    counters = dict(state.counters)
    counters["evaluations"] += len(genes)
    counters["improved_at"] = state.generation
    reached = counters["evaluations_to_optimum"] or counters["evaluations"]
    counters["evaluations_to_optimum"] = reached if _is_optimal(setup, champion) else 0
    return replace(
        state,
        counters=counters,
        population=replace(state.population, score=np.full(len(state.population), np.nan)),
        memory={
            name: values
            for name, values in state.memory.items()
            if not name.endswith((LEAST_VIOLATION, REFERENCE, *scored))
        },
        archive=archive.take(is_feasible[:kept]),
        champion=champion,
        optima=state.optima.take(slice(0)),
        cache=None,
        unfinished=None,
    )
