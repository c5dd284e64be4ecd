"""Reads TSPLIB's problem files and tour files."""

import re
from dataclasses import dataclass, field

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.problems.tours.cities import (
    MAX_CITIES,
    MAX_MAGNITUDE,
    MAX_MATRIX_CITIES,
    Cities,
    Metric,
)
from engine.support.errors import InputError, suggestion

_METRICS = {
    "EUC_2D": Metric.EUC,
    "EUC_3D": Metric.EUC,
    "CEIL_2D": Metric.CEIL,
    "ATT": Metric.ATT,
    "GEO": Metric.GEO,
    "MAN_2D": Metric.MAN,
    "MAN_3D": Metric.MAN,
    "MAX_2D": Metric.MAX,
    "MAX_3D": Metric.MAX,
    "EXPLICIT": Metric.EXPLICIT,
}
# In a symmetric matrix, one triangle by columns is the other by rows.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
}
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION")
_KEYWORD = re.compile(r"\s*([A-Za-z_]+)\s*:?(.*)")
_SIGNATURE = re.compile(
    r"^[ \t]*(?:(?:NODE_COORD|EDGE_WEIGHT|TOUR)_SECTION|(?:DIMENSION|EDGE_WEIGHT_TYPE)[ \t]*:)",
    re.MULTILINE | re.IGNORECASE,
)

Line = tuple[int, str]


def is_tsplib(text: str) -> bool:
    return _SIGNATURE.search(text) is not None


