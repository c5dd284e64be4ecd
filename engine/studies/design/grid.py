"""An experiment's setups as a grid of problems by algorithms, in which some places may be empty."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from engine.studies.design.study import Cell, Experiment, View
from engine.support.wording import listing

MOST_COLUMNS = 30
_MOST_NAMED = 3


class Group(NamedTuple):
    """Each of these algorithms runs on each of these problems, so they can be ranked there."""

    problems: tuple[str, ...]
    algorithms: tuple[str, ...]


class Grid:
    """A swept value that changes the problem makes a row. Any other makes a column."""

    def __init__(self, experiment: Experiment, cells: Iterable[Cell] | None = None) -> None:
        self.rows: dict[str, dict[str, Cell]] = {}
        self.columns: dict[str, dict[str, Cell]] = {}
        for cell in experiment.cells if cells is None else cells:
            of_problem = [key for key in cell.swept if _changes_the_problem(cell, key)]
            others = cell.point_of(key for key in cell.swept if key not in of_problem)
            is_named = len(experiment.algorithms) > 1 or not others
            row = ", ".join(filter(None, (cell.problem, cell.point_of(of_problem))))
            column = ", ".join(filter(None, (cell.algorithm * is_named, others)))
            self.rows.setdefault(row, {})[column] = cell
            self.columns.setdefault(column, {})[row] = cell
        # The first problem may lack an algorithm that comes early in the file.
        place = {name: place for place, name in enumerate(experiment.algorithms)}
        self.columns = dict(
            sorted(self.columns.items(), key=lambda it: place[next(iter(it[1].values())).algorithm])
        )

    @classmethod
    def shown(cls, experiment: Experiment, view: View) -> "Grid":
        return cls(experiment, experiment.shown(view))

    @property
    def is_table(self) -> bool:
        """Whether it has several problems, and few enough algorithms to stand side by side."""
        return len(self.rows) > 1 and len(self.columns) <= MOST_COLUMNS

    @cached_property
    def groups(self) -> list[Group]:
        """A group for the problems of each algorithm. The one with most problems comes first."""
        groups = [
            Group(problems, tuple(a for a, on in self.columns.items() if on.keys() >= {*problems}))
            for problems in dict.fromkeys(map(tuple, self.columns.values()))
        ]
        compared = [group for group in groups if len(group.algorithms) > 1]
        return sorted(compared or groups, key=lambda group: -len(group.problems))

    def group_of(self, view: View) -> Group:
        """Returns what a figure compares. Algorithms that it names must all be there."""
        if not view.algorithms:
            return self.groups[0]
        shared = (name for name, row in self.rows.items() if len(row) == len(self.columns))
        return Group(tuple(shared), tuple(self.columns))

    def algorithms_in(self, group: Group) -> tuple[str, ...]:
        """Returns the labels that the file gives to a group's algorithms, without swept values."""
        row = self.rows[group.problems[0]]
        return tuple(dict.fromkeys(row[column].algorithm for column in group.algorithms))

    def name_of(self, problems: Iterable[str]) -> str:
        """Names some of the problems as briefly as it can."""
        names = dict.fromkeys(problems)
        if len(names) == len(self.rows) > 1:
            return "both problems" if len(names) == 2 else f"all {len(names):,} problems"
        words = self._briefly(names)
        others = self._briefly(dict.fromkeys(name for name in self.rows if name not in names))
        if len(words) <= _MOST_NAMED:
            return listing(words) or "no problem"
        if len(others) <= _MOST_NAMED:
            return f"all but {listing(others)}"
        return f"{len(names):,} of the {len(self.rows):,} problems"

    def _briefly(self, names: Collection[str]) -> list[str]:
        """A table of the file stands for its problems, if all of them are there."""
        suite_of = {name: next(iter(row.values())).suite for name, row in self.rows.items()}
        cut = {suite for name, suite in suite_of.items() if name not in names}
        return [*dict.fromkeys(n if suite_of[n] in cut else suite_of[n] or n for n in names)]


def _changes_the_problem(cell: Cell, key: str) -> bool:
    table, _, name = key.partition(".")
    return table == "problem" and name in cell.instance and key not in cell.own_keys
