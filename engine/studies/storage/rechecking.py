"""Whether new runs may join those that a folder holds. Behaviour decides, not version numbers."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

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
from engine.studies.storage.records import Record, unpack
from engine.support.errors import InputError, RunError

CHECKED_RUNS = 3
"""Of each setup, the runs whose best genotype is evaluated again."""
REPLAY_SECONDS = 10.0
"""For all of a study's setups together. Each replays at least its first generation."""
_COMPARED = [COLUMNS.index(name) for name in ("evaluations", "best", "mean", "support")]


def change_in(setup: Setup, records: Sequence[Record], seconds: float, is_edited: bool) -> str:
    """How a setup behaves otherwise than it did in these finished runs, or nothing if it does not.

    `is_edited` says that a plug-in's text has changed, which decides where runs do not repeat.
    """
    generators = global_generators()
    try:
        return _change_in(setup, records, seconds, is_edited)
    except RunError as error:
        return f"a run that had finished now fails. {str(error).splitlines()[0].removesuffix('.')}"
    finally:
        restore_global_generators(generators)


def _change_in(setup: Setup, records: Sequence[Record], seconds: float, is_edited: bool) -> str:
    record = records[0]
    stored = unpack(record.curves, len(COLUMNS))
    if change := _changed_fitness(_fresh(setup, record), records, stored):
        return change
    replay, stops_alike = _replayed(_fresh(setup, record), record, seconds)
    generation = _first_difference(stored, replay)
    if generation is None and stops_alike:
        return ""
    generation = int(replay[0, -1]) if generation is None else generation
    # Code that draws random numbers of its own never replays, though nothing has changed.
    if setup.plugins and not is_edited:
        again, _ = _replayed(_fresh(setup, record), record, seconds, generation)
        if _first_difference(replay, again) is not None:
            return ""
    suspect = "A plug-in, or something that it reads," if setup.plugins else "MuGA"
    return (
        f"run {record.run} no longer replays as it was stored, from generation {generation:,} on. "
        f"{suspect} has changed how it goes"
    )


def _fresh(setup: Setup, record: Record) -> Setup:
    """The setup as a worker would run it now, with its plug-ins loaded afresh."""
    seed = record.summary["seed"]
    if used := [each for each in setup.plugins.values() if isinstance(each, Plugin)]:
        document = {name: value for name, value in setup.document().items() if name != "plugins"}
        setup = Setup.of(document, held={each.key: each for each in Bundle.of(used).load()})
        seed_global_generators(seed)
    return replace(setup, seed=seed)


def _changed_fitness(setup: Setup, records: Sequence[Record], curves: FloatMatrix) -> str:
    problem = setup.problem
    name = f"the problem '{setup['problem.name']}'"
    records = [record for record in records if record.genotype is not None]
    if not records:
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


def _replayed(
    setup: Setup, record: Record, seconds: float, until: int | None = None
) -> tuple[FloatMatrix, bool]:
    """Make a run again, for about `seconds` or else `until` a generation.

    Returns its statistics, and whether its stop rules have acted as they did, as far as it went.
    """
    last = record.summary["generations"]
    stop = {**setup["stop"], "seconds": None}  # a clock never stops a run twice at the same place
    simulation = Simulation(replace(setup, tables={**setup.tables, "stop": stop}))
    goal, due = last if until is None else until, time.monotonic() + seconds
    while simulation.generation < goal and simulation.advance(goal - simulation.generation):
        if until is None and time.monotonic() > due:
            break
    now = np.array([[*simulation.snapshot().statistics.values()]]).T
    had_stopped = simulation.generation == last and record.summary["stop_reason"] != "seconds"
    table = np.hstack((simulation.log.before(simulation.generation), now))
    return table, had_stopped == bool(simulation.stop_reason)


def _first_difference(first: FloatMatrix, second: FloatMatrix) -> int | None:
    """The earliest generation that both tables of statistics have, and in which they differ."""
    generations, ours, theirs = np.intersect1d(first[0], second[0], return_indices=True)
    same = np.all([agree(first[line, ours], second[line, theirs]) for line in _COMPARED], axis=0)
    return None if same.all() else int(generations[same.argmin()])
