"""The genes of a colouring are drawn in the colours that they give to the graph's vertices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.compiler.structs import IntMatrix
from engine.encodings.colouring import Colouring, canvas_colour
from muga_gui.painters.integers import IntegerPainter
from muga_gui.widgets.canvas_view import colour_of
from muga_gui.widgets.shading import Ramp

_MOST_COLOURS = 16  # More could not be told apart in such small cells.


class ColouringPainter(IntegerPainter, of=Colouring):
    def paint(
        self, painter: QPainter, area: QRectF, words: IntMatrix, row_height: float,
        ramps: Sequence[Ramp] = (), dyes: NDArray[Any] | None = None,
    ) -> None:  # fmt: skip
        """A figure that colours genes by their parent keeps its own colours."""
        colours = int(self.encoding.bounds[1][0]) + 1
        if not ramps and colours <= _MOST_COLOURS:
            inks = (colour_of(canvas_colour(colour)) for colour in range(colours))
            ramps, dyes = [(ink, ink) for ink in inks], np.asarray(words)
        super().paint(painter, area, words, row_height, ramps, dyes)
