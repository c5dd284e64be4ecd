"""Everything that a generation reads and writes, as plain data."""

import math
from collections.abc import Mapping
from enum import IntEnum, auto

import numpy as np

from engine.compiler.kernels import NO_HOOK, Hook, call, catch_failures, kernel
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints, SmallInts, Struct
from engine.compiler.words import either, rarely
from engine.core.declarations import Layout, State
from engine.core.details import Detail
from engine.core.fitness_cache import FitnessCache
from engine.core.fronts import Fronts
from engine.core.population import Population
from engine.core.random import Rng
from engine.core.ranking import cutoff
from engine.core.trace import NO_TRACE, Note, Table, Trace
from engine.support.limits import MAX_COUNT

BLANK_ROW = 1
"""This row of the nursery is never written, so its genes are 0 and its columns at their start."""


class Fault(IntEnum):
    NONE = 0
    BAD_FITNESS = auto()
    """`suspect` holds the genotype, and the value as its score."""
    NOTHING_FEASIBLE = auto()
    PYTHON = auto()
    """A Python callback or a kernel raised an exception, which `error` holds."""
    BUDGET = auto()
    """The evaluations ran out before the generation was complete."""
    INTERRUPTED = auto()
    """A slow callback saw `interrupted` and gave up the generation."""


