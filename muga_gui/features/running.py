"""The toolbar's commands that drive the run: run, step, reset, speed and extinction."""

import math
import secrets
from bisect import bisect_left
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QAction, QFontMetrics
from PySide6.QtWidgets import QApplication, QLabel, QSlider, QToolButton

from engine.setups.variants import differing_keys
from muga_gui.features.comparing import ComparisonCommands
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Feature, Window
from muga_gui.style import theme
from muga_gui.views.run_text import stop_sentence

SPEEDS = (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, math.inf)
_FIRST_SPEED = 15  # This is slow enough to follow by eye.


class _RunButton(QToolButton):
    """The button that says Run or Pause. It keeps its text however narrow the toolbar is."""

    def __init__(self, action: QAction) -> None:
        super().__init__(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._action = action
        self.setProperty("primary", True)
        self.setToolTip(action.toolTip())
        self.clicked.connect(action.trigger)
        self.show_running(False)

    def show_running(self, running: bool) -> None:
        self._running = running
        self._action.setText("Pa&use" if running else "R&un")
        self.setText("Pause" if running else "Run")
        self.restyle()

    def restyle(self) -> None:
        self.setIcon(theme.icon("pause" if self._running else "play", theme.colours.on_accent))
        metrics = QFontMetrics(QApplication.font())
        self.setFixedWidth(round(1.2 * metrics.horizontalAdvance("Pause")) + metrics.height() + 26)


class _SpeedLabel(QLabel):
    def restyle(self) -> None:
        """Leave room for any speed, so that the buttons after the label stand still."""
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 14))


def _late_change(before: Frame, now: Frame) -> str:
    """Say what it means that a setting or a second run has come in after generation 0."""
    if not now.generation or now.branch != before.branch:
        return ""
    if len(now.edits) > len(before.edits) and differing_keys(before.setup, now.setup):
        return f"The change applies from generation {now.generation:,} on."
    if now.compared and not before.compared:
        edits = ", through the same changes of setup" * bool(now.edits)
        return f"The right run has caught up with generation {now.generation:,}{edits}."
    return ""


class RunControls(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._shown: Frame | None = None
        self._add_commands()
        self._add_speed()
        ComparisonCommands(window)
        extinguish = window.commands.add(
            "Run", "E&xtinction now", "Ctrl+K", window.session.extinguish, icon="extinction",
            tip="Archive the best rows, then replace the population with random newcomers", group=5,
            on_the_run=True,
        )  # fmt: skip
        window.toolbar.addAction(extinguish)
        window.session.frame_changed.connect(self._show)
        window.session.paused.connect(self._explain_stop)

    def _add_commands(self) -> None:
        session, toolbar = self._session, self._window.toolbar
        add = partial(self._window.commands.add, on_the_run=True)
        self._run = add("Run", "R&un", "F5", self._toggle, tip="Run, or pause", group=1)
        reset = add(
            "Run", "&Reset", "Ctrl+R", session.reset, icon="reset", group=2,
            tip="Start again at generation 0, with the same seed",
        )  # fmt: skip
        back = add(
            "Run", "&Back", "Shift+F6", lambda: session.step(-1), icon="back", group=1,
            tip="Go back one generation",
        )  # fmt: skip
        step = add(
            "Run", "&Generation", "F6", session.step, icon="step", group=1,
            tip="Go on one generation",
        )  # fmt: skip
        seed = add(
            "Run", "&New seed", "Ctrl+Shift+R", self._reseed, icon="dice", group=2,
            tip="Start again from another random population",
        )  # fmt: skip
        self._window.commands.add(
            "Edit", "Bring back the &previous run", "Ctrl+Shift+T", self._bring_back, icon="undo",
            tip="Return to the run that a reset, a preset or a new problem replaced", group=1,
        )  # fmt: skip
        self._button = _RunButton(self._run)
        toolbar.addWidget(self._button)
        toolbar.addActions([back, step])
        toolbar.addSeparator()
        toolbar.addActions([reset, seed])

    def _add_speed(self) -> None:
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setPageStep(2)
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("Generations a second. The far right is as fast as the engine goes.")
        self.speed.setFixedWidth(130)
        self._speed_label = _SpeedLabel()
        self.speed.valueChanged.connect(self._set_speed)
        self._session.speed_changed.connect(self._show_speed)
        self.speed.setValue(SPEEDS.index(_FIRST_SPEED))
        toolbar, add = self._window.toolbar, partial(self._window.commands.add, on_the_run=True)
        toolbar.addSeparator()
        for widget in (QLabel("Speed "), self.speed, self._speed_label):
            toolbar.addWidget(widget)
        speed = self.speed
        add("Run", "&Faster", "Ctrl+]", lambda: speed.setValue(speed.value() + 1), group=3)
        add("Run", "&Slower", "Ctrl+[", lambda: speed.setValue(speed.value() - 1), group=3)

    def _toggle(self) -> None:
        (self._session.pause if self._session.running else self._session.run)()

    def _start_again(self) -> None:
        if self._session.may_discard():
            self._session.submit(lambda run: run.start(run.timeline.setup), notice=PREPARING)
            self._session.run()

    def _reseed(self) -> None:
        self._session.change({"seed": secrets.randbelow(1_000_000)})

    def _bring_back(self) -> None:
        if self._session.may_discard():
            self._session.submit(Experiment.bring_back)

    @Slot(int)
    def _set_speed(self, position: int) -> None:
        self._session.set_speed(SPEEDS[position])

    @Slot(float)
    def _show_speed(self, speed: float) -> None:
        with QSignalBlocker(self.speed):
            self.speed.setValue(bisect_left(SPEEDS, speed))
        self._speed_label.setText(
            " as fast as it can" if math.isinf(speed) else f" {speed:,g} a second"
        )
        self._speed_label.restyle()

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        shown, self._shown = self._shown, frame
        is_new_run = shown is None or frame.run_number != shown.run_number
        if shown is None or frame.running != shown.running:
            self._button.show_running(frame.running)
        if shown and is_new_run:
            self._window.notices.dismiss()
            if shown.end > 0 and shown.run_number != self._session.disposable_run:
                self._window.notices.show_info(
                    f"This run replaced one that had reached generation {shown.end:,}.",
                    ("Bring it back", self._bring_back),
                )
        elif shown and frame.running and not shown.running:
            self._window.notices.dismiss()
        elif shown and (said := _late_change(shown, frame)):
            self._window.notices.show_info(said, ("Start again", self._start_again))
        if frame.snapshot.state.is_partial and is_new_run:
            self._explain_stop(frame)  # The budget ran out before Run could be pressed.

    @Slot(object)
    def _explain_stop(self, frame: Frame) -> None:
        in_lesson = self._window.workspace_name == "lessons"
        has_stopped = frame.heeds_stop and frame.snapshot.stop_reason
        if has_stopped and frame.generation == frame.end and not in_lesson:
            self._window.notices.show_info(
                stop_sentence(frame.snapshot), ("Run on", self._session.run)
            )
