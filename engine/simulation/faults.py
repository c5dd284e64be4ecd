"""The errors with which a generation's faults reach the user."""

from engine.core.problem import Problem
from engine.core.run import Fault, Run
from engine.stages.newcomers import MAX_REJECTIONS
from engine.support.errors import InputError, RunError


def error_of(run: Run, problem: Problem) -> BaseException | None:
    """A pause and a spent budget are faults with no error."""
    if run.fault == Fault.BAD_FITNESS:
        return problem.unusable(problem.sign * run.suspect.score[0], run.suspect.genes[0])
    if run.fault == Fault.NOTHING_FEASIBLE:
        return InputError(
            f"problem.constraint: none of {MAX_REJECTIONS:,} random genotypes is feasible, "
            'so "reject" cannot fill a population. Use "repair".',
            "problem.constraint",
        )
    return run.error


def raise_fault(run: Run, problem: Problem) -> None:
    if run.fault:
        raise error_of(run, problem) or RunError("The run was interrupted.")
