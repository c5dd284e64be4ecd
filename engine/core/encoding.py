"""What every encoding provides. Code outside an encoding asks it, and never asks which it is."""

import math
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.compiler.kernels import NO_HOOK, Function, Hook, kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.population import Population
from engine.core.run import Run
from engine.support.errors import InputError
from engine.support.limits import MAX_LENGTH

Genotype = str | Sequence[Any] | Mapping[str, Any] | NDArray[Any]
Flags = NDArray[np.bool_]
Tables = Mapping[str, Mapping[str, Any]]

ANY = "*"
"""In a schema, it stands for any gene."""
_LETTERS_IN_A_SENTENCE = 20
ENCODINGS: dict[str, type["Encoding"]] = {}
"""Every encoding that has been defined, by the name of its class."""


@dataclass(frozen=True)
class Encoding(ABC):
    """The defaults suit genes that take a 64-bit word each, and lie between bounds.

    A stored row is a genotype as 64-bit words. Methods that take `words` take one row or a matrix.
    """

    length: int

    name: ClassVar[str] = "any encoding"
    operators: ClassVar[Mapping[str, Tables]]
    """The setup tables that it adds to "recommended" algorithms, and to "textbook" ones.

    Those under a name such as "recommended, several" come last, for problems with that trait.
    """
    gene_type: ClassVar[type[np.generic]] = np.int64
    gene_noun: ClassVar[str] = "gene"
    trait_noun: ClassVar[str] = "gene"
    """What a child inherits at each position. In a tour, that is an edge."""
    separator: ClassVar[str] = " "
    """What stands between genes in text."""
    genes_per_word: ClassVar[int] = 1
    is_continuous: ClassVar[bool] = False
    """Whether a child's gene may lie between its parents' genes."""
    is_ordering: ClassVar[bool] = False
    """Whether operators move genes about, rather than change them."""
    is_aligned: ClassVar[bool] = True
    """Whether a position means the same in every genotype. Schemas and allele plots need that."""
    distance_label: ClassVar[str] = "genes changed"
    alleles_label: ClassVar[str] = "The share of the commonest gene"
    """What `alleles` measures at each position."""
    varies_in_size: ClassVar[bool] = False
    """Whether `length` is only the most genes. A run then records their number."""

    def __init_subclass__(cls) -> None:
        ENCODINGS[cls.__name__] = cls

    def __post_init__(self) -> None:
        if not isinstance(self.length, int | np.integer) or not 1 <= self.length <= MAX_LENGTH:
            raise InputError(f"A genome has from 1 to {MAX_LENGTH:,} genes, not {self.length}.")
        object.__setattr__(self, "length", int(self.length))

    # What a run needs.

    @property
    def words(self) -> int:
        """The 64-bit words in a stored row."""
        return -(-self.length // self.genes_per_word)

    @property
    @abstractmethod
    def view(self) -> Function:
        """The kernel `(run, population, row)` that gives a row's genes as operators take them."""

    @abstractmethod
    def install(self, run: Run) -> None:
        """Set `run.randomise` and `run.measure_diversity`."""

    @abstractmethod
    def install_distance(self, run: Run) -> None:
        """Set `run.measure_distances`, which only some setups need."""

    @abstractmethod
    def install_move(self, run: Run) -> None:
        """Set `run.move`, the small random step that a local search takes."""

    def kernel_data(self) -> object:
        """What its operators receive as `scales`, if bounds do not tell them enough."""
        return None

    def sizes_hook(self, into: Floats) -> Hook:
        """The hook that writes the best row's size and the mean size, if sizes vary."""
        return NO_HOOK

    # Which genotypes there are.

    @classmethod
    def example(cls, length: int) -> "Encoding":
        """A typical encoding of this kind, on which operators can be tried."""
        return cls(length)

    def resized(self, length: int) -> "Encoding":
        """A plain encoding of the same kind, with another number of genes."""
        return self.example(length)

    def description(self) -> dict[str, Any]:
        """The encoding as JSON."""
        return asdict(self)

    @classmethod
    def of_description(cls, fields: Mapping[str, Any]) -> "Encoding":
        given: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in fields.items()
        }
        return cls(**given)

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each gene, if they have names. A user's function then takes a dict."""
        return ()

    @property
    def genotype_count(self) -> float:
        """How many genotypes there are, if a run that has evaluated them all should end."""
        return math.inf

    @property
    @abstractmethod
    def bounds(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The lowest and the highest value of each gene."""

    @cached_property
    def spans(self) -> Floats:
        """What to divide a difference by to scale it to 0..1: each gene's range, or 1 if fixed."""
        lower, upper = self.bounds
        return np.where(lower < upper, upper - lower, 1.0)

    def bounds_flaw(self, genes: NDArray[Any]) -> str | None:
        """Why some gene cannot have its value, or None if each can."""
        lower, upper = self.bounds
        inside = (genes >= lower) & (genes <= upper)
        if np.count_nonzero(inside) < len(genes):
            gene = int(inside.argmin())
            return f"gene {gene} is {genes[gene]:g}, outside {lower[gene]:g} to {upper[gene]:g}"
        if not self.is_continuous and genes.dtype.kind == "f" and (genes % 1).any():
            gene = int((genes % 1).argmax())
            return f"gene {gene} is {genes[gene]:g}, which is not a whole number"
        return None

    def flaw(self, genes: NDArray[Any]) -> str | None:
        """Why an array of the right length is not a genotype, or None if it is one."""
        return self.bounds_flaw(genes)

    def are_valid(self, words: IntMatrix) -> Flags:
        """Whether each stored row is a genotype."""
        genes, (lower, upper) = self.unpack(words), self.bounds
        return np.asarray(((genes >= lower) & (genes <= upper)).all(axis=-1))

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        """Random stored rows for the bench. A run draws its own with `run.randomise`."""
        return self.pack(rng.integers(*self.bounds, (count, self.length), endpoint=True))

    def extremes(self) -> IntMatrix:
        """Two stored rows at the edges of the search space."""
        return self.pack(np.array(self.bounds))

    def unlike_pair(self, rng: np.random.Generator) -> IntMatrix:
        """Two random stored rows that differ wherever they can, so that any exchange shows."""
        first, (lower, upper) = self.unpack(self.random(1, rng)[0]), self.bounds
        shift = rng.integers(1, np.maximum(upper - lower, 1), endpoint=True)
        return self.pack(np.stack((first, lower + (first - lower + shift) % (upper - lower + 1))))

    # Stored rows as numbers and as text.

    def unpack(self, words: IntMatrix) -> NDArray[Any]:
        """A new array with an element for each gene."""
        return words.view(self.gene_type).copy()

    def pack(self, genes: NDArray[Any]) -> IntMatrix:
        return np.ascontiguousarray(genes, self.gene_type).view(np.int64)

    def in_use(self, words: Ints) -> Flags:
        """The positions that hold a gene. A genotype of varying length leaves the others empty."""
        return np.ones(self.length, bool)

    def decode(self, words: Ints) -> Any:
        """A stored row as a user's function takes it. `parse` is the way back."""
        return self.unpack(words)

    def decode_rows(self, words: IntMatrix) -> Any:
        """A sequence with that for each row."""
        return self.unpack(words)

    def decode_batch(self, words: IntMatrix) -> Any:
        """Stored rows as a function takes them all at once."""
        return self.unpack(words)

    def mask(self, chosen: Flags) -> Ints:
        """The bits of a stored row that hold the chosen genes."""
        return -chosen.astype(np.int64)

    def variables(self, words: IntMatrix) -> FloatMatrix | None:
        """The real variables that the rows stand for, if they are points in a space."""
        return None

    @property
    def variable_bounds(self) -> tuple[Floats, Floats] | None:
        """The corners of that space."""
        return None

    def plain(self, words: Ints) -> str | list[float] | dict[str, Any]:
        """A stored row as it appears in JSON."""
        genes: list[float] = self.unpack(words).tolist()
        return genes

    def text(self, words: Ints) -> str:
        """A stored row as text that `parse` reads back exactly."""
        return self.separator.join(map(repr, self.unpack(words).tolist()))

    def gene_text(self, gene: float, digits: int = 3) -> str:
        """One gene for people to read. A real one keeps that many significant digits."""
        return str(int(gene))

    def gene_texts(self, words: Ints, digits: int = 3) -> list[str]:
        """Each gene of a stored row for people to read."""
        return [self.gene_text(gene, digits) for gene in self.unpack(words).tolist()]

    def short_text(self, words: Ints) -> str:
        """The genotype if it is short enough to read in a sentence, or else nothing."""
        if self.length * (1 + len(self.separator)) > _LETTERS_IN_A_SENTENCE:
            return ""
        text = self.separator.join(self.gene_texts(words))
        text = f"[{text}]" if self.separator else text
        return text if len(text) <= _LETTERS_IN_A_SENTENCE else ""

    @property
    def widest_gene_text(self) -> str:
        """A text that is as wide as the usual `gene_text` gets."""
        return max(str(self.bounds[0].min()), str(self.bounds[1].max()), key=len)

    def split(self, text: str) -> list[str]:
        return text.strip("[]() \t\n").replace(",", " ").split()

    def read_gene(self, text: str, position: int) -> float:
        """The gene that one of the pieces from `split` stands for."""
        return float(text)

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

    # Comparing genotypes.

    def shades(self, words: IntMatrix) -> NDArray[Any]:
        """Each gene on a scale from 0 to 1, for drawing."""
        return np.asarray((self.unpack(words) - self.bounds[0]) / self.spans)

    def differing(self, first: IntMatrix, second: IntMatrix) -> Flags:
        """Whether the genes differ, at each position."""
        return np.asarray(first != second)

    def distances(self, first: IntMatrix, second: IntMatrix) -> NDArray[Any]:
        """How far apart each pair of rows is, in the unit of `distance_label`."""
        return np.asarray(self.differing(first, second).sum(axis=-1, dtype=np.int32))

    @property
    def special_cases(self) -> tuple[str, ...]:
        """What sets it apart from others of its class, as endings of names in `operators`."""
        return ()

    def shared_traits(self, words: Ints, other: Ints) -> Flags:
        """For each position of a row, whether the other row has its trait too."""
        return ~self.differing(words, other)

    def positions_in(self, words: Ints, other: Ints) -> Ints:
        """For each trait that a row shares with another, where it stands in the other."""
        return np.arange(self.length)

    def trait_text(self, words: Ints, position: int) -> str:
        """The trait at a position, as the subject of a sentence."""
        return f"Gene {position}"

    def alleles(self, words: IntMatrix, shares: Floats, positions: Ints) -> Floats:
        """A value from 0 to 1 that sums up the rows at each of those positions."""
        kinds = (np.unique(genes, return_inverse=True)[1] for genes in words.T[positions])
        return np.array([np.bincount(kind, shares).max() for kind in kinds])


def bounds_for(length: int, name: str, given: ArrayLike) -> Floats:
    """A lower or upper bound for each gene, from one number or from that many."""
    try:
        values = np.asarray(given, float).ravel()
    except (TypeError, ValueError):
        raise InputError(f"The {name} bounds must be numbers, not {given!r:.60}.") from None
    if len(values) not in (1, length):
        raise InputError(f"Give 1 or {length} {name} bounds, not {len(values)}.")
    return np.resize(values, length)


def as_typed(encoding: Encoding) -> str:
    """The call that makes a bounded encoding. Bounds that are all equal are given once."""
    bounds = (each[:1].item() if np.ptp(each) == 0 else each.tolist() for each in encoding.bounds)
    return f"{type(encoding).__name__}({encoding.length}, {', '.join(map(reprlib.repr, bounds))})"


def check_bounds(lower: Floats, upper: Floats, limit: float) -> None:
    for number, (low, high) in enumerate(zip(lower.tolist(), upper.tolist(), strict=True), 1):
        if not (abs(low) <= limit and abs(high) <= limit):
            cause = f"Bounds must be numbers from {-limit:g} to {limit:g}"
        elif low > high:
            cause = "A lower bound must not be above its upper bound"
        else:
            continue
        raise InputError(f"{cause}, and variable {number} has {low:g} to {high:g}.")


@kernel
def stored_row(_run: Run, population: Population, row: int) -> Ints:
    """The view of genes that are whole numbers, a word each."""
    words: Ints = population.genes[row]
    return words


@kernel
def position_distance(first: Ints, second: Ints, _run: Run) -> float:
    """The share of positions that hold different genes."""
    different = 0
    for position in range(len(first)):
        different += first[position] != second[position]
    return different / len(first)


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