@dataclass
class _Document:
    """A file's `KEY: value` lines and its sections, with line numbers."""

    source: str
    keys: dict[str, Line] = field(default_factory=dict)
    sections: dict[str, list[Line]] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, source: str) -> "_Document":
        document, section = cls(source), None
        for number, line in enumerate(text.splitlines(), 1):
            keyword = _KEYWORD.match(line)
            key, rest = (keyword[1].upper(), keyword[2].strip()) if keyword else ("", "")
            if key == "EOF":
                break
            if key != "COMMENT" and (key in document.keys or key in document.sections):
                raise document.error(f"{key} appears twice", number)
            if key.endswith("_SECTION"):
                section = document.sections[key] = [(number, rest)] if rest else []
            elif key and (section is None or ":" in line):
                document.keys[key], section = (number, rest), None
            elif section is not None and line.strip():
                section.append((number, line))
            elif line.strip() and not line.lstrip().startswith("#"):
                raise document.error(f"data comes before any of {', '.join(_SECTIONS)}", number)
        return document

    def error(self, cause: str, line: int | None = None) -> InputError:
        place = f"{self.source}, line {line}" if line else self.source
        return InputError(f"{place}: {cause.removesuffix('.')}.")

    def word(self, key: str, accepted: list[str], default: str | None = None) -> str:
        """A key's first word, since some files go on with a remark."""
        if key not in self.keys and default:
            return default
        if key not in self.keys:
            raise self.error(f"{key} is missing. Accepted: {', '.join(accepted)}")
        line, value = self.keys[key]
        word = "".join(value.upper().split()[:1])
        if word not in accepted:
            raise self.error(f"{key} is {value[:40]!r}. {suggestion(word[:40], accepted)}", line)
        return word

    def dimension(self, limit: int) -> int:
        if "DIMENSION" not in self.keys:
            raise self.error("DIMENSION, the number of cities, is missing")
        line, value = self.keys["DIMENSION"]
        if not (re.fullmatch("[0-9]{1,9}", value) and 1 <= int(value) <= limit):
            cause = f"DIMENSION must be a whole number from 1 to {limit:,}, not {value[:40]!r}"
            raise self.error(cause, line)
        return int(value)

    def section(self, name: str) -> list[Line]:
        if name not in self.sections:
            raise self.error(f"{name} is missing")
        return self.sections[name]

    def numbers(self, lines: list[Line]) -> Floats:
        try:
            values = np.array(" ".join(text for _, text in lines).split(), float)
            if np.isfinite(values).all():
                return values
        except ValueError:
            pass
        if len(lines) > 1:  # The lines are halved until only the faulty one is left.
            self.numbers(lines[: len(lines) // 2])
            self.numbers(lines[len(lines) // 2 :])
        line, text = lines[0]
        cause = (
            f"expected numbers such as 12 or 3.5, with spaces between, not {text.strip()[:60]!r}"
        )
        raise self.error(cause, line)


def read_tsplib(text: str, source: str) -> Cities:
    document = _Document.parse(text, source)
    if "TOUR_SECTION" in document.sections and len(document.sections) == 1:
        raise document.error("this is a tour. Give the file of its cities, which ends in .tsp")
    document.word("TYPE", ["TSP", "ATSP"], "TSP")
    if "FIXED_EDGES_SECTION" in document.sections:
        raise document.error("tours cannot be held to fixed edges. Delete FIXED_EDGES_SECTION")
    matrix_given = "EXPLICIT" if "EDGE_WEIGHT_SECTION" in document.sections else None
    kind = document.word("EDGE_WEIGHT_TYPE", list(_METRICS), matrix_given)
    name = re.sub(r"\.a?tsp$", "", document.keys.get("NAME", (0, ""))[1])
    if kind == "EXPLICIT":
        size = document.dimension(MAX_MATRIX_CITIES)
        points = None
        for section in ("NODE_COORD_SECTION", "DISPLAY_DATA_SECTION"):
            if document.sections.get(section):
                axes = 3 if len(document.sections[section][0][1].split()) == 4 else 2
                points = _points(document, section, size, axes)
        return Cities(Metric.EXPLICIT, points, _matrix(document, size), name)
    axes = 3 if kind.endswith("3D") else 2
    points = _points(document, "NODE_COORD_SECTION", document.dimension(MAX_CITIES), axes)
    if kind == "GEO":  # The file gives latitude and then longitude, each as degrees.minutes.
        degrees = np.trunc(points)
        points = (degrees + 5 * (points - degrees) / 3)[:, ::-1]
    return Cities(_METRICS[kind], points, name=name)


def _points(document: _Document, section: str, size: int, axes: int) -> FloatMatrix:
    lines = document.section(section)
    values = document.numbers(lines)
    for line, text in lines:
        if len(text.split()) != 1 + axes:
            cause = f"expected a city's number and {axes} coordinates, not {text.strip()[:60]!r}"
            raise document.error(cause, line)
    if len(lines) != size:
        raise document.error(f"DIMENSION is {size:,}, but {section} has {len(lines):,} cities")
    table = values.reshape(size, 1 + axes)
    huge = np.abs(table).max(axis=1) > MAX_MAGNITUDE
    if huge.any():
        cause = f"a coordinate is beyond the limit of ±{MAX_MAGNITUDE:g}"
        raise document.error(cause, lines[huge.argmax()][0])
    cities = _each_city_once(document, table[:, 0], [line for line, _ in lines])
    return table[cities.argsort(), 1:]


def _matrix(document: _Document, size: int) -> FloatMatrix:
    layout = document.word("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
    values = document.numbers(document.section("EDGE_WEIGHT_SECTION"))
    full = layout == "FULL_MATRIX"
    needed = size * size if full else size * (size + (1 if "DIAG" in layout else -1)) // 2
    if len(values) != needed:
        raise document.error(
            f"{layout} of DIMENSION {size:,} takes {needed:,} distances, "
            f"but EDGE_WEIGHT_SECTION has {len(values):,}"
        )
    if full:
        matrix = values.reshape(size, size)
    else:
        indexes, offset = _TRIANGLES[layout]
        rows, columns = indexes(size, offset)
        matrix = np.zeros((size, size))
        matrix[rows, columns] = matrix[columns, rows] = values
    np.fill_diagonal(matrix, 0)
    for start, end in np.argwhere((matrix < 0) | (matrix > MAX_MAGNITUDE))[:1]:
        raise document.error(
            f"the distance from city {start + 1} to city {end + 1} is {matrix[start, end]:g}, "
            f"and must be from 0 to {MAX_MAGNITUDE:g}"
        )
    return matrix


def _each_city_once(document: _Document, numbers: Floats, lines: list[int]) -> Ints:
    """Checks city numbers, which may count from 1 or from 0, and returns them counted from 0."""
    first = 0 if (numbers == 0).any() else 1
    last, seen = first + len(numbers) - 1, set()
    for number, line in zip(numbers.tolist(), lines, strict=True):
        if number in seen:
            raise document.error(f"city {number:g} appears twice", line)
        if not (first <= number <= last and number.is_integer()):
            raise document.error(f"{number:g} is not a city from {first} to {last}", line)
        seen.add(number)
    return numbers.astype(np.int64) - first


def read_tour(text: str, source: str, size: int) -> Ints:
    """The first tour of a TSPLIB tour file, or a bare list of city numbers, as indexes from 0."""
    if is_tsplib(text):
        document = _Document.parse(text, source)
        lines = document.section("TOUR_SECTION")
    else:
        document = _Document(source)
        lines = list(enumerate(re.sub(r"[][,;]", " ", text).splitlines(), 1))
    numbers = document.numbers(lines)
    ends = np.flatnonzero(numbers == -1)
    numbers = numbers[: ends[0]] if len(ends) else numbers
    if len(numbers) == size + 1 and numbers[0] == numbers[-1]:  # The first city is repeated.
        numbers = numbers[:-1]
    if len(numbers) != size:
        raise document.error(f"the tour has {len(numbers):,} cities, and the problem {size:,}")
    line_of = [line for line, words in lines for _ in words.split()]
    return _each_city_once(document, numbers, line_of[:size])
