"""Reads cities from a TSPLIB file, a table of coordinates or a matrix of distances."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.problems.files import units
from engine.problems.files.columns import COLUMNS_KEY, Columns, columns_option, find_columns
from engine.problems.files.contents import opened
from engine.problems.files.headers import find_header, headerless_width, names_roles, upright
from engine.problems.files.kinds import Likelihood, Match
from engine.problems.files.numbers import is_number
from engine.problems.files.roles import ColumnRole
from engine.problems.files.summaries import without_summaries
from engine.problems.files.tables import SAMPLE_ROWS, CellTable, Row, clean_name
from engine.problems.knapsack.spreadsheets import VALUE, WEIGHT
from engine.problems.tours.cities import MAX_CITIES, MAX_MAGNITUDE, Cities, Metric
from engine.problems.tours.matrices import find_matrix, read_matrix
from engine.problems.tours.tsplib import is_tsplib, read_tsplib
from engine.support.errors import InputError
from engine.support.files import DataFile


def _axis(name: str, *synonyms: str) -> ColumnRole:
    words = ("coord", "coordinate", "coordenada", "pos", "position", "axis", "km", "m")
    phrases = [
        f"{a}{gap}{b}" for w in words for a, b in ((name, w), (w, name)) for gap in (" ", "")
    ]
    return ColumnRole(name, (name, *synonyms, *phrases))


_NAME = ColumnRole(
    "name",
    ("name", "city", "town", "place", "label", "cidade", "nome", "ciudad", "ville", "stadt"),
    ("id", "node", "number", "no", "index", "location", "point", "stop"),
    required=False,
)
_PLANE = (_NAME, _axis("x", "easting"), _axis("y", "northing"))
_GLOBE = (
    _NAME,
    ColumnRole("latitude", ("latitude", "lat", "latitud", "breitengrad")),
    ColumnRole("longitude", ("longitude", "lon", "long", "lng", "longitud", "langengrad")),
)
_RANGES = {"latitude": (-90, 90), "longitude": (-180, 360)}
_HEIGHT = replace(_axis("z"), required=False)
_DEGREES = re.compile(r"(-?)([0-9.,]+)\s*°?\s*([NSEW]?)", re.IGNORECASE)
_DECIMAL_DEGREES = re.compile(r"-?(1[0-7][0-9]|[0-9]{1,2})[.,][0-9]+")
# O is west in Portuguese and east in German. It is matched here so that the number is refused.
_HEMISPHERES = {"latitude": "[ns]|north|south", "longitude": "[ewol]|east|west"}
_HEMISPHERE_HEADING = re.compile(r"^$|\b(n\W?s|[ew]\W?[ewo])\b|hem|dir|ref|lat|lon", re.IGNORECASE)


def match_cities(table: CellTable, columns: Sequence[str]) -> Match:
    table = _upright(table)
    if _roles(table, columns):
        has_items = not columns and find_header(table, (VALUE, WEIGHT))
        return Match(Likelihood.POSSIBLE if has_items else Likelihood.CERTAIN)
    if columns:
        return Match(Likelihood.NONE)
    if not find_header(table, (VALUE, WEIGHT)) and find_matrix(table):
        return Match(Likelihood.CERTAIN)
    width, rows = headerless_width(table), [row for row in table.rows[:SAMPLE_ROWS] if row.is_data]
    if width == 3 and all(map(_is_named_place, rows)):
        return Match(Likelihood.LIKELY)
    return Match(Likelihood.POSSIBLE if width else Likelihood.NONE)


def _is_named_place(row: Row) -> bool:
    """Whether the row is a name and two numbers that look like degrees."""
    return not is_number(row.cells[0]) and all(map(_DECIMAL_DEGREES.fullmatch, row.cells[1:]))


def read_cities(file: DataFile, columns: Sequence[str], legacy: bool = False) -> Cities:
    content = opened(file, legacy)
    if is_tsplib(content.text):
        return read_tsplib(content.text, file.name)
    tables = list(map(_upright, content.tables))
    tables = (
        [table for table in tables if _roles(table, columns)]
        or [table for table in tables if len(tables) > 1 and find_matrix(table)]
        or tables
    )
    if len(tables) > 1:
        cause = f"{len(tables)} sheets could hold the cities. Save the one you mean by itself."
        raise InputError(f"{file.name}: {cause}", "problem.file")
    table = tables[0]
    if not columns and not _roles(table, columns) and (matrix := find_matrix(table)):
        return read_matrix(table, matrix)
    return _read_table(table, columns)


def _upright(table: CellTable) -> CellTable:
    return upright(upright(table, _PLANE), _GLOBE)


def _roles(table: CellTable, columns: Sequence[str]) -> tuple[ColumnRole, ...] | None:
    """The kind of coordinates that the user's words name, or else the table's header."""
    for roles in (_PLANE, _GLOBE):
        if names_roles(columns, roles) if columns else find_header(table, roles):
            return roles
    return None


def _read_table(table: CellTable, columns: Sequence[str]) -> Cities:
    roles = _roles(table, columns) or _PLANE
    width = 0 if columns else headerless_width(table)
    if width and not table.legacy and (comment := find_header(table, roles)):
        # NumPy writes its header as a comment, but a longer comment is only a remark.
        is_header = sum(cell != "#" for cell in comment.cells) <= width
        roles, width = (roles, 0) if is_header else (_PLANE, width)
    on_globe, assumed = roles is _GLOBE, ["name", "x", "y"][3 - width :]
    roles += () if on_globe or table.legacy else (_HEIGHT,)
    found = find_columns(table, roles, columns or assumed)
    if not 1 <= len(found.rows) <= MAX_CITIES:
        cause = f"has {len(found.rows):,} cities, and a tour takes from 1 to {MAX_CITIES:,}."
        raise table.error(None, cause)
    axes = [axis for axis in ("x", "y", "z", "longitude", "latitude") if axis in found.places]
    if on_globe and not table.legacy:
        found = _with_signed_degrees(found)
    elif not table.legacy:
        _check_units(found, axes)
    found = without_summaries(found, axes, can_add_up=False)
    points = np.column_stack([found.numbers(axis) for axis in axes])
    if not table.legacy:
        found.check_widths()
    for axis, values in zip(axes, points.T, strict=True):
        low, high = _RANGES.get(axis, (-MAX_MAGNITUDE, MAX_MAGNITUDE))
        for row in np.flatnonzero((values < low) | (values > high))[:1]:
            cause = f"the {axis} {values[row]:g} is outside {low:g} to {high:g}."
            raise table.error(found.rows[row], cause)
    names = list(map(clean_name, found.texts("name"))) if "name" in found.places else []
    doubts = () if columns else found.unused_number_notes("Only distances count in a tour.")
    return Cities(
        Metric.GREAT_CIRCLE if on_globe else Metric.EUCLIDEAN,
        points,
        labels=tuple(name or str(number) for number, name in enumerate(names, 1)),
        notes=(*found.notes, *doubts, *_assumptions(found, assumed, bool(points.min() >= 0))),
    )


def _with_signed_degrees(found: Columns) -> Columns:
    """Turns 9.14° W into -9.14, also where the W has a column of its own."""
    rows, notes = [Row(row.line, list(row.cells)) for row in found.rows], found.notes
    for axis, letters in _HEMISPHERES.items():
        place, hemisphere = found.places[axis], found.column_of(letters)
        if not _HEMISPHERE_HEADING.search(heading := found.heading(hemisphere)):
            hemisphere = None  # N and S may as well be regions of one country.
            notes += (
                f"{found.table.source} has points of the compass under {heading[:40]!r}, which "
                f"were not used. If they give the sign of the {axis}, head them 'hemisphere'.",
            )
        for row in (row for row in rows if row.cell(place)):
            if hemisphere is not None and not row.cells[place][-1].isalpha():
                row.cells[place] += row.cell(hemisphere)[:1]
            if parts := _DEGREES.fullmatch(row.cells[place]):
                is_negative = parts[1] or parts[3].upper() in ("S", "W")
                row.cells[place] = f"-{parts[2]}" if is_negative else parts[2]
    return replace(found, rows=rows, notes=notes)


def _check_units(found: Columns, axes: Sequence[str]) -> None:
    named = [unit for axis in axes if (unit := units.column_unit(found, axis))]
    if len(set(named)) > 1:
        cause = f"the coordinates are in {' and '.join(named)}. Write them in the same unit."
        advice = f"If they are degrees, {columns_option('name,longitude,latitude')}, in file order."
        raise found.table.error(found.header, cause, COLUMNS_KEY, advice)


def _assumptions(found: Columns, assumed: list[str], could_be_items: bool) -> list[str]:
    source, notes = found.table.source, []
    if assumed:
        degrees = ",".join([*assumed[:-2], "latitude", "longitude"])
        items = ",".join([*assumed[:-2], "value", "weight"])
        as_items = f' If they are knapsack items, set it to "{items}" and give problem.capacity.'
        notes.append(
            f"{source} has no header, so its columns were read as {', '.join(assumed)}: "
            f"{len(found.rows):,} cities on a plane. If they are degrees, "
            f"{columns_option(degrees)}, in the order of the file.{as_items * could_be_items}"
        )
    counts = [row.cells[0] for row in found.above if len(row.cells) == 1 and row.cells[0].isdigit()]
    if counts and str(len(found.rows)) not in counts:
        notes.append(
            f"{source} begins with the number {counts[0][:20]}, but has {len(found.rows):,} "
            "cities. If that number counts them, correct the file."
        )
    return notes
