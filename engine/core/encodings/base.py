"""What every encoding provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.core.errors import InputError
from engine.core.kernels import Function, kernel
from engine.core.limits import MAX_LENGTH
from engine.core.population import Population
from engine.core.run import Run
from engine.core.structs import IntMatrix, Ints

Genotype = str | Sequence[float] | NDArray[Any]


@dataclass(frozen=True)
class Encoding(ABC):
    length: int

    name: ClassVar[str]
    gene_type: ClassVar[type[np.generic]] = np.int64

    def __post_init__(self) -> None:
        if not isinstance(self.length, int | np.integer) or not 1 <= self.length <= MAX_LENGTH:
            raise InputError(f"A genome has from 1 to {MAX_LENGTH:,} genes, not {self.length}.")

    @property
    def words(self) -> int:
        """64-bit words in a stored row."""
        return self.length

    @property
    @abstractmethod
    def view(self) -> Function:
        """The kernel `(run, population, row)` that gives a row's genes as operators take them."""

    @abstractmethod
    def install(self, run: Run) -> None:
        """Set the run's hooks for random genotypes and diversity."""

    @abstractmethod
    def install_distance(self, run: Run) -> None:
        """Set the run's hook for distances, which only some setups need."""

    @abstractmethod
    def flaw(self, genes: NDArray[Any]) -> str | None:
        """Why an array of the right length is not a genotype, or None if it is one."""

    def unpack(self, words: IntMatrix) -> NDArray[Any]:
        """Stored rows, or one row, as a new array with an element for each gene."""
        return words.view(self.gene_type).copy()

    def pack(self, genes: NDArray[Any]) -> IntMatrix:
        return np.ascontiguousarray(genes, self.gene_type).view(np.int64)

    def plain(self, words: Ints) -> str | list[float]:
        """A stored row as it appears in JSON."""
        genes: list[float] = self.unpack(words).tolist()
        return genes

    def text(self, words: Ints) -> str:
        """A stored row as text that `parse` reads back exactly."""
        return " ".join(map(repr, self.unpack(words).tolist()))

    def split(self, text: str) -> list[str]:
        return text.strip("[]() \t\n").replace(",", " ").split()

    def parse(self, genotype: Genotype) -> Ints:
        """A stored row from text or from numbers."""
        try:
            genes = np.array(self.split(genotype) if isinstance(genotype, str) else genotype, float)
        except (TypeError, ValueError):
            flaw: str | None = "its genes must be numbers"
        else:
            wrong_length = f"it has {genes.size} genes, not {self.length}"
            flaw = self.flaw(genes) if genes.shape == (self.length,) else wrong_length
        if flaw:
            raise InputError(f"{str(genotype)[:80]!r} is not a genotype: {flaw}.")
        return self.pack(genes)


@kernel
def on_row(
    run: Run, population: Population, row: int, function: Function, view: Function, values: Any
) -> Any:
    """Call `function(genes, run, *values)` on one row."""
    return function(view(run, population, row), run, *values)


@kernel
def to_each_row(
    run: Run,
    population: Population,
    row: int,
    other: Population,
    distance: Function,
    view: Function,
    values: Any,
) -> None:
    """Fill `run.distances` from one row to the rows of `other`, or to a sample of them."""
    genes = view(run, population, row)
    for place in range(run.sample_size or other.support):
        target = run.shortlist[place] if run.sample_size else place
        run.distances[place] = distance(genes, view(run, other, target), run, *values)
