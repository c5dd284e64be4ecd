"""The views that show one step at a time: events, their inner steps, and the sandbox's ribbons."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget
from shiboken6 import isValid

from engine.playback.event import Event
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Step
from muga_gui.session.frame import Frame
from muga_gui.views.event_view import EventView
from muga_gui.views.ribbons.canvas import Canvas
from muga_gui.views.ribbons.genotype_colours import GenotypeColours
from muga_gui.views.ribbons.ruler import IndexRuler
from muga_gui.views.stage_table import StageTable
from muga_gui.views.step_view import StepView
from muga_gui.widgets.layout import Button, card, column, fill, label, row, scrolled
from muga_gui.widgets.text import reading_milliseconds
from muga_gui.workspaces.lessons.views.base import Context, PageView

_STAGE_MILLISECONDS, _TICK_MILLISECONDS, _EVENT_MILLISECONDS = 8000, 40, 2000


class Slides(PageView):
    """It waits at one slide until the page is answered, and then plays those that follow."""

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.count, self.position = 1, 0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._play_on)
        self._counter = label(role="muted")
        self.back = Button("", partial(self.move_by, -1), "The step before (Alt+[)", "event-back")
        self.onward = Button("", partial(self.move_by, 1), "The next step (Alt+])", "event")
        self.transport = row(self._counter, self.back, self.onward)

    def show_slide(self, position: int) -> None:
        raise NotImplementedError

    def pace(self) -> tuple[int, int]:
        """The milliseconds for which the present slide stays, and the slides to go on by."""
        raise NotImplementedError

    def reveal(self) -> None:
        super().reveal()
        self._play_on()

    def move_by(self, steps: int) -> None:
        self._timer.stop()
        self.go_to(self.position + steps)

    def go_to(self, position: int) -> None:
        last = self.count - 1 if self.is_revealed else self.first_position
        self.position = max(0, min(position, last))
        self.show_slide(self.position)
        self.transport.setVisible(self.count > 1)
        # The number of steps may itself give the answer away.
        self._counter.setText(
            f"step {self.position + 1:,}" + f" of {self.count:,}" * self.is_revealed
        )
        self.back.setEnabled(self.position > 0)
        self.onward.setEnabled(self.position < last)

    @property
    def first_position(self) -> int:
        """The slide at which the page opens."""
        return 0

    def _play_on(self) -> None:
        self.go_to(self.position + self.pace()[1])
        if self.position < self.count - 1:
            self._timer.start(self.pace()[0])


class _AnyEvent(QStackedWidget):
    """An event whose figure is a drawing, as a tree's is, needs the view of inner steps."""

    def __init__(self) -> None:
        super().__init__()
        self.views = EventView(), StepView()
        for view in self.views:
            self.addWidget(view)

    def show_event(self, event: Event) -> None:
        figure = event.figure
        view = self.views[figure.is_drawing]
        view.show_text(event.text, figure)
        self.setCurrentWidget(view)


class OneEvent(PageView):
    names = ("event",)

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.view = _AnyEvent()
        if self.opening.event:
            self.view.show_event(self.opening.event)
        else:
            self.view.views[0].show_text(self.opening.missing_event(self.page))
        fill(self, card(self.view))


class Stage(Slides):
    """The page's event and the rest of its stage, above the stage's tables."""

    names = ("stage",)

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.view, self.tables = _AnyEvent(), [StageTable() for _ in range(3)]
        self._cards = [card(table, margin=4) for table in self.tables]
        event = self.opening.event
        self._events = [e for e in event.phase.events if e.index >= event.index] if event else []
        self.count = max(1, len(self._events))
        for table in self.tables:
            table.setToolTip("")
        shown = card(row((self.view, 1), column(None, self.transport)))
        tables = row(*((each, 1) for each in self._cards), spacing=8)
        fill(self, column((shown, 2), (tables, 3), spacing=8))
        self.go_to(0)

    def show_slide(self, position: int) -> None:
        playback, panels = self.opening.playback, []
        if playback and self._events:
            playback.seek(self._events[position].index)
            self.view.show_event(playback.event)
            panels = playback.panels()
            for table, panel in zip(self.tables, panels, strict=False):
                table.show_panel(playback, *panel)
        else:
            self.view.views[0].show_text(self.opening.missing_event(self.page))
        for number, frame in enumerate(self._cards):
            frame.setVisible(number < len(panels))

    def pace(self) -> tuple[int, int]:
        each = max(1, min(_EVENT_MILLISECONDS, _STAGE_MILLISECONDS // self.count))
        return max(each, _TICK_MILLISECONDS), -(-_TICK_MILLISECONDS // each)


class InnerSteps(Slides):
    names = ("steps",)

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self.view, self.count = StepView(), max(1, len(self.opening.steps))
        fill(self, card((self.view, 1), row(None, self.transport)))
        self.go_to(self.first_position)

    @property
    def first_position(self) -> int:
        return min(self.page.step, self.count) - 1

    def show_slide(self, position: int) -> None:
        if shown := (self.opening.steps[position] if self.opening.steps else self.opening.event):
            self.view.show_text(shown.text, shown.figure)
        else:
            self.view.show_text(self.opening.missing_event(self.page))

    def pace(self) -> tuple[int, int]:
        return reading_milliseconds(self.view.text), 1


class Ribbons(Slides):
    """It shows the steps of the page's operations, and afterwards follows the run."""

    names = ("ribbons",)

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        colours, operations = GenotypeColours(), self.opening.operations
        self.canvas, self.ruler = Canvas(colours), IndexRuler(colours)
        self.canvas.setToolTip("")
        self.sentence = label("", "lead", wrap=True)
        self._steps = [step for operation in operations for step in operation.steps]
        if self._steps:
            self._steps.insert(0, Step(self._steps[0].state, ""))
        self.count = max(1, len(self._steps))
        self._generation = self.page.start if operations else None
        self._is_waiting = False
        heading = row((self.sentence, 1), self.transport)
        fill(self, card(self.ruler, (scrolled(self.canvas), 1), heading))
        self.go_to(0)

    def show_slide(self, position: int) -> None:
        if self._steps:
            self._show(self._steps[position])

    def pace(self) -> tuple[int, int]:
        return reading_milliseconds(self.sentence.text()), 1

    def show_frame(self, frame: Frame) -> None:
        if frame.generation != self._generation and not self._is_waiting:
            self._generation, self._is_waiting = frame.generation, True
            snapshot = frame.snapshot
            self.session.submit(lambda _: SandboxState.of(snapshot), self._follow, self._refuse)

    def _follow(self, state: SandboxState) -> None:
        if isValid(self):
            self._is_waiting = False
            self._timer.stop()
            self._show(Step(state, ""))
            if self.session.frame:
                self.show_frame(self.session.frame)

    def _refuse(self, error: BaseException) -> None:
        if isValid(self):
            self.sentence.setText(str(error))

    def _show(self, step: Step) -> None:
        self.sentence.setText(step.sentence)
        self.canvas.show_step(step)
        self.ruler.show_step(step)
