"""The kinds of named variable. Each one stores its value as one float, which is its gene."""

import ast
import json
import math
import numbers
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Floats
from engine.encodings import integers, reals
from engine.support.errors import InputError
from engine.support.wording import listing, number

MAX_CHOICES = 100_000
_PLAIN_WORD = re.compile(r"[\w+-]+(\.[\w+-]+)*")
_NOT_A_LITERAL = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)


class Variable(ABC):
    """A value that it cannot have makes `gene_of` raise a ValueError, which says what it can."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest gene."""

    @property
    def count(self) -> float:
        """How many values it can have."""
        return int(self.bounds[1] - self.bounds[0]) + 1

    @abstractmethod
    def column(self, genes: Floats) -> NDArray[Any]:
        """The values that some genes stand for, as an array."""

    def values_of(self, genes: Floats) -> list[Any]:
        """The same as plain Python values."""
        values: list[Any] = self.column(genes).tolist()
        return values

    @abstractmethod
    def gene_of(self, value: Any) -> float: ...

    @abstractmethod
    def read(self, text: str) -> Any:
        """The value that was typed."""

    @abstractmethod
    def label(self, gene: float, digits: int) -> str:
        """The value for people to read. A real one keeps that many significant digits."""

    @abstractmethod
    def text(self, gene: float) -> str:
        """The value as one word that `read` gets back exactly."""

    @abstractmethod
    def plain(self, gene: float) -> Any:
        """The value as it appears in JSON."""

    @abstractmethod
    def description(self) -> dict[str, Any]:
        """The variable as JSON, for `variable_of`."""


@dataclass(frozen=True)
class Number(Variable):
    lower: float
    upper: float
    log: bool = False

    number_type: ClassVar[type[int | float]]
    limit: ClassVar[float]

    def __post_init__(self) -> None:
        if flaw := self._flaw():
            given = f"{type(self).__name__}({self.lower!r:.40}, {self.upper!r:.40})"
            raise InputError(f"{given}: {flaw}.")
        for name in ("lower", "upper"):
            object.__setattr__(self, name, self.number_type(getattr(self, name) + 0))
        object.__setattr__(self, "log", bool(self.log))

    def _flaw(self) -> str | None:
        bounds = self.lower, self.upper
        if not all(isinstance(each, numbers.Real) and abs(each) <= self.limit for each in bounds):
            return f"the bounds must be numbers from {-self.limit:g} to {self.limit:g}"
        if not isinstance(self.log, bool | np.bool_):
            return f"log must be True or False, not {self.log!r:.40}"
        if self.number_type is int and any(each % 1 for each in bounds):
            return "the bounds must be whole numbers. Use Real for fractions"
        if self.lower > self.upper:
            return "the lower bound is above the upper bound"
        if self.log and self.lower <= 0:
            return "a log scale cannot reach 0, so the lower bound must be above 0"
        return None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.lower, self.upper

    def column(self, genes: Floats) -> NDArray[Any]:
        return genes.astype(self.number_type)

    def gene_of(self, value: Any) -> float:
        is_whole = self.number_type is int
        is_number = isinstance(value, numbers.Real)
        if not (is_number and self.lower <= value <= self.upper and not (is_whole and value % 1)):
            raise ValueError(f"a {'whole ' * is_whole}number from {self.lower} to {self.upper}")
        return float(value)

    def read(self, text: str) -> Any:
        with suppress(ValueError):
            value = float(unquoted(text))
            return int(value) if value.is_integer() and abs(value) <= integers.MAX_BOUND else value
        return text

    def label(self, gene: float, digits: int) -> str:
        return self.text(gene) if self.number_type is int else number(gene, digits)

    def text(self, gene: float) -> str:
        return repr(self.plain(gene))

    def plain(self, gene: float) -> Any:
        return self.number_type(gene)

    def description(self) -> dict[str, Any]:
        return {"kind": type(self).__name__, **vars(self)}


class Integer(Number):
    """A whole number. Both bounds are included. With `log`, it is drawn and moved in ratios."""

    number_type = int
    limit = integers.MAX_BOUND


class Real(Number):
    """A real number. With `log`, it is drawn and moved in ratios, so each decade counts alike."""

    number_type = float
    limit = reals.MAX_BOUND

    @property
    def count(self) -> float:
        return math.inf if self.lower < self.upper else 1


