"""The fields and buttons that choose an operation."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from engine.core.encodings.bits import Bits
from engine.simulation.sandbox.board import Board
from muga_gui import theme
from muga_gui.widgets.layout import Button, card, column, fill, label, row, scrolled
from muga_gui.workspaces.multiset.bit_pad import BitPad

_CLICKABLE_BITS = 32


class Controls(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()

        def button(name: str, text: str, primary: bool = False) -> Button:
            action = actions[name]
            outline = action.property("outline") or ""
            self.buttons[name] = Button(text, action.trigger, action.toolTip(), outline, primary)
            return self.buttons[name]

        self.buttons: dict[str, Button] = {}
        self.genotype, self.index, self.factor = QLineEdit("11111110"), QSpinBox(), QLineEdit("1.5")
        for field, name, tip in (
            (self.genotype, "Genotype", "Type a genotype, click its bits, or click a row"),
            (self.index, "Index", "An individual's index. Clicking one, or a row, fills it in."),
            (self.factor, "Factor", "What each row's copies are divided by; at least 1"),
        ):
            field.setAccessibleName(name)
            field.setToolTip(tip)
        self.genotype.returnPressed.connect(actions["insert"].trigger)
        self.factor.returnPressed.connect(actions["rescale"].trigger)
        self.pad = BitPad(self.genotype)
        self.error = label(role="error", wrap=True)
        self.predict = QCheckBox("Predict first")
        self.predict.setToolTip(actions["predict"].toolTip())
        self.predict.toggled.connect(actions["predict"].setChecked)
        actions["predict"].toggled.connect(self.predict.setChecked)
        sheet = column(
            button("tables", "Play Tables 1 to 5", primary=True),
            self.predict,
            column(
                label("Genotype", "heading"),
                self.pad,
                self.genotype,
                row(button("insert", "Insert"), button("remove row", "Remove one")),
            ),
            column(
                row(label("Index", "heading"), (self.index, 1)),
                row(button("search", "Search"), button("remove", "Remove")),
            ),
            column(
                label("Rescaling factor", "heading"), row(self.factor, button("rescale", "Rescale"))
            ),
            self.error,
            None,
            column(
                button("take", "Take the run's population"),
                button("start", "Start a run from this"),
                button("clear", "Empty the sandbox"),
            ),
            margin=6,
            spacing=10,
        )
        fill(self, card(scrolled(sheet), margin=3))
        self.restyle()

    def restyle(self) -> None:
        self.genotype.setFont(theme.monospace())
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 35)

    def fit(self, board: Board) -> None:
        encoding = board.setup.problem.encoding
        self.index.setMaximum(max(0, board.individuals - 1))
        self.pad.setVisible(isinstance(encoding, Bits) and encoding.length <= _CLICKABLE_BITS)
        if isinstance(encoding, Bits):
            self.pad.encoding = encoding

    def pick(self, board: Board, index: int) -> None:
        self.index.setValue(index)
        self.genotype.setText(board.genotypes[board.first_indexes.searchsorted(index, "right") - 1])
        self.genotype.setCursorPosition(0)
