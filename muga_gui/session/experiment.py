"""The run that the window shows. It knows no Qt, and only the worker's thread touches it."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from engine.setups.setup import Setup
from engine.setups.variants import Variant, counterpart, differing_keys
from engine.simulation.front import statistics_of
from engine.simulation.snapshot import reference_point_of
from engine.simulation.state import Rows
from engine.simulation.statistics import COLUMNS
from engine.support.errors import InputError
from engine.timeline.branches import Branch, past_of, segments_of
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.compared_run import ComparedRun
from engine.timeline.loading import load
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline, differences
from muga_gui.session.changes import adapted, changes_problem, needs_restart, starting_from
from muga_gui.session.frame import BranchView, Frame, RunView, Statistics
from muga_gui.session.setup_text import difference

_QUICK_SECONDS = 5  # A run that took no longer is quick to repeat, so nobody is asked to save it.


class Experiment:
    def __init__(self) -> None:
        self._timeline: Timeline | None = None
        self.previous: Timeline | None = None
        """The last run that another one replaced, so that the user can have it back."""
        self.comparing = False
        self.variant: Variant | None = None
        """How the compared run differs. Without one, it has the other kind of population."""
        self.running = False
        self.pace: float | None = None
        """The generations a second until the run next pauses, in place of the user's speed."""
        self.heed_stop = True
        self.run_number = 0
        self._compared: ComparedRun | None = None
        self._cancellations: deque[None] = deque()
        """This has an entry for each `cancel_comparison` that still awaits its `end_comparison`."""
        self._loaded: tuple[str, Setup] | None = None
        self._files: WeakKeyDictionary[Timeline, tuple[Path, int]] = WeakKeyDictionary()
        """The file in which each run is saved, and the run's revision in that file."""

    @property
    def started(self) -> bool:
        return self._timeline is not None

    @property
    def timeline(self) -> Timeline:
        if self._timeline is None:
            raise InputError("There is no run yet. Choose a preset or open a setup.")
        return self._timeline

    @property
    def timelines(self) -> tuple[Timeline, ...]:
        """The run and the compared run, if there is one, in the order of `Frame.views`."""
        return (self.timeline, self._compared.timeline) if self._compared else (self.timeline,)

    def load(self, source: Any, overrides: Mapping[str, Any] | None = None) -> None:
        setup = load(source, overrides)
        self.adopt(Timeline(setup))
        self.drop_variant()
        named = isinstance(source, str | Path) and not overrides
        self._loaded = (str(source), setup) if named else None
        if past_of(setup) and isinstance(source, str | Path):
            self._files[self.timeline] = Path(source).absolute(), 0

    def start(self, setup: Setup) -> None:
        """Start a new run. It keeps the old run's breakpoints if the encoding is the same."""
        timeline, old = Timeline(setup), self._timeline
        if old and old.setup.problem.encoding == setup.problem.encoding:
            timeline.breakpoints = [b for b in old.breakpoints if not b.misfit(setup.problem)]
        self.adopt(timeline)

    def adopt(self, timeline: Timeline) -> None:
        if self._timeline and _has_begun(self._timeline):
            self.previous = self._timeline
        self._timeline, self._compared, self.running = timeline, None, False
        self.heed_stop = True
        self.run_number += 1

    def bring_back(self) -> None:
        if self.previous is None:
            raise InputError("No earlier run is left to bring back.")
        earlier, self.previous = self.previous, None
        self.adopt(earlier)

    def change(self, changes: Mapping[str, Any]) -> str:
        """Once a run has begun, a change of operator or parameter applies from the cursor on.

        Returns sentences on what else had to change.
        """
        timeline = self.timeline
        typed = _typed_rows(timeline.branch) if changes_problem(changes) else None
        before = starting_from(timeline.setup, typed)
        setup, forced = adapted(before, changes)
        is_other_algorithm = setup.algorithm != before.algorithm
        if setup == before and not is_other_algorithm:
            return ""
        if needs_restart(changes) or not _has_begun(timeline):
            self.start(setup)
        elif is_other_algorithm:
            # Passing the state makes this an edit, even if no stage differs.
            what = f"algorithm {before.algorithm} → {setup.algorithm}"
            timeline.edit(what, setup, timeline.simulation.checkpoint())
        else:
            timeline.edit(setup=setup)
        return forced

    def begin_comparison(self) -> None:
        """Compare with the other kind of population."""
        self.drop_variant()
        self.comparing = True

    def compare_with(self, other: Setup) -> None:
        """Compare with any setup. What it shares with this run's setup goes on following that."""
        variant = Variant.between(self.timeline.setup, other)
        # If this fails, the comparison that is under way stays.
        compared = ComparedRun(self.timeline, variant)
        self.comparing, self.variant, self._compared = True, variant, compared

    def change_compared(self, changes: Mapping[str, Any], afresh: bool) -> str:
        """Change the compared run, which starts again. Returns sentences as `change` does."""
        own = self.timeline.setup
        setup, forced = adapted(own if afresh else (self.variant or counterpart)(own), changes)
        self.compare_with(setup)
        return forced

    def swap_compared(self) -> None:
        """Make the compared run the one that is stepped through, edited and saved."""
        if self._compared:
            first, second = self.timeline, self._compared.timeline
            self.adopt(second)
            self.variant = self.variant and Variant.between(second.setup, first.setup)

    def drop_variant(self) -> None:
        """End a comparison that was made for another setup. SGA against MGA suits any."""
        if self.variant:
            self._stop_comparing()

    def _stop_comparing(self) -> None:
        self.comparing, self.variant, self._compared = False, None, None

    def cancel_comparison(self) -> None:
        """Stop the compared run catching up, from any thread. `end_comparison` must follow."""
        self._cancellations.append(None)
        self.interrupt_if_cancelled()

    def interrupt_if_cancelled(self) -> None:
        """Interrupt a cancelled comparison, from any thread.

        Call this repeatedly, because each edit that the compared run follows clears the
        interruption.
        """
        if (compared := self._compared) and self._cancellations:
            compared.timeline.simulation.core.interrupted = True

    def end_comparison(self) -> None:
        self._stop_comparing()
        self._cancellations.pop()

    def run(self, pace: float | None = None) -> None:
        """Start running. A run that has already met a stop rule goes on past it."""
        self.heed_stop = self.timeline.simulation.stop_reason is None
        self.running, self.pace = True, pace

    def pause(self) -> None:
        self.running = False

    def advance(self, limit: int) -> int:
        """Run one chunk of generations, and pause at a stop rule or a breakpoint."""
        timeline = self.timeline
        done = timeline.advance(limit, self.heed_stop)
        self._follow()
        stopped = self.heed_stop and timeline.generation == timeline.branch.end
        if timeline.hits or timeline.notice or (stopped and timeline.simulation.stop_reason):
            self.running = False
        return done

    def step(self, generations: int) -> None:
        """Move forwards or backwards, whatever the stop rules say."""
        goal = max(0, self.timeline.generation + generations)
        timeline, start = self.timeline, self.timeline.generation
        self.seek(goal)
        if timeline.notice and goal < start == timeline.generation:
            notice = timeline.notice
            self.seek(timeline.branch.segment_at(goal).around(goal)[0].generation)
            timeline.notice = notice
        while timeline.generation < goal and generations > 0:
            if not timeline.advance(goal - timeline.generation, heed_stop=False):
                break

    def seek(self, generation: int) -> None:
        self.running = False
        self.timeline.seek(max(0, min(generation, self.timeline.branch.end)))

    def show_branch(self, name: str, generation: int | None) -> None:
        self.running = False
        for branch in self.timeline.branches:
            if branch.name == name:
                self.timeline.seek(branch.end if generation is None else generation, branch)

    def add_breakpoint(self, added: Breakpoint) -> None:
        if added not in self.timeline.breakpoints:
            self.timeline.breakpoints = (*self.timeline.breakpoints, added)

    def save(self, path: Path) -> None:
        save(self.timeline.past(), path)
        self._files[self.timeline] = path.absolute(), self.timeline.revision

    def forget_file(self) -> None:
        """Count the run as never saved, since its file is only a safety copy."""
        self._files.pop(self.timeline, None)
        self._loaded = None

    def interrupt(self, wanted: bool) -> None:
        """Ask a slow generation to give up. Any thread may call this."""
        compared = self._compared
        for timeline in filter(None, (self._timeline, compared.timeline if compared else None)):
            timeline.simulation.core.interrupted = wanted

    def frame(self, rate: float) -> Frame:
        self._follow()
        timeline, branch, loaded = self.timeline, self.timeline.branch, self._loaded
        file, saved = self._files.get(timeline, (None, -1))
        run, compared = _view(timeline), _view(self._compared.timeline) if self._compared else None
        if compared and self.variant:
            run, compared = _told_apart(run, compared)
        return Frame(
            run=run,
            compared=compared,
            compares_kinds=bool(compared) and self.variant is None,
            other_branches={b.name: _history(b) for b in timeline.branches if b is not branch},
            edits=_edits_of(branch),
            choices=branch.segments[-1].setup.choices,
            first_setup=branch.segments[0].setup,
            typed_rows=_typed_rows(branch),
            compared_lacks_edits=bool(self._compared) and _rows_edited(branch, timeline.generation),
            end=branch.end,
            run_number=self.run_number,
            source=loaded[0] if loaded and loaded[1].tables == timeline.setup.tables else "",
            origin=loaded[0]
            if loaded and loaded[1]["problem"] == timeline.setup["problem"]
            else "",
            running=self.running,
            heeds_stop=self.heed_stop,
            rate=rate if self.running else 0.0,
            branch=branch.name,
            branches=tuple(map(_branch_view, timeline.branches)),
            breakpoints=timeline.breakpoints,
            hits=timeline.hits,
            pauses={
                generation: text
                for segment, end in branch.spans()
                for generation, text in segment.pauses.items()
                if generation <= end
            },
            notice=timeline.notice,
            revision=timeline.revision,
            file=file,
            unsaved=_has_begun(timeline) and timeline.revision != saved,
            is_worth_saving=file is not None or _took_work(timeline),
        )

    def _follow(self) -> None:
        if not self.comparing or self._cancellations:
            self._compared = None
            return
        try:
            self._compared = self._compared or ComparedRun(
                self.timeline, self.variant or counterpart
            )
            self._compared.follow()
            if self._cancellations:
                self._compared = None
        except BaseException as error:
            self._stop_comparing()
            if type(error) is InputError:
                raise InputError(f"The comparison has ended. In the second run, {error}") from None
            raise


