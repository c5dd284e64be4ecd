"""The `muga check` command."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import options, output
from engine.support.errors import InputError, within
from engine.support.wording import noun_for

if TYPE_CHECKING:
    from engine.plugins.invocation import Invocation

_OFFER = (
    "To step through these cases line by line, add --lines. In the window, load the plug-in,\n"
    'choose "Try on the bench", and click "Step through it" under a check.'
)


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A plug-in, setup, study, lesson or exercise.")
    ],
    plugins: options.Plugins = None,
    bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOWER UPPER",
            help="Of real genes. Otherwise those of the file's problem, or -5.12 and 5.12.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed tries other parents.")] = 0,
    seeds: Annotated[
        int, typer.Option(min=0, max=1000, help="Also play a lesson under this many other seeds.")
    ] = 0,
    lines: Annotated[
        bool, typer.Option("--lines", help="Step through each failing case, line by line.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Test a plug-in's operators and problems against their contracts, or check a TOML file."""
    with redirect_stdout(sys.stderr):
        options.use_plugins(plugins)
    if file.suffix.lower() == ".toml":
        _check_toml(file, seeds, as_json)
    elif file.suffix.lower() == ".py":
        _check_plugin(file, bounds, seed, lines, as_json)
    else:
        raise InputError(
            f"{file}: `muga check` takes a plug-in (.py), or a setup, study, lesson or exercise "
            "(.toml). For a problem file, use `muga inspect`."
        )


def _check_toml(file: Path, seeds: int, as_json: bool) -> None:
    """Read the file and build every setup that it names. Any fault is raised as bad input."""
    from engine.studies.design.reading import load_study
    from engine.teaching.exercises.checking import check_exercise
    from engine.timeline.loading import load, read_toml
    from engine.timeline.running import check_it_ends

    document = read_toml(file)
    is_exercise = "question" in document
    with redirect_stdout(sys.stderr):
        notes = check_exercise(file) if is_exercise else []
    for note in notes:
        print(note, file=sys.stderr)
    if "page" in document or (isinstance(document.get("setup"), str) and not is_exercise):
        _check_lesson(file, seeds, as_json)
        return
    with redirect_stdout(sys.stderr):
        if is_exercise:
            kind = "exercise"
        elif document.keys() & {"problems", "algorithms", "experiments"}:
            kind = "study"
            for cell in load_study(file).cells:
                with within(f"{file}: {cell.name}"):
                    check_it_ends(cell.setup)
        else:
            kind = "setup"
            load(file)
    if as_json:
        output.print_json({"passed": True, "kind": kind})
    else:
        print(f"{file} is a valid {kind}.")


def _check_lesson(file: Path, seeds: int, as_json: bool) -> None:
    """Play every page, as a student's answer would."""
    from engine.teaching.lessons.checking import check_page
    from engine.teaching.lessons.lesson import read_lesson

    pages, reports = read_lesson(file).pages, []
    with redirect_stdout(sys.stderr), output.progress_bar("playing the pages") as show:
        for number, page in enumerate(pages, 1):
            with within(f"{file}: page {number}"):
                reports.append(check_page(page, seeds))
            show(number / len(pages), f"played page {number}")
    failing = [str(number) for number, report in enumerate(reports, 1) if report.faults]
    if as_json:
        plain = [asdict(report) for report in reports]
        output.print_json({"passed": not failing, "kind": "lesson", "pages": plain})
    else:
        for number, report in enumerate(reports, 1):
            if seeds or report.faults:
                print(f"Page {number}: {report.text}")
        failed = f"Failed: {noun_for(len(failing), 'page')} {', '.join(failing)}."
        print(failed if failing else f"{file} is a valid lesson.")
    if failing:
        raise typer.Exit(1)


def _check_plugin(
    plugin: Path, bounds: tuple[float, float] | None, seed: int, lines: bool, as_json: bool
) -> None:
    from engine.bench import check_components
    from engine.encodings.reals import Reals
    from engine.plugins.loading import load_plugin

    encodings = [Reals(1, *bounds)] if bounds else []
    reports = []
    # What the plug-in prints must not mix with the report.
    with redirect_stdout(sys.stderr), output.progress_bar("preparing kernels") as show:
        found = load_plugin(plugin)
        for report in check_components(found, encodings, seed):
            reports.append(report)
            show(len(reports) / len(found), f"checked {report.component.name}")
        calls = [each.invocation for report in reports for each in report.findings]
        steps = {call: _steps_of(call) for call in calls if call and lines}
    failing = [report.component.name for report in reports if report.failures]
    if as_json:
        plain = [report.plain(steps) for report in reports]
        output.print_json({"passed": not failing, "components": plain})
    else:
        verdict = f"Failed: {', '.join(failing)}." if failing else "Nothing failed."
        offers = [_OFFER] if any(calls) and not lines else []
        print(*(report.text(steps) for report in reports), *offers, verdict, sep="\n\n")
    if failing:
        raise typer.Exit(1)


def _steps_of(invocation: "Invocation") -> list[str]:
    from engine.debugging.lines.describing import printed
    from engine.debugging.lines.recording import record_lines

    try:
        return printed(record_lines(invocation))
    except InputError as error:
        return [str(error)]
