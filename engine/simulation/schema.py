"""Patterns of genes, such as `1111****`."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from engine.compiler.structs import FloatMatrix, IntMatrix, Ints
from engine.core.encoding import ANY as ANY
from engine.core.encoding import Encoding, Flags
from engine.simulation.state import Rows
from engine.support.errors import InputError

TO = ".."
SYNTAX = (
    "A genotype, with * for any gene. A final * stands for all the rest. "
    "A number may be a range, as in 2..5 or 0.5..1.5. Variables may go by name, as in depth=3."
)
_WORDS_AT_A_TIME = 256


@dataclass(frozen=True, eq=False)
class Schema:
    """A stored row matches if it equals `value` wherever `mask` has ones."""

    mask: Ints
    value: Ints
    ranges: FloatMatrix | None = None
    """The lowest and the highest value of each gene, if the schema gives any range."""
    gene_type: type[np.generic] = np.int64
    positions: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The genes that it fixes, to a value or to a range."""

    @classmethod
    def parse(cls, text: str, encoding: Encoding) -> "Schema":
        """Read text of the form that `SYNTAX` describes."""
        if not encoding.is_aligned:  # Only a whole genotype can be matched.
            return cls(np.full(encoding.words, -1), encoding.parse(text))
        try:
            genes = encoding.split(text)
        except InputError as flaw:
            raise _refusal(text, str(flaw)) from None
        lacking = encoding.length - len(genes)
        if lacking < 0 or (lacking and genes[-1:] != [ANY]):
            cure = f" End it with {ANY} to leave the rest open." * (lacking > 0)
            raise _refusal(text, f"it has {len(genes)} genes, not {encoding.length}.{cure}")
        ranges, positions = None, np.flatnonzero(np.array(genes) != ANY)
        if encoding.genes_per_word == 1 and TO in text:
            ranges = np.repeat([[-np.inf], [np.inf]], encoding.length, axis=1)
            for position, gene in enumerate(genes):
                if TO in gene and gene[0] not in "'\"":  # a label in quotes is no range
                    ranges[:, position], genes[position] = _range(gene, text), ANY
        fixed, values = np.pad(np.array(genes) != ANY, (0, lacking)), np.zeros(encoding.length)
        try:
            values[fixed] = [
                encoding.read_gene(genes[at], at) for at in np.flatnonzero(fixed).tolist()
            ]
        except InputError as flaw:
            raise _refusal(text, str(flaw)) from None
        except ValueError:
            raise _refusal(text, f"each gene must be a number or {ANY}.") from None
        if cause := encoding.bounds_flaw(np.where(fixed, values, encoding.bounds[0])):
            raise _refusal(text, f"{cause}.")
        mask, value = encoding.mask(fixed), encoding.pack(values)
        return cls(mask, value, ranges, encoding.gene_type, positions)

    @property
    def order(self) -> int:
        return len(self.positions)

    @property
    def defining_length(self) -> int:
        """The distance from its first fixed gene to its last."""
        return int(np.ptp(self.positions)) if self.order else 0

    def matches(self, genes: IntMatrix) -> Flags:
        """Test each row. A long one is read piece by piece, until a gene does not match."""
        fitting = np.ones(len(genes), bool)
        for start in range(0, len(self.mask), _WORDS_AT_A_TIME):
            piece = slice(start, start + _WORDS_AT_A_TIME)
            words = genes[fitting, piece]
            misfits = (words ^ self.value[piece]) & self.mask[piece] != 0
            if self.ranges is not None:
                numbers, (lows, highs) = words.view(self.gene_type), self.ranges[:, piece]
                misfits |= (numbers < lows) | (numbers > highs)
            fitting[fitting] = ~misfits.any(axis=1)
        return fitting

    def count(self, rows: Rows) -> int:
        """The individuals that match."""
        return int(rows.copies[self.matches(rows.genes)].sum())

    def share(self, rows: Rows) -> float:
        """The share of the individuals that match."""
        return self.count(rows) / int(rows.copies.sum())


def _range(gene: str, text: str) -> tuple[float, float]:
    with suppress(ValueError):
        low, high = map(float, gene.split(TO))
        if low <= high and "..." not in gene:  # 0...5 could end at .5 or at 5
            return low, high
    raise _refusal(text, f"a range is two numbers, the lower first, as in 0.5{TO}1.5.")


def _refusal(text: str, cause: str) -> InputError:
    return InputError(f"{text[:80]!r} is not a genotype or schema: {cause}")
