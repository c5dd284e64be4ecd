"""What happens to a real gene that an operator carries past its bounds."""

import math
from enum import IntEnum
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.run import Run


class Bounds(IntEnum):
    REFLECT = 0
    CLIP = 1
    WRAP = 2


BoundsParameter = Annotated[
    Bounds, Param("A gene that leaves its range bounces back, stops at the edge, or wraps round.")
]


@kernel
def within(run: Run, gene: int, value: float, bounds: Bounds) -> float:
    """The value, brought into that gene's range."""
    low, high = float(run.lower[gene]), float(run.upper[gene])
    if not rarely((value < low) | (value > high)):
        return value
    span, moved = high - low, value
    if bounds == Bounds.REFLECT:
        moved = high - abs(_remainder(value - low, 2 * span) - span)
    elif bounds == Bounds.WRAP:
        moved = low + _remainder(value - low, span)
    moved = min(max(moved, low), high)
    run.trace.detail(Detail.BOUND, gene, value, moved, int(bounds))
    return moved


@kernel
def _remainder(value: float, period: float) -> float:
    return value - period * math.floor(value / period)
