"""Names that tie rows together, such as a machine's. Two spellings must not pass for two things."""

import re
import unicodedata
from collections.abc import Sequence

from engine.problems.files.numbers import is_whole
from engine.problems.files.tables import CellTable, Row, clean_name

_WHOLE_AS_FLOAT = re.compile(r"[0-9]{1,15}(\.0{0,2}|(\.[0-9]*)?e[-+][0-9]{1,2})?", re.IGNORECASE)
_MISSING = re.compile(r"nan|n/a|#[A-Z/0]+[!?]|#N/A", re.IGNORECASE)


def names_in(table: CellTable, rows: Sequence[Row], columns: Sequence[int], noun: str) -> list[str]:
    """The names in those columns, row by row. A whole number is always spelled in one way."""
    cells = [row.cell(column) for row in rows for column in columns]
    standard = {cell: _standard(cell) for cell in dict.fromkeys(cells)}
    numbered = sum(map(is_whole, standard.values()))

    def row_of(cell: str) -> Row:
        return rows[cells.index(cell) // len(columns)]

    first_spellings: dict[str, str] = {}
    for cell, name in standard.items():
        is_only_word = numbered == len(standard) - 1 > 2 and not is_whole(name)
        is_only_word = is_only_word and cells.count(cell) == 1
        if name and (is_only_word or (_MISSING.fullmatch(name) and name != "Nan")):
            cause = "is not a number like the others" if is_only_word else "is a missing value"
            raise table.error(row_of(cell), f"the {noun} {name[:40]!r} {cause}.")
        # Single letters are often told apart by their case on purpose.
        other = first_spellings.setdefault(name.casefold().rstrip(".") if name[1:] else name, cell)
        if standard[other] != name:
            spelled = f"{standard[other][:40]!r} in {table.row_name} {row_of(other).line}"
            cause = f"the {noun} {name[:40]!r} is almost {spelled}."
            raise table.error(row_of(cell), f"{cause} Spell both alike, or rename one.")
    return [standard[cell] for cell in cells]


def _standard(cell: str) -> str:
    name = clean_name(unicodedata.normalize("NFKC", cell))
    is_number = _WHOLE_AS_FLOAT.fullmatch(name) and float(name).is_integer()
    return f"{float(name):.0f}" if is_number else name
