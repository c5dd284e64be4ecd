"""The pairs of setups that an experiment compares, and what differs within each pair."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from engine.studies.design.study import Cell, Experiment, tables_in_use
from engine.support.files import DataFile

_MOST_FOR_ALL_PAIRS = 6


@dataclass(frozen=True)
class Pair:
    first: Cell
    second: Cell
    is_of_lone_algorithm: bool = False

    @property
    def labels(self) -> tuple[str, str]:
        """The names of the two algorithms, or the two swept points of one algorithm."""
        first, second = self.first, self.second
        if self.is_of_lone_algorithm:
            return first.point, second.point
        return first.variant, second.variant

    @property
    def at(self) -> str:
        """The swept values that both setups have."""
        return "" if self.is_of_lone_algorithm else self.first.shared_point

    @cached_property
    def differences(self) -> dict[str, tuple[Any, Any]]:
        """The two values of each dotted key that differs. A setup that lacks the key has None."""
        found, shared = {}, tables_in_use(self.second.setup)
        for table in tables_in_use(self.first.setup):
            if table not in shared:
                continue  # the key that turns this role off is listed instead
            ours, theirs = self.first.setup[table], self.second.setup[table]
            for key in {**ours, **theirs}:
                if _content(ours.get(key)) != _content(theirs.get(key)):
                    found[f"{table}.{key}"] = ours.get(key), theirs.get(key)
        choices = self.first.setup.choices, self.second.setup.choices
        if choices[0] != choices[1]:
            found["choices"] = choices[0].summary, choices[1].summary
        return found


def pairs_of(experiment: Experiment) -> list[Pair]:
    """Pair algorithms at equal swept values, or else one algorithm's swept values.

    In a large group, each setup is paired only with the first.
    """
    groups: dict[tuple[str, str], list[Cell]] = {}
    is_lone = len(experiment.algorithms) == 1
    for cell in experiment.cells:
        point = "" if is_lone else cell.shared_point
        groups.setdefault((cell.problem, point), []).append(cell)
    pairs: list[Pair] = []
    for cells in groups.values():
        if len(cells) <= _MOST_FOR_ALL_PAIRS:
            pairs += (Pair(*two, is_lone) for two in combinations(cells, 2))
        else:
            pairs += (Pair(cells[0], other, is_lone) for other in cells[1:])
    return pairs


def against(first: str, second: str) -> str:
    """Names a pair. A lone swept key is named once, as in "selection.size = 2 against 4"."""
    key, equals, _ = first.partition(" = ")
    alone = equals and second.count(" = ") == 1
    return f"{first} against {second.removeprefix(key + equals) if alone else second}"


def _content(value: Any) -> Any:
    """Two copies of one file are the same input."""
    return value.content if isinstance(value, DataFile) else value
