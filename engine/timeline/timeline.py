"""A run with its past: any generation is the nearest checkpoint plus a replay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from engine.plugins.inputs import inputs_digest
from engine.plugins.placeholders import absence_in
from engine.setups.setup import Setup
from engine.simulation.history import MAX_HISTORY_ROWS
from engine.simulation.rechecking import Rechecked, rechecked
from engine.simulation.simulation import Recording, Simulation
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Checkpoint
from engine.support.errors import InputError, RunError
from engine.support.limits import MAX_COUNT
from engine.support.wording import listing, noun_for
from engine.timeline.branches import (
    Branch,
    Segment,
    TimelineSnapshot,
    check_same_run,
    copied,
    past_of,
    segments_of,
    spare_bytes,
    thin_checkpoints,
)
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.breakpoints.watcher import Watcher
from engine.timeline.replaying import Replayer

CHECKPOINT_BUDGET = 128 << 20
_ENOUGH_CHECKPOINTS = 4096  # so that a small population settles far below the budget
MAX_PAUSES = 1000
_FIRST_SPACING = 0.01  # seconds of evolution between checkpoints, until the budget is spent
_BYTES_A_SECOND = 30e6  # Checkpoints are taken no faster, so that copying stays a small cost.
EVALUATED_AGAIN = "evaluated again"
"""The edit with which a saved run goes on when its fitness values have changed."""


class NotReplayable(RunError):
    """A saved run's steps come out differently now. What was stored can still be shown."""


