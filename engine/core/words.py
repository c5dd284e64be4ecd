"""Processor instructions on signed 64-bit words. The bodies say what the compiler emits."""

from typing import TypeVar

from engine.core.structs import Ints, SmallInts

T = TypeVar("T")

_ALL = (1 << 64) - 1


def _signed(value: int) -> int:
    return (value & _ALL) - ((value >> 63 & 1) << 64)


def popcount(word: int) -> int:
    return (int(word) & _ALL).bit_count()


def trailing_zeros(word: int) -> int:
    """The place of the lowest one; 64 for a word of zeros."""
    return popcount(~int(word) & (int(word) - 1))


def reverse_bits(word: int) -> int:
    return _signed(int(f"{int(word) & _ALL:064b}"[::-1], 2))


def shift_right(word: int, places: int) -> int:
    """Shift zeros in from the top, where `>>` would copy the sign."""
    return _signed((int(word) & _ALL) >> places)


def wrapping_add(first: int, second: int) -> int:
    """Add modulo 2^64. The compiler may assume that a plain `+` never overflows."""
    return _signed(int(first) + int(second))


def multiply_high(first: int, second: int) -> int:
    """The upper half of the unsigned 128-bit product."""
    return _signed((int(first) & _ALL) * (int(second) & _ALL) >> 64)


def copy_words(target: Ints, source: Ints) -> None:
    target[:] = source


def add_where_set(counts: SmallInts, word: int, amount: int) -> None:
    """Add `amount` to each of the first 64 counts whose bit of `word` is one."""
    counts[:64] += [amount * (int(word) >> place & 1) for place in range(64)]


def either(condition: bool, first: T, second: T) -> T:
    """`first if condition else second` without a jump, which a coin toss would mispredict."""
    return first if condition else second


def rarely(condition: bool) -> bool:
    """The condition, with a hint to keep the code that it guards off the hot path."""
    return condition
