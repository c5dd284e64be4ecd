"""Finds out what each column of a table holds, from its header or from what the user says."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from engine.compiler.structs import Floats
from engine.problems.files.alignment import Aligned, align, check_no_cell_is_missing
from engine.problems.files.numbers import is_counting, is_number, unit_of
from engine.problems.files.tables import SAMPLE_ROWS, SPACES, CellTable, Row

COLUMNS_KEY = "problem.columns"
"""The key of every error that naming the columns would cure."""

_SI_UNIT = r"(?-i:[kMGmcµμun]?(?:[msgAKNJWVLΩC]|Pa|Hz|mol)|min|h|rad|%|°[CF])(?:\^?-?\d|[²³])?"
_UNIT = re.compile(
    rf"-?|\(\D*\)|\[\D*\]|[$€£¥°]|k?[gm]|lbs?|eur|usd|deg(rees)?|{_SI_UNIT}([/·* ]{_SI_UNIT})*",
    re.IGNORECASE,
)
_HEADER_WITHIN = 50  # A header is looked for in this many rows.
_IDENTIFIERS = {"id", "index", "code", "sku"}
_DERIVED = {"per", "ratio", "density"}  # Such a column is worked out from others.


class Affinity(IntEnum):
    """How well a header suits a role."""

    NONE = 0
    PHRASE = 1  # The heading has one of the role's headers among its words.
    LOOSE = 2
    EXACT = 3


@dataclass(frozen=True)
class ColumnRole:
    """What a column may hold, and its headers: lower case, singular, and without accents."""

    name: str
    headers: tuple[str, ...]
    loose_headers: tuple[str, ...] = ()
    """These count only if no column has one of the `headers`."""
    required: bool = True

    def affinity(self, header: str) -> Affinity:
        return _affinity(self, header[:200])


@lru_cache(maxsize=4096)  # Every kind of file looks for its header in the same rows.
def _affinity(role: ColumnRole, header: str) -> Affinity:
    phrase = _singular(" ".join(_words(header)))
    if phrase in map(_singular, role.headers):
        return Affinity.EXACT
    if phrase in map(_singular, role.loose_headers):
        return Affinity.LOOSE
    has_word = any(len(word) > 1 and word in role.headers for word in phrase.split())
    return Affinity(has_word and not _is_derived(header))


def _is_derived(header: str) -> bool:
    return "/" in header or not _DERIVED.isdisjoint(_singular(" ".join(_words(header))).split())


@lru_cache(maxsize=4096)
def _singular(header: str) -> str:
    return " ".join(word.removesuffix("s") or word for word in header.split())


def _words(header: str) -> list[str]:
    """The words of a heading, without accents, case, punctuation or a unit in brackets."""
    bare = re.sub(r"\(.*?\)|\[.*?\]", " ", header[:200])
    bare = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3})", " ", bare)
    letters = unicodedata.normalize("NFKD", bare.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


@dataclass(frozen=True, eq=False)
class Columns:
    """A table whose columns have their roles."""

    table: CellTable
    places: Mapping[str, int]
    header: Row | None
    above: list[Row]
    """The titles and remarks above the header."""
    rows: list[Row]
    notes: tuple[str, ...] = ()
    """Sentences that say what the reader had to assume."""

    def numbers(self, role: str) -> Floats:
        return self.table.numbers(self.rows, self.places[role], role)

    def texts(self, role: str) -> list[str]:
        return [row.cell(self.places[role]) for row in self.rows]

    def heading(self, place: int | None) -> str:
        return self.header.cell(place) if self.header and place is not None else ""

    @property
    def unused(self) -> list[int]:
        """The places of the columns that have no role."""
        width = max(len(row.cells) for row in (self.header, *self.rows[:SAMPLE_ROWS]) if row)
        return [place for place in range(min(width, 1000)) if place not in self.places.values()]

    @property
    def unused_with_numbers(self) -> list[int]:
        """Those of them whose numbers might belong to the problem."""
        return list(filter(self._matters, self.unused))

    def column_of(self, pattern: str) -> int | None:
        """The first unused column in which every filled cell matches the pattern."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        for place in self.unused:
            cells = filter(None, (row.cell(place) for row in self.rows))
            if matches(next(cells, "")) and all(map(matches, cells)):
                return place
        return None

    def unused_number_notes(self, consequence: str) -> tuple[str, ...]:
        """A note that names the unused columns whose numbers might belong to the problem."""
        doubtful = [self.heading(n) or f"column {n + 1}" for n in self.unused_with_numbers]
        if not doubtful:
            return ()
        return (
            f"{self.table.source} has numbers that were not used: {', '.join(doubtful)[:200]}. "
            f"It was read with {self}. {consequence} To confirm or change that, "
            f"{columns_option(','.join(roles_in_order(self.places)))}.",
        )

    def _matters(self, place: int) -> bool:
        """Text, identifiers, ratios of other columns and quantities of 1 leave nothing in doubt."""
        heading, cells = self.heading(place), [row.cell(place) for row in self.rows]
        words, sample = set(_words(heading)), list(filter(None, cells))[:SAMPLE_ROWS]
        numbers_rows = place == 0 and (is_counting(cells) or words & {"no", "nr", "number"})
        if numbers_rows or words & _IDENTIFIERS or _is_derived(heading) or set(cells) == {"1"}:
            return False
        return 2 * sum(map(is_number, sample)) > len(sample)

    def check_widths(self) -> None:
        """An unquoted comma, or an empty cell between spaces, moves cells to the wrong columns."""
        table = self.table
        if table.delimiter not in (",", SPACES):
            return
        model = self.header or min(self.rows, key=lambda row: len(row.cells))
        width = max(len(model.cells), max(self.places.values()) + 1)
        last = max(place for role, place in self.places.items() if role != "name")
        for row in self.rows:
            if len(row.cells) > width and any(map(is_number, row.cells[last + 1 :])):
                cause = f"has {len(row.cells)} cells, but line {model.line} has {len(model.cells)}."
                advice = "Separate cells with commas, and quote any cell that holds a comma."
                raise table.error(row, f"{cause} {advice}")
        if not table.legacy:
            check_no_cell_is_missing(table, self.rows, self.places.get("capacity"))

    def __str__(self) -> str:
        return ", ".join(
            f"{role} from column {place + 1}" + (f" ({h})" if (h := self.heading(place)) else "")
            for role, place in self.places.items()
        )


