"""The commands with which a draw of the event in view is chosen, and the choice undone."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from engine.debugging.choices import Wish, choose, is_choice, undo
from engine.debugging.questions.asking import questions_on
from engine.debugging.questions.base import Question
from engine.playback import Playback
from engine.playback.boundaries import StageEnd
from engine.playback.events.mutation import Mutation
from engine.playback.steps.drawn import Drawn
from engine.playback.tables import Entry
from engine.setups.choices import DrawId
from engine.support.errors import InputError
from muga_gui.session.experiment import Experiment
from muga_gui.shell.window import Window
from muga_gui.widgets.layout import action_button, fill, row
from muga_gui.workspaces.step_through.choice_dialog import ChoiceDialog
from muga_gui.workspaces.step_through.stepper import Locator, Stepper


class Choosing(QWidget):
    """The buttons for both commands. Undo shows only while there is a choice to undo."""

    def __init__(self, window: Window, workspace: QWidget, stepper: Stepper) -> None:
        super().__init__()
        self._window, self._stepper = window, stepper
        self._draws: Sequence[Drawn] = ()
        self._told = ""
        add = partial(window.commands.add, "Edit", owner=workspace, group=2)
        self._choose = add(
            "Choose a &draw…", "Alt+D", self._open, icon="dice",
            tip="Decide a random draw of this event yourself",
        )  # fmt: skip
        self._undo = add(
            "&Undo the choice", "Ctrl+Z", self._take_back, icon="undo",
            tip="Take back the last choice that you made in this generation",
        )  # fmt: skip
        self._undo_button = action_button(self._undo, "Undo")
        fill(self, row(action_button(self._choose, "Choose…"), self._undo_button))
        self.show_draws(())

    def show_draws(self, draws: Sequence[Drawn]) -> None:
        """Follow the stepper. `draws` are those of the step or the event in view."""
        stepper, frame, self._draws = self._stepper, self._window.session.frame, draws
        self._choose.setEnabled(bool(draws) or any(step.draws for step in stepper.steps))
        edits = [what for at, what in frame.edits if at == frame.generation] if frame else []
        can_undo = bool(stepper.playback and edits and is_choice(edits[-1]))
        self._undo.setEnabled(can_undo)
        self._undo_button.setVisible(can_undo)
        passed_over = stepper.playback.recording.passed_over if stepper.playback else {}
        told, self._told = self._told, " ".join(passed_over.values())
        if self._told not in ("", told):
            self._window.notices.add_info(self._told)

    def _open(self) -> None:
        self._stepper.play(False)
        playback = self._stepper.playback
        if playback and (playback.scene.island or 1) > 1:
            self._window.notices.add_info("With islands, draws can be chosen on island 1 only.")
            return
        if not (playback and (questions := questions_on(playback, playback.event))):
            return
        # The cut of a mating is wanted more often than whether the pair is crossed.
        shown = sorted(self._draws, key=lambda drawn: drawn.is_toss)[:1]
        wanted = {DrawId(drawn.kind, drawn.number) for drawn in shown}
        first = next((at for at, each in enumerate(questions) if wanted & {*each.draws}), 0)
        dialog = ChoiceDialog(self._window, questions, first)
        dialog.answered.connect(partial(self._answer, dialog, playback))
        dialog.open()

    def _answer(
        self, dialog: ChoiceDialog, playback: Playback, question: Question, wish: Wish
    ) -> None:
        def change(run: Experiment) -> str:
            timeline, recording = run.timeline, playback.recording
            if (timeline.setup, timeline.generation) != (recording.setup, playback.generation - 1):
                raise InputError("The run has moved on since this draw was shown.")
            return choose(timeline, question.draws[0], wish)

        def done(refusal: str) -> None:
            if isValid(dialog):
                dialog.refuse(refusal) if refusal else dialog.accept()
            for number, step in enumerate(self._stepper.steps):
                if question.draws[0] in ((each.kind, each.number) for each in step.draws):
                    self._stepper.show_step(number)
                    break

        self._change(change, _same_place(playback, question.child), done)

    def _take_back(self) -> None:
        def change(run: Experiment) -> str:
            undo(run.timeline)
            return ""

        def done(refusal: str) -> None:
            if refusal:
                self._window.notices.show_error(refusal)

        if playback := self._stepper.playback:
            self._stepper.play(False)
            child = playback.event.before if isinstance(playback.event, Mutation) else None
            self._change(change, _same_place(playback, child), done)

    def _change(
        self, change: Callable[[Experiment], str], locate: Locator, done: Callable[[str], None]
    ) -> None:
        """`change` may return a notice. `done` gets the cause if it was refused."""
        notice = refusal = ""

        def attempt(run: Experiment) -> None:
            nonlocal notice, refusal
            try:
                notice = change(run)
            except InputError as error:  # The event stays in view, so that another try can follow.
                refusal = str(error)

        def report(_: object) -> None:
            done(refusal)
            if notice:
                self._window.notices.add_info(notice)

        self._stepper.redo(attempt, locate)
        self._window.session.submit(lambda _: None, report)


def _same_place(old: Playback, child: Entry | None) -> Locator:
    """Finds the event in view in another version of its generation.

    A child that mutates has an event of its own. For one that does not, it is the stage's end.
    """
    event, phase = old.event, old.event.phase
    place = (
        -1
        if isinstance(event, StageEnd)
        else event.index - next(each.index for each in old.events if each.phase is phase)
    )

    def locate(new: Playback) -> int:
        alike = (
            each for each in new.phases if (each.stage, each.round) == (phase.stage, phase.round)
        )
        events = next(alike, new.phases[-1]).events
        if child is None:
            return events[min(place, len(events) - 1)].index
        own = (
            each for each in events if isinstance(each, Mutation) and each.after.row == child.row
        )
        return next(own, events[-1]).index

    return locate
