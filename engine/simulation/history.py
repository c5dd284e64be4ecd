"""The recorded statistics of a run."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.files import replacing
from engine.core.structs import FloatMatrix
from engine.simulation.statistics import COLUMNS, COUNTS

MAX_HISTORY_ROWS = 1 << 20

Columns = dict[str, NDArray[Any]]


class History:
    """Rows of `COLUMNS` in order of generation. Rows that were handed out never change.

    At its limit it drops every other row and records half as often, so memory stays bounded.
    """

    def __init__(self, limit: int = MAX_HISTORY_ROWS) -> None:
        self.limit = limit
        self.stride = 1
        """Only generations that are a multiple of this are kept."""
        self._table = np.empty((len(COLUMNS), 64))
        self._count = 0

    @property
    def table(self) -> FloatMatrix:
        """A read-only view, with one line for each of `COLUMNS`."""
        view = self._table[:, : self._count]
        view.flags.writeable = False
        return view

    def extend(self, rows: FloatMatrix) -> None:
        """Add the rows that are later than the last one held."""
        if self._count:
            rows = rows[rows[:, 0].searchsorted(self._table[0, self._count - 1], "right") :]
        if self.stride > 1:
            rows = rows[rows[:, 0] % self.stride == 0]
        end = self._count + len(rows)
        if end > self._table.shape[1]:
            self._hold(self.table, max(end, min(4 * end, self.limit + len(rows))))
        self._table[:, self._count : end] = rows.T
        self._count = end
        while self._count > self.limit:
            self.stride *= 2
            self._hold(self.table[:, self.table[0] % self.stride == 0], self._table.shape[1])

    def _hold(self, table: FloatMatrix, room: int) -> None:
        self._table = np.empty((len(COLUMNS), room))
        self._count = table.shape[1]
        self._table[:, : self._count] = table


def as_columns(table: FloatMatrix) -> Columns:
    """Arrays by name: whole numbers for counts, and no column that the problem lacks."""
    return {
        name: line.astype(np.int64) if name in COUNTS else line.copy()
        for name, line in zip(COLUMNS, table, strict=True)
        if name != "peaks_found" or not np.isnan(line).all()
    }


def write_csv(path: str | Path, columns: Mapping[str, NDArray[Any]]) -> None:
    """One line for each row. A missing value is an empty cell."""
    block = 1 << 14
    with replacing(path) as draft, open(draft, "w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(columns)
        for start in range(0, max(map(len, columns.values())), block):
            cells = [column[start : start + block].astype(object) for column in columns.values()]
            writer.writerows(
                zip(*(np.where(cell == cell, cell, "") for cell in cells), strict=True)
            )
