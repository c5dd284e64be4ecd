"""Copies of a function's local variables. Making one never runs the user's code."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.encoding import Encoding, Flags
from engine.support import wording

MAX_CELLS = 100_000
"""A larger array is described only by its shape."""
_MAX_ITEMS = 100
_CELLS_IN_TEXT = 16
_DICTS = (dict, MappingProxyType)
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


@dataclass(frozen=True, eq=False)
class Value:
    summary: str = ""
    """The value as text, if it has no cells."""
    cells: NDArray[Any] | None = None
    """The numbers of an array or list, with NaN for None, or the values of a dict as text."""
    keys: tuple[str, ...] | None = None
    """The keys of a dict."""
    identity: int = 0
    """Values that are copies of one array, list or dict have the same identity."""
    is_array: bool = False
    digits: str = ""
    """All the digits of a real number, of which the summary has only the first."""
    plain: Any = None
    """A copy of a number or a text, or of a tuple, set or dict of those."""

    @classmethod
    def of(cls, value: Any, previous: "Value | None" = None) -> "Value":
        """Copy a value. If it still equals `previous`, that is returned instead."""
        cells = _cells_of(value)
        if cells is None:
            is_real = isinstance(value, float | np.floating)
            new = cls(_text_of(value), digits=float(value).hex() if is_real else "")
            is_same = previous and previous.equals(new)
            return previous if previous and is_same else replace(new, plain=_plain(value))
        keys = tuple(map(_word_of, value)) if isinstance(value, _DICTS) else None
        new = cls("", cells, keys, id(value))
        if previous and previous.identity == new.identity and previous.equals(new):
            return previous
        is_array = isinstance(value, np.ndarray)
        return cls("", cells.copy(), keys, id(value), is_array, plain=keys and _plain(value))

    def equals(self, other: "Value") -> bool:
        if self.cells is None or other.cells is None:
            return (self.summary, self.digits) == (other.summary, other.digits)
        alike = (self.keys, self.cells.shape) == (other.keys, other.cells.shape)
        return alike and self.cells.tobytes() == other.cells.tobytes()

    @property
    def text(self) -> str:
        """The value on one line, cut short if it is long."""
        if self.cells is None:
            return self.summary
        if self.cells.ndim == 2:
            shown = self.cells[: max(1, _CELLS_IN_TEXT // self.cells.shape[1])]
            more = " …" * (len(shown) < len(self.cells))
            return f"[{' '.join(Value(cells=row).text for row in shown)}{more}]"
        items = [cell_text(cell) for cell in self.cells[:_CELLS_IN_TEXT].tolist()]
        more = " …" * (len(self.cells) > len(items))
        if self.keys is None:
            return f"[{' '.join(items)}{more}]"
        pairs = (f"{key}: {item}" for key, item in zip(self.keys, items, strict=False))
        return f"{{{', '.join(pairs)}{more}}}"

    def brief(self, length: int) -> str:
        """The text, cut between two items to about that length."""
        text = self.text
        return text if len(text) <= length else f"{text[:length].rpartition(' ')[0]} …{text[-1]}"

    @property
    def stand_in(self) -> Any:
        """A copy that can be indexed and compared like the variable, or None."""
        if self.cells is None or self.keys is not None:
            return self.plain
        return self.cells

    @cached_property
    def holds_bits(self) -> bool:
        return self.cells is not None and bool(np.isin(self.cells, (0, 1)).all())

    def changed_from(self, old: "Value | None") -> Flags:
        """Which cells are new, or differ from those of an earlier value."""
        assert self.cells is not None
        if old is None or old.cells is None or old.cells.shape[1:] != self.cells.shape[1:]:
            return np.ones(self.cells.shape, bool)
        if self.keys is not None:
            had = dict(zip(old.keys or (), old.cells.tolist(), strict=False))
            pairs = zip(self.keys, self.cells.tolist(), strict=True)
            return np.array([had.get(key) != cell for key, cell in pairs], bool)
        changed, both = np.ones(self.cells.shape, bool), min(len(old.cells), len(self.cells))
        before, after = old.cells[:both], self.cells[:both]
        changed[:both] = (before != after) & ((before == before) | (after == after))  # NaN is NaN
        return changed

    def place_text(self, place: tuple[int, ...]) -> str:
        """A cell's index, as it is written between brackets."""
        return self.keys[place[0]] if self.keys else ", ".join(map(str, place))

    def is_genotype(self, encoding: Encoding) -> bool:
        """Whether it has the shape of one genotype, or of several in rows."""
        cells = self.cells
        return cells is not None and self.keys is None and cells.shape[-1] == encoding.length

    def flaws(self, encoding: Encoding) -> tuple[Flags, str]:
        """The repeated genes of what looks like a permutation, and a remark on them."""
        assert self.cells is not None
        cells, length = self.cells, encoding.length
        nothing = np.zeros(cells.shape, bool), ""
        if not (encoding.is_ordering and self.is_genotype(encoding) and cells.ndim == 1):
            return nothing
        known = cells[~np.isnan(cells)]
        if cells.dtype == bool or (known % 1).any():
            return nothing
        counts = np.bincount(known[(known >= 0) & (known < length)].astype(int), minlength=length)
        repeated, missing = np.flatnonzero(counts > 1), np.flatnonzero(counts == 0)
        if np.count_nonzero(counts) < min(2, length - 1):  # it is an array that awaits its genes
            return nothing
        parts = [
            f"{verb} {wording.listing(genes.tolist())}"
            for verb, genes in (("repeats", repeated), ("lacks", missing))
            if len(genes)
        ]
        return np.isin(cells, repeated), "; ".join(parts)


