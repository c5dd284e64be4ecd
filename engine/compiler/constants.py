"""Mathematical constants and tables, worked out in whole numbers so that every machine agrees."""

import math

import numpy as np

_BITS = 1280  # enough to reduce the largest float modulo a quarter turn
_ONE = 1 << _BITS
_TABLE_BITS = 128


def _arctangent(top: int, bottom: int, hyperbolic: bool = False, bits: int = _TABLE_BITS) -> int:
    """The arctangent of a fraction below 1 by its series, scaled by `_ONE`."""
    total, power, odd, sign = 0, (top << bits) // bottom, 1, 1
    while power:
        total += sign * (power // odd)
        power, odd = power * top**2 // bottom**2, odd + 2
        sign = sign if hyperbolic else -sign
    return total << (_BITS - bits)


def _parts(value: int, *widths: int) -> tuple[float, ...]:
    """Floats that add up to a scaled value. The first ones have only that many binary digits."""
    parts = []
    for width in widths:
        dropped = value.bit_length() - width
        leading = value >> dropped << dropped
        parts.append(leading / _ONE)
        value -= leading
    return (*parts, value / _ONE)


_PI = 16 * _arctangent(1, 5, bits=_BITS) - 4 * _arctangent(1, 239, bits=_BITS)  # Machin's formula
_LN_2 = 2 * _arctangent(1, 3, hyperbolic=True)
_LN_10 = 3 * _LN_2 + 2 * _arctangent(1, 9, hyperbolic=True)

# A whole number of up to 20 bits times one of the short parts is exact.
LN_2 = _parts(_LN_2, 32)
HALF_PI = _parts(_PI // 2, 33, 33, 33)
OVER_LN_2 = _parts(_ONE**2 // _LN_2, 53)
OVER_LN_10 = _parts(_ONE**2 // _LN_10, 53)


def _powers_of_two(steps: int) -> list[tuple[float, ...]]:
    root, powers = 2 << _TABLE_BITS, [1 << _TABLE_BITS]
    for _ in range(steps.bit_length() - 1):
        root = math.isqrt(root << _TABLE_BITS)
    while len(powers) < steps:
        powers.append(powers[-1] * root >> _TABLE_BITS)
    return [_parts(power << (_BITS - _TABLE_BITS), 53) for power in powers]


POWERS_OF_TWO = np.array(_powers_of_two(64))
"""2 to the power of 0/64 .. 63/64, each as two parts."""
ARCTANGENTS = np.array([*(_arctangent(top, 8) / _ONE for top in range(8)), math.pi / 4])
"""The arctangents of 0/8 .. 8/8."""
TWO_OVER_PI = np.array(
    [(2 * _ONE**2 // _PI) >> (_BITS - 64 * word) & (2**64 - 1) for word in range(_BITS // 64)],
    np.uint64,
).view(np.int64)
"""Its binary digits, 64 to a word. The first word is its whole part, which is 0."""
