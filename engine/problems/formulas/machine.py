"""Works a formula out on a stack. One kernel serves every formula, so typing compiles nothing."""

from enum import IntEnum, auto
from typing import Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints


class Step(IntEnum):
    # These push their operand, or the variable that it numbers.
    NUMBER = 0
    VARIABLE = auto()
    # These take two values off the stack and push one.
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POW = auto()
    MOD = auto()
    MIN = auto()
    MAX = auto()
    ATAN2 = auto()
    # These replace the top value.
    NEGATE = auto()
    SQUARE = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    EXP = auto()
    LOG = auto()
    LOG2 = auto()
    LOG10 = auto()
    SQRT = auto()
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    CEIL = auto()
    ROUND = auto()


@kernel
def formula_value(x: Any, steps: Ints, operands: Floats, stack: Any) -> Any:
    """The formula's value at the variables `x`. `stack` needs a place for each step."""
    size = 0
    for place in range(len(steps)):
        step = steps[place]
        if step <= Step.VARIABLE:
            stack[size] = operands[place] if step == Step.NUMBER else x[int(operands[place])]
            size += 1
        elif step < Step.NEGATE:
            size -= 1
            stack[size - 1] = of_two(step, stack[size - 1], stack[size])
        else:
            stack[size - 1] = of_one(step, stack[size - 1])
    return stack[0]


@kernel
def of_two(step: int, left: Any, right: Any) -> Any:
    match step:
        case Step.ADD:
            return left + right
        case Step.SUBTRACT:
            return left - right
        case Step.MULTIPLY:
            return left * right
        case Step.DIVIDE:
            return np.divide(left, right)
        case Step.POW:
            return np.power(left, right)
        case Step.MOD:
            return np.mod(left, right)
        case Step.MIN:
            return np.minimum(left, right)
        case Step.MAX:
            return np.maximum(left, right)
    return np.arctan2(left, right)


@kernel
def of_one(step: int, value: Any) -> Any:
    match step:
        case Step.NEGATE:
            return -value
        case Step.SQUARE:
            return value * value
        case Step.SIN:
            return np.sin(value)
        case Step.COS:
            return np.cos(value)
        case Step.TAN:
            return np.tan(value)
        case Step.ASIN:
            return np.arcsin(value)
        case Step.ACOS:
            return np.arccos(value)
        case Step.ATAN:
            return np.arctan(value)
        case Step.SINH:
            return np.sinh(value)
        case Step.COSH:
            return np.cosh(value)
        case Step.TANH:
            return np.tanh(value)
        case Step.EXP:
            return np.exp(value)
        case Step.LOG:
            return np.log(value)
        case Step.LOG2:
            return np.log2(value)
        case Step.LOG10:
            return np.log10(value)
        case Step.SQRT:
            return np.sqrt(value)
        case Step.ABS:
            return np.abs(value)
        case Step.SIGN:
            return np.sign(value)
        case Step.FLOOR:
            return np.floor(value)
        case Step.CEIL:
            return np.ceil(value)
    return np.floor(value + 0.5)
