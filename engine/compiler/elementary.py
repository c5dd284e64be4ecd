"""The elementary functions, made only of operations whose result IEEE 754 fixes.

Systems' maths libraries differ in the last digit, and one digit can change the course of a run.
So the compiler puts these functions in the place of `math.exp`, `np.sin` and the like in every
kernel. They are accurate to a few units in the last place.
"""

import math

from engine.compiler.constants import (
    ARCTANGENTS,
    HALF_PI,
    LN_2,
    OVER_LN_2,
    OVER_LN_10,
    POWERS_OF_TWO,
    TWO_OVER_PI,
)
from engine.compiler.kernels import kernel
from engine.compiler.words import (
    bits_of,
    either,
    float_of,
    multiply_high,
    rarely,
    shift_right,
    wrapping_add,
)

# The coefficients of Taylor series, highest power first.
_EXP = tuple(1 / math.factorial(n) for n in range(6, 1, -1))
_EXPM1 = tuple(1 / math.factorial(n) for n in range(19, 1, -1))
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1))
_ATANH = tuple(1 / (2 * n + 1) for n in range(11, 0, -1))
_ATANH_OF_SMALL = _ATANH[-5:]
_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(7, 0, -1))

_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest whole number in the lowest bits
_SMALLEST_NORMAL = 1 / 2**1022
_FRACTION = (1 << 52) - 1
_ROOT_OF_HALF = bits_of(math.sqrt(0.5))


@kernel
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = total * x + coefficient
    return total


@kernel
def _exact_product(x: float, y: float) -> tuple[float, float]:
    """The rounded product, and what the rounding lost (Dekker)."""
    product, x_split, y_split = x * y, x * 134217729.0, y * 134217729.0
    x_high, y_high = x_split - (x_split - x), y_split - (y_split - y)
    x_low, y_low = x - x_high, y - y_high
    return product, x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low


@kernel
def _power_of_two(exponent: int) -> float:
    return float_of((exponent + 1023) << 52)


@kernel
def _exp_of_sum(x: float, correction: float) -> float:
    if rarely(not abs(x) < 746):
        return math.inf if x > 0 else 0.0 if x < 0 else x
    rounded = x * (64 * OVER_LN_2[0]) + _ROUNDER
    steps, count = rounded - _ROUNDER, bits_of(rounded) - bits_of(_ROUNDER)
    rest = x - steps * (LN_2[0] / 64) - steps * (LN_2[1] / 64) + correction
    high, low = float(POWERS_OF_TWO[count & 63, 0]), float(POWERS_OF_TWO[count & 63, 1])
    value = high + (low + high * (rest + rest * rest * _polynomial(rest, _EXP)))
    half = count >> 7  # scaled in two steps, since the whole power may be out of range
    return value * _power_of_two(half) * _power_of_two((count >> 6) - half)


@kernel
def exp(x: float) -> float:
    return _exp_of_sum(float(x), 0.0)


@kernel
def expm1(x: float) -> float:
    return x + x * x * _polynomial(float(x), _EXPM1) if abs(x) < 1 else exp(x) - 1


@kernel
def _log_in_parts(x: float) -> tuple[float, float]:
    """Two floats whose sum is the logarithm, to more digits than one can hold."""
    if rarely(not 0 < x < math.inf):
        return (-math.inf if x == 0 else x if x > 0 else math.nan), 0.0
    shift = 54 if x < _SMALLEST_NORMAL else 0
    bits = bits_of(x * _power_of_two(shift)) - _ROOT_OF_HALF
    exponent, fraction = (bits >> 52) - shift, float_of((bits & _FRACTION) + _ROOT_OF_HALF) - 1
    # log(1 + f) = 2 atanh(s), where s = f / (2 + f).
    s = fraction / (2 + fraction)
    product, lost = _exact_product(s, fraction)
    s_low = (fraction - 2 * s - product - lost) / (2 + fraction)
    whole = exponent * LN_2[0]
    high = whole + 2 * s
    series = 2 * s * s * s * _polynomial(s * s, _ATANH)
    low = whole - high + 2 * s + (exponent * LN_2[1] + 2 * s_low * (1 + s * s) + series)
    return high + low, high - (high + low) + low


@kernel
def log(x: float) -> float:
    return _log_in_parts(float(x))[0]


@kernel
def _log_times(x: float, factor: tuple[float, ...]) -> tuple[float, float]:
    high, low = _log_in_parts(x)
    product, lost = _exact_product(high, factor[0])
    if rarely(not abs(lost) < math.inf):
        return product, 0.0
    return product, lost + low * factor[0] + high * factor[1]


@kernel
def log2(x: float) -> float:
    high, low = _log_times(float(x), OVER_LN_2)
    return high + low


@kernel
def log10(x: float) -> float:
    high, low = _log_times(float(x), OVER_LN_10)
    return high + low


@kernel
def log1p(x: float) -> float:
    if abs(x) < 1 / 16:  # as the rates of mutation are, for which this is called for each child
        s = x / (2 + x)
        return 2 * s + 2 * s * s * s * _polynomial(s * s, _ATANH_OF_SMALL)
    rounded = 1.0 + x
    high, low = _log_in_parts(rounded)
    return high + (low + (x - (rounded - 1)) / rounded) if 0 < rounded < math.inf else high


