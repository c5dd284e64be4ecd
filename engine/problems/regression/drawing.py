"""The picture of a formula over its data."""

import math

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.core.canvas import Canvas
from engine.problems.regression.evaluating import Data, predictions
from engine.problems.regression.formula import squared_error
from engine.problems.regression.table import Table

_MOST_DOTS = 1500
_CURVE_POINTS = 400
_WIDE_RANGE = 1000  # Values that span this factor are drawn by their logarithms.


def draw_fit(table: Table, words: Ints, kinds: tuple[Ints, Ints], canvas: Canvas) -> list[float]:
    """Draw the training rows and the held-out rows, and return the error on each.

    With one variable, the formula is a curve through the data. With more, each row is placed by
    its true and its predicted value, and a perfect formula puts all on the diagonal.
    """
    target, name = table.target, table.target_heading
    values = predictions(words, Data(table.inputs, target))
    errors = [
        squared_error(values[rows], target[rows]) if len(rows) else math.nan for rows in kinds
    ]
    if len(table.inputs) == 1:
        across, up = table.inputs[0], target
        grid = np.linspace(across.min(), across.max(), _CURVE_POINTS)
        line = grid, predictions(words, Data(grid[np.newaxis], grid))
        canvas.axes(table.headings[0], name)
    else:
        across, up = target, values
        if target.min() > 0 and target.max() > _WIDE_RANGE * target.min():
            with np.errstate(all="ignore"):
                across, up, name = np.log10(target), np.log10(values), f"log₁₀ {name}"
        ends = np.array([across.min(), across.max()])
        line = ends, ends
        canvas.axes(f"{name} in the data", f"{name} by the formula")
    left, right = _with_margin(across, 0.04)
    bottom, top = _with_margin(target if len(table.inputs) == 1 else across, 0.15)
    canvas.limits(left, right, bottom, top)
    is_curve, far = len(table.inputs) == 1, 10 * (top - bottom)
    heights = line[1].clip(bottom - far, top + far)
    canvas.line(line[0], heights, "accent" if is_curve else "faint", width=2, dashed=not is_curve)
    for rows, is_held_out in zip(kinds, (False, True), strict=True):
        shown = rows[:: 1 + len(rows) // _MOST_DOTS]
        size = 0.5 if len(target) <= 200 else 0.3
        heights = up[shown].clip(bottom, top)  # a wild prediction stays in view, at the edge
        canvas.points(across[shown], heights, int(is_held_out), size=size, hollow=is_held_out)
    return errors


def _with_margin(values: Floats, share: float) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = max(share * (high - low), 1e-9 * abs(low)) or 0.5
    return low - margin, high + margin
