"""A short genotype, in which a click gives a gene its next value."""

from PySide6.QtCore import QRectF, QSize, Slot
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from engine.compiler.structs import Ints
from engine.core.encoding import Encoding
from engine.support.errors import InputError
from muga_gui.views.genes import gene_width, paint_genotypes

_MAX_GENES = 32


class GenePad(QWidget):
    """The pad mirrors a text field, in which the same genotype can be typed."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__()
        self._field = field
        self._encoding: Encoding | None = None
        self.setAccessibleName("Genes of the genotype")
        self.setToolTip("Click a gene to give it its next value")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        field.textChanged.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(100, int(1.8 * self.fontMetrics().height()))

    def fit(self, encoding: Encoding) -> None:
        """The pad is hidden unless each gene can take its next value, whatever the others are."""
        fits = encoding.is_aligned and not (encoding.is_continuous or encoding.is_ordering)
        self._encoding = encoding if fits and encoding.length <= _MAX_GENES else None
        self.setVisible(self._encoding is not None)
        self.update()

    def _row(self, encoding: Encoding) -> Ints:
        try:
            return encoding.parse(self._field.text())
        except InputError:
            return encoding.pack(encoding.bounds[0])

    @Slot()
    def _refresh(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if encoding := self._encoding:
            with QPainter(self) as painter:
                rows = self._row(encoding)[None]
                paint_genotypes(painter, QRectF(self.rect()), encoding, rows, self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (encoding := self._encoding) is None:
            return
        place = int(event.position().x() / gene_width(encoding, self.width(), self.height()))
        if 0 <= place < encoding.length:
            genes, (lower, upper) = encoding.unpack(self._row(encoding)), encoding.bounds
            genes[place] = genes[place] + 1 if genes[place] < upper[place] else lower[place]
            self._field.setText(encoding.text(encoding.pack(genes)))
