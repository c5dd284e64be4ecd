"""MAX-SAT as a problem that a setup can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine.core.encodings.bits import Bits, BitString, bit
from engine.core.files import DataFile
from engine.core.kernels import kernel
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.run import Run
from engine.core.structs import IntMatrix, Ints
from engine.core.words import popcount, shift_right
from engine.problems.files.kinds import Facts, file_kind
from engine.problems.files.tables import opened
from engine.problems.instances import InstanceSeed, is_generated
from engine.problems.sat.clauses import Clauses, planted
from engine.problems.sat.dimacs import is_dimacs, read_dimacs
from engine.problems.sat.solving import most_satisfiable

_HARDEST_RATIO = 4.26
_TABULATED_SIZE = 1 << 20  # variables times clauses, at four bytes each
_CLAUSES_SHOWN = 5


@kernel
def _clause_by_clause(genes: BitString, literals: Ints, starts: Ints) -> int:
    satisfied = 0
    for clause in range(len(starts) - 1):
        holds = False
        for place in range(starts[clause], starts[clause + 1]):
            holds |= bit(genes, literals[place] >> 1) == literals[place] & 1
        satisfied += holds
    return satisfied


@kernel
def _byte_by_byte(genes: BitString, table: IntMatrix) -> int:
    """The same count, 64 clauses and 8 variables at a time."""
    satisfied = 0
    for group in range(len(table)):
        holding = 0
        for byte in range(table.shape[1] >> 8):
            value = shift_right(genes.words[byte >> 3], 8 * (byte & 7)) & 255
            holding |= table[group, 256 * byte + value]
        satisfied += popcount(holding)
    return satisfied


def _byte_table(clauses: Clauses) -> IntMatrix:
    """For each 64 clauses, and each value of each byte of the genome: those that it satisfies."""
    groups, count, owners = -(-len(clauses) // 64), -(-clauses.variables // 8), clauses.owners
    by_literal = np.zeros((groups, 16 * count), np.int64)
    np.bitwise_or.at(by_literal, (owners >> 6, clauses.literals), 1 << (owners & 63))
    by_bit = by_literal.reshape(groups, count, 8, 2)
    table = np.zeros((groups, count, 256), np.int64)
    for place in range(8):
        table |= by_bit[:, :, place, np.arange(256) >> place & 1]
    return table.reshape(groups, -1)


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
        if clauses.variables * len(clauses) <= _TABULATED_SIZE:
            self.fitness, self.data = _byte_by_byte, (_byte_table(clauses),)

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        super().install(run, evaluation)
        # Satisfying every clause is optimal, even if nobody knew that it could be done.
        run.optimal_score = min(run.optimal_score, len(self.clauses))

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
        fitness=_clause_by_clause,
        data=(chosen.literals, chosen.starts),
        optimum=None if file else len(chosen),
        clauses=chosen,
    )


@file_kind("maxsat", recognises=lambda file, _columns: is_dimacs(file.text))
def _describe(problem: MaxSat) -> Facts:
    clauses = problem.clauses
    shown = sorted({*range(min(len(clauses), _CLAUSES_SHOWN)), len(clauses) - 1})
    return {
        "clauses": len(clauses),
        "optimum": problem.optimum,
        "first_and_last_clauses": [clauses.text(clause) for clause in shown],
    }
