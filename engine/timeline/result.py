"""What a run gives back, with genes in the form that a fitness function takes."""

import shutil
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.simulation.decoded import DecodedSnapshot, Front, OptimaList
from engine.simulation.history import Columns, as_columns
from engine.simulation.snapshot import Snapshot
from engine.support.outputs import check_replaceable, holds_other_work
from engine.support.wording import count
from engine.timeline.branches import TimelineSnapshot
from engine.timeline.saved import recovery
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.reading import is_saved_run
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    summary: dict[str, Any]
    history: Columns
    """Past about a million rows, every other one is dropped; see its `generation` column."""
    final: DecodedSnapshot
    """The last generation's rows."""
    past: TimelineSnapshot

    @classmethod
    def of(cls, timeline: Timeline) -> "Result":
        return cls.ending_in(timeline.snapshot(), timeline.past())

    @classmethod
    def ending_in(cls, final: Snapshot, past: TimelineSnapshot) -> "Result":
        columns = past.branch.columns()
        history = np.hstack((past.branch.joined_history(), row_of(final, columns)))
        return cls(final.summary, as_columns(history, columns), DecodedSnapshot(final), past)

    @property
    def best(self) -> Any:
        """The best feasible genes that the run has met, or None if it has met none."""
        return self.final.best_genes

    @property
    def best_fitness(self) -> float | None:
        fitness: float | None = self.summary["best_fitness"]
        return fitness

    @property
    def population(self) -> Any:
        """The genes of each row of the last population. `final` has their fitness and copies."""
        return self.final.genes

    @property
    def optima(self) -> OptimaList:
        """The distinct optima that the run has met, best first, as pairs of genes and fitness."""
        return self.final.optima

    @property
    def front(self) -> Front:
        """With several objectives, the best trade-offs. They take the place of `best`."""
        return self.final.front

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write a saved run, which can be continued and which the window can rewind.

        Without `force`, it replaces only a saved run, and keeps a copy if that is another run.
        """
        save_safely(self.past, path, force)

    def __repr__(self) -> str:
        summary, found = self.summary, "no feasible solution"
        if self.best_fitness is not None:
            found = f"best fitness {self.best_fitness:.7g} at {self.final.best_text(80)}"
        elif summary.get("front_size"):
            found = self.final.front_text
        spent = count(summary["evaluations"], "evaluation")
        return f"<Result: {found}, {spent}, seed {summary['seed']}>"

    def _repr_html_(self) -> str:
        from engine.timeline.notebook import as_html  # only a notebook needs the templates

        return as_html(self.summary, self.final.best_text(400), self.history)


@dataclass(frozen=True, eq=False)
class UnstartedResult:
    """What a run has if its first population fails: only the values that it has paid for."""

    past: TimelineSnapshot = field(repr=False)

    def save(self, path: str | Path, force: bool = False) -> None:
        save_safely(self.past, path, force)


def save_safely(
    past: TimelineSnapshot, path: str | Path, force: bool, extra: Mapping[str, Any] | None = None
) -> None:
    """Save a run without losing what the file held. `extra` joins its manifest."""
    if not force:
        check_replaceable(path, "a saved run", is_saved_run)
    if not force and holds_other_work(Path(path), partial(continues, past)):
        copy = shutil.copyfile(path, recovery.new_path("replaced"))
        warnings.warn(f"{path} held another run, which is now in {copy}.", stacklevel=3)
    save(past, path, extra)


def row_of(snapshot: Snapshot, columns: tuple[str, ...]) -> FloatMatrix:
    """A snapshot's statistics as a `History.table` of one generation."""
    return np.array([[snapshot.statistics.get(name, np.nan)] for name in columns])