def _has_begun(timeline: Timeline) -> bool:
    return any(branch.end or len(branch.segments) > 1 for branch in timeline.branches)


def _took_work(timeline: Timeline) -> bool:
    first, *edited = segments_of(timeline.branches)
    # One change of a setting is as quick to repeat as the run itself.
    is_one_setting = len(edited) == 1 and bool(differing_keys(first.setup, edited[0].setup))
    last = edited[0] if is_one_setting else first
    return (bool(edited) and not is_one_setting) or last.checkpoints[-1].seconds > _QUICK_SECONDS


def _edits_of(branch: Branch) -> tuple[tuple[int, str], ...]:
    return tuple((segment.start, segment.edit) for segment in branch.segments[1:])


def _rows_edited(branch: Branch, until: int) -> bool:
    return any(
        not segment.is_extinction
        and before.setup.algorithm == segment.setup.algorithm
        and not differences(before.setup, segment.setup)
        for before, segment in pairwise(branch.segments)
        if segment.start <= until
    )


def _typed_rows(branch: Branch) -> Rows | None:
    if not _rows_edited(branch, until=0):
        return None
    return branch.segment_at(0).checkpoints[0].population


def _history(branch: Branch) -> Statistics:
    """Return a branch's statistics, ending with all that its budget of evaluations has found.

    The generation in which the budget ends is undone, so it has no row of its own.
    """
    *earlier, table = branch.history()
    setup, last = branch.segments[-1].setup, branch.segments[-1].checkpoints[-1]
    found = last.unfinished
    if found is None or not table.size or table[0, -1] != last.generation:
        return (*earlier, table)
    final = table[:, -1:].copy()
    final[COLUMNS.index("evaluations")] = found.evaluations
    if len(found.champion):
        final[COLUMNS.index("best_ever")] = setup.problem.sign * found.best_score + 0.0
    if found.front:
        now = statistics_of(setup.problem, found.front.objectives, reference_point_of(setup, last))
        final[:, 0] = [now.get(*each) for each in zip(branch.columns(), final[:, 0], strict=True)]
    return tuple(part for part in (*earlier, table[:, :-1], final) if part.size)


def _branch_view(branch: Branch) -> BranchView:
    last = next(table for table in reversed(_history(branch)) if table.size)
    name = "hypervolume" if branch.segments[-1].setup.problem.objectives else "best_ever"
    best = float(last[branch.columns().index(name), -1])
    return BranchView(branch.name, branch.end, _edits_of(branch), best)


def _view(timeline: Timeline) -> RunView:
    snapshot = timeline.snapshot()
    if snapshot.setup.all_optima:
        snapshot.optima  # noqa: B018 (the notes need it, and it may compile, so the worker makes it)
    return RunView(snapshot, _history(timeline.branch), timeline.branch.columns())


def _told_apart(left: RunView, right: RunView) -> tuple[RunView, RunView]:
    one, other = left.snapshot.setup, right.snapshot.setup
    names = difference(one, other), difference(other, one)
    if names[0] == names[1]:
        names = "left", "right"
    return (
        replace(left, difference=names[0]),
        replace(right, difference=names[1], needs_own_colour=left.kind == right.kind),
    )
