"""A line of text that can hold a whole genotype."""

from PySide6.QtWidgets import QLineEdit


class GenotypeField(QLineEdit):
    def __init__(self, name: str, tip: str = "", placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setMaxLength(2**30)  # Qt's own limit would silently cut the text at 32,767 characters.
        self.setAccessibleName(name)
        self.setToolTip(tip)
