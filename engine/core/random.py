"""The run's random numbers: Wang Yi's wyrand, whose whole state is one integer."""

import math

import numpy as np

from engine.compiler.elementary import exp, log
from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Struct
from engine.compiler.words import multiply_high, rarely, shift_right, wrapping_add

STEP = 0xA0761D6478BD642F - 2**64
SALT = 0xE7037ED1A0B428DB - 2**64
_UNIT = 2.0**-53
_EACH_QUARTER = 0x0001_0001_0001_0001
_GATHERING = 0x0001_0002_0004_0008  # a product with it has each quarter's lowest bit at 48 to 51
_TAIL_START = 7.69711747013104972


def _ziggurat_edges() -> Floats:
    """Right edges of 256 layers of equal area under exp(-x) (Marsaglia and Tsang, 2000)."""
    area = (_TAIL_START + 1) * exp(-_TAIL_START)
    edges = [_TAIL_START + 1, _TAIL_START]
    while len(edges) < 256:
        edges.append(-log(exp(-edges[-1]) + area / edges[-1]))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()
_HEIGHTS = np.array([exp(-edge) for edge in _EDGES.tolist()])
_BELL_TAIL_START, _BELL_LAYER = 3.6541528853610088, 0.004928673233974655


def _bell_edges() -> Floats:
    """The same for exp(-x² / 2)."""
    edges = [_BELL_LAYER / exp(-_BELL_TAIL_START * _BELL_TAIL_START / 2), _BELL_TAIL_START]
    while len(edges) < 256:
        edge = edges[-1]
        edges.append(math.sqrt(-2 * log(exp(-edge * edge / 2) + _BELL_LAYER / edge)))
    return np.array([*edges, 0.0])


_BELL_EDGES = _bell_edges()
_BELL_HEIGHTS = np.array([exp(-edge * edge / 2) for edge in _BELL_EDGES.tolist()])


@kernel
def fold(first: int, second: int) -> int:
    """The two halves of a product, combined: a quick, thorough mix."""
    return multiply_high(first, second) ^ first * second


@kernel
def unit_of(word: int) -> float:
    """A random word as a number on [0, 1)."""
    return shift_right(word, 11) * _UNIT


@kernel
def is_below(word: int, probability: float) -> bool:
    """Whether `unit_of(word)` is below the probability, found without making a float of it."""
    return shift_right(word, 11) < int(probability / _UNIT)


class Rng(Struct):
    state: int

    def __init__(self, seed: int) -> None:
        super().__init__()
        # Hashed, so that neighbouring seeds start far apart on the generator's one cycle.
        self.state = int(
            np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0]
        )

    @kernel
    def word(self) -> int:
        """64 random bits."""
        self.state = wrapping_add(self.state, STEP)
        return fold(self.state, self.state ^ SALT)

    @kernel
    def below(self, count: int) -> int:
        """Uniform on 0 .. count - 1."""
        return multiply_high(self.word(), count)

    @kernel
    def two_different(self, limit: int) -> tuple[int, int]:
        """Two numbers below `limit`, which differ unless there is only one."""
        first, second = self.below(limit), self.below(limit - 1)
        return first, min(second + (second >= first), limit - 1)

    @kernel
    def uniform(self) -> float:
        """Uniform on [0, 1)."""
        return unit_of(self.word())

    @kernel
    def chance(self, probability: float) -> bool:
        return is_below(self.word(), probability)

    @kernel
    def coins(self, probability: float) -> int:
        """A word whose bits are each one with that probability.

        Each bit compares its own random number with the probability, a binary digit at a time,
        so about eight words settle all 64, and one does for a fair coin.
        """
        ones, undecided = 0, -1
        while undecided != 0 and probability > 0:
            probability *= 2
            digit = -1 if probability >= 1 else 0
            probability += digit
            differing = undecided & self.word()
            ones |= differing & digit
            undecided ^= differing
        return ones

    @kernel
    def few_coins(self, probability: float, count: int) -> int:
        """At least `count` such bits, each decided by 15 random ones, four to a word."""
        limits, ones = int(probability * 0x8000 + 0.5) * _EACH_QUARTER, 0
        for place in range(0, count, 4):
            # Adding the limit carries into a quarter's top bit with just that probability.
            sums = wrapping_add(self.word() & 0x7FFF * _EACH_QUARTER, limits)
            carries = shift_right(sums, 15) & _EACH_QUARTER
            ones |= (shift_right(carries * _GATHERING, 48) & 15) << place
        return ones

    @kernel
    def exponential(self) -> float:
        """Exponential with mean 1, by the ziggurat method, which seldom needs a logarithm."""
        passed = 0.0
        while True:
            word = self.word()
            layer = word & 255
            value = unit_of(word) * float(_EDGES[layer])
            if not rarely(value >= _EDGES[layer + 1]):
                return passed + value
            if layer == 0:
                passed += _TAIL_START  # the tail is the same distribution, shifted
                continue
            low, high = _HEIGHTS[layer], _HEIGHTS[layer + 1]
            if low + self.uniform() * (high - low) < math.exp(-value):
                return passed + value

    @kernel
    def normal(self) -> float:
        return math.sqrt(2 * self.exponential()) * math.cos(2 * math.pi * self.uniform())

    @kernel
    def quick_normal(self) -> float:
        """By the ziggurat method. Using it in place of `normal` would change seeded runs."""
        while True:
            word = self.word()
            layer = word & 255
            value = (word >> 11) * (2 * _UNIT) * float(_BELL_EDGES[layer])
            if not rarely(abs(value) >= _BELL_EDGES[layer + 1]):
                return value
            if layer == 0:
                beyond = self.exponential() / _BELL_TAIL_START
                while 2 * self.exponential() <= beyond * beyond:
                    beyond = self.exponential() / _BELL_TAIL_START
                return math.copysign(_BELL_TAIL_START + beyond, value)
            low, high = _BELL_HEIGHTS[layer], _BELL_HEIGHTS[layer + 1]
            if low + self.uniform() * (high - low) < math.exp(-value * value / 2):
                return value

    @kernel
    def failures(self, spacing: float) -> int:
        """Trials that fail before one succeeds, given `spacing_of` the chance of success.

        Skipping them replaces a draw for each gene.
        """
        return int(min(self.exponential() * spacing, 1e15))


@kernel
def spacing_of(probability: float) -> float:
    return -1 / math.log1p(-probability) if probability > 1e-30 else 1e30
