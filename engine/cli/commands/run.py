"""`muga run`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output


def command(
    source: options.SetupSource,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    history: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write each generation's statistics.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Evolve one run until a stop rule is met, and print its summary."""
    from engine.simulation.history import write_csv
    from engine.simulation.loading import load
    from engine.simulation.running import progress, run

    options.check_writable(history)
    options.use_plugins(plugins)
    setup = load(source, options.parse_settings(settings))
    with output.progress_bar("preparing kernels") as show:
        result = run(setup, lambda now: show(progress(now), f"generation {now.generation:,}"))
    if history:
        write_csv(history, result.history)
    (output.print_json if as_json else output.print_fields)(result.summary)
