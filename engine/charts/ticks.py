"""Round values for the ticks of an axis, and their labels."""

import math
from collections.abc import Sequence

Ticks = list[tuple[float, str]]


def round_up(value: float, steps: Sequence[float] = (1, 2, 5)) -> float:
    """The smallest of these steps times a power of ten that is at least the value."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next((step * decade for step in steps if step * decade >= value), 10 * decade)


def tick_label(value: float, spacing: float) -> str:
    """A short label, such as 250k rather than 2.5e+05, for ticks that are `spacing` apart."""
    text = f"{0.0 if abs(value) < spacing * 1e-6 else value:.12g}"
    for suffix, unit in (("k", 1e3), ("M", 1e6), ("G", 1e9)):
        if unit <= abs(value) < 1000 * unit and spacing >= max(500, unit / 10):
            text = f"{value / unit:.12g}{suffix}"
    return text.replace("-", "−")


def ticks(low: float, high: float, most: float) -> Ticks:
    """Evenly spaced round values from `low` to `high`, with at most `most` gaps between them."""
    rough = (high - low) / max(most, 2.0)
    if not 0 < rough < math.inf:
        return []
    step = round_up(rough)
    numbers = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(number * step, tick_label(number * step, step)) for number in numbers]


def log_ticks(low: float, high: float, about: int) -> Ticks:
    """Powers of ten from `low` to `high`, with their doubles and halves if there is room."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    steps = (1, 2, 5) if last - first <= about / 2 + 1 else (1,)
    powers = range(first, last + 1, math.ceil((last - first) / about))
    values = (step * 10.0**power for power in powers for step in steps)
    return [(value, tick_label(value, value)) for value in values if low <= value <= high]
