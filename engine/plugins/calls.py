"""The Python side of an operator: what its function is given, and what it may return."""

import time
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Hook, call
from engine.compiler.structs import Floats, Ints
from engine.core.encoding import Encoding
from engine.core.population import Population
from engine.core.ranking import close_gap
from engine.core.run import Run
from engine.core.trace import Table
from engine.encodings.trees.encoding import OverLimit
from engine.encodings.trees.tree import Tree
from engine.plugins.code import Code, Seeded, shown
from engine.plugins.errors import Unusable
from engine.plugins.interrupting import gives_up
from engine.plugins.invocation import CAPTURED, Invocation
from engine.plugins.operator_state import StateValues
from engine.plugins.proxies import Mailbox
from engine.plugins.results import one_number, vector, within_bounds
from engine.support.errors import InputError
from engine.support.limits import MAX_INDIVIDUALS


class Call:
    """Calls a user's operator whenever its proxy kernel asks, during one run."""

    is_stepped = True
    """Whether Step through offers its calls."""

    def __init__(
        self,
        code: Code,
        settings: Mapping[str, Any],
        run: Run,
        encoding: Encoding,
        arrays: Mapping[str, Floats],
        firsts: Mapping[str, NDArray[Any]],
    ) -> None:
        """`arrays` are the operator's state in the run, and `firsts` are its starting values."""
        self.code, self.settings, self.run, self.encoding = code, settings, run, encoding
        self.arrays, self._firsts, self._state = arrays, firsts, StateValues(arrays, firsts)
        rows = len(run.population.copies) + run.offspring_size
        self.mailbox = Mailbox(run, max(len(run.pool), rows), Hook.python(self, run.fail))
        # Each argument that a function may name is the method of that name.
        self._by_place = [getattr(self, name) for name in code.by_place]
        self._by_name = {name: getattr(self, name) for name in code.by_name}
        self._seeded = Seeded()
        self._generation, self._began = -1, 0.0

    def __call__(self) -> float:
        if self._generation != self.run.generation:
            self._generation, self._began = self.run.generation, time.perf_counter()
        elif gives_up(self.run, self._began):
            return 0.0
        return self.invoke()

    def invoke(self) -> float:
        placed, named = [argument() for argument in self._by_place], self.settings
        if self._by_name:
            named = {**named, **{name: argument() for name, argument in self._by_name.items()}}
        before = {name: each.copy() for name, each in self.arrays.items()} if self.arrays else {}
        calls = CAPTURED.get() if self.is_stepped else None
        self._first_note = 0 if calls is None else self.run.trace.count
        try:
            result = self.code.function(*placed, **named)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if self.run.fault:  # a fitness that it called has ended the generation
                return 0.0
            raise self.invocation(before).failing(self.code.raised(error, self.given())) from error
        if calls is not None:
            calls.append(self.invocation(before).returning(result))
        try:
            return self.accept(result)
        except Unusable as flaw:
            failed = self.code.returned(str(flaw), self.given() | self.taken(result))
            raise self.invocation(before).returning(result).failing(failed) from None

    def invocation(self, arrays: Mapping[str, Floats]) -> Invocation:
        """The present call, given the state that it began with. Ask before `accept` succeeds."""
        earlier = {"state": StateValues(arrays, self._firsts), "memory": arrays.get("memory")}
        names = {*self.code.by_place, *self.code.by_name} - {"rng"}
        given = {n: earlier[n] if n in earlier else getattr(self, n)() for n in names}
        seeds = self.mailbox.seed, 0
        return Invocation(self.code, self.settings, self.encoding, given, seeds, self._first_note)

    def state(self) -> StateValues:
        return self._state

    def rng(self) -> np.random.Generator:
        return self._seeded(self.mailbox.seed)

    def generation(self) -> int:
        return self.run.generation

    def accept(self, result: Any) -> float:
        """Check the result and leave it in the mailbox. Returns the proxy's answer."""
        raise NotImplementedError

    def given(self) -> dict[str, str]:
        raise NotImplementedError

    def taken(self, result: Any) -> dict[str, str]:
        return {"returned": shown(result)}


