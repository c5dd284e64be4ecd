"""Which setup is better, in numbers and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from engine.studies.analysis.inference import ALPHA, PairedTest, holm, paired_test
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import Cell, Experiment
from engine.studies.storage.results import Results
from engine.studies.turns import taking_turns

_MOST_FOR_ALL_PAIRS = 6
_FEWEST_DECISIVE_PAIRS = 6  # with fewer, no outcome has a p below 0.05
_EFFECT_SIZES = ((0.71, "large"), (0.64, "medium"), (0.56, "small"), (0.0, "negligible"))
"""Vargha and Delaney's thresholds."""


@dataclass(frozen=True)
class Comparison:
    problem: str
    measure: str
    first: str
    second: str
    test: PairedTest
    adjusted_p: float
    at: str = ""
    """The swept values that both have."""

    @property
    def pair(self) -> str:
        """A lone swept key is named once, as in "selection.size = 2 against 4"."""
        key, equals, _ = self.first.partition(" = ")
        alone = equals and ", " not in self.second
        second = self.second.removeprefix(key + equals) if alone else self.second
        return f"{self.first} against {second}" + (f", at {self.at}" if self.at else "")

    @property
    def significant(self) -> bool:
        return self.adjusted_p < ALPHA

    @property
    def verdict(self) -> str:
        test = self.test
        pairs = test.wins + test.ties + test.losses
        if pairs < _FEWEST_DECISIVE_PAIRS:
            return "Too few runs to tell."
        if test.ties == pairs:
            return "The same in every pair of runs."
        if not self.significant:
            return "No clear difference."
        ahead = test.rank_biserial > 0
        chance = test.superiority if ahead else 1 - test.superiority
        size = next(word for least, word in _EFFECT_SIZES if chance >= least)
        word = "better" if MEASURES[self.measure].better else "higher"
        return f"{self.first if ahead else self.second} is {word} ({size} effect)."


def compare(results: Results, experiment: Experiment, measure: str) -> list[Comparison]:
    """Tests of one measure on runs paired by seed. Holm's correction covers all of them."""
    tested = []
    for first, second in taking_turns(_pairs(experiment)):
        one, other = results.paired_values(first, second, measure)
        if len(one):
            one, other = (
                results.direction(first, measure) * one,
                results.direction(second, measure) * other,
            )
            tested.append((first, second, paired_test(one, other, binary=measure == "success")))
    adjusted = holm([test.p for *_, test in tested])
    comparisons = []
    for (first, second, test), p in zip(tested, adjusted, strict=True):
        rivals = first.algorithm != second.algorithm
        names = (first.algorithm, second.algorithm) if rivals else (first.point, second.point)
        at = first.point if rivals else ""
        comparisons.append(Comparison(first.problem, measure, *names, test, p, at))
    return comparisons


def _pairs(experiment: Experiment) -> Iterator[tuple[Cell, Cell]]:
    """Algorithms at equal swept values, or one algorithm's values. Many meet only the first."""
    groups: dict[tuple[str, str], list[Cell]] = {}
    for cell in experiment.cells:
        point = cell.point if len(experiment.algorithms) > 1 else ""
        groups.setdefault((cell.problem, point), []).append(cell)
    for cells in groups.values():
        if len(cells) <= _MOST_FOR_ALL_PAIRS:
            yield from combinations(cells, 2)
        else:
            yield from ((cells[0], other) for other in cells[1:])
