"""`muga run`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import options, output
from engine.cli.interruption import INTERRUPTED, deferring_interrupts
from engine.support.errors import InputError, RunError
from engine.support.files import WriteError
from engine.support.outputs import check_output, write_or_rescue
from engine.support.schedule import Schedule

if TYPE_CHECKING:
    from engine.cli.run_file import RunFile
    from engine.simulation.snapshot import Snapshot
    from engine.timeline.branches import TimelineSnapshot
    from engine.timeline.timeline import Timeline

_SAVE_EVERY_SECONDS = 60


def command(
    source: options.SetupSource,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    history: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write each generation's statistics.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE.muga", help="Save the run, to continue or to debug it."),
    ] = None,
    front: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="With several objectives, write the Pareto front."),
    ] = None,
    optima: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write the distinct optima that it has met.")
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Take only the setup of a saved run, and start at 0.")
    ] = False,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Evolve one run until a stop rule is met, and print its summary. Ctrl-C saves the run."""
    from engine.cli.run_file import RunFile
    from engine.simulation.history import is_history_file
    from engine.simulation.solution_files import (
        is_front_file,
        is_optima_file,
        write_front,
        write_optima,
    )
    from engine.timeline.branches import past_of, unstarted_past
    from engine.timeline.loading import load
    from engine.timeline.running import unattended
    from engine.timeline.saved.reading import is_saved_run

    options.use_plugins(plugins)
    changes = options.parse_settings(settings)
    setup = load(load(source).afresh(), changes) if afresh else load(source, changes)
    inputs = [*(plugins or ()), *(file.path for file in setup.files)]
    if front and not setup.problem.objectives:
        raise InputError("--front needs a problem with several objectives, and this has one.")
    if optima and setup.problem.objectives:
        raise InputError("--optima needs a problem with one objective. Use --front for this one.")
    tables = {"--history": history, "--front": front, "--optima": optima}
    options.check_apart(tables, [source, save or source, *inputs])
    options.check_apart({"--save": save}, inputs if past_of(setup) else [source, *inputs])
    check_output(history, "a table of a run's statistics", is_history_file, force)
    check_output(front, "a Pareto front", is_front_file, force)
    check_output(optima, "a list of optima", is_optima_file, force)
    check_output(save, "a saved run", is_saved_run, force)
    run_file = RunFile(save, force)
    try:
        with output.progress_bar("preparing kernels"):
            timeline = unattended(setup)
    except BaseException as error:
        if past := unstarted_past(error):
            for message in _save(past, run_file, plugins, error):
                output.say(message)
        raise
    run_file.check(timeline.past())
    if past_of(setup):
        _introduce(timeline, history)
    failure: BaseException | None = None
    unwritten: list[str] = []
    try:
        with _writing_history(timeline, history, unwritten):
            failure = _evolve(timeline, run_file)
            if failure is None or isinstance(failure, KeyboardInterrupt):
                _print_summary(timeline, as_json)
                unwritten += _write_table(timeline, front, write_front) if front else []
                unwritten += _write_table(timeline, optima, write_optima) if optima else []
            elif isinstance(failure, RunError):
                output.say(str(failure))
    finally:
        if save or failure:
            unwritten += _save(timeline.past(), run_file, plugins, failure)
        for message in unwritten:
            output.say(message)
    if isinstance(failure, KeyboardInterrupt):
        raise typer.Exit(INTERRUPTED)
    if failure:
        raise typer.Exit(1) if isinstance(failure, RunError) else failure
    if unwritten:
        raise typer.Exit(2)


def _print_summary(timeline: "Timeline", as_json: bool) -> None:
    from engine.setups.describing import algorithm_line

    summary = timeline.snapshot().summary
    summary["stop_reason"] = summary["stop_reason"] or "interrupted"
    if as_json:
        output.print_json(summary)
    else:
        output.print_fields(summary | {"algorithm": algorithm_line(timeline.setup), "notes": None})
    sys.stdout.flush()  # before any file is written, which may hang or fail
    for note in summary["notes"]:
        output.say(note)


def _write_table(
    timeline: "Timeline", path: Path, write: Callable[[Path, "Snapshot"], None]
) -> list[str]:
    """Returns a message if it could not go where it should."""
    message = write_or_rescue(path, lambda copy: write(copy, timeline.snapshot()))[1]
    return [message] if message else []


@contextmanager
def _writing_history(
    timeline: "Timeline", path: Path | None, unwritten: list[str]
) -> Iterator[None]:
    """Stream the statistics to `path`. If that fails, write them from memory afterwards."""
    from engine.simulation.history import write_csv
    from engine.timeline.result import Result
    from engine.timeline.running import streaming_history

    if path is None:
        yield
        return
    stream, is_streaming = ExitStack(), False
    with suppress(WriteError):
        stream.enter_context(streaming_history(timeline, path))
        is_streaming = True
    try:
        yield
    finally:
        try:
            stream.close()
        except WriteError:
            is_streaming = False
        if not is_streaming:
            columns = Result.of(timeline).history
            message = write_or_rescue(path, lambda copy: write_csv(copy, columns))[1]
            unwritten += [message] if message else []


def _introduce(timeline: "Timeline", history: Path | None) -> None:
    if reason := timeline.simulation.stop_reason:
        output.say(f"this run has already stopped ({reason}). To go on, change stop.* with --set.")
    every = max(segment.history.kept_every for segment in timeline.branch.segments)
    if history and every > 1:
        output.say(
            f"the saved run kept the statistics of one generation in {every:,}, so {history} has "
            f"only those up to generation {timeline.generation:,}, and all that follow."
        )


def _evolve(timeline: "Timeline", run_file: "RunFile") -> BaseException | None:
    """Returns what ended the run early, if anything. The run is then at a whole generation."""
    from engine.timeline.running import progress

    simulation, schedule = timeline.simulation, Schedule(_SAVE_EVERY_SECONDS)
    run, path, last_message = simulation.core, run_file.path, ""
    try:
        with (
            deferring_interrupts(lambda: setattr(run, "interrupted", True)),
            output.progress_bar("starting") as show,
        ):
            while not run.interrupted and timeline.advance():
                show(progress(simulation), f"generation {simulation.generation:,}")
                if path and schedule.is_due and not path.is_fifo():
                    began = time.monotonic()
                    message = run_file.save(timeline.past())[1]
                    if message and message != last_message:
                        output.say(f"{message} The run goes on.")
                    last_message = message
                    schedule.done(began)
    except (Exception, KeyboardInterrupt) as error:
        return error
    return KeyboardInterrupt() if run.interrupted else None


def _save(
    past: "TimelineSnapshot",
    run_file: "RunFile",
    plugins: list[Path] | None,
    failure: BaseException | None,
) -> list[str]:
    """Save the run, and return a message if it could not go where it should."""
    with deferring_interrupts(lambda: output.say("saving the run first.")):
        saved, message = run_file.save(past)
    if saved and failure:
        again = ["muga", "run", saved, *(word for p in plugins or () for word in ("--plugin", p))]
        output.say(
            f"saved the run at generation {past.generation:,}. "
            f"To continue it: {output.command_line(again)}"
        )
    return [message] if message else []
