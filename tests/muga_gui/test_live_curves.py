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


def test_a_curve_has_a_break_where_there_is_no_value(qapp):
    curves, image = LiveCurves(), QImage(50, 50, QImage.Format.Format_RGB32)
    image.fill(0)
    curves.add(np.arange(0.0, 50, 10), np.array([9, 9, np.nan, 9, 9]), "red")
    with QPainter(image) as painter:
        curves.paint(painter)
    assert [image.pixelColor(x, 9).red() for x in (5, 20, 35)] == [255, 0, 255]
