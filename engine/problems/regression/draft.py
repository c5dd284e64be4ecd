"""A formula that is being written, node by node."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.encodings.trees.nodes import constant, rounded, symbol
from engine.problems.regression.encoding import DIVIDE, FIRST_VARIABLE, MULTIPLY, POWER, SQRT

ONE = constant(1.0)


@kernel
def tidy(value: float) -> float:
    """The last digits of a fit are noise. Without them, two fits of one formula are equal trees."""
    short = rounded(value, 6)
    return short if abs(short - value) < 1e-11 * abs(value) else rounded(value, 13)


@kernel
def count_of(powers: Floats, sign: float) -> int:
    """How many of the exponents have this sign."""
    count = 0
    for exponent in powers:
        count += sign * exponent > 0
    return count


class Draft(Struct):
    nodes: Ints
    size: int  # It goes on counting when `nodes` is full, which shows that the tree is too large.
    has_root: bool  # whether sqrt may be used

    def __init__(self, nodes: Ints, has_root: bool) -> None:
        super().__init__()
        self.nodes, self.has_root = nodes, has_root

    @kernel
    def put(self, node: int) -> None:
        if self.size < len(self.nodes):
            self.nodes[self.size] = node
        self.size += 1

    @kernel
    def open_power(self, exponent: float) -> None:
        """Call this before a base, and `close_power` after it. The exponent is positive."""
        if exponent != 1:
            self.put(SQRT if self.has_root and exponent == 0.5 else POWER)

    @kernel
    def close_power(self, exponent: float) -> None:
        if exponent != 1 and not (self.has_root and exponent == 0.5):
            self.put(constant(exponent))

    @kernel
    def put_powers(self, powers: Floats) -> None:
        """A product of powers of the variables, with the negative ones as a divisor."""
        if count_of(powers, -1.0):
            self.put(DIVIDE)
        if not count_of(powers, 1.0):
            self.put(ONE)
        for side in range(2):
            sign = 1.0 - 2 * side
            for _ in range(count_of(powers, sign) - 1):
                self.put(MULTIPLY)
            for variable in range(len(powers)):
                exponent = sign * powers[variable]
                if exponent > 0:
                    self.open_power(exponent)
                    self.put(symbol(FIRST_VARIABLE + variable, 0))
                    self.close_power(exponent)
