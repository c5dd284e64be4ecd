"""Asks for a genotype and its copies."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QWidget

from engine.compiler.structs import Ints
from engine.debugging.edits import MAX_COPIES
from engine.support.errors import InputError
from muga_gui.painters.base import GenotypePainter, painter_for
from muga_gui.session.frame import Frame
from muga_gui.style import theme
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import Button, card, column, fill, label, row


class _Preview(QWidget):
    edited = Signal(str)

    def __init__(self, genotypes: GenotypePainter) -> None:
        super().__init__()
        self._genotypes = genotypes
        self.genes: Ints | None = None
        self.setFixedHeight(self.fontMetrics().height() + 12)
        self.setAccessibleName("The genotype")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.genes is not None:
            with QPainter(self) as painter:
                self._genotypes.paint(painter, QRectF(self.rect()), self.genes[None], self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        genotypes, encoding = self._genotypes, self._genotypes.encoding
        gene = int(event.position().x() / genotypes.gene_width(self.width(), self.height()))
        if genotypes.click_hint and self.genes is not None and gene < encoding.length:
            self.edited.emit(encoding.text(genotypes.clicked(self.genes, gene)))


class _GenotypeField(QPlainTextEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()  # The key then reaches the dialog's default button.
        else:
            super().keyPressEvent(event)


class IndividualDialog(Dialog):
    """The dialog stays open until `finish` says that the engine took the genotype."""

    def __init__(self, parent: QWidget, frame: Frame, at: int, new: bool) -> None:
        """Start from the row `at`, which is either changed or the pattern for a `new` row."""
        super().__init__(parent, "Insert an individual" if new else f"Edit row {at}")
        self.submit: Callable[[str, int], object] = lambda _genotype, _copies: None
        self._problem, now = frame.setup.problem, frame.snapshot
        encoding = self._problem.encoding
        self.genotype = _GenotypeField(tabChangesFocus=True)
        self.genotype.setFont(theme.monospace())
        self.genotype.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.genotype.setAccessibleName("Genotype")
        self.genotype.setToolTip(f"{encoding.length:,} genes. Type them or paste them.")
        self.copies = QSpinBox(minimum=1, maximum=max(MAX_COPIES, int(now.copies.max())))
        self.copies.setValue(1 if new else int(now.copies[at]))
        self.copies.setAccessibleName("Copies")
        self.copies.setToolTip("How many individuals have this genotype")
        self.error, self._meaning = label(role="error", wrap=True), label(role="muted", wrap=True)
        genotypes = painter_for(encoding)
        self._preview = _Preview(genotypes)
        self._preview.edited.connect(self.genotype.setPlainText)
        self.ok = Button("Insert" if new else "Change", self._submit, "Edit the run", primary=True)
        self._buttons = row(Button("Cancel", self.reject, "Leave the run as it is"), self.ok)
        effect = (
            "This starts a new branch; the old future stays."
            if frame.generation < frame.end
            else "It becomes part of the run's record."
        )
        hint = f"At generation {frame.generation:,}. {effect} {genotypes.click_hint}".strip()
        parts = (
            label(hint, wrap=True),
            card(self._preview, self.genotype),
            self._meaning,
            self.error,
        )
        fill(self, column(*parts, row(label("Copies"), self.copies, None, self._buttons)), 12)
        self.ok.setDefault(True)
        self.genotype.textChanged.connect(self._check)
        self.genotype.setPlainText(encoding.text(now.genes[at]))
        self.resize(760, 240)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._waiting = False

    def finish(self, error: BaseException | None) -> None:
        self._waiting = False
        self._buttons.setEnabled(True)
        if error:
            self.error.setText(str(error))
        else:
            self.accept()

    def reject(self) -> None:
        if not self._waiting:
            super().reject()

    @Slot()
    def _submit(self) -> None:
        self._waiting = True
        self._buttons.setEnabled(False)
        self.submit(self.genotype.toPlainText(), self.copies.value())

    @Slot()
    def _check(self) -> None:
        try:
            genes, flaw = self._problem.encoding.parse(self.genotype.toPlainText()), ""
        except InputError as error:
            genes, flaw = None, str(error)
        self._preview.genes = genes
        self._preview.update()
        self.error.setText(flaw)
        self._meaning.setText("" if genes is None else self._problem.phenotype(genes))
        self.ok.setEnabled(not flaw)
