"""The source, the variables and the draws of one call, with the controls that move through it."""

from bisect import bisect_right
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Slot
from PySide6.QtGui import QAction, QColor, QHideEvent, QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QScrollArea, QSizePolicy, QSlider

from engine.debugging.lines.describing import (
    advice_of,
    effect_of,
    heading_of,
    place_of,
    reading_of,
    warning_of,
)
from engine.debugging.lines.events import Calls
from engine.debugging.lines.recording import LineRecording, Place, record_lines
from engine.support.errors import InputError
from muga_gui.plugins.lines.source_view import SourceView
from muga_gui.plugins.lines.variables_view import VariablesView
from muga_gui.session.runner import Runner
from muga_gui.shell.window import Window
from muga_gui.style import theme
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import (
    Button,
    Split,
    action_button,
    card,
    column,
    command_button,
    fill,
    label,
    row,
    set_role,
    spinner,
)
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import quoted, tooltip

_MOST_DRAWS = 2000
_VISIBLE_DRAWS = 4
_KEY = "Yellow: changed by this line. Blue frame: read by it. Click a value to see what set it."


class LinesWindow(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Line by line")
        self._window = window
        self.calls, self.place = Calls(()), 0
        self.recording: LineRecording | None = None
        self.runner = Runner(self)
        self.source, self.variables = SourceView(), VariablesView()
        self.draws = QListWidget()
        self._draw_steps: list[int] = []
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.title, self.verdict = label(role="heading"), label(role="muted", wrap=True)
        self.effect, self.warning = label(role="lead", wrap=True), label(role="lead", wrap=True)
        self.reading, self.advice = label(role="lead", wrap=True), label(role="lead", wrap=True)
        self.where, self.counter = LiveLabel("Function", True), label(role="muted")
        self._texts = self.effect, self.reading, self.warning, self.advice
        self._call_number, self._waiting = label(role="muted"), spinner()
        self.commands = self._add_commands()
        self._lay_out()
        self.slider.valueChanged.connect(self._show_step)
        self.source.picked.connect(self._go_to_line)
        self.variables.picked.connect(self._go_to_origin)
        self.draws.clicked.connect(lambda index: self.go(self._draw_steps[index.row()]))
        self.runner.failed.connect(self._show_error)
        self.runner.busy_changed.connect(self._waiting.setVisible)
        window.closing.connect(self.close)
        window.closing.connect(self.runner.close)

    @property
    def index(self) -> int:
        return self.slider.value()

    def _add_commands(self) -> dict[str, QAction]:
        commands = {}
        for text, keys, slot, icon, tip in (
            ("First", "Home", partial(self.go, 0), "stage-back", "The beginning of the call"),
            ("Back", "PgUp,Left,Up", partial(self._move, -1), "event-back", "The line before"),
            ("Next line", "PgDown,Right,Down,Space", partial(self._move, 1), "event",
             "The next line that runs"),
            ("Step over", "Shift+Right", partial(self._step_over, 1), "step",
             "The next line, without entering a function"),
            ("Back over", "Shift+Left", partial(self._step_over, -1), "", ""),
            ("Last", "End", lambda: self.go(self.slider.maximum()), "stage", "The end of the call"),
            ("Previous call", "Ctrl+Left", partial(self._change_call, -1), "event-back",
             "The call before this one"),
            ("Next call", "Ctrl+Right", partial(self._change_call, 1), "event",
             "The next call that this stage made"),
        ):  # fmt: skip
            commands[text] = action = QAction(text, self)
            action.setShortcuts([QKeySequence(key) for key in keys.split(",")])
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{tip} ({shown})")
            action.triggered.connect(lambda _=False, slot=slot: slot())
            self._window.commands.set_icon(action, icon)
        self.addActions([*commands.values()])
        return commands

    def _lay_out(self) -> None:
        self.slider.setAccessibleName("Step")
        self.slider.setToolTip("Drag to move through the call")
        self.draws.setAccessibleName("Draws from rng")
        self.draws.setToolTip("Every draw of the call. Click one to go to its line")
        self.draws.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.draws.setUniformItemSizes(True)
        self.draws.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._scroller = QScrollArea()
        self._scroller.setWidget(self.variables)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.installEventFilter(self)
        for layer in (self._scroller.viewport(), self.variables):
            layer.setAutoFillBackground(False)
        for text in self._texts:
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        button = {
            name: action_button(action)
            for name, action in self.commands.items()
            if action.property("outline")
        }
        self._call_chooser = row(button["Previous call"], self._call_number, button["Next call"])
        self._draws_card = card(label("Draws from rng", "heading"), self.draws)
        code = card(row(label("Code", "heading"), (self.where, 1)), (self.source, 1))
        key = label(_KEY, "muted", wrap=True)
        values = card(label("Variables after this line", "heading"), (self._scroller, 1), key)
        self._sentences = card(*self._texts, None, spacing=2)
        self._sentences.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        onward = command_button("Next line", self.commands["Next line"], primary=True)
        close = Button("Close", self.close, "Go back to the main window (Esc)")
        transport = button["First"], button["Back"], onward, button["Step over"], button["Last"]
        page = column(
            row(self.title, self._waiting, None, self._call_chooser, spacing=12),
            self.verdict,
            (Split("lines", (column((code, 1), self._draws_card), 1), (values, 1)), 1),
            self._sentences,
            row(*transport, (self.slider, 1), self.counter, close, spacing=8),
        )
        fill(self, page, margin=10)
        # The keys always step, whatever was clicked last.
        for widget in (
            *transport,
            *button.values(),
            close,
            self.slider,
            self.draws,
            self._scroller,
        ):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for each in (onward, close):
            each.setAutoDefault(False)
        self.restyle()

    def restyle(self) -> None:
        for action in self.commands.values():
            self._window.commands.set_icon(action, action.property("outline"))
        self.warning.setStyleSheet(f"color: {theme.colours.bad}")
        self.reading.setStyleSheet(f"color: {theme.colours.accent}")
        line = self.fontMetrics().height()
        self._sentences.setMinimumHeight(round(4.6 * line) + 20)
        self.counter.setMinimumWidth(self.fontMetrics().horizontalAdvance("step 000 of 000"))
        self.draws.setFont(theme.monospace(1.15))
        rows = max(1, min(_VISIBLE_DRAWS, self.draws.count()))
        self.draws.setFixedHeight(rows * max(line, self.draws.sizeHintForRow(0)) + 4)
        self._fit_variables()
        self._show_step()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_variables()
        return False

    def _fit_variables(self) -> None:
        room = self._scroller.contentsRect().size()
        room.setWidth(room.width() - self._scroller.verticalScrollBar().sizeHint().width())
        self.variables.fit(room)

    def open_calls(self, calls: Calls) -> None:
        """Cover the main window, since code and genes side by side need all of its room."""
        if not self.isVisible():
            self.setWindowState(self._window.windowState() & Qt.WindowState.WindowFullScreen)
            self.setGeometry(self._window.geometry())
        self.calls, self.place = calls, calls.chosen
        self._change_call(0)
        self.show()
        self.raise_()
        self.activateWindow()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.runner.cancel()

    def _change_call(self, step: int) -> None:
        count = len(self.calls.invocations)
        self.place = max(0, min(self.place + step, count - 1))
        invocation = self.calls.invocations[self.place]
        code = invocation.code
        self.title.setText(
            f"The {code.role.replace('_', ' ')} '{code.name}' in {code.source.path.name}"
        )
        self._call_number.setText(f"call {self.place + 1:,} of {count:,}")
        self._call_chooser.setVisible(count > 1)
        self.commands["Previous call"].setEnabled(self.place > 0)
        self.commands["Next call"].setEnabled(self.place < count - 1)
        self._show_recording(None)
        self.runner.start(
            lambda post, cancelled: post(self._show_recording, record_lines(invocation, cancelled))
        )

    def _show_recording(self, recording: LineRecording | None) -> None:
        self.recording, steps = recording, recording.steps if recording else []
        is_wrong = recording and (recording.doubt or recording.invocation.failure)
        remark = self.calls.remark if self.place == self.calls.chosen else ""
        heading = f"{heading_of(recording)} {remark}" if recording else "Making the call again…"
        self._write_verdict(heading, bool(is_wrong))
        drawn = [(n, step.line, draw) for n, step in enumerate(steps) for draw in step.draws]
        self._draw_steps = [index for index, _, _ in drawn[:_MOST_DRAWS]]
        self.draws.clear()
        for _, line, draw in drawn[:_MOST_DRAWS]:
            QListWidgetItem(f"line {line}: {draw}", self.draws).setToolTip(tooltip(str(draw)))
        self._draws_card.setVisible(bool(drawn))
        self.source.show_recording(recording)
        self.variables.show_recording(recording)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(0, len(steps) - 1))
            self.slider.setValue(recording.opening if recording else 0)
        self.restyle()

    def _write_verdict(self, text: str, is_wrong: bool) -> None:
        self.verdict.setText(quoted(text.strip()))
        set_role(self.verdict, "error" if is_wrong else "muted")

    @Slot(object)
    def _show_error(self, error: Exception) -> None:
        self._write_verdict(str(error), True)
        if not isinstance(error, InputError):
            self._window.show_error(error)

    def go(self, index: int) -> None:
        self.slider.setValue(index)

    def _move(self, step: int) -> None:
        self.go(self.index + step)

    def _step_over(self, direction: int) -> None:
        if self.recording:
            self.go(self.recording.step_over(self.index, direction))

    @Slot(object, int)
    def _go_to_line(self, place: Place, direction: int) -> None:
        if self.recording:
            index = self.recording.next_execution(self.index, place, direction)
            if index is None:
                self.warning.setText(f"Line {place[1]} did not run in this call.")
                self.warning.show()
            else:
                self.go(index)

    @Slot(str, object)
    def _go_to_origin(self, name: str, cell: tuple[int, ...] | None) -> None:
        if self.recording:
            self.go(self.recording.origin(self.index, name, cell))

    @Slot()
    def _show_step(self) -> None:
        if self.recording is None:
            for text in (*self._texts, self.counter):
                text.clear()
            self.where.set_text("")
            return
        recording, index, steps = self.recording, self.index, self.recording.steps
        step = steps[index]
        self.source.light((step.source.filename, step.line), recording.is_at_fault(index))
        self.variables.show_step(index)
        if not (focus := self.variables.focus.toRect()).isNull():
            self._scroller.ensureVisible(0, focus.center().y(), 0, focus.height() // 2 + 4)
        drawn = "".join(f"{draw}.  " for draw in step.draws[:2])
        effect = f"{place_of(recording, index)}:  {drawn}{effect_of(recording, index)}"
        remarks = (remark(recording, index) for remark in (reading_of, warning_of, advice_of))
        for widget, sentence in zip(self._texts, (effect, *remarks), strict=True):
            widget.setText(sentence)
            widget.setVisible(bool(sentence))
        self.where.set_text(" → ".join(step.functions[-6:]))
        self.counter.setText(f"step {index + 1:,} of {len(steps):,}")
        self._show_draws(index)

    def _show_draws(self, index: int) -> None:
        """The latest draw so far is selected, and those still to come are grey."""
        made = bisect_right(self._draw_steps, index)
        self.draws.setCurrentRow(made - 1)
        for place in range(
            max(0, made - 2 * _VISIBLE_DRAWS), min(made + 2 * _VISIBLE_DRAWS, self.draws.count())
        ):
            colour = theme.colours.text if place < made else theme.colours.faint
            self.draws.item(place).setForeground(QColor(colour))