def find_header(table: CellTable, roles: Sequence[ColumnRole]) -> Row | None:
    """The first row that names every required role, each in a cell of its own."""
    required = [role.name for role in roles if role.required]
    for row in table.rows[:_HEADER_WITHIN]:
        if not row.is_data and all(map(_candidates(row, roles).get, required)):
            return row
    return None


def names_roles(words: Sequence[str], roles: Sequence[ColumnRole]) -> bool:
    return find_header(CellTable("", [Row(0, list(words))]), roles) is not None


def upright(table: CellTable, roles: Sequence[ColumnRole]) -> CellTable:
    """The table, transposed if its headings run down its first column, as in a textbook."""
    if table.legacy or len(table.rows) > _HEADER_WITHIN or find_header(table, roles):
        return table
    rows = [row for row in table.rows if len(row.cells) > 1 and not row.is_comment]
    headings = [next(filter(None, row.cells)) for row in rows]
    required = sum(role.required for role in roles)
    # Cities may be called X and Y, but then most of the other rows have no role.
    unknown = sum(not any(role.affinity(heading) for role in roles) for heading in headings)
    if unknown >= required or not names_roles(headings, roles):
        return table
    return replace(table, rows=rows).transposed()


def headerless_width(table: CellTable) -> int:
    """The width of a table that has no header and two numbers a row, or 0 for any other table.

    The width is 3 if a name or a running number comes before the two numbers.
    """
    rows = [row for row in table.rows if len(row.cells) > 1 and not row.is_comment]
    if not table.legacy:
        rows = rows[1:] if rows and _is_numbered_header(rows[0]) else rows
    if not rows or not all(map(is_number, rows[0].cells[-2:])):
        return 0
    firsts, widths = [row.cells[0] for row in rows], {len(row.cells) for row in rows}
    if max(widths) == 3 and (is_counting(firsts) or not any(map(is_number, firsts))):
        return 3
    return 2 if widths == {2} else 0


def find_columns(
    table: CellTable, roles: Sequence[ColumnRole], given: Sequence[str] | None
) -> Columns:
    """Gives the columns their roles.

    `given` lists either each column's role in order, or the headers of the roles in order.
    """
    words, notes = split_columns(given), table.notes
    first_data = next((row for row in table.rows if row.is_data), None)
    found = find_header(table, roles) or _row_like_a_header(table, first_data)
    header, above, rows = _divided_at(table, found)
    if header and table.delimiter and not table.legacy:
        aligned = align(table, header, rows, lambda each: _suits(each, roles))
        if not names_roles(words, roles):
            _check_alignment(table, aligned, roles)
        header, rows = aligned.header, aligned.rows
        notes += () if words else aligned.notes
    if words:
        places = _as_given(table, header, roles, words)
        notes += _contradictions(table, header, roles, places)
    elif header:
        places = _by_header(table, header, roles)
    else:
        cause = "there is no header, so the columns cannot be told apart."
        raise table.error(first_data or table.rows[0], cause, COLUMNS_KEY, _advice(roles))
    return Columns(table, places, header, above, rows, notes)


