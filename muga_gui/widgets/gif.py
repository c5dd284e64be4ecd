"""Writes an animated GIF. Any thread may do so."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage

from engine.support.files import replacing

_LAST_MILLISECONDS = 1500  # The result stays in view for this long before the loop starts again.


def write_gif(
    path: Path, images: Iterable[QImage], milliseconds: float, check: Callable[[], object]
) -> None:
    """Show each image for about that long. If `check` raises, no file is written or replaced."""
    first, *others = frames = [_with_palette(image) for image in images]
    durations = [10 * round(milliseconds / 10)] * len(frames)  # A GIF counts in hundredths.
    durations[-1] = max(durations[-1], _LAST_MILLISECONDS)
    with replacing(path) as draft:
        first.save(
            draft, "GIF", save_all=True, append_images=others, duration=durations, loop=0,
            optimize=False,
        )  # fmt: skip
        check()


def _with_palette(image: QImage) -> Image.Image:
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    size, pixels = (rgb.width(), rgb.height()), bytes(rgb.constBits())
    whole = Image.frombytes("RGB", size, pixels, "raw", "RGB", rgb.bytesPerLine())
    # The octree spends few colours on smoothed edges, which halves the file.
    return whole.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