@dataclass(frozen=True, init=False, repr=False)
class Choice(Variable):
    """One of some objects, which have no order. They may also be given as one list.

    Given as one dict, its keys are the labels under which its values are shown and typed.
    """

    labels: tuple[str, ...]
    values: tuple[Any, ...] = field(compare=False)

    def __init__(self, *values: Any) -> None:
        given: Any = values
        if len(values) == 1 and _is_collection(values[0]):
            given = values[0] if hasattr(values[0], "__len__") else list(values[0])
        if not len(given):
            raise InputError('A Choice is empty. Give it some values, as in Choice("a", "b").')
        if len(given) > MAX_CHOICES:
            raise InputError(f"A Choice has up to {MAX_CHOICES:,} values, not {len(given):,}.")
        if isinstance(given, Mapping):
            labels, given = _labels_of([*given]), [*given.values()]
        else:
            given = [each.item() if isinstance(each, np.generic) else each for each in given]
            if isinstance(values[0], Set):  # its own order differs from launch to launch
                given.sort(key=_label_of)
            labels = _labels_of(given)
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "values", tuple(given))

    def __repr__(self) -> str:
        return f"Choice({', '.join(self.labels)})"

    @property
    def bounds(self) -> tuple[float, float]:
        return 0, len(self.values) - 1

    @cached_property
    def _array(self) -> NDArray[Any]:
        kinds = {type(value) for value in self.values}
        if kinds in ({bool}, {str}) or kinds <= {int, float}:
            return np.array(self.values)
        return np.fromiter(self.values, object, len(self.values))

    def column(self, genes: Floats) -> NDArray[Any]:
        return np.asarray(self._array[genes.astype(int)])

    def values_of(self, genes: Floats) -> list[Any]:
        return [self.values[index] for index in genes.astype(int).tolist()]

    def gene_of(self, value: Any) -> float:
        """The value may be one of the objects, an equal one, or a label."""
        for index, own in enumerate(self.values):
            if own is value:
                return index
        value = value.item() if isinstance(value, np.generic) else value
        equal = [index for index, own in enumerate(self.values) if _are_equal(own, value)]
        if equal:  # 1, 1.0 and True are equal, so the type decides between them
            return min(equal, key=lambda index: type(self.values[index]) is not type(value))
        if isinstance(value, str) and value in self.labels:
            return self.labels.index(value)
        raise ValueError(f"one of {listing(self.labels)}")

    def read(self, text: str) -> Any:
        for label in (unquoted(text), text):
            if label in self.labels:
                return self.values[self.labels.index(label)]
        with suppress(*_NOT_A_LITERAL):
            return ast.literal_eval(text)
        with suppress(*_NOT_A_LITERAL):
            return json.loads(text)
        return text

    def label(self, gene: float, digits: int) -> str:
        return self.labels[int(gene)]

    def text(self, gene: float) -> str:
        return quoted(self.labels[int(gene)])

    def plain(self, gene: float) -> Any:
        value = self.values[int(gene)]
        fits = type(value) in (str, int, float, bool, type(None)) and _literal(value)
        return value if fits else self.labels[int(gene)]

    @property
    def can_be_saved(self) -> bool:
        """Whether a file can hold every value. It holds only the label of any other object."""
        return all(map(_literal, self.values))

    def description(self) -> dict[str, Any]:
        pairs = zip(self.labels, self.values, strict=True)
        return {"kind": "Choice", "values": {label: _literal(value) for label, value in pairs}}


def variable_of(description: Mapping[str, Any]) -> Variable:
    if description["kind"] == "Choice":
        values = {}
        for label, literal in description["values"].items():
            values[label] = label
            with suppress(*_NOT_A_LITERAL):
                values[label] = ast.literal_eval(literal)
        return Choice(values)
    kind = {"Integer": Integer, "Real": Real}[description["kind"]]
    return kind(description["lower"], description["upper"], description["log"])


def quoted(label: str) -> str:
    """A name or a label as one word."""
    return label if _PLAIN_WORD.fullmatch(label) else json.dumps(label, ensure_ascii=False)


def unquoted(word: str) -> str:
    if word[:1] in ("'", '"'):
        with suppress(*_NOT_A_LITERAL):
            return str(ast.literal_eval(word))
    return word


def _is_collection(value: Any) -> bool:
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_single


def _are_equal(first: Any, second: Any) -> bool:
    with suppress(Exception):  # users' objects may compare in any way, as arrays do
        return bool(first == second)
    return False


def _literal(value: Any) -> str | None:
    """The Python literal that gives the value back, if there is one."""
    with suppress(*_NOT_A_LITERAL):
        copy = ast.literal_eval(text := repr(value))
        if type(copy) is type(value) and copy == value:
            return text
    return None


def _label_of(value: Any) -> str:
    """A label is the same in every launch, so it holds no memory address."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return value
    if isinstance(name := getattr(value, "__name__", None), str):
        return name
    text = " ".join(repr(value).split())
    return type(value).__name__ if " at 0x" in text else text


def _labels_of(values: list[Any]) -> tuple[str, ...]:
    """A different label for each value. A value that is there twice is refused."""
    labels = [*map(_label_of, values)]
    uses = Counter(labels)
    first_with: dict[str, Any] = {}
    for index, value in enumerate(values):
        if uses[labels[index]] == 1:
            continue
        if isinstance(value, str):  # as with 1 and "1"
            labels[index] = repr(value)
        label = labels[index]
        if label not in first_with:
            first_with[label] = value
        elif first_with[label] is value or _are_equal(first_with[label], value):
            raise InputError(f"A Choice has the value {label:.60} twice.")
        else:
            labels[index] = f"{label}-{index + 1}"
    return tuple(labels)
