"""Keeps a running study's records, in another folder if its own disk fills up."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.studies.design.study import Study
from engine.studies.storage.rechecking import Watch
from engine.studies.storage.records import Record
from engine.studies.storage.store import Store
from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import write_or_rescue

_READ_AS_FORMAT_1 = (
    "The study's file has no format line, and its folder holds the setups that MuGA 0.1 made of "
    "it, so it is read as format 1. Add `format = 1` to the file to keep that meaning elsewhere."
)


def as_begun_in(folder: Path, study: Study) -> Study:
    """Returns the study, read as format 1 if that is how the folder's runs were made."""
    with suppress(InputError):  # claiming the folder will say what is wrong with it
        if study.as_format_1 and not (store := Store.open(folder)).holds(study):
            old = replace(study.as_format_1(), runs=study.runs, notes=(_READ_AS_FORMAT_1,))
            if store.holds(old):
                return old
    return study


class Keeper:
    def __init__(self, folder: Path | None, study: Study, watch: Watch) -> None:
        self.store = Store.claim(folder, study, watch)
        self.messages: list[str] = []
        """Sentences that tell the user where the runs went."""
        self._study = study
        # A failed write undoes everything since the last commit, so those records are kept here.
        self._uncommitted: list[tuple[int, list[Record]]] = []

    def add(self, cell: int, records: list[Record]) -> None:
        self._uncommitted.append((cell, records))
        self._attempt(lambda: self.store.add(cell, records))

    def commit(self) -> None:
        self._attempt(self.store.commit)
        self._uncommitted.clear()

    def release(self) -> None:
        self.commit()
        self.store.release()

    def _attempt(self, write: Callable[[], None]) -> None:
        try:
            write()
        except InputError as error:
            self._move(str(error))

    def _move(self, cause: str) -> None:
        old = self.store
        failing = old.folder or Path("study")

        def copy_to(folder: Path) -> None:
            if folder == failing:
                raise WriteError(cause)
            try:
                self.store = self._copy(folder)
            except InputError as error:
                shutil.rmtree(folder, ignore_errors=True)
                raise WriteError(str(error)) from None

        place, message = write_or_rescue(failing, copy_to)
        if place is None:
            try:
                # A temporary database stays in memory while it is small.
                self.store = self._copy(None)
            except InputError:
                raise WriteError(message) from None
        self.messages.append(message)
        with suppress(InputError):
            old.release()

    def _copy(self, folder: Path | None) -> Store:
        new = Store.claim(folder, self._study)
        new.add_runs_of(self.store)
        for cell, records in self._uncommitted:
            new.add(cell, records)
        new.commit()
        return new
