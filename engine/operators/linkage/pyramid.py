"""What linkage learning remembers, and its working space."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.declarations import State, StateGroup
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Table
from engine.support.limits import MAX_LINKED_BITS

NAME = "linkage-learning"
MAX_CLIMBERS = 16
MAX_PROBES = 64
MAX_DONORS = 512
_CHILDREN_PER_CLIMBER = 6
_REMEMBERED = 256

ORDER, START, SIZE, STRENGTH = range(4)
"""The rows of a tree. The first lists the genes, so that each group's are side by side. The
others describe the groups, smallest first, and a size of 0 ends them."""


class Task(IntEnum):
    """What an event of the mixing stage does."""

    SET_OUT = 0
    FLIP = 1
    PROBE = 2
    LEARN = 3
    DONATE = 4
    HAND_OVER = 5


class Change(IntEnum):
    FLIP = 0
    GROUP = 1
    POSTPONED = 2


class Outcome(IntEnum):
    """What comes of a trial. A climber takes one of a batch, and postpones others that are good."""

    WORSE = 0
    TAKEN = 1
    POSTPONED = 2
    CLASHES = 3


class Probing(IntEnum):
    UNFINISHED = 0
    FINISHED = 1
    GIVEN_UP = 2


def _words(length: int) -> int:
    return -(-length // 64)


def _numbers(help: str, size: Callable[[int], int]) -> State:
    """The size is capped, since state is laid out before too long a genome is refused."""
    return State(help, size=lambda length: size(min(length, MAX_LINKED_BITS)))


def _bit_rows(help: str, rows: int | None = None) -> State:
    """Rows with a bit for each gene. Unless `rows` says otherwise, each gene has one."""
    packed = f"{help} They are packed 64 bits to a number."
    return _numbers(packed, lambda length: (rows or length) * _words(length))


def _learnt(state: State) -> State:
    return replace(state, depends_on_fitness=True)


def _scores(help: str, count: int = 1) -> State:
    return _learnt(State(help, math.nan, count))


def _tree(help: str) -> State:
    return _numbers(help, lambda length: 4 * length)


class Pyramid(StateGroup):
    """The operator's state, and then its working space."""

    ascents: Annotated[Floats, State("How many times the climbers have set out.")]
    level: Annotated[
        Floats, State("The level of the pyramid that they mix with, or 0 while they flip bits.")
    ]
    climbing: Annotated[
        Floats, State("1 from when they set out until they have passed the top level.")
    ]
    leading: Annotated[
        Floats, State("1 if the climbers, and not mating, found the best genotype so far.")
    ]
    record: Annotated[Floats, _scores("The best score when the climbers last stopped.")]
    climbers: Annotated[IntMatrix, _bit_rows("The climbers' genotypes.", MAX_CLIMBERS)]
    climber_scores: Annotated[Floats, _scores("Each climber's score.", MAX_CLIMBERS)]
    gained: Annotated[
        Floats, State("1 for a climber that has improved on this level.", size=MAX_CLIMBERS)
    ]
    cursors: Annotated[
        Floats, State("Where each climber has come to among the groups.", size=MAX_CLIMBERS)
    ]
    order: Annotated[Floats, _numbers("The order in which they flip the genes.", int)]
    untried: Annotated[
        IntMatrix, _bit_rows("The groups that each climber has yet to try.", MAX_CLIMBERS)
    ]
    postponed: Annotated[
        IntMatrix, _bit_rows("The good changes that each has yet to make.", MAX_CLIMBERS)
    ]

    donors: Annotated[IntMatrix, _bit_rows("The pyramid's genotypes.", MAX_DONORS)]
    levels: Annotated[Floats, State("Each donor's level, or 0 for a free place.", size=MAX_DONORS)]
    tree: Annotated[
        FloatMatrix, _tree("The genes in order, and each group's start, size and strength.")
    ]
    first_tree: Annotated[FloatMatrix, _tree("The latest tree of level 1, for the picture.")]

    probing: Annotated[
        Floats, _learnt(State("1 when every gene has been probed, and 2 if too many interact."))
    ]
    # A gene's own bit is set once it has been probed.
    links: Annotated[IntMatrix, _learnt(_bit_rows("The genes that each gene interacts with."))]
    probed: Annotated[
        Floats, _learnt(State("The gene that each probe is testing, or -1.", -1, MAX_PROBES))
    ]
    effects: Annotated[
        Floats, _scores("What that gene's flip did to the score at first.", MAX_PROBES)
    ]
    backgrounds: Annotated[
        IntMatrix, _bit_rows("The genotypes in which those genes are flipped.", MAX_PROBES)
    ]
    suspects: Annotated[
        IntMatrix, _bit_rows("The genes that each probe has not yet ruled out.", MAX_PROBES)
    ]
    halves: Annotated[IntMatrix, _bit_rows("The suspects that each probe flips next.", MAX_PROBES)]

    recent: Annotated[Floats, State("Fingerprints of recent trials.", size=_REMEMBERED)]
    recent_scores: Annotated[Floats, _scores("The scores of those trials.", _REMEMBERED)]

    count: int  # of climbers; with none, every child comes from mating
    trials: Population  # the genotypes of one batch
    places: Ints  # each trial's row among those, since equal trials share one
    owners: Ints  # each trial's climber
    members: Ints  # the donors of the present level
    member_count: int
    candidates: Ints  # those that could give a climber other values
    mask: Ints  # the genes that a change flips
    columns: IntMatrix  # for each gene, a bit for each donor
    similarity: FloatMatrix

    def bind(self, run: Run, state: Mapping[str, Floats]) -> None:
        if run.noisy or run.offspring_size < 2:
            return
        length, words = run.length, _words(run.length)
        for name, part in state.items():
            if self.layout[name][1].name == "int64":
                setattr(self, name, part.view(np.int64).reshape(-1, words))
            else:
                setattr(self, name, part.reshape(4, length) if name.endswith("tree") else part)
        self.count = min(max(1, run.offspring_size // _CHILDREN_PER_CLIMBER), MAX_CLIMBERS)
        # Trials whose scores are remembered take no place in the batch.
        room, columns = 2 * run.offspring_size, run.population.layout_of_columns
        self.trials = Population(room, words, True, Table.UNTRACED, NO_TRACE, columns)
        self.trials.penalty = run.population.penalty
        self.places, self.owners = np.zeros((2, room), np.int64)
        self.members, self.candidates = np.zeros((2, MAX_DONORS), np.int64)
        self.mask = np.zeros(words, np.int64)
        self.columns = np.zeros((length, _words(MAX_DONORS)), np.int64)
        self.similarity = np.empty((length, length))

    @kernel
    def gather(self, level: float) -> None:
        """List the donors of a level in `members`."""
        count = 0
        for donor in range(MAX_DONORS):
            self.members[count] = donor
            count += self.levels[donor] == level
        self.member_count = count


def parts_of(memory: Mapping[str, Floats], prefix: str = "") -> dict[str, Floats]:
    """The operator's state among all that a checkpoint holds, by its own names."""
    start = f"{prefix}breeding.{NAME}."
    return {key.removeprefix(start): memory[key] for key in memory if key.startswith(start)}


@kernel
def as_index(value: float, limit: int) -> int:
    """A number of the state as an index. A damaged file must not lead outside an array."""
    return int(value) if 0 <= value < limit else 0
