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
from engine.core.errors import InputError, within
from engine.studies.design.study import Study
from engine.studies.storage.manifest import Manifest, study_from
from engine.studies.storage.records import Record, Summary

FORMAT = 1
DATABASE = "study.sqlite"
RUNS_CSV = "runs.csv"
REPORT = "report.html"

_APPLICATION = int.from_bytes(b"MuGA", "big")
_PAGE_ROWS = 100
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT)",
    "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB)",
    "CREATE TABLE runs (cell INTEGER, run INTEGER, summary TEXT, genotype TEXT,"
    " improvements BLOB, curves BLOB, PRIMARY KEY (cell, run))",
)


class Store:
    """Safe to use from several threads. Without a folder, it is a temporary file."""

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
    def claim(cls, folder: Path | None, study: Study) -> "Store":
        """The store of this study, new or to be continued, locked until `release`."""
        if folder:
            _prepare(folder)
        store, manifest = cls(folder), Manifest(study)
        try:
            with store._guarded():
                store._execute("PRAGMA locking_mode = EXCLUSIVE")
                store._execute("BEGIN EXCLUSIVE")
                if store._execute("SELECT 1 FROM sqlite_master"):
                    store._check_same(manifest, study)
                else:
                    store._create(manifest)
                store._write_fact("study", manifest.content)
                store._database.commit()
        except InputError:
            store._database.close()
            raise
        return store

    def release(self) -> None:
        self.commit()
        self._execute("PRAGMA locking_mode = NORMAL")
        self._execute("SELECT 1 FROM facts")  # the lock goes with the next read

    def add(self, cell: int, records: Iterable[Record]) -> None:
        for record in records:
            texts = json.dumps(record.summary), json.dumps(record.genotype)
            row = cell, record.run, *texts, record.improvements, record.curves
            self._execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", *row)

    def commit(self) -> None:
        with self._guarded():
            self._database.commit()

    def study(self) -> Study:
        files = dict(self._execute("SELECT digest, content FROM files"))
        content = self._read_fact("study")
        try:
            with within(self.folder):
                return study_from(content, files)
        except (KeyError, TypeError):
            raise self._damaged() from None

    @property
    def versions(self) -> dict[str, str]:
        """Of the software that made the runs."""
        return dict(self._read_fact("versions"))

    def summaries(self, cell: int) -> dict[int, Summary]:
        return {
            run: {sys.intern(key): value for key, value in self._parsed(text).items()}
            for run, text in self.column(cell, "summary")
        }

    def column(
        self, cell: int, name: Literal["summary", "genotype", "improvements", "curves"]
    ) -> Iterator[tuple[int, Any]]:
        """Each run's number and value, read a page at a time."""
        query = f"SELECT run, {name} FROM runs WHERE cell = ? AND run > ? ORDER BY run LIMIT ?"
        last = 0
        while page := self._execute(query, cell, last, _PAGE_ROWS):
            yield from page
            last = page[-1][0]

    def _create(self, manifest: Manifest) -> None:
        for statement in _SCHEMA:
            self._execute(statement)
        for file in manifest.files.items():
            self._execute("INSERT INTO files VALUES (?, ?)", *file)
        self._write_fact("fingerprint", manifest.fingerprint)
        versions = {
            "MuGA": engine.__version__,
            "Python": platform.python_version(),
            "numpy": np.__version__,
            "numba": version("numba"),
            "system": f"{platform.system()} {platform.machine()}",
        }
        self._write_fact("versions", versions)

    def _check_format(self) -> None:
        if self._execute("PRAGMA application_id") != [(_APPLICATION,)]:
            raise self._damaged()
        if (found := self._execute("PRAGMA user_version")[0][0]) != FORMAT:
            raise InputError(
                f"{self.folder}: its results have format {found}, and this version of MuGA reads "
                f"format {FORMAT}."
            )

    def _check_same(self, manifest: Manifest, study: Study) -> None:
        self._check_format()
        held, version = self._read_fact("study"), self.versions["MuGA"]
        ((most,),) = self._execute("SELECT coalesce(max(run), 0) FROM runs")
        if self._read_fact("fingerprint") != manifest.fingerprint:
            cause = (
                f"a different study ({held['title']!r}, seed {held['seed']}): the seed, a setup, "
                "a problem file or a plug-in is not the same"
            )
        elif most > study.runs:
            cause = f"this study with up to {most:,} runs of each setup, not {study.runs:,}"
        elif version != engine.__version__ and self._finished_runs() < study.total_runs:
            cause = (
                f"runs of MuGA {version}, which can be opened but not added to, since those of "
                f"{engine.__version__} may differ"
            )
        else:
            return
        raise InputError(f"{self.folder}: holds {cause}. Choose another folder.")

    def _finished_runs(self) -> int:
        """A run that failed has no curves."""
        return int(self._execute("SELECT count(*) FROM runs WHERE length(curves) > 0")[0][0])

    def _write_fact(self, name: str, value: object) -> None:
        self._execute("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def _read_fact(self, name: str) -> Any:
        rows = self._execute("SELECT json FROM facts WHERE name = ?", name)
        return self._parsed(rows[0][0] if rows else "")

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
