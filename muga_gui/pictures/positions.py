"""A picture of the values that the population holds at each position."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from engine.compiler.structs import FloatMatrix
from engine.core.encoding import Encoding
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui.painters.base import painter_for, rounded_texts
from muga_gui.pictures.base import Picture, sampled_rows
from muga_gui.style import theme
from muga_gui.widgets.shading import shaded_image

_SAMPLED_GENES = 200_000
_MOST_BANDS = 24
_LONGEST_LABEL = 7


def value_shares(snapshot: Snapshot, most_bands: int, most_columns: int) -> FloatMatrix:
    """Return the share of individuals in each band of values (row) at each position (column).

    Genes with the same few values get a band for each value. Otherwise the bands divide each
    gene's own range evenly.
    """
    encoding, sample = snapshot.problem.encoding, sampled_rows(snapshot, _SAMPLED_GENES)
    values = most_bands if encoding.is_continuous else int(encoding.spans.max()) + 1
    bands, columns = max(1, min(values, most_bands)), max(1, min(encoding.length, most_columns))
    band = np.minimum(encoding.shades(snapshot.genes[sample]) * bands, bands - 1).astype(int)
    cells = band * columns + np.arange(encoding.length) * columns // encoding.length
    copies = snapshot.copies[sample].repeat(encoding.length)
    counts = np.bincount(cells.ravel(), copies, bands * columns).reshape(bands, columns)
    return np.asarray(counts / counts.sum(axis=0))


def draw_shares(painter: QPainter, area: QRectF, ink: str, shares: FloatMatrix) -> None:
    strengths = np.sqrt(shares)  # The root keeps rare values visible.
    image = shaded_image(strengths, theme.colours.surface, ink)
    painter.drawImage(area, image)
    painter.setPen(QColor(theme.colours.border))
    painter.drawRect(area)


def _short(encoding: Encoding, gene: float) -> str:
    text = encoding.gene_text(gene)
    return text if len(text) <= _LONGEST_LABEL else next(rounded_texts(gene))


class Positions(Picture):
    title = "Positions"
    rank = 8

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        encoding = problem.encoding
        return encoding.is_aligned and painter_for(encoding).picture == cls.title

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        encoding = self.problem.encoding
        self.caption(
            painter,
            area,
            "The values at each position. A stronger colour means more individuals.",
            "The values at each position",
        )
        low, high = (
            _short(encoding, bounds[0]) if (bounds == bounds[0]).all() else name
            for bounds, name in zip(encoding.bounds, ("lowest", "highest"), strict=True)
        )
        plot = self.position_axes(painter, area, low, high)
        bands = int(plot.height() / 2) if encoding.is_ordering else _MOST_BANDS
        shares = value_shares(snapshot, bands, int(plot.width() / 2))
        draw_shares(painter, plot, self.ink, shares[::-1])
