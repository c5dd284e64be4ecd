"""Finds the units of a table's numbers. MuGA converts none, so it refuses those that disagree."""

import re

from engine.problems.files.columns import Columns
from engine.problems.files.numbers import unit_of

_MASS = r"[km]?g|kilos?|(?:kilo)?grams?|lbs?|pounds?|oz|ounces?|t|tons?|tonnes?"
_LENGTH = r"[kcm]?m|ft|miles?"
_CURRENCY = r"[$€£¥]|eur|usd|gbp|chf|brl"
_SYNONYMS = {"kilo": "kg", "kilogram": "kg", "gram": "g", "pound": "lb", "ounce": "oz"}
_MULTIPLIER = re.compile(rf"(?:{_CURRENCY})?(?:k|m|mn|mio|mil|b|bn|thousand|million|000)")
_BRACKETED = re.compile(r"[(\[](?:in )?([^\s()\[\]]{1,9})[)\]]")
LAST_WORD_UNIT = re.compile(rf"(?:^|[\W_]+(?:in[\W_])?|(?<=weight))({_MASS}|{_LENGTH})$", re.I)
"""Matches the unit at the end of a heading such as weight_g or Capacity in kg."""


def unit(heading: str, cell: str = "") -> str:
    """The unit that a cell shows, or else its heading. It is empty if neither shows one."""
    named = _BRACKETED.search(heading[:200]) or LAST_WORD_UNIT.search(heading[:200])
    return _standard(unit_of(cell) or (named[1] if named else ""))


def _standard(spelling: str) -> str:
    singular = spelling.casefold().removesuffix("s")
    return _SYNONYMS.get(singular, singular)


def column_unit(columns: Columns, role: str) -> str:
    place = columns.places[role]
    return unit(columns.heading(place), columns.rows[0].cell(place))


def disagree(one: str, other: str) -> bool:
    """A number without a unit agrees with any unit, but not with a multiplier, as in 5k."""
    return one != other and bool((one and other) or _MULTIPLIER.fullmatch(one or other))


def mass_in_own_column(columns: Columns) -> str:
    """The unit in a column such as "kg, kg, kg". A column of mixed units is refused."""
    found = ""
    for pattern in (_CURRENCY, _MASS):
        if (place := columns.column_of(pattern)) is None:
            continue
        first, *others = (row for row in columns.rows if row.cell(place))
        for row in others:
            if _standard(row.cell(place)) != _standard(first.cell(place)):
                cause = (
                    f"the unit is {row.cell(place)}, but {columns.table.row_name} {first.line} "
                    f"has {first.cell(place)}. Write the whole column in the same unit."
                )
                raise columns.table.error(row, cause)
        found = _standard(first.cell(place)) if pattern == _MASS else ""
    return found
