"""Writes items as CSV that MuGA can read again."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.compiler.structs import Ints
from engine.problems.knapsack.items import number_text
from engine.problems.knapsack.problem import Knapsack
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.files import spreadsheet_text


def table_text(
    names: Sequence[str], values: Sequence[float], weights: Sequence[float], capacity: float
) -> str:
    """A value for the problem's `table` parameter."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([("capacity", number_text(capacity)), ("name", "value", "weight")])
    writer.writerows(zip(names, map(number_text, values), map(number_text, weights), strict=True))
    return text.getvalue()


def write_selection(path: str | Path, problem: Knapsack, words: Ints) -> None:
    """Writes the items that a stored row takes, with their numbers and their totals."""
    items, taken = problem.items, problem.taken(words)
    with csv_file(path, EXCEL_ENCODING) as writer:
        writer.writerow(("number", "name", "value", "weight", "capacity"))
        for item in np.flatnonzero(taken).tolist():
            numbers = items.values[item], items.weights[item], problem.capacity
            name = spreadsheet_text(items.name(item))
            writer.writerow((item + 1, name, *map(number_text, numbers)))
        writer.writerow(("", "Total", *map(number_text, problem.totals(taken)), ""))
