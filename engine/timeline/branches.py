"""What is kept of a run's past."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.plugins.inputs import inputs_digest
from engine.setups.setup import Setup
from engine.simulation.beginning import ResumingSetup, unstarted_by
from engine.simulation.history import History, shared_columns
from engine.simulation.rechecking import Rechecked, resumed
from engine.simulation.state import Checkpoint
from engine.support.errors import InputError

if TYPE_CHECKING:
    from engine.timeline.breakpoints.breakpoint import Breakpoint


@dataclass(eq=False)
class Segment:
    """Generations that follow from one state under one setup, with no edit in between."""

    setup: Setup
    checkpoints: list[Checkpoint]
    """Its checkpoints in order. The first is the state that it starts from."""
    history: History
    edit: str = ""
    """What the user did to begin it."""
    end: int = 0
    """The last generation reached."""
    pauses: dict[int, str] = field(default_factory=dict)
    """The breakpoints that fired, by generation."""
    stored_until: int = 0
    """Generations up to this one came from a file, so their replays have to be checked."""
    has_old_arithmetic: bool = False
    """Whether MuGA 0.1 computed the stored generations, with the system's maths library."""
    is_extinction: bool = False
    """Whether its edit was an extinction made by hand."""
    struck_island: int | None = None
    """The island that this extinction struck, if it did not strike them all."""
    verdicts: dict[tuple[int, int], bool] = field(default_factory=dict)
    """Whether the replay from one checkpoint's generation to another's was found to be exact."""

    @property
    def start(self) -> int:
        return self.checkpoints[0].generation

    def is_in_doubt(self, generation: int) -> bool:
        """Whether a replay of the next step may differ, as it may from a file or with plug-ins."""
        return generation < self.stored_until or bool(self.setup.plugins)

    def around(self, generation: int) -> tuple[Checkpoint, Checkpoint | None]:
        """The last checkpoint up to a generation, and the next one if there is any."""
        held = self.checkpoints
        after = bisect_right(held, generation, key=lambda state: state.generation)
        return held[after - 1], held[after] if after < len(held) else None

    def copy(self) -> "Segment":
        return replace(
            self,
            checkpoints=list(self.checkpoints),
            history=History.of(self.history.table, self.history.kept_every, self.history.columns),
            pauses=dict(self.pauses),
            verdicts=dict(self.verdicts),
        )


@dataclass(eq=False)
class Branch:
    """One future. It shares its earlier segments with the branch that it left."""

    name: str
    segments: list[Segment] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.segments[-1].end

    def segment_at(self, generation: int) -> Segment:
        """At the generation of an edit, this is the segment after the edit."""
        return self.segments[bisect_right(self.segments, generation, key=lambda s: s.start) - 1]

    def spans(self) -> list[tuple[Segment, int]]:
        """Each segment, with the generation at which this branch leaves it."""
        ends = [segment.start for segment in self.segments[1:]] + [self.end]
        return list(zip(self.segments, ends, strict=True))

    def columns(self) -> tuple[str, ...]:
        """The names of the lines in its tables of statistics, which every segment is given."""
        return shared_columns(segment.history for segment in self.segments)

    def history(self) -> tuple[FloatMatrix, ...]:
        """Its statistics, as one read-only `History.table` for each segment."""
        self.columns()
        return tuple(segment.history.before(end + 1) for segment, end in self.spans())

    def joined_history(self) -> FloatMatrix:
        """Its statistics before its last generation, with one row to a generation."""
        self.columns()
        return np.hstack([segment.history.before(end) for segment, end in self.spans()])


@dataclass(frozen=True, eq=False)
class TimelineSnapshot:
    """A timeline at one moment. Nothing changes it, so another thread may save or study it."""

    branches: tuple[Branch, ...]
    shown: int
    """The branch of the cursor."""
    generation: int
    breakpoints: tuple["Breakpoint", ...] = ()
    inputs: str = ""
    """The `inputs_digest` of its problem at the time, if a failure or a pause cut the run short."""

    @property
    def branch(self) -> Branch:
        return self.branches[self.shown]

    @property
    def last_state(self) -> Checkpoint:
        return self.branch.segments[-1].checkpoints[-1]

    @property
    def setup(self) -> "SavedSetup":
        """The setup that continues it."""
        return self.continued_with(self.branch.segments[-1].setup)

    def continued_with(self, setup: Setup) -> "SavedSetup":
        check_same_run(self.branch.segments[-1].setup, setup)
        return SavedSetup(**vars(setup.afresh()), past=self)


@dataclass(frozen=True, eq=False, repr=False)
class SavedSetup(ResumingSetup):
    """The setup of a saved run. Whatever is given it continues that run."""

    past: TimelineSnapshot = field(kw_only=True, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.past.continued_with, (self.afresh(),)

    def changed(self, changes: Mapping[str, Any]) -> "SavedSetup":
        return self.past.continued_with(super().changed(changes))

    def afresh(self) -> Setup:
        return Setup(**{name: value for name, value in vars(self).items() if name != "past"})

    def resumed(self, setup: Setup, state: Checkpoint) -> Rechecked:
        """A state of the saved run, made fit to go on under `setup`."""
        return resumed(setup, state, self.past.inputs, "problem" in self.past.setup.notices)

    def start(self) -> tuple[Checkpoint, History]:
        state = self.resumed(self.afresh(), self.past.last_state).state
        branch = self.past.branch
        return state, History.of(branch.joined_history(), 1, branch.columns())


def past_of(setup: Setup) -> TimelineSnapshot | None:
    """The saved run that a setup continues, if it is that of one."""
    return setup.past if isinstance(setup, SavedSetup) else None


def unstarted_past(error: BaseException) -> TimelineSnapshot | None:
    """The run to save if `error` ended its first population. Going on repeats no evaluation."""
    if not (unstarted := unstarted_by(error)):
        return None
    setup, origin = unstarted
    segment = Segment(setup, [replace(origin, population=origin.archive)], History())
    return TimelineSnapshot((Branch("Main", [segment]),), 0, 0, inputs=inputs_digest(setup.problem))


def check_same_run(old: Setup, new: Setup) -> None:
    """Fitness values and random numbers so far would mean nothing under another problem or seed."""
    recoded = old.problem.encoding != new.problem.encoding
    for key in ("problem", "seed"):
        if recoded or old[key] != new[key]:
            raise InputError(
                f"{key}: a run that has begun keeps its {key}. To change it, start the run afresh.",
                key,
            )


def segments_of(branches: Iterable[Branch]) -> list[Segment]:
    """Each one once, in order."""
    return list(dict.fromkeys(segment for branch in branches for segment in branch.segments))


def copied(branches: Iterable[Branch]) -> list[Branch]:
    """Checkpoints and rows of statistics never change, so the copy shares them."""
    twins = {segment: segment.copy() for segment in segments_of(branches)}
    return [Branch(each.name, [twins[old] for old in each.segments]) for each in branches]


def spare_bytes(segments: Iterable[Segment]) -> int:
    """The memory of the checkpoints that only make seeking quicker."""
    return sum(state.nbytes for segment in segments for state in segment.checkpoints[1:-1])


def thin_checkpoints(segments: Iterable[Segment]) -> None:
    for segment in segments:
        del segment.checkpoints[1:-1:2]
