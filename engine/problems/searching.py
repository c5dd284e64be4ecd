"""Counts the work of a long local search as evaluations, and keeps it within the budget."""

from engine.compiler.kernels import call, kernel
from engine.core.population import Population
from engine.core.run import Run

_STEPS_BETWEEN_POLLS = 256
_MOST_EVALUATIONS = 10**12  # Multiplying this by an evaluation's work cannot overflow.


@kernel
def allowance(run: Run, unit: int) -> int:
    """The work that the budget still pays for, if one evaluation is worth `unit` of it."""
    return unit * min(run.budget - run.evaluations, _MOST_EVALUATIONS)


@kernel
def may_go_on(run: Run, step: int, work: int, allowed: int) -> bool:
    if step % _STEPS_BETWEEN_POLLS == 0:
        call(run.poll, run)
    return work < allowed and not run.fault


@kernel
def pay_and_score(run: Run, population: Population, row: int, work: int, unit: int) -> None:
    """Count the work, rounded up to whole evaluations, and then evaluate the row.

    If the budget cannot pay for both, its last evaluation goes to the row, so that any budget
    yields a solution. The generation then ends, as it does whenever the budget runs out.
    """
    cost = (work + unit - 1) // unit
    paid = max(0, min(cost, run.budget - run.evaluations - 1))
    run.spend(paid)
    run.score_of(population, row)
    run.spend(cost - paid)
