"""A run's state between two generations, as an immutable copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.core.kernels import kernel
from engine.core.memo import Known
from engine.core.native import compiled
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import Floats, IntMatrix, Ints
from engine.core.trace import Table
from engine.operators.stages.retesting import cautious_bound

COUNTERS = (
    "generation",
    "evaluations",
    "evaluations_to_optimum",
    "evaluated_at",
    "improved_at",
    "extinctions",
    "extinct_at",
)


@dataclass(frozen=True, eq=False)
class Rows:
    """The content of a population. A score of NaN is a row that awaits evaluation."""

    genes: IntMatrix
    copies: Ints
    score: Floats

    @classmethod
    def of(cls, population: Population, count: int | None = None) -> "Rows":
        held = slice(population.support if count is None else count)
        return cls(
            population.genes[held].copy(),
            population.copies[held].copy(),
            population.score[held].copy(),
        )

    def __len__(self) -> int:
        return len(self.copies)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows) and all(
            np.array_equal(mine, theirs, equal_nan=True)
            for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    @property
    def nbytes(self) -> int:
        return self.genes.nbytes + self.copies.nbytes + self.score.nbytes

    def regrouped(self, merging: bool) -> "Rows":
        """The same individuals as a multiset, or one to a row."""
        if not merging:
            rows = np.repeat(np.arange(len(self)), self.copies)
            return Rows(self.genes[rows], np.ones(len(rows), np.int64), self.score[rows])
        words = self.genes.shape[1]
        source = Population(len(self), words, False, Table.UNTRACED)
        source.load(self.genes, self.copies, self.score)
        merged = Population(len(self), words, True, Table.UNTRACED)
        compiled(_insert_all)(merged, source)
        return Rows.of(merged)


@kernel
def _insert_all(target: Population, source: Population) -> None:
    for row in range(source.support):
        target.insert(source, row, source.copies[row])


@dataclass(frozen=True)
class Checkpoint:
    """With its setup, all that decides the rest of a run."""

    counters: Mapping[str, int]
    random_state: int
    memory: tuple[float, ...]
    population: Rows
    archive: Rows
    champion: Rows
    """The best feasible genotype ever seen; no row if there is none."""
    seconds: float = field(default=0.0, compare=False)
    """Time spent evolving up to here."""
    known: Known | None = field(default=None, compare=False)
    """The evaluations paid for. They hold only for the problem that made them."""

    @classmethod
    def of(cls, run: Run, seconds: float) -> "Checkpoint":
        return cls(
            {name: getattr(run, name) for name in COUNTERS},
            run.rng.state,
            (*run.memory.tolist(), *run.best_samples.tolist()),
            Rows.of(run.population),
            Rows.of(run.archive),
            Rows.of(run.champion, int(run.best_score > -np.inf)),
            seconds,
            run.known and run.known.copy(),
        )

    @property
    def generation(self) -> int:
        return self.counters["generation"]

    @property
    def has_begun(self) -> bool:
        """False for a run that was saved before its first population was complete."""
        return len(self.population) > 0

    @property
    def nbytes(self) -> int:
        """Memory held, counting the Python objects."""
        return 2500 + self.population.nbytes + self.archive.nbytes + self.champion.nbytes

    @property
    def best_samples(self) -> tuple[float, float]:
        """With noise, the evaluations of the best genotype and their squared deviations."""
        return self.memory[-2], self.memory[-1]

    def assured_score(self, noisy: bool) -> float:
        """The score that the best genotype certainly has."""
        score = float(self.champion.score[0]) if len(self.champion) else -np.inf
        return cautious_bound(score, *self.best_samples) if noisy else score

    def load_into(self, run: Run) -> None:
        for name in COUNTERS:
            setattr(run, name, self.counters[name])
        run.rng.state = self.random_state
        run.memory[:], run.best_samples[:] = self.memory[:-2], self.memory[-2:]
        for name in ("population", "archive", "champion"):
            rows = getattr(self, name)
            getattr(run, name).load(rows.genes, rows.copies, rows.score)
        run.best_score = self.champion.score[0] if len(self.champion) else -np.inf
        run.assured_score = self.assured_score(run.noisy)
        if self.known or run.known:
            run.known = self.known.copy() if self.known else Known.nothing()
        run.fault, run.error = 0, None
