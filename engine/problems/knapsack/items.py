"""A knapsack's items as they were given, and the same in whole numbers."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.problems.files.numbers import in_whole_units, ten_to

MAX_NUMBER = 10**15
"""The largest value, weight or capacity. Whole numbers up to it are exact as floats."""


@dataclass(frozen=True, eq=False)
class Items:
    values: Floats
    weights: Floats
    capacity: float | None
    """The capacity, or None if the source does not give one."""
    source: str
    names: tuple[str, ...] = ()
    """The items' names, if the source has any."""
    layout: str = ""
    """A description of how the file was read."""
    columns: tuple[str, ...] = ()
    """The role of each of the file's columns, or "-". It is empty if the layout fixes the roles."""
    notes: tuple[str, ...] = ()
    """Sentences on what the reader had to assume. Every run repeats them."""
    remarks: tuple[str, ...] = ()
    """Sentences on what else the reader noticed. Only `muga inspect` and the preview show them."""
    instances: int = 1
    """How many knapsacks the file holds."""

    def __len__(self) -> int:
        return len(self.values)

    def name(self, item: int) -> str:
        return (self.names[item] if self.names else "") or f"Item {item + 1}"


def number_text(number: float) -> str:
    return f"{number:.15g}"


@dataclass(frozen=True, eq=False)
class WholeItems:
    """The items scaled to whole numbers, whose sums are exact, so that 0.1 + 0.2 fits in 0.3."""

    values: Ints
    weights: Ints
    capacity: int
    value_scale: float = 1.0
    """The factor by which the values were multiplied."""
    weight_scale: float = 1.0

    @classmethod
    def of(cls, values: Floats, weights: Floats, capacity: float) -> "WholeItems":
        whole_values, value_power = in_whole_units(values)
        whole_weights, weight_power = in_whole_units(weights)
        room = math.floor(Decimal(number_text(capacity)).scaleb(weight_power))
        room = min(room, int(whole_weights.sum()))
        return cls(whole_values, whole_weights, room, ten_to(value_power), ten_to(weight_power))

    @cached_property
    def order(self) -> Ints:
        """The items by falling value for weight. Equal items keep their order."""
        ratios = np.full(len(self.values), np.inf)
        np.divide(self.values, self.weights, out=ratios, where=self.weights > 0)
        return np.argsort(-ratios, kind="stable").astype(np.int64)
