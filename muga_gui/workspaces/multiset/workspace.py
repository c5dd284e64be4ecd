"""The Multiset workspace."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QListWidget, QTabWidget

from engine.support.errors import InputError
from engine.teaching.sandbox import paper, steps
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Operation
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.quiz import Quiz
from muga_gui.views.ribbons.canvas import Canvas
from muga_gui.views.ribbons.genotype_colours import GenotypeColours
from muga_gui.views.ribbons.ruler import IndexRuler
from muga_gui.widgets.layout import (
    Split,
    action_button,
    card,
    column,
    fill,
    label,
    row,
    scrolled,
    set_role,
)
from muga_gui.widgets.typed import read_number
from muga_gui.workspaces.multiset.controls import Controls
from muga_gui.workspaces.multiset.diversity import DiversityView
from muga_gui.workspaces.multiset.player import Player

_EXAMPLE = "Watch two inserts and two removes, as in Tables 1 to 5 of Manso and Correia's paper"
_WELCOME = (
    "Both tables hold the same population. Insert a genotype or remove an index, and watch what "
    "each has to do."
)


class Multiset(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.player, self._palette = Player(self), GenotypeColours()
        self._waiting = False
        self.commands = self._add_commands()
        self.controls = Controls(self.commands)
        self.canvas, self.ruler = Canvas(self._palette), IndexRuler(self._palette)
        self.diversity = DiversityView()
        self.sentence, self.feedback, self.quiz = label("", "lead", True), label(wrap=True), Quiz()
        self.counter, self.log = label(role="muted"), QListWidget()
        self.log.setAccessibleName("Operations so far")
        self._area = scrolled(self.canvas)
        story = column(self.sentence, self.quiz, self.feedback, margin=10)
        story.setProperty("notice", "info")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        moves = "undo", "back", "play", "step", "redo"
        buttons = (action_button(self.commands[name], name.capitalize()) for name in moves)
        transport = row(*buttons, None, self.counter)
        details = QTabWidget()
        details.setAccessibleName("More about the population")
        details.addTab(self.diversity, "Diversity")
        details.addTab(self.log, "Operations")
        self._side = Split(
            "multiset-left", (self.controls, 64), (card(details, margin=4), 36), vertical=True
        )
        middle = card(story, self.ruler, (self._area, 1), self.controls.bar, transport, spacing=8)
        fill(self, Split("multiset-panes", (self._side, 22), (middle, 78)))
        self.player.changed.connect(self._show)
        self.quiz.answered.connect(self.player.answer)
        self.canvas.picked.connect(self._pick)
        self.log.currentRowChanged.connect(self._jump)
        self.restyle()
        self._open(
            lambda: [steps.opening(paper.example_state(), "The example population", _WELCOME)]
        )

    def turn_page(self, step: int) -> None:
        """Before anything has been done, Next begins the worked example."""
        is_untouched = self.player.history is None or len(self.player.history.operations) == 1
        self.commands["back" if step < 0 else "tables" if is_untouched else "step"].trigger()

    def page_keys(self) -> dict[str, Any]:
        step = self.canvas.step
        if step is None or not step.state.support:
            return {}
        return {"setup": step.state.as_setup(), "start": 0, "show": ["ribbons"]}

    def present(self, on: bool) -> None:
        self._side.setVisible(not on)
        self.controls.present(on)

    def restyle(self) -> None:
        self.sentence.setMinimumHeight(round(2.6 * self.fontMetrics().height()))

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.play(False)

    def _add_commands(self) -> dict[str, QAction]:
        add, player = partial(self.main_window.commands.add, owner=self), self.player
        edit, run = partial(add, "Edit", group=6), partial(add, "Run", group=6)
        search, remove = (partial(self._at_index, act) for act in (steps.search, steps.remove))
        tables, undoing = partial(self._open, paper.tables_1_to_5), partial(add, "Edit", group=0)
        predicting = "Ask for the outcome of each operation before showing it"
        return {
            "undo": undoing("&Undo", "Ctrl+Z", lambda: player.skip(-1), icon="undo"),
            "redo": undoing("&Redo", "Ctrl+Shift+Z", lambda: player.skip(1), icon="redo"),
            "insert": edit("&Insert the genotype", "Alt+I", self._insert, icon="add"),
            "remove row": edit("Remove the &genotype", "Alt+G", self._remove_copy, icon="remove"),
            "search": edit("&Search the index", "Alt+S", search, icon="search"),
            "remove": edit("Remove the inde&x", "Alt+X", remove, icon="remove"),
            "rescale": edit("Resca&le", "Alt+L", self._rescale),
            "clear": edit("&Empty the sandbox", "Alt+Delete", self._clear, icon="trash"),
            "back": run("Previous step", "Shift+F7", player.back, icon="event-back"),
            "play": run("Play the steps", "Ctrl+F7", player.toggle, icon="play"),
            "step": run("Next step", "F7", player.forward, icon="event"),
            "tables": run("Play &the worked example", "Alt+T", tables, icon="play", tip=_EXAMPLE),
            "predict": run("&Predict", "Alt+Q", player.predict, checkable=True, tip=predicting),
            "take": run("Take the run's population", "Alt+U", self._take),
            "start": run("Start a run from the sandbox", "Alt+Shift+U", self._start_run),
        }

    def _open(self, make: Callable[[], list[Operation]]) -> None:
        """Go on with another population. Undo still leads back to the old one."""

        def opened(operations: list[Operation]) -> None:
            self._palette.forget()
            self._accept(operations)
            if operations[0].result.support:
                self.controls.pick(operations[0].result, 0)

        self._waiting = True
        self.session.submit(lambda _: make(), opened, self._refuse, PREPARING)

    def _apply(self, make: Callable[[SandboxState], Operation]) -> None:
        if self.player.history and not self._waiting:
            state, self._waiting = self.player.history.state, True
            self.session.submit(lambda _: [make(state)], self._accept, self._refuse, PREPARING)

    def _accept(self, operations: list[Operation]) -> None:
        self._waiting = False
        self.controls.error.clear()
        self.player.add(*operations)

    def _refuse(self, error: BaseException) -> None:
        self._waiting = False
        if isinstance(error, InputError) and self.controls.isVisible():
            self.controls.error.setText(str(error))
        else:
            self.session.failed.emit(error)

    def _insert(self) -> None:
        self._apply(partial(steps.insert, genotype=self.controls.genotype.text()))

    def _remove_copy(self) -> None:
        self._apply(partial(steps.remove_copy, genotype=self.controls.genotype.text()))

    def _at_index(self, act: Callable[[SandboxState, int], Operation]) -> None:
        index = self.controls.index.value()
        self._apply(lambda state: act(state, index))

    def _rescale(self) -> None:
        typed = self.controls.factor.text()
        self._apply(lambda state: steps.rescale(state, read_number(typed, float)))

    def _clear(self) -> None:
        self._apply(
            lambda state: steps.opening(state.emptied(), "Empty", "The population is empty.")
        )

    def _take(self) -> None:
        if frame := self.session.frame:
            title = f"Generation {frame.generation:,} of the run"
            sentence = f"{title}. What you do here does not change the run."
            self._open(lambda: [steps.opening(SandboxState.of(frame.snapshot), title, sentence)])

    def _start_run(self) -> None:
        if self.player.history and self.session.may_discard():
            state = self.player.history.state
            self.session.submit(
                lambda run: run.start(state.as_setup()),
                lambda _: self.main_window.open_workspace("simulate"),
                self._refuse,
                PREPARING,
            )

    @Slot(int)
    def _pick(self, index: int) -> None:
        assert self.canvas.step
        self.controls.pick(self.canvas.step.state, index)

    @Slot(int)
    def _jump(self, place: int) -> None:
        if self.player.history and place >= 0:
            self.player.skip(place - self.player.history.place)

    @Slot()
    def _show(self) -> None:
        player, history = self.player, self.player.history
        if history is None:
            return
        step, question, outcome = history.step, player.question, player.outcome
        concealed = bool(question and question.hides_indexes)
        self.sentence.setText(question.text if question else step.sentence)
        self.quiz.ask(question.options if question else ())
        self.feedback.setVisible(outcome is not None)
        if outcome:
            self.feedback.setText(outcome[1])
            set_role(self.feedback, "right" if outcome[0] else "wrong")
        self.canvas.show_step(step, concealed)
        self.ruler.show_step(None if concealed else step)
        self.diversity.show_state(step.state)
        self.controls.fit(history.state)
        if step.rows:
            line = self.canvas.places.row_line(step.rows[0])
            self._area.ensureVisible(0, round(line.center().y()), 0, 80)
        total = len(history.operation.steps)
        self.counter.setText(f"step {history.step_number + 1} of {total}" if total > 1 else "")
        self._show_transport()

    def _show_transport(self) -> None:
        player, history, commands = self.player, self.player.history, self.commands
        assert history
        commands["undo"].setEnabled(history.place > 0)
        commands["redo"].setEnabled(history.can_redo)
        commands["back"].setEnabled(history.place > 0 or history.step_number > 0)
        for name in ("play", "step"):
            commands[name].setEnabled(not player.at_end and not player.question)
        commands["play"].setIconText("Pause" if player.playing else "Play")
        self.main_window.commands.set_icon(commands["play"], "pause" if player.playing else "play")
        with QSignalBlocker(self.log):
            self.log.clear()
            self.log.addItems([operation.title for operation in history.operations])
            self.log.setCurrentRow(history.place)
