"""The most clauses that can be satisfied, where a little work can prove it."""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.native import compiled
from engine.compiler.structs import Ints, Struct
from engine.core.random import Rng
from engine.problems.sat.clauses import Clauses

MAX_ENUMERATION_STEPS = 1 << 29
MAX_ENUMERATED_VARIABLES = 20
_WALK_STEPS = 100_000_000  # The limit is a count and not a time, so that all machines agree.
_NOISE = 0.55


def most_satisfiable(clauses: Clauses) -> int | None:
    small = clauses.variables <= MAX_ENUMERATED_VARIABLES and len(clauses) <= 10_000
    if small and len(clauses) << clauses.variables <= MAX_ENUMERATION_STEPS:
        return len(clauses) - _fewest_failures(clauses)
    no_empty_clause = np.diff(clauses.starts).all()
    return len(clauses) if no_empty_clause and compiled(_walk)(Walk(clauses)) else None


def _fewest_failures(clauses: Clauses) -> int:
    """On a grid with an axis for each variable, a clause fails in one block."""
    failures = np.zeros((2,) * clauses.variables, np.int32)
    for part in np.split(clauses.literals, clauses.starts[1:-1]):
        literals = set(part.tolist())
        failing = {literal >> 1: 1 - (literal & 1) for literal in literals}
        if len(failing) == len(literals):  # Otherwise it has a variable and its negation.
            failures[tuple(failing.get(axis, slice(None)) for axis in range(failures.ndim))] += 1
    return int(failures.min())


class Walk(Struct):
    """The state of WalkSAT (Selman, Kautz and Cohen), which starts with every variable false."""

    rng: Rng
    literals: Ints
    starts: Ints
    holders: Ints  # This lists the clauses of each literal in turn.
    holder_starts: Ints
    true_literals: Ints  # This counts the true literals in each clause.
    failing: Ints  # The first `failures` entries are the clauses that fail.
    failures: int
    place: Ints  # This gives each clause's index in `failing`.

    def __init__(self, clauses: Clauses) -> None:
        super().__init__()
        literals, owners = clauses.literals, clauses.owners
        order = literals.argsort(kind="stable")
        self.rng, self.literals, self.starts = Rng(0), literals, clauses.starts
        self.holders = owners[order]
        self.holder_starts = literals[order].searchsorted(np.arange(2 * clauses.variables + 1))
        self.true_literals = np.bincount(owners[literals & 1 == 0], minlength=len(clauses))
        self.failing = self.true_literals.argsort(kind="stable")
        self.failures = int((self.true_literals == 0).sum())
        self.place = self.failing.argsort()

    @kernel
    def clauses_with(self, literal: int) -> Ints:
        return self.holders[self.holder_starts[literal] : self.holder_starts[literal + 1]]

    @kernel
    def make_true(self, literal: int) -> None:
        for clause in self.clauses_with(literal):
            self.true_literals[clause] += 1
            if self.true_literals[clause] == 1:
                self.failures -= 1
                last = self.failing[self.failures]
                self.failing[self.place[clause]] = last
                self.place[last] = self.place[clause]
        for clause in self.clauses_with(literal ^ 1):
            self.true_literals[clause] -= 1
            if self.true_literals[clause] == 0:
                self.failing[self.failures] = clause
                self.place[clause] = self.failures
                self.failures += 1


@kernel
def _walk(walk: Walk) -> int:
    """Returns 1 if it satisfies every clause. Each step mends one clause and breaks few others."""
    steps = 0
    while walk.failures > 0 and steps < _WALK_STEPS:
        clause = walk.failing[walk.rng.below(walk.failures)]
        literals = walk.literals[walk.starts[clause] : walk.starts[clause + 1]]
        chosen, least = literals[0], float(len(walk.failing) + 1)
        for literal in literals:
            broken = walk.rng.uniform()  # The fraction breaks ties.
            for other in walk.clauses_with(literal ^ 1):
                broken += walk.true_literals[other] == 1
            steps += 10 + len(walk.clauses_with(literal)) + len(walk.clauses_with(literal ^ 1))
            if broken < least:
                chosen, least = literal, broken
        if least >= 1 and walk.rng.chance(_NOISE):
            chosen = literals[walk.rng.below(len(literals))]
        walk.make_true(chosen)
    return int(walk.failures == 0)
