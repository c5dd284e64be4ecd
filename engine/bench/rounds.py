"""The kernels that apply one stage to the same parents round after round, and their outcome."""

from dataclasses import dataclass, field
from enum import IntEnum, auto

from engine.compiler.kernels import Function, call, kernel
from engine.compiler.structs import Floats, IntMatrix, Ints, Struct
from engine.core.encoding import Flags
from engine.core.population import Population
from engine.core.random import Rng
from engine.core.run import Run
from engine.core.trace import Note
from engine.simulation.state import Rows

GENERATIONS = 100
"""An operator that asks for the generation is told each from 1 to this in turn."""


class LogField(IntEnum):
    """What the log says of each row that comes out. Genotypes are numbered by `known`."""

    ROUND = 0
    ORIGIN = auto()
    """The genotype that it began as, or -1 for one that nobody had."""
    PARTNER = auto()
    """The other parent, or the origin again if there is no other."""
    TRIAL = auto()
    """The two children of a mating share this number."""
    CLONE = auto()


@dataclass(frozen=True, eq=False)
class Outcome(Rows):
    """Every row that came out of some rounds: children, picks, survivors or rescaled rows."""

    log: IntMatrix = field(kw_only=True)

    def __getitem__(self, name: LogField) -> Ints:
        return self.log[:, name]

    def where(self, chosen: Flags) -> "Outcome":
        return Outcome(**vars(self.take(chosen)), log=self.log[chosen])

    def novel(self, known: IntMatrix) -> Flags:
        """Whether each child differs from both parents. Swapping them whole is no crossover."""
        flags: Flags = (self.genes != known[self[LogField.ORIGIN]]).any(axis=1)
        flags &= (self.genes != known[self[LogField.PARTNER]]).any(axis=1)
        return flags


class Rounds(Struct):
    stage: int
    wanted: int  # how many rounds the next call makes
    seeds: Rng  # each round starts from a state of its own, whatever the last one drew
    done: int
    trials: int
    parents: Population
    children: Population
    known: Population  # a multiset of every genotype above
    state: Floats  # what a breeding operator remembers at the start of each round
    clone_numbers: Ints  # one for each place in the pool
    output: Population
    log: IntMatrix


@kernel
def repeat(run: Run, one_round: Function, rounds: Rounds) -> None:
    rounds.output.support = rounds.output.individuals = 0
    for _ in range(rounds.wanted):
        run.rng.state = rounds.seeds.word()
        run.trace.count = run.trace.genotype_count = 0
        run.generation = 1 + rounds.done % GENERATIONS
        run.note(Note.STAGE, rounds.stage)
        one_round(run, rounds)
        if run.fault or run.trace.count > len(run.trace.notes):
            return
        rounds.done += 1


@kernel
def _put(rounds: Rounds, source: Population, row: int, copies: int, origin: int) -> Ints:
    """Copy a row to the output, and return its line of the log."""
    line: Ints = rounds.log[rounds.output.append(source, row, copies)]
    line[LogField.ROUND.value], line[LogField.TRIAL.value] = rounds.done, rounds.trials
    line[LogField.ORIGIN.value] = line[LogField.PARTNER.value] = origin
    line[LogField.CLONE.value] = 1
    rounds.trials += 1
    return line


@kernel
def breed(run: Run, rounds: Rounds) -> None:
    """Each round is the same generation. A child with no parent is measured from the best row."""
    trace, size, offspring_size = run.trace, run.size, run.offspring_size
    _restore_parents(run, rounds)
    for place in range(len(run.state)):
        run.state[place] = rounds.state[place]
    run.brood.clear()
    trace.count = 0  # the operator notes its stage itself
    call(run.breed, run)
    run.size, run.offspring_size = size, offspring_size
    origin = best = run.population.best_row()
    for note in trace.notes[: 0 if run.fault else min(trace.count, len(trace.notes))]:
        if note[0] == Note.BIRTH:
            origin = note[1] if note[1] >= 0 else best
        elif note[0] == Note.APPEND and note[1] == run.brood.table:
            _put(rounds, run.brood, note[2], 1, rounds.known.find(run.population, origin))


@kernel
def select(run: Run, rounds: Rounds) -> None:
    run.brood.clear()
    call(run.select, run)
    for row in run.pool[: 0 if run.fault else run.pool_size]:
        if 0 <= row < run.population.support:
            _put(rounds, run.population, row, 1, rounds.known.find(run.population, row))


@kernel
def cross(run: Run, rounds: Rounds) -> None:
    """Who mated with whom is read from the trace, since a stage may regroup the pool."""
    trace, first = run.trace, rounds.output.support
    run.brood.clear()
    call(run.cross, run)
    if run.fault:
        return
    for row in range(run.brood.support):
        _put(rounds, run.brood, row, 1, -1)
    origin = partner = clone = 0
    for index in range(min(trace.count, len(trace.notes))):
        note = trace.notes[index]
        if note[0] == Note.MATE:
            origin = rounds.known.find(run.population, note[1])
            partner = rounds.known.find(run.population, note[2])
            clone = note[4]
            rounds.trials += 1
        elif note[0] == Note.APPEND and note[1] == run.brood.table and note[2] < run.brood.support:
            line = rounds.log[first + note[2]]
            line[LogField.ORIGIN.value], line[LogField.PARTNER.value] = origin, partner
            line[LogField.TRIAL.value], line[LogField.CLONE.value] = rounds.trials, clone
            origin, partner = partner, origin


@kernel
def mutate(run: Run, rounds: Rounds) -> None:
    run.brood.clear()
    for row in run.pool[: run.pool_size]:
        run.brood.append(run.population, row, 1)
    call(run.mutate, run)
    for child in range(0 if run.fault else run.brood.support):
        origin = rounds.known.find(run.population, run.pool[child])
        line = _put(rounds, run.brood, child, 1, origin)
        line[LogField.CLONE.value] = rounds.clone_numbers[child]


@kernel
def replace(run: Run, rounds: Rounds) -> None:
    _restore_parents(run, rounds)
    _fill(run.offspring, rounds.children)
    run.survivors.clear()
    call(run.replace, run)
    _put_all(run, rounds, run.survivors)


@kernel
def rescale(run: Run, rounds: Rounds) -> None:
    _restore_parents(run, rounds)
    call(run.rescale, run)
    _put_all(run, rounds, run.population)


@kernel
def _put_all(run: Run, rounds: Rounds, source: Population) -> None:
    for row in range(0 if run.fault else source.support):
        _put(rounds, source, row, source.copies[row], rounds.known.find(source, row))


@kernel
def _restore_parents(run: Run, rounds: Rounds) -> None:
    """The last round changed the population. The trace does not show that it is put back."""
    tracing, run.trace.on = run.trace.on, False
    _fill(run.population, rounds.parents)
    run.trace.on = tracing


@kernel
def _fill(target: Population, source: Population) -> None:
    target.clear()
    for row in range(source.support):
        target.insert(source, row, source.copies[row])


@kernel
def extinguish(run: Run, rounds: Rounds) -> None:
    """A round is a generation in which nothing changes. The output's score is the severity."""
    run.generation = 1 + rounds.done
    run.severity = 0.0
    call(run.extinguish, run)
    _put(rounds, run.population, 0, 1, 0)
    rounds.output.score[rounds.output.support - 1] = run.severity
    if run.severity > 0:
        run.extinctions += 1
        run.extinct_at = run.generation
        run.reset_state()
