"""The `muga trace` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output
from engine.support.errors import InputError, suggestion
from engine.support.files import WriteError
from engine.support.limits import MAX_COUNT


def command(
    source: options.SetupSource,
    generation: Annotated[
        int, typer.Option(metavar="N", help="Show the events that lead from generation N - 1 to N.")
    ] = 1,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    stage: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the events of this stage.")
    ] = None,
    island: Annotated[
        int, typer.Option(metavar="N", help="With islands, the one whose events are shown.")
    ] = 1,
    genotype: Annotated[
        str | None,
        typer.Option(metavar="GENES", help="Only the events of this genotype; * is any gene."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the generation as a hand-out.")
    ] = None,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Print every event of one generation, with its numbers."""
    from engine.core.trace import Stage
    from engine.playback import report
    from engine.playback.handout import is_handout, write_handout
    from engine.playback.tracing import check_traceable, next_generation
    from engine.simulation.schema import Schema
    from engine.support.outputs import check_output, write_or_rescue
    from engine.timeline.loading import load
    from engine.timeline.timeline import Timeline

    if not 1 <= generation <= MAX_COUNT:
        raise InputError(
            f"--generation must be from 1 to {MAX_COUNT:,}, not {generation}. Generation 0 is the "
            "first population, and no events lead to it."
        )
    stages = {str(each): each for each in Stage}
    if stage is not None and stage not in stages:
        hint = suggestion(stage, stages)
        raise InputError(f"--stage: there is no stage called {stage!r}. {hint}")
    options.use_plugins(plugins)
    setup = load(source, options.parse_settings(settings))
    options.check_apart(
        {"--html": html}, [source, *(plugins or ()), *(file.path for file in setup.files)]
    )
    check_output(html, "a hand-out of muga trace", is_handout, force)
    check_traceable(setup)
    if not 1 <= island <= setup.islands:
        raise InputError(f"--island must be from 1 to islands.count, which is {setup.islands:,}.")
    schema = None if genotype is None else Schema.parse(genotype, setup.problem.encoding)
    with output.progress_bar("preparing kernels") as show:
        timeline, goal = Timeline(setup), generation - 1
        timeline.require_code()
        timeline.reach(min(goal, timeline.branch.end))
        while timeline.generation < goal:
            timeline.advance(goal - timeline.generation, heed_stop=False)
            show(timeline.generation / goal, f"generation {timeline.generation:,}")
        playback = next_generation(timeline, island)
    events = playback.matching(stages[stage] if stage else None, schema)
    for remark in playback.recording.passed_over.values():
        print(remark, file=sys.stderr)
    if as_json:
        output.print_json(report.as_data(playback, events))
    else:
        print("\n".join(report.as_lines(playback, events)))
    if html:
        written, message = write_or_rescue(html, lambda path: write_handout(playback, path))
        if written != html:
            raise WriteError(message)
