"""Random draws that operators of several kinds share."""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.details import Detail
from engine.core.draws import Draw, fraction
from engine.core.parameters import Param
from engine.core.run import Run

WaveWidth = Annotated[
    float, Param("Stretches the wave: clone 1 + 3.14 times this gets its first peak.", 0.01, 1000)
]
WaveExponent = Annotated[float, Param("The higher, the narrower the peaks.", 0.01, 100)]


@kernel
def wave_probability(run: Run, base: float, clone: int, width: float, exponent: float) -> float:
    """The mutation rate of a clone: `base` for the first, then rising and falling."""
    rate = base
    if clone > 1:
        rate = min(1.0, base + math.pow((1 - math.cos((clone - 1) / width)) / 2, exponent))
    run.trace.detail(Detail.WAVE, rate, base, clone, width, exponent)
    return rate


@kernel
def power_law_count(run: Run, most: int, exponent: float) -> int:
    """A count from 1 to `most`: the whole part of a number whose density falls as a power."""
    power, share = 1 - exponent, fraction(run, Draw.FRACTION)
    value = math.pow(1 + share * (math.pow(most + 1.0, power) - 1), 1 / power)
    count = min(int(value), most)
    run.trace.detail(Detail.POWER_LAW, most, exponent, value, count)
    return count


@kernel
def log_uniform(run: Run, least: float, most: float) -> float:
    """A random number, of which each order of magnitude is equally likely."""
    return least * math.pow(most / least, fraction(run, Draw.FRACTION))
