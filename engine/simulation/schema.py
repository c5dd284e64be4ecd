"""Patterns of genes, such as `1111****`."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.encodings.bits import Bits
from engine.encodings.reals import Reals
from engine.simulation.state import Rows
from engine.support.errors import InputError

ANY = "*"
TO = ".."
SYNTAX = (
    "A genotype, with * for any gene. A final * stands for all the rest. "
    "A real gene may be a range, as in 0.5..1.5."
)
_WORDS_AT_A_TIME = 256


@dataclass(frozen=True, eq=False)
class Schema:
    """A stored row matches if it equals `value` wherever `mask` has ones."""

    mask: Ints
    value: Ints
    ranges: FloatMatrix | None = None
    """The lowest and the highest value of each gene, if a schema of reals gives a range."""

    @classmethod
    def parse(cls, text: str, encoding: Encoding) -> "Schema":
        """See `SYNTAX`."""
        genes = encoding.split(text)
        lacking = encoding.length - len(genes)
        if lacking < 0 or (lacking and genes[-1:] != [ANY]):
            cure = f" End it with {ANY} to leave the rest open." * (lacking > 0)
            raise _refusal(text, f"it has {len(genes)} genes, not {encoding.length}.{cure}")
        ranges = None
        if isinstance(encoding, Reals) and TO in text:
            ranges = np.repeat([[-np.inf], [np.inf]], encoding.length, axis=1)
            for position, gene in enumerate(genes):
                if TO in gene:
                    ranges[:, position], genes[position] = _range(gene, text), ANY
        fixed, values = np.pad(np.array(genes) != ANY, (0, lacking)), np.zeros(encoding.length)
        try:
            values[fixed] = [float(gene) for gene in genes if gene != ANY]
        except ValueError:
            raise _refusal(text, f"each gene must be a number or {ANY}.") from None
        if isinstance(encoding, Reals):
            flaw = encoding.flaw(np.where(fixed, values, encoding.lower))
        else:
            alleles = 2 if isinstance(encoding, Bits) else encoding.length
            known = np.isin(values, np.arange(alleles)).all()
            flaw = None if known else f"each gene must be from 0 to {alleles - 1}, or {ANY}"
        if flaw:
            raise _refusal(text, f"{flaw}.")
        return cls(mask_of(fixed, encoding), encoding.pack(values), ranges)

    def matches(self, genes: IntMatrix) -> NDArray[np.bool_]:
        """Long rows are read a piece at a time, and no further than their first misfit."""
        fitting = np.ones(len(genes), bool)
        for start in range(0, len(self.mask), _WORDS_AT_A_TIME):
            piece = slice(start, start + _WORDS_AT_A_TIME)
            words = genes[fitting, piece]
            misfits = (words ^ self.value[piece]) & self.mask[piece] != 0
            if self.ranges is not None:
                reals, (lows, highs) = words.view(np.float64), self.ranges[:, piece]
                misfits |= (reals < lows) | (reals > highs)
            fitting[fitting] = ~misfits.any(axis=1)
        return fitting

    def share(self, rows: Rows) -> float:
        """The share of the individuals that match."""
        return float(rows.copies[self.matches(rows.genes)].sum() / rows.copies.sum())


def mask_of(chosen: NDArray[np.bool_], encoding: Encoding) -> Ints:
    """The bits of a stored row that hold the chosen genes."""
    return encoding.pack(chosen) if isinstance(encoding, Bits) else -chosen.astype(np.int64)


def _range(gene: str, text: str) -> tuple[float, float]:
    with suppress(ValueError):
        low, high = map(float, gene.split(TO))
        if low <= high and "..." not in gene:  # 0...5 could end at .5 or at 5
            return low, high
    raise _refusal(text, f"a range is two numbers, the lower first, as in 0.5{TO}1.5.")


def _refusal(text: str, cause: str) -> InputError:
    return InputError(f"{text[:80]!r} is not a genotype or schema: {cause}")
