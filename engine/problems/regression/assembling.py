"""Puts fitted parts together again, as a sum or as a product."""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.encodings.trees.nodes import constant, is_constant, number_of, value_of
from engine.problems.regression.draft import ONE, Draft, tidy
from engine.problems.regression.encoding import ADD, DIVIDE, EXP, FIRST_VARIABLE, MULTIPLY, SUBTRACT
from engine.problems.regression.parts import Parts


@kernel
def write_sum(draft: Draft, parts: Parts, slots: FloatMatrix, coefficients: Floats) -> None:
    """The terms whose coefficient is not 0. The constant term comes last."""
    draft.size, terms, can_subtract = 0, 0, parts.weights.can_subtract
    for turn in range(parts.count, 0, -1):
        coefficient = coefficients[turn % parts.count]
        if coefficient != 0:
            draft.put(SUBTRACT if coefficient < 0 and can_subtract else ADD)
            terms += 1
    draft.size = signs = max(0, terms - 1)  # no sign stands before the first term
    if terms == 0:
        draft.put(constant(0.0))
    for turn in range(1, parts.count + 1):
        part = turn % parts.count
        coefficient = coefficients[part]
        if coefficient != 0:
            is_signed = draft.size > signs and can_subtract
            _put_part(draft, parts, slots, part, abs(coefficient) if is_signed else coefficient)


@kernel
def write_product(
    draft: Draft, parts: Parts, slots: FloatMatrix, exponents: Floats, signs: Floats
) -> None:
    """The factors whose exponent is not 0. A term stands for the factor exp(exponent * term)."""
    above = below = 0
    for part in range(1, parts.count):
        is_below = exponents[part] < 0 and parts.is_factor[part] == 1
        above, below = above + (exponents[part] != 0 and not is_below), below + is_below
    draft.size = 0
    if below:
        draft.put(DIVIDE)
    if not above:
        draft.put(ONE)
    for side in range(2):
        for _ in range((below if side else above) - 1):
            draft.put(MULTIPLY)
        for part in range(1, parts.count):
            exponent, is_factor = exponents[part], parts.is_factor[part] == 1
            if exponent == 0 or (exponent < 0 and is_factor) != (side == 1):
                continue
            raised = tidy(abs(exponent)) if is_factor else 1.0
            draft.open_power(raised)
            if not is_factor:
                draft.put(EXP)
            # A factor that is always negative is turned round, so that it can have a root.
            sign = -1.0 if signs[part] < 0 and exponent % 1 != 0 else 1.0
            _put_part(draft, parts, slots, part, sign if is_factor else exponent)
            draft.close_power(raised)


@kernel
def _put_part(draft: Draft, parts: Parts, slots: FloatMatrix, part: int, factor: float) -> None:
    """`slots` has each slot's exponents. In the fit, variables were divided by their magnitudes."""
    nodes, magnitudes = parts.draft.nodes, parts.weights.predictor.data.magnitudes
    if part > 0:
        draft.put(MULTIPLY)
    _put_number(draft, factor)
    for place in range(parts.starts[part], parts.starts[part + 1] if part else 0):
        node = nodes[place]
        slot = number_of(node) - FIRST_VARIABLE - parts.first_slot
        if is_constant(node):
            _put_number(draft, value_of(node))
        elif slot < 0:
            draft.put(node)
        else:
            logarithm = 0.0
            for variable in range(slots.shape[1]):
                logarithm -= slots[slot, variable] * math.log(magnitudes[variable])
            draft.put(MULTIPLY)
            draft.put(constant(math.exp(logarithm)))
            draft.put_powers(slots[slot])


@kernel
def _put_number(draft: Draft, value: float) -> None:
    node = constant(tidy(value))
    if (
        node == ONE
        and 0 < draft.size <= len(draft.nodes)
        and draft.nodes[draft.size - 1] == MULTIPLY
    ):
        draft.size -= 1  # a product with 1 is just its other argument
    else:
        draft.put(node)
