"""The data of a regression, before it is split into training and held-out rows."""

import keyword
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.encodings.trees.declaring import is_name
from engine.problems.files.tables import without_unit
from engine.problems.regression.encoding import STEPS

_GOLDEN = 0.6180339887
_EXACT = 1e-22
_ROUNDED_FROM, _ALL_DIGITS = 6, 15
_ROUNDING_GROWTH = 10  # The inputs were rounded too, and a formula may magnify their error.
_RESERVED = {*STEPS, "np", "__debug__"}


@dataclass(frozen=True, eq=False)
class Table:
    headings: Sequence[str]
    target_heading: str
    inputs: FloatMatrix
    """A line for each variable."""
    target: Floats
    notes: tuple[str, ...] = ()
    is_sampled: bool = False

    @cached_property
    def names(self) -> list[str]:
        """A Python name for each variable, and last one for the target."""
        headings = [*self.headings, self.target_heading]
        plain = [each if is_name(each) and each not in _RESERVED else "" for each in headings]
        taken, names = _RESERVED | {*plain}, list[str]()
        for place, (heading, name) in enumerate(zip(headings, plain, strict=True)):
            if not name or name in names:
                name = stem = _python_name(heading) or f"x{place + 1}"
                for number in range(2, len(taken) + 3):
                    name = f"{stem}_{number}" if name in taken else name
                taken.add(name)
            names.append(name)
        return names

    def split(self, held_out: float) -> tuple[Ints, Ints]:
        """The training rows and the held-out rows. Multiples of the golden ratio order them.

        So the held-out rows, and any first few training rows, are spread evenly through the
        table, and never fall in step with a grid.
        """
        rows = len(self.target)
        order = np.argsort(np.arange(1, rows + 1) * _GOLDEN % 1, kind="stable")
        held = min(math.floor(held_out * rows + 1e-9), rows - 2)
        return order[held:], np.sort(order[:held])

    @property
    def tolerance(self) -> float:
        """The error of a formula that is right, which comes from the rounding of the numbers."""
        sample = self.target[:: 1 + len(self.target) // 1000].tolist()
        exact = _EXACT * math.fsum(value * value for value in sample) / len(sample)
        digits = max(_digits(value) for value in sample)
        if not _ROUNDED_FROM <= digits < _ALL_DIGITS:
            return exact
        units = [float(f"1e{_exponent(value) + 1 - digits}") for value in sample if value]
        rounding, mean = (
            math.fsum(u * u for u in units) / len(units),
            math.fsum(sample) / len(sample),
        )
        spread = math.fsum((value - mean) * (value - mean) for value in sample) / len(sample)
        return max(exact, min(_ROUNDING_GROWTH * rounding, 1e-9 * spread))


def _digits(value: float) -> int:
    return len(re.sub(r"\D|e.*", "", repr(value).partition("e")[0]).strip("0"))


def _exponent(value: float) -> int:
    return int(f"{value:e}".partition("e")[2])


def _python_name(heading: str) -> str:
    """The heading "Top speed (m/s)" becomes Top_speed, and lambda becomes lambda_."""
    bare = without_unit(heading).strip() or heading
    letters = unicodedata.normalize("NFKC", bare)
    name = "_".join("".join(c if f"_{c}".isidentifier() else " " for c in letters).split())[:60]
    name += "_" * (keyword.iskeyword(name) or name in _RESERVED)
    name = name if not name or name.isidentifier() else f"x_{name}"
    return name if is_name(name) else ""
