"""The colour that ties a genotype's individuals to its row and to its range on the ruler."""

from PySide6.QtGui import QColor

from muga_gui.style import theme


class GenotypeColours:
    """A genotype keeps its colour until another population is opened."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def learn(self, keys: list[bytes]) -> None:
        """Number new genotypes in the order of their rows, so that neighbours differ in colour."""
        for key in keys:
            self._numbers.setdefault(key, len(self._numbers))

    def forget(self) -> None:
        self._numbers.clear()

    def tint(self, key: bytes, strength: float) -> QColor:
        series = theme.colours.series
        return theme.tint(series[self._numbers.get(key, 0) % len(series)], strength)
