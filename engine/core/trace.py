"""The record of one generation, as small numeric notes. It costs one branch while it is off."""

import math
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, Struct
from engine.compiler.words import bits_of, copy_words, rarely

MAX_DETAILS = 400_000
"""The most draws and inner steps that one recording holds. The rest take another recording."""
_DETAIL_WIDTH = 9
_KINDS_OF_DRAW = 100
NO_CHOICES = np.empty((0, 1))


class Stage(IntEnum):
    PARENTS = auto()
    """The population that a generation begins with. It is never noted."""
    BREEDING = auto()
    """It takes the place of selection, crossover and mutation where there is no mating."""
    MIXING = auto()
    """The work of linkage learning, which comes before mating in some generations."""
    SELECTION = auto()
    CROSSOVER = auto()
    MUTATION = auto()
    REPAIR = auto()
    LOCAL_SEARCH = auto()
    EVALUATION = auto()
    REPLACEMENT = auto()
    RESCALING = auto()
    EXTINCTION = auto()
    MIGRATION = auto()

    def __str__(self) -> str:
        return self.name.lower()


class Table(IntEnum):
    """The populations of a generation."""

    POPULATION = 0
    BROOD = auto()
    """The children, one to a row. In a simple population it is also the offspring."""
    OFFSPRING = auto()
    SURVIVORS = auto()
    ARCHIVE = auto()
    UNTRACED = auto()


class Note(IntEnum):
    """What a note says. Each comment lists its numbers, in order."""

    # Changes to a table. Playing these alone turns one generation into the next.
    CLEAR = 0  # table
    APPEND = auto()  # table, row, copies; with genotype and score
    MERGE = auto()  # table, row, copies added; with the newcomer's genotype and the row's score
    COPIES = auto()  # table, row, copies before, copies after (0 leaves an empty row)
    DROP = auto()  # table, row: it goes, and later rows move up
    REWRITE = auto()  # table, row; with the new genotype and score
    EVALUATE = auto()  # table, row, evaluations so far; with the score
    RECALL = auto()  # table, row; with the score, from an equal genotype evaluated earlier
    RANK = auto()  # table, row; with the key of its front and crowding distance
    PROMOTE = auto()  # the survivors become the population
    # Reasons, which come before the changes that they explain.
    STAGE = auto()  # stage
    ENTRANT = auto()  # index, row of the population
    CHOOSE = auto()  # row of the population, which joins the mating pool
    MATE = auto()  # rows of the two parents, 1 if they are crossed, number of the mating
    CUT = auto()  # position of the first gene after the cut
    CHARGE = auto()  # evaluations that a crossover's work counts as, or that a stage's tests took
    MUTATE = auto()  # row of the brood, clone number
    BIRTH = auto()  # rows of the population that a bred child began as and mated with, or -1
    LEARN = auto()  # an operator has changed its state, as the details say; 1 if it picks a method
    MIX = auto()  # a `Task` of linkage learning, and the numbers that its event takes
    REPAIR = auto()  # row of the brood
    IMPROVE = auto()  # row of the brood, evaluations that its local search took
    REJECT = auto()  # row of the brood
    STAND_IN = auto()  # row of the population, copied to a place that no child could fill
    GATHER = auto()  # row of the brood, which is inserted in the offspring
    SAVED = auto()  # table, row whose fitness was already known
    DUEL = auto()  # row of the parents, row of the children, 1 if the child wins
    KEEP = auto()  # table, row, copies that go to the survivors
    ABSORB = auto()  # table, row that takes the copies, row that gives them
    ELIMINATE = auto()  # table, row, number of opponents that it lost to
    FRONT = auto()  # table, number of a Pareto front, 1 if it is the rows that are in no front
    ARCHIVE_FRONT = auto()  # table whose first front is offered to the archive
    EXTINCTION = auto()  # rows to kill, rows to archive
    ARCHIVE = auto()  # row of the population
    KILL = auto()  # row of the population
    RESEED = auto()  # row of the archive
    EMIGRATE = auto()  # row of the population, island that its copy goes to, or 0 for all others
    # Island that it comes from, row that it has to beat or -1, 1 if it stays; with its genotype.
    IMMIGRATE = auto()
    NEWCOMER = auto()  # a new genotype is inserted in the population or the brood


class Details(NamedTuple):
    """The draws and inner steps that came before each note, from `first_note` on."""

    rows: FloatMatrix = np.empty((0, _DETAIL_WIDTH))
    """The index of the next note, a `Draw` or a `Detail`, and its numbers."""
    first_note: int = 0
    complete: bool = True
    """Whether they reach the end of the generation."""


