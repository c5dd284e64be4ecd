"""Reads a graph from a DIMACS file, a list of edges or an adjacency matrix."""

import re
from collections.abc import Sequence
from itertools import chain, dropwhile

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.problems.colouring.graph import MAX_EDGES, MAX_VERTICES, Graph, distinct_edges
from engine.problems.files.columns import find_columns
from engine.problems.files.contents import opened
from engine.problems.files.headers import find_header, names_roles
from engine.problems.files.kinds import Likelihood, Match
from engine.problems.files.names import names_in
from engine.problems.files.numbers import is_number, is_whole
from engine.problems.files.roles import ColumnRole
from engine.problems.files.tables import SAMPLE_ROWS, SPACES, CellTable, Row, clean_name
from engine.problems.tours.matrices import Matrix, find_matrix
from engine.support.errors import InputError
from engine.support.files import DataFile

_MAX_DIMACS_LINES = 5_000_000  # This leaves room to list each edge in both directions.
_FLAGS = re.MULTILINE | re.IGNORECASE
_GAP = r"[^\S\n]"
_PROBLEM_LINE = re.compile(rf"^{_GAP}*p{_GAP}+(?:edges?|col)\b(.*)", _FLAGS)
_EDGE = rf"{_GAP}*e{_GAP}+([0-9]{{1,9}}){_GAP}+([0-9]{{1,9}})(?:{_GAP}+[0-9.]+)?{_GAP}*$"
_EDGE_LINE = re.compile(f"^{_EDGE}", _FLAGS)
_STRAY_LINE = re.compile(rf"^(?!{_EDGE}|{_GAP}*(?:[c#%]|[pn]\s|$)).+", _FLAGS)
_NOT_A_COLOURING = ColumnRole("distance", ("distance", "dist", "km", "cost", "capacity", "value"))


def _end(name: str, number: str, letter: str, *words: str) -> ColumnRole:
    nouns = ("node", "vertex", "id", "end", "exam", "course", "region", "country")
    numbered = (f"{noun}{gap}{n}" for noun in nouns for gap in (" ", "") for n in (number, letter))
    phrases = (f"{word}{noun}" for word in (name, words[0]) for noun in ("node", "nodeid"))
    return ColumnRole(name, (name, *words, *numbered, *phrases))


_ROLES = (
    _end("from", "1", "a", "source", "src", "u", "v1"),
    _end("to", "2", "b", "target", "dst", "v", "v2"),
)


def is_dimacs_graph(text: str) -> bool:
    return _PROBLEM_LINE.search(text) is not None


def match_graph(table: CellTable, columns: Sequence[str]) -> Match:
    if columns and names_roles(columns, _ROLES):
        return Match(Likelihood.CERTAIN)
    if columns:  # Two words may be the headings of an edge's ends.
        return Match(Likelihood.POSSIBLE if len(columns) == 2 else Likelihood.NONE)
    if header := find_header(table, _ROLES):  # Roads with their lengths are another problem.
        is_other = any(map(_NOT_A_COLOURING.affinity, header.cells[:100]))
        return Match(Likelihood.NONE if is_other else Likelihood.CERTAIN)
    if _adjacency_matrix(table):
        return Match(Likelihood.PROVEN)
    rows = _without_comments(table)
    if len(rows) < 3 or any(len(row.cells) != 2 for row in rows):
        return Match(Likelihood.NONE)
    if _announced_vertices(rows):
        ends = {cell for row in rows[1:] for cell in row.cells}
        if rows[0].cells[0] == str(len(ends)) != rows[0].cells[1]:
            return Match(Likelihood.LIKELY)
    # In a graph, some vertex is at the start of one edge and at the end of another.
    starts, ends = ({row.cells[side] for row in rows} for side in (0, 1))
    if not any(map(is_number, names := starts | ends)):
        return Match(Likelihood.LIKELY if starts & ends else Likelihood.NONE)
    is_numbered = all(map(is_whole, names)) and max(map(int, names)) <= len(names) + 1
    return Match(Likelihood.POSSIBLE if is_numbered else Likelihood.NONE)


def read_graph(file: DataFile, columns: Sequence[str]) -> Graph:
    content = opened(file)
    if is_dimacs_graph(content.text) or _EDGE_LINE.match(content.text):
        return _read_dimacs(content.text, file.name)
    table = content.only_table("graph", lambda each: match_graph(each, columns).likelihood)
    if not columns and (matrix := _adjacency_matrix(table)):
        return _read_matrix(table, matrix)
    return _read_edges(table, columns)


def _read_dimacs(text: str, source: str) -> Graph:
    def error(place: re.Match[str], cause: str) -> InputError:
        line = text.count("\n", 0, place.start()) + 1
        return CellTable(source, [], SPACES).error(Row(line, []), cause)

    header = _PROBLEM_LINE.search(text)
    if header is None:
        cause = 'a DIMACS graph has a line such as "p edge 20 45" before its edges.'
        raise InputError(f"{source}: {cause}", "problem.file")
    counts = header[1].split()
    vertices, declared = map(int, counts) if [*map(is_whole, counts)] == [True] * 2 else (0, 0)
    if not (1 <= vertices <= MAX_VERTICES and declared <= MAX_EDGES):
        limits = f"from 1 to {MAX_VERTICES:,} vertices, and up to {MAX_EDGES:,} edges"
        raise error(header, f'"p edge" must be followed by two numbers: {limits}.')
    if text.count("\n") > _MAX_DIMACS_LINES:
        raise error(header, f"the file is longer than the limit of {_MAX_DIMACS_LINES:,} lines.")
    if second := _PROBLEM_LINE.search(text, header.end()):
        raise error(second, "a second graph begins here. Save each in a file of its own.")
    if stray := _STRAY_LINE.search(text):
        raise error(stray, f'{stray[0].strip()[:40]!r} is not an edge, such as "e 1 2".')
    pairs = np.array(_EDGE_LINE.findall(text), np.int64).reshape(-1, 2)
    first = 0 if 0 in pairs and vertices not in pairs else 1
    for wrong in pairs[(pairs < first) | (pairs >= first + vertices)][:1]:
        edge = next(each for each in _EDGE_LINE.finditer(text) if wrong in map(int, each.groups()))
        raise error(edge, f"there is no vertex {wrong}, since they go from 1 to {vertices:,}.")
    graph = _graph(source, [str(first + n) for n in range(vertices)], pairs - first, "DIMACS")
    # Published files disagree on whether an edge counts once or once in each direction.
    if declared not in (len(pairs), len(graph.edges), 2 * len(pairs)):
        raise error(header, f"{declared:,} edges are declared, but {len(pairs):,} follow.")
    return graph


