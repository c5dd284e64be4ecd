"""Processor instructions on signed 64-bit words. The bodies say what the compiler emits."""

import struct
from typing import TypeVar

import numpy as np

from engine.compiler.structs import Bytes, Ints, SmallInts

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


def bits_of(number: float) -> int:
    """The word in which a float is stored."""
    return int(struct.unpack("q", struct.pack("d", number))[0])


def float_of(word: int) -> float:
    """The float that a word stores."""
    return float(struct.unpack("d", struct.pack("q", word))[0])


def copy_words(target: Ints, source: Ints) -> None:
    target[:] = source


def add_where_set(counts: SmallInts | Bytes, word: int, amount: int) -> None:
    """Add `amount` to each of the first 64 counts whose bit of `word` is one."""
    counts[:64] += np.array([amount * (int(word) >> at & 1) for at in range(64)], counts.dtype)


def prefetch(words: Ints, place: int) -> None:
    """Start to bring a word into the processor's cache, without waiting for it."""


def either(condition: bool, first: T, second: T) -> T:
    """`first if condition else second` without a jump, which a coin toss would mispredict."""
    return first if condition else second


def rarely(condition: bool) -> bool:
    """The condition, with a hint to keep the code that it guards off the hot path."""
    return condition
