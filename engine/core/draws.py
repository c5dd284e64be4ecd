"""The random numbers that decide something in an operator or a stage.

Each is drawn with a label, and a traced generation notes it. `settle` is the one place where a
stated choice takes the place of a drawn value. The generator is used alike with or without a trace.
"""

import math
from enum import IntEnum, auto

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints
from engine.compiler.words import rarely, shift_right
from engine.core.population import Population
from engine.core.random import is_below, unit_of
from engine.core.run import Run
from engine.core.trace import Note

MASK_BITS = 32
"""A mask is noted in pieces of this many positions, which a float holds exactly."""


class Draw(IntEnum):
    """What a random number decides. A comment's second part names the numbers noted with it."""

    # Whole numbers.
    ENTRANT = 0  # the index of an individual, so that copies count
    ROW = auto()  # a row of the population
    SHUFFLE = auto()  # a place in the mating pool
    CUT = auto()  # the position of the first gene after a cut
    POSITION = auto()  # the position of a gene
    NEXT_GENE = auto()  # the next position that mutates, or the length for none; skip, spacing
    MASK = auto()  # a bit for each position, the first lowest; first position, chance of a one
    MOVE = auto()  # which of an operator's moves is made
    VALUE = auto()  # a gene's new value, or the size of its step
    LOT = auto()  # breaks a tie, which the lowest wins
    PARENT_TICKET = auto()  # the index of a parent that has not yet survived
    CHILD_TICKET = auto()  # the same for a child
    CONTESTANT = auto()  # a place among the rows that are still alive
    DESTINATION = auto()  # how many islands further round the migrants go
    SLOT = auto()  # a slot of an operator's memory
    LEADER = auto()  # a place among the best rows
    NODE = auto()  # the position of a node of a tree; side, chance of a function or -1
    VICTIM = auto()  # the row dies if this is below the victims still wanted; row, those victims
    # 1 for yes and 0 for no. Each is noted with the uniform number and the chance.
    CROSSING = auto()  # whether a pair is crossed
    MUTATING = auto()  # whether a child is mutated
    FITTER = auto()  # whether the fitter of two is chosen
    STRIKE = auto()  # whether an extinction strikes
    COIN = auto()  # any other question of an operator's own
    # Real numbers.
    SPIN = auto()  # where the wheel stops, as a share of a turn
    FRACTION = auto()
    NORMAL = auto()
    EXPONENTIAL = auto()


class ChoiceStatus(IntEnum):
    """What became of a stated choice."""

    NOT_DRAWN = 0
    USED = auto()
    OUT_OF_RANGE = auto()
    REPEATED = auto()
    """It is one of several numbers that must differ, and an earlier one has its value."""
    NO_SLOT = auto()
    """It names a row that has no share of the wheel."""


# The columns of `Trace.choices`. A choice names a kind of draw, a number that counts the
# generation's draws of that kind from 0, and either a value or, for a spin, a row to stop at.
# The generation fills in the status and the range of the draw.
KIND, NUMBER, VALUE, ROW, STATUS, LOW, HIGH = range(7)

_BELOW_ONE = math.nextafter(1.0, 0.0)
_HALF_WORD_UNIT = 2.0**-32


@kernel
def settle(
    run: Run, kind: Draw, value: float, low: float, high: float, a: float, b: float
) -> float:
    """Note a draw of a traced generation, and return its value or the choice stated for it.

    A choice that lies outside the range from `low` to `high` is passed over.
    """
    trace, chosen, due = run.trace, False, _due_choice(run, kind)
    if due >= 0:
        choice = trace.choices[due]
        trace.next_choice[kind] += 1
        choice[LOW], choice[HIGH] = low, high
        if choice[STATUS] == ChoiceStatus.NOT_DRAWN.value:
            chosen = low <= choice[VALUE] <= high
            choice[STATUS] = ChoiceStatus.USED.value if chosen else ChoiceStatus.OUT_OF_RANGE.value
            value = choice[VALUE] if chosen else value
    trace.detail(kind, value, low, high, a, b, trace.drawn[kind], chosen)
    trace.drawn[kind] += 1
    return value


