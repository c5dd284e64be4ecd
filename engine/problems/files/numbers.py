"""Numbers as people and spreadsheets write them: 1,5 and 1 200 and $1,200.50 and 12 kg."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from engine.compiler.structs import Floats, Ints

_MAX_TOTAL = 2.0**61  # A sum of two totals must fit in 64 bits.
_FINEST_POWER = 300
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_FORMATTED = re.compile(
    r"(?P<sign>[-+−]?)(?P<before>(?:[A-Z]{0,2}\$|[€£¥₹]|EUR|USD|GBP|CHF|BRL)?)\s?(?P<late>[-−]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’\s]{0,400}[0-9])?\.?)(?P<exponent>(?:[eE][+-]?[0-9]+)?)"
    r"\s?(?P<after>[$€£¥₹]|[^\W\d_]{0,6})"
)
_WITH_MARK = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’\s][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


class BadNumber(ValueError):
    """The cell at `place` cannot be used. The message completes "the cell ..."."""

    def __init__(self, place: int, cause: str) -> None:
        super().__init__(cause)
        self.place = place


class _Readings(NamedTuple):
    by_mark: dict[str, float]
    """The value under each decimal mark that makes sense of the cell."""
    unit: str


def _readings(cell: str) -> _Readings:
    parts = _FORMATTED.fullmatch(cell)
    if not parts:
        return _Readings({}, "")
    sign = "-" if parts["sign"] in ("-", "−") or parts["late"] else ""
    by_mark = {}
    for mark, pattern in _WITH_MARK.items():
        if digits := pattern.fullmatch(parts["digits"]):
            whole = re.sub(r"\D", "", digits["whole"])
            by_mark[mark] = float(f"{sign}0{whole}.{digits['fraction'] or 0}{parts['exponent']}")
    return _Readings(by_mark, (parts["before"] + parts["after"]).casefold())


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _readings(cell).by_mark)


def is_whole(cell: str) -> bool:
    """Whether the cell is plain digits, as a count is."""
    return cell.isascii() and cell.isdigit() and len(cell) <= 18


def is_counting(cells: Sequence[str], starts: Sequence[int] = (0, 1)) -> bool:
    """Whether the cells are running numbers."""
    return any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in starts)


def unit_of(cell: str) -> str:
    return _readings(cell).unit


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if a cell proves it. 0,5 and 1.234,5 are proof, and 1,234 is not."""
    for cell in cells:
        if ("," in cell or "." in cell) and len(by_mark := _readings(cell).by_mark) == 1:
            return next(iter(by_mark))
    return None


def parse_numbers(cells: Sequence[str], neighbours: Iterable[str], usual_mark: str) -> Floats:
    """One column's numbers, which must agree on their unit and their decimal mark.

    1,234 and 1.234 can each be read in two ways. The column's other cells decide, or else its
    `neighbours`; failing that, only the `usual_mark` of such a file is taken for a decimal mark.
    """
    are_whole = all(map(str.isdigit, cells)) and all(map(str.isascii, cells))  # This is quickest.
    if are_whole or (usual_mark == "." and all(map(_PLAIN.fullmatch, cells))):
        numbers = np.array(cells, float)
    else:
        numbers = _parse_each(cells, decimal_mark(cells) or decimal_mark(neighbours), usual_mark)
    if not np.isfinite(numbers).all():
        raise BadNumber(int(np.isfinite(numbers).argmin()), "is too large")
    numbers += 0.0  # This turns -0.0 into 0.0.
    return numbers


def _parse_each(cells: Sequence[str], mark: str | None, usual_mark: str) -> Floats:
    numbers = np.empty(len(cells))
    readings = list(map(_readings, cells))
    units = [reading.unit for reading in readings]
    common_unit = max(dict.fromkeys(["", *units[:100]]), key=units.count)
    for place, (by_mark, unit) in enumerate(readings):
        if not by_mark:
            raise BadNumber(place, "is not a number" if cells[place] else "is empty")
        if unit != common_unit:
            raise BadNumber(place, "is not a number in the same unit as the rest of its column")
        if len(set(by_mark.values())) == 1:
            numbers[place] = next(iter(by_mark.values()))
        elif mark or usual_mark in cells[place]:
            numbers[place] = by_mark[mark or usual_mark]
        else:
            low, high = sorted(by_mark.values())
            raise BadNumber(place, f"could mean {high:.0f} or {low:.4f}. Write one of those")
    return numbers


def ten_to(power: int) -> float:
    """Parsing is rounded alike on every machine, which the system's `pow` is not."""
    return float(f"1e{power}")


def in_whole_units(numbers: Floats) -> tuple[Ints, int]:
    """The numbers times the least power of ten that makes them whole, and that power.

    Fifteen significant digits count. Where the total would overflow first, they are rounded up.
    """
    total = float(numbers.sum())
    power = min(0, Decimal(_MAX_TOTAL / max(total, 1)).adjusted())
    while True:
        scaled = numbers * ten_to(power)
        nearest = np.rint(scaled)
        whole = np.abs(scaled - nearest) <= 4e-16 * scaled
        if whole.all() or total * ten_to(power + 1) > _MAX_TOTAL or power == _FINEST_POWER:
            return np.where(whole, nearest, np.ceil(scaled)).astype(np.int64), power
        power += 1
