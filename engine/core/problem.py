"""What a problem tells the engine, and the stages that call its kernels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from engine.compiler.kernels import F, Function, Hook, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.compiler.words import rarely
from engine.core.canvas import Canvas
from engine.core.constraints import LEAST_VIOLATION, Constraints
from engine.core.declarations import Column
from engine.core.encoding import Encoding, on_row
from engine.core.objectives import UNRANKED, Objectives
from engine.core.parameters import parameters_of
from engine.core.population import Population
from engine.core.ranking import ranking_key
from engine.core.registry import Component, register
from engine.core.run import Fault, Run
from engine.core.trace import Note
from engine.support.errors import InputError, RunError

_ROUNDING = 1e-12
_SLACK = 1e-9  # an optimum typed with ten digits is not wrong


@dataclass(eq=False, kw_only=True)
class Problem:
    """A problem instance. A subclass may add whatever its picture and its phenotype need."""

    encoding: Encoding
    fitness: Function
    """The kernel `(genes, *data) -> float`, unless a subclass calls it otherwise."""
    data: tuple[Any, ...] = ()
    """Arrays and numbers for the kernels."""
    goal: Literal["max", "min"] = "max"
    objectives: Objectives | None = None
    """With several, `fitness` is the kernel `(genes, values, *data)`, which fills the values."""
    optimum: float | None = None
    tolerance: float = 0.0
    """How far short of the optimum still counts as optimal, beyond rounding error."""
    constraints: Constraints | None = None
    """Constraints whose violation each evaluation gives, and that rows are ranked by."""
    violation: Function | None = None
    """The kernel `(genes, run, *data)`, above 0 for a genotype that breaks a constraint.

    It is for a problem without `constraints`, whose fitness or repair deals with them itself.
    """
    rejecting: bool = False
    """Whether such children are discarded and bred again."""
    repair: Function | None = None
    """The kernel `(genes, run, *data) -> bool`, for each new genotype. True if it changed it."""
    peaks: Function | None = None
    """The kernel `(run, population)` that counts the peaks that a population holds."""
    noisy: bool = False
    seeds: tuple[Ints, ...] = ()
    """Stored rows that join the first population."""
    references: dict[str, float] = field(default_factory=dict)
    """Other fitness values worth a line on a plot, by label."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what had to be assumed about the problem, which every run repeats."""
    columns: Mapping[str, Column] = field(default_factory=dict)
    """What its evaluation writes in each row besides the score."""
    row_meaning: str = ""
    """A sentence for beginners on what one genotype stands for."""
    picture_title: str = ""
    """The name of the picture that `draw` makes. Without a name there is no such picture."""
    spans_decades: ClassVar[bool] = False
    """Whether its fitness is an error that is best plotted on a logarithmic axis."""
    special_cases: ClassVar[tuple[str, ...]] = ()
    """As for an encoding: the names under which an algorithm may list other stages for it."""
    runs_users_code: ClassVar[bool] = False
    """Whether `draw` may be slow, or raise a `PluginError`."""
    _is_settled: bool = field(default=False, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.objectives:
            return
        if self.noisy:
            raise InputError(
                "Several objectives cannot be noisy, since lucky draws would fill the front. "
                "Return the mean of a few measurements, with a fixed seed."
            )
        if self.optimum is not None:
            raise InputError("Several objectives have a front and no one optimum. Leave it out.")
        if self.constraints and self.constraints.handling == "penalty":
            key = "problem.constraint_handling"
            raise InputError(
                f"{key}: a penalty is taken from one fitness, and this problem has several "
                'objectives. Use "feasibility-first" or "repair".',
                key,
            )

    @property
    def objective_count(self) -> int:
        return len(self.objectives) if self.objectives else 1

    @property
    def sign(self) -> float:
        """Fitness times this is a score, for which higher is always better."""
        return 1.0 if self.goal == "max" else -1.0

    @property
    def fitness_sign(self) -> float:
        """A score times this is the fitness to show, which is NaN with several objectives."""
        return math.nan if self.objectives else self.sign

    @property
    def view(self) -> Function:
        """The kernel `(run, population, row)` that gives a row's genes as `fitness` takes them."""
        return self.encoding.view

    @property
    def is_constrained(self) -> bool:
        """Whether an evaluation gives a violation beside the fitness."""
        return self.constraints is not None

    @property
    def repairs(self) -> bool:
        return bool(self.repair or (self.constraints and self.constraints.handling == "repair"))

    def blank_values(self, rows: int) -> Floats:
        """Room for evaluations: each row's fitness or objectives, and then any violation."""
        width = self.objective_count + self.is_constrained
        return np.full((rows, width) if width > 1 else rows, np.nan)

    def values_in(self, population: Population) -> Floats:
        """The evaluations of a table's rows, in the form of `blank_values`."""
        count, start = population.support, population.objectives_at
        values = self.sign * population.true_scores(count)
        if self.objectives:
            objectives = population.columns[:count, start : start + len(self.objectives)]
            values = np.where(np.isnan(values)[:, np.newaxis], np.nan, objectives)
        if self.constraints:
            return np.column_stack((values, population.columns[:count, population.violation_at]))
        return values

    def ranking_key(self, score: float, violation: float) -> float:
        """The number by which a run compares a row with this true score and violation."""
        return ranking_key(score, violation, self.constraints.weight) if self.constraints else score

    def ranking_keys(self, scores: Floats, violations: Floats) -> Floats:
        keys = scores.copy()
        for row in np.flatnonzero(violations > 0):
            keys[row] = self.ranking_key(float(scores[row]), float(violations[row]))
        return keys

    def settle(self) -> None:
        """Complete `optimum` and `references`, by calling `work_out` once. Each run calls it."""
        if not self._is_settled:
            self.work_out()
            self._is_settled = True

    def work_out(self) -> None:
        """Do what is too slow for construction, such as finding the optimum."""

    def working_space(self) -> tuple[Any, ...]:
        """New arrays, for one run alone, that `fitness` takes after `data`."""
        return ()

    def phenotype(self, words: Ints) -> str:
        """What a stored row means, in a few words."""
        return ""

    def full_phenotype(self, words: Ints) -> str:
        """The same for a summary, which has room for more."""
        return self.phenotype(words)

    def summary_of(self, words: Ints, simplest: Ints | None = None) -> dict[str, Any]:
        """More fields for the summary of a run whose best genotype this is."""
        return {}

    def simplest(self, genes: IntMatrix, fitness: Floats) -> Ints | None:
        """Where the fittest row may be fitting noise, the simplest one that does about as well."""
        return None

    def draw(self, words: Ints, canvas: Canvas) -> None:
        """Draw what a stored row means."""

    def score_reaching(self, fitness: float) -> float:
        """The lowest score that counts as having reached `fitness`.

        The tolerance applies only to the optimum, or to a value just past it that rounding gave.
        A target short of it, such as 1e-8 above a minimum of 0, means what it says.
        """
        score = self.sign * fitness
        if self.optimum is not None and 0 <= score - self.sign * self.optimum <= self.tolerance:
            return self.sign * self.optimum - self.tolerance - _margin(score, _ROUNDING, 1)
        return score - _margin(score, _ROUNDING, 0 if score else 1)

    @property
    def ceiling(self) -> float:
        """The highest score that agrees with the optimum."""
        if self.optimum is None:
            return math.inf
        return self.sign * self.optimum + self.tolerance + _margin(self.optimum, _SLACK, 1)

    def beats_optimum(self, fitness: float) -> bool:
        return self.sign * fitness > self.ceiling

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        """Give the run this problem's hooks and facts. `evaluation` is the setup's table."""
        self.settle()
        self.encoding.install(run)
        run.sign = self.sign
        run.rejecting, run.noisy = self.rejecting, self.noisy
        run.optimal_score = math.inf if self.optimum is None else self.score_reaching(self.optimum)
        run.ceiling = self.ceiling
        run.fitness = self.evaluation_hook(run, evaluation)
        view = self.encoding.view
        if self.constraints:
            run.least_violation = run.state_of(LEAST_VIOLATION)
            run.violation = hook_of(stored_violation)
        if self.violation:
            run.violation = hook_of(on_row, self.violation, view, self.data)
        if self.repair:
            run.repair = hook_of(repair_rows, self.repair, view, self.data)
        if self.peaks:
            run.count_peaks = self.peaks_hook(self.peaks)

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        data = *self.data, *self.working_space()
        if given := self.constraints:
            own = given.violation, (*given.data, *self.working_space())
            stage = evaluate_objective_rows if self.objectives else evaluate_constrained_rows
            return hook_of(stage, self.fitness, self.view, data, *own)
        if self.objectives:
            return hook_of(
                evaluate_objective_rows, self.fitness, self.view, data, _no_violation, ()
            )
        return hook_of(evaluate_rows, self.fitness, self.view, data)

    def peaks_hook(self, peaks: Function) -> Hook:
        return hook_of(peaks)

    def unusable(self, fitness: float, words: Ints) -> RunError:
        """The error for a fitness that is NaN, or infinitely good."""
        genotype = self.encoding.text(words)[:400]
        return RunError(f"The fitness function gave {fitness} for the genotype {genotype}.")


def _margin(value: float, share: float, least_size: float) -> float:
    """What rounding may add to a value. It never makes one whole number pass for another."""
    margin = share * max(least_size, abs(value))
    return min(margin, 0.25) if value % 1 == 0 and abs(value) <= 2**53 else margin


def problem(function: F) -> F:
    """Registers a function from parameters to a `Problem`."""
    register(Component("problem", function, parameters_of(function)))
    return function


@kernel
def evaluate_rows(
    run: Run, population: Population, fitness: Function, view: Function, data: Any
) -> None:
    for row in unevaluated(run, population):
        if not accept(run, population, row, fitness(view(run, population, row), *data)):
            return


@kernel
def evaluate_constrained_rows(
    run: Run,
    population: Population,
    fitness: Function,
    view: Function,
    data: Any,
    violation: Function,
    violation_data: Any,
) -> None:
    for row in unevaluated(run, population):
        genes = view(run, population, row)
        excess = violation(genes, *violation_data)
        if not accept_constrained(run, population, row, fitness(genes, *data), excess):
            return


@kernel
def evaluate_objective_rows(
    run: Run,
    population: Population,
    fitness: Function,
    view: Function,
    data: Any,
    violation: Function,
    violation_data: Any,
) -> None:
    for row in unevaluated(run, population):
        genes = view(run, population, row)
        fitness(genes, population.objectives(row), *data)
        if not accept_objectives(run, population, row, violation(genes, *violation_data)):
            return


@kernel
def _no_violation(_genes: Any) -> float:
    return 0.0


@kernel
def stored_violation(_run: Run, population: Population, row: int) -> float:
    return population.violation(row)


@kernel
def unevaluated(run: Run, population: Population) -> Ints:
    """The rows that have no score."""
    rows, count = run.pending, 0
    for row in range(population.support):
        rows[count] = row
        count += math.isnan(population.score[row])
        if rarely(run.trace.on) and not math.isnan(population.score[row]):
            run.note(Note.SAVED, population.table, row)
    return rows[:count]


@kernel
def accept(run: Run, population: Population, row: int, fitness: float) -> bool:
    """Count one call of the fitness function and store its result, unless that is unusable."""
    if not _pay(run):
        return False
    score = population.score[row] = run.sign * fitness
    population.note_row(Note.EVALUATE, row, run.evaluations)
    if not rarely(not score <= run.best_score):  # written so that NaN goes on to the checks
        return True
    if not score < math.inf:
        run.fault = Fault.BAD_FITNESS
        run.suspect.copy_row(0, population, row)
        return False
    if not run.noisy and run.is_feasible(population, row):
        run.crown(population, row)
        run.best_score = score
        run.assure(score)
    return True


@kernel
def accept_constrained(
    run: Run, population: Population, row: int, fitness: float, violation: float
) -> bool:
    """Like `accept`, except that an infeasible row's fitness may be undefined, and so NaN."""
    if violation <= 0:
        violation = 0.0
        population.store(row, math.nan, violation)
        if not accept(run, population, row, fitness):
            return False
    else:
        if not _pay(run):
            return False
        score = run.sign * fitness
        violation = math.inf if math.isnan(violation) else violation
        population.store(row, score if score < math.inf else -math.inf, violation)
        population.note_row(Note.EVALUATE, row, run.evaluations)
    _note_violation(run, violation)
    return True


@kernel
def accept_objectives(run: Run, population: Population, row: int, violation: float) -> bool:
    """The same for a row whose objectives have been written. It is ranked later."""
    if not _pay(run):
        return False
    violation = math.inf if math.isnan(violation) else max(violation, 0.0)
    values = population.objectives(row)
    for objective in range(len(values)):
        if rarely(not run.sign * values[objective] < math.inf):
            if violation == 0:
                run.fault = Fault.BAD_FITNESS
                run.suspect.copy_row(0, population, row)
                run.suspect.score[0] = run.sign * values[objective]
                return False
            values[objective] = -run.sign * math.inf
    population.store(row, UNRANKED, violation)
    population.note_row(Note.EVALUATE, row, run.evaluations)
    if population.violation_at >= 0:
        _note_violation(run, violation)
    return True


@kernel
def _note_violation(run: Run, violation: float) -> None:
    if violation < run.least_violation[0]:
        run.least_violation[0], run.improved_at = violation, run.generation


@kernel
def _pay(run: Run) -> bool:
    """Count one evaluation, unless the budget has none left."""
    if rarely(run.evaluations >= run.budget):
        run.fault = Fault.BUDGET
        return False
    run.evaluations += 1
    run.evaluated_at = run.generation
    return True


@kernel
def repair_rows(
    run: Run, population: Population, first: int, repair: Function, view: Function, data: Any
) -> None:
    for row in range(first, population.support):
        if math.isnan(population.score[row]) and repair(view(run, population, row), run, *data):
            population.trace.note(Note.REPAIR, row, 0, 0, 0)
            population.touch(row)
