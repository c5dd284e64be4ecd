"""How a tree is stored: a word for each node in prefix order, and then zeros.

A constant's word is the float itself. A function or a terminal is a small whole number, whose
lowest bits count its arguments. As a float that would be below 1e-313, which no constant is. So
equal trees have equal rows, and a row can be walked without knowing what its symbols mean.
"""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import bits_of, either, float_of, shift_right

MAX_ARITY = 7
_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(120)])
_ZERO = -(1 << 63)  # Zero is stored as -0.0, since the word 0 is padding.
SMALLEST, LARGEST = 1e-290, 1e290
"""The sizes between which a constant other than zero lies."""


@kernel
def symbol(number: int, arguments: int) -> int:
    return (number + 1) << 3 | arguments


@kernel
def number_of(node: int) -> int:
    return (node >> 3) - 1


@kernel
def is_constant(node: int) -> bool:
    return shift_right(node, 32) != 0


@kernel
def arity(node: int) -> int:
    return either(is_constant(node), 0, node & MAX_ARITY)


@kernel
def constant(value: float) -> int:
    return bits_of(max(-LARGEST, min(value, LARGEST))) if abs(value) >= SMALLEST else _ZERO


@kernel
def value_of(node: int) -> float:
    return float_of(node) + 0.0


@kernel
def rounded(value: float, digits: int) -> float:
    """The value with that many significant digits, which is then short to write."""
    if not 1e-100 < abs(value) < 1e100:
        return value
    shift = digits - 1 - math.floor(math.log10(abs(value)))
    scale = float(_POWERS_OF_TEN[abs(shift)])
    if shift < 0:
        return math.floor(value / scale + 0.5) * scale
    return math.floor(value * scale + 0.5) / scale


@kernel
def size_of(nodes: Ints) -> int:
    size = 0
    for place in range(len(nodes)):
        size += nodes[place] != 0
    return size


@kernel
def end_of(nodes: Ints, start: int) -> int:
    """The position after the subtree that begins at `start`."""
    missing = 1
    while missing:
        missing += arity(nodes[start]) - 1
        start += 1
    return start


@kernel
def depth_of(nodes: Ints, start: int, end: int, stack: Ints) -> int:
    """The steps from the root of a subtree down to its deepest leaf."""
    count = 0
    for place in range(end - 1, start - 1, -1):
        depth = 0
        for _ in range(arity(nodes[place])):
            count -= 1
            depth = max(depth, stack[count] + 1)
        stack[count] = depth
        count += 1
    return int(stack[0])


@kernel
def level_of(nodes: Ints, position: int, stack: Ints) -> int:
    """The steps from the root down to a node."""
    stack[0], count = 0, 1  # the levels of the nodes that are still to come
    for place in range(position):
        count -= 1
        level = stack[count]
        for _ in range(arity(nodes[place])):
            stack[count] = level + 1
            count += 1
    return int(stack[count - 1])


@kernel
def splice(nodes: Ints, size: int, start: int, end: int, piece: Ints) -> None:
    """Put `piece`, which lies in another array, in place of the nodes from `start` to `end`."""
    growth = len(piece) - (end - start)
    if growth > 0:
        for place in range(size - 1, end - 1, -1):
            nodes[place + growth] = nodes[place]
    elif growth < 0:
        for place in range(end, size):
            nodes[place + growth] = nodes[place]
        for place in range(size + growth, size):
            nodes[place] = 0
    for place in range(len(piece)):
        nodes[start + place] = piece[place]
