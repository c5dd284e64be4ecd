"""Reads cities from a table of distances: a square or one triangle, with or without names."""

import re
from typing import NamedTuple

import numpy as np

from engine.problems.files.numbers import is_counting, is_number
from engine.problems.files.tables import CellTable, Row, clean_name
from engine.problems.tours.cities import MAX_MAGNITUDE, MAX_MATRIX_CITIES, Cities, Metric

_TOP_ROWS = 6  # Titles, a count and a header may take up this many rows.
_ZERO = re.compile(r"0+([.,]0*)?(e[-+]?\d+)?( ?[a-z]+)?", re.IGNORECASE)
_HUGE = re.compile(r"(9{3,}|10{3,})(\.0*)?|1(\.0*)?e\+?\d+", re.IGNORECASE)
_BLANK = re.compile(r"[-–—x]?|nan?", re.IGNORECASE)


class Matrix(NamedTuple):
    rows: list[Row]
    """A row for each city, with a cell for each distance. What a triangle leaves out is 0."""
    labels: list[str]
    is_triangle: bool


def find_matrix(table: CellTable) -> Matrix | None:
    """The table's distances, or None if it lacks the shape and the diagonal of a matrix."""
    if table.legacy or len(table.rows) > max(len(row.cells) for row in table.rows) + 50:
        return None
    rows = [row for row in table.rows if not row.is_comment]
    for start in range(min(_TOP_ROWS, len(rows) - 2)):
        header = [cell for cell in rows[start - 1].cells if cell] if start else []
        if start and rows[start - 1].is_data and not is_counting(header[1:], (0, 1, 2)):
            break
        margin = min(next(n for n, cell in enumerate(row.cells) if cell) for row in rows[start:])
        body = [Row(row.line, row.cells[margin:]) for row in rows[start:]]
        firsts = [row.cells[0] for row in body]
        if found := _shaped(body, [], header):
            return found
        are_labels = all(firsts) and not all(map(is_number, firsts))
        if are_labels or is_counting(firsts, (0, 1, 2)) or firsts == header[-len(firsts) :]:
            unlabelled = [Row(row.line, row.cells[1:]) for row in body]
            if found := _shaped(unlabelled, firsts, header):
                return found
    return None


def _shaped(rows: list[Row], labels: list[str], header: list[str]) -> Matrix | None:
    square = _square(rows)
    triangle = None if square else _triangle(rows)
    if not (cells := square or triangle):
        return None
    if len(labels) < len(cells):  # A triangle may have no row for its first city or its last.
        names = header[-len(cells) :]
        if labels and names and len(names) < len(cells):
            names = [names[0], *labels] if names[1:] == labels[:-1] else [*labels, names[-1]]
        labels = names if len(names) == len(cells) else []
    return Matrix(cells, labels, square is None)


def _square(rows: list[Row]) -> list[Row] | None:
    size = len(rows)
    diagonal = [row.cell(place) for place, row in enumerate(rows)]
    mark = diagonal[0]
    is_marked = set(diagonal) == {mark} and bool(_HUGE.fullmatch(mark) or not is_number(mark))
    # One wrong cell is let through, so that reading it gives an error with its line.
    wrong = [place for place, cell in enumerate(diagonal) if not _ZERO.fullmatch(cell)]
    if not is_marked and len(wrong) > (size > 3):
        return None
    if wrong == [0] and is_counting(rows[0].cells[1:]):  # The first row numbers the cities.
        return None
    has_upper = any(map(is_number, rows[0].cells[1:]))
    has_lower = any(map(is_number, rows[-1].cells[: size - 1]))
    if not (has_upper and has_lower) or max(len(row.cells) for row in rows) > size:
        return None
    # Three numbered cities, as in "0 0 0", "1 0 5" and "2 7 0", may have zeros in those places.
    firsts = [row.cell(0) for row in rows]
    if size == 3 and is_counting(firsts) and firsts != rows[0].cells:
        return None
    square = [Row(row.line, [row.cell(n) for n in range(size)]) for row in rows]
    for place, row in enumerate(square):
        if is_marked or place not in wrong:
            row.cells[place] = "0"
    return square


def _triangle(rows: list[Row]) -> list[Row] | None:
    filled = [Row(row.line, [c for c in row.cells if not _BLANK.fullmatch(c)]) for row in rows]
    is_upper = len(filled[0].cells) > len(filled[-1].cells)
    step = -1 if is_upper else 1
    lower = [Row(row.line, row.cells[::step]) for row in filled[::step]]
    lengths = [len(row.cells) for row in lower]
    if lengths[0] > 1 or lengths != list(range(lengths[0], lengths[0] + len(lower))):
        return None
    if lengths[0] and all(_ZERO.fullmatch(row.cells[-1]) for row in lower):
        lower = [Row(row.line, row.cells[:-1]) for row in lower]
    elif lengths[-1] < 3 or not all(is_number(row.cells[0]) for row in lower if row.cells):
        return None  # So few cells without a diagonal could have this shape by chance.
    elif lengths[0]:
        lower.insert(0, Row(0, []))
    padded = [Row(row.line, row.cells + ["0"] * (len(lower) - len(row.cells))) for row in lower]
    return [Row(row.line, row.cells[::step]) for row in padded[::step]]


def read_matrix(table: CellTable, found: Matrix) -> Cities:
    size, notes = len(found.rows), list(table.notes)
    if size > MAX_MATRIX_CITIES:
        cause = f"has {size:,} cities, and the limit for a matrix is {MAX_MATRIX_CITIES:,}."
        raise table.error(None, cause)
    matrix = np.zeros((size, size))
    for city in range(size):
        # The zeros that were filled in lack the unit that the other cells may have.
        starts = [start for start, row in enumerate(found.rows) if row.cells[city] != "0"]
        rows = [found.rows[start] for start in starts]
        matrix[starts, city] = table.numbers(rows, city, f"distance to city {city + 1}")
    for start, end in np.argwhere((matrix < 0) | (matrix > MAX_MAGNITUDE))[:1]:
        cause = f"the distance to city {end + 1} is {matrix[start, end]:g}."
        raise table.error(found.rows[start], f"{cause} It must be from 0 to {MAX_MAGNITUDE:g}.")
    for city in np.flatnonzero(matrix.diagonal())[:1]:
        cause = f"the distance from city {city + 1} to itself is {matrix[city, city]:g}, not 0."
        raise table.error(found.rows[city], cause)
    if found.is_triangle or not np.tril(matrix).any() or not np.triu(matrix).any():
        matrix += matrix.T
    for start, end in np.argwhere(matrix != matrix.T)[:1]:
        notes.append(
            f"{table.source} gives {matrix[start, end]:g} from city {start + 1} to city {end + 1} "
            f"and {matrix[end, start]:g} back, so distances were read as one-way, from row to "
            "column. If they are the same both ways, correct the cells or keep one triangle."
        )
    for start, end in np.argwhere(matrix + np.eye(size) == 0)[:1]:
        notes.append(
            f"{table.source} gives 0 from city {start + 1} to city {end + 1}, which was read as "
            "no distance at all. If it means that there is no road, write a large number instead."
        )
    labels = tuple(map(clean_name, found.labels))
    return Cities(Metric.EXPLICIT, given=matrix, labels=labels, notes=tuple(notes))
