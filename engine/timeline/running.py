"""A whole run in one call."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.plugins.errors import PluginWarning
from engine.plugins.outdated import outdated_plugins
from engine.plugins.told import NO_FUNCTION, ToldProblem
from engine.setups.checks import check_sense
from engine.setups.setup import Setup
from engine.simulation.history import as_columns, csv_writer
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError
from engine.support.limits import MAX_COUNT
from engine.timeline.branches import past_of, unstarted_past
from engine.timeline.result import Result, UnstartedResult, row_of
from engine.timeline.timeline import Timeline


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


def run(
    setup: Setup,
    on_progress: Callable[[Simulation], object] | None = None,
    on_generation: Callable[[Simulation], object] | None = None,
) -> Result:
    """Evolve until a stop rule is met. `on_progress` is called about 50 times a second.

    `on_generation` is called after every generation, and stops the run by returning True.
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
        while timeline.advance(1 if on_generation else MAX_COUNT):
            if on_progress:
                on_progress(timeline.simulation)
            # A callback that ends with `file.write(...)` returns a number, and means nothing by it.
            answer = on_generation(timeline.simulation) if on_generation else None
            if answer is True or answer is np.True_:
                final = timeline.snapshot()
                final = replace(final, stop_reason=final.stop_reason or "on_generation")
                return Result.ending_in(final, timeline.past())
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
    if isinstance(setup.problem, ToldProblem) and not timeline.simulation.stop_reason:
        raise InputError(NO_FUNCTION)
    return timeline


@contextmanager
def streaming_history(timeline: Timeline, path: Path) -> Iterator[None]:
    """Write the statistics so far, then every recorded row as it comes, before any is thinned.

    A failure to write does not stop the run. It is raised as a `WriteError` at the end.
    """
    with csv_writer(path) as write:
        last, columns = -1.0, timeline.branch.columns()
        failures: list[OSError] = []

        def add(table: FloatMatrix) -> None:
            nonlocal last
            table = table[:, table[0].searchsorted(last, "right") :]
            if table.size and not failures:
                last = table[0, -1]
                try:
                    write(as_columns(table, columns))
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
        add(row_of(timeline.snapshot(), columns))
        if failures:
            raise failures[0]
