"""The Operator bench workspace: forms, parents, results and checks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QToolButton

from engine.bench import Sample, Subject
from engine.bench.roles import BENCH_ROLES
from engine.bench.trials import TRIALS
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.setups.documents import overridden
from engine.setups.setup import Setup
from engine.simulation.state import Rows
from engine.support.errors import InputError, RunError
from engine.timeline.loading import load
from muga_gui.plugins.lines_button import open_lines
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Runner
from muga_gui.shell.saving import save_picture
from muga_gui.shell.window import Window, Workspace
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.layout import Split, action_button, card, fill, label, row
from muga_gui.widgets.pane import PaneButtons
from muga_gui.workspaces.bench.arrangement import Arrangement, problem_for
from muga_gui.workspaces.bench.check_list import CheckList
from muga_gui.workspaces.bench.controls import Controls
from muga_gui.workspaces.bench.jobs import Jobs
from muga_gui.workspaces.bench.results import MANY_TRIALS, ONE_APPLICATION, Results
from muga_gui.workspaces.bench.sample_table import SampleTable

_BUTTON_TEXT_DIGITS = 115  # a window narrower than this many digits shows only icons


class Bench(Workspace):
    """Every change is tried at once, while this tab is in front."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.arrangement: Arrangement | None = None
        self._run_setup: Setup | None = None
        self._stale = self._presenting = False
        self._fitted = 0, 0
        self.runner = Runner(self)
        self._jobs = Jobs(self)
        self._actions = self._add_commands()
        self.controls = Controls(self._button("compare"))
        self.parents, self.offspring = SampleTable("Parents"), SampleTable("Offspring")
        self._sample_title = label(role="heading")
        self.sample_error = label(role="error", wrap=True)
        self._samplers = self._button("random"), self._button("take")
        self._page_buttons = {
            self._button("inside"): ONE_APPLICATION,
            self._button("once"): ONE_APPLICATION,
            self._button("many"): MANY_TRIALS,
        }
        """The buttons that belong to one page of the results."""
        tools = *self._page_buttons, self._icon_button("export")
        self.results, self.checks = Results(window, self._icon_button("stop"), tools), CheckList()
        self.results.trials.caption = self._caption
        self._lay_out()
        self._connect()

    def _add_commands(self) -> dict[str, QAction]:
        add = partial(self.main_window.commands.add, owner=self, group=7)
        # fmt: off
        return {
            "once": add("Run", "Apply &once", "Ctrl+Shift+Return",
                        partial(self._apply, ONE_APPLICATION), icon="step",
                        tip="Apply the operator to the parents, and draw what it did"),
            "many": add("Run", f"Apply {TRIALS:,} &times", "Ctrl+Return",
                        partial(self._apply, MANY_TRIALS), icon="play",
                        tip="Measure the operator again, with new random numbers"),
            "inside": add("View", "Inner steps", "Alt+Down", self._set_inside, icon="step-into",
                          checkable=True, tip="Show how the operator made each event"),
            "stop": add("Run", "Stop the trials", "Esc", self._stop, icon="stop"),
            "compare": add("View", "Two operators side by side", "Alt+2", self._compare,
                           icon="compare", checkable=True),
            "take": add("Edit", "Take from the run", "Alt+T", self._take_from_run, icon="copy",
                        tip="Use the run's problem and its present population"),
            "random": add("Edit", "Random parents", "Alt+G", self._randomise, icon="dice"),
            "add": add("Edit", "Add a random row", "Alt+Ins",
                       lambda: self._table().add_random_row(), icon="add"),
            "remove": add("Edit", "Remove the selected rows", "Alt+Del",
                          lambda: self._table().remove_rows(), icon="remove"),
            "export": add("File", "Export the results…", "Ctrl+E", self._export, icon="export",
                          tip="Save the figures and charts as PNG or SVG"),
        }
        # fmt: on

    def _button(self, name: str) -> QToolButton:
        button = action_button(self._actions[name])
        button.setAccessibleName(button.text())
        return button

    def _icon_button(self, name: str) -> QToolButton:
        button = self._button(name)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        return button

    def _lay_out(self) -> None:
        edits = *map(self._icon_button, ("add", "remove")), *self._samplers
        tables = row(self.parents, self.offspring, spacing=12)
        heading = row(self._sample_title, None, *edits, spacing=2)
        sample = card(heading, self.sample_error, (tables, 1))
        buttons, layout = PaneButtons(sample, "Parents", tables), heading.layout()
        buttons.caption = self._caption
        assert layout
        layout.addWidget(buttons)
        self.sample_error.hide()
        self._middle = Split("bench-middle", (sample, 22), (self.results, 78), vertical=True)
        self._checks_card = card(label("Checks", "heading"), (self.checks, 1))
        self._side = Split("bench-side", (self.controls, 1), (self._checks_card, 1), vertical=True)
        fill(self, Split("bench-columns", (self._side, 25), (self._middle, 75)))

    def _connect(self) -> None:
        self.results.pages.currentChanged.connect(self._show_page_buttons)
        self._show_page_buttons()
        self.runner.failed.connect(self._show_failure)
        self.runner.busy_changed.connect(self._actions["stop"].setEnabled)
        self.runner.busy_changed.connect(self.results.show_busy)
        self._jobs.checked.connect(self.checks.show_reports)
        self._jobs.checked.connect(self._show_side)
        self.checks.case_chosen.connect(partial(open_lines, self.main_window))
        self._jobs.scored.connect(self._show_sample)
        self._jobs.applied.connect(self.results.show_application)
        self._jobs.tallied.connect(self.results.show_tallied)
        self.session.setup_changed.connect(self._follow_plugins)
        self.controls.role_chosen.connect(lambda role: self._change(role=role))
        self.controls.operator_edited.connect(self._edit_operator)
        self.controls.problem_form.edited.connect(self._edit_problem)
        for name, table in (("parents", self.parents), ("children", self.offspring)):
            table.edited.connect(partial(self._edit_rows, name))
            table.refused.connect(self._show_sample_error)

    def show_frame(self, frame: Frame) -> None:
        old, self._run_setup = self._run_setup, frame.setup
        if old is None or self.arrangement is None:
            self.arrange(Arrangement(frame.setup, comparing=self._actions["compare"].isChecked()))
        elif old is not frame.setup:
            self.arrange(self.arrangement.following(old, frame.setup))

    def receive(self, payload: Any) -> None:
        """Put a `Component` on the bench, and change to a problem that it fits if necessary."""
        if not isinstance(payload, Component) or self.arrangement is None:
            return
        chosen = self.arrangement.with_subject(0, Subject.of(payload))
        if payload.fits(chosen.problem.encoding):
            self.arrange(chosen)
            return
        self.session.submit(
            lambda _: problem_for(payload), lambda new: self.arrange(chosen.with_problem_of(new))
        )

    def arrange(self, new: Arrangement) -> None:
        self.arrangement, role = new, BENCH_ROLES[new.role]
        self.controls.show_arrangement(new)
        self._show_sample_error("")
        self._show_sample(new.problem, new.sample)
        self.offspring.setVisible(role.takes_children)
        self._sample_title.setText("Parents" + " and offspring" * role.takes_children)
        self._fit_parents()
        self._stale = not self.isVisible()
        if not self._stale:
            self.results.expect(len(new.subjects))
            self.runner.start(partial(self._jobs.run, new))

    @Slot(object, object)
    def _show_sample(self, problem: Problem, sample: Sample) -> None:
        self.parents.show_sample(problem, sample.parents)
        self.offspring.show_sample(problem, sample.children)

    def turn_page(self, step: int) -> None:
        """Go through the events of one application, and then on to the next application."""
        pages, shown = self.results.pages, [a for a in self.results.applications if a.isVisible()]
        if pages.currentIndex() != ONE_APPLICATION:
            pages.setCurrentIndex(ONE_APPLICATION)
        elif movable := [each for each in shown if each.can_move(step)]:
            for each in movable:
                each.move_by(step)
        elif self.arrangement and self.arrangement.seed + step >= 0:
            self._change(seed=self.arrangement.seed + step)

    def page_keys(self) -> dict[str, Any]:
        """The page's population is the bench's parents, and its operator the bench's."""
        if (shown := self.arrangement) is None:
            return {}
        first, *second = (
            {f"{shown.role}.{key}": value for key, value in {"name": it.name, **it.values}.items()}
            for it in shown.subjects
        )
        parents = shown.sample.parents
        genotypes = map(shown.problem.encoding.text, parents.genes.repeat(parents.copies, axis=0))
        population = {"kind": "multiset", "size": len(parents), "first": list(genotypes)}
        setup = shown.setup.changed({**first, "population": population})
        plots = self.results.trials.plots
        chart = next((key for key, it in plots.items() if it.isVisible() and key != "cloud"), "")
        compare = {
            key: value for each in second for key, value in each.items() if value is not None
        }
        keys = {"bench": shown.role, "chart": chart, "compare": compare}
        return {"setup": setup, "start": 0, "show": ["bench"], **keys}

    def present(self, on: bool) -> None:
        self._presenting = on
        self._show_side()

    @Slot()
    def _show_side(self) -> None:
        """A presentation has no forms, and shows the checks only if they have found something."""
        has_news = any(report.failures or report.warnings for report in self.checks.reports)
        set_shown(self.controls, not self._presenting)
        set_shown(self._side, has_news or not self._presenting)

    @Slot()
    def _show_page_buttons(self) -> None:
        for button, page in self._page_buttons.items():
            button.setVisible(page == self.results.pages.currentIndex())

    def _caption(self) -> str:
        shown = self.arrangement
        if shown is None:
            return ""
        names = " and ".join(subject.name for subject in shown.subjects)
        problem = shown.setup["problem.name"]
        return f"The {shown.role} {names} on the bench: {problem}, seed {shown.seed}."

    def restyle(self) -> None:
        digit = self.fontMetrics().horizontalAdvance("0")
        narrow = self.main_window.width() < _BUTTON_TEXT_DIGITS * digit and not self._presenting
        styles = Qt.ToolButtonStyle
        for button in (*self._page_buttons, *self._samplers):
            button.setToolButtonStyle(
                styles.ToolButtonIconOnly if narrow else styles.ToolButtonTextBesideIcon
            )
        self._fit_parents()

    def _fit_parents(self) -> None:
        """Give the parents the room that their rows need, up to about two fifths of it."""
        if self.arrangement:
            sample, room = self.arrangement.sample, self._middle.height()
            rows = max(len(sample.parents), len(sample.children))
            line = self.fontMetrics().height() + 6
            needed = min((rows + 2) * line + 24, round(0.42 * room))
            if (needed, room) != self._fitted:  # otherwise the user's own sizes stay
                self._fitted = needed, room
                self._middle.setSizes([needed, room - needed])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def shut_down(self) -> None:
        self.runner.close()

    def showEvent(self, event: QShowEvent) -> None:
        if self.arrangement and self._stale:
            self.arrange(self.arrangement)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stale |= self.runner.busy
        self.runner.cancel()

    @Slot(object)
    def _follow_plugins(self, _setup: Setup) -> None:
        if self.arrangement and self.arrangement.is_outdated:
            self._change()
        if self.arrangement and self.arrangement.problem_is_outdated:
            self._edit_problem("name", self.arrangement.setup["problem.name"])

    def _update(self, change: Callable[[Arrangement], Arrangement]) -> None:
        if self.arrangement:
            self.arrange(change(self.arrangement))

    def _change(self, **fields: Any) -> None:
        self._update(lambda now: replace(now, **fields))

    def _apply(self, page: int) -> None:
        self.results.pages.setCurrentIndex(page)
        self._update(lambda now: replace(now, seed=now.seed + 1))

    def _set_inside(self, on: bool) -> None:
        self.results.pages.setCurrentIndex(ONE_APPLICATION)
        for each in self.results.applications:
            each.set_inside(on)

    def _stop(self) -> None:
        self.runner.cancel()
        self.results.show_stopped()

    def _compare(self, on: bool) -> None:
        self._change(comparing=on)

    def _randomise(self) -> None:
        self._update(Arrangement.with_random_sample)

    def _table(self) -> SampleTable:
        return self.offspring if self.offspring.hasFocus() else self.parents

    def _edit_operator(self, side: int, key: str, value: Any) -> None:
        try:
            self._update(lambda now: now.with_value(side, key, value))
        except InputError as error:
            self._refuse(self.controls.operator_forms[side].show_error, error)

    def _edit_problem(self, key: str, value: Any) -> None:
        if self.arrangement:
            present = {"problem": self.arrangement.setup.document()["problem"]}
            self.session.submit(
                lambda _: load(overridden(present, {f"problem.{key}": value})),
                lambda setup: self._update(lambda now: now.with_problem_of(setup)),
                partial(self._refuse, self.controls.problem_form.show_error),
            )

    def _edit_rows(self, name: str, rows: Rows) -> None:
        changes: dict[str, Any] = {name: rows}
        try:
            self._update(lambda now: now.with_sample(replace(now.sample, **changes)))
        except InputError as error:
            self._show_sample_error(str(error))

    def _take_from_run(self) -> None:
        if (frame := self.session.frame) and self.arrangement:
            setup, role = frame.setup, self.arrangement.role
            with_children = BENCH_ROLES[role].takes_children
            self.session.submit(
                lambda _: Sample.of_run(setup, frame.snapshot.state, with_children),
                lambda sample: self._update(
                    lambda now: replace(now, role=role).with_problem_of(setup).with_sample(sample)
                ),
                partial(self._refuse, self._show_sample_error),
            )

    def _refuse(self, show: Callable[[str], None], error: BaseException) -> None:
        if self.arrangement:
            self.controls.show_arrangement(self.arrangement)
        if isinstance(error, InputError):
            show(str(error))
        else:
            self.main_window.show_error(error)

    def _export(self) -> None:
        save_picture(self.main_window, "the results", "bench.png", self.results.page)

    def _show_sample_error(self, message: str) -> None:
        self.sample_error.setText(message)
        self.sample_error.setVisible(bool(message))

    @Slot(object)
    def _show_failure(self, error: Exception) -> None:
        if isinstance(error, InputError | RunError):
            self.results.show_failure(error, self.checks.reports)
        else:
            self.results.show_failure(None)
            self.main_window.show_error(error)
