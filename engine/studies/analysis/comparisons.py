"""Decides which of two setups is better, and says so in words."""

from dataclasses import dataclass, field

import numpy as np

from engine.compiler.structs import Floats
from engine.studies.analysis.inference import (
    ALPHA,
    PairedTest,
    fewest_decisive_runs,
    holm,
    paired_test,
)
from engine.studies.analysis.success import (
    BEST_MEASURES,
    LUCKY_DRAWS,
    TARGET_MEASURES,
    is_lucky_draw,
)
from engine.studies.design.measures import MEASURES
from engine.studies.design.pairs import Pair, against, pairs_of
from engine.studies.design.study import Cell, Experiment
from engine.studies.storage.records import is_dated_by_generation
from engine.studies.storage.results import Results
from engine.support.gil import sharing_gil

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
    """The swept values that both setups have."""
    runs_needed: int = fewest_decisive_runs(1)
    """With fewer runs than this, no outcome could be significant after Holm's correction."""
    objection: str = ""
    """The reason why the test gives no verdict, whatever its p is."""
    cells: tuple[Cell, ...] = field(default=(), repr=False, compare=False)

    @property
    def pair(self) -> str:
        return against(self.first, self.second) + (f", at {self.at}" if self.at else "")

    @property
    def significant(self) -> bool:
        return self.adjusted_p < ALPHA and not self.objection

    @property
    def verdict(self) -> str:
        test = self.test
        runs = test.wins + test.ties + test.losses
        if self.objection:
            return self.objection
        if self.significant:
            ahead = test.rank_biserial > 0
            chance = test.superiority if ahead else 1 - test.superiority
            size = next(word for least, word in _EFFECT_SIZES if chance >= least)
            word = "better" if MEASURES[self.measure].better else "higher"
            return f"{self.first if ahead else self.second} is {word} ({size} effect)."
        if runs < self.runs_needed:
            return f"Too few runs to tell: at least {self.runs_needed} are needed."
        return "The same in every pair of runs." if test.ties == runs else "No clear difference."


def compare(results: Results, experiment: Experiment, measure: str) -> list[Comparison]:
    """Test one measure on runs that are paired by seed. Holm's correction covers all the tests."""
    tested = []
    for pair in sharing_gil(pairs_of(experiment)):
        one, other = _scores(results, pair, measure)
        if len(one):
            tested.append((pair, paired_test(one, other, binary=measure == "success")))
    adjusted, needed = holm([test.p for _, test in tested]), fewest_decisive_runs(len(tested))
    return [
        Comparison(
            pair.first.problem,
            measure,
            *pair.labels,
            test,
            p,
            pair.at,
            needed,
            _objection(results, pair, measure),
            (pair.first, pair.second),
        )
        for (pair, test), p in zip(tested, adjusted, strict=True)
    ]


def _scores(results: Results, pair: Pair, measure: str) -> list[Floats]:
    """Returns the values of the runs that share a seed, signed so that higher is better.

    Runs that one target stopped tie on their best fitness. How far each overshot it is chance.
    """
    cells = pair.first, pair.second
    shared = np.intersect1d(results.runs(pair.first), results.runs(pair.second))
    level = _shared_stopping_level(results, pair) if measure in BEST_MEASURES else None
    scores = []
    for cell in cells:
        sign = results.direction(cell, measure)
        values = sign * results.values(cell, measure)
        if level is not None:
            values = np.where(_reached(results, cell), sign * level, values.clip(max=sign * level))
        scores.append(values[np.isin(results.runs(cell), shared)])
    return scores


def _reached(results: Results, cell: Cell) -> list[bool]:
    """Returns for each finished run whether it was stopped by a target or the optimum."""
    reasons = (summary["stop_reason"] for summary in results.finished(cell).values())
    return [reason in ("target", "optimum") for reason in reasons]


def _shared_stopping_level(results: Results, pair: Pair) -> float | None:
    """Returns the fitness at which both setups stop, if it is the same and both have reached it."""
    levels = set()
    for cell in (pair.first, pair.second):
        if not any(_reached(results, cell)):
            return None
        optimum = next(iter(results.finished(cell).values()))["optimum"]
        rules = cell.setup["stop.target"], optimum if cell.setup["stop.optimum"] else None
        first_met = min if cell.setup.problem.goal == "max" else max
        levels.add(first_met((level for level in rules if level is not None), default=None))
    return levels.pop() if len(levels) == 1 else None


def _objection(results: Results, pair: Pair, measure: str) -> str:
    first, second = cells = pair.first, pair.second
    if not pair.differences:
        return "The two setups are identical."
    if reason := why_not_comparable(results, pair, measure):
        return reason
    if measure in BEST_MEASURES and _shared_stopping_level(results, pair) is not None:
        is_same = np.array_equal(*results.paired_values(first, second, measure))
        if not is_same and all(all(_reached(results, cell)) for cell in cells):
            return "Tied: every run was stopped at the same fitness."
    return ""


def why_not_comparable(results: Results, pair: Pair, measure: str) -> str:
    first, second = cells = pair.first, pair.second
    if any(is_lucky_draw(results, cell, measure) for cell in cells):
        return LUCKY_DRAWS
    if MEASURES[measure].better == "fitter" and len({c.setup.problem.goal for c in cells}) > 1:
        return "Not comparable: one setup maximises and the other minimises."
    fronts = [cell.setup.problem.objectives for cell in cells]
    if measure == "hypervolume" and len({each and each.reference_point for each in fronts}) > 1:
        return "Not comparable: the two setups have different reference points."
    if measure == "igd" and not all(each and each.find_true_front for each in fronts):
        return "Not judged: the true front is not known."
    if measure == "targets_reached" and any(results.optimum(cell) is None for cell in cells):
        return "Not judged: the optimum is not known."
    if measure in TARGET_MEASURES and first.instance == second.instance:
        if results.target(first).fitness != results.target(second).fitness:
            return "Not comparable: the two setups have different targets."
        dated = measure == "evaluations_to_target" and "record.every" in pair.differences
        if dated and any(_is_roughly_dated(results, cell) for cell in cells):
            return "Not comparable: these older runs were recorded at different intervals."
    return ""


def _is_roughly_dated(results: Results, cell: Cell) -> bool:
    """Whether MuGA 0.1 noted only the generation in which these runs reached their target."""
    run, improvements = next(results.improvements(cell))
    is_optimum = results.target(cell).fitness == results.finished(cell)[run]["optimum"]
    return not is_optimum and is_dated_by_generation(improvements)
