"""A few runs of one setup, in a form that a thread, a process or another machine can perform."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.plugins.processes import POLL_SECONDS, Flag
from engine.plugins.state import seed_global_generators
from engine.setups.setup import Setup
from engine.simulation.simulation import Simulation
from engine.studies.running.parcel import Parcel
from engine.studies.running.recording import make_record
from engine.studies.storage.records import Record
from engine.support.errors import InputError, RunError


class PlannedRun(NamedTuple):
    number: int
    seed: int
    kept_bits: int
    """A generation's statistics are kept if its number has at most this many significant bits."""


@dataclass(frozen=True)
class Task:
    cell: int
    parcel: Parcel
    runs: tuple[PlannedRun, ...]
    is_retry: bool = False
    """Whether a worker has died while it held these runs."""


def perform(task: Task, stop: Flag | None = None) -> list[Record]:
    """Returns the records of the runs that ended or failed before `stop` was set."""
    due = time.monotonic() + POLL_SECONDS

    def stopped() -> bool:
        nonlocal due
        if stop is None or time.monotonic() < due:  # asking a scheduler takes a round trip
            return False
        due = time.monotonic() + POLL_SECONDS
        return stop.is_set()

    records = []
    simulation: Simulation | None = None
    setup: Setup | None = None
    for run in task.runs:
        try:
            earlier, setup = setup, task.parcel.open()
            if task.parcel.has_plugins:
                seed_global_generators(run.seed)
            if simulation and setup is earlier:
                simulation.restart(run.seed)
            else:
                simulation = Simulation(replace(setup, seed=run.seed))
            record = make_record(simulation, run.number, run.kept_bits, stopped)
        except (Exception, SystemExit) as error:
            record, simulation = failure(run.number, error), None
        if record is None:
            break
        records.append(record)
    return records


def failure(run: int, error: BaseException) -> Record:
    ours = isinstance(error, InputError | RunError)
    text = str(error) if ours else f"{type(error).__name__}: {error}"
    return Record(run, {"error": text[:2000]})
