"""One generation as people look at it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, SmallInts
from engine.core.objectives import REFERENCE, REFERENCE_KEY, text_of
from engine.core.problem import Problem
from engine.pareto.hypervolume import EXACT_OBJECTIVES
from engine.setups.algorithms import departures
from engine.setups.setup import Setup
from engine.simulation.front import archive_size
from engine.simulation.optima import Optima, listed, optima_of
from engine.simulation.state import Checkpoint, Findings, Rows
from engine.simulation.statistics import COUNTS, SAVED, is_own
from engine.simulation.undeclared_noise import has_undeclared_noise
from engine.stages.operator import Operator
from engine.stages.retesting import standard_error
from engine.support.wording import count, listing


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes, so another thread may read it while the run goes on."""

    setup: Setup
    state: Checkpoint
    statistics: Mapping[str, float]
    feasible: NDArray[np.bool_]
    optimal: NDArray[np.bool_]
    stop_reason: str | None
    ones: SmallInts | None
    """For bits, the individuals with a one at each position."""
    passed_over: tuple[str, ...] = ()
    """Sentences on the setup's choices that could not be used."""
    diversities: tuple[float, ...] = ()
    """With islands, the genetic diversity of each."""

    @property
    def problem(self) -> Problem:
        return self.setup.problem

    @property
    def generation(self) -> int:
        return self.state.generation

    @property
    def activity(self) -> str:
        """What a breeding operator that changes its method is doing. Islands each do their own."""
        breeding = self.setup.components["breeding"]
        if not isinstance(breeding, Operator) or not breeding.activity or self.setup.islands > 1:
            return ""
        return breeding.activity(
            {name: self.state.memory[breeding.state_key(name)] for name in breeding.state}
        )

    @cached_property
    def findings(self) -> Findings:
        """What every evaluation so far has found, even in a generation that was not finished."""
        return self.state.unfinished or self.state.findings

    @property
    def genes(self) -> IntMatrix:
        """Stored rows. `problem.encoding` unpacks them or writes them as text."""
        return self.state.population.genes

    @property
    def copies(self) -> Ints:
        return self.state.population.copies

    @cached_property
    def fitness(self) -> Floats:
        """It is NaN with several objectives, where a row has `objectives` instead."""
        return self.problem.fitness_sign * self.state.population.score + 0.0

    @property
    def objectives(self) -> FloatMatrix:
        return self.state.population.objectives

    @cached_property
    def front(self) -> Rows:
        """With several objectives, the best trade-offs so far, in order of the first objective."""
        if not self.problem.objectives:
            raise AttributeError("This problem has one objective, so it has a best and no front.")
        archive, population = self.state.archive, self.state.population
        if self.findings.front:
            return self.findings.front
        is_archived = len(archive) and archive_size(self.setup)
        return (archive if is_archived else Rows.joined((archive, population))).front(
            self.problem.sign
        )

    @cached_property
    def optima(self) -> Optima:
        """The distinct optima met so far. The first use may have to compile kernels."""
        if self.problem.objectives:
            raise AttributeError("This problem has several objectives, so it has a front instead.")
        return optima_of(self.setup, self.state, self.feasible, self.optimum)

    @cached_property
    def recorded_optima(self) -> Rows:
        """The optima that the run has already stored. Unlike `optima`, this needs no kernel."""
        state, best = self.state, self.findings.best_score
        return listed(self.setup, state.optima, best, state.spread, self.optimum).rows

    @property
    def reference_point(self) -> Floats:
        return reference_point_of(self.setup, self.state)

    @property
    def front_text(self) -> str:
        size, volume = int(self.statistics["front_size"]), self.statistics["hypervolume"]
        return f"a front of {count(size, 'point')} with hypervolume {volume:,.6g}"

    @property
    def has_solution(self) -> bool:
        """Whether the run has met a feasible genotype."""
        if self.problem.objectives:
            return self.statistics["front_size"] > 0
        return len(self.findings.champion) > 0

    @cached_property
    def first_indexes(self) -> Ints:
        return np.cumsum(self.copies) - self.copies

    @cached_property
    def distinct_genotypes(self) -> int:
        # Rows are told apart by a 64-bit hash, which is far quicker than sorting them whole.
        words = self.genes.view(np.uint64)
        odd = np.random.default_rng(0).integers(2**63, size=words.shape[1], dtype=np.uint64) * 2 + 1
        mixed = words * odd
        return len(np.unique(((mixed ^ mixed >> 32) * odd).sum(axis=1)))

    @property
    def violation(self) -> Floats:
        """How far each row breaks the problem's `constraints`. It is 0 for a feasible one."""
        return self.state.population.violation

    @property
    def least_violation(self) -> float | None:
        """With constraints, the least violation of any genotype so far."""
        return finite(self.findings.least_violation)

    @cached_property
    def order(self) -> Ints:
        """The rows from best to worst. Whatever the handling, constraints come before fitness."""
        return np.lexsort((-self.state.population.score, self.violation))

    @property
    def best_row(self) -> int:
        """The first row of `order`. It may be infeasible."""
        if self.problem.is_constrained:
            return int(self.order[0])
        return int(self.state.population.score.argmax())

    @property
    def best_genes(self) -> Ints | None:
        """The best feasible genotype ever seen."""
        return self.findings.champion.genes[0] if len(self.findings.champion) else None

    @property
    def best_to_show(self) -> Ints | None:
        """The same, or with several objectives the front's best in the first of them."""
        if not self.problem.objectives:
            return self.best_genes
        gains = self.problem.sign * self.front.objectives[:, 0]
        return self.front.genes[gains.argmax()] if len(gains) else None

    @cached_property
    def simplest(self) -> Ints | None:
        """The problem's choice among all the rows that the run has kept, if it makes one."""
        if self.problem.objectives or not self.has_solution:
            return None
        state = self.state
        groups = self.findings.champion, state.optima, state.population, state.archive
        genes = np.concatenate([rows.genes for rows in groups])
        scores = np.concatenate([rows.score for rows in groups])
        return self.problem.simplest(genes, self.problem.fitness_sign * scores)

    @property
    def answer(self) -> Ints | None:
        """The row to picture and to export."""
        return self.best_to_show if self.simplest is None else self.simplest

    @property
    def optimum(self) -> float | None:
        """The problem's optimum, unless this run has beaten it and so shown it to be wrong."""
        problem = self.problem
        is_beaten = self.findings.assured_score(problem.noisy) > problem.ceiling
        return None if is_beaten or has_undeclared_noise(problem) else problem.optimum

    @property
    def best_error(self) -> float | None:
        """With noise, the standard error of the best fitness, which is a mean."""
        return finite(standard_error(*self.findings.best_samples)) if self.problem.noisy else None

    @property
    def notes(self) -> list[str]:
        """Sentences on what was assumed, or found to be wrong."""
        problem, best = self.problem, self.statistics["best_ever"]
        notes = [*problem.notes, *self.passed_over]
        target, mean = self.setup["stop.target"], self.statistics["mean"]
        if (
            self.stop_reason == "target"
            and self.generation == 0
            and problem.sign * (mean - target) > 0
        ):
            notes.append(
                f"Even the mean of the first population, {mean:.6g}, beats the target of "
                f'{target:g}. Check that the goal should be "{problem.goal}".'
            )
        if self.optimum != problem.optimum and not has_undeclared_noise(problem):
            notes.append(
                f"The stated optimum, {problem.optimum:.10g}, is wrong, since the run found "
                f"{best:.10g}. The run went on without it. Check the optimum, and that the goal "
                f'should be "{problem.goal}".'
            )
        if problem.objectives and self.has_solution:
            notes += self._notes_on_hypervolume()
        notes += self._notes_on_mating()
        if self.setup.all_optima and self.has_solution:
            notes.append(self.optima.text)
        if self.stop_reason == "exhausted":
            notes.append("Every possible genotype has been evaluated, so none is better.")
        if self.best_error is not None:
            notes.append(
                f"The fitness is noisy, so the best fitness is the mean of "
                f"{self.findings.best_samples[0]:,.0f} evaluations of the best genotype: "
                f"{best:.6g}, with a standard error of {self.best_error:.2g}."
            )
        return notes

    def _notes_on_mating(self) -> list[str]:
        """A user who has chosen an operator should know if most generations do without it."""
        setup = self.setup
        if not getattr(setup.components["breeding"], "activity", None):
            return []
        changed = departures(setup.tables, setup.algorithm, self.problem, setup.all_optima)
        roles = [role for role in ("selection", "crossover", "mutation") if role in changed]
        names = listing(f"the {role} '{setup[role]['name']}'" for role in roles)
        note = (
            f"The breeding '{setup['breeding.name']}' uses {names} only while it mates. To mate in "
            'every generation, set breeding.name = "mating".'
        )
        return [note] if roles else []

    def _notes_on_hypervolume(self) -> list[str]:
        notes, corner = [], self.reference_point
        if REFERENCE in self.state.memory:
            notes.append(
                f"The hypervolume is measured from {text_of(corner, 10)}, a little beyond the "
                f"worst values of the first population. To compare runs, give {REFERENCE_KEY}."
            )
        if self.statistics["hypervolume"] == 0:
            notes.append(
                "The hypervolume is 0, since no point of the front is better than the reference "
                f"point, {text_of(corner, 10)}, in every objective."
            )
        elif len(corner) > EXACT_OBJECTIVES:
            notes.append(
                f"With more than {EXACT_OBJECTIVES} objectives the hypervolume is an estimate."
            )
        return notes

    @property
    def summary(self) -> dict[str, Any]:
        now = {
            name: int(value) if name in (*COUNTS, SAVED) and math.isfinite(value) else finite(value)
            for name, value in self.statistics.items()
        }
        problem, archive, best = self.problem, self.state.archive, self.best_genes
        summary: dict[str, Any] = {
            "algorithm": self.setup.algorithm,
            "seed": self.setup.seed,
            "generations": self.generation,
            "evaluations": now["evaluations"],
            "best_fitness": now["best_ever"],
            "best_genotype": None if best is None else problem.encoding.plain(best),
            "final_best_fitness": now["best"],
            "optima_found": now["optima_found"],
            "evaluations_to_optimum": self.findings.evaluations_to_optimum or None,
            "individuals": now["individuals"],
            "support": now["support"],
            "genetic_diversity": now["genetic_diversity"],
            "different_alleles": now["different_alleles"],
            "extinctions": now["extinctions"],
            "archive_best_fitness": finite(problem.sign * archive.score.max(initial=-math.inf)),
            "stop_reason": self.stop_reason,
            "seconds": self.state.seconds,
            "optimum": self.optimum,
            "gap": None,
            "best_phenotype": None if best is None else problem.full_phenotype(best) or None,
            "notes": self.notes,
        }
        if self.optimum is None:
            summary["evaluations_to_optimum"] = None
        elif best is not None:
            gap = problem.sign * (self.optimum - summary["best_fitness"])
            summary["gap"] = finite(gap if problem.noisy else max(0.0, gap))
        if problem.noisy:
            summary |= {
                "archive_best_fitness": None,  # the archive holds lucky draws
                "best_fitness_error": self.best_error,
                "best_fitness_samples": int(self.findings.best_samples[0]),
                "best_fitness_assured": finite(problem.sign * self.findings.assured_score(True)),
            }
        if has_undeclared_noise(problem):
            summary["undeclared_noise"] = True
        summary |= {name: value for name, value in now.items() if is_own(name)}
        if problem.objectives:
            summary |= {
                "archive_best_fitness": None,
                "optima_found": None,
                "front_size": int(self.statistics["front_size"]),
                "reference_point": [*map(finite, self.reference_point)],
            }
        if (shown := self.best_to_show) is not None:
            summary |= problem.summary_of(shown, self.simplest)
        if self.setup.all_optima:
            summary["best_optima"] = int(self.optima.is_best.sum())
            summary["chance_of_new_optimum"] = self.optima.chance_of_new
        if problem.peaks:
            summary["peaks_found"] = int(self.statistics["peaks_found"])
        if problem.is_constrained:
            summary["violation"] = self.least_violation
            summary["feasible_share"] = float(np.average(self.feasible, weights=self.copies))
        if not self.has_solution:
            summary["message"] = self._nothing_feasible()
        return summary

    def _nothing_feasible(self) -> str:
        problem, nearest = self.problem, self.genes[self.best_row]
        meaning = problem.full_phenotype(nearest)
        row = problem.encoding.text(nearest) + f" ({meaning})" * bool(meaning)
        if not problem.is_constrained:
            return f"No feasible solution was found. The best row, which is infeasible, is {row}."
        return (
            "No feasible solution was found. The least violation was "
            f"{self.findings.least_violation:.6g}. The last population comes nearest with "
            f"{row}, whose violation is {self.violation[self.best_row]:.6g}."
        )


def reference_point_of(setup: Setup, state: Checkpoint) -> Floats:
    """The corner from which the hypervolume is measured. It is NaN until there is one."""
    assert setup.problem.objectives
    given = setup.problem.objectives.reference_point
    return np.array(given) if given else state.memory[REFERENCE]


def finite(value: float) -> float | None:
    """JSON has no NaN and no infinity."""
    return float(value) + 0.0 if math.isfinite(value) else None
