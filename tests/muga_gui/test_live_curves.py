import numpy as np
from PySide6.QtGui import QImage, QPainter

from muga_gui.plots.live_curves import LiveCurves


def test_even_a_bold_curve_is_drawn_with_hairlines_since_wide_strokes_are_slow(qapp):
    widths = []

    class Noting(QPainter):
        def drawPolyline(self, line):
            widths.append(self.pen().widthF())

    curves, image = LiveCurves(), QImage(50, 50, QImage.Format.Format_RGB32)
    curves.add(np.arange(5.0), np.arange(5.0), "red", bold=True)
    painter = Noting(image)
    try:
        curves.paint(painter)
    finally:
        painter.end()
    assert len(widths) > 1 and max(widths) <= 1