NO_DETAILS = Details()


class Trace(Struct):
    """Counts go on past the end of the buffers, so a second try knows how much room it needs."""

    on: bool
    count: int
    genotype_count: int
    notes: IntMatrix  # note, four numbers, row of `genotypes` or -1
    scores: Floats
    genotypes: IntMatrix  # each one's words, and then the bits of any objectives
    # Draws and inner steps are listed apart from the notes, and only as far as there is room.
    details: FloatMatrix
    detail_count: int
    detailed_from: int  # details that come before this note are left out
    drawn: Ints  # the draws so far, for each kind
    choices: FloatMatrix  # sorted by kind and number, with the columns that `draws.py` names
    next_choice: Ints  # for each kind, the row of `choices` that is due next

    def __init__(self, words: int) -> None:
        super().__init__()
        self.genotypes = np.zeros((0, words), np.int64)
        self.state_choices(NO_CHOICES)
        self.reserve(0, 0)

    def reserve(self, notes: int, genotypes: int) -> None:
        self.count = self.genotype_count = 0
        self.notes = np.empty((notes, 6), np.int64)
        self.scores = np.empty(notes)
        self.genotypes = np.empty((genotypes, self.genotypes.shape[1]), np.int64)
        self.drawn = np.zeros(_KINDS_OF_DRAW, np.int64)
        self.keep_details(0, 0)

    def state_choices(self, choices: FloatMatrix) -> None:
        """Have the next generation make these choices. It does so only while the trace is on."""
        self.choices, self.drawn = choices, np.zeros(_KINDS_OF_DRAW, np.int64)
        self.next_choice = np.searchsorted(choices[:, 0], np.arange(_KINDS_OF_DRAW))

    def keep_details(self, first_note: int = 0, room: int | None = None) -> None:
        """Call this after `reserve`. Room that is never written to takes no memory."""
        self.detail_count, self.detailed_from = 0, first_note
        self.details = np.empty((MAX_DETAILS if room is None else room, _DETAIL_WIDTH))

    def take_details(self) -> Details:
        complete = self.detail_count <= len(self.details)
        return Details(self.details[: self.detail_count].copy(), self.detailed_from, complete)

    @kernel
    def note(self, note: int, a: int, b: int, c: int, d: int) -> None:
        if rarely(self.on):
            if self.count < len(self.notes):
                entry = self.notes[self.count]
                entry[0], entry[1], entry[2], entry[3], entry[4], entry[5] = note, a, b, c, d, -1
                self.scores[self.count] = math.nan
            self.count += 1

    @kernel
    def detail(
        self, kind: int, a: float = 0.0, b: float = 0.0, c: float = 0.0, d: float = 0.0,
        e: float = 0.0, f: float = 0.0, g: float = 0.0,
    ) -> None:  # fmt: skip
        """Note an inner step of an operator. `Detail` says what the numbers mean."""
        if rarely(self.on):
            # As floats, so that the writing is compiled once. numba has no `float` of a bool.
            self.write_detail(kind, 1.0 * a, 1.0 * b, 1.0 * c, 1.0 * d, 1.0 * e, 1.0 * f, 1.0 * g)

    @kernel
    def write_detail(
        self, kind: int, a: float, b: float, c: float, d: float, e: float, f: float, g: float
    ) -> None:
        if self.count >= self.detailed_from:
            if self.detail_count < len(self.details):
                entry = self.details[self.detail_count]
                entry[0], entry[1], entry[2], entry[3], entry[4] = self.count, kind, a, b, c
                entry[5], entry[6], entry[7], entry[8] = d, e, f, g
            self.detail_count += 1

    @kernel
    def attach(self, genes: Ints, score: float, objectives: Floats) -> None:
        """Add a genotype, its score and any objectives to the latest note."""
        if self.count <= len(self.notes) and self.genotype_count < len(self.genotypes):
            self.notes[self.count - 1, 5] = self.genotype_count
            self.scores[self.count - 1] = score
            entry = self.genotypes[self.genotype_count]
            copy_words(entry[: len(genes)], genes)
            for objective in range(len(objectives)):
                entry[len(genes) + objective] = bits_of(objectives[objective])
        self.genotype_count += 1


NO_TRACE = Trace(0)
"""The trace of tables that nobody watches. It is never turned on."""
