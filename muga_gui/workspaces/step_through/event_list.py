"""The events of the generation, filtered by stage and by genotype."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QWidget

from engine.core.trace import Stage
from engine.playback import Playback
from engine.playback.boundaries import Opening, StageStart
from engine.playback.event import Event
from engine.playback.stages import stages_of
from engine.playback.steps.work import Step
from engine.simulation.schema import ANY, Schema
from engine.support.errors import InputError
from muga_gui.style import theme
from muga_gui.views.fields import Choice
from muga_gui.views.genotype_field import GenotypeField
from muga_gui.widgets.layout import column, fill, label, row
from muga_gui.widgets.tables import ROOT, CompactTable, Index
from muga_gui.widgets.text import tooltip

_ALL = "all stages"
_STAGES = {str(stage).replace("_", " "): stage for stage in Stage if stage != Stage.PARENTS}
_ROLES = frozenset(
    Qt.ItemDataRole[f"{name}Role"].value for name in ("Display", "ToolTip", "Foreground", "Font")
)


class _Model(QAbstractTableModel):
    """The events, with the present one's steps listed under it."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []
        self.steps: Sequence[Step] = ()
        self.reached = self.step_reached = 0
        self.line = -1
        """The line of the last event that has been reached."""
        self.has_choice: Callable[[Event], bool] = lambda _: False

    def show(self, events: list[Event], steps: Sequence[Step]) -> None:
        self.beginResetModel()
        self.events, self.steps = events, steps
        self.endResetModel()

    def step_at(self, line: int) -> int | None:
        return line - self.line - 1 if 0 < line - self.line <= len(self.steps) else None

    def event_at(self, line: int) -> Event:
        return self.events[line - len(self.steps) * (line > self.line)]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.events) + len(self.steps)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = 0) -> Any:
        """What is still to come has a name that does not give its outcome away."""
        if role not in _ROLES:
            return None
        item: Event | Step
        if (number := self.step_at(index.row())) is not None:
            item, is_ahead = self.steps[number], number > self.step_reached
            title = f"        {number + 1}.  {'…' if is_ahead else item.title}"
        else:
            item = self.event_at(index.row())
            is_ahead = item.index > self.reached
            is_open = item.index == self.reached and self.step_reached < len(self.steps) - 1
            title = item.announcement if is_ahead or is_open else item.title
            title = title if isinstance(item, StageStart | Opening) else f"    {title}"
            title += " (by choice)" * (not is_ahead and self.has_choice(item))
            if is_open and role == Qt.ItemDataRole.ToolTipRole:
                return None
        if role == Qt.ItemDataRole.DisplayRole:
            return title
        if role == Qt.ItemDataRole.ToolTipRole:
            return None if is_ahead else tooltip(item.text)
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(theme.colours.muted) if is_ahead else None
        font = QFont()
        font.setBold(isinstance(item, StageStart | Opening))
        return font


class EventList(QWidget):
    picked = Signal(int)
    step_picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._playback: Playback | None = None
        self._steps: Sequence[Step] = ()
        self.stage = Choice({_ALL: ""}, "Stage filter", "List the events of one stage only")
        tip = f"List only the events of a genotype, or of those that begin so. {ANY} is any gene."
        self.genotype = GenotypeField("Genotype filter", tip, placeholder="genotype")
        self.genotype.setClearButtonEnabled(True)
        self.remark = label(role="muted", wrap=True)
        self.remark.hide()
        self.model = _Model()
        self.view = CompactTable(self.model, "Events")
        self.view.setShowGrid(False)
        self.view.setSelectionMode(CompactTable.SelectionMode.SingleSelection)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().hide()
        self.view.verticalHeader().hide()
        self.filters = row(self.stage, (self.genotype, 1))
        fill(self, column(self.filters, self.remark, (self.view, 1)))
        self.stage.currentTextChanged.connect(self._filter)
        self.genotype.textChanged.connect(self._filter)
        # A pick moves the lines, so the list takes neither keys nor a drag, only a click.
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.clicked.connect(self._pick)

    def show_playback(
        self, playback: Playback | None, steps: Sequence[Step] = (), step_number: int = 0
    ) -> None:
        old, self._playback, self._steps = self._playback, playback, steps
        self.model.step_reached = step_number
        if playback is old:
            self._mark()
            return
        self.model.has_choice = playback.has_choice if playback else lambda _: False
        if playback:
            with QSignalBlocker(self.stage), QSignalBlocker(self.genotype):
                chosen = self.stage.currentText()
                used = stages_of(playback.scene.setup, playback.scene.is_mated)
                stages = [name for name, stage in _STAGES.items() if stage in used]
                self.stage.offer(dict.fromkeys([_ALL, *stages], ""))
                self.stage.setCurrentText(chosen)
                if old and old.scene.encoding != playback.scene.encoding:
                    self.genotype.clear()
        self._filter()

    def _schema(self, playback: Playback) -> Schema | None:
        text, encoding = self.genotype.text().strip(), playback.scene.encoding
        unfinished = encoding.is_aligned and len(encoding.split(text)) < encoding.length
        return Schema.parse(text + f" {ANY}" * unfinished, encoding) if text else None

    @Slot()
    def _filter(self) -> None:
        events, remark, stage = [], "", self.stage.currentText()
        if self._playback:
            try:
                schema = self._schema(self._playback)
                events = self._playback.matching(_STAGES.get(stage), schema)
                remark = "" if events else "No event of this generation fits."
            except InputError as error:
                remark = str(error)
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))
        self.model.show(events, ())
        self._mark()

    def _mark(self) -> None:
        """Select the present event or step; if the event is filtered out, select nothing."""
        model, view, events = self.model, self.view, self.model.events
        model.reached = reached = self._playback.index if self._playback else 0
        model.line = line = bisect_right(events, reached, key=lambda event: event.index) - 1
        is_listed = line >= 0 and events[line].index == reached
        steps = self._steps if is_listed else ()
        if steps is not model.steps and (steps or model.steps):
            model.show(events, steps)
        line += (1 + model.step_reached) * bool(steps)
        view.setCurrentIndex(model.index(line, 0))
        if not is_listed:
            view.clearSelection()
        view.scrollTo(model.index(max(model.line, 0), 0))
        view.scrollTo(model.index(min(line + 2, model.rowCount() - 1), 0))
        view.scrollTo(model.index(max(line, 0), 0))
        view.viewport().update()

    @Slot(QModelIndex)
    def _pick(self, index: QModelIndex) -> None:
        if (number := self.model.step_at(index.row())) is not None:
            self.step_picked.emit(number)
        else:
            self.picked.emit(self.model.event_at(index.row()).index)
