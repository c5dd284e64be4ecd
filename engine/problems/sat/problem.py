"""MAX-SAT as a problem that a setup can name."""

from dataclasses import dataclass
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, SmallInts
from engine.compiler.words import add_where_set
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits
from engine.problems.bounded import Bounded
from engine.problems.files.contents import opened
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import InstanceSeed, is_generated
from engine.problems.sat.clauses import Clauses, planted
from engine.problems.sat.dimacs import is_dimacs, read_dimacs
from engine.problems.sat.solving import most_satisfiable
from engine.problems.side_by_side import SideBySide
from engine.support.files import DataFile

_HARDEST_RATIO = 4.26
_GROUP = 15  # The count of this many clauses fits in four binary digits.


@kernel
def _count_satisfied(
    columns: Ints, values: Floats, counts: SmallInts, literals: Ints, starts: Ints
) -> None:
    counts[:] = 0
    clauses = len(starts) - 1
    for first in range(0, clauses, _GROUP):
        ones = twos = fours = eights = 0
        for clause in range(first, min(first + _GROUP, clauses)):
            holds = _holds(columns, literals, starts[clause], starts[clause + 1])
            eights |= holds & ones & twos & fours
            fours ^= holds & ones & twos
            twos ^= holds & ones
            ones ^= holds
        add_where_set(counts, ones, 1)
        add_where_set(counts, twos, 2)
        add_where_set(counts, fours, 4)
        add_where_set(counts, eights, 8)
    for lane in range(len(values)):
        values[lane] = counts[lane]


@kernel
def _holds(columns: Ints, literals: Ints, start: int, end: int) -> int:
    if end - start == 3:  # The usual length is quicker without a loop.
        first, second, third = literals[start], literals[start + 1], literals[start + 2]
        return _is_true(columns, first) | _is_true(columns, second) | _is_true(columns, third)
    holds = 0
    for place in range(start, end):
        holds |= _is_true(columns, literals[place])
    return holds


@kernel
def _is_true(columns: Ints, literal: int) -> int:
    return int(columns[literal >> 1] ^ (literal & 1) - 1)


@dataclass(eq=False, kw_only=True)
class MaxSat(SideBySide, Bounded):
    """Gene i is the value of variable i + 1."""

    clauses: Clauses

    def work_out(self) -> None:
        clauses = self.clauses
        if self.optimum is None:
            self.optimum = most_satisfiable(clauses)
        if self.optimum != len(clauses):
            self.references = {"All clauses": len(clauses)}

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
    """Make each variable true or false so that as many conditions as possible hold.

    This is MAX-SAT. Each condition is a clause, such as x₁ or not x₂ or x₃.
    """
    if file:
        chosen = read_dimacs(opened(file).text, file.name)
    else:
        chosen = planted(variables, clauses or round(_HARDEST_RATIO * variables), instance)
    return MaxSat(
        encoding=Bits(chosen.variables),
        fitness=_count_satisfied,
        data=(chosen.literals, chosen.starts),
        optimum=None if file else len(chosen),
        bound=len(chosen),
        clauses=chosen,
        row_meaning="Each row gives every variable a value: a 1 means true, and a 0 false.",
    )


@file_kind(Kind("maxsat", "MAX-SAT clauses (DIMACS CNF)", is_dimacs))
def _describe(problem: MaxSat) -> Facts:
    clauses = problem.clauses
    return {
        "clauses": len(clauses),
        "optimum": problem.optimum,
        "first_and_last_clauses": [clauses.text(clause) for clause in first_and_last(len(clauses))],
    }
