"""The events of the generation, filtered by stage and by genotype."""

from bisect import bisect_right
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QWidget

from engine.core.trace import Stage
from engine.playback import Playback
from engine.playback.boundaries import Opening, StageStart
from engine.playback.event import Event
from engine.playback.stages import stages_of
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
    def __init__(self) -> None:
        super().__init__()
        self.events: list[Event] = []
        self.reached = 0

    def show(self, events: list[Event]) -> None:
        self.beginResetModel()
        self.events = events
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.events)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES:
            return None
        event = self.events[index.row()]
        heading = isinstance(event, StageStart | Opening)
        if role == Qt.ItemDataRole.DisplayRole:
            return event.title if heading else f"    {event.title}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(event.text)
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(theme.colours.muted) if event.index > self.reached else None
        font = QFont()
        font.setBold(heading)
        return font


class EventList(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._playback: Playback | None = None
        self._marking = False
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
        fill(self, column(row(self.stage, (self.genotype, 1)), self.remark, (self.view, 1)))
        self.stage.currentTextChanged.connect(self._filter)
        self.genotype.textChanged.connect(self._filter)
        self.view.selectionModel().currentRowChanged.connect(self._pick)
        self.view.clicked.connect(self._pick)

    def show_playback(self, playback: Playback | None) -> None:
        old, self._playback = self._playback, playback
        if playback is old:
            self._mark()
            return
        if playback:
            with QSignalBlocker(self.stage), QSignalBlocker(self.genotype):
                chosen = self.stage.currentText()
                used = stages_of(playback.scene.setup)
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
        self.model.show(events)
        self._mark()

    def _mark(self) -> None:
        """Select the present event; if it is filtered out, select nothing."""
        events, view = self.model.events, self.view
        self.model.reached = reached = self._playback.index if self._playback else 0
        line = bisect_right(events, reached, key=lambda event: event.index) - 1
        self._marking = True
        view.setCurrentIndex(self.model.index(line, 0))
        if line < 0 or events[line].index != reached:
            view.clearSelection()
        self._marking = False
        view.scrollTo(self.model.index(min(line + 2, len(events) - 1), 0))
        view.scrollTo(self.model.index(max(line, 0), 0))
        view.viewport().update()

    @Slot(QModelIndex)
    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and not self._marking:
            self.picked.emit(self.model.events[index.row()].index)
