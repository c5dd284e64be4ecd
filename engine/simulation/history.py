"""The recorded statistics of a run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats
from engine.simulation.statistics import COLUMNS, COUNTS, is_own, with_own
from engine.support.csv_files import csv_file
from engine.support.outputs import opening_text

MAX_HISTORY_ROWS = 1 << 20

Columns = dict[str, NDArray[Any]]


class History:
    """Rows of statistics in order of generation. Rows that were handed out never change.

    At its limit it drops every other row and records half as often, so memory stays bounded.
    """

    def __init__(self, limit: int = MAX_HISTORY_ROWS) -> None:
        self.limit = limit
        self.kept_every = 1
        """Only the first row, and generations that are a multiple of this, are kept."""
        self.tap: Callable[[FloatMatrix], None] | None = None
        """Is shown every row, as a `table`, before any is dropped."""
        self.columns: tuple[str, ...] = COLUMNS
        """`COLUMNS`, then those that components have added. NaN is a value not recorded."""
        self._table = np.empty((len(COLUMNS), 64))
        self._count = 0

    @classmethod
    def of(
        cls, table: FloatMatrix, kept_every: int, columns: tuple[str, ...] = COLUMNS
    ) -> "History":
        """A history that goes on from `table`, which it never writes to."""
        history = cls()
        history._table, history._count, history.kept_every = table, table.shape[1], kept_every
        history.columns = columns
        return history

    def __len__(self) -> int:
        return self._count

    @property
    def stride(self) -> int:
        """Only generations that are a multiple of this are worth measuring."""
        return 1 if self.tap else self.kept_every

    @property
    def table(self) -> FloatMatrix:
        """A read-only view, with one line for each of `columns`."""
        view = self._table[:, : self._count]
        view.flags.writeable = False
        return view

    def before(self, generation: int) -> FloatMatrix:
        table = self.table
        return table[:, : table[0].searchsorted(generation)]

    def own_values(self, generation: int) -> dict[str, float]:
        """The statistics of components that were recorded for a generation."""
        place = int(self.table[0].searchsorted(generation))
        if len(self.columns) == len(COLUMNS) or generation not in self.table[0, place : place + 1]:
            return {}
        values = zip(self.columns, self.table[:, place].tolist(), strict=True)
        return {name: value for name, value in values if is_own(name) and not np.isnan(value)}

    def widen(self, names: Iterable[str]) -> None:
        """Add a line for each of these statistics that it lacks."""
        if (columns := with_own((*self.columns, *names))) != self.columns:
            self._table, self.columns = aligned(self.table, self.columns, columns), columns

    def extend(self, rows: FloatMatrix, columns: tuple[str, ...] = COLUMNS) -> None:
        """Add the rows that are later than the last one held."""
        if columns != self.columns:
            self.widen(columns)
            rows = aligned(rows.T, columns, self.columns).T
        if self._count:
            rows = rows[rows[:, 0].searchsorted(self._table[0, self._count - 1], "right") :]
        if self.tap:
            self.tap(rows.T)
        if self.kept_every > 1:
            rows = rows[rows[:, 0] % self.kept_every == 0]
        if not len(rows):
            return
        end = self._count + len(rows)
        if end > self._table.shape[1]:
            self._hold(self.table, max(end, min(4 * end, self.limit + len(rows))))
        self._table[:, self._count : end] = rows.T
        self._count = end
        while self._count > self.limit:
            self.thin()

    def restart(self, row: Floats, columns: tuple[str, ...]) -> None:
        """Hold only this row, which is that of generation 0."""
        self._table, self._count = np.empty((len(self.columns), 64)), 0
        self.extend(row[np.newaxis], columns)

    def thin(self) -> None:
        self.kept_every *= 2
        kept = self.table[0] % self.kept_every == 0
        kept[0] = True
        self._table = np.compress(kept, self.table, axis=1)
        self._count = self._table.shape[1]

    def _hold(self, table: FloatMatrix, room: int) -> None:
        self._table = np.empty((len(self.columns), room))
        self._table[:, : self._count] = table


def aligned(table: FloatMatrix, columns: Iterable[str], wanted: Iterable[str]) -> FloatMatrix:
    """A new table with the wanted lines. One that `table` lacks is all NaN."""
    lines, blank = dict(zip(columns, table, strict=True)), np.full(table.shape[1], np.nan)
    return np.array([lines.get(name, blank) for name in wanted])


def shared_columns(histories: Iterable[History]) -> tuple[str, ...]:
    """Give histories the same lines, so that their tables can be joined. Returns their names."""
    histories = list(histories)
    columns = with_own(name for each in histories for name in each.columns)
    for each in histories:
        each.widen(columns)
    return columns


def as_columns(table: FloatMatrix, columns: tuple[str, ...] = COLUMNS) -> Columns:
    """Arrays by name: whole numbers for counts, and no column that the problem lacks."""
    return {
        name: line.astype(np.int64) if name in COUNTS else line.copy()
        for name, line in zip(columns, table, strict=False)
        if name != "peaks_found" or not np.isnan(line).all()
    }


@contextmanager
def csv_writer(path: str | Path) -> Iterator[Callable[[Mapping[str, NDArray[Any]]], None]]:
    """Yields a function that adds rows, given as columns. A missing value is an empty cell."""
    block = 1 << 14
    with csv_file(path) as writer:
        headed = False

        def write(columns: Mapping[str, NDArray[Any]]) -> None:
            nonlocal headed
            if not headed:
                writer.writerow(columns)
                headed = True
            for start in range(0, max(map(len, columns.values())), block):
                cells = [line[start : start + block].astype(object) for line in columns.values()]
                writer.writerows(
                    zip(*(np.where(cell == cell, cell, "") for cell in cells), strict=True)
                )

        yield write


def write_csv(path: str | Path, columns: Mapping[str, NDArray[Any]]) -> None:
    with csv_writer(path) as write:
        write(columns)


def is_history_file(path: Path) -> bool:
    """Whether a file is a table of a run's statistics that we wrote."""
    headings = opening_text(path).partition("\n")[0].strip().removeprefix("run,").split(",")
    return headings[:5] == [*COLUMNS[:5]] and all(n in COLUMNS or is_own(n) for n in headings)