@kernel
def power(base: float, exponent: float) -> float:
    x, y = float(base), float(exponent)
    if y == 0 or x == 1:
        return 1.0
    if y in (1.0, 2.0, 3.0, 4.0):  # the usual powers, by the quick way
        return x if y == 1 else x * x if y == 2 else x * x * x if y == 3 else (x * x) * (x * x)
    is_large = abs(y) >= 2**53
    if -math.inf < x < 0 and not is_large and y != math.floor(y):
        return math.nan
    high, low = _log_times(abs(x), (y, 0.0))
    size = 1.0 if x == -1 else _exp_of_sum(high, low)
    is_odd = not is_large and y == math.floor(y) and int(y) & 1 == 1
    return math.copysign(size, x) if is_odd else size


@kernel
def _quarter_turns(x: float) -> tuple[int, float]:
    """An angle as a whole number of quarter turns and a rest of at most an eighth of a turn."""
    if rarely(not abs(x) < 1e6):
        return _quarter_turns_of_large(x)
    return _quarter_turns_of_moderate(x)


@kernel
def _quarter_turns_of_moderate(x: float) -> tuple[int, float]:
    rounded = x * (2 / math.pi) + _ROUNDER
    turns = rounded - _ROUNDER
    rest = x - turns * HALF_PI[0] - turns * HALF_PI[1] - (turns * HALF_PI[2] + turns * HALF_PI[3])
    return bits_of(rounded), rest


@kernel
def _quarter_turns_of_large(x: float) -> tuple[int, float]:
    """Multiplies by only those digits of 2 / pi that decide the result (Payne and Hanek)."""
    if not abs(x) < math.inf:
        return 0, math.nan
    bits = bits_of(abs(x))
    digits, start = bits & _FRACTION | 1 << 52, (bits >> 52) - 1075 + 62
    first, second = _two_over_pi_from(start), _two_over_pi_from(start + 64)
    # The top two bits count the turns, and the other 126 are the rest.
    high, low = wrapping_add(digits * first, multiply_high(digits, second)), digits * second
    turns = shift_right(wrapping_add(high, 1 << 61), 62)
    rest = ((high << 2 | shift_right(low, 62)) + shift_right(low << 2, 11) / 2**53) / 2.0**64
    return (turns, rest * (math.pi / 2)) if x > 0 else (-turns, -rest * (math.pi / 2))


@kernel
def _two_over_pi_from(place: int) -> int:
    word, offset = place >> 6, place & 63
    following = shift_right(shift_right(TWO_OVER_PI[word + 1], 1), 63 - offset)
    return int(TWO_OVER_PI[word] << offset | following)


@kernel
def _sine(turns: int, rest: float) -> float:
    square = rest * rest
    sine = rest + rest * square * _polynomial(square, _SIN)
    cosine = 1 + square * _polynomial(square, _COS)
    return either(turns & 1 == 0, sine, cosine) * (1 - (turns & 2))


@kernel
def sin(x: float) -> float:
    turns, rest = _quarter_turns(float(x))
    return _sine(turns, rest)


@kernel
def cos(x: float) -> float:
    turns, rest = _quarter_turns(float(x))
    return _sine(turns + 1, rest)


@kernel
def cos_of_moderate(x: float) -> float:
    """`cos` for angles below a million. It has no branch, so a loop takes several at once."""
    turns, rest = _quarter_turns_of_moderate(x)
    return _sine(turns + 1, rest)


@kernel
def tan(x: float) -> float:
    return sin(x) / cos(x)


@kernel
def atan(x: float) -> float:
    size = abs(float(x))
    small = 1 / size if size > 1 else size
    if math.isnan(small):
        return small
    eighths = int(8 * small + 0.5)
    rest = (small - eighths / 8) / (1 + small * eighths / 8)
    angle = ARCTANGENTS[eighths] + (rest + rest**3 * _polynomial(rest * rest, _ATAN))
    return math.copysign(math.pi / 2 - angle if size > 1 else angle, x)


@kernel
def atan2(y: float, x: float) -> float:
    ratio = (0.0 if y == 0 else 1.0) if abs(y) == abs(x) else abs(y / x)
    angle = atan(ratio)
    return math.copysign(math.pi - angle if math.copysign(1.0, x) < 0 else angle, y)


@kernel
def asin(x: float) -> float:
    return atan2(x, math.sqrt((1 - x) * (1 + x)))


@kernel
def acos(x: float) -> float:
    return atan2(math.sqrt((1 - x) * (1 + x)), x)


@kernel
def sinh(x: float) -> float:
    if abs(x) > 20:
        return math.copysign(cosh(x), x)
    grown = expm1(abs(x))
    return math.copysign((grown + grown / (grown + 1)) / 2, x)


@kernel
def cosh(x: float) -> float:
    root = exp(abs(x) / 2)  # the whole power would overflow a little before the result does
    return root / 2 * root if abs(x) > 700 else (exp(x) + exp(-x)) / 2


@kernel
def tanh(x: float) -> float:
    shrunk = expm1(-2 * abs(x))
    return math.copysign(-shrunk / (shrunk + 2), x)


IN_PLACE_OF = {
    **{each.__name__: each for each in (exp, expm1, log, log2, log10, log1p, power, atan2)},
    **{each.__name__: each for each in (sin, cos, tan, asin, acos, atan, sinh, cosh, tanh)},
    "pow": power,
    "arcsin": asin,
    "arccos": acos,
    "arctan": atan,
    "arctan2": atan2,
}
"""Our functions, by the names that `math` and numpy give theirs."""
