"""Records that Python and compiled code share.

A `Struct` keeps its annotated fields in one block of 64-bit slots, so a kernel receives a whole
run as a single pointer, with nothing to unpack or reference-count. Its methods that are marked
`@kernel` can be called from other kernels.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import FunctionType
from typing import Annotated, Any, ClassVar, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Kind:
    """How a value is stored: a scalar, an array of `dimensions` axes, or another struct."""

    name: str
    dimensions: int = 0

    @property
    def slots(self) -> int:
        return 1 + self.dimensions  # an array is its address, then its shape


Ints = Annotated[NDArray[np.int64], Kind("int64", 1)]
SmallInts = Annotated[NDArray[np.int32], Kind("int32", 1)]
Bytes = Annotated[NDArray[np.uint8], Kind("uint8", 1)]
Floats = Annotated[NDArray[np.float64], Kind("float64", 1)]
IntMatrix = Annotated[NDArray[np.int64], Kind("int64", 2)]
FloatMatrix = Annotated[NDArray[np.float64], Kind("float64", 2)]

STRUCTS: dict[str, type["Struct"]] = {}
_CACHE_LINE = 64


def aligned_zeros(count: int, item: type[np.generic]) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector of them lies across two."""
    size = count * np.dtype(item).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(item)


def kind_of_annotation(annotation: Any) -> Kind:
    if isinstance(annotation, str):
        return Kind(annotation)
    if isinstance(annotation, type):
        return Kind(annotation.__name__)
    kind: Kind = get_args(annotation)[1]
    return kind


@cache
def _kind_of_array(dtype: np.dtype[Any], dimensions: int) -> Kind:
    """The result is cached, since numpy finds a type's name slowly and a run has many arrays."""
    return Kind(dtype.name, dimensions)


def kind_of_value(value: object) -> Kind:
    if isinstance(value, np.ndarray):
        return _kind_of_array(value.dtype, value.ndim)
    if isinstance(value, bool | np.bool_):
        return Kind("bool")
    if isinstance(value, int | np.integer):
        return Kind("int")
    if isinstance(value, float):
        return Kind("float")
    return Kind(type(value).__name__)


class Slots:
    """A block of memory, and the objects whose addresses are stored in it."""

    def __init__(self, count: int) -> None:
        memory = np.zeros(max(count, 1), np.int64)
        self.address: int = memory.ctypes.data
        self._ints = memory.data
        self._floats = self._ints.cast("B").cast("d")
        self._arrays: dict[int, NDArray[Any]] = {}
        self._structs: dict[int, Struct] = {}


def _field(slot: int, kind: Kind) -> property:
    """Reads and writes a value of that kind, which begins at that slot of some `Slots`."""
    if kind.dimensions:
        return _array_field(slot, kind)
    if kind.name == "float":
        return property(
            lambda slots: slots._floats[slot],
            lambda slots, value: slots._floats.__setitem__(slot, value),
        )
    if kind.name in ("int", "bool"):
        whole = int if kind.name == "int" else bool
        return property(
            lambda slots: whole(slots._ints[slot]),
            lambda slots, value: slots._ints.__setitem__(slot, int(value)),
        )
    return _struct_field(slot)


def _array_field(slot: int, kind: Kind) -> property:
    def write(slots: Slots, array: NDArray[Any]) -> None:
        if kind_of_value(array) != kind or not array.flags.c_contiguous:
            raise TypeError(f"Expected a contiguous array of {kind}.")
        slots._arrays[slot] = array
        for place, number in enumerate((array.ctypes.data, *array.shape), slot):
            slots._ints[place] = number

    return property(lambda slots: slots._arrays[slot], write)


def _struct_field(slot: int) -> property:
    def write(slots: Slots, struct: "Struct") -> None:
        slots._structs[struct.address] = struct
        slots._ints[slot] = struct.address

    # Structs are looked up by address, since a kernel may have swapped two of them.
    return property(lambda slots: slots._structs[slots._ints[slot]], write)


Form: TypeAlias = "Kind | Callable[..., Any] | tuple[Form, ...]"
"""What compiled code must know of an argument: its kind, the kernel that it is, or its parts."""


def _form_of(value: object) -> Form:
    if isinstance(value, tuple):
        return tuple(map(_form_of, value))
    return value if isinstance(value, FunctionType) else kind_of_value(value)


def flattened(value: object) -> Iterator[Any]:
    """What nested tuples hold, in order."""
    if isinstance(value, tuple):
        for part in value:
            yield from flattened(part)
    else:
        yield value


class Arguments(Slots):
    """Values laid out one after another. A kernel among them takes no slot: it is compiled in."""

    def __init__(self, values: tuple[object, ...]) -> None:
        self.form = _form_of(values)
        stored = [
            (kind, value)
            for kind, value in zip(flattened(self.form), flattened(values), strict=True)
            if isinstance(kind, Kind)
        ]
        super().__init__(sum(kind.slots for kind, _ in stored))
        slot = 0
        for kind, value in stored:
            _field(slot, kind).__set__(self, value)
            slot += kind.slots


class Struct(Slots):
    """Subclass it and annotate the fields. Scalars start at zero. Fields are inherited."""

    layout: ClassVar[dict[str, tuple[int, Kind]]] = {}
    _slot_count: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        STRUCTS[cls.__name__] = cls
        cls.layout, slot = dict(cls.layout), cls._slot_count
        for name, annotation in inspect.get_annotations(cls).items():
            kind = kind_of_annotation(annotation)
            cls.layout[name] = (slot, kind)
            setattr(cls, name, _field(slot, kind))
            slot += kind.slots
        cls._slot_count = slot

    def __init__(self) -> None:
        super().__init__(self._slot_count)
