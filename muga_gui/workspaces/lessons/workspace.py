"""The Lessons workspace."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, QTimer, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QStackedWidget

from engine.support.errors import InputError
from engine.teaching.lessons import playing
from engine.teaching.lessons.lesson import Lesson, Page, lesson_titles, present_name, read_lesson
from engine.teaching.lessons.measuring import Measured, measure_page
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Runner
from muga_gui.session.session import PREPARING
from muga_gui.shell.tabs import TABS
from muga_gui.shell.window import Window, Workspace
from muga_gui.views.fields import Choice
from muga_gui.widgets.dialogs import ask_open_path, confirmed
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.layout import Button, card, column, command_button, fill, label, row
from muga_gui.workspaces.lessons.course import Course
from muga_gui.workspaces.lessons.guide import Guide
from muga_gui.workspaces.lessons.views.base import Context
from muga_gui.workspaces.lessons.views.layout import PageViews

_SECONDS_TO_WATCH = 5
_GUIDE_SHARE = 0.4
"""The text may take this much of the height. Longer text scrolls."""
_MARGIN = 10
_WAITING = "Press “Set up this page” to put the lesson's run in place of the present one."
_GETTING_READY = "This page is being prepared. The first time, that takes some seconds."
_ANSWER_FIRST = "Choose one of the answers first. Your prediction starts the run."


class Prepared(NamedTuple):
    run_number: int
    opening: playing.Opening


def _prepare(page: Page, run: Experiment) -> Prepared:
    timeline = playing.open_page(page)
    opening = playing.Opening.of(page, timeline)
    compared = playing.compared_setup(page, timeline.setup) if page.compared_changes else None
    run.adopt(timeline)
    run.drop_variant()
    run.comparing = page.compare and not compared
    if compared:
        run.compare_with(compared)
    return Prepared(run.run_number, opening)


class Lessons(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.course = Course(window.settings)
        self.key = next(iter(lesson_titles()))
        self.lesson: Lesson = read_lesson(self.key)
        self.page_number = 0
        self.outcome: playing.Outcome | None = None
        self.views: PageViews | None = None
        self.runner = Runner(self)
        self._prepared: Prepared | None = None
        self._is_preparing = False
        self._measured: Measured | None = None
        self._answer: str | None = None
        """The prediction, which is empty if the page was run without one."""
        self._lesson_request = self._page_request = 0
        """The numbers of the latest requests. The answers to earlier ones are dropped."""
        self._add_commands()
        self._lay_out()
        self.choice.edited.connect(self.receive)
        self.guide.answered.connect(self._predict)
        self.runner.failed.connect(self._refuse)
        self.runner.progressed.connect(self._show_progress)
        self.session.frame_changed.connect(self._judge)  # The run may end behind another tab.
        self._show_page()
        self._resume()

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.page_number]

    @property
    def holds_the_run(self) -> bool:
        # A command given while the page is being prepared would reach the page's run.
        return self._is_preparing or self._awaits_answer

    @property
    def _awaits_answer(self) -> bool:
        return bool(self._prepared) and self.page.acts and self._answer is None

    def receive(self, payload: str | Path | tuple[str | Path, int]) -> None:
        """Open one of our lessons by name, or a file, at a page or else the first not yet done."""
        self._lesson_request = request = self._lesson_request + 1
        named, number = payload if isinstance(payload, tuple) else (payload, None)
        source = present_name(named)

        def refuse(error: BaseException) -> None:
            self._list_lessons()
            listing = self.course.listings.get(str(source))
            if listing and listing.is_own and isinstance(error, InputError):
                text = str(error) if os.path.exists(source) else f"{source} is no longer there."
                remove = "Remove it from the list", partial(self._remove, str(source))
                self.main_window.notices.show_error(text, remove)
            else:
                self.session.failed.emit(error)

        def opened(lesson: Lesson) -> None:
            if request == self._lesson_request:
                self.lesson, self.key = lesson, self.course.include(source, lesson)
                first, last = self.course.first_open_page(self.key), len(lesson.pages) - 1
                self._turn_to(first if number is None else min(number, last))

        self.session.submit(lambda _: read_lesson(source), opened, refuse)

    def show_frame(self, frame: Frame) -> None:
        if self._prepared is None or self.views is None:
            return
        page = self.page
        has_moved = frame.edits or not frame.generation == frame.end == page.start
        if frame.run_number != self._prepared.run_number or (self._awaits_answer and has_moved):
            self._turn_to(self.page_number, set_up=False)
        else:
            self.views.show_frame(frame)

    def turn_page(self, step: int) -> None:
        """A presenter's Next runs the page before it leaves it."""
        if step > 0 and self._awaits_answer:
            self._predict("")
        elif not (step > 0 and self._is_preparing):
            self._turn(step)

    def present(self, on: bool) -> None:
        self.choice.setHidden(on)

    def shut_down(self) -> None:
        for runner in self.findChildren(Runner):
            runner.close()

    def restyle(self) -> None:
        self.choice.setFixedWidth(44 * self.fontMetrics().horizontalAdvance("0"))
        QTimer.singleShot(0, self, self._fit_guide)  # It waits for the new fonts.

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_guide()

    def _add_commands(self) -> None:
        add = partial(self.main_window.commands.add, owner=self)
        run, file = partial(add, "Run", group=6), partial(add, "File", group=1)
        self._start = run("Run this page", "F5", self._run_unless_asked, icon="play")
        self._back = run("Previous page", "Shift+F7", partial(self._turn, -1), icon="event-back")
        self._onward = run("Next page", "F7", partial(self._turn, 1), icon="event")
        self._again = run("Set up this page", "Ctrl+F7", partial(self._turn, 0), icon="reset")
        run("Previous step of the view", "Alt+[", partial(self._move_views, -1))
        run("Next step of the view", "Alt+]", partial(self._move_views, 1))
        file("Open a lesso&n…", "Ctrl+L", self._ask_for_file, icon="open")
        self._removal = file(
            "Remove this lesson from the list", "", lambda: self._remove(self.key),
            tip="Take one of your own lessons off the list. Its file stays",
        )  # fmt: skip
        file("Forget my progress…", "", self._forget, tip="Mark every page as not done")

    def _lay_out(self) -> None:
        self.choice = Choice({}, "Lesson", "Choose a lesson. A tick marks those that are done.")
        self.choice.setMaxVisibleItems(40)
        self.choice.title_of = self._title_of
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.guide, self._counter, self.title = Guide(), label(role="muted"), label("", "lead")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.back = command_button("Back", self._back)
        self.onward = command_button("Next", self._onward)
        self.again = command_button("", self._again)
        self.explore = Button("", self._explore, "Go on with this run in another workspace")
        title = row((self.title, 1))
        title.setProperty("reading", True)
        steps = self.explore, self.choice, self.again, self.back, self._counter, self.onward
        self._heading = row((title, 1), *steps, spacing=8)
        self._band = card(self._heading, (self.guide, 1), margin=_MARGIN, spacing=6)
        self._stage = QStackedWidget()
        self._set_up = command_button("Set up this page", self._again, primary=True)
        self._waiting = label(_WAITING, "muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage.addWidget(card(None, self._waiting, row(None, self._set_up, None), None))
        fill(self, column(self._band, (self._stage, 1), spacing=8))
        self.restyle()

    def _fit_guide(self) -> None:
        """The text takes the height that it needs. On a page without views, that is all of it."""
        is_alone = self.views is not None and bool(self._prepared) and not self.views.shown
        set_shown(self._stage, not is_alone)
        whole = self.height() - self._heading.sizeHint().height() - 3 * _MARGIN
        room = QSize(
            self.width() - 2 * _MARGIN - 2, round(whole * (1 if is_alone else _GUIDE_SHARE))
        )
        needed = self.guide.fit(room)
        self.guide.setMinimumHeight(0 if is_alone else needed)
        self.guide.setMaximumHeight(self.maximumHeight() if is_alone else needed)

    def _title_of(self, key: str) -> str:
        listing = self.course.listings[key]
        return "✓ " * (self.course.pages_done(key) == listing.pages) + listing.title

    def _list_lessons(self) -> None:
        options: dict[str, str | None] = {}
        for key, listing in self.course.listings.items():
            done = self.course.pages_done(key)
            progress = f"{done} of {listing.pages} pages done" * (0 < done < listing.pages)
            where = Path(key).name * listing.is_own
            options |= {listing.heading: None, key: ", ".join(filter(None, (where, progress)))}
        self.choice.clear()
        self.choice.offer(options)
        self.choice.show_value(self.key)

    def _resume(self) -> None:
        """Go back to the last page. Merely looking at this tab never costs the user a run."""
        key, number = self.course.place

        def opened(lesson: Lesson | None) -> None:
            if self._lesson_request == self._page_request == 0:
                if lesson:
                    self.lesson, self.key = lesson, self.course.include(key, lesson)
                frame, last = self.session.frame, len(self.lesson.pages) - 1
                self._turn_to(min(number, last) if lesson else 0, not frame or frame.end == 0)

        self.session.submit(lambda _: read_lesson(key), opened, lambda _: opened(None))

    def _ask_for_file(self) -> None:
        if path := ask_open_path(self, "Open a lesson", "Lessons (*.toml)"):
            self.receive(path)

    def _remove(self, key: str) -> None:
        self.course.remove(key)
        if key == self.key:
            self.receive(next(iter(lesson_titles())))
        else:
            self._list_lessons()

    def _forget(self) -> None:
        text = "Every page of every lesson will count as not done."
        if confirmed(self, "Forget your progress?", text, "Forget it"):
            self.course.forget_progress()
            self._list_lessons()

    def _turn(self, pages: int) -> None:
        number = self.page_number + pages
        if pages > 0 and not self.page.acts:  # A page that only has to be read is done now.
            self.course.finish(self.key, self.page_number)
        if 0 <= number < len(self.lesson.pages):
            self._turn_to(number)
        elif number > 0 and (following := self.course.after(self.key)):
            self.receive(following)

    def _turn_to(self, number: int, set_up: bool = True) -> None:
        self._page_request += 1
        self.page_number = number
        self.outcome = self._prepared = self._answer = self._measured = None
        self.runner.cancel()
        self.course.visit(self.key, number)
        if not self.page.acts and number == len(self.lesson.pages) - 1:
            self.course.finish(self.key, number)
        self._is_preparing = set_up and self.session.may_discard()
        self._show_page()
        if self._is_preparing:
            ready = partial(self._show_prepared, self._page_request)
            refused = partial(self._refuse_request, self._page_request)
            self.session.submit(partial(_prepare, self.page), ready, refused, PREPARING)
        else:
            self._drop_views()

    def _show_page(self) -> None:
        self.title.setText(self.page.title)
        self.guide.show_page(self.page)
        self._list_lessons()
        self._show_state()

    def _drop_views(self) -> None:
        if self.views:
            for view in self.views.shown.values():
                view.stop()
            self._stage.removeWidget(self.views)
            self.views.deleteLater()
        self.views = None

    @Slot(object)
    def _refuse(self, error: BaseException) -> None:
        self._turn_to(self.page_number, set_up=False)
        self.session.failed.emit(error)

    def _refuse_request(self, request: int, error: BaseException) -> None:
        if request == self._page_request:
            self._refuse(error)

    def _show_prepared(self, request: int, prepared: Prepared) -> None:
        self.session.disposable_run = prepared.run_number
        if request != self._page_request or self.session.frame is None:
            return
        self._drop_views()
        self._prepared, self._is_preparing = prepared, False
        self.views = PageViews(Context(self.page, prepared.opening, self.session))
        self._stage.setCurrentIndex(self._stage.addWidget(self.views))
        self._show_state()
        if self.session.frame.run_number == prepared.run_number:
            self.show_frame(self.session.frame)

    def _show_state(self) -> None:
        page, is_last = self.page, self.page_number == len(self.lesson.pages) - 1
        is_done = bool(self.outcome) or not page.acts
        self._waiting.setText(_GETTING_READY if self._is_preparing else _WAITING)
        self._set_up.setHidden(self._is_preparing)
        self.guide.allow_answers(self._prepared is not None)
        self.explore.setVisible(bool(page.workspace) and is_done)
        self.explore.setText(f"Try it in {TABS[page.workspace].title}" if page.workspace else "")
        self.back.setEnabled(self.page_number > 0)
        self.onward.setText("Next lesson" if is_last else "Next")
        self.onward.setEnabled(not is_last or self.course.after(self.key) is not None)
        self.onward.set_primary(is_done)
        self._counter.setText(f"{self.page_number + 1} of {len(self.lesson.pages)}")
        self._start.setEnabled(self._awaits_answer)
        self._start.setShortcut("F5" * self._awaits_answer)  # At other times the key is Run's.
        self._removal.setEnabled(self.key not in lesson_titles())
        self._fit_guide()
        if self in self.main_window.workspaces:
            self.main_window.offer_commands()

    def _run_unless_asked(self) -> None:
        if self.page.question:
            self.main_window.notices.show_info(_ANSWER_FIRST)
        else:
            self._predict("")

    def _move_views(self, steps: int) -> None:
        for view in self.views.shown.values() if self.views else ():
            view.move_by(steps)

    @Slot(str)
    def _predict(self, answer: str) -> None:
        if not (self._prepared and self.views and self._awaits_answer):
            return
        page, opening, self._answer = self.page, self._prepared.opening, answer
        self.main_window.notices.dismiss_info()
        self.onward.setFocus()  # The answer's button goes, and Qt would pick any other.
        self.guide.show_prediction(answer)
        self.views.reveal()
        if self.session.frame:
            self.views.show_frame(self.session.frame)
        self._show_state()
        if page.edits:
            self.session.submit(lambda run: opening.edit(run.timeline), notice=PREPARING)
        if page.measures:
            self.runner.compute(partial(measure_page, page, opening.start), self._show_measured)
        if page.run:
            self.session.run(pace=max(2, round(page.run / _SECONDS_TO_WATCH)))

    @Slot(float)
    def _show_progress(self, share: float) -> None:
        for view in self.views.shown.values() if self.views else ():
            view.show_progress(share)

    def _show_measured(self, measured: Measured) -> None:
        self._measured = measured
        for view in self.views.shown.values() if self.views else ():
            view.show_measured(measured)
        if self.session.frame:
            self._judge(self.session.frame)

    @Slot(object)
    def _judge(self, frame: Frame) -> None:
        page, prepared, answer, measured = self.page, self._prepared, self._answer, self._measured
        if (
            not prepared
            or answer is None
            or self.outcome
            or frame.run_number != prepared.run_number
        ):
            return
        has_run = frame.generation >= page.start + page.run and not frame.running
        if has_run and bool(frame.edits) >= page.edits and bool(measured) >= page.measures:
            compared = frame.compared.snapshot if frame.compared else None
            facts = measured.facts if measured else None
            self.outcome = playing.judge(page, prepared.opening, frame.snapshot, compared, facts)
            self.guide.show_outcome(self.outcome, answer)
            self.course.finish(self.key, self.page_number)
            self._list_lessons()
            self._show_state()

    def _explore(self) -> None:
        assert self.page.workspace
        self.main_window.open_workspace(self.page.workspace)
