"""Named variables of mixed kinds: whole numbers, reals and choices."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function
from engine.compiler.native import hook_of
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.encoding import ANY, Encoding, Flags, Genotype, Tables, on_row, to_each_row
from engine.core.run import Run
from engine.encodings import scales
from engine.encodings.assignments import assignments
from engine.encodings.reals import real_vector
from engine.encodings.variable_kinds import (
    Choice,
    Integer,
    Number,
    Real,
    Variable,
    quoted,
    variable_of,
)
from engine.support.errors import InputError, suggestion
from engine.support.wording import count, listing, number

_LETTERS_IN_A_SENTENCE = 40
_PAID_ONCE = {"evaluation": {"reuse": "all"}}


@dataclass(frozen=True, init=False, repr=False)
class Variables(Encoding):
    """`Variables(depth=Integer(1, 20), kind=Choice("a", "b"))`. A function takes them as a dict.

    A gene is a float: a number's value, or the place of a choice among its values.
    """

    named: tuple[tuple[str, Variable], ...]

    name = "variables"
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            # A budget may be a few dozen evaluations, so the search begins early, in small steps,
            # from the best rows. A long run still gets a population that can follow a ridge.
            "population": {"kind": "multiset", "size": 48, "initial": 12, "offspring": 4},
            "selection": {"name": "tournament", "size": 12},
            "crossover": {"name": "differential", "probability": 1.0},
            "mutation": {"name": "multiscale", "probability": 0.6},
            "replacement": {"name": "restricted-tournament", "window": 2},
            "extinction": {"name": "lost-patience", "generations": 200, "patience": 0.1},
            **_PAID_ONCE,
        },
        "textbook": {
            "crossover": {"name": "blend"},
            "mutation": {"name": "gaussian"},
            **_PAID_ONCE,
        },
    }
    gene_type = np.float64
    gene_noun = trait_noun = "variable"
    is_continuous = True
    distance_label = "distance (each range is 1)"
    alleles_label = "The mean between the bounds, or the share of the commonest choice"

    def __init__(self, given: Mapping[str, Variable] | None = None, /, **named: Variable) -> None:
        example = "Variables(depth=engine.Integer(1, 20))"
        if not isinstance(given, Mapping | None):
            raise InputError(f"Every variable needs a name, as in {example}.")
        named = {**(given or {}), **named}
        if not named:
            raise InputError(f"Variables is empty. Give it at least one, as in {example}.")
        for name, variable in named.items():
            if not isinstance(name, str) or not name:
                raise InputError(f"The name of a variable must be text, not {name!r:.60}.")
            if not isinstance(variable, Variable):
                raise InputError(
                    f"The variable '{name}' must be an engine.Integer(lower, upper), an "
                    f"engine.Real(lower, upper) or an engine.Choice(...), not {variable!r:.60}."
                )
        super().__init__(len(named))
        object.__setattr__(self, "named", tuple(named.items()))

    def __repr__(self) -> str:
        return f"Variables({', '.join(f'{name}={each!r}' for name, each in self.named)})"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.named)

    @cached_property
    def kinds(self) -> tuple[Variable, ...]:
        """Each gene's `Integer`, `Real` or `Choice`."""
        return tuple(variable for _, variable in self.named)

    @cached_property
    def is_choice(self) -> Flags:
        return np.array([isinstance(each, Choice) for each in self.kinds])

    @cached_property
    def _is_whole(self) -> Flags:
        return np.array([not isinstance(each, Real) for each in self.kinds])

    @cached_property
    def _is_log(self) -> Flags:
        return np.array([isinstance(each, Number) and each.log for each in self.kinds])

    # What a run needs.

    @property
    def view(self) -> Function:
        return real_vector

    def kernel_data(self) -> scales.Scales:
        return scales.Scales(self.kinds)

    def install(self, run: Run) -> None:
        run.lower, run.upper = self.bounds
        data = self.kernel_data()
        run.randomise = hook_of(on_row, scales.random_variables, real_vector, (data,))
        run.measure_diversity = hook_of(scales.mixed_diversity, data)

    def install_distance(self, run: Run) -> None:
        data = (self.kernel_data(),)
        run.measure_distances = hook_of(to_each_row, scales.mixed_distance, real_vector, data)

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, scales.change_one, real_vector, (self.kernel_data(), 0.1, 5.0))

    # Which genotypes there are.

    @classmethod
    def example(cls, length: int) -> "Variables":
        rate, kind = Real(1e-4, 1, log=True), Choice("a", "b", "c")
        return cls(x=Real(-5, 5), depth=Integer(1, 20), kind=kind, rate=rate).resized(length)

    def resized(self, length: int) -> "Variables":
        """Its variables are repeated as often as needed, under numbered names."""
        repeated = enumerate(islice(cycle(self.named), length))
        return Variables(
            {name + f"_{n + 1}" * (n >= self.length): each for n, (name, each) in repeated}
        )

    def description(self) -> dict[str, Any]:
        return {"variables": [[name, each.description()] for name, each in self.named]}

    @classmethod
    def of_description(cls, fields: Mapping[str, Any]) -> "Variables":
        return cls({name: variable_of(each) for name, each in fields["variables"]})

    @property
    def unsaved(self) -> list[str]:
        """The choices among objects that no file can hold. A file gives back only their labels."""
        choices = ((name, each) for name, each in self.named if isinstance(each, Choice))
        return [name for name, each in choices if not each.can_be_saved]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        lower, upper = zip(*(each.bounds for each in self.kinds), strict=True)
        return np.array(lower, float), np.array(upper, float)

    @cached_property
    def genotype_count(self) -> float:
        return math.prod(float(each.count) for each in self.kinds)

    def _are_possible(self, genes: NDArray[Any]) -> Flags:
        inside = (genes >= self.bounds[0]) & (genes <= self.bounds[1])
        return np.asarray(inside & ~(self._is_whole & (genes != np.floor(genes))))

    def bounds_flaw(self, genes: NDArray[Any]) -> str | None:
        possible = self._are_possible(genes)
        gene = int(possible.argmin())
        return None if possible[gene] else f"{self.names[gene]} cannot be {genes[gene]:g}"

    def are_valid(self, words: IntMatrix) -> Flags:
        return np.asarray(self._are_possible(self.unpack(words)).all(axis=-1))

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        margin = 0.5 * self._is_whole
        start, end = self._scaled(self.bounds[0] - margin), self._scaled(self.bounds[1] + margin)
        genes = rng.uniform(start, end, (count, self.length))
        return self.pack(np.exp(genes, out=genes, where=self._is_log).clip(*self.bounds))

    def unlike_pair(self, rng: np.random.Generator) -> IntMatrix:
        (first, second), (lower, upper) = self.unpack(self.random(2, rng)), self.bounds
        neighbours = np.where(first < upper, np.minimum(first + 1, upper), lower)
        return self.pack(np.stack((first, np.where(first == second, neighbours, second))))

    # Stored rows as values and as text.

    def pack(self, genes: NDArray[Any]) -> IntMatrix:
        """Whole genes are rounded. Adding zero turns -0.0 into 0.0, so that equal rows merge."""
        return super().pack(np.where(self._is_whole, np.rint(genes), genes) + 0.0)

    def decode(self, words: Ints) -> dict[str, Any]:
        return self.decode_rows(words[np.newaxis])[0]

    def decode_rows(self, words: IntMatrix) -> list[dict[str, Any]]:
        columns = (each.values_of(genes) for each, genes in self._columns(words))
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def decode_batch(self, words: IntMatrix) -> dict[str, NDArray[Any]]:
        columns = (each.column(genes) for each, genes in self._columns(words))
        return dict(zip(self.names, columns, strict=True))

    def _columns(self, words: IntMatrix) -> Iterator[tuple[Variable, Floats]]:
        return zip(self.kinds, words.view(np.float64).T, strict=True)

    def _genes(self, words: Ints) -> Iterator[tuple[str, Variable, float]]:
        return zip(self.names, self.kinds, self.unpack(words).tolist(), strict=True)

    def variables(self, words: IntMatrix) -> FloatMatrix | None:
        return self.unpack(words) if self.variable_bounds else None

    @property
    def variable_bounds(self) -> tuple[Floats, Floats] | None:
        return None if self.is_choice.any() or self._is_log.any() else self.bounds

    def plain(self, words: Ints) -> dict[str, Any]:
        return {name: each.plain(gene) for name, each, gene in self._genes(words)}

    def text(self, words: Ints) -> str:
        genes = self._genes(words)
        return " ".join(f"{quoted(name)}={each.text(gene)}" for name, each, gene in genes)

    def gene_text(self, gene: float, digits: int = 3) -> str:
        return number(gene, digits)

    def gene_texts(self, words: Ints, digits: int = 3) -> list[str]:
        return [each.label(gene, digits) for _, each, gene in self._genes(words)]

    def short_text(self, words: Ints) -> str:
        if self.length > _LETTERS_IN_A_SENTENCE:
            return ""
        text = f"[{' '.join(map('{}={}'.format, self.names, self.gene_texts(words)))}]"
        return text if len(text) <= _LETTERS_IN_A_SENTENCE else ""

    @property
    def widest_gene_text(self) -> str:
        return "-0.000"

    def split(self, text: str) -> list[str]:
        """Each variable's value, in their order. Among named values, a missing one is `ANY`."""
        in_order, by_name = assignments(text)
        if not by_name:
            return in_order
        if stray := [word for word in in_order if word != ANY]:
            raise InputError(f"{stray[0]!r:.60} has no name. Name all the values, or none of them.")
        self._check_names(by_name)
        return [by_name.get(name, ANY) for name in self.names]

    def read_gene(self, text: str, position: int) -> float:
        return self._gene_of(position, self.kinds[position].read(text))

    def parse(self, genotype: Genotype) -> Ints:
        """A stored row from a dict, from values in order, or from text that gives either."""
        try:
            return self.pack(np.array(self._genes_of(genotype), float))
        except InputError as flaw:
            raise InputError(f"{str(genotype)[:80]!r} is not a genotype: {flaw}") from None

    def _genes_of(self, genotype: Any) -> list[float]:
        if hasattr(genotype, "keys"):  # a row of a pandas table is no Mapping
            self._check_names(given := dict(genotype))
            self._check_whole([name for name in self.names if name not in given])
            return [self._gene_of(place, given[name]) for place, name in enumerate(self.names)]
        if not isinstance(genotype, Sequence) and not np.ndim(genotype):
            raise InputError(f"give a dict with {listing(self.names)}.")
        values = self.split(genotype) if isinstance(genotype, str) else genotype
        if len(values) != self.length:
            raise InputError(f"it has {count(len(values), 'value')} for {listing(self.names)}.")
        if not isinstance(genotype, str):
            return [self._gene_of(place, value) for place, value in enumerate(values)]
        self._check_whole([self.names[place] for place, word in enumerate(values) if word == ANY])
        return [self.read_gene(word, place) for place, word in enumerate(values)]

    def _check_names(self, given: Mapping[Any, Any]) -> None:
        if unknown := sorted(map(str, given.keys() - set(self.names))):
            hint = suggestion(unknown[0], self.names)
            raise InputError(f"there is no variable called {unknown[0]!r:.60}. {hint}")

    def _check_whole(self, missing: list[str]) -> None:
        if missing:
            raise InputError(f"it has no value for {listing(missing)}.")

    def _gene_of(self, position: int, value: Any) -> float:
        try:
            return self.kinds[position].gene_of(value)
        except ValueError as wanted:
            shown = value.item() if isinstance(value, np.generic) else value
            name = self.names[position]
            raise InputError(f"{name} must be {wanted}, not {shown!r:.60}.") from None

    # Comparing genotypes.

    def _scaled(self, genes: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.log(genes, out=genes.astype(float), where=self._is_log))

    def shades(self, words: IntMatrix) -> NDArray[Any]:
        start, end = map(self._scaled, self.bounds)
        widths = np.where(start < end, end - start, 1)
        return np.asarray((self._scaled(words.view(np.float64)) - start) / widths)

    def distances(self, first: IntMatrix, second: IntMatrix) -> NDArray[Any]:
        gaps = np.where(self.is_choice, first != second, self.shades(first) - self.shades(second))
        return np.asarray(np.linalg.norm(gaps, axis=-1))

    def trait_text(self, words: Ints, position: int) -> str:
        return f"The variable {self.names[position]}"

    def alleles(self, words: IntMatrix, shares: Floats, positions: Ints) -> Floats:
        means = shares @ self.shades(words)[:, positions]
        return np.where(self.is_choice[positions], super().alleles(words, shares, positions), means)