@kernel
def _due_choice(run: Run, kind: Draw) -> int:
    """The row of the choice for the next draw of this kind, or -1 if it is left to chance."""
    trace = run.trace
    row = int(trace.next_choice[kind])
    if row == len(trace.choices) or trace.choices[row, KIND] != kind:
        return -1
    return row if trace.choices[row, NUMBER] == trace.drawn[kind] else -1


@kernel
def rule_out(run: Run, kind: Draw, taken: int) -> None:
    """Pass over a choice of this value for the next draw, which must differ from earlier ones."""
    due = _due_choice(run, kind)
    if due >= 0 and run.trace.choices[due, VALUE] == taken:
        run.trace.choices[due, STATUS] = ChoiceStatus.REPEATED.value


@kernel
def aim_spins(run: Run, ends: Floats) -> None:
    """Have each spin that is to stop at a row do so in the middle of that row's slot."""
    for choice in run.trace.choices:
        if choice[KIND] == Draw.SPIN.value and 0 <= choice[ROW] < len(ends):
            row = int(choice[ROW])
            start = ends[row - 1] if row else 0.0
            middle = (start + ends[row]) / 2
            choice[VALUE] = middle if middle < ends[row] else start
            if not start < ends[row]:
                choice[STATUS] = ChoiceStatus.NO_SLOT.value


@kernel
def settle_whole(
    run: Run, kind: Draw, value: int, low: int, high: int, a: float = 0.0, b: float = 0.0
) -> int:
    return int(settle(run, kind, float(value), float(low), float(high), float(a), float(b)))


@kernel
def pick(run: Run, kind: Draw, count: int, low: int = 0) -> int:
    """One of the `count` whole numbers from `low` on."""
    value = low + run.rng.below(count)
    if rarely(run.trace.on) and count > 0:
        return settle_whole(run, kind, value, low, low + count - 1)
    return value


@kernel
def pick_two(run: Run, kind: Draw, count: int) -> tuple[int, int]:
    """Two numbers below `count`. They differ, unless there is only one."""
    first, second = run.rng.two_different(count)
    if rarely(run.trace.on):
        settled = settle_whole(run, kind, first, 0, count - 1)
        second = first if second == settled else second
        if count > 1:
            rule_out(run, kind, settled)
        return settled, settle_whole(run, kind, second, 0, count - 1)
    return first, second


@kernel
def pick_other(run: Run, kind: Draw, count: int, a: int, b: int = -1, c: int = -1) -> int:
    """A number below `count` that is none of the given ones, unless they leave too few."""
    has_room = count > 1 + int(b >= 0) + int(c >= 0)
    value = run.rng.below(count)
    while rarely((value == a) | (value == b) | (value == c)) and has_room:
        value = run.rng.below(count)
    if rarely(run.trace.on):
        for taken in (a, b, c):
            if has_room and taken >= 0:
                rule_out(run, kind, taken)
        return settle_whole(run, kind, value, 0, count - 1)
    return value


@kernel
def pick_several(run: Run, kind: Draw, wanted: int, count: int, low: int = 0) -> Ints:
    """Different numbers of the `count` from `low` on (Floyd's method). Uses `shortlist`."""
    drawn: Ints = run.shortlist[:wanted]
    for place in range(wanted):
        top = count - wanted + place
        number = low + run.rng.below(top + 1)
        for earlier in range(place):
            number = low + top if drawn[earlier] == number else number
        drawn[place] = number
    if rarely(run.trace.on):
        for place in range(wanted):
            for earlier in range(place):
                rule_out(run, kind, drawn[earlier])
            settled = settle_whole(run, kind, drawn[place], low, low + count - 1)
            for later in range(place + 1, wanted):
                drawn[later] = drawn[place] if drawn[later] == settled else drawn[later]
            drawn[place] = settled
    return drawn


