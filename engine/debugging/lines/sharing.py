"""Finds the variables that share memory, so that writing to one changes the other."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.debugging.lines.values import MAX_CELLS


@dataclass(frozen=True)
class Sharing:
    name: str
    other: str
    """A variable that is at least as large."""
    is_same: bool = False
    """Whether the two are names of one object."""
    start: int | None = None
    """Where it begins in the other, if it is a plain slice of that."""

    @property
    def text(self) -> str:
        if self.is_same:
            return f"another name for {self.other}, not a copy"
        place = "" if self.start is None else f" from position {self.start:,}"
        return f"a view of {self.other}{place}, not a copy"


def sharing_among(variables: Mapping[str, Any]) -> dict[str, Sharing]:
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for name, value in variables.items():
        if isinstance(value, np.ndarray):
            groups[id(value if value.base is None else value.base)].append(name)
        elif isinstance(value, list | dict | set):
            groups[id(value)].append(name)
    found = {}
    for names in groups.values():
        # The largest comes first, and of equal ones that which owns its memory.
        names.sort(key=lambda name: _rank(variables[name]))
        for place, name in islice(enumerate(names), 1, None):
            pairs = (_between(name, other, variables) for other in names[:place])
            if sharing := next(filter(None, pairs), None):
                found[name] = sharing
    return found


def _rank(value: Any) -> tuple[int, bool]:
    return (-value.size, value.base is not None) if isinstance(value, np.ndarray) else (0, False)


def _between(name: str, other: str, variables: Mapping[str, Any]) -> Sharing | None:
    part, whole = variables[name], variables[other]
    if part is whole:
        return Sharing(name, other, is_same=True)
    if not isinstance(whole, np.ndarray) or not isinstance(part, np.ndarray):
        return None
    overlaps = np.shares_memory if whole.size <= MAX_CELLS else np.may_share_memory
    return Sharing(name, other, start=_start_in(part, whole)) if overlaps(part, whole) else None


def _start_in(part: NDArray[Any], whole: NDArray[Any]) -> int | None:
    if part.ndim != 1 or part.strides != whole.strides or not whole.strides[0]:
        return None
    start = (part.ctypes.data - whole.ctypes.data) // whole.strides[0]
    return start if 0 <= start <= len(whole) - len(part) else None
