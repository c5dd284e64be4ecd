"""The run's branches, each with its edits."""

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QInputDialog,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from muga_gui.plots.definitions import sources_of
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session
from muga_gui.style import theme
from muga_gui.widgets.layout import Button, card, fill, label, row
from muga_gui.widgets.text import number, tooltip
from muga_gui.workspaces.debug.fitting import fit_to_lines

_TARGET = Qt.ItemDataRole.UserRole
_HINT = "Go back on the timeline and edit a row or an operator. The old future stays as a branch."


class BranchPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._outline: object = None
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setIndentation(12)
        self.tree.setHeaderLabels(["Branch", "Generation", "Best ever"])
        self.tree.setAccessibleName("Branches")
        self.tree.setToolTip("Click a branch to show it, or an edit to go there")
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.currentItemChanged.connect(self._go)
        self.tree.itemClicked.connect(self._go)
        self._undo = Button("", self.undo, "Go on without the latest edit, on a branch", "undo")
        self._remove = Button("", self.remove, "Remove the branch that is shown", "trash")
        rename = Button("", self.rename, "Rename the branch that is shown", "edit")
        self._hint = label(_HINT, "muted", wrap=True)
        heading = row(label("Branches", "heading"), None, self._undo, rename, self._remove)
        fill(self, card(heading, (self.tree, 1), self._hint))

    def show_frame(self, frame: Frame) -> None:
        outline = frame.branch, [(each.name, each.edits) for each in frame.branches], theme.colours
        if outline != self._outline:
            self._outline = outline
            self._rebuild(frame)
        heading = "Hypervolume" if frame.setup.problem.objectives else "Best ever"
        self.tree.headerItem().setText(2, heading)
        for place, branch in enumerate(frame.branches):
            if item := self.tree.topLevelItem(place):
                item.setText(1, number(branch.end))
                item.setText(2, number(branch.best))
        self._undo.setEnabled(any(at <= frame.generation for at, _ in frame.edits))

    def restyle(self) -> None:
        self._outline = None
        if self._session.frame:
            self.show_frame(self._session.frame)

    def undo(self) -> None:
        def work(run: Experiment) -> None:
            run.pause()
            run.timeline.step_around_edit()

        self._session.submit(work)

    def rename(self) -> None:
        if frame := self._session.frame:
            name, given = QInputDialog.getText(self, "Rename", "Name:", text=frame.branch)
            if given:
                self._session.submit(lambda run: run.timeline.rename(run.timeline.branch, name))

    def remove(self) -> None:
        def work(run: Experiment) -> None:
            run.pause()
            run.timeline.remove(run.timeline.branch)

        question = "Remove the branch that is shown? This cannot be undone."
        if QMessageBox.question(self, "Remove", question) == QMessageBox.StandardButton.Yes:
            self._session.submit(work)

    def _rebuild(self, frame: Frame) -> None:
        fills = {source.label: source.colour for source in sources_of(frame) if not source.full}
        with QSignalBlocker(self.tree):
            self.tree.clear()
            for branch in frame.branches:
                item = QTreeWidgetItem(self.tree, [branch.name])
                colour = fills.get(branch.name, theme.colours.of_kind(frame.run.kind))
                item.setIcon(0, theme.icon("branch", colour))
                item.setToolTip(0, tooltip(branch.name))
                item.setData(0, _TARGET, [branch.name])
                for generation, edit in branch.edits:
                    line = QTreeWidgetItem(item, [f"◆ {generation:,}: {edit}"])
                    line.setFirstColumnSpanned(True)
                    line.setToolTip(0, tooltip(edit))
                    line.setForeground(0, QColor(theme.colours.muted))
                    line.setData(0, _TARGET, [branch.name, generation])
                if branch.name == frame.branch:
                    self.tree.setCurrentItem(item)
            self.tree.expandAll()
        self._remove.setEnabled(len(frame.branches) > 1)
        self._hint.setVisible(len(frame.branches) == 1 and not frame.edits)
        fit_to_lines(self.tree)

    @Slot(QTreeWidgetItem)
    def _go(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._session.show_branch(*item.data(0, _TARGET))
