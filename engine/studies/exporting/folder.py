"""The files that stand beside the database in a study's output folder."""

from functools import partial
from pathlib import Path

from engine.studies.exporting import kinds
from engine.studies.exporting.spreadsheets import write_runs_csv
from engine.studies.storage.results import Results
from engine.studies.storage.store import DATABASE, REPORT, RUNS_CSV
from engine.support.files import WriteError
from engine.support.outputs import holds_other_work


def check_folder_files(folder: Path, force: bool = False) -> None:
    """Refuse a folder in which we would replace someone else's file, unless that is forced."""
    for name, kind in ((RUNS_CSV, kinds.RUNS), (REPORT, kinds.REPORT)):
        path = folder / name
        if force and path.is_file() and not (folder / DATABASE).exists():
            # A new database is never made beside such a file, even one of our kind.
            try:
                path.unlink()
            except OSError as error:
                raise WriteError.of(path, error) from None
        elif not force and holds_other_work(path, kind.is_own):
            kind.check(path)


def write_folder_files(results: Results, out: Path | None, force: bool = False) -> list[str]:
    """Write the folder's CSV and report. Returns a message for each that could not be written.

    They go beside the database, which has left `out` if that disk filled up.
    """
    from engine.studies.exporting.report import write_report

    if (folder := results.store.folder or out) is None:
        return []
    messages = (
        kinds.write_somewhere(folder / name, partial(write, results, force=force))
        for name, write in ((RUNS_CSV, write_runs_csv), (REPORT, write_report))
    )
    return list(filter(None, messages))
