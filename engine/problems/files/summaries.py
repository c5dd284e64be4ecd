"""Finds the rows of totals, subtotals and averages that a spreadsheet keeps among its data."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats
from engine.problems.files.columns import Columns
from engine.problems.files.numbers import is_number
from engine.problems.files.tables import Row
from engine.support.errors import InputError

_TOTAL = r"(?:grand |sub)?(?:totals?|sum|soma|suma|summe|gesamt|totale)"
_ANY_TOTAL = rf"{_TOTAL}|totaal|totais|somme|somma|insgesamt|zwischensumme|gesamt(?:summe|ergebnis)"
_PLAIN_TOTAL = re.compile(rf"{_TOTAL}(?: (?:weight|value|items))?\s*:?(?:\s*\(.*\))?", re.I)
# Excel's subtotals are called "Food Total" or "Food Average", and may be anywhere.
_SUBTOTAL = re.compile(rf"\b(?:(?P<sum>{_ANY_TOTAL})|(?<=\w )average$)\b", re.I | re.MULTILINE)
_STEMS = ("tota", "sum", "som", "gesamt", "average")
# These words may as well be names, so they count only in the rows at the bottom.
_STATISTICS: dict[str, Callable[..., Any]] = {
    "average|avg|mean|m[eé]dia|promedio|moyenne|mittelwert|durchschnitt|centroid": np.mean,
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "count": lambda rows, axis: np.full(rows.shape[1], len(rows)),
    r"std|sd|stdev|std\.? dev|standard deviation": lambda rows, axis: rows.std(axis, ddof=1),
}
_LEFT_OUT = (
    "this sums up other rows, so it was left out. To keep it, rename it and move it to the top."
)
_KEPT = (
    "this is named like a summary of other rows, but its numbers are not theirs, so it was read "
    "as data. If it is a summary, delete it."
)
_MAX_LABELLED = 2_000  # If more rows have such a word, it is part of their names.


@np.errstate(all="ignore")  # Numbers whose sum overflows are refused later, by their reader.
def without_summaries(columns: Columns, roles: Sequence[str], can_add_up: bool) -> Columns:
    """Leaves out each row that sums up others in the columns of `roles`, and notes it.

    `can_add_up` says that a total makes sense for those columns, as it does not for coordinates.
    A last row that is the sum of the others is then a total, whatever it is called.
    """
    if len(columns.rows) < 2:
        return columns
    doubtful: list[Row] = []
    if columns.table.legacy:
        found = _last_row_as_in_legacy(columns, roles)
    else:
        found, doubtful = _labelled(columns, roles)
        found = found or _unlabelled(columns, roles, can_add_up)
    if not found and not doubtful:
        return columns
    notes = [
        f"{_listed(columns, rows)}: {text}"
        for rows, text in ((found, _LEFT_OUT), (doubtful, _KEPT))
        if rows
    ]
    lines = {row.line for row in found}
    rows = [row for row in columns.rows if row.line not in lines]
    return replace(columns, rows=rows, notes=(*columns.notes, *notes))


def _listed(columns: Columns, rows: list[Row]) -> str:
    lines = ", ".join(str(row.line) for row in rows[:8]) + (" and more" if len(rows) > 8 else "")
    return f"{columns.table.source}, {columns.table.row_name}{'s' * (len(rows) > 1)} {lines}"


def _numbers(columns: Columns, rows: list[Row], roles: Sequence[str]) -> FloatMatrix:
    return np.column_stack([replace(columns, rows=rows).numbers(role) for role in roles])


def _stated(columns: Columns, row: Row, roles: Sequence[str]) -> Floats:
    """The row's numbers. NaN stands for a missing one, as people often total only one column."""
    stated = np.full(len(roles), np.nan)
    for place, role in enumerate(roles):
        with suppress(InputError):
            stated[place] = columns.table.numbers([row], columns.places[role], role)[0]
    return stated


def _agree(stated: Floats, worked_out: Floats, tolerance: float = 1e-3) -> bool:
    return bool((np.isnan(stated) | np.isclose(stated, worked_out, tolerance, 0)).all())


