"""Takes a formula apart into its terms or its factors, ready to have their constants fitted.

Each part is rewritten with one constant in each place where it matters, and none elsewhere. So
2 * sin(3 * x / 4) / (y + 5 * z) has the factors sin(0.75 * x) and y + 5 * z.

A *slot* lets the exponents at such a place be fitted too. It is an extra variable there, whose
values are a product of powers of the real ones.
"""

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.encodings.trees.nodes import arity, constant, symbol
from engine.problems.regression.draft import ONE, Draft, count_of
from engine.problems.regression.encoding import (
    ADD,
    DIVIDE,
    EXP,
    FIRST_VARIABLE,
    MULTIPLY,
    POWER,
    SQRT,
    SUBTRACT,
)
from engine.problems.regression.weighing import WITH_POWERS, Weights

MAX_PARTS = 24
MAX_CONSTANTS = 8
MAX_SLOTS = 3


class Parts(Struct):
    weights: Weights
    draft: Draft  # it writes the parts after the tree, among the predictor's nodes
    count: int
    starts: Ints  # part k lies between starts[k] and starts[k + 1]
    is_factor: Ints  # It is 1 for a factor, and 0 for a term of the formula or of an exponent.
    constant_count: int
    constants: Ints  # These are the positions of the constants that may be fitted.
    owners: Ints  # This holds the part in which each of those constants lies.
    first_slot: int  # This is the number of the variable that stands for the first slot.
    slot_room: int
    slot_count: int
    slot_parts: Ints
    slot_constants: Ints  # the constant that each stands beside, or -1 for its part's coefficient
    waiting: Ints
    no_powers: Floats

    def __init__(self, weights: Weights, draft: Draft, first_slot: int) -> None:
        super().__init__()
        self.weights, self.draft, self.first_slot = weights, draft, first_slot
        self.starts, self.is_factor = np.zeros((2, MAX_PARTS + 1), np.int64)
        self.constants, self.owners = np.zeros((2, MAX_CONSTANTS), np.int64)
        self.slot_parts, self.slot_constants = np.zeros((2, MAX_SLOTS), np.int64)
        self.waiting, self.no_powers = np.zeros_like(weights.ends), np.zeros(0)


@kernel
def split(parts: Parts, into_factors: bool, with_slots: bool) -> bool:
    """Take apart the tree that has been weighed. Returns whether there was room for its parts.

    The first part is the number 1. Factors then begin with all the variables, which a formula may
    gain or lose by their exponents.
    """
    weights, waiting, draft = parts.weights, parts.waiting, parts.draft
    parts.count = parts.constant_count = parts.slot_count = 0
    parts.slot_room = MAX_SLOTS if with_slots else 0
    parts.starts[0] = draft.size = weights.ends[0]
    for variable in range(-1, weights.variables if into_factors else 0):
        draft.put(ONE if variable < 0 else symbol(FIRST_VARIABLE + variable, 0))
        _close_part(parts, variable >= 0)
    waiting[0], held = 1 if into_factors else 0, 1  # Each entry is 2 * position + is_factor.
    while held and parts.count < MAX_PARTS:
        held -= 1
        place, is_factor = waiting[held] >> 1, waiting[held] & 1
        node, first = draft.nodes[place], place + 1
        if weights.is_plain[place] and (is_factor or not _has_powers(weights.powers[place])):
            continue
        if not _comes_apart(weights, place, is_factor):
            _write_part(parts, place, is_factor)
            _close_part(parts, is_factor == 1)
            continue
        if arity(node) == 2:
            waiting[held] = 2 * weights.ends[first] + is_factor
            held += 1
        waiting[held] = 2 * first + (0 if node == EXP else is_factor)
        held += 1
    return bool(draft.size <= len(draft.nodes))


