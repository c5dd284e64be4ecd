"""A random number that a generation drew, and the words for it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.core.draws import Draw
from engine.support.wording import number


class Drawn(NamedTuple):
    kind: Draw
    value: float
    low: float
    high: float
    a: float
    b: float
    """`Draw` says what `a` and `b` mean for each kind."""
    number: int
    """It counts the generation's draws of this kind, from 0."""
    chosen: bool
    """Whether a stated choice took the place of the random value."""

    @classmethod
    def of(cls, kind: Draw, numbers: Sequence[float]) -> "Drawn":
        value, low, high, a, b, count, chosen = numbers
        return cls(kind, value, low, high, a, b, int(count), bool(chosen))

    @property
    def whole(self) -> int:
        return int(self.value)

    @property
    def range_text(self) -> str:
        return f"from {number(self.low)} to {number(self.high)}"

    @property
    def toss(self) -> str:
        """How a draw of yes or no came out, as the beginning of a sentence."""
        if self.chosen:
            return "By choice"
        if math.isnan(self.a):
            return f"A fair coin shows {'heads' if self.value else 'tails'}, so"
        digits = next((n for n in range(4, 17) if number(self.a, n) != number(self.b, n)), 17)
        return (
            f"The random number {number(self.a, digits)} is {'' if self.value else 'not '}below "
            f"the chance {number(self.b, digits)}, so"
        )

    @property
    def is_toss(self) -> bool:
        return self.kind in (Draw.CROSSING, Draw.MUTATING, Draw.FITTER, Draw.STRIKE, Draw.COIN)

    @property
    def text(self) -> str:
        """A sentence for a draw about which its operator says nothing more."""
        if self.is_toss:
            return f"{self.toss} the answer is {'yes' if self.value else 'no'}."
        if self.kind in (Draw.NORMAL, Draw.EXPONENTIAL):
            return f"A standard {self.kind.name.lower()} number is drawn: {number(self.value)}."
        name = self.kind.name.lower().replace("_", " ")
        return f"A random {name} {self.range_text} is drawn: {number(self.value)}."
