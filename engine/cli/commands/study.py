"""The `muga study` command."""

import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import options, output
from engine.cli.interruption import INTERRUPTED
from engine.support.errors import InputError, RunError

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
    ranks: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Write the tables of problems by algorithms, with ranks."),
    ] = None,
    figures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write each figure as SVG, and its numbers as CSV."),
    ] = None,
    ioh: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write IOHprofiler's files in a folder.")
    ] = None,
    export_only: Annotated[
        bool,
        typer.Option("--export-only", help="Make no runs: print and export what a folder holds."),
    ] = False,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare setups over many runs. --set takes runs, seed, or a key of every setup."""
    from engine.studies.exporting import folder, kinds
    from engine.studies.running.runner import StudyRunner
    from engine.studies.storage import store

    options.use_plugins(plugins)
    study, out, stored = _study(source, options.parse_settings(settings), out)
    if export_only and not stored:
        raise InputError("--export-only takes a study's output folder, without --set or --out.")
    kept = [out / name for name in ("", store.DATABASE, store.RUNS_CSV, store.REPORT) if out]
    files = {file.path for cell in study.cells for file in cell.setup.files}
    paths = {"--curves": curves, "--ranks": ranks, "--latex": latex}
    paths |= {"--figures": figures, "--ioh": ioh}
    options.check_apart(paths, [source, *(plugins or ()), *files, *kept])
    exports = _checked_exports(study, paths, out, force)
    if scheduler:
        logging.disable(logging.ERROR)  # Dask logs tracebacks for what we tell in one message

    def start() -> StudyRunner:
        with output.progress_bar("opening the folder") as show:
            return StudyRunner(
                study,
                out,
                jobs=jobs,
                scheduler=scheduler,
                may_spawn=True,
                force=force,
                watch=partial(show, 0),
            )

    if stored is None:
        results, messages = _run(start())
    else:
        folder.check_folder_files(Path(source), force)
        results, messages = (stored, []) if export_only else _resume(stored, start, bool(exports))
    try:
        _print(results, as_json)
    finally:  # the files are wanted even if the answer cannot be printed
        messages += folder.write_folder_files(results, out, force)
        for path, write in exports.items():
            messages.append(kinds.write_somewhere(path, partial(write, results, force=force)))
    _finish(results, list(filter(None, messages)), as_json)


def _study(
    source: str, changes: dict[str, Any], out: Path | None
) -> tuple["Study", Path | None, "Results | None"]:
    """Returns the study, its output folder, and the stored results if nothing changes them."""
    from engine.studies.design.reading import load_study, studies, with_runs
    from engine.studies.storage.results import open_results

    if source in studies() or not Path(source).is_dir():
        return load_study(source, changes), out, None
    if set(changes) - {"runs"}:
        raise InputError(f"{source}: only `runs` can be set for a study that has been started.")
    stored, out = open_results(source), out or Path(source)
    if changes or out.resolve() != Path(source).resolve():
        return with_runs(stored.study, changes.get("runs", stored.study.runs)), out, None
    return stored.study, out, stored


def _checked_exports(
    study: "Study", paths: dict[str, Path | None], out: Path | None, force: bool
) -> dict[Path, Callable[..., None]]:
    """Returns each export's path and writer. An export that would replace other work is refused."""
    from engine.studies.exporting import figures, iohprofiler, kinds, spreadsheets
    from engine.studies.exporting.latex import write_latex

    if paths["--ranks"]:
        spreadsheets.check_has_ranks(study)
    exports: dict[str, tuple[Callable[[Path, bool], None], Callable[..., None]]] = {
        "--curves": (kinds.CURVES.check, spreadsheets.write_curves_csv),
        "--ranks": (kinds.RANKS.check, spreadsheets.write_ranks_csv),
        "--latex": (kinds.LATEX.check, write_latex),
        "--figures": (partial(figures.check_folder, study), figures.write_figures),
        "--ioh": (iohprofiler.check_folder, iohprofiler.write_iohprofiler),
    }
    writers = {}
    for option, (check, write) in exports.items():
        if path := paths[option]:
            is_in_new_folder = out and not out.exists() and path.parent == out
            if not is_in_new_folder:
                check(path, force)
            writers[path] = write
    return writers


def _print(results: "Results", as_json: bool) -> None:
    from engine.studies.exporting import plain_data, terminal

    folder = results.store.folder
    if as_json:
        output.print_json(plain_data.as_data(results) | {"out": folder and str(folder)})
    else:
        print(terminal.as_text(results), end="\n\n")
    sys.stdout.flush()


def _resume(
    stored: "Results", start: Callable[[], "StudyRunner"], is_exporting: bool
) -> tuple["Results", list[str]]:
    """Make the runs that a folder lacks. If it cannot go on, what it holds is still reported."""
    try:
        runner = start()
    except InputError as error:
        if not is_exporting:
            return stored, [str(error)]
        output.say(f"{error} Only the runs that it holds are exported.")
        return stored, []
    return _run(runner)


def _run(runner: "StudyRunner") -> tuple["Results", list[str]]:
    """Returns the results, and a message if they could not be kept in their folder."""
    from engine.studies.analysis.notes import design_notes

    for note in design_notes(runner.study):
        output.say(note)
    if runner.resumed:
        output.say(f"{runner.folder} already holds {runner.resumed:,} runs.")
    try:
        with output.progress_bar("preparing kernels") as show:
            return runner.make_runs(
                lambda now: show(now.done / now.total, str(now))
            ), runner.messages
    except KeyboardInterrupt:
        kept = "The same command resumes it." if runner.folder else "Without --out, none is kept."
        done = runner.study.total_runs - runner.results().missing
        output.say(" ".join([f"interrupted after {done:,} runs. {kept}", *runner.messages]))
        os._exit(INTERRUPTED)  # all is saved, and an ordinary exit would wait for the compiler


def _finish(results: "Results", messages: list[str], as_json: bool) -> None:
    """Say where the report is, and then raise whatever went wrong."""
    from engine.studies.analysis.tables import failures_table
    from engine.studies.storage.store import REPORT

    folder = results.store.folder
    if not as_json and not messages:
        print(f"Report: {folder / REPORT}" if folder else "Add --out DIR for the report.")
    if rows := failures_table(results).rows:
        lines = [
            f"{name}, seed {seed}: {error}" for name, _, seed, error in rows[:_LISTED_FAILURES]
        ]
        count = f"{len(results.failures):,} of {results.study.total_runs:,} runs failed."
        raise RunError("\nmuga: ".join([*messages, "\n  ".join([count, *lines])]))
    if messages:
        raise InputError("\nmuga: ".join(messages))
