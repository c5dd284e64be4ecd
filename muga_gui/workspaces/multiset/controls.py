"""The fields and buttons that choose an operation."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLineEdit, QSpinBox, QWidget

from engine.teaching.sandbox.state import SandboxState
from muga_gui.style import theme
from muga_gui.views.genotype_field import GenotypeField
from muga_gui.widgets.layout import Button, card, column, command_button, fill, label, row, scrolled
from muga_gui.workspaces.multiset.gene_pad import GenePad


class Controls(QWidget):
    """A side panel. For a presentation, its operations move into `bar`, which is one line."""

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()

        def button(name: str, text: str, primary: bool = False) -> Button:
            self.buttons[name] = command_button(text, actions[name], primary)
            return self.buttons[name]

        self.buttons: dict[str, Button] = {}
        self.genotype = GenotypeField("Genotype", "Type a genotype, or click its genes or a row")
        self.index, self.factor = QSpinBox(), QLineEdit("1.5")
        for field, name, tip in (
            (self.index, "Index", "An individual's index. Clicking one, or a row, fills it in."),
            (self.factor, "Factor", "What each row's copies are divided by; at least 1"),
        ):
            field.setAccessibleName(name)
            field.setToolTip(tip)
        self.genotype.returnPressed.connect(actions["insert"].trigger)
        self.factor.returnPressed.connect(actions["rescale"].trigger)
        self.pad = GenePad(self.genotype)
        self.error = label(role="error", wrap=True)
        self.predict = QCheckBox("Predict first")
        self.predict.setToolTip(actions["predict"].toolTip())
        self.predict.toggled.connect(actions["predict"].setChecked)
        actions["predict"].toggled.connect(self.predict.setChecked)
        self._padded = column(label("Genotype", "heading"), self.pad)
        self._factor_heading = label("Rescaling factor", "heading")
        self._operations = column(
            self._padded,
            self.genotype,
            row(button("insert", "Insert"), button("remove row", "Remove one")),
            row(label("Index", "heading"), (self.index, 1)),
            row(button("search", "Search"), button("remove", "Remove")),
            self._factor_heading,
            row(self.factor, button("rescale", "Rescale")),
            spacing=8,
        )
        self._home, self.bar = column(self._operations), column()
        sheet = column(
            button("tables", "Play a worked example", primary=True),
            self.predict,
            self._home,
            self.error,
            None,
            column(
                button("take", "Take the run's population"),
                button("start", "Start a run from this"),
                button("clear", "Empty the sandbox"),
            ),
            margin=6,
            spacing=6,
        )
        fill(self, card(scrolled(sheet), margin=3))
        self.restyle()

    def restyle(self) -> None:
        self.genotype.setFont(theme.monospace())
        digit = self.fontMetrics().horizontalAdvance("0")
        self.setMinimumWidth(35 * digit)
        self.factor.setMaximumWidth(9 * digit)

    def present(self, on: bool) -> None:
        holder, line = (self.bar if on else self._home).layout(), self._operations.layout()
        assert holder and isinstance(line, QBoxLayout)
        holder.addWidget(self._operations)
        line.setDirection(
            QBoxLayout.Direction.LeftToRight if on else QBoxLayout.Direction.TopToBottom
        )
        line.setStretchFactor(self.genotype, int(on))
        for part in (self, self._padded, self._factor_heading):
            part.setHidden(on)
        self.bar.setVisible(on)

    def fit(self, state: SandboxState) -> None:
        self.index.setMaximum(max(0, state.individuals - 1))
        self.pad.fit(state.setup.problem.encoding)

    def pick(self, state: SandboxState, index: int) -> None:
        self.index.setValue(index)
        self.genotype.setText(
            state.genotype(int(state.first_indexes.searchsorted(index, "right")) - 1)
        )
        self.genotype.setCursorPosition(0)