def cell_text(cell: float | str) -> str:
    if isinstance(cell, float):
        return "·" if cell != cell else wording.number(cell, 4)
    return str(cell)


def _cells_of(value: Any) -> NDArray[Any] | None:
    if isinstance(value, np.ndarray):
        fits = value.ndim in (1, 2) and 0 < value.size <= MAX_CELLS and value.dtype.kind in "biuf"
        return np.asarray(value) if fits else None
    if not isinstance(value, (list, *_DICTS)) or len(value) > MAX_CELLS:
        return None
    if isinstance(value, _DICTS):
        items = [*islice(value.values(), _MAX_ITEMS + 1)]
        is_table = all(isinstance(item, (*_NUMBERS, str)) for item in items)
        return (
            np.array([*map(_word_of, items)]) if is_table and 0 < len(items) <= _MAX_ITEMS else None
        )
    kinds = set(map(type, value))
    if all(issubclass(kind, _NUMBERS) or kind is type(None) for kind in kinds):
        with suppress(OverflowError):
            return _cells_of(np.array(value, float if type(None) in kinds else None))
    if kinds <= {list, np.ndarray} and len(value) <= _MAX_ITEMS:
        rows = [_cells_of(row) if type(row) is not list or _is_flat(row) else None for row in value]
        shapes = {None if row is None else row.shape for row in rows}
        if len(shapes) == 1 and None not in shapes:
            return _cells_of(np.array(rows))
    return None


def _plain(value: Any, may_hold_others: bool = True) -> Any:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if type(value) in (int, float, bool, str):
        return value
    if not (may_hold_others and type(value) in (tuple, set, *_DICTS) and len(value) <= _MAX_ITEMS):
        return None
    items = [_plain(item, False) for item in value]
    if None in items:
        return None
    if not isinstance(value, _DICTS):
        return type(value)(items)
    return dict(zip(items, (_plain(item, False) for item in value.values()), strict=True))


def _is_flat(row: list[Any]) -> bool:
    return not any(isinstance(item, list) for item in row)


def _word_of(value: Any) -> str:
    return value[:40] if type(value) is str else _text_of(value)


def _text_of(value: Any, depth: int = 2) -> str:
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if isinstance(value, float):
        return "nan" if value != value else wording.number(value)
    if type(value) is int and value.bit_length() > 256:
        return f"a number of {value.bit_length():,} bits"
    if value is None or type(value) in (int, bool, str, range, slice, complex):
        return repr(value[:200] if type(value) is str else value)
    if isinstance(value, np.ndarray):
        if _cells_of(value) is not None:
            return Value.of(value).text
        return f"an array of shape {value.shape}" if value.size else "[]"
    for kind, brackets in ((tuple, "()"), (list, "[]"), (set | frozenset, "{}"), (dict, "{}")):
        if isinstance(value, kind) and depth:
            return brackets[0] + _items_text(value, depth - 1) + brackets[1]
    return f"<{type(value).__name__}>"


def _items_text(container: Any, depth: int) -> str:
    items = [_text_of(item, depth) for item in islice(container, _MAX_ITEMS)]
    if isinstance(container, dict):
        values = (_text_of(item, depth) for item in container.values())
        items = [f"{key}: {item}" for key, item in zip(items, values, strict=False)]
    elif isinstance(container, set | frozenset):
        items.sort(key=lambda text: (len(text), text))
    return ", ".join(items) + ", …" * (len(container) > _MAX_ITEMS)
