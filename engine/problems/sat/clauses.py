"""A formula in conjunctive normal form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Ints
from engine.problems.instances import distinct_draws, generator

MAX_CLAUSES = 5_000_000


@dataclass(frozen=True, eq=False)
class Clauses:
    variables: int
    literals: Ints
    """The literals of all clauses. Each is twice its variable's index plus the satisfying value."""
    starts: Ints
    """Where each clause begins among the literals, and then where the last one ends."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def owners(self) -> Ints:
        """The clause of each literal."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def satisfied(self, values: Ints) -> NDArray[np.bool_]:
        """Whether each clause holds when the variables have these values, 0 or 1."""
        true_so_far = np.append(0, np.cumsum(values[self.literals >> 1] == self.literals & 1))
        return np.diff(true_so_far[self.starts]) > 0

    def text(self, clause: int) -> str:
        """The clause as DIMACS writes it."""
        literals = self.literals[self.starts[clause] : self.starts[clause + 1]].tolist()
        return " ".join(f"{'' if each & 1 else '-'}{each // 2 + 1}" for each in literals)


def planted(variables: int, count: int, instance: int) -> Clauses:
    """Random 3-SAT that a hidden assignment satisfies.

    Its complement does too, so that the signs of a variable's literals do not give it away.
    """
    rng = generator(instance)
    hidden = rng.randint(0, 2, variables, np.int64)
    chosen = distinct_draws(rng, count, 3, variables)
    # One or two of a clause's literals agree with the hidden assignment, never none or all.
    agreeing = rng.randint(1, 7, (count, 1), np.int64) >> np.arange(3) & 1
    literals = 2 * chosen + (hidden[chosen] == agreeing)
    return Clauses(variables, literals.ravel(), 3 * np.arange(count + 1))
