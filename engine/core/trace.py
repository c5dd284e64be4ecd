"""The record of one generation, as small integer notes. It costs one branch while it is off."""

import math
from enum import IntEnum, auto

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, IntMatrix, Ints, Struct
from engine.compiler.words import copy_words, rarely


class Stage(IntEnum):
    PARENTS = auto()
    """The population that a generation begins with. It is never noted."""
    BREEDING = auto()
    """It takes the place of the next three where children are not made by mating."""
    SELECTION = auto()
    CROSSOVER = auto()
    MUTATION = auto()
    REPAIR = auto()
    LOCAL_SEARCH = auto()
    EVALUATION = auto()
    REPLACEMENT = auto()
    RESCALING = auto()
    EXTINCTION = auto()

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
    PROMOTE = auto()  # the survivors become the population
    # Reasons, which come before the changes that they explain.
    STAGE = auto()  # stage
    ENTRANT = auto()  # index, row of the population
    CHOOSE = auto()  # row of the population, which joins the mating pool
    MATE = auto()  # rows of the two parents, 1 if they are crossed, number of the mating
    CUT = auto()  # position of the first gene after the cut
    MUTATE = auto()  # row of the brood, clone number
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
    EXTINCTION = auto()  # rows to kill, rows to archive
    ARCHIVE = auto()  # row of the population
    KILL = auto()  # row of the population
    RESEED = auto()  # row of the archive
    NEWCOMER = auto()  # a new genotype is inserted in the population or the brood


class Trace(Struct):
    """Counts go on past the end of the buffers, so a second try knows how much room it needs."""

    on: bool
    count: int
    genotype_count: int
    notes: IntMatrix  # note, four numbers, row of `genotypes` or -1
    scores: Floats
    genotypes: IntMatrix

    def __init__(self, words: int) -> None:
        super().__init__()
        self.genotypes = np.zeros((0, words), np.int64)
        self.reserve(0, 0)

    def reserve(self, notes: int, genotypes: int) -> None:
        self.count = self.genotype_count = 0
        self.notes = np.empty((notes, 6), np.int64)
        self.scores = np.empty(notes)
        self.genotypes = np.empty((genotypes, self.genotypes.shape[1]), np.int64)

    @kernel
    def note(self, note: int, a: int, b: int, c: int, d: int) -> None:
        if rarely(self.on):
            if self.count < len(self.notes):
                entry = self.notes[self.count]
                entry[0], entry[1], entry[2], entry[3], entry[4], entry[5] = note, a, b, c, d, -1
                self.scores[self.count] = math.nan
            self.count += 1

    @kernel
    def attach(self, genes: Ints, score: float) -> None:
        """Add a genotype and its score to the latest note."""
        if self.count <= len(self.notes) and self.genotype_count < len(self.genotypes):
            self.notes[self.count - 1, 5] = self.genotype_count
            self.scores[self.count - 1] = score
            copy_words(self.genotypes[self.genotype_count], genes)
        self.genotype_count += 1


NO_TRACE = Trace(0)
"""The trace of tables that nobody watches. It is never turned on."""