def _labels(rows: list[Row]) -> dict[int, Callable[..., Any]]:
    """The statistic that each labelled row claims to be, by the row's index."""
    labels: dict[int, Callable[..., Any]] = {}
    # Searching the whole table for the stems first is far quicker than searching each row.
    everything = "\n".join(chain.from_iterable(row.cells for row in rows)).lower()
    for place, row in enumerate(rows if any(stem in everything for stem in _STEMS) else ()):
        if label := _SUBTOTAL.search("\n".join(row.cells)[:200]):
            labels[place] = np.sum if label["sum"] else np.mean
    for place in reversed(range(len(rows))):
        text = next((cell for cell in rows[place].cells if cell and not is_number(cell)), "")
        for words, statistic in _STATISTICS.items():
            if re.match(rf"(?:{words})\b", text, re.IGNORECASE):
                labels.setdefault(place, statistic)
        if place not in labels:
            break
    return dict(sorted(labels.items()))


def _labelled(columns: Columns, roles: Sequence[str]) -> tuple[list[Row], list[Row]]:
    """The rows that are summaries, and those that are only called so, such as Total Recall."""
    rows, labels = columns.rows, _labels(columns.rows)
    if not 0 < len(labels) <= min(_MAX_LABELLED, len(rows) - 1):
        return [], []
    is_data = np.ones(len(rows), bool)
    is_data[list(labels)] = False
    numbers = np.empty((len(rows), len(roles)))
    numbers[is_data] = _numbers(columns, [rows[at] for at in np.flatnonzero(is_data)], roles)
    for place, statistic in labels.items():
        numbers[place] = _stated(columns, rows[place], roles)
        tolerance = 1e-3 if statistic is np.sum else 0.02  # An average is shown rounded.
        if not any(
            _agree(numbers[place], statistic(group, axis=0), tolerance)
            for group in _groups(numbers, is_data, place)
            if len(group) > (statistic not in (np.sum, np.mean))
        ):
            if any(map(_PLAIN_TOTAL.fullmatch, rows[place].cells)):
                raise _wrong_total(columns, rows[place], numbers[is_data])
            is_data[place] = True
    return [rows[n] for n in labels if not is_data[n]], [rows[n] for n in labels if is_data[n]]


def _groups(numbers: FloatMatrix, is_data: Any, place: int) -> Iterator[FloatMatrix]:
    """The groups that a row may sum up: the block above or below it, all data, or all above it."""
    breaks = np.flatnonzero(~is_data)
    above = np.flatnonzero(is_data[:place]).max(initial=0)
    start = breaks[breaks < above].max(initial=-1) + 1
    end = breaks[breaks > place].min(initial=len(numbers))
    for rows in (slice(start, place), slice(None), slice(place), slice(place, end)):
        yield numbers[rows][is_data[rows]]


def _unlabelled(columns: Columns, roles: Sequence[str], can_add_up: bool) -> list[Row]:
    numbers = _numbers(columns, columns.rows, roles)
    sums, names = numbers[:-1].sum(axis=0), _names(columns)
    is_nameless = len(names) > 2 and all(names[:-1]) and not names[-1]
    # Where the columns are equal, as in a subset sum, two sums are no more proof than one.
    is_proven = can_add_up and len(numbers) > 3 and (numbers != numbers[:, :1]).any()
    is_total = _agree(numbers[-1], sums, 1e-3 if is_nameless else 1e-9)
    return columns.rows[-1:] if is_total and (is_nameless or is_proven) else []


def _last_row_as_in_legacy(columns: Columns, roles: Sequence[str]) -> list[Row]:
    """Version 0.1 knew only a last row that was called Total, or had no name."""
    last = columns.rows[-1]
    if any(re.fullmatch(f"{_TOTAL}:?", cell, re.I) for cell in last.cells):
        numbers = _numbers(columns, columns.rows, roles)
        if not _agree(numbers[-1], numbers[:-1].sum(axis=0)):
            raise _wrong_total(columns, last, numbers[:-1])
        return [last]
    return _unlabelled(columns, roles, can_add_up=False)


def _names(columns: Columns) -> list[str]:
    return columns.texts("name") if "name" in columns.places else []


def _wrong_total(columns: Columns, row: Row, others: FloatMatrix) -> InputError:
    sums = " and ".join(f"{total:.15g}" for total in others.sum(axis=0))
    cause = f"looks like a row of totals, but the other rows add up to {sums}."
    advice = "Remove the row, or rename it if it belongs with them."
    return columns.table.error(row, f"{cause} {advice}")
