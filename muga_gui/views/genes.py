"""Draws genotypes of any encoding, many rows in one pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, qGray

from engine.compiler.structs import IntMatrix
from engine.core.encoding import Encoding
from engine.encodings.bits import Bits
from engine.encodings.reals import Reals
from muga_gui.style import theme

_CENTRE = Qt.AlignmentFlag.AlignCenter
_DARK_GROUND = 140

Ramp = tuple[str | QColor, str | QColor]
"""The colours of a gene's lowest and highest value."""


def shades(encoding: Encoding, words: IntMatrix) -> NDArray[Any]:
    """Each gene on a scale from 0 to 1."""
    if isinstance(encoding, Bits):
        return encoding.bytes_of(words)
    genes = encoding.unpack(words)
    if isinstance(encoding, Reals):
        return np.asarray((genes - encoding.bounds[0]) / encoding.spans)
    return np.asarray(genes / max(1, encoding.length - 1))


def averaged(values: NDArray[Any], columns: int) -> NDArray[Any]:
    """The last axis in at most that many columns."""
    length = values.shape[-1]
    if length <= columns:
        return values
    starts = np.arange(columns) * length // columns
    sums = np.add.reduceat(values, starts, axis=-1, dtype=np.float32)
    return np.asarray(sums / np.diff(starts, append=length))


def shaded_image(values: NDArray[Any], low: str | QColor, high: str | QColor) -> QImage:
    """A matrix of values from 0 to 1, a pixel each, between two colours."""
    return _dyed_image(values, [(low, high)], None)


def _dyed_image(values: NDArray[Any], ramps: Sequence[Ramp], dyes: NDArray[Any] | None) -> QImage:
    ends = np.array([[QColor(end).getRgb() for end in ramp] for ramp in ramps], float)
    steps = np.linspace(ends[:, 0], ends[:, 1], 256, axis=1).round().astype(np.uint8, order="C")
    levels = (values * np.float32(255)).astype(np.uint8)
    if dyes is not None:  # a column that stands for several genes takes the dye of the first
        levels = levels + 256 * dyes[:, np.arange(len(levels.T)) * len(dyes.T) // len(levels.T)]
    pixels = steps.view(np.uint32).ravel()[levels]
    height, width = pixels.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


def gene_width(encoding: Encoding, room: float, height: float) -> float:
    """The width of one gene: as much as the room allows, up to what its text needs."""
    widest = height * (1.0 if isinstance(encoding, Bits) else 3.4)
    width = min(widest, room / encoding.length)
    return width if width < 3 else float(int(width))


def _fitted(gene: float, metrics: QFontMetricsF, room: float) -> str:
    """A gene's value, with fewer digits where three would touch its neighbours."""
    if not gene % 1:
        return str(int(gene))
    texts = f"{gene:.3g}", f"{gene:.2g}", f"{gene:.1g}", f"{gene:.0e}".replace("e-0", "e-")
    return next((text for text in texts if metrics.horizontalAdvance(text) <= room), texts[-1])


def paint_genotypes(
    painter: QPainter,
    area: QRectF,
    encoding: Encoding,
    words: IntMatrix,
    row_height: float,
    ramps: Sequence[Ramp] = (),
    dyes: NDArray[Any] | None = None,
) -> None:
    """Stored rows one under another, from the top left of `area`. Wide genes show their value.

    `dyes` says for each gene which of the `ramps` colours it.
    """
    if not len(words) or area.width() < 2:
        return
    colours, margin = theme.colours, max(1.0, round(row_height / 8))
    width, height = gene_width(encoding, area.width(), row_height), row_height - 2 * margin
    values = averaged(shades(encoding, words), int(area.width()))
    image = _dyed_image(values, ramps or [(colours.zero, colours.one)], dyes)
    left, span = area.left(), width * encoding.length
    tops = [area.top() + row * row_height + margin for row in range(len(words))]
    for row, top in enumerate(tops):
        painter.drawImage(QRectF(left, top, span, height), image, QRectF(0, row, image.width(), 1))
    if width < 4:
        return
    painter.save()
    painter.setPen(QPen(QColor(colours.surface), 1))
    edges = [left + gene * width for gene in range(1, encoding.length)]
    painter.drawLines([QLineF(x, tops[0], x, tops[-1] + height - 1) for x in edges])
    widest = {"bits": "0", "reals": "-0.000"}.get(encoding.name, str(encoding.length - 1))
    metrics = QFontMetricsF(painter.font())
    if width >= metrics.horizontalAdvance(widest) + 5:
        inks = sorted((QColor(colours.text), QColor(colours.surface)), key=QColor.lightness)
        for row, (top, genes) in enumerate(zip(tops, encoding.unpack(words).tolist(), strict=True)):
            for position, gene in enumerate(genes):
                painter.setPen(inks[qGray(image.pixel(position, row)) < _DARK_GROUND])
                cell = QRectF(left + position * width, top, width, height)
                painter.drawText(cell, _CENTRE, _fitted(gene, metrics, width - 4))
    painter.restore()
