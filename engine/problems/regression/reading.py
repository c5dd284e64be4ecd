"""Reads a table of measurements: a header, and a row of numbers for each."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.encodings.trees.nodes import LARGEST
from engine.problems.files.columns import Columns, headed_columns
from engine.problems.files.contents import opened
from engine.problems.files.kinds import Likelihood, Match
from engine.problems.files.numbers import is_counting, is_number
from engine.problems.files.summaries import without_summaries
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, clean_name, without_unit
from engine.problems.regression.table import Table
from engine.support.errors import InputError, suggestion
from engine.support.files import DataFile
from engine.support.wording import listing

MAX_COLUMNS = 1000
TARGET_KEY, INPUTS_KEY = "problem.target", "problem.inputs"
_LEAST_ROWS_TO_GUESS = 5
_ROW_NUMBERS = re.compile(r"|#|id|index|row|no\.?|nr\.?|unnamed: 0", re.IGNORECASE)


def match_measurements(table: CellTable, columns: Sequence[str]) -> Match:
    """Only a table with a header, which no other reader wants, is taken for one by itself."""
    try:
        found = headed_columns(table)
    except InputError:
        return Match(Likelihood.NONE)
    fits = found.header and not columns and len(found.rows) >= _LEAST_ROWS_TO_GUESS
    is_usable = fits and len(_numeric_places(found)) >= 2
    return Match(Likelihood.LAST_RESORT if is_usable else Likelihood.NONE)


def possible_targets(table: CellTable) -> list[str]:
    """The headings of the columns that a formula could predict from the others."""
    try:
        columns = headed_columns(table)
    except InputError:
        return []
    headings = _headings(columns)
    found = [headings[place] for place in _numeric_places(columns)]
    return found if len(found) >= 2 else []


def read_table(file: DataFile, target: str | None, inputs: Sequence[str] | None) -> Table:
    def has_target(table: CellTable) -> bool:
        cells = (cell for row in table.rows[:SAMPLE_ROWS] for cell in row.cells)
        return not target or _folded(target) in map(_folded, cells)

    columns = headed_columns(opened(file).only_table("data", has_target))
    table, headings = columns.table, _headings(columns)
    if len(columns.rows) < 2:
        raise table.error(None, "a formula needs at least two rows of numbers to fit.")
    if len(headings) > MAX_COLUMNS:
        raise table.error(None, f"has more than the limit of {MAX_COLUMNS:,} columns.")
    numeric, notes = _numeric_places(columns), list[str]()
    if not (target or numeric):
        raise table.error(columns.rows[0], "no column holds numbers.")
    predicted = _place_of(target, headings, table, TARGET_KEY) if target else numeric[-1]
    if not target:
        notes.append(
            f"The formula predicts {headings[predicted]}, the last column of numbers in "
            f"{table.source}. To predict another, set {TARGET_KEY}."
        )
    places = [place for place in numeric if place != predicted]
    if inputs:
        places = [*dict.fromkeys(_place_of(each, headings, table, INPUTS_KEY) for each in inputs)]
        if predicted in places:
            raise InputError(
                f"{INPUTS_KEY} includes the target, {headings[predicted]}.", INPUTS_KEY
            )
    elif unused := [h for at, h in enumerate(headings) if at not in (*places, predicted) and h]:
        notes.append(
            f"{table.source} has columns of text or row numbers, which were left out: "
            f"{listing(unused)}. To choose the columns, set {INPUTS_KEY}."
        )
    if not places:
        raise table.error(
            None, f"there is no column of numbers to predict {headings[predicted]} from."
        )
    roles = {f"value of {headings[at]} (column {at + 1})": at for at in (*places, predicted)}
    columns = replace(columns, places=roles)
    columns.check_widths()
    columns = without_summaries(columns, [*roles], can_add_up=False)
    numbers = np.array([table.numbers(columns.rows, at, role) for role, at in roles.items()])
    for line in np.flatnonzero((abs(numbers[:-1]) > LARGEST).any(axis=0))[:1]:
        cause = f"a number is larger than the limit of {LARGEST:g}. Give it in another unit."
        raise table.error(columns.rows[line], cause)
    named = [headings[place] for place in places]
    return Table(named, headings[predicted], numbers[:-1], numbers[-1], (*columns.notes, *notes))


def _headings(columns: Columns) -> list[str]:
    """A column without a heading is called by its number, unless it holds the rows' numbers."""
    sample = columns.rows[:SAMPLE_ROWS]
    width = max((len(row.cells) for row in (columns.header, *sample) if row), default=0)
    width = min(width, MAX_COLUMNS + 1)  # One too many is enough to refuse the table.
    headings = [clean_name(columns.heading(place)) for place in range(width)]
    is_blank = [not any(row.cell(place) for row in sample) for place in range(width)]
    return [
        heading or ("" if is_blank[place] or _numbers_rows(columns, place) else f"x{place + 1}")
        for place, heading in enumerate(headings)
    ]


def _numbers_rows(columns: Columns, place: int) -> bool:
    """A column that counts may well be a variable, such as the day, so its heading must agree."""
    if place > 0 or not columns.header or not _ROW_NUMBERS.fullmatch(columns.heading(place)):
        return False
    cells = [row.cell(place) for row in columns.rows[:SAMPLE_ROWS]]
    return columns.heading(place).lower() in ("id", "index") or is_counting(cells)


def _numeric_places(columns: Columns) -> list[int]:
    """A column with numbers and a few flaws counts, so that the flaws get their message."""
    sample, places = columns.rows[:: 1 + len(columns.rows) // 200], []
    for place in range(min(len(_headings(columns)), MAX_COLUMNS)):
        filled = [cell for row in sample if (cell := row.cell(place))]
        if 4 * sum(map(is_number, filled)) > len(filled) and not _numbers_rows(columns, place):
            places.append(place)
    return places


def _folded(heading: str) -> str:
    return clean_name(heading).casefold()


def _without_unit(heading: str) -> str:
    return _folded(without_unit(heading))


def _place_of(name: str, headings: Sequence[str], table: CellTable, key: str) -> int:
    """The column with that heading, or else with that number from 1. M and m may both be there."""
    for form in (clean_name, _folded, _without_unit):
        found = [place for place, each in enumerate(headings) if each and form(each) == form(name)]
        if len(found) > 1:
            cause = f"columns {listing(place + 1 for place in found)} are all headed {name[:60]}."
            raise table.error(None, cause, key, f"Give {key} the column's number.")
        if found:
            return found[0]
    if name.isascii() and name.isdigit() and len(name) < 9 and 1 <= int(name) <= len(headings):
        return int(name) - 1
    hint = suggestion(name[:60], filter(None, headings))
    raise table.error(None, f"{key} names {name[:60]!r}, which is no column. {hint}", key)
