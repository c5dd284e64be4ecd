"""Makes the Windows and macOS icons from resources/muga.svg. Run it after changing that."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

DRAWING = Path(__file__).parents[1] / "resources/muga.svg"
SIDE = 1024

canvas = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
canvas.fill(0)
with QPainter(canvas) as painter:
    QSvgRenderer(str(DRAWING)).render(painter)
picture = Image.frombytes("RGBA", (SIDE, SIDE), bytes(canvas.constBits()))
for suffix in (".ico", ".icns"):
    picture.save(DRAWING.with_suffix(suffix))
