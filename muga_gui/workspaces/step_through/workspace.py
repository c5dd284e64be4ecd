"""The Step through workspace."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction, QHideEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QComboBox, QSlider, QStackedWidget, QToolButton

from engine.playback import Playback
from engine.playback.boundaries import StageEnd, StageStart
from engine.playback.handout import write_handout
from engine.playback.tables import Entry
from engine.simulation.simulation import Recording
from engine.support.wording import count
from muga_gui.plugins.lines_button import LinesButton
from muga_gui.session.frame import Frame
from muga_gui.shell.saving import save_on_worker
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.event_view import EventView
from muga_gui.views.stage_table import StageTable
from muga_gui.views.step_view import StepView
from muga_gui.widgets.layout import (
    Button,
    Split,
    action_button,
    card,
    column,
    fill,
    label,
    row,
)
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.workspaces.step_through.choosing import Choosing
from muga_gui.workspaces.step_through.code_view import CodeView
from muga_gui.workspaces.step_through.event_list import EventList
from muga_gui.workspaces.step_through.pipeline import Pipeline
from muga_gui.workspaces.step_through.stepper import Stepper

PACES = (0.1, 0.15, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50)
"""The speeds of Play, in events a second."""
_READABLE_PACE = 0.3
_CLASSROOM = "classroom"


class StepThrough(Workspace):
    draws_shown = Signal(object)
    """It carries the random numbers of the step on show, or of the whole event if stepped out."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.stepper = Stepper(self.session, self)
        self.pipeline, self.event_view = Pipeline(), EventView()
        self.step_view, self.lines = StepView(), LinesButton(window)
        self.choosing = Choosing(window, self, self.stepper)
        self.draws_shown.connect(self.choosing.show_draws)
        self.tools = row(self.lines, self.choosing)
        """A place beside the buttons for those that act on the present event."""
        self.code, self.event_list = CodeView(), EventList()
        self.tables = [StageTable() for _ in range(3)]
        self.counter = LiveLabel("Present event", muted=True)
        self.hint = LiveLabel("What Step into shows", muted=True)
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self._pace_label = label(role="muted")
        self.island = QComboBox()
        self.island.setAccessibleName("Island")
        self.island.setToolTip("The island whose events are shown. The others advance unseen.")
        self.island.activated.connect(lambda place: self.stepper.follow_island(place + 1))
        self.commands = self._add_commands()
        self._cards = [card(table, margin=4) for table in self.tables]
        self._classroom = action_button(self.commands["classroom"], "Classroom preset")
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.stepper.changed.connect(self._show)
        self.stepper.playing_changed.connect(self._show_playing)
        self.pipeline.picked.connect(self.stepper.jump)
        self.event_list.picked.connect(self.stepper.jump)
        self.event_list.step_picked.connect(self.stepper.show_step)
        for table in self.tables:
            table.picked.connect(self._follow_genotype)
        self.pace.valueChanged.connect(self._set_pace)
        self.pace.setValue(PACES.index(_READABLE_PACE))

    def show_frame(self, frame: Frame) -> None:
        self._classroom.setVisible(frame.source != _CLASSROOM)
        self._offer_islands(frame.setup.islands)
        self.stepper.follow(frame)

    def receive(self, payload: tuple[int, int] | tuple[int, int, int | None]) -> None:
        """Show an event: a generation, its index or -1 for the last, and perhaps an island."""
        self.stepper.open(*payload)

    def page_keys(self) -> dict[str, Any]:
        if (playback := self.stepper.playback) is None:
            return {}
        event, stepper = playback.event, self.stepper
        earlier = sum(each.kind == event.kind for each in playback.events[: event.index])
        keys = {"start": playback.generation - 1, "event": event.kind, "occurrence": earlier + 1}
        keys |= {"island": playback.scene.island}
        if stepper.step:
            return {**keys, "show": ["steps"], "step": stepper.step_number + 1}
        return {**keys, "show": ["stage"]}

    def turn_page(self, step: int) -> None:
        self.stepper.advance(step)

    def present(self, on: bool) -> None:
        """The pseudocode stays, and the bar keeps only what a lecture needs."""
        for part in (self._events_card, self._seldom_used):
            part.setVisible(not on)

    def shut_down(self) -> None:
        self.stepper.play(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.stepper.play(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrows = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}
        if event.key() in arrows:
            self.stepper.advance(arrows[event.key()])
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(2)
        self.pace.setMaximumWidth(110)
        self.pace.setAccessibleName("Pace")
        self.pace.setToolTip("How quickly Play goes from one event to the next")
        commands = self.commands
        self._into = action_button(commands["into"], "Step into")
        self._out = action_button(commands["out"], "Step out")
        forth, back = (partial(self.turn_page, step) for step in (1, -1))
        self._seldom_used = row(
            self.pace,
            self._pace_label,
            self._classroom,
            action_button(commands["hand-out"], "Hand-out"),
        )
        transport = row(
            _icon_button(commands["again"]),
            _icon_button(commands["stage back"]),
            Button("Back", back, "Go back one event, or one step (Page Up)", "event-back"),
            Button("Next", forth, "Go to the next event, or step (Page Down)", "event", True),
            action_button(commands["stage"], "Next stage"),
            self._into,
            self._out,
            self.tools,
            action_button(commands["play"], "Play"),
            (self.counter, 1),
            self._seldom_used,
        )
        stage = Split(
            "step-through-stage",
            (card(self.event_view), 47),
            (row(*((part, 1) for part in self._cards), spacing=8), 53),
            vertical=True,
        )
        self._pages = QStackedWidget()
        for page in (stage, card(self.step_view)):
            self._pages.addWidget(page)
        self._events_card = card(label("Events", "heading"), (self.event_list, 1))
        side = Split(
            "step-through-side",
            (card(label("Pseudocode", "heading"), (self.code, 1)), 53),
            (self._events_card, 47),
            vertical=True,
        )
        shown = column((self._pages, 1), self.hint, spacing=2)
        middle = Split("step-through", (shown, 77), (side, 23))
        fill(self, column(row(self.island, (self.pipeline, 1)), (middle, 1), transport))

    def _add_commands(self) -> dict[str, QAction]:
        add, stepper = partial(self.main_window.commands.add, owner=self), self.stepper
        run, event, stage = partial(add, "Run", group=6), stepper.step_event, stepper.step_stage
        return {
            "into": run(
                "Step into", "Alt+Down", self._step_into, icon="step-into",
                tip="See how the operator made this event, with every random number",
            ),
            "out": run(
                "Step out", "Alt+Up", partial(stepper.set_inside, False), icon="step-out",
                tip="Go back to whole events",
            ),
            "event": run(
                "Next &event", "F7", partial(event, 1), icon="event",
                tip="Go to the next event, past any steps that are left in this one",
            ),
            "event back": run("Previous event", "Shift+F7", partial(event, -1), icon="event-back"),
            "stage": run(
                "Next s&tage", "F8", partial(stage, 1), icon="stage",
                tip="Finish this stage, or the next one",
            ),
            "stage back": run(
                "Previous stage", "Shift+F8", partial(stage, -1), icon="stage-back",
                tip="Go back to the end of the stage before",
            ),
            "again": run(
                "Start again", "Ctrl+Home", self._start_again, icon="reset",
                tip="Start again: go back to the first event of the run",
            ),
            "play": run("&Play the events", "Ctrl+F7", stepper.play, icon="play", checkable=True),
            "island": run(
                "Next island", "Ctrl+F8", self._next_island,
                tip="Follow the same generation on the next island",
            ),
            "quicker": run("Play events faster", "Alt+]", partial(self._change_pace, 1)),
            "slower": run("Play events slower", "Alt+[", partial(self._change_pace, -1)),
            "find": add("Edit", "&Filter the events", "Ctrl+F", self._find, icon="search", group=6),
            "classroom": add(
                "File", "Load the &classroom preset", "Alt+C", self._load_classroom, group=1,
                tip="Start a run of 8 bits and 8 genotypes, small enough to follow", icon="open",
            ),
            "hand-out": add(
                "File", "Export a &hand-out…", "Alt+O", self._export, icon="export",
                tip="Save this generation's tables and events as one HTML page",
            ),
        }  # fmt: skip

    def _offer_islands(self, islands: int) -> None:
        if islands != self.island.count():
            self.island.clear()
            self.island.addItems([f"Island {number}" for number in range(1, islands + 1)])
            self.island.setVisible(islands > 1)

    def _next_island(self) -> None:
        if self.island.count() > 1:
            self.stepper.follow_island((self.island.currentIndex() + 1) % self.island.count() + 1)

    @property
    def _opens_code(self) -> bool:
        """A plug-in notes no steps, so stepping into its event opens its code."""
        playback = self.stepper.playback
        is_operator = playback and not isinstance(playback.event, StageStart | StageEnd)
        return bool(is_operator and self.lines.calls)

    def _step_into(self) -> None:
        if self._opens_code:
            self.lines.click()
        else:
            self.stepper.set_inside(True)

    def _start_again(self) -> None:
        self.stepper.play(False)
        self.stepper.open(1, 0)

    def _change_pace(self, notches: int) -> None:
        self.pace.setValue(self.pace.value() + notches)

    def _find(self) -> None:
        self.event_list.genotype.setFocus()
        self.event_list.genotype.selectAll()

    def _load_classroom(self) -> None:
        self.session.load(_CLASSROOM)

    def _export(self) -> None:
        if self.stepper.playback is None:
            return
        self.stepper.play(False)
        recording = self.stepper.playback.recording
        save_on_worker(
            self.main_window,
            "the hand-out",
            f"generation-{recording.after.generation}.html",
            "Web pages (*.html)",
            lambda path: _write_own_handout(recording, path),
        )

    @Slot(object)
    def _follow_genotype(self, entry: Entry) -> None:
        if playback := self.stepper.playback:
            self.event_list.genotype.setText(playback.scene.encoding.text(entry.genes))

    @Slot(int)
    def _set_pace(self, position: int) -> None:
        pace = PACES[position]
        self.stepper.set_pace(pace)
        self._pace_label.setText(f"{pace} a second" if pace >= 1 else f"{1 / pace:.0f} s each")

    @Slot(bool)
    def _show_playing(self, playing: bool) -> None:
        action = self.commands["play"]
        action.setChecked(playing)
        action.setIconText("Pause" if playing else "Play")
        self.main_window.commands.set_icon(action, "pause" if playing else "play")

    @Slot()
    def _show(self) -> None:
        stepper, playback, step = self.stepper, self.stepper.playback, self.stepper.step
        self.pipeline.show_playback(playback)
        self.code.show_playback(playback)
        self.event_list.show_playback(playback, stepper.steps, stepper.step_number)
        self.lines.show_event(playback.event if playback else None)
        for name in ("hand-out", "into"):
            self.commands[name].setEnabled(playback is not None)
        self.commands["island"].setEnabled(bool(playback and playback.scene.island))
        self.island.setCurrentIndex(min(stepper.island, self.island.count()) - 1)
        self.commands["out"].setEnabled(stepper.inside)
        self._into.setVisible(not stepper.inside)
        self._out.setVisible(stepper.inside)
        figure = playback.event.figure if playback and not step else None
        is_drawn = bool(figure and figure.is_drawing)
        self._pages.setCurrentIndex(int(step is not None or is_drawn))
        self.counter.set_text(*self._whereabouts())
        self.hint.setVisible(not stepper.inside)
        self.hint.set_text("")
        if step:
            self.step_view.show_text(step.text, step.figure)
            self.draws_shown.emit(step.draws)
        elif playback:
            event = playback.event
            steps = playback.steps(event) if playback.inner_steps.are_ready(event) else []
            draws = [drawn for each in steps for drawn in each.draws]
            self.hint.set_text(self._invitation(len(steps)))
            remark = " A draw here was made by choice." * any(each.chosen for each in draws)
            (self.step_view if is_drawn else self.event_view).show_text(event.text + remark, figure)
            self._show_tables(playback)
            self.draws_shown.emit(draws)
        else:
            self.event_view.show_text(stepper.obstacle)
            for table in self.tables:
                table.empty()
            self.draws_shown.emit([])

    def _whereabouts(self) -> tuple[str, str]:
        """The event and step, and then the generation, which a narrow bar may leave out."""
        stepper, playback = self.stepper, self.stepper.playback
        if playback is None:
            return "", ""
        place = " has no steps" if stepper.inside else f" of {len(playback.events) - 1:,}"
        if stepper.steps:
            place = f", step {stepper.step_number + 1:,} of {len(stepper.steps):,}"
        generation = playback.generation
        return (
            f"Event {playback.index:,}{place}",
            f"generation {generation - 1:,} → {generation:,} ",
        )

    def _invitation(self, steps: int) -> str:
        """What Step into would show for the present event."""
        key = self.commands["into"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        if self._opens_code:
            return f" Step into ({key}) follows the plug-in's code, line by line."
        return f" Step into ({key}) shows the {count(steps, 'step')} inside this event." * bool(
            steps
        )

    def _show_tables(self, playback: Playback) -> None:
        panels = playback.panels()
        for number, (table, frame) in enumerate(zip(self.tables, self._cards, strict=True)):
            frame.setVisible(number < len(panels))
            if number < len(panels):
                table.show_panel(playback, *panels[number])
            else:
                table.empty()


def _icon_button(action: QAction) -> QToolButton:
    button = action_button(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    return button


def _write_own_handout(recording: Recording, path: Path) -> None:
    """Write from a separate playback, since the one that is shown may move meanwhile."""
    with closing(Playback(recording)) as playback:
        write_handout(playback, path)