class Timeline:
    """The branches of a run, and a cursor: the generation of one branch that is being shown.

    Given the setup of a saved run, it opens that run where it was left.
    """

    def __init__(self, setup: Setup, budget: int = CHECKPOINT_BUDGET) -> None:
        self.hits: tuple[Breakpoint, ...] = ()
        """The breakpoints that fired on arriving at the cursor."""
        self.notice = ""
        """Why the last move skipped generations, if it did."""
        self.revision = 0
        """Grows whenever there is something new to save."""
        self._budget, self._spacing = budget, _FIRST_SPACING
        self._replayer = Replayer(budget)
        past = past_of(setup)
        past = self._saved = past if past and past.last_state.has_begun else None
        self._unchecked: set[Segment] = set()
        """Saved segments whose fitness values may no longer hold."""
        self._inputs = past.inputs if past else ""
        self._watcher = Watcher(past.breakpoints if past else (), setup.problem)
        if past:
            self.branches = copied(past.branches)
            self._unchecked = set(segments_of(self.branches))
            self.branch = self.branches[past.shown]
            self._open(self.branch.segments[-1], past.last_state)
        else:
            self.simulation = Simulation(setup)
            self._segment = _segment_from(self.simulation, "")
            self.branch = Branch("Main", [self._segment])
            self.branches = [self.branch]
        self._spent = spare_bytes(segments_of(self.branches))
        if past and setup == self.setup and setup.choices.optional == self.setup.choices.optional:
            self.seek(past.generation)
        elif past:
            self.edit(setup=setup)

    @property
    def setup(self) -> Setup:
        return self.simulation.setup

    @property
    def generation(self) -> int:
        return self.simulation.generation

    @property
    def breakpoints(self) -> tuple[Breakpoint, ...]:
        return self._watcher.breakpoints

    @breakpoints.setter
    def breakpoints(self, breakpoints: Sequence[Breakpoint]) -> None:
        self._watcher = Watcher(breakpoints, self.setup.problem)
        self.revision += 1

    @property
    def can_trace(self) -> bool:
        return not self._replayer.obstacle(self._segment, self.generation)

    def snapshot(self) -> Snapshot:
        return self.simulation.snapshot()

    def past(self) -> TimelineSnapshot:
        """A copy of all that has happened, which is quick to make."""
        branches, shown = copied(self.branches), self.branches.index(self.branch)
        self._hold_end(branches[shown].segment_at(self.generation))
        if self.simulation.core.interrupted and not self._inputs:
            self._note_cut_short()
        return TimelineSnapshot(
            tuple(branches), shown, self.generation, self.breakpoints, self._inputs
        )

    def advance(self, limit: int = MAX_COUNT, heed_stop: bool = True) -> int:
        """Advance as a simulation does, but no further than a breakpoint, which `hits` then holds.

        In the past it replays the branch, edits included.
        """
        found = self._segment.checkpoints[-1].unfinished
        # A replay up to the end of the budget needs no new value, so it checks none either.
        if not (heed_stop and found and found.evaluations >= self.simulation.loop.max_evaluations):
            self.refresh()
        start, segment, self.hits, self.notice = self.generation, self._segment, (), ""
        edits = [s.start for s in self.branch.segments if s.start > start]
        if edits:
            limit, heed_stop = min(limit, edits[0] - start), False
        if not (heed_stop and self.simulation.stop_reason):
            self.require_code()
        if (following := segment.around(start)[1]) and segment.is_in_doubt(start):
            limit = min(limit, following.generation - start)
            if gap := self._replayer.obstacle(segment, start):
                self.seek(min([following.generation, *edits]))
                self.notice = gap
                return self.generation - start
        with self._evolving():
            self.hits = self._watcher.advance(self.simulation, limit, heed_stop)
        if self.hits:
            segment.pauses[self.generation] = " and ".join(map(str, self.hits))
            if len(segment.pauses) > MAX_PAUSES:
                del segment.pauses[next(iter(segment.pauses))]
        return self.generation - start

    def trace(self, island: int = 1) -> Recording:
        """Advance one generation and record it, as that island sees it."""
        self.refresh()
        self.hits, self.notice = (), ""
        self.require_code()
        if gap := self._replayer.obstacle(self._segment, self.generation):
            raise NotReplayable(gap)
        with self._evolving():
            return self.simulation.trace(island=island)

    def require_code(self) -> None:
        """Refuse if the run was opened without a plug-in that it needs."""
        if absence := absence_in(self.setup.components.values()):
            absence.refuse()

    def seek(self, generation: int, branch: Branch | None = None) -> None:
        """Move the cursor to a generation that has been run.

        If that one cannot be replayed, it goes to the nearest that was stored and sets `notice`.
        """
        branch = branch or self.branch
        if not 0 <= generation <= branch.end:
            raise InputError(f"The run has generations 0 to {branch.end:,}, not {generation:,}.")
        self._hold_end(self._segment)
        segment, self.hits, self.notice = branch.segment_at(generation), (), ""
        nearest, following = segment.around(generation)
        if (
            following
            and generation > nearest.generation
            and (gap := self._replayer.obstacle(segment, generation))
        ):
            shown = [nearest.generation, following.generation]
            shown += [s.start for s in branch.segments if s.start > generation][:1]
            self.seek(min(shown, key=lambda stored: abs(stored - generation)), branch)
            self.notice = gap
            return
        self.branch, nearest = branch, self._replayer.nearest(segment, generation)
        if segment is not self._segment:
            self._open(segment, nearest)
        elif not nearest.generation < self.generation <= generation:
            self.simulation.restore(nearest)
        self._replayer.replay(self.simulation, segment, generation)

    def reach(self, generation: int) -> None:
        """Go exactly there, running on past stop rules and breakpoints if need be."""
        self.seek(min(generation, self.branch.end))
        if self.notice:
            self.require_code()
            raise NotReplayable(self.notice)
        while self.generation < generation and self.advance(generation - self.generation, False):
            pass

    def edit(
        self, what: str = "", setup: Setup | None = None, state: Checkpoint | None = None
    ) -> None:
        """Go on from the cursor with another setup, of the same problem, or another state.

        An edit in the past starts a new branch, so that the old future stays. Stop rules are not
        edits: they belong to the whole run. Choices that were stated before it become optional.
        """
        old, new = self.setup, (setup or self.setup).afresh()
        check_same_run(old, new)
        now, changes = state or self.simulation.checkpoint(), differences(old, new)
        new.choices.check_past(old.choices, self.generation)
        if (changes or state) and old.choices == new.choices:
            new = new.with_choices(new.choices.made_optional())
        has_changed = False
        if old.components["problem"] is not new.components["problem"]:
            now = rechecked(new, now, is_edited=True).state
        else:
            now, has_changed = self._checked(now)
        label = ", ".join([EVALUATED_AGAIN] * has_changed + ([what] if what else changes))
        self._go_on(label, new, now, is_edit=bool(has_changed or changes or state))

    def refresh(self) -> None:
        """At the end of a saved run, evaluate it again if its fitness has changed since."""
        if self._segment not in self._unchecked or self.generation < self.branch.end:
            return
        if not self.simulation.stop_reason:
            self.require_code()
        elif absence_in(self.setup.components.values()):
            return
        state, has_changed = self._checked(self.simulation.checkpoint())
        if has_changed:
            self._go_on(EVALUATED_AGAIN, self.setup, state, is_edit=True)
        else:
            self._segment.checkpoints[-1] = state
            self.simulation.restore(state)

    def _checked(self, state: Checkpoint) -> Rechecked:
        if self._saved is None or self._segment not in self._unchecked:
            return Rechecked(state)
        result = self._saved.setup.resumed(self.setup, state)
        if not (result.has_changed or absence_in(self.setup.components.values())):
            self._unchecked.remove(self._segment)
        return result

    def _go_on(self, what: str, new: Setup, now: Checkpoint, is_edit: bool) -> None:
        simulation = Simulation(new, now)
        self._hold_end(self._segment)
        self.hits, self.notice = (), ""
        self.revision += 1
        for segment in segments_of(self.branches):
            segment.setup = replace(
                segment.setup, tables={**segment.setup.tables, "stop": new["stop"]}
            )
        if not is_edit:
            self._segment.setup = self._segment.setup.with_choices(new.choices)
            self._open(self._segment, now)
            return
        if self.generation < self.branch.end:
            self._fork(self.branch.segments.index(self._segment) + 1)
        self.simulation, self._inputs = simulation, ""
        self._segment = _segment_from(simulation, what)
        self.branch.segments.append(self._segment)

    def extinguish(self, island: int | None = None) -> None:
        """An extinction now, as an edit. It strikes every island, unless one is named."""
        struck = Simulation(self.setup, self.simulation.checkpoint().for_editing())
        struck.extinguish(island)
        self.edit(f"extinction{f' on island {island}' * bool(island)}", state=struck.checkpoint())
        self._segment.is_extinction, self._segment.struck_island = True, island

    def step_around_edit(self) -> None:
        """Go to just before the latest edit up to the cursor, on a branch that does without it."""
        kept, generation = self.branch.segments.index(self._segment), self._segment.start
        if not kept:
            raise InputError("There is no edit at or before this generation.")
        self._hold_end(self._segment)
        shared = self.branch.segments[:kept]
        twin = next((other for other in self.branches if other.segments == shared), None)
        self.seek(generation, twin or self._fork(kept))

    def undo_edit(self) -> None:
        """The same, except that an edit from which nothing has followed leaves no trace."""
        branch, segment = self.branch, self._segment
        others = [other for other in self.branches if other is not branch]
        is_shared = segment in segments_of(others) or segment is branch.segments[0]
        if is_shared or segment.end > segment.start:
            self.step_around_edit()
            return
        branch.segments.pop()
        before = branch.segments[-1]
        origin = next((each for each in others if each.segment_at(segment.start) is before), None)
        self.seek(segment.start, origin)
        self.branches = others if origin else self.branches
        self.revision += 1

    def rename(self, branch: Branch, name: str) -> None:
        name = " ".join(name.split())
        if not name or any(other.name == name for other in self.branches if other is not branch):
            raise InputError("A branch needs a name that no other branch has.")
        branch.name = name
        self.revision += 1

    def remove(self, branch: Branch) -> None:
        """Forget a branch, except for what it shares with others."""
        others = [other for other in self.branches if other is not branch]
        if not others:
            raise InputError("The only branch of a run cannot be removed.")
        if branch is self.branch:
            self.seek(min(self.generation, others[0].end), others[0])
        self.branches = others
        self.revision += 1

    def _fork(self, shared: int) -> Branch:
        taken = {branch.name for branch in self.branches}
        name = next(name for n in count(1) if (name := f"Branch {n}") not in taken)
        self.branch = Branch(name, self.branch.segments[:shared])
        self.branches.append(self.branch)
        self.revision += 1
        return self.branch

    def _open(self, segment: Segment, state: Checkpoint) -> None:
        self.simulation = Simulation(segment.setup, segment.checkpoints[0])
        self.simulation.restore(state)
        self.simulation.log = segment.history
        self._segment = segment

    @contextmanager
    def _evolving(self) -> Iterator[None]:
        start, has_failed = self.generation, True
        try:
            yield
            has_failed = False
        finally:
            if self.generation > max(start, self._segment.end):
                self._inputs = ""
            self._arrive()
            if has_failed or self.simulation.core.interrupted:
                self._note_cut_short()
                self.revision += has_failed  # what the generation paid for is worth saving

    def _note_cut_short(self) -> None:
        is_checked = self._segment not in self._unchecked
        if is_checked and self.generation == self.branch.end:
            earlier = self._saved.inputs if self._saved else ""
            self._inputs = inputs_digest(self.setup.problem, earlier)

    def _arrive(self) -> None:
        segment = self._segment
        if self.generation > segment.end:
            segment.end = self.generation
            self.revision += 1
            last = segment.checkpoints[-1]
            spacing = max(self._spacing, last.nbytes / _BYTES_A_SECOND)
            if self.simulation.seconds >= last.seconds + spacing:
                self._hold_end(segment)
            self._keep_to_budget()
        if self.simulation.unfinished and self.generation == segment.end:
            self._hold_unfinished(segment)
        if (entered := self.branch.segment_at(self.generation)) is not segment:
            self._open(entered, entered.checkpoints[0])

    def _hold_end(self, segment: Segment) -> None:
        """A segment that the cursor leaves ends with a checkpoint."""
        if segment.checkpoints[-1].generation < self.generation == segment.end:
            segment.checkpoints.append(self.simulation.checkpoint())
            self._spent += segment.checkpoints[-1].nbytes * (segment is self._segment)

    def _hold_unfinished(self, segment: Segment) -> None:
        """The last checkpoint also keeps what the evaluations after it have found."""
        if segment.checkpoints[-1].unfinished is not self.simulation.unfinished:
            self._hold_end(segment)
            segment.checkpoints[-1] = self.simulation.checkpoint()
            self.revision += 1

    def _keep_to_budget(self) -> None:
        """Past the budget, every other checkpoint goes and they are taken half as often."""
        segments = segments_of(self.branches)
        enough = _ENOUGH_CHECKPOINTS * max(each.checkpoints[-1].nbytes for each in segments)
        if self._spent > min(self._budget, enough):
            thin_checkpoints(segments)
            self._spent, self._spacing = spare_bytes(segments), max(2 * self._spacing, 0.04)
        histories = [segment.history for segment in segments]
        if sum(map(len, histories)) > 1.5 * MAX_HISTORY_ROWS:
            max(histories, key=len).thin()


def differences(old: Setup, new: Setup) -> list[str]:
    """What changed, in words, apart from the stop rules."""
    found = []
    if old.all_optima != new.all_optima:
        found.append(f"all_optima {old.all_optima} → {new.all_optima}")
    for table, values in new.tables.items():
        before = old.tables[table]
        if before.get("name") != values.get("name"):
            found.append(f"{table} {before['name']} → {values['name']}")
        elif old.components.get(table) is not new.components.get(table):
            found.append(f"new code of {table} {values['name']}")
        elif table != "stop":
            changed = [key for key in values if values[key] != before.get(key)]
            found += [f"{table}.{key} {before.get(key)} → {values[key]}" for key in changed]
    if generations := old.choices.differing(new.choices):
        found.append(
            f"choices for {noun_for(len(generations), 'generation')} {listing(generations)}"
        )
    return found


def _segment_from(simulation: Simulation, edit: str) -> Segment:
    start = simulation.checkpoint()
    return Segment(simulation.setup, [start], simulation.log, edit, start.generation)
