"""Kernels that stand in for a Python operator in the ordinary compiled stages.

Each one leaves its arguments in a mailbox, calls Python, and applies the answer.
"""

import numpy as np

from engine.compiler.kernels import Function, Hook, call, kernel
from engine.compiler.structs import IntMatrix, Ints, Struct
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Table
from engine.stages import extinguishing, improving, mating, mutating, newcomers, whole


class Mailbox(Struct):
    python: Hook
    seed: int
    genes: IntMatrix  # one or two stored rows, which carry both the arguments and the result
    clone: int
    partner_clone: int
    numbers: Ints  # row numbers or copies, depending on the role
    count: int
    rows: Population  # two rows with their scores and columns, for a local search

    def __init__(self, run: Run, numbers: int, python: Hook) -> None:
        super().__init__()
        self.python, words = python, run.population.genes.shape[1]
        self.genes = np.zeros((2, words), np.int64)
        columns = run.population.layout_of_columns
        self.rows = Population(2, words, False, Table.UNTRACED, NO_TRACE, columns)
        self.numbers = np.zeros(numbers, np.int64)


@kernel
def ask(run: Run, mailbox: Mailbox) -> float:
    """Returns python's answer, or 0 once the generation has failed."""
    if run.fault:
        return 0.0
    mailbox.seed = run.rng.word()
    return call(mailbox.python, run)


@kernel
def initialise(run: Run, population: Population, row: int, mailbox: Mailbox) -> None:
    if ask(run, mailbox) > 0:
        copy_words(population.genes[row], mailbox.genes[0])


@kernel
def improve(run: Run, population: Population, row: int, mailbox: Mailbox) -> bool:
    run.trace.detail(Detail.SUBJECT, row)
    mailbox.rows.copy_row(0, population, row)
    mailbox.rows.copy_row(1, population, row)
    answered = ask(run, mailbox) > 0
    if answered:
        population.copy_row(row, mailbox.rows, 0)
    return answered


@kernel
def mutate(genes: Ints, run: Run, mailbox: Mailbox) -> bool:
    copy_words(mailbox.genes[0], genes)
    changed = ask(run, mailbox) > 0
    if changed:
        copy_words(genes, mailbox.genes[0])
    return changed


@kernel
def mutate_clone(genes: Ints, run: Run, clone: int, mailbox: Mailbox) -> bool:
    mailbox.clone = clone
    return mutate(genes, run, mailbox)


@kernel
def cross(first: Ints, second: Ints, run: Run, mailbox: Mailbox) -> None:
    copy_words(mailbox.genes[0], first)
    copy_words(mailbox.genes[1], second)
    if ask(run, mailbox) > 0:
        copy_words(first, mailbox.genes[0])
        copy_words(second, mailbox.genes[1])


@kernel
def cross_clone(first: Ints, second: Ints, run: Run, clone: int, mailbox: Mailbox) -> None:
    mailbox.clone = clone
    cross(first, second, run, mailbox)


@kernel
def cross_both_clones(
    first: Ints, second: Ints, run: Run, clone: int, partner_clone: int, mailbox: Mailbox
) -> None:
    mailbox.partner_clone = partner_clone
    cross_clone(first, second, run, clone, mailbox)


@kernel
def select(run: Run, _population: Population, count: int, mailbox: Mailbox) -> None:
    mailbox.count = count
    for row in mailbox.numbers[: int(ask(run, mailbox))]:
        run.choose(row)


@kernel
def replace(run: Run, parents: Population, children: Population, mailbox: Mailbox) -> None:
    """Python numbers the children after the parents."""
    for row in mailbox.numbers[: int(ask(run, mailbox))]:
        if run.survivors.support >= run.size:
            return
        source, place = (
            (parents, row) if row < parents.support else (children, row - parents.support)
        )
        run.keep(source, place, source.copies[place])


@kernel
def rescale(run: Run, population: Population, mailbox: Mailbox) -> None:
    for row in range(int(ask(run, mailbox))):
        population.set_copies(row, mailbox.numbers[row])


@kernel
def trigger(run: Run, _population: Population, mailbox: Mailbox) -> float:
    return ask(run, mailbox)


PROXIES: dict[Function | None, Function] = {
    newcomers.fill_row: initialise,
    improving.improve_rows: improve,
    whole.select: select,
    mating.cross_pairs: cross,
    mating.cross_clones: cross_clone,
    mating.cross_all_clones: cross_both_clones,
    mutating.mutate_each: mutate,
    mutating.mutate_clones: mutate_clone,
    whole.replace: replace,
    whole.rescale: rescale,
    extinguishing.extinguish: trigger,
}
"""The proxy kernel for each stage that can call a plug-in."""
