"""Lists the keys that differ between the setups that are compared."""

from typing import Any

from engine.studies.analysis.tables import MISSING, ResultTable
from engine.studies.design.pairs import Pair, against, pairs_of
from engine.studies.design.study import Experiment, value_text
from engine.support.files import DataFile
from engine.support.gil import sharing_gil
from engine.support.wording import listing

_LONGEST_VALUE = 60
_Row = tuple[str, str, str]


def differences_table(experiment: Experiment, problem: str | None = None) -> ResultTable:
    """Each key that differs has a row. Problems on which a pair differs alike share their rows."""
    places: dict[str, dict[tuple[_Row, ...], list[Pair]]] = {}
    for pair in sharing_gil(pairs_of(experiment)):
        if problem in (None, pair.first.problem):
            places.setdefault(against(*pair.labels), {}).setdefault(_rows(pair), []).append(pair)
    rows = [
        (name, _where(pairs, everywhere=len(groups) == 1), *row)
        for name, groups in places.items()
        for shared, pairs in groups.items()
        for row in shared
    ]
    note = (
        "All other keys are equal, or belong to a role that one of the two does not use. "
        f"{MISSING} stands for a key that is not set."
    )
    headings = "Pair", "On", "Key that differs", "First", "Second"
    return ResultTable("What differs between the setups", headings, rows, range(0), note)


def plain_value(value: Any) -> Any:
    """Returns a key's value as JSON can hold it."""
    return str(value.path) if isinstance(value, DataFile) else value


def _rows(pair: Pair) -> tuple[_Row, ...]:
    rows = tuple((key, _text(one), _text(other)) for key, (one, other) in pair.differences.items())
    return rows or (("None: the two setups are identical.", "", ""),)


def _text(value: Any) -> str:
    if value is None:
        return MISSING
    text = " ".join(value_text(plain_value(value)).split())
    half = _LONGEST_VALUE // 2
    return text if len(text) <= _LONGEST_VALUE else f"{text[:half]}…{text[-half:]}"


def _where(pairs: list[Pair], everywhere: bool) -> str:
    problems = list(dict.fromkeys(pair.first.problem for pair in pairs))
    if everywhere:
        return "every problem" if len(problems) > 2 else listing(problems)
    return listing(f"{p.first.problem} at {p.at}" if p.at else p.first.problem for p in pairs)
