"""A run's state between two generations, as an immutable copy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.constraints import LEAST_VIOLATION
from engine.core.declarations import Column, Layout
from engine.core.fitness_cache import FitnessCache
from engine.core.population import OBJECTIVES, VIOLATION, Population
from engine.core.run import Fault, Run
from engine.core.trace import NO_TRACE, Table
from engine.simulation.front import front_among
from engine.stages.retesting import BEST_SAMPLES, cautious_bound

COUNTERS = (
    "generation",
    "evaluations",
    "evaluations_to_optimum",
    "evaluated_at",
    "improved_at",
    "extinctions",
    "extinct_at",
)


def _are_equal(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    return first.keys() == second.keys() and all(
        np.array_equal(first[name], second[name], equal_nan=True) for name in first
    )


@dataclass(frozen=True, eq=False)
class Rows:
    """The content of a population. A score of NaN is a row that awaits evaluation.

    Scores here are always the signed fitness, and never a ranking key.
    """

    genes: IntMatrix
    copies: Ints
    score: Floats
    columns: Mapping[str, FloatMatrix] = field(default_factory=dict)
    """The declared columns, by name."""

    @classmethod
    def of(cls, population: Population, count: int | None = None) -> "Rows":
        held = slice(population.support if count is None else count)
        return cls(
            population.genes[held].copy(),
            population.copies[held].copy(),
            population.true_scores(held.stop),
            population.layout_of_columns.split(population.columns[held]),
        )

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        """One after another, with the columns that all of them have."""
        names = [name for name in parts[0].columns if all(name in each.columns for each in parts)]
        return cls(
            np.concatenate([each.genes for each in parts]),
            np.concatenate([each.copies for each in parts]),
            np.concatenate([each.score for each in parts]),
            {name: np.concatenate([each.columns[name] for each in parts]) for name in names},
        )

    def __len__(self) -> int:
        return len(self.copies)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Rows)
            and np.array_equal(self.genes, other.genes)
            and np.array_equal(self.copies, other.copies)
            and np.array_equal(self.score, other.score, equal_nan=True)
            and _are_equal(self.columns, other.columns)
        )

    @property
    def nbytes(self) -> int:
        parts = self.genes, self.copies, self.score, *self.columns.values()
        return sum(part.nbytes for part in parts)

    @property
    def violation(self) -> Floats:
        """How far each row breaks the constraints, or zeros if no evaluation says."""
        if VIOLATION not in self.columns:
            return np.zeros(len(self))
        return self.columns[VIOLATION][:, 0]

    @property
    def objectives(self) -> FloatMatrix:
        """With several objectives, a row of them for each row. They are not signed."""
        return self.columns[OBJECTIVES]

    def front(self, sign: float, archive: int = 0, most: int | None = None) -> "Rows":
        """One feasible row for each point that no other dominates. See `front_among`."""
        is_known = ~np.isnan(self.score) & np.isfinite(self.objectives).all(axis=1)
        rows = self.take(is_known & (self.violation <= 0))
        return rows.take(front_among(-sign * rows.objectives, archive, most))

    def take(self, rows: slice | NDArray[Any]) -> "Rows":
        """Some of the rows, chosen by a slice, by their numbers or by a mask."""
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Rows(self.genes[rows], self.copies[rows], self.score[rows], columns)

    def load_into(self, population: Population) -> None:
        population.load(self.genes, self.copies, self.score, self.columns)

    def regrouped(self, merging: bool) -> "Rows":
        """The same individuals as a multiset, or one to a row."""
        if not merging:
            rows = np.repeat(np.arange(len(self)), self.copies)
            return replace(self.take(rows), copies=np.ones(len(rows), np.int64))
        sizes = {name: Column("", size=values.shape[1]) for name, values in self.columns.items()}
        source, merged = (
            Population(
                len(self),
                self.genes.shape[1],
                is_multiset,
                Table.UNTRACED,
                NO_TRACE,
                Layout(sizes, 0),
            )
            for is_multiset in (False, True)
        )
        self.load_into(source)
        compiled(_insert_all)(merged, source)
        return Rows.of(merged)


@kernel
def _insert_all(target: Population, source: Population) -> None:
    for row in range(source.support):
        target.insert(source, row, source.copies[row])


def _front_with_children(run: Run) -> Rows:
    """The front of a run whose budget has just ended, on its islands if it has any."""
    parts: list[Run] = getattr(run, "parts", [run])
    tables = [table for part in parts for table in (part.archive, part.population)]
    tables += [table for part in parts if part.fault for table in (part.brood, part.offspring)]
    rows = Rows.joined([Rows.of(table) for table in tables])
    return rows.front(run.sign, len(parts) * run.fronts.archive_size, len(parts) * run.size)


@dataclass(frozen=True, eq=False)
class Findings:
    """What a run's evaluations have found so far."""

    evaluations: int
    evaluations_to_optimum: int
    champion: Rows
    """The best feasible genotype ever seen; no row if there is none."""
    best_samples: tuple[float, ...] = (0.0, 0.0)
    """With noise, the evaluations of that genotype and the sum of their squared deviations."""
    least_violation: float = np.inf
    front: Rows | None = None
    """With several objectives, the front that an unfinished generation's children are part of."""

    @classmethod
    def of(cls, run: Run) -> "Findings":
        is_cut_short = run.fault == Fault.BUDGET and run.population.objective_count
        front = _front_with_children(run) if is_cut_short else None
        champion = Rows.of(run.champion, int(run.best_score > -np.inf))
        samples = run.state_of(BEST_SAMPLES).tolist() if run.noisy else (0.0, 0.0)
        least = float(run.least_violation[0]) if run.population.violation_at >= 0 else np.inf
        counts = run.evaluations, run.evaluations_to_optimum
        return cls(*counts, champion, tuple(samples), least, front)

    @property
    def best_score(self) -> float:
        return float(self.champion.score[0]) if len(self.champion) else -np.inf

    def assured_score(self, noisy: bool) -> float:
        """The score that the best genotype certainly has."""
        return cautious_bound(self.best_score, *self.best_samples) if noisy else self.best_score


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A run's state between generations. With the setup, it decides the rest of the run."""

    counters: Mapping[str, int]
    random_state: int
    memory: Mapping[str, Floats]
    """The state that the components have declared, by name."""
    population: Rows
    archive: Rows
    champion: Rows
    """The best feasible genotype ever seen; no row if there is none."""
    seconds: float = 0.0
    """Time spent evolving up to here."""
    cache: FitnessCache | None = None
    """The evaluations paid for. They hold only for the problem that made them."""
    unfinished: Findings | None = None
    """What had been found when the evaluations ran out, in the generation after this one."""
    is_partial: bool = False
    """Whether they ran out in the first population, which then has only the evaluated rows."""
    optima: Rows = field(kw_only=True)
    """The optima that have been recorded. `Snapshot.optima` has the list to show."""
    spread: float = 0.0
    """The spread of the first population's scores."""

    @classmethod
    def of(cls, run: Run, seconds: float) -> "Checkpoint":
        return cls(
            {name: getattr(run, name) for name in COUNTERS},
            run.rng.state,
            run.layout_of_state.split(run.state),
            Rows.of(run.population),
            Rows.of(run.archive),
            Rows.of(run.champion, int(run.best_score > -np.inf)),
            seconds,
            run.cache and run.cache.copy(),
            optima=Rows.of(run.optima),
            spread=run.spread,
        )

    def __eq__(self, other: object) -> bool:
        """Whether the run goes on alike from both. Optima are left out: older files have none."""
        compared = "counters", "random_state", "population", "archive", "champion"
        return (
            isinstance(other, Checkpoint)
            and all(getattr(self, name) == getattr(other, name) for name in compared)
            and _are_equal(self.memory, other.memory)
        )

    def for_editing(self) -> "Checkpoint":
        """This state without any work that the budget left unfinished.

        That work cannot be taken up after an edit, so its evaluations and best row count as done.
        """
        state = replace(self, is_partial=False, unfinished=None)
        if (found := self.unfinished) is None:
            return state
        counters = {**self.counters, "evaluations": found.evaluations}
        counters["evaluations_to_optimum"] = found.evaluations_to_optimum
        memory = {**self.memory, BEST_SAMPLES: np.array(found.best_samples)}
        memory[LEAST_VIOLATION] = np.array([found.least_violation])
        if found.front:
            state = replace(state, archive=found.front)
        return replace(state, counters=counters, memory=memory, champion=found.champion)

    @property
    def generation(self) -> int:
        return self.counters["generation"]

    @property
    def nbytes(self) -> int:
        """Memory held, counting the Python objects."""
        tables = sum(
            rows.nbytes for rows in (self.population, self.archive, self.champion, self.optima)
        )
        return 2500 + tables + sum(200 + values.nbytes for values in self.memory.values())

    @property
    def has_begun(self) -> bool:
        """False for a run that was saved after a failure in its first population."""
        return len(self.population) > 0

    @property
    def findings(self) -> Findings:
        """What the generations up to this one have found."""
        counts = self.counters["evaluations"], self.counters["evaluations_to_optimum"]
        samples = self.memory.get(BEST_SAMPLES, (0.0, 0.0))
        least = float(self.memory.get(LEAST_VIOLATION, (np.inf,))[0])
        return Findings(*counts, self.champion, tuple(map(float, samples)), least)

    def load_into(self, run: Run) -> None:
        for name in COUNTERS:
            setattr(run, name, self.counters[name])
        run.rng.state, run.spread = self.random_state, self.spread
        run.layout_of_state.fill(run.state, self.memory)
        for name in ("population", "archive", "champion", "optima"):
            getattr(self, name).load_into(getattr(run, name))
        findings = self.findings
        run.best_score, run.assured_score = findings.best_score, findings.assured_score(run.noisy)
        if self.cache or run.cache:
            run.cache = self.cache.copy() if self.cache else FitnessCache.nothing()
        run.fault, run.error = 0, None
