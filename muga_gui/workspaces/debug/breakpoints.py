"""The list of breakpoints, and the form that adds one."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.simulation.schema import SYNTAX
from engine.simulation.statistics import COLUMNS, statistics_for
from engine.support.errors import InputError
from engine.timeline.breakpoints.breakpoint import Breakpoint
from muga_gui.session.frame import Frame
from muga_gui.session.session import PREPARING, Session
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.views.genotype_field import GenotypeField
from muga_gui.widgets.layout import Button, card, fill, label, row
from muga_gui.widgets.text import statistic_name, tooltip
from muga_gui.widgets.typed import read_number
from muga_gui.workspaces.debug.fitting import fit_to_lines

_CONDITIONS = {
    "the best improves": (
        "improves",
        "A feasible genotype beats all before it, or the front gains",
    ),
    "the best is lost": ("best-lost", "The population's best fitness gets worse"),
    "an optimum is found": ("optimum", "The first is evaluated, or the population gains another"),
    "a statistic rises above": ("above", "It was not above the threshold a generation earlier"),
    "a statistic falls below": ("below", "It was not below the threshold a generation earlier"),
    "a position fixes": ("fixes", "All individuals come to have the same gene there"),
    "a genotype or schema enters": ("enters", "A row matches, and none did a generation earlier"),
    "a genotype or schema leaves": ("leaves", "The last row that matched has gone"),
    "an extinction strikes": ("extinction", "The setup's extinction trigger fires"),
}
_THRESHOLD = "threshold", "The value to cross"
_SCHEMA = "1111****", SYNTAX
_ENTRIES = {
    "above": _THRESHOLD,
    "below": _THRESHOLD,
    "fixes": ("any position", "A position, counted from 0. Leave it empty for any."),
    "enters": _SCHEMA,
    "leaves": _SCHEMA,
}


class BreakpointPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[tuple[Breakpoint, ...], tuple[Breakpoint, ...]] = (), ()
        tips = {text: tip for text, (_, tip) in _CONDITIONS.items()}
        self.condition = Choice(tips, "Condition", "What makes the run pause")
        self._statistics: tuple[str, ...] = COLUMNS
        statistics = {statistic_name(name): "" for name in COLUMNS}
        self.statistic = Choice(statistics, "Statistic", "The statistic to watch")
        self.statistic.show_value("best now")
        for choice in (self.condition, self.statistic):
            choice.setMinimumWidth(80)
        self.value = GenotypeField("Threshold, position or schema")
        self.value.returnPressed.connect(self.add)
        self.error = label(role="error", wrap=True)
        self.list = QListWidget()
        self.list.setAccessibleName("Breakpoints")
        self.list.setToolTip("Clear a box to keep a breakpoint without pausing on it")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._toggle)
        self._details = row(self.statistic, (self.value, 1))
        add = Button("Add", self.add, "Add this breakpoint", "add")
        self._remove = Button("", self.remove, "Remove the selected breakpoint", "trash")
        self._remove.setEnabled(False)
        heading = row(label("Pause when", "heading"), None, add, self._remove)
        fill(self, card(heading, self.condition, self._details, self.error, self.list))
        self.restyle()
        self.condition.currentIndexChanged.connect(self._show_form)
        self._show_form()

    def show_frame(self, frame: Frame) -> None:
        problem = frame.setup.problem
        if (statistics := statistics_for(problem)) != self._statistics:
            self._statistics = statistics
            self.statistic.offer({statistic_name(name): "" for name in statistics})
            self.statistic.show_value("hypervolume" if problem.objectives else "best now")
            conditions = {
                text: tip
                for text, (when, tip) in _CONDITIONS.items()
                if when in _ENTRIES or not Breakpoint(when).misfit(problem)
            }
            with QSignalBlocker(self.condition):
                self.condition.offer(conditions)
            self._show_form()
        if (frame.breakpoints, frame.hits) != self._shown:
            self._shown = frame.breakpoints, frame.hits
            self.restyle()

    def restyle(self) -> None:
        (breakpoints, hits), current = self._shown, self.list.currentRow()
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.setIconSize(QSize(1, 1) * (self.fontMetrics().height() - 2))
            for each in breakpoints:
                item = QListWidgetItem(str(each), self.list)
                item.setToolTip(tooltip(f"{each}{' (paused here)' * (each in hits)}"))
                item.setCheckState(
                    Qt.CheckState.Checked if each.enabled else Qt.CheckState.Unchecked
                )
                if each in hits:
                    item.setIcon(theme.icon("flag", theme.colours.bad))
            self.list.setCurrentRow(min(max(0, current), len(breakpoints) - 1))
        self._remove.setEnabled(bool(breakpoints))
        self.list.setVisible(bool(breakpoints))
        fit_to_lines(self.list)

    @Slot()
    def add(self) -> None:
        try:
            added = self._typed()
        except InputError as error:
            self._answer(error)
        else:
            self._session.submit(
                lambda run: run.add_breakpoint(added), self._answer, self._answer, PREPARING
            )

    def remove(self) -> None:
        selected = self.list.currentRow()
        self._set([each for place, each in enumerate(self._shown[0]) if place != selected])

    def _typed(self) -> Breakpoint:
        when, text = _CONDITIONS[self.condition.currentText()][0], self.value.text().strip()
        if when in ("above", "below"):
            threshold = read_number(text, float)
            if isinstance(threshold, str) or abs(threshold) > 1e300:
                raise InputError(f"The threshold must be a number such as 0.05, not {text[:40]!r}.")
            return Breakpoint(
                when, self._statistics[self.statistic.currentIndex()], float(threshold)
            )
        if when == "fixes" and text:
            position = read_number(text, int)
            if not isinstance(position, int):
                raise InputError(f"The position must be a whole number, not {text[:40]!r}.")
            return Breakpoint(when, position=position)
        return Breakpoint(when, schema=text if when in ("enters", "leaves") else "")

    def _set(self, breakpoints: Sequence[Breakpoint]) -> None:
        self._session.submit(lambda run: setattr(run.timeline, "breakpoints", breakpoints))

    def _answer(self, error: BaseException | None) -> None:
        self.error.setText(str(error or ""))
        self.error.setVisible(error is not None)

    @Slot()
    def _toggle(self) -> None:
        self._set(
            [
                replace(each, enabled=self.list.item(place).checkState() == Qt.CheckState.Checked)
                for place, each in enumerate(self._shown[0])
            ]
        )

    @Slot()
    def _show_form(self) -> None:
        when = _CONDITIONS[self.condition.currentText()][0]
        placeholder, tip = _ENTRIES.get(when, _THRESHOLD)
        if placeholder != self.value.placeholderText():
            self.value.clear()
        self.value.setPlaceholderText(placeholder)
        self.value.setToolTip(tip)
        self.statistic.setVisible(when in ("above", "below"))
        self._details.setVisible(when in _ENTRIES)
        self._answer(None)