class Variation(Call):
    noun = "child"
    marked_column: int | None = None
    """If the operator adapts, the place among a child's columns that shows it was changed."""

    def mark(self, children: int) -> None:
        if self.marked_column is not None:
            first = self.run.child
            self.run.brood.columns[first : first + children, self.marked_column] = 1

    def length(self) -> int:
        return self.encoding.length

    def clone(self) -> int:
        return self.mailbox.clone

    def newcomer(self) -> Any:
        """A random genotype. The run's own generator draws it, since it is alike on all systems."""
        run, kept = self.run, self.run.rng.state
        run.rng.state = self.mailbox.seed
        call(run.randomise, run, self._spare, 0)
        run.rng.state = kept
        return self.encoding.decode(self._spare.genes[0])

    @cached_property
    def _spare(self) -> Population:
        return Population(1, self.encoding.words, False, Table.UNTRACED)

    def lower(self) -> Any:
        return self._bounds[0]

    def upper(self) -> Any:
        return self._bounds[1]

    @cached_property
    def _bounds(self) -> list[Any]:
        if self.encoding.names:
            return [*map(MappingProxyType, self.encoding.decode_rows(self.encoding.extremes()))]
        # A broadcast array is read-only, so a function cannot change the encoding through it.
        return [np.broadcast_to(bound.copy(), bound.shape) for bound in self.encoding.bounds]

    @cached_property
    def _a_child(self) -> str:
        return f"an array of {self.encoding.length} genes"

    def packed(self, result: Any, parent: Ints | None = None) -> Ints:
        """A tree that breaks a limit gives way to its `parent`, as with the built-in operators."""
        if self.encoding.names:
            return self._packed_by_name(result)
        if not self.encoding.is_aligned:
            tree = result[0] if isinstance(result, tuple) and result else result
            return self._parsed(tree, parent)
        length = self.encoding.length
        genes = vector(result, self._a_child)
        if len(genes) != length:
            raise Unusable(f"{len(genes)} genes instead of {length}")
        if flaw := self.encoding.flaw(genes):
            if not self.encoding.is_continuous:
                raise Unusable(f"an invalid {self.noun}: {flaw}")
            genes = within_bounds(genes, self.encoding)
        return self.encoding.pack(genes)

    def _packed_by_name(self, result: Any) -> Ints:
        if isinstance(result, tuple) and len(result) == 1:
            result = result[0]
        if not isinstance(result, Mapping):
            hint = ". Is a return statement missing?" * (result is None)
            raise Unusable(f"{shown(result)[:60]} instead of a dict of the variables{hint}")
        return self._parsed(result)

    def _parsed(self, result: Any, parent: Ints | None = None) -> Ints:
        try:
            return self.encoding.parse(result)
        except InputError as error:
            if isinstance(error, OverLimit) and parent is not None:
                return parent.copy()
            cause = str(error).rpartition(" is not a genotype: ")[2]
            raise Unusable(f"an invalid {self.noun}: {cause.removesuffix('.')}") from None

    def written(self, result: Any) -> str:
        """Write a result as its parents are written, or as Python shows it if it is no genotype."""
        try:
            return self.encoding.text(self.packed(result))
        except Unusable:
            return shown(result)


class Initialisation(Variation):
    noun = "genotype"

    def genes(self) -> Any:
        return self.newcomer()

    def accept(self, result: Any) -> float:
        self.mailbox.genes[0] = self.packed(result)
        return 1.0

    def given(self) -> dict[str, str]:
        return {}


class Mutation(Variation):
    def genes(self) -> Any:
        return self.encoding.decode(self.mailbox.genes[0])

    def accept(self, result: Any) -> float:
        stored = self.mailbox.genes[0]
        child = self.packed(result, stored)
        changed = child.tobytes() != stored.tobytes()
        stored[:] = child
        self.mark(changed)
        return float(changed)

    def given(self) -> dict[str, str]:
        return {"genes": self.encoding.text(self.mailbox.genes[0])}


