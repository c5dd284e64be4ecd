"""`muga study`."""

import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import options, output
from engine.cli.interruption import INTERRUPTED
from engine.core.errors import InputError, RunError

if TYPE_CHECKING:
    from engine.studies.design.study import Study
    from engine.studies.running.runner import StudyRunner
    from engine.studies.storage.results import Results

_LISTED_FAILURES = 5


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="STUDY", help="A study's name, a TOML file, or an output folder to continue."
        ),
    ],
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Runs at a time. Default: one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the runs, runs.csv and report.html; resume there."),
    ] = None,
    curves: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write each run's statistics over time.")
    ] = None,
    latex: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the tables as LaTeX.")
    ] = None,
    ioh: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write IOHprofiler's files in a new folder.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare setups over many runs. --set takes runs, seed, or a key of every setup."""
    from engine.studies.exporting import iohprofiler, plain_data, spreadsheets, terminal
    from engine.studies.exporting.latex import write_latex
    from engine.studies.running.runner import StudyRunner
    from engine.studies.storage import store

    for path in (curves, latex):
        if path and (out is None or path.parent != out):  # the study makes its own folder
            options.check_writable(path)
    if ioh:
        iohprofiler.check_empty(ioh)
    options.use_plugins(plugins)
    study, out = _study(source, options.parse_settings(settings), out)
    kept = [out / name for name in (store.DATABASE, store.RUNS_CSV, store.REPORT) if out]
    files = {file.path for cell in study.cells for file in cell.setup.files}
    options.check_apart(
        {"--curves": curves, "--latex": latex}, [source, *(plugins or ()), *files, *kept]
    )
    if scheduler:
        logging.disable(logging.ERROR)  # Dask logs tracebacks for what we tell in one message
    results = _run(StudyRunner(study, out, jobs=jobs, scheduler=scheduler, may_spawn=True))
    if curves:
        spreadsheets.write_curves_csv(results, curves)
    if latex:
        write_latex(results, latex)
    if ioh:
        iohprofiler.write_iohprofiler(results, ioh)
    folder = results.store.folder
    if as_json:
        output.print_json(plain_data.as_data(results) | {"out": folder and str(folder)})
    else:
        print(terminal.as_text(results), end="\n\n")
        print(f"Report: {folder / store.REPORT}" if folder else "Add --out DIR for the report.")
    _raise_failures(results)


def _study(source: str, changes: dict[str, Any], out: Path | None) -> tuple["Study", Path | None]:
    """The study, and the folder that keeps it."""
    from engine.studies.design.reading import load_study, studies, with_runs
    from engine.studies.storage.results import open_results

    if source in studies() or not Path(source).is_dir():
        study = load_study(source, changes)
    elif set(changes) - {"runs"}:
        raise InputError(f"{source}: only `runs` can be set for a study that has been started.")
    else:
        study, out = open_results(source).study, out or Path(source)
        study = with_runs(study, changes.get("runs", study.runs))
    return study, out


def _run(runner: "StudyRunner") -> "Results":
    if runner.resumed:
        print(f"muga: {runner.folder} already holds {runner.resumed:,} runs.", file=sys.stderr)
    try:
        with output.progress_bar("preparing kernels") as show:
            return runner.run(lambda now: show(now.done / now.total, str(now)))
    except KeyboardInterrupt:
        kept = "The same command resumes it." if runner.folder else "Without --out, none is kept."
        done = runner.study.total_runs - runner.results().missing
        print(f"muga: interrupted after {done:,} runs. {kept}", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # all is saved, and an ordinary exit would wait for the compiler


def _raise_failures(results: "Results") -> None:
    from engine.studies.analysis.tables import failures_table

    if rows := failures_table(results).rows:
        lines = [
            f"{name}, seed {seed}: {error}" for name, _, seed, error in rows[:_LISTED_FAILURES]
        ]
        count = f"{len(results.failures):,} of {results.study.total_runs:,} runs failed."
        raise RunError("\n  ".join([count, *lines]))
