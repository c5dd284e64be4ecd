"""Finds out what each column of a table holds, from its header or from what the user says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.compiler.structs import Floats
from engine.problems.files.alignment import Aligned, align, check_no_cell_is_missing
from engine.problems.files.headers import (
    any_header,
    divided_at,
    find_header,
    names_roles,
    row_like_a_header,
)
from engine.problems.files.numbers import is_counting, is_number
from engine.problems.files.roles import ColumnRole, best_columns, is_derived, words_of
from engine.problems.files.tables import SAMPLE_ROWS, SPACES, CellTable, Row

COLUMNS_KEY = "problem.columns"
"""The key of every error that naming the columns would cure."""

_IDENTIFIERS = {"id", "index", "code", "sku"}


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
        """The unused columns whose numbers might belong to the problem."""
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
        words, sample = set(words_of(heading)), list(filter(None, cells))[:SAMPLE_ROWS]
        numbers_rows = place == 0 and (is_counting(cells) or words & {"no", "nr", "number"})
        if numbers_rows or words & _IDENTIFIERS or is_derived(heading) or set(cells) == {"1"}:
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


def find_columns(
    table: CellTable, roles: Sequence[ColumnRole], given: Sequence[str] | None
) -> Columns:
    """Gives the columns their roles.

    `given` lists either each column's role in order, or the headers of the roles in order.
    """
    words, notes = split_columns(given), table.notes
    found = find_header(table, roles) or row_like_a_header(table)
    header, above, rows = divided_at(table, found)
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
        raise table.error(
            table.first_data or next(iter(table.rows), None), cause, COLUMNS_KEY, _advice(roles)
        )
    return Columns(table, places, header, above, rows, notes)


def headed_columns(table: CellTable) -> Columns:
    """The header, if there is one, and the rows of a table whose columns may hold anything."""
    header, above, rows = divided_at(table, any_header(table))
    if not (header and table.delimiter):
        return Columns(table, {}, header, above, rows, table.notes)
    aligned = align(table, header, rows, lambda _: True)
    _check_alignment(table, aligned, ())
    return Columns(table, {}, aligned.header, above, aligned.rows, table.notes + aligned.notes)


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


def _suits(aligned: Aligned, roles: Sequence[ColumnRole]) -> bool:
    first = next(row for row in aligned.rows if row.is_data)
    found = best_columns(aligned.header, roles)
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
        found = best_columns(header, roles)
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
    headed = best_columns(header, roles) if header else {}
    return tuple(
        f"{table.source} has its heading for the {role} over column {headed[role][0] + 1}, but "
        f"{COLUMNS_KEY} takes column {place + 1}. It names every column in order, and - skips one."
        for role, place in places.items()
        if role != "name" and headed.get(role) and place not in headed[role]
    )


def _by_header(table: CellTable, header: Row, roles: Sequence[ColumnRole]) -> dict[str, int]:
    candidates = best_columns(header, roles)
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
    named = best_columns(Row(0, words), roles)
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
    width = max((len(row.cells) for row in table.rows), default=0)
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
