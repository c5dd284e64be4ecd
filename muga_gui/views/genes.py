"""Shortcuts for drawing genotypes with the painter of their encoding."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.compiler.structs import IntMatrix
from engine.core.encoding import Encoding
from muga_gui.painters.base import painter_for
from muga_gui.widgets.shading import Ramp


def gene_width(encoding: Encoding, room: float, height: float) -> float:
    return painter_for(encoding).gene_width(room, height)


def paint_genotypes(
    painter: QPainter,
    area: QRectF,
    encoding: Encoding,
    words: IntMatrix,
    row_height: float,
    ramps: Sequence[Ramp] = (),
    dyes: NDArray[Any] | None = None,
) -> None:
    painter_for(encoding).paint(painter, area, words, row_height, ramps, dyes)
