"""A run with its past: any generation is the nearest checkpoint plus a replay."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from engine.core.errors import InputError, RunError
from engine.core.limits import MAX_COUNT
from engine.plugins.inputs import inputs_digest
from engine.plugins.placeholders import absence_in
from engine.simulation.branches import (
    Branch,
    Past,
    Stretch,
    check_same_run,
    copied,
    spare_bytes,
    stretches_of,
    thin_checkpoints,
)
from engine.simulation.breakpoints.breakpoint import Breakpoint
from engine.simulation.breakpoints.watcher import Watcher
from engine.simulation.history import MAX_HISTORY_ROWS
from engine.simulation.rechecking import Rechecked, rechecked, resumed
from engine.simulation.replaying import Replayer
from engine.simulation.setup import Setup
from engine.simulation.simulation import Recording, Simulation
from engine.simulation.snapshot import Snapshot
from engine.simulation.state import Checkpoint

CHECKPOINT_BUDGET = 128 << 20
_ENOUGH_CHECKPOINTS = 4096  # so that a small population settles far below the budget
MAX_PAUSES = 1000
_FIRST_SPACING = 0.01  # seconds of evolution between checkpoints, until the budget is spent
_BYTES_A_SECOND = 30e6  # of checkpoints, so that copying a large population stays a small cost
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
        past = self._saved = setup.past if setup.past and setup.past.last_state.has_begun else None
        self._unchecked: set[Stretch] = set()
        """Saved stretches whose fitness values may no longer hold."""
        self._inputs = past.inputs if past else ""
        self._watcher = Watcher(past.breakpoints if past else (), setup.problem.encoding)
        if past:
            self.branches = copied(past.branches)
            self._unchecked = set(stretches_of(self.branches))
            self.branch = self.branches[past.shown]
            self._open(self.branch.stretches[-1], past.last_state)
        else:
            self.simulation = Simulation(setup)
            self._stretch = _stretch_from(self.simulation, "")
            self.branch = Branch("Main", [self._stretch])
            self.branches = [self.branch]
        self._spent = spare_bytes(stretches_of(self.branches))
        if past and setup == self.setup:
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
        self._watcher = Watcher(breakpoints, self.setup.problem.encoding)
        self.revision += 1

    @property
    def can_trace(self) -> bool:
        return not self._replayer.obstacle(self._stretch, self.generation)

    def snapshot(self) -> Snapshot:
        return self.simulation.snapshot()

    def past(self) -> Past:
        """A copy of all that has happened, which is quick to make."""
        branches, shown = copied(self.branches), self.branches.index(self.branch)
        self._hold_end(branches[shown].stretch_at(self.generation))
        if self.simulation.core.interrupted and not self._inputs:
            self._note_cut_short()
        return Past(tuple(branches), shown, self.generation, self.breakpoints, self._inputs)

    def advance(self, limit: int = MAX_COUNT, heed_stop: bool = True) -> int:
        """As `Simulation.advance`, and no further than a breakpoint, which `hits` then holds.

        In the past it replays the branch, edits included.
        """
        self.refresh()
        start, stretch, self.hits, self.notice = self.generation, self._stretch, (), ""
        edits = [s.start for s in self.branch.stretches if s.start > start]
        if edits:
            limit, heed_stop = min(limit, edits[0] - start), False
        if not (heed_stop and self.simulation.stop_reason):
            self.require_code()
        if (following := stretch.around(start)[1]) and stretch.is_in_doubt(start):
            limit = min(limit, following.generation - start)
            if gap := self._replayer.obstacle(stretch, start):
                self.seek(min([following.generation, *edits]))
                self.notice = gap
                return self.generation - start
        with self._evolving():
            self.hits = self._watcher.advance(self.simulation, limit, heed_stop)
        if self.hits:
            stretch.pauses[self.generation] = " and ".join(map(str, self.hits))
            if len(stretch.pauses) > MAX_PAUSES:
                del stretch.pauses[next(iter(stretch.pauses))]
        return self.generation - start

    def trace(self) -> Recording:
        """Advance one generation and record it."""
        self.refresh()
        self.hits, self.notice = (), ""
        self.require_code()
        if gap := self._replayer.obstacle(self._stretch, self.generation):
            raise NotReplayable(gap)
        with self._evolving():
            return self.simulation.trace()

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
        self._hold_end(self._stretch)
        stretch, self.hits, self.notice = branch.stretch_at(generation), (), ""
        nearest, following = stretch.around(generation)
        if (
            following
            and generation > nearest.generation
            and (gap := self._replayer.obstacle(stretch, generation))
        ):
            shown = [nearest.generation, following.generation]
            shown += [s.start for s in branch.stretches if s.start > generation][:1]
            self.seek(min(shown, key=lambda stored: abs(stored - generation)), branch)
            self.notice = gap
            return
        self.branch, nearest = branch, self._replayer.nearest(stretch, generation)
        if stretch is not self._stretch:
            self._open(stretch, nearest)
        elif not nearest.generation < self.generation <= generation:
            self.simulation.restore(nearest)
        self._replayer.replay(self.simulation, stretch, generation)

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
        edits: they belong to the whole run.
        """
        old, new = self.setup, (setup or self.setup).afresh()
        check_same_run(old, new)
        now, changes = state or self.simulation.checkpoint(), differences(old, new)
        if old.components["problem"] is not new.components["problem"]:
            now = rechecked(new, now, is_edited=True).state
        else:
            now, has_changed = self._checked(now)
            changes = [EVALUATED_AGAIN] * has_changed + changes
        self._go_on(what or ", ".join(changes), new, now, is_edit=bool(changes or state))

    def refresh(self) -> None:
        """At the end of a saved run, evaluate it again if its fitness has changed since."""
        if self._stretch not in self._unchecked or self.generation < self.branch.end:
            return
        if not self.simulation.stop_reason:
            self.require_code()
        state, has_changed = self._checked(self.simulation.checkpoint())
        if has_changed:
            self._go_on(EVALUATED_AGAIN, self.setup, state, is_edit=True)
        else:
            self._stretch.checkpoints[-1] = state
            self.simulation.restore(state)

    def _checked(self, state: Checkpoint) -> Rechecked:
        if self._saved is None or self._stretch not in self._unchecked:
            return Rechecked(state)
        result = resumed(self._saved, self.setup, state)
        if not (result.has_changed or absence_in(self.setup.components.values())):
            self._unchecked.remove(self._stretch)
        return result

    def _go_on(self, what: str, new: Setup, now: Checkpoint, is_edit: bool) -> None:
        simulation = Simulation(new, now)
        self._hold_end(self._stretch)
        self.hits, self.notice = (), ""
        self.revision += 1
        for stretch in stretches_of(self.branches):
            stretch.setup = replace(
                stretch.setup, tables={**stretch.setup.tables, "stop": new["stop"]}
            )
        if not is_edit:
            self._open(self._stretch, now)
            return
        if self.generation < self.branch.end:
            self._fork(self.branch.stretches.index(self._stretch) + 1)
        self.simulation, self._inputs = simulation, ""
        self._stretch = _stretch_from(simulation, what)
        self.branch.stretches.append(self._stretch)

    def extinguish(self) -> None:
        """An extinction now, as an edit."""
        struck = Simulation(self.setup, self.simulation.checkpoint())
        struck.extinguish()
        self.edit("extinction", state=struck.checkpoint())

    def step_around_edit(self) -> None:
        """Go to just before the latest edit up to the cursor, on a branch that does without it."""
        kept, generation = self.branch.stretches.index(self._stretch), self._stretch.start
        if not kept:
            raise InputError("There is no edit at or before this generation.")
        self._hold_end(self._stretch)
        shared = self.branch.stretches[:kept]
        twin = next((other for other in self.branches if other.stretches == shared), None)
        self.seek(generation, twin or self._fork(kept))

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
        self.branch = Branch(name, self.branch.stretches[:shared])
        self.branches.append(self.branch)
        self.revision += 1
        return self.branch

    def _open(self, stretch: Stretch, state: Checkpoint) -> None:
        self.simulation = Simulation(stretch.setup, stretch.checkpoints[0])
        self.simulation.restore(state)
        self.simulation.log = stretch.history
        self._stretch = stretch

    @contextmanager
    def _evolving(self) -> Iterator[None]:
        start, has_failed = self.generation, True
        try:
            yield
            has_failed = False
        finally:
            if self.generation > max(start, self._stretch.end):
                self._inputs = ""
            self._arrive()
            if has_failed or self.simulation.core.interrupted:
                self._note_cut_short()
                self.revision += has_failed  # what the generation paid for is worth saving

    def _note_cut_short(self) -> None:
        is_checked = self._stretch not in self._unchecked
        if is_checked and self.generation == self.branch.end:
            self._inputs = inputs_digest(self.setup.problem)

    def _arrive(self) -> None:
        stretch = self._stretch
        if self.generation > stretch.end:
            stretch.end = self.generation
            self.revision += 1
            last = stretch.checkpoints[-1]
            spacing = max(self._spacing, last.nbytes / _BYTES_A_SECOND)
            if self.simulation.seconds >= last.seconds + spacing:
                self._hold_end(stretch)
            self._keep_to_budget()
        if (entered := self.branch.stretch_at(self.generation)) is not stretch:
            self._open(entered, entered.checkpoints[0])

    def _hold_end(self, stretch: Stretch) -> None:
        """A stretch that the cursor leaves ends with a checkpoint."""
        if stretch.checkpoints[-1].generation < self.generation == stretch.end:
            stretch.checkpoints.append(self.simulation.checkpoint())
            self._spent += stretch.checkpoints[-1].nbytes * (stretch is self._stretch)

    def _keep_to_budget(self) -> None:
        """Past the budget, every other checkpoint goes and they are taken half as often."""
        stretches = stretches_of(self.branches)
        enough = _ENOUGH_CHECKPOINTS * max(each.checkpoints[-1].nbytes for each in stretches)
        if self._spent > min(self._budget, enough):
            thin_checkpoints(stretches)
            self._spent, self._spacing = spare_bytes(stretches), max(2 * self._spacing, 0.04)
        histories = [stretch.history for stretch in stretches]
        if sum(map(len, histories)) > 1.5 * MAX_HISTORY_ROWS:
            max(histories, key=len).thin()


def differences(old: Setup, new: Setup) -> list[str]:
    """What changed, in words, apart from the stop rules."""
    found = []
    for table, values in new.tables.items():
        before = old.tables[table]
        if before.get("name") != values.get("name"):
            found.append(f"{table} {before['name']} → {values['name']}")
        elif old.components.get(table) is not new.components.get(table):
            found.append(_new_code(table, new))
        elif table != "stop":
            changed = [key for key in values if values[key] != before.get(key)]
            found += [f"{table}.{key} {before.get(key)} → {values[key]}" for key in changed]
    return found


def _new_code(role: str, setup: Setup) -> str:
    return f"new code of {role} {setup[role]['name']}"


def _stretch_from(simulation: Simulation, edit: str) -> Stretch:
    start = simulation.checkpoint()
    return Stretch(simulation.setup, [start], simulation.log, edit, start.generation)
