"""Finds the constant and the powers of variables that can be taken out of each subtree.

Crossover and mutation leave constants anywhere, and repeat variables. Here every subtree is seen
as a constant, times powers of the variables, times a rest: 2 * x * sin(y) / (4 * x**3) is 0.5,
times x to the power of -2, times sin(y).
"""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints, Struct
from engine.core.run import Run
from engine.encodings.trees.nodes import arity, is_constant, number_of, value_of
from engine.problems.regression.encoding import (
    ADD,
    COS,
    DIVIDE,
    FIRST_VARIABLE,
    LOG,
    MULTIPLY,
    POWER,
    SIN,
    SQRT,
    SUBTRACT,
)
from engine.problems.regression.evaluating import LANES, Predictor

ALONE, WITH_POWERS = 1, 2
_NEGLIGIBLE = 1e-7  # A term below this share of the one that it is added to is dropped.


class Weights(Struct):
    """Each array has an entry for each node of the tree."""

    predictor: Predictor  # Its `nodes` begin with the tree.
    variables: int  # Powers are collected for this many of the first variables.
    can_subtract: bool
    leeway: float  # A constant further than this factor from a likely size is reset to that size.
    argument: (
        float  # This is the likely size of an argument of sin or cos, with any argument's sign.
    )
    ends: Ints
    scale: Floats
    powers: FloatMatrix
    is_constant: Ints
    is_plain: Ints  # It is 1 if the subtree is only a constant times powers of the variables.
    magnitude: Floats  # a guess at its size without the constant, made without reading the rows
    # These are decided by the node's parent.
    weight: Floats  # the constant to write before it, or 0 if the parent takes its constant
    is_free: Ints  # 0 if that constant stays, or else how it may be fitted

    def __init__(
        self, predictor: Predictor, length: int, variables: int, can_subtract: bool
    ) -> None:
        super().__init__()
        self.predictor, self.variables, self.can_subtract = predictor, variables, can_subtract
        self.ends, self.is_constant, self.is_plain, self.is_free = np.zeros((4, length), np.int64)
        self.scale, self.magnitude, self.weight = np.zeros((3, length))
        self.powers = np.zeros((length, variables))


@kernel
def weigh(weights: Weights, run: Run, genes: Ints, size: int) -> None:
    nodes = weights.predictor.nodes
    for place in range(size - 1, -1, -1):
        node, first, scale, magnitude = genes[place], place + 1, 1.0, 1.0
        nodes[place], weights.weight[place], weights.is_free[place] = node, 0.0, 0
        weights.powers[place, :] = 0.0
        if arity(node) == 0:
            weights.ends[place] = first
            weights.is_constant[place] = weights.is_plain[place] = is_constant(node)
            if is_constant(node):
                scale = value_of(node)
            else:
                variable = number_of(node) - FIRST_VARIABLE
                magnitude = weights.predictor.data.magnitudes[variable]
                if variable < weights.variables:
                    weights.powers[place, variable], weights.is_plain[place] = 1.0, 1
        else:
            last = weights.ends[first] if arity(node) == 2 else first
            fixed = weights.is_constant[first] & weights.is_constant[last]
            weights.ends[place] = end = weights.ends[last]
            weights.is_constant[place] = weights.is_plain[place] = fixed
            if fixed:
                scale = weights.predictor.predict(run, place, end, LANES)[0]
            else:
                scale, magnitude = _weigh_function(weights, place, first, last)
        weights.scale[place] = scale if 1e-140 < abs(scale) < 1e140 else 1.0
        weights.magnitude[place] = magnitude if 1e-140 < magnitude < 1e140 else 1.0


@kernel
def _weigh_function(weights: Weights, place: int, first: int, last: int) -> tuple[float, float]:
    """Fill in the weights of its children, and return its own constant and magnitude."""
    nodes, scales, magnitudes = weights.predictor.nodes, weights.scale, weights.magnitude
    if nodes[place] == ADD or nodes[place] == SUBTRACT:
        scales[last] *= 1 if nodes[place] == ADD else -1
        ratio = scales[last] / scales[first]
        share = abs(ratio) * magnitudes[last] / magnitudes[first]
        if weights.leeway < math.inf or _NEGLIGIBLE < share < 1 / _NEGLIGIBLE:
            subtracts = ratio < 0 and weights.can_subtract
            nodes[place], weights.weight[first] = SUBTRACT if subtracts else ADD, 1.0
            # It begins below the first term, so that their difference is seldom negative.
            likely, leeway = 0.3 * magnitudes[first], weights.leeway * weights.leeway
            _free(weights, last, -ratio if subtracts else ratio, likely, leeway)
            return scales[first], max(
                magnitudes[first], abs(weights.weight[last]) * magnitudes[last]
            )
        lost, nodes[place] = last if share < 1 else first, MULTIPLY
        weights.powers[lost, :] = 0.0
        weights.is_plain[lost], scales[lost], magnitudes[lost] = 1, 1.0, 1.0
    node, scale, magnitude = nodes[place], scales[first], magnitudes[first]
    if node in (MULTIPLY, DIVIDE):
        _combine(weights, place, first, last, 1.0, 1.0 if node == MULTIPLY else -1.0)
        if node == MULTIPLY:
            return scale * scales[last], magnitude * magnitudes[last]
        return scale / scales[last], magnitude / magnitudes[last]
    if node == SQRT or (node == POWER and weights.is_constant[last]):
        exponent = 0.5 if node == SQRT else scales[last]
        is_round = 2 * exponent % 1 == 0
        if weights.is_plain[first] and is_round and (scale > 0 or exponent % 1 == 0):
            _combine(weights, place, first, last, exponent, 0.0)
            return math.pow(scale, exponent), math.pow(magnitude, exponent)
        weights.weight[first] = math.copysign(1.0, scale)
        if node == POWER:
            weights.weight[last], weights.is_free[last] = exponent, 0 if is_round else ALONE
        return math.pow(abs(scale), exponent), math.pow(magnitude, exponent)
    if node in (POWER, LOG):
        _free(weights, first, scale, 1.0, math.inf)
    if node != LOG:
        is_wave = node in (SIN, COS)
        likely = weights.argument if is_wave else math.copysign(1.0, weights.argument)
        _free(weights, last, scales[last], likely, weights.leeway)
    return 1.0, 1.0


@kernel
def _combine(weights: Weights, place: int, first: int, last: int, one: float, other: float) -> None:
    """A node takes over its children's powers of the variables, times these factors."""
    powers = weights.powers
    for variable in range(weights.variables):
        powers[place, variable] = one * powers[first, variable] + other * powers[last, variable]
    weights.is_plain[place] = weights.is_plain[first] & weights.is_plain[last]


@kernel
def _free(weights: Weights, place: int, weight: float, likely: float, leeway: float) -> None:
    """Give a subtree a constant to be fitted. One that would leave it far from its `likely` size,
    as when metres are added to light years, begins at that size.
    """
    balanced = likely / weights.magnitude[place]
    is_near = abs(balanced) / leeway <= abs(weight) <= abs(balanced) * leeway
    weights.weight[place] = weight if is_near else balanced * math.copysign(1.0, weight)
    weights.is_free[place] = WITH_POWERS
