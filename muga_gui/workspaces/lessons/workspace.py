"""The Lessons workspace."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QComboBox, QStackedWidget

from engine.playback import Playback
from engine.playback.tracing import next_generation
from engine.simulation.snapshot import Snapshot
from engine.teaching.lessons import playing
from engine.teaching.lessons.lesson import Lesson, Page, lesson_titles, read_lesson
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import PREPARING
from muga_gui.shell.tabs import TABS
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.fields import Choice
from muga_gui.widgets.dialogs import ask_open_path
from muga_gui.widgets.layout import Button, Split, card, command_button, fill, label, row
from muga_gui.workspaces.lessons.guide import Guide
from muga_gui.workspaces.lessons.views import PageViews

_SECONDS_TO_WATCH = 5
_WAITING = "Press “Set up this page” to put the lesson's run in place of the present one."


class Prepared(NamedTuple):
    run_number: int
    start: Snapshot
    playback: Playback | None


def _prepare(page: Page, run: Experiment) -> Prepared:
    timeline = playing.open_page(page)
    start = timeline.snapshot()
    playback = next_generation(timeline) if page.event else None
    run.adopt(timeline)
    run.drop_variant()
    run.comparing = page.compare
    return Prepared(run.run_number, start, playback)


class Lessons(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._sources: dict[str, str | Path] = {
            title: name for name, title in lesson_titles().items()
        }
        self.lesson: Lesson = read_lesson(next(iter(self._sources.values())))
        self.page_number = 0
        self.outcome: playing.Outcome | None = None
        self.views: PageViews | None = None
        self._prepared: Prepared | None = None
        self._answer: str | None = None
        """The prediction, which is empty if the page was run without one."""
        self._lay_out()
        self.choice.edited.connect(lambda title: self.receive(self._sources[title]))
        self.guide.quiz.answered.connect(self._predict)
        # Merely looking at this tab never costs the user a run.
        self._turn_to(0, set_up=not self.session.frame or self.session.frame.end == 0)

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.page_number]

    def receive(self, payload: str | Path) -> None:
        """Open one of our lessons by name, or a lesson file."""
        self.session.submit(lambda _: read_lesson(payload), partial(self._open, payload))

    def show_frame(self, frame: Frame) -> None:
        prepared, page = self._prepared, self.page
        if prepared is None or self.views is None:
            return
        if frame.run_number != prepared.run_number:
            self._turn_to(self.page_number, set_up=False)
            return
        self.views.show_frame(frame)
        done = frame.generation >= page.start + page.run and bool(frame.edits) >= page.edits
        if page.acts and done and not frame.running and self.outcome is None:
            compared = frame.compared.snapshot if frame.compared else None
            self.outcome = playing.judge(
                page, prepared.start, frame.snapshot, compared, prepared.playback
            )
            self.guide.show_outcome(self.outcome, self._answer or "")
            self._show_buttons()

    def turn_page(self, step: int) -> None:
        """A presenter's Next runs the page before it leaves it."""
        has_run = self._answer is not None or self.outcome is not None
        if step > 0 and self._prepared and self.page.acts and not has_run:
            self._predict("")
        else:
            self._turn(step)

    def present(self, on: bool) -> None:
        self.choice.setHidden(on)

    def restyle(self) -> None:
        """Large text gets longer lines, so that a page and its answers need no scrolling."""
        wanted = QFontMetrics(QApplication.font()).horizontalAdvance("0") * 48
        self.guide.setMinimumWidth(min(wanted, self.screen().availableSize().width() * 3 // 10))

    def _lay_out(self) -> None:
        add = partial(self.main_window.commands.add, owner=self)
        run = partial(add, "Run", group=6)
        back = run("Previous page", "Shift+F7", partial(self._turn, -1), icon="event-back")
        onward = run("Next page", "F7", partial(self._turn, 1), icon="event")
        again = run("Set up this page", "Ctrl+F7", partial(self._turn, 0), icon="reset")
        add("File", "Open a lesso&n…", "Ctrl+L", self._ask_for_file, icon="open", group=1)
        self.choice = Choice(dict.fromkeys(self._sources, ""), "Lesson", "Choose a lesson")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.guide, self._counter = Guide(), label(role="muted")
        self.back = command_button("Back", back)
        self.onward = command_button("Next", onward, primary=True)
        self.again = command_button("", again)
        self.go = Button("Run it", lambda: self._predict(""), "Run this page", "play", primary=True)
        self.explore = Button("", self._explore, "Go on with this run in another workspace")
        self._stage = QStackedWidget()
        set_up = command_button("Set up this page", again, primary=True)
        waiting = label(_WAITING, "muted", wrap=True)
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage.addWidget(card(None, waiting, row(None, set_up, None), None))
        steps = row(self.back, self.again, None, self._counter, None, self.onward)
        side = card(
            self.choice, (self.guide, 1), self.go, self.explore, steps, margin=10, spacing=8
        )
        fill(self, Split("lessons", (side, 27), (self._stage, 73)))
        self.restyle()

    def _ask_for_file(self) -> None:
        if path := ask_open_path(self, "Open a lesson", "Lessons (*.toml)"):
            self.receive(path)

    def _open(self, source: str | Path, lesson: Lesson) -> None:
        ours = source in lesson_titles()
        title = lesson.title if ours else f"{lesson.title} ({Path(source).name})"
        self.lesson, self._sources[title] = lesson, source
        self.choice.offer(dict.fromkeys(self._sources, ""))
        self.choice.show_value(title)
        self._turn_to(0)

    def _turn(self, pages: int) -> None:
        number, following = self.page_number + pages, self.choice.currentIndex() + 1
        if 0 <= number < len(self.lesson.pages):
            self._turn_to(number)
        elif number > 0 and following < self.choice.count():
            self.receive(self._sources[self.choice.itemText(following)])

    def _turn_to(self, number: int, set_up: bool = True) -> None:
        self.page_number, self.outcome, self._prepared, self._answer = number, None, None, None
        self.guide.show_page(self.page)
        self._show_buttons()
        if set_up and self.session.may_discard():
            ready = partial(self._show_prepared, self.page)
            self.session.submit(partial(_prepare, self.page), ready, self._refuse, PREPARING)
        else:
            self._stage.setCurrentIndex(0)

    def _refuse(self, error: BaseException) -> None:
        self._stage.setCurrentIndex(0)  # This hides the previous page's views.
        self.session.failed.emit(error)

    def _show_prepared(self, page: Page, prepared: Prepared) -> None:
        self.session.disposable_run = prepared.run_number
        if page is not self.page or self.session.frame is None:
            return
        if self.views:
            self._stage.removeWidget(self.views)
            self.views.deleteLater()
        self._prepared, self.views = prepared, PageViews(page, prepared.start, prepared.playback)
        self._stage.setCurrentIndex(self._stage.addWidget(self.views))
        self._show_buttons()
        if self.session.frame.run_number == prepared.run_number:
            self.show_frame(self.session.frame)

    def _show_buttons(self) -> None:
        page, last = self.page, self.page_number == len(self.lesson.pages) - 1
        self.guide.quiz.setEnabled(self._prepared is not None)
        self.go.setVisible(
            bool(self._prepared and page.acts and not (page.question or self.outcome))
        )
        self.explore.setVisible(bool(page.workspace and (self.outcome or not page.acts)))
        self.explore.setText(f"Try it in {TABS[page.workspace].title}" if page.workspace else "")
        self.back.setEnabled(self.page_number > 0)
        self.onward.setText("Next lesson" if last else "Next")
        self.onward.setEnabled(not last or self.choice.currentIndex() < self.choice.count() - 1)
        self._counter.setText(f"{self.page_number + 1} of {len(self.lesson.pages)}")

    @Slot(str)
    def _predict(self, answer: str) -> None:
        page, self._answer = self.page, answer
        self.guide.show_prediction(answer)
        self.go.hide()
        if page.edits:
            self.session.submit(lambda run: playing.edit(page, run.timeline), notice=PREPARING)
        if page.run:
            self.session.run(pace=max(2, round(page.run / _SECONDS_TO_WATCH)))

    def _explore(self) -> None:
        assert self.page.workspace
        self.main_window.open_workspace(self.page.workspace)
