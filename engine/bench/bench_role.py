"""What the bench needs to know about a role. `roles.py` has the record of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from engine.bench.measurements import Measurements
from engine.bench.rounds import Outcome
from engine.bench.sample import Sample
from engine.compiler.kernels import Function
from engine.core.encoding import Flags
from engine.core.run import Run

Rules = dict[str, Flags]
"""For each way to break a contract, its message and which rows of an outcome are free of it."""


class Tally(Protocol):
    def add(self, outcome: Outcome) -> None: ...

    def measurements(self) -> Measurements: ...


@dataclass(frozen=True, kw_only=True)
class BenchRole:
    round: Function
    """The kernel `(run, rounds)` that applies the stage once and logs what comes out."""
    tally: Callable[..., Tally]
    """It is called with a harness and an evaluator."""
    rules: Callable[[Outcome, Sample], Rules]
    rows: Callable[[Run], tuple[int, int]] = lambda run: (run.offspring_size, run.offspring_size)
    """The fewest and the most rows that a round may give."""
    copies: tuple[int, ...] = (1, 3, 1, 2, 1, 1, 2, 1)
    """The copies of each parent in a random sample."""
    parents: int = 0
    """The parents that a trial varies. A role that makes no new genotypes has none."""
    pool_multiple: int = 0
    """The mating pool's size is a multiple of this. It is 0 if the role uses no pool."""
    reads_trace: bool = False
    """Whether its round learns each child's parents from the trace."""
    follows_fitness: bool = False
    """Whether it varies genes according to the whole population and its fitness."""
    has_probability: bool = False
    """Whether its operators have a `probability` that says how often they act."""
    takes_children: bool = False
    """Whether it is given children as well as parents, and may use up both."""
    changes_copies: bool = False
    """Whether it changes the copies of the population's rows, and so needs a multiset."""
    chosen: str = ""
    """What the rows that it chooses are called, if it chooses among rows."""
    result: Callable[[Outcome, Sample], tuple[str, Iterable[str | float]]] | None = None
    """A label and values that show one round in an example. Without it, the children are shown."""
    acts: Callable[[Outcome, Sample], Flags] | None = None
    """Which rows of an outcome show that the operator did something."""
    idle_message: str = ""
    """What the check says of an operator that never acts."""
    may_be_idle: bool = False
    """Whether that is only a warning, because a correct operator may wait for longer."""

    @property
    def varies(self) -> bool:
        return self.parents > 0
