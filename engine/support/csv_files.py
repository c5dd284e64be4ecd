"""Writes CSV files."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.support.files import replacing

EXCEL_ENCODING = "utf-8-sig"
"""Its byte-order mark makes Excel show accented names correctly."""


@contextmanager
def csv_file(path: str | Path, encoding: str = "utf-8") -> Iterator[Any]:
    """Yields a `csv.writer`. Its file takes the place of `path` once it is completely written."""
    with (
        replacing(path) as draft,
        open(draft, "w", encoding=encoding, errors="replace", newline="") as stream,
    ):
        yield csv.writer(stream)