@kernel
def pick_entrant(run: Run, population: Population) -> int:
    """The row of an individual that enters a tournament."""
    index = run.rng.below(population.individuals)
    if rarely(run.trace.on):
        index = settle_whole(run, Draw.ENTRANT, index, 0, population.individuals - 1)
        run.note(Note.ENTRANT, index, population.search(index))
    return population.search(index)


@kernel
def happens(run: Run, kind: Draw, chance: float) -> bool:
    word = run.rng.word()
    outcome = is_below(word, chance)
    if rarely(run.trace.on):
        return settle_whole(run, kind, int(outcome), 0, 1, unit_of(word), chance) == 1
    return outcome


@kernel
def coin_of(run: Run, word: int, place: int) -> bool:
    """A fair coin that was tossed with 63 others, as the bits of one random word."""
    side = word >> place & 1
    if rarely(run.trace.on):
        side = settle_whole(run, Draw.COIN, side, 0, 1, math.nan, 0.5)
    return side == 1


@kernel
def fraction(run: Run, kind: Draw) -> float:
    """Uniform on [0, 1)."""
    return _real(run, kind, run.rng.uniform(), 0.0, _BELOW_ONE)


@kernel
def two_fractions(run: Run) -> tuple[float, float]:
    """Both are uniform on [0, 1), and each is made of half of one random word."""
    word = run.rng.word()
    first = _real(run, Draw.FRACTION, shift_right(word, 32) * _HALF_WORD_UNIT, 0.0, _BELOW_ONE)
    return first, _real(run, Draw.FRACTION, (word & 0xFFFFFFFF) * _HALF_WORD_UNIT, 0.0, _BELOW_ONE)


@kernel
def normal(run: Run) -> float:
    return _real(run, Draw.NORMAL, run.rng.normal(), -100.0, 100.0)


@kernel
def quick_normal(run: Run) -> float:
    return _real(run, Draw.NORMAL, run.rng.quick_normal(), -100.0, 100.0)


@kernel
def exponential(run: Run) -> float:
    return _real(run, Draw.EXPONENTIAL, run.rng.exponential(), 0.0, 100.0)


@kernel
def _real(run: Run, kind: Draw, value: float, low: float, high: float) -> float:
    return settle(run, kind, value, low, high, 0.0, 0.0) if rarely(run.trace.on) else value


@kernel
def mask(run: Run, chance: float, start: int, length: int) -> int:
    """A coin for each of the 64 positions from `start` on. Bits from `length` on mean nothing."""
    return _settled_mask(run, run.rng.coins(chance), chance, start, length)


@kernel
def quick_mask(run: Run, chance: float, start: int, length: int) -> int:
    """The same, but quicker for a few positions. It draws other numbers than `mask` does."""
    count = length - start
    coins = run.rng.few_coins(chance, count) if count <= 24 else run.rng.coins(chance)
    return _settled_mask(run, coins, chance, start, length)


@kernel
def _settled_mask(run: Run, coins: int, chance: float, start: int, length: int) -> int:
    if rarely(run.trace.on):
        settled = 0
        for offset in range(0, min(64, length - start), MASK_BITS):
            every = (1 << min(MASK_BITS, length - start - offset)) - 1
            piece = shift_right(coins, offset) & every
            settled |= (
                settle_whole(run, Draw.MASK, piece, 0, every, start + offset, chance) << offset
            )
        return settled
    return coins


@kernel
def next_gene(run: Run, spacing: float, start: int, length: int) -> int:
    """The first position from `start` on that mutates. It is `length` or more if none does."""
    position = start + run.rng.failures(spacing)
    if rarely(run.trace.on):
        return settle_next_gene(run, spacing, start, position, length)
    return position


@kernel
def settle_next_gene(run: Run, spacing: float, start: int, position: int, length: int) -> int:
    skip = position - start
    return settle_whole(run, Draw.NEXT_GENE, min(position, length), start, length, skip, spacing)