class Run(Struct):
    # The state: with the tables among it, this is all that a checkpoint holds.
    rng: Rng
    generation: int
    evaluations: int
    evaluations_to_optimum: int  # 0 until one is found
    evaluated_at: int  # the last generation that evaluated anything
    improved_at: int
    best_score: float
    assured_score: float  # the same, except that noise makes it a cautious bound
    extinctions: int
    extinct_at: int
    state: Floats  # what the components have declared, side by side
    least_violation: Floats  # with constraints, the one number of `state` that holds it
    savings: Floats  # likewise for the children that needed no evaluation, if they are counted
    population: Population
    archive: Population
    champion: Population  # the best feasible genotype ever seen
    optima: Population  # the distinct optima met, as `stages/optima.py` describes
    spread: float  # of the first population's scores, which gives the fitness a scale

    # The tables of a generation.
    pool: Ints  # the mating pool, as rows of the population
    pool_size: int
    brood: Population
    breeding_round: int  # above 0 while rejected children are being replaced
    newborn: int  # the first row of the brood that this round of breeding made
    child: int  # the row of the brood that an operator is changing; the first of a pair
    offspring: Population
    survivors: Population
    trace: Trace

    # Working space, which holds nothing from one stage to the next.
    nursery: Population  # its first row is where a new genotype is made
    trials: Population  # genotypes that are evaluated apart from any table
    clones: Population
    fronts: Fronts  # only with several objectives
    # Allocating for each child would cost too much, so these rows are as long as the genome.
    scratch: IntMatrix
    scratch_floats: Floats
    distances: Floats
    shortlist: Ints
    pending: Ints
    sample_size: int  # above 0, distances are measured to that many rows of `shortlist`
    severity: float  # of the extinction under way
    stood_still: int  # the generations without a better row, if the trigger has counted them
    is_hill_known: bool  # the trigger has already counted this era as a find of a known optimum

    # The setup.
    length: int
    lower: Floats  # the bounds of each gene, where the encoding has any
    upper: Floats
    state_after_extinction: Floats  # NaN where an extinction changes nothing
    budget: int  # no evaluation is made past this count
    size: int
    initial_size: int  # of the first population, which then grows to `size`
    offspring_size: int
    most_children: int  # the limit to which a breeding operator may raise `offspring_size`
    is_offspring_fixed: bool  # the setup gives a number, which no operator should raise
    radius: float
    sign: float
    optimal_score: float
    ceiling: float  # a higher score shows that the stated optimum is wrong
    rejecting: bool
    noisy: bool
    reusing_parents: bool
    crossover_probability: float
    children_per_pair: int
    mutation_probability: float
    kill_share: float
    archive_share: float
    reseeding: bool
    all_optima: bool
    optimum_radius: float  # optima this near to each other are the same one

    initialise: Hook  # (population, row)
    breed: Hook
    select: Hook
    cross: Hook
    mutate: Hook
    repair: Hook  # (population, first row)
    improve: Hook  # (population, first row)
    make_feasible: Hook  # repairs the brood by trying genotypes, whose evaluations count
    violation: Hook  # (population, row): above 0 if it breaks a constraint
    fitness: Hook  # (population): scores every row that has no score
    mark_parents: Hook  # before breeding, if an operator adapts
    adapt: Hook  # tells such operators how their children did
    replace: Hook
    retest: Hook  # with noise, samples the best genotype; with several objectives, ranks new rows
    rank_archive: Hook  # with several objectives, since archived rows have out-of-date keys
    rescale: Hook
    extinguish: Hook
    strike: Hook  # one extinction
    meet_optima: Hook  # records the optima that the population holds
    meet_ties: Hook  # in a search for every optimum, records those of each generation
    keep_simplest: Hook  # records the best trade of fitness against size, if there is such a thing
    populate: Hook  # newcomers, up to the size
    randomise: Hook  # (population, row)
    move: Hook  # (population, row): a small random step
    measure_diversity: Hook  # (population)
    measure_distances: Hook  # (population, row, other): fills `distances`, from 0 to 1
    count_peaks: Hook  # (population)
    compute_statistics: Hook  # fills `own_statistics`
    poll: Hook  # lets a slow stage be interrupted
    advance_islands: Hook  # the generation of a run that joins islands
    watch: Hook  # after each generation: above 0 to pause there

    # What comes back.
    genetic_diversity: float
    different_alleles: float
    own_statistics: Floats
    plotted: Ints  # for each of those, its place in `state`, or -1 if a function computes it
    improvements: FloatMatrix  # the evaluations so far and the score, for each new best
    improvement_count: int
    interrupted: bool
    has_crowded_island: bool  # an island's copies have outgrown their index
    fault: int
    suspect: Population

    def __init__(self) -> None:
        super().__init__()
        self.error: BaseException | None = None
        self.cache: FitnessCache | None = None
        """The evaluations paid for, where Python takes part in them. Part of the state."""
        self.layout_of_state = Layout({}, 0)
        self.ones: SmallInts | None = None
        """For bits, the individuals with a one at each position, as last measured."""
        self.budget, self.trace = MAX_COUNT, NO_TRACE
        self.savings = np.zeros(1)
        catch_failures(self, self.fail)
        for name, (_, kind) in self.layout.items():
            if kind.name == "Hook":
                setattr(self, name, NO_HOOK)

    def fail(self, error: BaseException) -> None:
        """End the generation. The simulation undoes it and raises `error`."""
        self.error = error
        self.fault = Fault.PYTHON

    def declare_state(self, declarations: Mapping[str, State]) -> None:
        self.layout_of_state = layout = Layout(declarations, self.length)
        self.state, self.state_after_extinction = layout.starts.copy(), layout.starts.copy()
        for name, each in declarations.items():
            if not each.resets:
                self.state_after_extinction[slice(*layout.spans[name])] = math.nan

    def state_of(self, name: str) -> Floats:
        """The part of `state` that has this name, for a hook to bind."""
        return self.state[slice(*self.layout_of_state.spans[name])]

    @kernel
    def reset_state(self) -> None:
        for place in range(len(self.state)):
            if not math.isnan(self.state_after_extinction[place]):
                self.state[place] = self.state_after_extinction[place]

    @kernel
    def evaluate(self, population: Population) -> None:
        """Score the rows that have no score.

        This is the one point at which a generation waits for fitness values. It may end the
        generation with a fault. The generation is then undone, but the values paid for are kept.
        """
        if not self.fault:
            call(self.fitness, self, population)

    @kernel
    def score_of(self, population: Population, row: int) -> float:
        """Evaluate one row alone, unless it has a score. The result is NaN after a fault."""
        if math.isnan(population.score[row]):
            trials = self.trials
            trials.support = trials.individuals = 1
            trials.copy_row(0, population, row)
            self.evaluate(trials)
            population.copy_row(row, trials, 0)
        return float(population.score[row])

    @kernel
    def spend(self, evaluations: int) -> None:
        """Count work that is worth that many evaluations, though it called no fitness function."""
        if self.evaluations + evaluations > self.budget and not self.fault:
            self.fault = Fault.BUDGET
        self.evaluations = min(self.evaluations + evaluations, self.budget)

    @kernel
    def note(self, note: Note, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
        self.trace.note(note, a, b, c, d)

    @kernel
    def crown(self, population: Population, row: int) -> None:
        """Make a row the best genotype ever seen."""
        self.champion.copy_row(0, population, row)
        self.improved_at = self.generation

    @kernel
    def is_optimal(self, score: float) -> bool:
        """Whether a score reaches the optimum. An optimum that has been beaten was wrong."""
        return score >= self.optimal_score and self.assured_score <= self.ceiling

    @kernel
    def assure(self, score: float) -> None:
        """Record that the best genotype certainly has at least this score."""
        self.assured_score = score
        if not self.is_optimal(score):
            self.evaluations_to_optimum = 0
        elif self.evaluations_to_optimum == 0:
            self.evaluations_to_optimum = self.evaluations
        # If nobody reads the list, it fills up, and its last entry is then written over.
        self.improvement_count = min(self.improvement_count + 1, len(self.improvements))
        entry = self.improvements[self.improvement_count - 1]
        entry[0], entry[1] = self.evaluations, score

    @kernel
    def choose(self, row: int) -> None:
        """Add a row of the population to the mating pool."""
        self.pool[self.pool_size] = row
        self.pool_size += 1
        self.trace.note(Note.CHOOSE, row, 0, 0, 0)

    @kernel
    def keep(self, source: Population, row: int, copies: int) -> None:
        """Insert copies of an evaluated row in the survivors.

        With a radius, they join the first row within it, which takes the fitter genotype.
        """
        survivors = self.survivors
        self.trace.note(Note.KEEP, source.table, row, copies, 0)
        if rarely(self.radius > 0) and survivors.find(source, row) < 0:
            call(self.measure_distances, self, source, row, survivors)
            for near in range(survivors.support):
                if self.distances[near] <= self.radius:
                    self.trace.detail(Detail.WITHIN_RADIUS, near, self.distances[near])
                    survivors.merge(near, source, row, copies)
                    if source.score[row] > survivors.score[near]:
                        survivors.rewrite(near, source, row)
                    return
        survivors.insert(source, row, copies)

    @kernel
    def keep_best(self, source: Population, count: int) -> None:
        """Keep the `count` best rows with all their copies. This may use up `source`."""
        rows, empty = self.best_rows(source, count), self.survivors
        if source.merging or empty.support > 0:
            for row in rows:
                self.keep(source, row, source.copies[row])
            return
        # A simple table can become the survivors where it lies, which saves copying it.
        self.survivors = source
        if source.table == Table.BROOD:
            self.brood, self.offspring = empty, empty
        else:
            self.population = empty
        source.table, empty.table = empty.table, source.table
        source.support = source.individuals = len(rows)
        for place in range(len(rows)):
            if rows[place] != place:
                source.copy_row(place, source, rows[place])
            self.trace.note(Note.KEEP, empty.table, rows[place], 1, 0)
            source.note_row(Note.APPEND, place, 1)

    @kernel
    def best_rows(self, population: Population, count: int) -> Ints:
        """The `count` best rows; among equals, the first. Uses `shortlist` and `distances`.

        They are not sorted: a row below `count` is listed in its own place.
        """
        scores, count = population.score[: population.support], min(count, population.support)
        rows = self.shortlist
        for row in range(count):
            rows[row] = row
        if 0 < count < len(scores):
            threshold, ties = cutoff(scores, count, self.distances)
            place = 0
            for row in range(len(scores)):
                tied = (scores[row] == threshold) & (ties > 0)
                ties -= tied
                chosen = (scores[row] > threshold) | tied
                if row < count:
                    rows[row] = either(chosen, row, -1)
                elif chosen:
                    while rows[place] >= 0:
                        place += 1
                    rows[place] = row
        return rows[:count]

    @kernel
    def is_feasible(self, population: Population, row: int) -> bool:
        return call(self.violation, self, population, row) <= 0
