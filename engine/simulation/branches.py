"""What is kept of a run's past."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.core.errors import InputError
from engine.core.structs import FloatMatrix
from engine.plugins.inputs import inputs_digest
from engine.simulation.history import History
from engine.simulation.setup import Setup
from engine.simulation.state import Checkpoint

if TYPE_CHECKING:
    from engine.simulation.breakpoints.breakpoint import Breakpoint

_UNSTARTED = "unstarted_past"


@dataclass(eq=False)
class Stretch:
    """Generations that follow from one state under one setup, with no edit in between."""

    setup: Setup
    checkpoints: list[Checkpoint]
    """In order. The first is the state that it starts from."""
    history: History
    edit: str = ""
    """What the user did to begin it."""
    end: int = 0
    """The last generation reached."""
    pauses: dict[int, str] = field(default_factory=dict)
    """The breakpoints that fired, by generation."""
    stored_until: int = 0
    """Generations up to this one came from a file, so their replays have to be checked."""
    verdicts: dict[tuple[int, int], bool] = field(default_factory=dict)
    """Whether the replay from one checkpoint's generation to another's was found to be exact."""

    @property
    def start(self) -> int:
        return self.checkpoints[0].generation

    def is_in_doubt(self, generation: int) -> bool:
        """Whether the next step may come out otherwise than it did. A plug-in may not repeat."""
        return generation < self.stored_until or bool(self.setup.plugins)

    def around(self, generation: int) -> tuple[Checkpoint, Checkpoint | None]:
        """The last checkpoint up to a generation, and the next one if there is any."""
        held = self.checkpoints
        after = bisect_right(held, generation, key=lambda state: state.generation)
        return held[after - 1], held[after] if after < len(held) else None

    def copy(self) -> "Stretch":
        return replace(
            self,
            checkpoints=list(self.checkpoints),
            history=History.of(self.history.table, self.history.kept_every),
            pauses=dict(self.pauses),
            verdicts=dict(self.verdicts),
        )


@dataclass(eq=False)
class Branch:
    """One future. It shares its earlier stretches with the branch that it left."""

    name: str
    stretches: list[Stretch] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.stretches[-1].end

    def stretch_at(self, generation: int) -> Stretch:
        """At the generation of an edit, this is the stretch after the edit."""
        return self.stretches[bisect_right(self.stretches, generation, key=lambda s: s.start) - 1]

    def spans(self) -> list[tuple[Stretch, int]]:
        """Each stretch, with the generation at which this branch leaves it."""
        ends = [stretch.start for stretch in self.stretches[1:]] + [self.end]
        return list(zip(self.stretches, ends, strict=True))

    def history(self) -> tuple[FloatMatrix, ...]:
        """Its statistics, as one read-only `History.table` for each stretch."""
        return tuple(stretch.history.before(end + 1) for stretch, end in self.spans())

    def joined_history(self) -> FloatMatrix:
        """Its statistics before its last generation, with one row to a generation."""
        return np.hstack([stretch.history.before(end) for stretch, end in self.spans()])


@dataclass(frozen=True, eq=False)
class Past:
    """A timeline at one moment. Nothing changes it, so another thread may save or study it."""

    branches: tuple[Branch, ...]
    shown: int
    """The branch of the cursor."""
    generation: int
    breakpoints: tuple["Breakpoint", ...] = ()
    inputs: str = ""
    """If the run was cut short by a failure or a pause, the `inputs_digest` of its problem then."""

    @property
    def branch(self) -> Branch:
        return self.branches[self.shown]

    @property
    def last_state(self) -> Checkpoint:
        return self.branch.stretches[-1].checkpoints[-1]

    @property
    def setup(self) -> Setup:
        """The setup that continues it."""
        return replace(self.branch.stretches[-1].setup, past=self)

    def continued_with(self, setup: Setup) -> Setup:
        check_same_run(self.setup, setup)
        return replace(setup, past=self)


def attach_unstarted(error: BaseException, setup: Setup, origin: Checkpoint) -> Past:
    """Let an error in the first population carry the values that `origin.known` has paid for."""
    nobody = origin.archive
    stretch = Stretch(setup, [replace(origin, population=nobody)], History())
    past = Past((Branch("Main", [stretch]),), 0, 0, inputs=inputs_digest(setup.problem))
    vars(error)[_UNSTARTED] = past
    return past


def unstarted_past(error: BaseException) -> Past | None:
    """The run to save if `error` ended its first population. Going on repeats no evaluation."""
    return vars(error).get(_UNSTARTED)


def check_same_run(old: Setup, new: Setup) -> None:
    """Fitness values and random numbers so far would mean nothing under another problem or seed."""
    recoded = old.problem.encoding != new.problem.encoding
    for key in ("problem", "seed"):
        if recoded or old[key] != new[key]:
            raise InputError(
                f"{key}: a run that has begun keeps its {key}. To change it, start the run afresh.",
                key,
            )


def stretches_of(branches: Iterable[Branch]) -> list[Stretch]:
    """Each one once, in order."""
    return list(dict.fromkeys(stretch for branch in branches for stretch in branch.stretches))


def copied(branches: Iterable[Branch]) -> list[Branch]:
    """Checkpoints and rows of statistics never change, so the copy shares them."""
    twins = {stretch: stretch.copy() for stretch in stretches_of(branches)}
    return [Branch(each.name, [twins[old] for old in each.stretches]) for each in branches]


def spare_bytes(stretches: Iterable[Stretch]) -> int:
    """The memory of the checkpoints that only make seeking quicker."""
    return sum(state.nbytes for stretch in stretches for state in stretch.checkpoints[1:-1])


def thin_checkpoints(stretches: Iterable[Stretch]) -> None:
    for stretch in stretches:
        del stretch.checkpoints[1:-1:2]
