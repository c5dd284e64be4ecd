"""A few runs of one setup, in a form that a thread, a process or another machine can perform."""

import pickle
import threading
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import engine
from engine.core.errors import InputError, RunError
from engine.simulation.setup import Setup
from engine.simulation.simulation import Simulation
from engine.studies.running.recording import make_record
from engine.studies.storage.records import Record

_POLL_SECONDS = 0.1
_opening = threading.Lock()


class Flag(Protocol):
    def is_set(self) -> bool: ...


class Parcel:
    """A setup that is pickled once, and rebuilt only by the worker that opens it.

    A Dask scheduler unpickles what it passes on, and must not run anyone's plug-in to do so.
    """

    def __init__(self, setup: Setup) -> None:
        self._setup: Setup | None = setup
        self._pickled = b""
        self._version = engine.__version__

    def __getstate__(self) -> dict[str, Any]:
        self._pickled = self._pickled or pickle.dumps(self._setup)
        return {**vars(self), "_setup": None}

    def open(self) -> Setup:
        if self._version != engine.__version__:
            raise RunError(f"A worker has MuGA {engine.__version__}, not {self._version}.")
        with _opening:
            setup: Setup = self._setup or pickle.loads(self._pickled)
            setup.problem.settle()
        return setup


class PlannedRun(NamedTuple):
    number: int
    seed: int
    kept_bits: int
    """The significant bits of the generations whose statistics are kept."""


@dataclass(frozen=True)
class Task:
    cell: int
    parcel: Parcel
    runs: tuple[PlannedRun, ...]


def perform(task: Task, stop: Flag | None = None) -> list[Record]:
    """The records of the runs that ended or failed before `stop` was set."""
    due = time.monotonic() + _POLL_SECONDS

    def stopped() -> bool:
        nonlocal due
        if stop is None or time.monotonic() < due:  # asking a scheduler takes a round trip
            return False
        due = time.monotonic() + _POLL_SECONDS
        return stop.is_set()

    records = []
    simulation: Simulation | None = None
    for run in task.runs:
        try:
            if simulation:
                simulation.restart(run.seed)
            else:
                simulation = Simulation(replace(task.parcel.open(), seed=run.seed))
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
