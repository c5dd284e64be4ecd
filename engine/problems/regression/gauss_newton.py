"""Fits the parts of a formula to the data: their coefficients exactly, and what lies inside them
by the Gauss-Newton method.
"""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Struct
from engine.core.run import Run
from engine.encodings.trees.nodes import constant, value_of
from engine.problems.regression.linear import LinearFit
from engine.problems.regression.parts import MAX_CONSTANTS, MAX_PARTS, MAX_SLOTS, Parts

EXACT = 1e-29
"""An error that is this share of the target's square is rounding."""
_NUDGE = 1e-7  # the share by which a constant is moved, to see its effect
_WORTH_A_STEP = 0.9  # a step must leave no more than this share of the error
_LONGEST_STEP = 1.5  # of an exponent


class Fit(Struct):
    parts: Parts
    linear: LinearFit
    in_logs: bool  # a product is fitted as the sum of its factors' logarithms
    passes: int  # over the data, each of which counts as an evaluation
    square: float  # of the target
    counted: Floats  # 1 for each row that takes part, and 0 for the others
    signs: Floats  # for each part: 1 if it is never negative, -1 if never positive, or else 0
    logarithms: FloatMatrix  # of each variable over its magnitude
    slots: FloatMatrix  # the exponent of each variable in each slot
    # The inner constants and then the slots' exponents: before a step, and the step itself.
    origins: Floats
    moves: Floats

    def __init__(self, parts: Parts, logarithms: FloatMatrix) -> None:
        super().__init__()
        variables, rows = logarithms.shape
        inner = MAX_CONSTANTS + MAX_SLOTS * variables
        self.parts, self.linear = parts, LinearFit(MAX_PARTS + inner, rows)
        self.counted, self.signs = np.zeros(rows), np.zeros(MAX_PARTS + inner)
        self.logarithms, self.slots = logarithms, np.zeros((MAX_SLOTS, variables))
        self.origins, self.moves = np.zeros((2, inner))


@kernel
def fit_parts(fit: Fit, run: Run, steps: int) -> float:
    """Returns the sum of squared errors, and leaves the coefficients in `fit.linear`.

    Each turn tries one set of inner values. A step that fails is tried again at a quarter of its
    length, twice, and then taken back.
    """
    parts, linear = fit.parts, fit.linear
    error, stride = math.inf, 0.0
    is_last = parts.constant_count + parts.slot_count == 0
    _set_target(fit)
    fit.slots[:, :] = 0.0
    while True:
        _fill_slots(fit)
        for part in range(parts.count):
            _fill(fit, run, part, part)
        fit.passes += 1
        found = linear.solve(parts.count)
        if is_last or (stride == 0 and not found < math.inf):
            return found
        if found < error:
            is_slow = found > _WORTH_A_STEP * error and stride == 1
            error, steps, stride = found, steps - 1, 1.0
            if is_slow or steps < 0 or error <= EXACT * fit.square or not _aim(fit, run, error):
                return linear.solve(parts.count)
        else:
            stride = stride / 4 if stride > 0.1 else 0.0
            is_last = stride == 0
        _move(fit, stride)


@kernel
def _set_target(fit: Fit) -> None:
    data, linear = fit.parts.weights.predictor.data, fit.linear
    fit.square = 0.0
    for row in range(linear.rows):
        value = data.target[row]
        is_counted = row < data.rows and not (fit.in_logs and value == 0)
        value = 0.0 if not is_counted else math.log(abs(value)) if fit.in_logs else value
        fit.counted[row], linear.target[row] = is_counted, value
        fit.square += value * value


@kernel
def _fill_slots(fit: Fit) -> None:
    for slot in range(fit.parts.slot_count):
        values = fit.parts.weights.predictor.data.inputs[fit.parts.first_slot + slot]
        values[:] = 0.0
        for variable in range(len(fit.logarithms)):
            exponent, logarithms = fit.slots[slot, variable], fit.logarithms[variable]
            for row in range(len(values)):
                values[row] += exponent * logarithms[row]
        for row in range(len(values)):
            values[row] = math.exp(values[row])


@kernel
def _fill(fit: Fit, run: Run, part: int, column: int) -> None:
    """Evaluate a part into a column of the linear fit."""
    parts, rows, into = fit.parts, fit.linear.rows, fit.linear.columns[column]
    values = parts.weights.predictor.predict(run, parts.starts[part], parts.starts[part + 1], rows)
    if parts.is_factor[part]:
        positive = negative = 0
        for row in range(rows):
            positive, negative = positive + (values[row] > 0), negative + (values[row] < 0)
            values[row] = math.log(abs(values[row]))
        fit.signs[column] = 1.0 if negative == 0 else -1.0 if positive == 0 else 0.0
    for row in range(rows):
        into[row] = values[row] if fit.counted[row] else 0.0


@kernel
def _aim(fit: Fit, run: Run, error: float) -> bool:
    """Work out the next step, and return whether it promises enough.

    It needs the effect of each inner value on each row. That of a constant takes a pass over the
    data. That of a slot's exponent is its constant's effect times the variable's logarithm.
    """
    parts, linear, nodes = fit.parts, fit.linear, fit.parts.draft.nodes
    count, inner = parts.count, parts.constant_count
    for place in range(parts.constant_count):
        position, part = parts.constants[place], parts.owners[place]
        effect, coefficient = linear.columns[count + place], linear.coefficients[part]
        fit.origins[place] = value = value_of(nodes[position])
        if coefficient == 0:
            effect[:] = 0.0
            continue
        nodes[position] = constant(value * (1 + _NUDGE))
        _fill(fit, run, part, count + place)
        nodes[position], fit.passes = constant(value), fit.passes + 1
        for row in range(linear.rows):
            effect[row] = (effect[row] - linear.columns[part, row]) * (coefficient / _NUDGE)
    for slot in range(parts.slot_count):
        part, beside = parts.slot_parts[slot], parts.slot_constants[slot]
        base = linear.columns[count + beside if beside >= 0 else part]
        factor = 1.0 if beside >= 0 else linear.coefficients[part]
        for variable in range(len(fit.logarithms)):
            effect, logarithms = linear.columns[count + inner], fit.logarithms[variable]
            for row in range(linear.rows):
                effect[row] = factor * base[row] * logarithms[row]
            fit.origins[inner], inner = fit.slots[slot, variable], inner + 1
    promised, longest = linear.solve(count + inner), _LONGEST_STEP
    for place in range(parts.constant_count, inner):
        longest = max(longest, abs(linear.coefficients[count + place]))
    for place in range(inner):
        unit = fit.origins[place] if place < parts.constant_count else 1.0
        fit.moves[place] = linear.coefficients[count + place] * unit * (_LONGEST_STEP / longest)
    return promised < _WORTH_A_STEP * error


@kernel
def _move(fit: Fit, stride: float) -> None:
    parts, place = fit.parts, 0
    for position in parts.constants[: parts.constant_count]:
        parts.draft.nodes[position] = constant(fit.origins[place] + stride * fit.moves[place])
        place += 1
    for slot in range(parts.slot_count):
        for variable in range(len(fit.logarithms)):
            fit.slots[slot, variable] = fit.origins[place] + stride * fit.moves[place]
            place += 1