def headed_columns(table: CellTable) -> Columns:
    """The header, if there is one, and the rows of a table whose columns may hold anything."""
    first_data = next((row for row in table.rows if row.is_data), None)
    found = _row_like_a_header(table, first_data) or _mostly_words(table)
    header, above, rows = _divided_at(table, found)
    if found and above and table.delimiter != SPACES and _gives_units(found, above[-1]):
        header, above, rows = _divided_at(table, above[-1])
    if not (header and table.delimiter):
        return Columns(table, {}, header, above, rows, table.notes)
    aligned = align(table, header, rows, lambda _: True)
    _check_alignment(table, aligned, ())
    return Columns(table, {}, aligned.header, above, aligned.rows, table.notes + aligned.notes)


def _divided_at(table: CellTable, header: Row | None) -> tuple[Row | None, list[Row], list[Row]]:
    """The header with any units, the titles above it, and the rows below it."""
    if header:
        start = table.rows.index(header) + 1
    else:  # Titles are skipped, but a first item that has a flaw is kept.
        start = next((n for n, row in enumerate(table.rows) if len(row.cells) > 1), 0)
    above = table.rows[: start - bool(header)]
    rows = [row for row in table.rows[start:] if not row.is_comment]
    if header and rows and table.delimiter != SPACES and all(map(_UNIT.fullmatch, rows[0].cells)):
        header = _with_units(header, rows.pop(0))
    return header, above, rows


def columns_option(example: str) -> str:
    """The words that tell the user how to name the columns, in a setup or on a command line."""
    return f'set {COLUMNS_KEY} to "{example}" (--columns in muga inspect)'


def roles_in_order(places: Mapping[str, int]) -> tuple[str, ...]:
    """The `columns` parameter that puts the roles in those places."""
    by_place = {place: role for role, place in places.items()}
    return tuple(by_place.get(place, "-") for place in range(max(by_place) + 1))


def split_columns(given: Sequence[str] | None) -> list[str]:
    """The entries of a `columns` parameter, which is a list or one text with commas."""
    text = ",".join(given or ())
    return [word.strip() for word in text.split(",")] if text.strip() else []


def _is_numbered_header(row: Row) -> bool:
    """pandas heads unnamed columns 0, 1 and so on, and leaves the cell over its index empty."""
    return len(row.cells) > 2 and not row.cells[0] and is_counting(row.cells[1:], (0,))


def _row_like_a_header(table: CellTable, first_data: Row | None) -> Row | None:
    if first_data and _is_numbered_header(first_data) and not table.legacy:
        return first_data
    above = table.rows[: table.rows.index(first_data) if first_data else 1]
    wordy = [row for row in above if len(row.cells) > 1 and not any(map(is_number, row.cells))]
    return wordy[-1] if wordy else None


def _mostly_words(table: CellTable) -> Row | None:
    """A header with a few headings that look like numbers, as 2θ and 1990 do."""
    rows = [row for row in table.rows[:SAMPLE_ROWS] if len(row.cells) > 1][:2]
    if len(rows) < 2:
        return None
    pairs = [(rows[0].cell(at), cell) for at, cell in enumerate(rows[1].cells) if is_number(cell)]
    words = [a for a, b in pairs if a and not (is_number(a) and unit_of(a) == unit_of(b))]
    return rows[0] if 2 * len(words) > len(pairs) else None


def _gives_units(row: Row, header: Row) -> bool:
    is_under_each = len(row.cells) == len(header.cells) and all(header.cells)
    return is_under_each and all(map(_UNIT.fullmatch, row.cells))


def _with_units(header: Row, units: Row) -> Row:
    """A row of units under the header becomes part of it, as in "weight (kg)"."""
    bare = (units.cell(place).strip("-()[]") for place in range(len(header.cells)))
    cells = zip(header.cells, bare, strict=True)
    return Row(header.line, [f"{cell} ({unit})" if unit else cell for cell, unit in cells])


def _suits(aligned: Aligned, roles: Sequence[ColumnRole]) -> bool:
    first = next(row for row in aligned.rows if row.is_data)
    found = _candidates(aligned.header, roles)
    return all(
        is_number(first.cell(n)) for role in roles if role.required for n in found[role.name]
    )