def _graph(source: str, labels: Sequence[str], pairs: IntMatrix, layout: str, *notes: str) -> Graph:
    for vertex in pairs[pairs[:, 0] == pairs[:, 1], 0][:1]:
        notes += (
            f"{source} joins vertex {labels[vertex][:40]} to itself. Such edges were left out, "
            "since no colouring could avoid their conflict.",
        )
    return Graph(len(labels), distinct_edges(pairs), tuple(labels), layout=layout, notes=notes)


def _without_comments(table: CellTable) -> list[Row]:
    """Among the edges, a name may begin with # too, so a comment needs a space after it there."""
    rows = dropwhile(lambda row: row.cells[0].startswith(("#", "%")), table.rows)
    return [row for row in rows if row.cells[0][:2].rstrip() not in ("#", "%")]


def _announced_vertices(rows: list[Row]) -> int:
    """The number of vertices, if the first row gives it and the number of edges, or else 0."""
    if len(rows) < 3 or not all(is_whole(row.cell(side)) for row in rows for side in (0, 1)):
        return 0
    vertices, edges = map(int, rows[0].cells[:2])
    highest = max(int(cell) for row in rows[1:] for cell in row.cells[:2])
    return vertices if edges == len(rows) - 1 and highest <= vertices <= MAX_VERTICES else 0


def _read_edges(table: CellTable, columns: Sequence[str]) -> Graph:
    if len(table.rows) > MAX_EDGES + SAMPLE_ROWS:
        raise table.error(None, f"has more than the limit of {MAX_EDGES:,} edges.")
    rows, notes = _without_comments(table), table.notes
    is_bare = all(len(row.cells) == 2 for row in rows[:SAMPLE_ROWS])
    is_headed = find_header(table, _ROLES) is not None
    found = find_columns(table, _ROLES, columns or ("from", "to") * (is_bare and not is_headed))
    sides, header = [found.places[role.name] for role in _ROLES], found.header
    rows = [row for row in rows if found.rows and row.line >= found.rows[0].line]
    has_names = not all(is_number(row.cell(side)) for row in rows[:SAMPLE_ROWS] for side in sides)
    is_named = not columns or names_roles(columns, _ROLES)
    if header and is_named and (has_names or not rows) and not is_headed:
        # Losing an edge could hide a conflict, whereas a header that is taken for one is harmless.
        rows, header = _without_comments(table), None
    announced = 0 if header else _announced_vertices(rows)
    if announced:
        notes += (
            f"{table.source} was read as giving the numbers of vertices and of edges in "
            f"{table.row_name} {rows.pop(0).line}. If that is an edge, put from,to above it.",
        )
    if not rows:
        raise table.error(header, "there are no edges.")
    width = len((header or rows[0]).cells)
    for row in rows:
        if not all(map(row.cell, sides)) or len(row.cells) > max(width, 1 + max(sides)):
            shown = " ".join(row.cells)[:40]
            raise table.error(row, f"{shown!r} is not an edge, which joins two vertices.")
    ends = names_in(table, rows, sides, "vertex")
    labels = _labels(list(dict.fromkeys(ends)), announced)
    if len(labels) > MAX_VERTICES:
        raise table.error(None, f"has {len(labels):,} vertices, and the limit is {MAX_VERTICES:,}.")
    numbers = {label: number for number, label in enumerate(labels)}
    pairs = np.array([numbers[end] for end in ends], np.int64).reshape(-1, 2)
    layout = f"edges that join column {sides[0] + 1} to column {sides[1] + 1}"
    return _graph(table.source, labels, pairs, layout, *notes)


def _labels(names: list[str], announced: int) -> list[str]:
    """The vertices: in the order of their numbers, or else of their first edges."""
    first = int("0" not in names)
    names = list(dict.fromkeys(chain(names, map(str, range(first, first + announced)))))
    return sorted(names, key=int) if all(map(is_whole, names)) else names


def _adjacency_matrix(table: CellTable) -> Matrix | None:
    top = (cell for row in table.rows[-2:] for cell in row.cells[1:])
    found = find_matrix(table) if set(top) <= {"0", "1", ""} else None
    cells = set(chain.from_iterable(row.cells for row in found.rows)) if found else set()
    return found if cells == {"0", "1"} else None


def _read_matrix(table: CellTable, matrix: Matrix) -> Graph:
    size, pairs = len(matrix.rows), np.argwhere(np.array([r.cells for r in matrix.rows]) == "1")
    if size > MAX_VERTICES or len(pairs) > 2 * MAX_EDGES:
        limits = f"{MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges"
        raise table.error(None, f"is larger than the limit of {limits}.")
    labels = [*map(clean_name, matrix.labels)] or [str(n + 1) for n in range(size)]
    return _graph(table.source, labels, pairs, "adjacency matrix", *table.notes)