class Crossover(Variation):
    def first(self) -> Any:
        return self.encoding.decode(self.mailbox.genes[0])

    def second(self) -> Any:
        return self.encoding.decode(self.mailbox.genes[1])

    def partner_clone(self) -> int:
        return self.mailbox.partner_clone

    def accept(self, result: Any) -> float:
        if not _is_pair(result):
            is_one = isinstance(result, Mapping | Tree)
            if is_one or len(vector(result, "two children")) == self.encoding.length:
                raise Unusable("one child instead of two children, as in `return first, second`")
            raise Unusable(f"{len(result)} numbers instead of two children")
        self.mailbox.genes[:] = [*map(self.packed, result, self.mailbox.genes)]
        self.mark(2)
        return 1.0

    def given(self) -> dict[str, str]:
        first, second = map(self.encoding.text, self.mailbox.genes)
        return {"first": first, "second": second}

    def taken(self, result: Any) -> dict[str, str]:
        if not _is_pair(result):
            return super().taken(result)
        return {"first child": self.written(result[0]), "second child": self.written(result[1])}


def _is_pair(result: Any) -> bool:
    matrix = isinstance(result, np.ndarray) and result.ndim == 2
    return (
        (matrix or isinstance(result, tuple | list))
        and len(result) == 2
        and not np.isscalar(result[0])
    )


class OnPopulations(Call):
    def tables(self) -> tuple[Population, ...]:
        return (self.run.population,)

    def column(self, name: str) -> NDArray[Any]:
        """Returns a copy of a column, which the user's function may change or keep."""
        parts = [getattr(table, name)[: table.support] for table in self.tables()]
        return np.concatenate(parts)

    def fitness(self) -> NDArray[Any]:
        keys, population = self.column("score"), self.run.population
        if population.violation_at >= 0 and population.penalty == np.inf:
            close_gap(keys)
        return keys

    def copies(self) -> NDArray[Any]:
        return self.column("copies")

    def genes(self) -> Any:
        return self.encoding.decode_batch(self.column("genes"))

    def given(self) -> dict[str, str]:
        return {"fitness": shown(self.fitness()), "copies": shown(self.copies())}

    def post(self, numbers: NDArray[Any], what: str, low: int, high: int) -> float:
        """Put whole numbers in the mailbox, and return how many they are."""
        if numbers.dtype.kind == "b":
            raise Unusable(f"true and false instead of {what}. np.flatnonzero turns a mask to rows")
        fitting = (numbers >= low) & (numbers <= high) & (numbers == np.floor(numbers))
        if not fitting.all():
            wrong = numbers[fitting.argmin()]
            raise Unusable(f"{wrong}, but {what} are whole numbers from {low} to {high:,}")
        numbers = numbers[: len(self.mailbox.numbers)]
        self.mailbox.numbers[: len(numbers)] = numbers
        return len(numbers)


class Selection(OnPopulations):
    def count(self) -> int:
        return self.mailbox.count

    def accept(self, result: Any) -> float:
        rows = vector(result, f"an array of {self.count()} row numbers")
        if len(rows) != self.count():
            raise Unusable(f"{len(rows)} rows, but count is {self.count()}")
        return self.post(rows, "row numbers", 0, self.run.population.support - 1)


class Replacement(OnPopulations):
    def tables(self) -> tuple[Population, ...]:
        return self.run.population, self.run.offspring

    def is_child(self) -> NDArray[Any]:
        return np.repeat([False, True], [table.support for table in self.tables()])

    def size(self) -> int:
        return self.run.size

    def accept(self, result: Any) -> float:
        rows = vector(result, "an array of row numbers")
        if not len(rows):
            raise Unusable("no rows, but at least one must survive")
        return self.post(rows, "row numbers", 0, sum(t.support for t in self.tables()) - 1)


class Rescaling(OnPopulations):
    def accept(self, result: Any) -> float:
        copies, rows = vector(result, "an array of copies"), self.run.population.support
        if len(copies) != rows:
            raise Unusable(f"{len(copies)} numbers for {rows} rows")
        if copies.sum(dtype=float) > MAX_INDIVIDUALS:
            raise Unusable(f"copies that add up to more than the limit of {MAX_INDIVIDUALS:,}")
        return self.post(copies, "copies", 1, MAX_INDIVIDUALS)


class Extinction(OnPopulations):
    def stagnation(self) -> int:
        return self.run.generation - max(self.run.improved_at, self.run.extinct_at)

    def memory(self) -> NDArray[Any]:
        return self.arrays["memory"]

    def accept(self, result: Any) -> float:
        what = "True, False or a number from 0 to 1"
        if not 0 <= (severity := one_number(result, what)) <= 1:
            raise Unusable(f"{severity:g} instead of {what}")
        return severity
