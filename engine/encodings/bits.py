"""Bit strings, packed 64 to a word. Gene 0 is the lowest bit, and spare bits are zero."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Bytes, Floats, IntMatrix, Ints, SmallInts, aligned_zeros
from engine.compiler.words import add_where_set, popcount, rarely, shift_right
from engine.core.details import Detail
from engine.core.draws import Draw, pick
from engine.core.encoding import Encoding, Flags, Tables, on_row, to_each_row
from engine.core.population import Population
from engine.core.run import Run
from engine.support.limits import MAX_LINKED_BITS

_FULL_BYTE = 255
MATING_ALONE: Tables = {
    "breeding": {"name": "mating"},
    "crossover": {"name": "mixed", "probability": 1.0},
    "mutation": {"name": "wave"},
    "replacement": {"name": "restricted-tournament", "window": 24},
    "extinction": {"name": "lost-patience", "generations": 50},
}
"""The recommended stages where linkage learning does not pay."""


class BitString(NamedTuple):
    words: Ints
    length: int


@kernel
def bit(genes: BitString, position: int) -> int:
    return int(genes.words[shift_right(position, 6)] >> (position & 63) & 1)


@kernel
def flip(genes: BitString, position: int) -> None:
    genes.words[shift_right(position, 6)] ^= 1 << (position & 63)


@kernel
def low_bits(count: int) -> int:
    """A word whose lowest `count` bits are ones, for a count from 1 to 64."""
    return shift_right(-1, 64 - count)


@kernel
def field(genes: BitString, start: int, count: int) -> int:
    """The value of 1 to 64 consecutive genes, with gene `start` as the lowest bit."""
    word, offset = shift_right(start, 6), start & 63
    value = shift_right(genes.words[word], offset)
    if offset + count > 64:
        value |= genes.words[word + 1] << (64 - offset)
    return value & low_bits(count)


@kernel
def block_starts(genes: BitString, size: int) -> range:
    """Where each whole block of that size starts."""
    return range(0, genes.length - size + 1, max(1, size))  # a step that may be 0 could raise


@kernel
def count_ones(genes: BitString) -> int:
    ones = 0
    for word in range(len(genes.words)):
        ones += popcount(genes.words[word])
    return ones


@kernel
def exchange(first: BitString, second: BitString, word: int, mask: int) -> None:
    """Swap the genes of one word that `mask` selects."""
    different = (first.words[word] ^ second.words[word]) & mask
    first.words[word] ^= different
    second.words[word] ^= different


@kernel
def exchange_tails(first: BitString, second: BitString, cut: int) -> None:
    """Swap the genes from `cut` on."""
    cut_word = shift_right(cut, 6)
    exchange(first, second, cut_word, -1 << (cut & 63))
    for word in range(cut_word + 1, len(first.words)):
        first.words[word], second.words[word] = second.words[word], first.words[word]


@kernel
def bit_string(run: Run, population: Population, row: int) -> BitString:
    return BitString(population.genes[row], run.length)


@kernel
def random_bits(genes: BitString, run: Run) -> None:
    for word in range(len(genes.words)):
        genes.words[word] = run.rng.word()
    genes.words[-1] &= low_bits((genes.length - 1) % 64 + 1)


@kernel
def flip_noted(genes: BitString, position: int, run: Run) -> None:
    run.trace.detail(Detail.FLIP, position)
    flip(genes, position)


@kernel
def flip_any(genes: BitString, run: Run) -> None:
    flip_noted(genes, pick(run, Draw.POSITION, genes.length), run)


@kernel
def hamming_distance(first: BitString, second: BitString, _run: Run) -> float:
    different = 0
    for word in range(len(first.words)):
        different += popcount(first.words[word] ^ second.words[word])
    return different / first.length


@kernel
def _count_ones_at(population: Population, ones: SmallInts, recent: Bytes) -> None:
    """Fill `ones` with the individuals that have a one at each position.

    They are counted in bytes, four times as many to an instruction, and carried before one fills.
    """
    room = _FULL_BYTE
    ones[:] = 0
    for row in range(population.support):
        genes, copies = population.genes[row], population.copies[row]
        if rarely(copies > _FULL_BYTE):
            _tally(ones, genes, copies)
            continue
        if copies > room:
            _carry(ones, recent)
            room = _FULL_BYTE
        _tally(recent, genes, copies)
        room -= copies
    _carry(ones, recent)


@kernel
def _tally(counts: SmallInts | Bytes, genes: Ints, copies: int) -> None:
    for word in range(len(genes)):
        add_where_set(counts[64 * word :], genes[word], copies)


@kernel
def _carry(ones: SmallInts, recent: Bytes) -> None:
    for position in range(len(ones)):
        ones[position] += recent[position]
        recent[position] = 0


@kernel
def bit_diversity(run: Run, population: Population, ones: SmallInts, recent: Bytes) -> None:
    """Equations 1 and 2 of Manso and Correia."""
    individuals = population.individuals
    _count_ones_at(population, ones, recent)
    pairs, varied = 0.0, 0
    for start in range(0, run.length, 1024):  # a block's sum of products fits an integer
        block = 0
        for position in range(start, min(start + 1024, run.length)):
            product = ones[position] * (individuals - ones[position])
            block += product
            varied += product > 0
        pairs += block
    run.genetic_diversity = 4 * pairs / (float(individuals) * individuals * run.length)
    run.different_alleles = varied / run.length


@dataclass(frozen=True)
class Bits(Encoding):
    """Strings of `length` zeros and ones."""

    name = "bits"
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            **MATING_ALONE,
            "breeding": {"name": "linkage-learning"},
            # The climbers bring in new genotypes, so an extinction can wait longer.
            "extinction": {"name": "lost-patience", "generations": 200},
        },
        "recommended, format 1": MATING_ALONE,
        "recommended, long": MATING_ALONE,
        "recommended, knapsack": MATING_ALONE,
        "recommended, constrained": MATING_ALONE,
        "recommended, noisy": MATING_ALONE,
        "recommended, several": {"breeding": {"name": "mating"}},
        "textbook": {"crossover": {"name": "n-point"}, "mutation": {"name": "bit-flip"}},
    }
    gene_noun = trait_noun = "bit"
    separator = ""
    genes_per_word = 64
    alleles_label = "The share of ones"

    @property
    def view(self) -> Function:
        return bit_string

    @property
    def special_cases(self) -> tuple[str, ...]:
        return ("long",) * (self.length > MAX_LINKED_BITS)

    @property
    def genotype_count(self) -> float:
        return 2.0**self.length if self.length < 64 else math.inf

    def install(self, run: Run) -> None:
        ones, recent = (aligned_zeros(64 * self.words, kind) for kind in (np.int32, np.uint8))
        run.ones = ones[: self.length]
        run.randomise = hook_of(on_row, random_bits, bit_string, ())
        run.measure_diversity = hook_of(bit_diversity, ones, recent)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, hamming_distance, bit_string, ())

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, flip_any, bit_string, ())

    @classmethod
    def example(cls, length: int) -> "Bits":
        return Bits(length)

    @cached_property
    def bounds(self) -> tuple[Ints, Ints]:
        return np.zeros(self.length, np.int64), np.ones(self.length, np.int64)

    def bounds_flaw(self, genes: NDArray[Any]) -> str | None:
        others = np.count_nonzero(genes != genes.astype(bool))
        return "every gene must be 0 or 1" if others else None

    def are_valid(self, words: IntMatrix) -> Flags:
        used = self.mask(np.ones(self.length, bool))[-1]
        return np.asarray(words[..., -1] & ~used == 0)

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        return self.pack(rng.integers(2, size=(count, self.length), dtype=np.uint8))

    def mask(self, chosen: Flags) -> Ints:
        return self.pack(chosen)

    def shades(self, words: IntMatrix) -> NDArray[Any]:
        return self.bytes_of(words)

    def differing(self, first: IntMatrix, second: IntMatrix) -> Flags:
        return self.bytes_of(first ^ second).view(np.bool_)

    def distances(self, first: IntMatrix, second: IntMatrix) -> NDArray[Any]:
        # Unsigned, since numpy counts the bits of a negative number's absolute value.
        unlike = np.bitwise_count((first ^ second).view(np.uint64))
        return np.asarray(unlike.sum(axis=-1, dtype=np.int32))

    def alleles(self, words: IntMatrix, shares: Floats, positions: Ints) -> Floats:
        return np.asarray(shares @ (words[:, positions // 64] >> positions % 64 & 1))

    def bytes_of(self, words: IntMatrix) -> NDArray[np.uint8]:
        """The genes as `unpack` gives them, but with a byte for each."""
        if words.shape[-1] == self.length:  # a result's genes, which are unpacked already
            return words.astype(np.uint8)
        packed = np.ascontiguousarray(words).view(np.uint8)
        return np.unpackbits(packed, axis=-1, count=self.length, bitorder="little")

    def unpack(self, words: IntMatrix) -> NDArray[Any]:
        return self.bytes_of(words).astype(np.int64)

    def pack(self, genes: NDArray[Any]) -> IntMatrix:
        packed = np.zeros((*genes.shape[:-1], 8 * self.words), np.uint8)
        packed[..., : (self.length + 7) // 8] = np.packbits(genes.astype(bool), -1, "little")
        return packed.view(np.int64)

    def plain(self, words: Ints) -> str:
        return self.text(words)

    def text(self, words: Ints) -> str:
        return (self.bytes_of(words) + ord("0")).tobytes().decode()

    def split(self, text: str) -> list[str]:
        return list("".join(super().split(text)))
