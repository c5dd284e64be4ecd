"""Random draws that operators of several kinds share."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.parameters import Param
from engine.core.run import Run

WaveWidth = Annotated[
    float, Param("Stretches the wave: clone 1 + 3.14 times this gets its first peak.", 0.01, 1000)
]
WaveExponent = Annotated[float, Param("The higher, the narrower the peaks.", 0.01, 100)]


@kernel
def wave_probability(base: float, clone: int, width: float, exponent: float) -> float:
    """The mutation rate of a clone: `base` for the first, then rising and falling."""
    if clone == 1:
        return base
    return min(1.0, base + math.pow((1 - math.cos((clone - 1) / width)) / 2, exponent))


@kernel
def power_law_count(run: Run, most: int, exponent: float) -> int:
    """A count from 1 to `most`: the whole part of a number whose density falls as a power."""
    power = 1 - exponent
    value = math.pow(1 + run.rng.uniform() * (math.pow(most + 1.0, power) - 1), 1 / power)
    return min(int(value), most)
