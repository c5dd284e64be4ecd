"""MAX-SAT as a problem that a setup can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine.core.encodings.bits import Bits
from engine.core.files import DataFile
from engine.core.kernels import Hook
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.run import Run
from engine.core.structs import Ints, aligned_zeros
from engine.problems.files.kinds import Facts, file_kind, first_and_last
from engine.problems.files.tables import opened
from engine.problems.instances import InstanceSeed, is_generated
from engine.problems.sat.clauses import Clauses, planted
from engine.problems.sat.counting import count_satisfied, evaluate_side_by_side
from engine.problems.sat.dimacs import is_dimacs, read_dimacs
from engine.problems.sat.solving import most_satisfiable

_HARDEST_RATIO = 4.26


@dataclass(eq=False, kw_only=True)
class MaxSat(Problem):
    """Gene i is the value of variable i + 1."""

    clauses: Clauses

    def work_out(self) -> None:
        clauses = self.clauses
        if self.optimum is None:
            self.optimum = most_satisfiable(clauses)
        if self.optimum != len(clauses):
            self.references = {"All clauses": len(clauses)}

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        super().install(run, evaluation)
        # Satisfying every clause is optimal, even if nobody knew that it could be done.
        run.optimal_score = min(run.optimal_score, len(self.clauses))

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        truth = aligned_zeros(2 * 64 * self.encoding.words, np.int64)
        counts = aligned_zeros(64, np.int32)
        return Hook.of(evaluate_side_by_side, *self.data, truth, counts)

    def phenotype(self, words: Ints) -> str:
        satisfied = self.clauses.satisfied(self.encoding.unpack(words)).sum()
        return f"{satisfied:,} of {len(self.clauses):,} clauses"


@problem
def maxsat(
    file: Annotated[DataFile | None, Param("Your own clauses: a DIMACS CNF file.")] = None,
    variables: Annotated[
        int,
        Param(
            "Without a file: the variables of a satisfiable random 3-SAT.",
            3,
            100_000,
            applies=is_generated,
        ),
    ] = 50,
    clauses: Annotated[
        int | None,
        Param(
            f"Its clauses, if not {_HARDEST_RATIO} for each variable.",
            1,
            1_000_000,
            applies=is_generated,
        ),
    ] = None,
    instance: InstanceSeed = 1,
) -> Problem:
    """MAX-SAT: make each variable true or false so that the most clauses are satisfied."""
    if file:
        chosen = read_dimacs(opened(file).text, file.name)
    else:
        chosen = planted(variables, clauses or round(_HARDEST_RATIO * variables), instance)
    return MaxSat(
        encoding=Bits(chosen.variables),
        fitness=count_satisfied,
        data=(chosen.literals, chosen.starts),
        optimum=None if file else len(chosen),
        clauses=chosen,
    )


@file_kind("maxsat", recognises=lambda file, _columns: is_dimacs(file.text))
def _describe(problem: MaxSat) -> Facts:
    clauses = problem.clauses
    return {
        "clauses": len(clauses),
        "optimum": problem.optimum,
        "first_and_last_clauses": [clauses.text(clause) for clause in first_and_last(len(clauses))],
    }
