"""Moves over the events of the session's run, from one generation into the next."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from engine.playback import Playback
from engine.playback.steps.work import Step
from engine.playback.tracing import MAX_INTERACTIVE_ROWS, check_traceable, next_generation
from engine.plugins.fitness import PythonProblem
from engine.simulation.state import Checkpoint
from engine.support.errors import InputError, RunError
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session

LAST = -1
_RUNNING = "The run is evolving. Pause it, or take a step, to follow a generation event by event."
_ENDED = (
    "The run ends here. Back replays its past. Next makes another generation, which calls the "
    "fitness function."
)

Move = Callable[[Playback], object]
Locator = Callable[[Playback], int]
"""It gives the index of an event, or `LAST`."""


class Stepper(QObject):
    """Holds the events that follow the run's cursor. The run moves when a step leaves them."""

    changed = Signal()
    playing_changed = Signal(bool)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.playback: Playback | None = None
        self.obstacle = ""
        """The reason why there is no playback."""
        self.inside = False
        """Whether it follows the inner steps of the events."""
        self.steps: list[Step] = []
        """The present event's steps, while it is inside."""
        self.step_number = 0
        self.island = 1
        """The island that it follows, if the run has that many."""
        self._session = session
        self._followed: Frame | None = None
        self._waiting = 0
        """The number of recordings that the worker has yet to deliver."""
        self._moves: deque[Move] = deque(maxlen=8)  # These wait for the worker's recording.
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def follow(self, frame: Frame) -> None:
        """Keep up with whatever else moves or edits the run."""
        if self._waiting or _same_state(frame, self._followed):
            return
        if frame.running:
            self._followed = None
            self._hold(None, _RUNNING)
        elif _would_pay(frame):
            self._followed = frame
            self._hold(None, _ENDED)
        else:
            self._record(lambda _: None)

    def open(self, generation: int, index: int, island: int | None = None) -> None:
        """Show one of the events that make a generation."""
        self.island = island or self.island
        self._record(lambda run: run.seek(generation - 1), lambda _: index)

    def follow_island(self, island: int) -> None:
        """Show the same stage of the same generation on another island."""
        self.island, stage = island, self.playback and self.playback.event.phase.stage

        def locate(playback: Playback) -> int:
            return next((p.events[0].index for p in playback.phases if p.stage == stage), 0)

        if self.playback:
            self._record(lambda _: None, locate, asked=True)

    def redo(self, prepare: Callable[[Experiment], object], locate: Locator) -> None:
        """Change the run, then show the event that `locate` finds, at the same inner step."""
        self._record(prepare, locate, asked=True, step_number=self.step_number)

    @property
    def step(self) -> Step | None:
        return self.steps[self.step_number] if self.steps else None

    def set_inside(self, inside: bool) -> None:
        """Step into the present event, and the events that follow, or out again."""
        self.inside = inside
        self._enter(0)

    def advance(self, direction: int) -> None:
        """Go to the next inner step if there is one, and else to the next event."""

        def move(playback: Playback) -> None:
            if 0 <= self.step_number + direction < len(self.steps):
                self.show_step(self.step_number + direction)
            else:
                self._go(playback, direction, playback.index + direction, min(0, direction))

        self._move(move, direction)

    def show_step(self, number: int) -> None:
        self.step_number = number
        self.changed.emit()

    def step_event(self, direction: int) -> None:
        self._move(
            lambda playback: self._go(playback, direction, playback.index + direction), direction
        )

    def step_stage(self, direction: int) -> None:
        self._move(
            lambda playback: self._go(playback, direction, playback.stage_end(direction)), direction
        )

    def jump(self, index: int, step_number: int = 0) -> None:
        if self.playback and not self._waiting:
            self.playback.seek(index)
            self._enter(step_number)

    def set_pace(self, events_a_second: float) -> None:
        self._timer.setInterval(round(1000 / events_a_second))

    def play(self, on: bool) -> None:
        if on != self.playing:
            (self._timer.start if on else self._timer.stop)()
            self.playing_changed.emit(on)
            if on:
                self.advance(1)

    @Slot()
    def _tick(self) -> None:
        if not self._waiting:
            self.advance(1)

    def _move(self, move: Move, direction: int = 1) -> None:
        if self.playback and not self._waiting:
            move(self.playback)
        elif self._waiting:
            self._moves.append(move)
        elif direction < 0 and self.obstacle == _ENDED:
            self._record(lambda run: run.step(-1), lambda _: LAST, True, LAST)
        else:
            self._record(Experiment.pause, asked=True)

    def _go(self, playback: Playback, direction: int, index: int, step_number: int = 0) -> None:
        if index != playback.index and 0 <= index < len(playback.events):
            self.jump(index, step_number)
        elif direction > 0 or playback.generation > 1:
            end = 0 if direction > 0 else LAST
            self._record(lambda run: run.step(direction), lambda _: end, True, step_number)

    def _enter(self, step_number: int) -> None:
        """List the present event's steps, if they are wanted, and show one of them."""
        playback, self.steps, self.step_number = self.playback, [], 0
        if playback and self.inside:
            if playback.inner_steps.are_ready(playback.event):
                self.steps = playback.steps(playback.event)
                last = max(0, len(self.steps) - 1)
                self.step_number = last if step_number == LAST else min(step_number, last)
            else:
                self._fetch(playback, step_number)
        self.changed.emit()

    def _fetch(self, playback: Playback, step_number: int) -> None:
        """A large generation has to be run again for its later steps, which takes time."""
        event = playback.event

        def fetched(_: object) -> None:
            self._waiting -= 1
            if not self._waiting and self.playback is playback:
                self._enter(step_number)
                self._make_waiting_moves()
                if self._session.frame:
                    self.follow(self._session.frame)

        self._waiting += 1
        self._session.submit(
            lambda _: playback.inner_steps.prepare(event), fetched, partial(self._fail, True),
            "Recording the event's steps…",
        )  # fmt: skip

    def _record(
        self, prepare: Callable[[Experiment], object], locate: Locator = lambda _: 0,
        asked: bool = False, step_number: int = 0,
    ) -> None:  # fmt: skip
        island = self.island

        def work(run: Experiment) -> tuple[Playback, Checkpoint]:
            prepare(run)
            check_traceable(run.timeline.setup, MAX_INTERACTIVE_ROWS)
            playback = next_generation(run.timeline, min(island, run.timeline.setup.islands))
            index = locate(playback)
            playback.seek(len(playback.events) if index == LAST else index)
            # This differs from `recording.before` if the budget cut the first population short.
            return playback, run.timeline.simulation.checkpoint()

        self._waiting += 1
        self._session.submit(
            work,
            partial(self._arrive, step_number),
            partial(self._fail, asked),
            "Recording the generation…",
        )

    def _arrive(self, step_number: int, recorded: tuple[Playback, Checkpoint]) -> None:
        playback, state = recorded
        self._waiting -= 1
        if self._waiting:  # A later recording has been asked for.
            playback.close()
            return
        frame = self._session.frame
        assert frame
        if frame.running or (frame.snapshot.state, frame.setup) != (state, playback.scene.setup):
            self._followed = None  # A later job has already moved the run.
            playback.close()
            self.follow(frame)
            return
        stopped = self._followed and self._followed.snapshot.stop_reason
        if frame.snapshot.stop_reason and not stopped:
            self.play(False)
        self._followed = frame
        self._hold(playback, step_number=step_number)
        self._make_waiting_moves()

    def _make_waiting_moves(self) -> None:
        while self._moves and not self._waiting:
            self._move(self._moves.popleft())

    def _fail(self, asked: bool, error: BaseException) -> None:
        """Show the error in the tab. If the user asked for a step, also report it as a failure."""
        self._waiting -= 1
        self._followed = self._session.frame
        self._hold(None, str(error))
        if asked or not isinstance(error, InputError | RunError):
            self._session.failed.emit(error)

    def _hold(self, playback: Playback | None, obstacle: str = "", step_number: int = 0) -> None:
        old, self.playback, self.obstacle = self.playback, playback, obstacle
        if playback is None:
            self._moves.clear()
            self.play(False)
        self._enter(step_number)
        if old:
            old.close()


def _would_pay(frame: Frame) -> bool:
    """Whether the next generation would call a user's fitness, though the run has ended."""
    has_ended = frame.generation == frame.end and frame.snapshot.stop_reason is not None
    return has_ended and isinstance(frame.setup.problem, PythonProblem)


def _same_state(frame: Frame, other: Frame | None) -> bool:
    """Whether the same events follow both. A reloaded plug-in is another component."""
    return (
        other is not None
        and not frame.running
        and frame.run_number == other.run_number
        and (frame.setup, frame.setup.components) == (other.setup, other.setup.components)
        and frame.snapshot.state == other.snapshot.state
    )
