"""Works a tree out on a stack, for a block of rows of data at a time.

The arithmetic is numpy's, with nothing protected, so a printed formula means what it says. A value
is undefined, and NaN, if any step towards it is. So is one that rounding error would decide,
since another maths library would give another answer.
"""

import math

import numpy as np

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, Ints, Struct, aligned_zeros
from engine.core.run import Run
from engine.encodings.trees.nodes import arity, is_constant, number_of, size_of, value_of
from engine.problems.formulas.machine import Step, of_one
from engine.problems.regression.encoding import FIRST_VARIABLE

BLOCK = 256
"""The rows that are worked out together. The stack then stays in the processor's first cache."""
LANES = 8
"""Rows are padded to a multiple of this, which is the most that the processor takes at once."""
LEAST_REMAINDER = 1e-11
"""A difference that is a smaller share of its terms than this has hardly a true digit left."""
LARGEST_ANGLE = 1e6


def padded(rows: int) -> int:
    return -(-rows // LANES) * LANES


class Data(Struct):
    """Some rows of data. The padding repeats the last one."""

    inputs: FloatMatrix  # a line for each variable
    target: Floats
    rows: int
    magnitudes: Floats  # the typical size of each variable
    is_signed: Ints  # 1 for each that is ever negative

    def __init__(self, inputs: FloatMatrix, target: Floats) -> None:
        super().__init__()
        self.rows = rows = len(target)
        order = np.minimum(np.arange(padded(rows)), rows - 1)
        self.inputs = aligned_zeros(len(inputs) * len(order), np.float64).reshape(len(inputs), -1)
        self.inputs[:], self.target = inputs[:, order], target[order]
        self.is_signed = np.array((inputs < 0).any(axis=1), np.int64)
        self.magnitudes = np.array([np.median(abs(x[x != 0])) if x.any() else 1.0 for x in inputs])

    def __reduce__(self) -> tuple[object, ...]:
        return Data, (self.inputs[:, : self.rows], self.target[: self.rows])


def new_stack(size: int) -> FloatMatrix:
    """Room to work out a tree of that many nodes."""
    return aligned_zeros((size // 2 + 1) * BLOCK, np.float64).reshape(-1, BLOCK)


@kernel
def work_out(nodes: Ints, data: Data, first: int, count: int, stack: FloatMatrix) -> None:
    """Leave a tree's values for `count` rows from `first` on in `stack[0]`."""
    held = 0
    for place in range(len(nodes) - 1, -1, -1):
        node = nodes[place]
        arguments = arity(node)
        if arguments == 2:
            held -= 1
            _of_two(number_of(node), stack[held], stack[held - 1], count)
        elif arguments == 1:
            _of_one(number_of(node), stack[held - 1], count)
        else:
            top = stack[held]
            held += 1
            if is_constant(node):
                for row in range(count):
                    top[row] = value_of(node)
            else:
                column = data.inputs[number_of(node) - FIRST_VARIABLE, first:]
                for row in range(count):
                    top[row] = column[row]


@kernel
def _defined(value: float) -> float:
    """Infinity becomes NaN, which no later step turns back into a number."""
    return value + (value - value)


@kernel
def _sum(left: float, right: float) -> float:
    total = left + right
    is_noise = (abs(total) < LEAST_REMAINDER * abs(left)) & (total != 0)
    return math.nan if is_noise else _defined(total)


@kernel
def _of_two(step: int, left: Floats, right: Floats, count: int) -> None:
    """The result takes the place of `right`. Each function has a loop of its own, since only a
    loop without a choice in it is done several rows at a time.
    """
    if step == Step.ADD:
        for row in range(count):
            right[row] = _sum(left[row], right[row])
    elif step == Step.SUBTRACT:
        for row in range(count):
            right[row] = _sum(left[row], -right[row])
    elif step == Step.MULTIPLY:
        for row in range(count):
            right[row] = _defined(left[row] * right[row])
    elif step == Step.DIVIDE:
        for row in range(count):
            right[row] = _defined(left[row] / right[row])
    else:
        for row in range(count):
            power = math.pow(left[row], right[row])
            right[row] = _defined(power) + 0.0 * left[row] + 0.0 * right[row]


@kernel
def _of_one(step: int, values: Floats, count: int) -> None:
    if step == Step.SQRT:
        for row in range(count):
            values[row] = math.sqrt(values[row])
    elif step == Step.EXP:
        for row in range(count):
            values[row] = _defined(math.exp(values[row]))
    elif step == Step.LOG:
        for row in range(count):
            values[row] = _defined(math.log(values[row]))
    elif step == Step.SIN:
        for row in range(count):
            values[row] = math.sin(values[row]) if abs(values[row]) < LARGEST_ANGLE else math.nan
    elif step == Step.COS:
        for row in range(count):
            values[row] = math.cos(values[row]) if abs(values[row]) < LARGEST_ANGLE else math.nan
    else:
        for row in range(count):
            is_lost = step == Step.TAN and not abs(values[row]) < LARGEST_ANGLE
            values[row] = math.nan if is_lost else _defined(of_one(step, values[row]))


@kernel
def mean_squared_error(genes: Ints, data: Data, stack: FloatMatrix) -> float:
    """It is infinite, the worst there is, for a tree that is undefined on any row."""
    nodes, total = genes[: size_of(genes)], 0.0
    for first in range(0, data.rows, BLOCK):
        work_out(nodes, data, first, min(BLOCK, len(data.target) - first), stack)
        values, target = stack[0], data.target[first:]
        for row in range(min(BLOCK, data.rows - first)):
            total += (values[row] - target[row]) * (values[row] - target[row])
        if not total < math.inf:
            return math.inf
    return total / data.rows


@kernel
def error_and_size(genes: Ints, found: Floats, data: Data, stack: FloatMatrix) -> None:
    found[0], found[1] = mean_squared_error(genes, data, stack), size_of(genes)


class Predictor(Struct):
    """The same evaluator behind a hook, so that all its other users share one compiled copy."""

    data: Data
    nodes: Ints
    start: int
    end: int
    count: int  # the first rows of the data that are wanted, with their padding
    values: Floats
    stack: FloatMatrix
    hook: Hook

    def __init__(self, size: int, rows: int) -> None:
        super().__init__()
        self.nodes, self.values = np.zeros(size, np.int64), aligned_zeros(padded(rows), np.float64)
        self.stack, self.hook = new_stack(size), hook_of(_predict, self)

    @kernel
    def predict(self, run: Run, start: int, end: int, count: int) -> Floats:
        """The values of the subtree that lies there in `nodes`."""
        self.start, self.end, self.count = start, end, count
        call(self.hook, run)
        values: Floats = self.values[:count]
        return values


@kernel
def _predict(_run: Run, asked: Predictor) -> None:
    for first in range(0, asked.count, BLOCK):
        count = min(BLOCK, asked.count - first)
        work_out(asked.nodes[asked.start : asked.end], asked.data, first, count, asked.stack)
        for row in range(count):
            asked.values[first + row] = asked.stack[0, row]


def predictions(nodes: Ints, data: Data) -> Floats:
    """The value of a tree, which may have padding, on each row."""
    predictor = Predictor(len(nodes), data.rows)
    predictor.data, predictor.nodes[:] = data, nodes
    size = int(np.count_nonzero(nodes))
    return predictor.predict(Run(), 0, size, len(data.target))[: data.rows]
