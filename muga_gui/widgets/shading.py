"""Turns arrays of numbers into images."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

Ramp = tuple[str | QColor, str | QColor]
"""The colours of the lowest value and of the highest."""


def averaged(values: NDArray[Any], columns: int) -> NDArray[Any]:
    """Average neighbours along the last axis, so that it has at most that many columns."""
    length = values.shape[-1]
    if length <= columns:
        return values
    starts = np.arange(columns) * length // columns
    sums = np.add.reduceat(values, starts, axis=-1, dtype=np.float32)
    return np.asarray(sums / np.diff(starts, append=length))


def shaded_image(values: NDArray[Any], low: str | QColor, high: str | QColor) -> QImage:
    """Draw a matrix of values from 0 to 1 as a pixel each, between two colours."""
    return dyed_image(values, [(low, high)], None)


def dyed_image(values: NDArray[Any], ramps: Sequence[Ramp], dyes: NDArray[Any] | None) -> QImage:
    """Draw like `shaded_image`, with `dyes` giving the index of each value's ramp."""
    ends = np.array([[QColor(end).getRgb() for end in ramp] for ramp in ramps], float)
    steps = np.linspace(ends[:, 0], ends[:, 1], 256, axis=1).round().astype(np.uint8, order="C")
    levels = (values * np.float32(255)).astype(np.uint8)
    if dyes is not None:  # A column that averages several values takes the dye of the first.
        levels = levels + 256 * dyes[:, np.arange(len(levels.T)) * len(dyes.T) // len(levels.T)]
    pixels = steps.view(np.uint32).ravel()[levels]
    height, width = pixels.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


def legible_on(ground: QColor) -> QColor:
    """Choose black or white for text. One of them has a contrast of 4.5 on any background."""
    red, green, blue = ground.redF(), ground.greenF(), ground.blueF()
    luminance = 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2
    return QColor("black" if luminance > 0.18 else "white")