@kernel
def widen(parts: Parts, function: int, most: int) -> None:
    """Add each term times each variable, or divided by it, until there are that many parts."""
    draft, terms = parts.draft, parts.count
    for variable in range(parts.weights.variables):
        for part in range(terms):
            start, end = parts.starts[part], parts.starts[part + 1]
            if parts.count < min(most, MAX_PARTS) and draft.size + end - start + 2 < len(
                draft.nodes
            ):
                draft.put(function)
                for place in range(start, end):
                    draft.put(draft.nodes[place])
                draft.put(symbol(FIRST_VARIABLE + variable, 0))
                _close_part(parts, False)


@kernel
def _has_powers(powers: Floats) -> bool:
    return count_of(powers, 1.0) + count_of(powers, -1.0) > 0


@kernel
def _close_part(parts: Parts, is_factor: bool) -> None:
    parts.is_factor[parts.count] = is_factor
    parts.count += 1
    parts.starts[parts.count] = parts.draft.size


@kernel
def _comes_apart(weights: Weights, place: int, is_factor: int) -> bool:
    node = weights.predictor.nodes[place]
    if is_factor:
        is_raised = node == POWER and weights.is_constant[weights.ends[place + 1]] == 1
        return is_raised or node in (MULTIPLY, DIVIDE, SQRT, EXP)
    if _only_scales(weights, place) and not _has_powers(weights.powers[place]):
        first, last = place + 1, weights.ends[place + 1]
        return not _has_powers(weights.powers[first if weights.is_plain[first] else last])
    return node in (ADD, SUBTRACT)


@kernel
def _only_scales(weights: Weights, place: int) -> bool:
    """Whether a node multiplies or divides by something that has been taken out of it."""
    node = weights.predictor.nodes[place]
    if node != MULTIPLY and node != DIVIDE:
        return False
    is_last_plain = weights.is_plain[weights.ends[place + 1]] == 1
    return bool(is_last_plain or (node == MULTIPLY and weights.is_plain[place + 1] == 1))


@kernel
def _write_part(parts: Parts, root: int, is_factor: int) -> None:
    """Where a subtree has a weight, write that, then its powers of the variables, then its rest."""
    weights, draft, place = parts.weights, parts.draft, root
    powers = parts.no_powers  # those that have yet to be written
    while place < weights.ends[root]:
        node, is_plain = draft.nodes[place], weights.is_plain[place] == 1
        begins = place == root or weights.weight[place] != 0
        if begins:
            powers = weights.powers[place]
            is_number = is_plain and not _has_powers(powers)
            if place > root:
                _write_weight(parts, place, is_number)
            elif not is_factor:
                _write_slot(parts, -1)
            if is_number:
                place = weights.ends[place]
                continue
        is_skipped = not begins if is_plain else _only_scales(weights, place)
        if not is_skipped:
            # The powers take the place of a numerator that has been taken out.
            is_fraction = not is_plain and node == DIVIDE and weights.is_plain[place + 1] == 1
            is_written = is_plain or is_fraction or _has_powers(powers)
            if is_written and not is_plain:
                draft.put(DIVIDE if is_fraction else MULTIPLY)
            if is_written:
                draft.put_powers(powers)
            if not (is_plain or is_fraction):
                draft.put(node)
            powers = parts.no_powers
        place = weights.ends[place] if is_plain else place + 1


@kernel
def _write_weight(parts: Parts, place: int, is_number: bool) -> None:
    weights, draft = parts.weights, parts.draft
    is_free = weights.is_free[place] > 0 and parts.constant_count < MAX_CONSTANTS
    if is_free and weights.is_free[place] == WITH_POWERS:
        _write_slot(parts, parts.constant_count)
    if not is_number:
        draft.put(MULTIPLY)
    if is_free:
        parts.constants[parts.constant_count] = draft.size
        parts.owners[parts.constant_count] = parts.count
        parts.constant_count += 1
    draft.put(constant(weights.weight[place]))


@kernel
def _write_slot(parts: Parts, beside: int) -> None:
    slot = parts.slot_count
    if slot < parts.slot_room:
        parts.draft.put(MULTIPLY)
        parts.draft.put(symbol(FIRST_VARIABLE + parts.first_slot + slot, 0))
        parts.slot_parts[slot], parts.slot_constants[slot] = parts.count, beside
        parts.slot_count += 1
