"""Which column of a table holds what: by its header, or as the user says."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from engine.core.structs import Floats
from engine.problems.files.numbers import is_number
from engine.problems.files.tables import Row, Table

COLUMNS_KEY = "problem.columns"
"""The key of every error that naming the columns would cure."""

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|soma|suma|summe|gesamt|totale):?", re.IGNORECASE)
_HEADER_WITHIN = 50  # rows
_DERIVED = {"per", "ratio", "density"}  # a column with such a word is worked out from others


class Affinity(IntEnum):
    """How well a header suits a role."""

    NONE = 0
    PHRASE = 1  # it has one of the role's headers among its words
    LOOSE = 2
    EXACT = 3


@dataclass(frozen=True)
class Role:
    """What a column may hold, and its headers: lower case, singular, and without accents."""

    name: str
    headers: tuple[str, ...]
    loose_headers: tuple[str, ...] = ()
    """These count only if no column has one of the `headers`."""
    required: bool = True

    def affinity(self, header: str) -> Affinity:
        phrase = _singular(" ".join(_words(header)))
        if phrase in map(_singular, self.headers):
            return Affinity.EXACT
        if phrase in map(_singular, self.loose_headers):
            return Affinity.LOOSE
        words = phrase.split()
        derived = "/" in header or _DERIVED.intersection(words)
        return Affinity(not derived and any(len(w) > 1 and w in self.headers for w in words))


def _singular(header: str) -> str:
    return " ".join(word.removesuffix("s") or word for word in header.split())


def _words(header: str) -> list[str]:
    """Without accents, case, punctuation, or a unit in brackets."""
    bare = re.sub(r"\(.*?\)|\[.*?\]", " ", header[:200])
    bare = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3})", " ", bare)
    letters = unicodedata.normalize("NFKD", bare.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


@dataclass(frozen=True, eq=False)
class Columns:
    """A table whose columns have their roles."""

    table: Table
    places: Mapping[str, int]
    header: Row | None
    above: list[Row]
    """Titles and remarks."""
    rows: list[Row]

    def numbers(self, role: str) -> Floats:
        return self.table.numbers(self.rows, self.places[role], role)

    def texts(self, role: str) -> list[str]:
        return [row.cell(self.places[role]) for row in self.rows]

    def __str__(self) -> str:
        return ", ".join(
            f"{role} from column {place + 1}"
            + (f" ({self.header.cell(place)})" if self.header else "")
            for role, place in self.places.items()
        )


def find_header(table: Table, roles: Sequence[Role]) -> Row | None:
    """The first row that names every required role, each in a cell of its own."""
    required = [role.name for role in roles if role.required]
    for row in table.rows[:_HEADER_WITHIN]:
        if not _is_data(row) and all(map(_candidates(row, roles).get, required)):
            return row
    return None


def find_columns(table: Table, roles: Sequence[Role], given: Sequence[str] | None) -> Columns:
    """`given` lists each column's role in order, or else the headers of the roles in order."""
    first_data = next((row for row in table.rows if _is_data(row)), None)
    header = find_header(table, roles) or _row_like_a_header(table, first_data)
    if words := split_columns(given):
        places = _as_given(table, header, roles, words)
    elif header:
        places = _by_header(table, header, roles)
    else:
        cause = "there is no header, so the columns cannot be told apart."
        raise table.error(first_data or table.rows[0], cause, COLUMNS_KEY, _advice(roles))
    if header:
        start = table.rows.index(header) + 1
    else:  # titles go, but not a first item that has a flaw
        start = next((n for n, row in enumerate(table.rows) if len(row.cells) > 1), 0)
    rows = [row for row in table.rows[start:] if not _is_comment(row)]
    return Columns(table, places, header, table.rows[: start - bool(header)], rows)


def roles_in_order(places: Mapping[str, int]) -> tuple[str, ...]:
    """The `columns` parameter that puts the roles in those places."""
    by_place = {place: role for role, place in places.items()}
    return tuple(by_place.get(place, "-") for place in range(max(by_place) + 1))


def ends_in_totals(columns: Columns, names: Sequence[str], *amounts: Floats) -> bool:
    """Whether the last row is the sum that a spreadsheet puts under its columns."""
    last = columns.rows[-1]
    if len(columns.rows) < 2:
        return False
    adds_up = all(math.isclose(each[:-1].sum(), each[-1], rel_tol=1e-3) for each in amounts)
    if not any(map(_TOTAL.fullmatch, last.cells)):
        return adds_up and len(names) > 2 and all(names[:-1]) and not names[-1]
    if not adds_up:
        sums = " and ".join(f"{each[:-1].sum():.15g}" for each in amounts)
        cause = f"looks like a row of totals, but the rows above add up to {sums}."
        raise columns.table.error(
            last, f"{cause} Remove the row, or rename it if it belongs with them."
        )
    return True


def split_columns(given: Sequence[str] | None) -> list[str]:
    """The entries of a `columns` parameter, which is a list or one text with commas."""
    text = ",".join(given or ())
    return [word.strip() for word in text.split(",")] if text.strip() else []


def _is_data(row: Row) -> bool:
    return sum(map(is_number, row.cells[:100])) > 1


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(map(is_number, row.cells[1:]))


def _row_like_a_header(table: Table, first_data: Row | None) -> Row | None:
    above = table.rows[: table.rows.index(first_data) if first_data else 1]
    wordy = [row for row in above if len(row.cells) > 1 and not any(map(is_number, row.cells))]
    return wordy[-1] if wordy else None


def _candidates(header: Row, roles: Sequence[Role]) -> dict[str, list[int]]:
    """For each role, the columns that suit it best. A column goes to the role it suits best."""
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


def _by_header(table: Table, header: Row, roles: Sequence[Role]) -> dict[str, int]:
    candidates = _candidates(header, roles)
    for role in roles:
        found = candidates[role.name]
        if role.required and not found:
            listed = ", ".join(header.cells)[:120]
            cause = f"no column is headed {' or '.join(role.headers[:2])} (found: {listed})."
        elif len(found) > 1 and role.name != "name":
            rivals = " and ".join(f"{place + 1} ({header.cells[place]})" for place in found[:4])
            cause = f"columns {rivals} could each be the {role.name}."
        else:
            continue
        raise table.error(header, cause, COLUMNS_KEY, _advice(roles))
    return {name: found[0] for name, found in candidates.items() if found}


def _as_given(
    table: Table, header: Row | None, roles: Sequence[Role], words: list[str]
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


def _advice(roles: Sequence[Role]) -> str:
    example = ",".join(role.name for role in roles if role.required or role.name == "name")
    return (
        f"Say what each column holds, in order, as in --columns {example} "
        f"({COLUMNS_KEY} in a setup); - skips one."
    )
