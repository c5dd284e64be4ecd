"""The runs of a study that have ended."""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.simulation.history import aligned, as_columns
from engine.simulation.statistics import COLUMNS, with_own
from engine.studies.design.measures import MEASURES, TARGET_DISTANCES
from engine.studies.design.study import Cell, Study
from engine.studies.storage.records import Summary, assured_key, beaten_optimum, completed, unpack
from engine.studies.storage.store import Store
from engine.support.gil import sharing_gil

_LAST_HEADINGS = ("best_genotype", "error")
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Target:
    fitness: float | None
    origin: str

    def __str__(self) -> str:
        return "unknown" if self.fitness is None else f"{self.fitness:.10g} ({self.origin})"


class Results:
    """Results never change, even while the study goes on. Curves are read when they are needed."""

    def __init__(
        self, study: Study, store: Store, summaries: Sequence[Mapping[int, Summary]]
    ) -> None:
        self.study, self.store = study, store
        self._summaries = [dict(sorted(each.items())) for each in summaries]
        self._finished = [
            {run: summary for run, summary in each.items() if "error" not in summary}
            for each in self._summaries
        ]
        self._targets: dict[int, Target] = {}
        self._hits: dict[int, Floats] = {}
        self._target_hits: dict[int, FloatMatrix] = {}

    def ended(self, cell: Cell) -> Mapping[int, Summary]:
        """Returns the summaries by run number. That of a failed run has only `error`."""
        return self._summaries[cell.index]

    def finished(self, cell: Cell) -> Mapping[int, Summary]:
        return self._finished[cell.index]

    @property
    def failures(self) -> list[tuple[Cell, int, str]]:
        return [
            (cell, run, summary["error"])
            for cell in self.study.cells
            for run, summary in self.ended(cell).items()
            if "error" in summary
        ]

    @property
    def missing(self) -> int:
        """The number of runs that have not been made."""
        return self.study.total_runs - sum(map(len, self._summaries))

    def table(self) -> dict[str, list[Any]]:
        """A row for each run that has ended, by column, as `pandas.DataFrame` takes it.

        The columns are those of `runs.csv`. A value that a run lacks is None.
        """
        rows = list(self.run_rows())
        return {heading: [row.get(heading) for row in rows] for heading in self.run_headings()}

    def history_table(self) -> dict[str, NDArray[Any]]:
        """The same with a row for each kept generation of each run, as in `curves.csv`."""
        starts, curves = [], []
        for cell, labels in self.labelled():
            for run, curve in self.curves(cell, self.columns):
                starts.append({**labels, "run": run, "seed": self.study.seed_of(run)})
                curves.append(curve)
        lengths, table = np.array([curve.shape[1] for curve in curves], int), {}
        for heading in (*self.label_headings, "run", "seed"):
            values = [start[heading] for start in starts]
            kind = np.int64 if heading in ("run", "seed") else object
            table[heading] = np.fromiter(values, kind, len(values)).repeat(lengths)
        return table | as_columns(
            np.hstack([np.empty((len(self.columns), 0)), *curves]), self.columns
        )

    @cached_property
    def label_headings(self) -> list[str]:
        """The columns that tell one setup of the study from another."""
        swept = (key for each in self.study.experiments for key in each.swept_keys)
        return ["problem", "algorithm", "experiment", *dict.fromkeys(swept)]

    def labelled(self) -> Iterator[tuple[Cell, dict[str, Any]]]:
        """Yields each experiment's cells, with their values under `label_headings`."""
        for experiment in self.study.experiments:
            for cell in experiment.cells:
                swept = map(cell.swept.get, self.label_headings[3:])
                labels = cell.problem, cell.algorithm, experiment.name, *swept
                yield cell, dict(zip(self.label_headings, labels, strict=True))

    def run_headings(self) -> list[str]:
        keys = (key for finished in self._finished for each in finished.values() for key in each)
        return [*dict.fromkeys([*self.label_headings, "run", "seed", *keys, *_LAST_HEADINGS])]

    def run_rows(self) -> Iterator[dict[str, Any]]:
        """Yields the runs that have ended. A failed one has only labels, a seed and `error`."""
        for cell, labels in self.labelled():
            ended = self.ended(cell)
            for run, genotype in self.store.column(cell.index, "genotype"):
                if run in ended:
                    row = {"run": run, "seed": self.study.seed_of(run), **ended[run], **labels}
                    yield row | {"best_genotype": json.loads(genotype)}

    def __repr__(self) -> str:
        total = self.study.total_runs
        return f"<Results of {self.study.title!r:.60}: {total - self.missing:,} of {total:,} runs>"

    def runs(self, cell: Cell) -> Ints:
        return np.array(list(self.finished(cell)), np.int64)

    def values(self, cell: Cell, measure: str) -> Floats:
        """Returns a value for each of `runs`. It is NaN where a run has none."""
        if measure == "evaluations_to_target":
            return self._evaluations_to_target(cell)
        if measure == "success":
            return np.isfinite(self._evaluations_to_target(cell)).astype(float)
        if measure == "targets_reached":
            shares = np.isfinite(self.target_hits(cell)).mean(axis=1)
            return np.where(self.optimum(cell) is None, np.nan, shares)
        return np.array([each.get(measure) for each in self.finished(cell).values()], float)

    def paired_values(self, first: Cell, second: Cell, measure: str) -> tuple[Floats, Floats]:
        """Returns the values of the runs that both cells have finished, which share their seeds."""
        _, ours, theirs = np.intersect1d(self.runs(first), self.runs(second), return_indices=True)
        return self.values(first, measure)[ours], self.values(second, measure)[theirs]

    def direction(self, cell: Cell, measure: str) -> float:
        """Returns the sign that makes a measure's better values the higher ones."""
        better = MEASURES[measure].better
        return cell.setup.problem.sign if better == "fitter" else -1.0 if better == "lower" else 1.0

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of the statistics that any of the runs has recorded."""
        firsts = (next(iter(summaries.values()), {}) for summaries in self._finished)
        return with_own(name for summary in firsts for name in summary)

    def curves(
        self, cell: Cell, columns: Sequence[str] = COLUMNS
    ) -> Iterator[tuple[int, FloatMatrix]]:
        """Yields each finished run's number and its lines of those statistics."""
        for run, packed in self._packed(cell, "curves"):
            stored = with_own(self.finished(cell)[run])
            yield run, aligned(unpack(packed, len(stored)), stored, columns)

    def improvements(self, cell: Cell) -> Iterator[tuple[int, FloatMatrix]]:
        """Yields each finished run's number, with the evaluations and fitness of each new best."""
        problem, finished = cell.setup.problem, self.finished(cell)
        for run, packed in self._packed(cell, "improvements"):
            yield run, completed(unpack(packed, 2), problem, finished[run])

    def target(self, cell: Cell) -> Target:
        """Returns the study's target, or else the optimum, or else the best that any run found."""
        if cell.index not in self._targets:
            optimum = self.optimum(cell)
            if cell.target is not None:
                self._targets[cell.index] = Target(cell.target, "the study's target")
            elif optimum is not None:
                self._targets[cell.index] = Target(optimum, "the optimum")
            else:
                self._share_best_found(cell)
        return self._targets[cell.index]

    def optimum(self, cell: Cell) -> float | None:
        """Returns the problem's optimum, unless a run of any setup has beaten it."""
        if cell.instance in self._with_wrong_optimum:
            return None
        return next((each["optimum"] for each in self.finished(cell).values()), None)

    def distances(self, cell: Cell, fitness: Floats) -> Floats:
        """Returns how far each fitness falls short of the optimum, which must be known.

        As is usual on the suites, less than the finest target is 0, unless the tolerance is finer.
        """
        problem, optimum = cell.setup.problem, self.optimum(cell)
        assert optimum is not None
        short = problem.sign * (optimum - fitness)
        least = min(problem.tolerance, TARGET_DISTANCES[-1]) + _ROUNDING * abs(optimum)
        return np.where(short <= least, 0.0, short)

    def target_hits(self, cell: Cell) -> FloatMatrix:
        """Returns the evaluations at which each run first came within each of `TARGET_DISTANCES`.

        They are infinite if it never did, or if the optimum is not known.
        """
        if cell.index not in self._target_hits:
            problem, optimum = cell.setup.problem, self.optimum(cell)
            hits = np.full((len(self.finished(cell)), len(TARGET_DISTANCES)), math.inf)
            if optimum is not None:
                levels = [optimum - problem.sign * distance for distance in TARGET_DISTANCES]
                for row, (run, rises) in enumerate(self.improvements(cell)):
                    hits[row] = self._first_hits(cell, run, rises, levels)
            self._target_hits[cell.index] = hits
        return self._target_hits[cell.index]

    def _packed(
        self, cell: Cell, column: Literal["curves", "improvements"]
    ) -> Iterator[tuple[int, bytes]]:
        finished = self.finished(cell)
        return (each for each in self.store.column(cell.index, column) if each[0] in finished)

    def _share_best_found(self, cell: Cell) -> None:
        sign, key = cell.setup.problem.sign, assured_key(cell.setup.problem)
        alike = [each for each in self.study.cells if each.instance == cell.instance]
        scores = sign * np.concatenate([self.values(each, key) for each in alike])
        best = float(np.nanmax(scores, initial=-math.inf))
        target = Target(sign * best if best > -math.inf else None, "the best that any run found")
        for each in alike:
            if each.target is None and (each is cell or self.optimum(each) is None):
                self._targets[each.index] = target

    @cached_property
    def _with_wrong_optimum(self) -> list[dict[str, Any]]:
        instances = []
        for cell in self.study.cells:
            beaten = beaten_optimum(cell.setup.problem, self.finished(cell).values())
            if beaten is not None and cell.instance not in instances:
                instances.append(cell.instance)
        return instances

    def _evaluations_to_target(self, cell: Cell) -> Floats:
        if cell.index not in self._hits:
            finished, target = self.finished(cell), self.target(cell).fitness
            if all(each["optimum"] == target for each in finished.values()):
                hits = self.values(cell, "evaluations_to_optimum")
            elif target is None:
                hits = np.full(len(finished), math.nan)
            else:
                runs = self.improvements(cell)
                hits = np.array([self._first_hits(cell, *each, [target])[0] for each in runs])
                hits[np.isinf(hits)] = math.nan
            self._hits[cell.index] = hits
        return self._hits[cell.index]

    def _first_hits(
        self, cell: Cell, run: int, improvements: FloatMatrix, targets: Sequence[float]
    ) -> Floats:
        """Returns the evaluations at which a run reached each target, or infinity."""
        if self.finished(cell)[run]["best_fitness"] is None:
            return np.full(len(targets), math.inf)
        problem = cell.setup.problem
        # The opening entry may be an infeasible genotype, which reaches nothing.
        evaluations, fitness = improvements[:, 1:]
        best = np.maximum.accumulate(problem.sign * fitness)
        places = best.searchsorted([problem.score_reaching(each) for each in targets])
        return np.asarray(np.append(evaluations, math.inf)[places])


def open_results(folder: str | os.PathLike[str]) -> Results:
    """Open the results in an output folder, whether or not its study has finished."""
    store = Store.open(Path(folder))
    study = store.study()
    return Results(study, store, [store.summaries(cell.index) for cell in sharing_gil(study.cells)])
