"""The button with which the user asks for the landscape of their own function."""

from functools import lru_cache

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

from engine.core.problem import Problem
from engine.plugins.fitness import PythonProblem
from muga_gui.pictures.sampling import Sampler
from muga_gui.session.session import Session
from muga_gui.widgets.layout import Button, fill, row

_NOTICE = "Calling your function for the landscape. These calls do not count in the run."


class Sampling(QObject):
    """All the pictures of one problem share this, so that each point is paid for once.

    The calls take turns with the run on its thread, since a user's function may not be safe to
    call twice at once.
    """

    changed = Signal()

    def __init__(self, sampler: Sampler) -> None:
        super().__init__()
        self.sampler, self.is_wanted, self._is_in_turn = sampler, False, False

    def go_on(self, session: Session) -> None:
        self.is_wanted &= self.sampler.done < self.sampler.total
        if self.is_wanted and not self._is_in_turn:
            self._is_in_turn = True

            def end_turn(error: BaseException | None) -> None:
                self._is_in_turn = False
                is_shown = (
                    session.setup is not None and session.setup.problem is self.sampler.problem
                )
                self.is_wanted &= is_shown and error is None
                self.go_on(session)
                if error:
                    session.failed.emit(error)

            session.submit(lambda _: self.sampler.take_turn(), end_turn, end_turn, _NOTICE)
        self.changed.emit()


@lru_cache(maxsize=4)
def sampling_of(problem: Problem, axes: tuple[int, ...]) -> Sampling | None:
    """Return None unless the problem is a user's function of one or two reals."""
    bounds = problem.encoding.variable_bounds
    if not (isinstance(problem, PythonProblem) and problem.encoding.is_continuous and bounds):
        return None
    if len(axes) > 2 or bounds[0][axes[0]] == bounds[1][axes[0]]:
        return None
    return Sampling(Sampler(problem, axes))


class SamplingBar(QWidget):
    def __init__(self, sampling: Sampling, parent: QWidget) -> None:
        super().__init__(parent)
        self._sampling = sampling
        self.button = Button("", self._toggle, "")
        self.progress = QProgressBar(maximum=sampling.sampler.total, textVisible=False)
        self.progress.setAccessibleName("Points of the landscape")
        self.progress.setFixedSize(70, 8)
        fill(self, row(self.progress, self.button))
        sampling.changed.connect(self._show_state)
        self._show_state()

    def _toggle(self) -> None:
        if session := self.window().findChild(Session):
            self._sampling.is_wanted = not self._sampling.is_wanted
            self._sampling.go_on(session)

    @Slot()
    def _show_state(self) -> None:
        sampler, is_wanted = self._sampling.sampler, self._sampling.is_wanted
        start = "Draw it finer" if sampler.samples else "Draw the landscape"
        self.button.setText("Stop" if is_wanted else start)
        self.button.setAccessibleName(self.button.text())
        self.button.setToolTip(
            f"Your function is called at {sampler.total - sampler.done:,} more points. They do "
            "not count as evaluations, and do not change the run. You can stop at any time."
        )
        self.progress.setValue(sampler.done)
        self.progress.setVisible(is_wanted)
