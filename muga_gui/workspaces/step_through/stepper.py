"""Moves over the events of the session's run, from one generation into the next."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from engine.playback import Playback
from engine.playback.tracing import MAX_INTERACTIVE_ROWS, check_traceable, next_generation
from engine.simulation.state import Checkpoint
from engine.support.errors import InputError, RunError
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session

LAST = -1
_RUNNING = "The run is evolving. Pause it, or take a step, to follow a generation event by event."

Move = Callable[[Playback], object]


class Stepper(QObject):
    """Holds the events that follow the run's cursor. The run moves when a step leaves them."""

    changed = Signal()
    playing_changed = Signal(bool)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.playback: Playback | None = None
        self.obstacle = ""
        """The reason why there is no playback."""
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
        else:
            self._record(lambda _: None)

    def open(self, generation: int, index: int) -> None:
        """Show one of the events that make a generation."""
        self._record(lambda run: run.seek(generation - 1), index)

    def step_event(self, direction: int) -> None:
        self._move(lambda playback: self._go(playback, direction, playback.index + direction))

    def step_stage(self, direction: int) -> None:
        self._move(lambda playback: self._go(playback, direction, playback.stage_end(direction)))

    def jump(self, index: int) -> None:
        if self.playback and not self._waiting:
            self.playback.seek(index)
            self.changed.emit()

    def set_pace(self, events_a_second: float) -> None:
        self._timer.setInterval(round(1000 / events_a_second))

    def play(self, on: bool) -> None:
        if on != self.playing:
            (self._timer.start if on else self._timer.stop)()
            self.playing_changed.emit(on)
            if on:
                self.step_event(1)

    @Slot()
    def _tick(self) -> None:
        if not self._waiting:
            self.step_event(1)

    def _move(self, move: Move) -> None:
        if self.playback and not self._waiting:
            move(self.playback)
        elif self._waiting:
            self._moves.append(move)
        else:
            self._record(Experiment.pause, asked=True)

    def _go(self, playback: Playback, direction: int, index: int) -> None:
        if index != playback.index and 0 <= index < len(playback.events):
            self.jump(index)
        elif direction > 0 or playback.generation > 1:
            self._record(lambda run: run.step(direction), 0 if direction > 0 else LAST, asked=True)

    def _record(
        self, prepare: Callable[[Experiment], object], index: int = 0, asked: bool = False
    ) -> None:
        def work(run: Experiment) -> tuple[Playback, Checkpoint]:
            prepare(run)
            check_traceable(run.timeline.setup, MAX_INTERACTIVE_ROWS)
            playback = next_generation(run.timeline)
            playback.seek(len(playback.events) if index == LAST else index)
            # This differs from `recording.before` if the budget cut the first population short.
            return playback, run.timeline.simulation.checkpoint()

        self._waiting += 1
        self._session.submit(
            work, self._arrive, partial(self._fail, asked), "Recording the generation…"
        )

    def _arrive(self, recorded: tuple[Playback, Checkpoint]) -> None:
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
        self._hold(playback)
        while self._moves and not self._waiting:
            self._move(self._moves.popleft())

    def _fail(self, asked: bool, error: BaseException) -> None:
        """Show the error in the tab. If the user asked for a step, also report it as a failure."""
        self._waiting -= 1
        self._followed = self._session.frame
        self._hold(None, str(error))
        if asked or not isinstance(error, InputError | RunError):
            self._session.failed.emit(error)

    def _hold(self, playback: Playback | None, obstacle: str = "") -> None:
        old, self.playback, self.obstacle = self.playback, playback, obstacle
        if playback is None:
            self._moves.clear()
            self.play(False)
        self.changed.emit()
        if old:
            old.close()


def _same_state(frame: Frame, other: Frame | None) -> bool:
    """Whether the same events follow both. A reloaded plug-in is another component."""
    return (
        other is not None
        and not frame.running
        and frame.run_number == other.run_number
        and (frame.setup, frame.setup.components) == (other.setup, other.setup.components)
        and frame.snapshot.state == other.snapshot.state
    )
