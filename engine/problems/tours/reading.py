"""Cities from a file of any kind: TSPLIB, or a table of coordinates."""

from collections.abc import Sequence

import numpy as np

from engine.core.errors import InputError
from engine.core.files import DataFile
from engine.problems.files.columns import Role, ends_in_totals, find_columns, find_header
from engine.problems.files.numbers import is_number
from engine.problems.files.tables import ProblemFile, Row, Table, clean_name, opened
from engine.problems.knapsack.spreadsheets import VALUE, WEIGHT
from engine.problems.tours.cities import MAX_CITIES, MAX_MAGNITUDE, Cities, Metric
from engine.problems.tours.tsplib import is_tsplib, read_tsplib


def _axis(name: str, *synonyms: str) -> Role:
    words = ("coord", "coordinate", "coordenada", "pos", "position", "axis", "km", "m")
    phrases = [
        f"{a}{gap}{b}" for w in words for a, b in ((name, w), (w, name)) for gap in (" ", "")
    ]
    return Role(name, (name, *synonyms, *phrases))


_NAME = Role(
    "name",
    ("name", "city", "town", "place", "label", "cidade", "nome", "ciudad", "ville", "stadt"),
    ("id", "node", "number", "no", "index", "location", "point", "stop"),
    required=False,
)
_PLANE = (_NAME, _axis("x", "easting"), _axis("y", "northing"))
_GLOBE = (
    _NAME,
    Role("latitude", ("latitude", "lat", "latitud", "breitengrad")),
    Role("longitude", ("longitude", "lon", "long", "lng", "longitud", "langengrad")),
)
_RANGES = {"latitude": (-90, 90), "longitude": (-180, 360)}


def holds_cities(file: ProblemFile, columns: Sequence[str]) -> bool:
    return is_tsplib(file.text) or any(
        _roles(table, columns) and (columns or not find_header(table, (VALUE, WEIGHT)))
        for table in file.tables
    )


def read_cities(file: DataFile, columns: Sequence[str]) -> Cities:
    content = opened(file)
    if is_tsplib(content.text):
        return read_tsplib(content.text, file.name)
    tables = [table for table in content.tables if _roles(table, columns)] or content.tables
    if len(tables) > 1:
        cause = f"{len(tables)} sheets could hold the cities. Save the one you mean by itself."
        raise InputError(f"{file.name}: {cause}", "problem.file")
    return _read_table(tables[0], columns)


def _roles(table: Table, columns: Sequence[str]) -> tuple[Role, ...] | None:
    """The kind of coordinates that the user's words name, or else the table's header."""
    named = Table(table.source, [Row(0, list(columns))]) if columns else table
    return next((roles for roles in (_PLANE, _GLOBE) if find_header(named, roles)), None)


def _read_table(table: Table, columns: Sequence[str]) -> Cities:
    roles = _roles(table, columns) or _PLANE
    found = find_columns(table, roles, columns or _evident_columns(table))
    if not 1 <= len(found.rows) <= MAX_CITIES:
        cause = f"has {len(found.rows):,} cities, and a tour takes from 1 to {MAX_CITIES:,}."
        raise table.error(None, cause)
    axes = ("x", "y") if roles is _PLANE else ("longitude", "latitude")
    points = np.column_stack([found.numbers(axis) for axis in axes])
    names = list(map(clean_name, found.texts("name"))) if "name" in found.places else []
    if ends_in_totals(found, names, *points.T):
        points, names = points[:-1], names[:-1]
    for axis, values in zip(axes, points.T, strict=True):
        low, high = _RANGES.get(axis, (-MAX_MAGNITUDE, MAX_MAGNITUDE))
        for row in np.flatnonzero((values < low) | (values > high))[:1]:
            cause = f"the {axis} {values[row]:g} is outside {low:g} to {high:g}."
            raise table.error(found.rows[row], cause)
    return Cities(
        Metric.EUCLIDEAN if roles is _PLANE else Metric.GREAT_CIRCLE,
        points,
        labels=tuple(name or str(number) for number, name in enumerate(names, 1)),
    )


def _evident_columns(table: Table) -> list[str]:
    """Without a header, two numbers are x and y, and may follow a name or a running number."""
    rows = [row.cells for row in table.rows if len(row.cells) > 1]
    if not rows or not all(map(is_number, rows[0][-2:])):
        return []
    firsts = [cells[0] for cells in rows]
    counting = any(firsts == [str(n + start) for n in range(len(rows))] for start in (0, 1))
    widths = {len(cells) for cells in rows}
    if max(widths) == 3 and (counting or not any(map(is_number, firsts))):
        return ["name", "x", "y"]
    return ["x", "y"] if widths == {2} else []
