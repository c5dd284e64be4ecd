"""The Operator bench workspace: forms, parents, results and checks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QTabWidget, QToolButton

from engine.bench import Measurements, Sample, Subject
from engine.bench.subject import VARIATION_ROLES
from engine.bench.trials import TRIALS
from engine.core.errors import InputError, RunError
from engine.core.registry import Component
from engine.plugins.errors import PluginError
from engine.simulation.loading import load
from engine.simulation.setup import Setup, overridden
from engine.simulation.state import Rows
from muga_gui.frame import Frame
from muga_gui.runner import Runner
from muga_gui.saving import save_picture
from muga_gui.widgets.layout import Split, card, column, fill, label, row, scrolled
from muga_gui.window import Window
from muga_gui.workspace import Workspace
from muga_gui.workspaces.bench.arrangement import Arrangement, problem_for
from muga_gui.workspaces.bench.check_list import CheckList
from muga_gui.workspaces.bench.controls import Controls
from muga_gui.workspaces.bench.jobs import Jobs
from muga_gui.workspaces.bench.once import Once
from muga_gui.workspaces.bench.results import Results
from muga_gui.workspaces.bench.sample_table import SampleTable

_ANY_HEIGHT = (1 << 24) - 1


class Bench(Workspace):
    """Every change is tried at once, while this tab is in front."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.arrangement: Arrangement | None = None
        self._run_setup: Setup | None = None
        self._stale = False
        self.runner = Runner(self)
        self.runner.failed.connect(self._show_failure)
        self.runner.busy_changed.connect(self._show_busy)
        self.parents, self.offspring = SampleTable("Parents"), SampleTable("Offspring")
        self.sample_error = label(role="error", wrap=True)
        self.failure = label(role="error", wrap=True)
        self.results, self.checks, self.once = Results(), CheckList(), (Once(0), Once(1))
        self.pages = QTabWidget(documentMode=True)
        self._sample_title, self._status = label(role="heading"), label(role="muted")
        self._progress = QProgressBar(maximum=1000, textVisible=False)
        # Old results stay a moment, so that a quick answer replaces them without a flicker.
        self._expiry = QTimer(self, singleShot=True, interval=300)
        self._expiry.timeout.connect(self.clear_results)
        self._actions = self._add_commands()
        self.controls = Controls(self._button("compare"))
        self._jobs = Jobs(self)
        self._lay_out()
        self._connect()

    def _add_commands(self) -> dict[str, QAction]:
        add = partial(self.main_window.commands.add, owner=self, group=7)
        # fmt: off
        return {
            "once": add("Run", "Apply &once", "Ctrl+Shift+Return", partial(self._apply, 1),
                        icon="step", tip="Apply the operator to the parents, and draw what it did"),
            "many": add("Run", f"Apply {TRIALS:,} &times", "Ctrl+Return", partial(self._apply, 0),
                        icon="play", tip="Measure the operator again, with new random numbers"),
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

    def _button(self, name: str, with_text: bool = True) -> QToolButton:
        button = QToolButton()
        button.setDefaultAction(self._actions[name])
        button.setAccessibleName(button.text())
        if with_text:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def _lay_out(self) -> None:
        button = self._button
        edits = button("add", False), button("remove", False), button("random"), button("take")
        tables = row(self.parents, self.offspring, spacing=12)
        sample = card(
            row(self._sample_title, None, *edits, spacing=2), self.sample_error, (tables, 1)
        )
        self.sample_error.hide()
        self.pages.setAccessibleName("Results")
        self.pages.tabBar().setDrawBase(False)
        self.pages.addTab(self.results, "Many trials")
        self._applications = column(*self.once, spacing=0)
        self.pages.addTab(scrolled(self._applications), "One application")
        self._progress.setFixedSize(80, 8)
        self._progress.setAccessibleName("Share of the trials done")
        self._stop_button = button("stop", False)
        waiting = self._status, self._progress, self._stop_button
        tools = row(*waiting, button("once"), button("many"), button("export", False), spacing=4)
        self.pages.setCornerWidget(tools)
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.failure.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.failure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.failure.setMargin(6)
        self.failure.hide()
        results = card((self.pages, 1), (self.failure, 1), margin=6)
        self._middle = middle = Split("bench-middle", (sample, 22), (results, 78), vertical=True)
        checks = card(label("Checks", "heading"), (self.checks, 1))
        fill(self, Split("bench", (self.controls, 18), (middle, 58), (checks, 24)))
        self._show_busy(False)

    def _connect(self) -> None:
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
        """An operator, as a `Component`. If it does not fit the problem, one that it fits."""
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
        old, self.arrangement = self.arrangement, new
        if old and (old.role in VARIATION_ROLES) != (new.role in VARIATION_ROLES):
            self._fit_tables(new.role)
        self.controls.show_arrangement(new)
        self._show_sample_error("")
        self.show_sample(new, new.sample)
        self.offspring.setVisible(new.role == "replacement")
        self._sample_title.setText("Parents" + " and offspring" * (new.role == "replacement"))
        self.once[1].setVisible(new.comparing)
        self._stale = not self.isVisible()
        if not self._stale:
            self._write_failure("")
            self._show_progress(0)
            self._expiry.start()
            self.runner.start(partial(self._jobs.run, new))

    def show_sample(self, shown: Arrangement, sample: Sample) -> None:
        self.parents.show_sample(shown.problem, sample.parents)
        self.offspring.show_sample(shown.problem, sample.children)

    def show_measured(self, measured: list[Measurements], names: list[str], share: float) -> None:
        self._expiry.stop()
        self.results.show_measured(measured, names)
        self._status.setText(f"{measured[-1].trials:,} trials")
        self._show_progress(share)

    def clear_results(self) -> None:
        self.results.show_measured([], [])
        self._status.clear()

    def present(self, on: bool) -> None:
        self.controls.setVisible(not on)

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

    def _fit_tables(self, role: str) -> None:
        """Roles that work on whole populations have more rows to show, and fewer charts."""
        share = 22 if role in VARIATION_ROLES else 42
        self._middle.setSizes([100 * share, 100 * (100 - share)])

    def _update(self, change: Callable[[Arrangement], Arrangement]) -> None:
        if self.arrangement:
            self.arrange(change(self.arrangement))

    def _change(self, **fields: Any) -> None:
        self._update(lambda now: replace(now, **fields))

    def _apply(self, page: int) -> None:
        self.pages.setCurrentIndex(page)
        self._update(lambda now: replace(now, seed=now.seed + 1))

    def _stop(self) -> None:
        self.runner.cancel()
        self._status.setText(f"{self._status.text()} (stopped)".strip())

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
            self.session.submit(
                lambda _: Sample.of_run(setup, frame.snapshot.state, role == "replacement"),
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
        shown = (self.results, self._applications)[self.pages.currentIndex()]
        save_picture(self.main_window, "the results", "bench.png", shown)

    def _show_sample_error(self, message: str) -> None:
        self.sample_error.setText(message)
        self.sample_error.setVisible(bool(message))

    def _show_progress(self, share: float) -> None:
        """Before the first result it only shows that work goes on, which may be compiling."""
        self._progress.setMaximum(1000 if share else 0)
        self._progress.setValue(int(1000 * share))

    @Slot(bool)
    def _show_busy(self, busy: bool) -> None:
        self._actions["stop"].setEnabled(busy)
        self._progress.setVisible(busy)
        self._stop_button.setVisible(busy)

    @Slot(object)
    def _show_failure(self, error: Exception) -> None:
        self.clear_results()
        for view in self.once:
            view.show_events((), "")
        if not isinstance(error, InputError | RunError):
            self.main_window.show_error(error)
            return
        text = error.failure.describe(False) if isinstance(error, PluginError) else str(error)
        self._write_failure(text[:2000])

    def _write_failure(self, text: str) -> None:
        """It takes the place of the results."""
        self.failure.setText(text)
        self.failure.setVisible(bool(text))
        self.pages.setMaximumHeight(self.pages.tabBar().height() + 4 if text else _ANY_HEIGHT)
