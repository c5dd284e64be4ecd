"""The database in a study's output folder. A crash leaves every committed run readable."""

import json
import platform
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import numpy as np

import engine
from engine.plugins.placeholders import Absence, absence_in
from engine.studies.design.study import Study
from engine.studies.storage.manifest import Manifest, cells_of, digests_in, study_from
from engine.studies.storage.rechecking import (
    BRIEF_SHARE,
    CHECKED_RUNS,
    Watch,
    change_in,
    code_versions,
    overshoot_in,
)
from engine.studies.storage.records import Record, Summary
from engine.studies.storage.stored_setups import StoredSetups
from engine.support.errors import InputError, within

FORMAT = 2
"""Format 1 has the same tables, but its setups are of format 1 too."""
DATABASE = "study.sqlite"
RUNS_CSV = "runs.csv"
REPORT = "report.html"

_APPLICATION = int.from_bytes(b"MuGA", "big")
_PAGE_ROWS = 100
_ADD_RUN = "REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)"
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT)",
    "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB)",
    "CREATE TABLE runs (cell INTEGER, run INTEGER, summary TEXT, genotype TEXT,"
    " improvements BLOB, curves BLOB, PRIMARY KEY (cell, run))",
)


class Store:
    """The database, which several threads may use. Without a folder, it is a temporary file."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        with self._guarded():
            self._database = sqlite3.connect(
                folder / DATABASE if folder else "", timeout=0.5, check_same_thread=False
            )

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()

    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / DATABASE).is_file():
            raise InputError(f"{folder}: holds no study's results, since it has no {DATABASE}.")
        store = cls(folder)
        store._check_format()
        return store

    @classmethod
    def claim(cls, folder: Path | None, study: Study, watch: Watch = lambda _: None) -> "Store":
        """Open or create the store of this study, and lock it until `release`."""
        if folder:
            _prepare(folder)
        store, manifest = cls(folder), Manifest(study)
        try:
            with store._guarded():
                store._execute("PRAGMA locking_mode = EXCLUSIVE")
                store._execute("BEGIN EXCLUSIVE")
                if store._execute("SELECT 1 FROM sqlite_master"):
                    store._check_format()
                    store._check_same(manifest, study, watch)
                elif absence := _absence_in(study):
                    absence.refuse()
                else:
                    store._create(manifest, study)
                if not _absence_in(study):
                    store._execute(f"PRAGMA user_version = {FORMAT}")
                    store._write_fact("study", manifest.content)
                    store._write_fact("problems", manifest.problems)
                store._database.commit()
        except BaseException:
            store._database.close()
            raise
        return store

    def release(self) -> None:
        self.commit()
        self._execute("PRAGMA locking_mode = NORMAL")
        self._execute("SELECT 1 FROM facts")  # SQLite releases the lock at the next read

    def add(self, cell: int, records: Iterable[Record]) -> None:
        for record in records:
            texts = json.dumps(record.summary), json.dumps(record.genotype)
            row = cell, record.run, *texts, record.improvements, record.curves
            self._execute(_ADD_RUN, *row)

    def add_runs_of(self, other: "Store") -> None:
        with self._guarded(), other._guarded():
            self._database.executemany(_ADD_RUN, other._database.execute("SELECT * FROM runs"))

    def commit(self) -> None:
        with self._guarded():
            self._database.commit()

    def study(self) -> Study:
        """Returns the stored study without running any plug-in.

        Placeholders replace missing ones.
        """
        files = dict(self._execute("SELECT digest, content FROM files"))
        content = self._read_fact("study")
        try:
            with within(self.folder):
                problems = self._read_fact("problems", missing="{}")  # MuGA 0.1 stored none
                setups = StoredSetups(self.folder or Path(), content, problems, self.finished)
                return study_from(content, files, setups.setup)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError):
            raise self._damaged() from None

    def holds(self, study: Study) -> bool:
        """Whether the stored study has the same seed and setups, whatever its number of runs."""
        return not self._difference(Manifest(study))

    def finished(self, cell: int, most: int, longest_first: bool = False) -> list[Record]:
        """Returns some of a cell's finished runs. A run that failed has no curves."""
        order = "json_extract(summary, '$.generations') DESC, run" if longest_first else "run"
        rows = self._execute(
            "SELECT run, summary, genotype, curves FROM runs"
            f" WHERE cell = ? AND length(curves) > 0 ORDER BY {order} LIMIT ?",
            cell,
            most,
        )
        return [
            Record(run, self._parsed(summary), self._parsed(genotype), curves)
            for run, summary, genotype, curves in rows
        ]

    @property
    def versions(self) -> dict[str, str]:
        """The versions of the software that made the runs."""
        return dict(self._read_fact("versions"))

    def summaries(self, cell: int) -> dict[int, Summary]:
        return {
            run: {sys.intern(key): value for key, value in self._parsed(text).items()}
            for run, text in self.column(cell, "summary")
        }

    def column(
        self, cell: int, name: Literal["summary", "genotype", "improvements", "curves"]
    ) -> Iterator[tuple[int, Any]]:
        """Yields each run's number and value, reading a page at a time."""
        query = f"SELECT run, {name} FROM runs WHERE cell = ? AND run > ? ORDER BY run LIMIT ?"
        last = 0
        while page := self._execute(query, cell, last, _PAGE_ROWS):
            yield from page
            last = page[-1][0]

    def _create(self, manifest: Manifest, study: Study) -> None:
        for statement in _SCHEMA:
            self._execute(statement)
        for file in manifest.files.items():
            self._execute("INSERT INTO files VALUES (?, ?)", *file)
        self._write_fact("code", {cell.index: code_versions(cell.setup) for cell in study.cells})
        self._write_fact("versions", _versions())

    def _check_format(self) -> None:
        if self._execute("PRAGMA application_id") != [(_APPLICATION,)]:
            raise self._damaged()
        if (found := self._execute("PRAGMA user_version")[0][0]) not in range(1, FORMAT + 1):
            raise InputError(
                f"{self.folder}: its results have format {found}, and this version of MuGA reads "
                f"formats up to {FORMAT}."
            )

    def _difference(self, manifest: Manifest) -> str:
        stored = self._read_fact("study")
        try:
            difference = manifest.difference(stored)
            return difference and f"a different study ({stored['title']!r}): {difference}"
        except (LookupError, TypeError):
            raise self._damaged() from None

    def _check_same(self, manifest: Manifest, study: Study, watch: Watch) -> None:
        ((most, finished),) = self._execute(
            "SELECT coalesce(max(run), 0), total(length(curves) > 0) FROM runs"
        )
        is_complete, absence = finished >= study.total_runs, _absence_in(study)
        if absence and not is_complete:
            absence.refuse()
        cause = self._difference(manifest)
        if not cause and most > study.runs:
            cause = f"this study with up to {most:,} runs of each setup, not {study.runs:,}"
        if not cause and not absence:
            try:
                cause = self._changed_behaviour(study, is_complete, watch)
            except (LookupError, TypeError):
                raise self._damaged() from None
        if cause:
            raise InputError(f"{self.folder}: holds {cause}. Choose another folder.")
        if not is_complete:
            self._add_versions()

    def _changed_behaviour(self, study: Study, is_complete: bool, watch: Watch) -> str:
        """A complete study adds no runs, but its results must not pass for another plug-in's."""
        stored = cells_of(self._read_fact("study"))
        checked = self._read_fact("code", missing="{}")  # MuGA 0.1 stored none
        for cell in (each for each in study.cells if each.setup.plugins or not is_complete):
            setup = cell.setup
            then, now = checked.get(str(cell.index)), code_versions(setup)
            is_old = then is None
            is_edited = digests_in(stored[cell.index]["setup"]) != digests_in(setup.document())
            is_edited |= not is_old and then[1:] != now[1:]
            # Changed code may first show in the last generation. MuGA's own changes do not
            # matter to a study that takes no more runs.
            share = BRIEF_SHARE if then == now else 0 if is_complete and not is_edited else 1
            change = ""
            if is_old and not is_complete:
                change = overshoot_in(setup, self.summaries(cell.index).values())
            if not change and (records := self.finished(cell.index, CHECKED_RUNS, True)):
                change = change_in(setup, records, share, watch, is_edited=is_edited, is_old=is_old)
            if change:
                made_by = self.versions["MuGA"]
                by = "" if made_by == engine.__version__ else f" of MuGA {made_by}"
                return f"runs{by} that new ones cannot join: in {cell.name}, {change}"
            if share and not (is_old and is_complete):
                checked[str(cell.index)] = now
        self._write_fact("code", checked)
        return ""

    def _add_versions(self) -> None:
        versions = self.versions
        for name, now in _versions().items():
            if now not in (earlier := versions.setdefault(name, now)).split(" and "):
                versions[name] = f"{earlier} and {now}"
        self._write_fact("versions", versions)

    def _write_fact(self, name: str, value: object) -> None:
        self._execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def _read_fact(self, name: str, missing: str = "") -> Any:
        rows = self._execute("SELECT json FROM facts WHERE name = ?", name)
        return self._parsed(rows[0][0] if rows else missing)

    def _parsed(self, text: str) -> Any:
        try:
            return json.loads(text)
        except (TypeError, ValueError):
            raise self._damaged() from None

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._database.execute(statement, values).fetchall()

    def _damaged(self) -> InputError:
        return InputError(f"{self.folder}: its {DATABASE} is damaged, or is not MuGA's.")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.OperationalError as error:
                busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
                cause = "a study is running in it" if busy else f"{DATABASE}: {error}"
                raise InputError(f"{self.folder or 'temporary results'}: {cause}.") from None
            except sqlite3.DatabaseError:
                raise self._damaged() from None


def _absence_in(study: Study) -> Absence | None:
    return absence_in(each for cell in study.cells for each in cell.setup.components.values())


def _versions() -> dict[str, str]:
    return {
        "MuGA": engine.__version__,
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "numba": version("numba"),
        "system": f"{platform.system()} {platform.machine()}",
    }


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder: {error.strerror}.") from None
    database = folder / DATABASE
    if not database.is_file() or not database.stat().st_size:
        for name in (RUNS_CSV, REPORT):
            if (folder / name).exists():
                raise InputError(
                    f"{folder}: holds a {name} that is not this study's. Choose another folder."
                )
