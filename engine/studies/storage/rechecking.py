"""Checks that new runs may join those in a folder, by making some of the old ones again."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

import engine
from engine.compiler.structs import FloatMatrix
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.pickling import Bundle
from engine.plugins.state import (
    global_generators,
    restore_global_generators,
    seed_global_generators,
)
from engine.setups.setup import Setup
from engine.simulation.rechecking import agree, agrees_with_noise, fitness_of
from engine.simulation.simulation import Simulation
from engine.simulation.statistics import COLUMNS
from engine.studies.storage.records import Record, Summary
from engine.support.errors import InputError, RunError

CHECKED_RUNS = 3
"""For this many runs of each setup, the best genotype is evaluated again."""
BRIEF_SHARE = 0.1
"""The share of a run's generations that is replayed when no code is known to have changed."""
_COMPARED = [COLUMNS.index(name) for name in ("evaluations", "best", "mean", "support")]

Watch = Callable[[str], object]
"""The function is told how far a replay has come, and may raise an exception to end it."""


def code_versions(setup: Setup) -> list[str]:
    """Returns MuGA's version, then digests of the plug-ins' files and the modules they import."""
    digests = set()
    for code in (each.code for each in setup.plugins.values() if isinstance(each, Plugin)):
        neighbours = code.file.neighbours.values() if code.file else ()
        digests |= {source.digest for source in (code.source, *neighbours)}
    return [engine.__version__, *sorted(digests)]


def overshoot_in(setup: Setup, summaries: Iterable[Summary]) -> str:
    """Explains that runs of MuGA 0.1 went beyond `stop.evaluations`, if any of them did."""
    budget = setup["stop.evaluations"]
    most = max((each.get("evaluations", 0) for each in summaries), default=0)
    if budget is None or most <= budget:
        return ""
    return (
        f"runs made up to {most:,} evaluations, because MuGA 0.1 finished the generation that "
        f"reached stop.evaluations. New runs would stop at exactly {budget:,}"
    )


def change_in(
    setup: Setup,
    records: Sequence[Record],
    share: float,
    watch: Watch,
    *,
    is_edited: bool,
    is_old: bool,
) -> str:
    """Explains how a setup no longer behaves as in these runs. It is empty if nothing changed.

    That share of the first run's generations is replayed. `is_edited` says that a plug-in's text
    has changed, and `is_old` that MuGA 0.1 made the runs.
    """
    generators, record = global_generators(), records[0]
    try:
        if change := _changed_fitness(_fresh(setup, record), records):
            return change
        generation = _first_changed_generation(setup, record, share, watch, is_edited)
    except RunError as error:
        return f"a run that had finished now fails. {str(error).splitlines()[0].removesuffix('.')}"
    finally:
        restore_global_generators(generators)
    if generation is None:
        return ""
    if is_old and not is_edited and setup.problem.encoding.variable_bounds is not None:
        cause = (
            "MuGA 0.1 computed real numbers with the system's maths library. This version has its "
            "own, which gives one result on every machine but differs in the last digits"
        )
    elif setup.plugins:
        cause = "A plug-in, or something that it reads, has changed how it goes"
    else:
        cause = "MuGA has changed how it goes"
    return (
        f"run {record.run} no longer replays as it was stored, from generation {generation:,} on. "
        + cause
    )


def _first_changed_generation(
    setup: Setup, record: Record, share: float, watch: Watch, is_edited: bool
) -> int | None:
    last = record.summary["generations"]
    goal = math.ceil(share * last)
    # A clock never stops a run twice at the same place. Any other rule must stop it again.
    must_stop = goal == last and record.summary["stop_reason"] != "seconds"
    replay = _replayed(_fresh(setup, record), goal + must_stop, watch)
    generation = _first_difference(record.table(), replay)
    if generation is None and replay[0, -1] == goal:
        return None
    generation = int(replay[0, -1]) if generation is None else generation
    # Code that draws random numbers of its own never replays, though nothing has changed.
    if setup.plugins and not is_edited:
        again = _replayed(
            _fresh(setup, record), generation + (must_stop and generation == last), watch
        )
        if _first_difference(replay, again) is not None:
            return None
    return generation


def _fresh(setup: Setup, record: Record) -> Setup:
    """Returns the setup as a worker would run it now, with its plug-ins loaded afresh."""
    seed = record.summary["seed"]
    if used := [each for each in setup.plugins.values() if isinstance(each, Plugin)]:
        document = {name: value for name, value in setup.document().items() if name != "plugins"}
        setup = Setup.of(document, held={each.key: each for each in Bundle.of(used).load()})
        seed_global_generators(seed)
    return replace(setup, seed=seed)


def _changed_fitness(setup: Setup, records: Sequence[Record]) -> str:
    problem = setup.problem
    name = f"the problem '{setup['problem.name']}'"
    records = [record for record in records if record.genotype is not None]
    # A stored best of undeclared noise was a lucky draw, so only a replay can check it.
    if not records or any(record.summary.get("undeclared_noise") for record in records):
        return ""
    try:
        genes = np.array([problem.encoding.parse(record.genotype) for record in records])
    except InputError:
        return f"{name} has another encoding now, which the stored genotypes do not fit"
    stored = np.array([record.summary["best_fitness"] for record in records], float)
    if isinstance(problem, PythonProblem) and problem.noisy:
        if agrees_with_noise(problem, genes, stored):
            return ""
        return f"{name} now gives values far from those that were stored for the same genotypes"
    found = fitness_of(setup, genes)
    curves = records[0].table()
    scale = abs(np.nan_to_num(curves[COLUMNS.index("best"), 0], posinf=0, neginf=0))
    if (same := agree(stored, found, scale)).all():
        return ""
    row = same.argmin()
    is_users = isinstance(problem, PythonProblem)
    suspect = "Its code, or something that it reads," if is_users else "MuGA"
    return (
        f"{name} now gives {found[row]:.10g} for the best genotype of run {records[row].run}, "
        f"which was stored with {stored[row]:.10g}. {suspect} has changed"
    )


def _replayed(setup: Setup, goal: int, watch: Watch) -> FloatMatrix:
    """Returns the statistics of a run, up to that generation or until a stop rule ends it."""
    stop = {**setup["stop"], "seconds": None}
    simulation = Simulation(replace(setup, tables={**setup.tables, "stop": stop}))
    while simulation.generation < goal and simulation.advance(goal - simulation.generation):
        watch(f"Checking a stored run: generation {simulation.generation:,}")
    now = simulation.snapshot().statistics
    return np.column_stack((simulation.log.before(simulation.generation), [*now.values()]))


def _first_difference(first: FloatMatrix, second: FloatMatrix) -> int | None:
    """Returns the first generation that both tables of statistics have, and that differs."""
    generations, ours, theirs = np.intersect1d(first[0], second[0], return_indices=True)
    lines = _COMPARED
    if np.isnan(first[COLUMNS.index("mean")]).all():  # with several objectives, the front's tell
        lines = [*lines, *range(len(COLUMNS), min(len(first), len(second)))]
    same = np.all([agree(first[line, ours], second[line, theirs]) for line in lines], axis=0)
    return None if same.all() else int(generations[same.argmin()])
