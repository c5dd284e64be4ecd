"""`muga run`."""

import shlex
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import options, output
from engine.cli.interruption import INTERRUPTED, deferring_interrupts
from engine.core.errors import InputError
from engine.core.schedule import Schedule

if TYPE_CHECKING:
    from engine.simulation.timeline import Timeline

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
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Take only the setup of a saved run, and start at 0.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Evolve one run until a stop rule is met, and print its summary. Ctrl-C saves the run."""
    from engine.simulation.loading import load
    from engine.simulation.running import streaming_history, unattended

    _check_outputs(history, save)
    options.use_plugins(plugins)
    changes = options.parse_settings(settings)
    setup = load(load(source).afresh(), changes) if afresh else load(source, changes)
    options.check_apart(
        {"--history": history},
        [source, save or source, *(plugins or ()), *(file.path for file in setup.files)],
    )
    with output.progress_bar("preparing kernels"):
        timeline = unattended(setup)
    if setup.past:
        _introduce(timeline, history)
    failure = None
    try:
        with streaming_history(timeline, history) if history else nullcontext():
            failure = _evolve(timeline, save)
    finally:  # a history that cannot be written must not cost the run
        interrupted = isinstance(failure, KeyboardInterrupt)
        if save or interrupted:
            _save(timeline, save, plugins, announce=failure is not None)
    if failure and not interrupted:
        raise failure
    summary = timeline.snapshot().summary
    summary["stop_reason"] = summary["stop_reason"] or "interrupted"
    (output.print_json if as_json else output.print_fields)(summary)
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _check_outputs(history: Path | None, save: Path | None) -> None:
    from engine.simulation.saved.reading import is_saved_run

    options.check_writable(history)
    options.check_writable(save)
    if save and save.is_file() and save.stat().st_size and not is_saved_run(save):
        raise InputError(f"{save}: is not a saved run, so --save keeps off it. Use FILE.muga.")


def _introduce(timeline: "Timeline", history: Path | None) -> None:
    if reason := timeline.simulation.stop_reason:
        _say(f"this run has already stopped ({reason}). To go on, change stop.* with --set.")
    every = max(stretch.history.kept_every for stretch in timeline.branch.stretches)
    if history and every > 1:
        _say(
            f"the saved run kept the statistics of one generation in {every:,}, so {history} has "
            f"only those up to generation {timeline.generation:,}, and all that follow."
        )


def _evolve(timeline: "Timeline", path: Path | None) -> BaseException | None:
    """Returns what ended the run early, if anything. The run is then at a whole generation."""
    from engine.simulation.running import progress
    from engine.simulation.saved.writing import save

    simulation, schedule = timeline.simulation, Schedule(_SAVE_EVERY_SECONDS)
    run = simulation.core
    try:
        with (
            deferring_interrupts(lambda: setattr(run, "interrupted", True)),
            output.progress_bar("starting") as show,
        ):
            while not run.interrupted and timeline.advance():
                show(progress(simulation), f"generation {simulation.generation:,}")
                if path and schedule.is_due and not path.is_fifo():
                    began = time.monotonic()
                    save(timeline.past(), path)
                    schedule.done(began)
    except (Exception, KeyboardInterrupt) as error:
        return error
    return KeyboardInterrupt() if run.interrupted else None


def _save(
    timeline: "Timeline", path: Path | None, plugins: list[Path] | None, announce: bool
) -> None:
    from engine.simulation.saved import recovery
    from engine.simulation.saved.writing import save

    path = path or recovery.new_path("interrupted")
    with deferring_interrupts(lambda: _say("saving the run first.")):
        save(timeline.past(), path)
    if announce:
        again = ["muga", "run", path, *(word for p in plugins or () for word in ("--plugin", p))]
        _say(
            f"saved the run at generation {timeline.generation:,}. "
            f"To continue it: {shlex.join(map(str, again))}"
        )


def _say(text: str) -> None:
    print(f"muga: {text}", file=sys.stderr)
