"""A genotype of bits that a click flips."""

from PySide6.QtCore import QRectF, QSize, Slot
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from engine.compiler.structs import Ints
from engine.encodings.bits import Bits
from engine.support.errors import InputError
from muga_gui.views.genes import gene_width, paint_genotypes


class BitPad(QWidget):
    """Mirrors a text field, which is how the keyboard reaches it."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__()
        self._field = field
        self.encoding = Bits(8)
        self.setAccessibleName("Bits of the genotype")
        self.setToolTip("Click a bit to flip it")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        field.textChanged.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(100, int(1.8 * self.fontMetrics().height()))

    def _genes(self) -> Ints:
        try:
            return self.encoding.parse(self._field.text())
        except InputError:
            return self.encoding.parse("0" * self.encoding.length)

    @Slot()
    def _refresh(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_genotypes(
                painter, QRectF(self.rect()), self.encoding, self._genes()[None], self.height()
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = int(
            event.position().x() / gene_width(self.encoding, self.width(), self.height())
        )
        if 0 <= position < self.encoding.length:
            genes = self.encoding.unpack(self._genes())
            genes[position] ^= 1
            self._field.setText(self.encoding.text(self.encoding.pack(genes)))
