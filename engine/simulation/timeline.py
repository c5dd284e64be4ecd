"""A run with its past: any generation is the nearest checkpoint plus a replay."""

from bisect import bisect_right
from dataclasses import dataclass, field

from engine.core.errors import InputError
from engine.core.limits import MAX_COUNT
from engine.core.structs import FloatMatrix
from engine.simulation.history import History
from engine.simulation.setup import Setup
from engine.simulation.simulation import Recording, Simulation
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Checkpoint

CHECKPOINT_BUDGET = 128 << 20
_FIRST_SPACING = 0.01  # seconds of evolution between checkpoints, until the budget is spent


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

    @property
    def start(self) -> int:
        return self.checkpoints[0].generation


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

    def history(self) -> tuple[FloatMatrix, ...]:
        """Its statistics, as one read-only `History.table` for each stretch."""
        ends = [stretch.start for stretch in self.stretches[1:]] + [self.end]
        tables = [stretch.history.table for stretch in self.stretches]
        return tuple(
            table[:, : table[0].searchsorted(end, "right")]
            for table, end in zip(tables, ends, strict=True)
        )


class Timeline:
    """The branches of a run, and a cursor: the generation of one branch that is being shown."""

    def __init__(self, setup: Setup, budget: int = CHECKPOINT_BUDGET) -> None:
        self.simulation = Simulation(setup)
        self._stretch = _stretch_from(self.simulation, "")
        self.branch = Branch("Main", [self._stretch])
        self.branches = [self.branch]
        self._budget, self._spent, self._spacing = budget, 0, _FIRST_SPACING

    @property
    def setup(self) -> Setup:
        return self.simulation.setup

    @property
    def generation(self) -> int:
        return self.simulation.generation

    def snapshot(self) -> Snapshot:
        return self.simulation.snapshot()

    def advance(self, limit: int = MAX_COUNT, heed_stop: bool = True) -> int:
        """As `Simulation.advance`. In the past it replays the branch, edits included."""
        edits = [s.start for s in self.branch.stretches if s.start > self.generation]
        if edits:
            limit, heed_stop = min(limit, edits[0] - self.generation), False
        try:
            return self.simulation.advance(limit, heed_stop)
        finally:
            self._arrive()

    def trace(self) -> Recording:
        """Advance one generation and record it."""
        try:
            return self.simulation.trace()
        finally:
            self._arrive()

    def seek(self, generation: int, branch: Branch | None = None) -> None:
        """Move the cursor to a generation that has been run."""
        branch = branch or self.branch
        if not 0 <= generation <= branch.end:
            raise InputError(f"The run has generations 0 to {branch.end:,}, not {generation:,}.")
        stretch = branch.stretch_at(generation)
        self._enter(stretch)
        self.branch = branch
        held = stretch.checkpoints
        nearest = held[bisect_right(held, generation, key=lambda state: state.generation) - 1]
        if not nearest.generation <= self.generation <= generation:
            self.simulation.restore(nearest)
        self.simulation.step(generation - self.generation, heed_stop=False)

    def edit(self, what: str, setup: Setup | None = None, state: Checkpoint | None = None) -> None:
        """Go on from the cursor with another setup, of the same problem, or another state.

        An edit in the past starts a new branch, so that the old future stays.
        """
        simulation = Simulation(setup or self.setup, state or self.simulation.checkpoint())
        if self.generation < self.branch.end:
            shared = self.branch.stretches[: self.branch.stretches.index(self._stretch) + 1]
            self.branch = Branch(f"Branch {len(self.branches)}", shared)
            self.branches.append(self.branch)
        self.simulation, self._stretch = simulation, _stretch_from(simulation, what)
        self.branch.stretches.append(self._stretch)
        self._spend(self._stretch.checkpoints[0])

    def extinguish(self) -> None:
        """An extinction now, as an edit."""
        struck = Simulation(self.setup, self.simulation.checkpoint())
        struck.extinguish()
        self.edit("extinction", state=struck.checkpoint())

    def _enter(self, stretch: Stretch) -> None:
        if stretch is not self._stretch:
            self.simulation = Simulation(stretch.setup, stretch.checkpoints[0])
            self.simulation.log = stretch.history
            self._stretch = stretch

    def _arrive(self) -> None:
        stretch = self._stretch
        if self.generation > stretch.end:
            stretch.end = self.generation
            if self.simulation.seconds >= stretch.checkpoints[-1].seconds + self._spacing:
                stretch.checkpoints.append(self.simulation.checkpoint())
                self._spend(stretch.checkpoints[-1])
        self._enter(self.branch.stretch_at(self.generation))

    def _spend(self, checkpoint: Checkpoint) -> None:
        """Past the budget, every other checkpoint goes and they are taken half as often."""
        self._spent += checkpoint.nbytes
        if self._spent > self._budget:
            stretches = {stretch for branch in self.branches for stretch in branch.stretches}
            for stretch in stretches:
                del stretch.checkpoints[1::2]
            self._spent = sum(state.nbytes for s in stretches for state in s.checkpoints[1:])
            self._spacing = max(2 * self._spacing, 0.04)


def _stretch_from(simulation: Simulation, edit: str) -> Stretch:
    start = simulation.checkpoint()
    return Stretch(simulation.setup, [start], simulation.log, edit, start.generation)
