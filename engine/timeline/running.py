"""A whole run in one call."""

import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.plugins.errors import PluginWarning
from engine.plugins.outdated import outdated_plugins
from engine.setups.checks import check_sense
from engine.setups.setup import Setup
from engine.simulation.history import Columns, as_columns, csv_writer
from engine.simulation.simulation import Simulation
from engine.simulation.snapshot import Snapshot
from engine.support.errors import InputError
from engine.support.outputs import holds_other_work
from engine.timeline.branches import TimelineSnapshot, past_of, unstarted_past
from engine.timeline.saved import recovery
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.reading import is_saved_run
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Result:
    summary: dict[str, Any]
    history: Columns
    """Past about a million rows, every other one is dropped; see its `generation` column."""
    final: Snapshot
    """The last generation's rows."""
    past: TimelineSnapshot = field(repr=False)

    @classmethod
    def of(cls, timeline: Timeline) -> "Result":
        final, past = timeline.snapshot(), timeline.past()
        history = np.hstack((past.branch.joined_history(), _row_of(final)))
        return cls(final.summary, as_columns(history), final, past)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a saved run, which `engine.load` continues and the window can rewind.

        Without `force`, it replaces only a saved run, and keeps a copy of one that this run lacks.
        """
        _save(self.past, path, force)


@dataclass(frozen=True, eq=False)
class UnstartedResult:
    """What a run has if its first population fails: only the values that it has paid for."""

    past: TimelineSnapshot = field(repr=False)

    def save(self, path: str | Path, force: bool = False) -> None:
        _save(self.past, path, force)


def _save(past: TimelineSnapshot, path: str | Path, force: bool) -> None:
    if not force and holds_other_work(Path(path), is_saved_run):
        raise InputError(
            f"{path}: already exists, and is not a saved run. Name another file, or pass "
            "force=True to replace it."
        )
    if not force and holds_other_work(Path(path), partial(continues, past)):
        copy = shutil.copyfile(path, recovery.new_path("replaced"))
        warnings.warn(f"{path} held another run, which is now in {copy}.", stacklevel=3)
    save(past, path)


def check_it_ends(setup: Setup) -> None:
    """Refuse a run that nobody is there to pause and that no rule could ever stop."""
    rules = set(setup.stop_rules)
    cause = "there is no stop rule"
    setup.problem.settle()
    check_sense(setup)
    if "optimum" in rules and setup.problem.optimum is None:
        rules.remove("optimum")
        cause = "this problem's optimum is not known"
    if "extinctions" in rules and setup["extinction.name"] == "none":
        rules.remove("extinctions")
        cause = 'extinction.name is "none"'
    if not rules:
        raise InputError(
            f"stop: the run would never end, since {cause}. "
            "Add stop.generations, stop.evaluations or stop.seconds.",
            "stop",
        )


def progress(simulation: Simulation) -> float:
    """How near the nearest countable stop rule is, from 0 to 1."""
    run, stop = simulation.core, simulation.setup["stop"]
    reached = {
        "generations": run.generation,
        "evaluations": run.evaluations,
        "seconds": simulation.seconds,
        "extinctions": run.extinctions,
    }
    return min(1.0, max((n / stop[rule] for rule, n in reached.items() if stop[rule]), default=0.0))


def run(setup: Setup, on_progress: Callable[[Simulation], object] | None = None) -> Result:
    """Evolve until a stop rule is met. `on_progress` is called about 50 times a second.

    An exception that ends the run, Ctrl-C included, has the run so far as its `result`.
    """
    if not isinstance(setup, Setup):
        raise TypeError(f"A run takes a Setup, as in engine.run(engine.load({setup!r:.80})).")
    for notice in outdated_plugins(setup.components):
        warnings.warn(notice, PluginWarning, stacklevel=2)
    try:
        timeline = unattended(setup)
    except BaseException as error:
        if past := unstarted_past(error):
            vars(error)["result"] = UnstartedResult(past)
        raise
    try:
        while timeline.advance():
            if on_progress:
                on_progress(timeline.simulation)
    except BaseException as error:
        vars(error)["result"] = Result.of(timeline)
        error.add_note(
            f"The run up to generation {timeline.generation:,} is this exception's `result`. "
            "At a prompt, that is sys.last_value.result."
        )
        raise
    return Result.of(timeline)


def unattended(setup: Setup) -> Timeline:
    """A timeline that is sure to end, with its cursor on its last generation."""
    check_it_ends(setup)
    timeline = Timeline(setup)
    if past_of(setup):
        timeline.seek(timeline.branch.end)
        timeline.refresh()
    return timeline


@contextmanager
def streaming_history(timeline: Timeline, path: Path) -> Iterator[None]:
    """Write the statistics so far, then every recorded row as it comes, before any is thinned.

    A failure to write does not stop the run. It is raised as a `WriteError` at the end.
    """
    with csv_writer(path) as write:
        last = -1.0
        failures: list[OSError] = []

        def add(table: FloatMatrix) -> None:
            nonlocal last
            table = table[:, table[0].searchsorted(last, "right") :]
            if table.size and not failures:
                last = table[0, -1]
                try:
                    write(as_columns(table))
                except OSError as error:
                    failures.append(error)

        log = timeline.simulation.log
        add(timeline.branch.joined_history())
        add(log.table)
        log.tap = add
        try:
            yield
        finally:
            log.tap = None
        add(_row_of(timeline.snapshot()))
        if failures:
            raise failures[0]


def _row_of(snapshot: Snapshot) -> FloatMatrix:
    return np.array([[value] for value in snapshot.statistics.values()])