def _check_alignment(table: CellTable, aligned: Aligned, roles: Sequence[ColumnRole]) -> None:
    header, sample = aligned.header, [row for row in aligned.rows[:SAMPLE_ROWS] if row.is_data]
    width = max((len(row.cells) for row in sample), default=len(header.cells))
    is_settled = aligned.is_settled
    if table.delimiter == SPACES and len(header.cells) > width and not roles:
        is_settled = False
    elif table.delimiter == SPACES and len(header.cells) > width:
        # Either the last columns are empty or a heading has several words. It matters unless
        # every heading up to the last one that is needed has a role.
        found = _candidates(header, roles)
        needed = {place for role in roles if role.required for place in found[role.name]}
        named = {place for place in found.get("name", ()) if not is_number(sample[0].cell(place))}
        is_settled = needed | named >= set(range(max(needed, default=width) + 1))
    if not is_settled:
        cause = (
            f"the header has {len(header.cells)} cells and the rows have {width}, "
            "so it is not clear which heading belongs to which column."
        )
        if not roles:
            raise table.error(header, f"{cause} Give each column one heading.")
        raise table.error(header, cause, COLUMNS_KEY, _advice(roles))


def _contradictions(
    table: CellTable, header: Row | None, roles: Sequence[ColumnRole], places: Mapping[str, int]
) -> tuple[str, ...]:
    """Notes for columns that the user named against their header."""
    headed = _candidates(header, roles) if header else {}
    return tuple(
        f"{table.source} has its heading for the {role} over column {headed[role][0] + 1}, but "
        f"{COLUMNS_KEY} takes column {place + 1}. It names every column in order, and - skips one."
        for role, place in places.items()
        if role != "name" and headed.get(role) and place not in headed[role]
    )


def _candidates(header: Row, roles: Sequence[ColumnRole]) -> dict[str, list[int]]:
    """The columns that best suit each role. A column counts only for the role it suits best."""
    suited: dict[str, dict[int, int]] = {role.name: {} for role in roles}
    for place, cell in enumerate(header.cells[:1000]):
        affinities = [role.affinity(cell) for role in roles]
        best = max(affinities)
        takers = [role for role, each in zip(roles, affinities, strict=True) if each == best]
        # "Item weight" is a weight, not a name.
        takers = [role for role in takers if role.required] or takers
        if best and len(takers) == 1:
            suited[takers[0].name][place] = best
    return {
        name: [place for place, each in places.items() if each == max(places.values())]
        for name, places in suited.items()
    }


def _by_header(table: CellTable, header: Row, roles: Sequence[ColumnRole]) -> dict[str, int]:
    candidates = _candidates(header, roles)
    for role in roles:
        found = candidates[role.name]
        if role.required and not found:
            listed = ", ".join(header.cells)[:120]
            cause = f"no column is headed {' or '.join(role.headers[:2])} (found: {listed})."
        elif len(found) > 1 and role.name != "name":
            choices = " and ".join(f"{place + 1} ({header.cells[place]})" for place in found[:4])
            cause = f"columns {choices} could each be the {role.name}."
        else:
            continue
        raise table.error(header, cause, COLUMNS_KEY, _advice(roles))
    return {name: found[0] for name, found in candidates.items() if found}


def _as_given(
    table: CellTable, header: Row | None, roles: Sequence[ColumnRole], words: list[str]
) -> dict[str, int]:
    required = [role.name for role in roles if role.required]
    named = _candidates(Row(0, words), roles)
    headers = [cell.casefold() for cell in header.cells] if header else []
    if all(named[name] for name in required) and all(len(named[n]) == 1 for n in required):
        places = {name: found[0] for name, found in named.items() if found}
    elif len(words) - len(required) in (0, 1) and all(w.casefold() in headers for w in words):
        names = ["name", *required][-len(words) :]
        places = {n: headers.index(w.casefold()) for n, w in zip(names, words, strict=True)}
    else:
        cause = (
            f"one column each must be named {' and '.join(required)} (given: {','.join(words)})."
        )
        raise table.error(None, cause, COLUMNS_KEY, _advice(roles))
    width = max(len(row.cells) for row in table.rows)
    if max(places.values()) >= width:
        cause = f"{len(words)} columns are named, but the file has {width}."
        raise table.error(None, cause, COLUMNS_KEY)
    return places


def _advice(roles: Sequence[ColumnRole]) -> str:
    example = ",".join(role.name for role in roles if role.required or role.name == "name")
    return (
        f"Say what each column holds, in order, as in --columns {example} "
        f"({COLUMNS_KEY} in a setup); - skips one."
    )
