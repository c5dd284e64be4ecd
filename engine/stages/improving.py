"""The local search stage: improves the newest rows of a table in place."""

import math
from typing import Any

from engine.compiler.kernels import Function, Hook, call, kernel
from engine.compiler.structs import Ints
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.encoding import Encoding
from engine.core.population import Population
from engine.core.run import Fault, Run
from engine.core.trace import Note, Table

_SLOW_LENGTH = 3_000  # from this many genes, searching round a whole population may take seconds


def prepare(run: Run, encoding: Encoding) -> None:
    encoding.install_move(run)
    if encoding.length >= _SLOW_LENGTH:
        run.poll = _interruption_check(run)


def _interruption_check(run: Run) -> Hook:
    """It is written in Python because Python handles Ctrl-C only while its own code runs."""

    def check() -> float:
        if run.interrupted and not run.fault:
            run.fault = Fault.INTERRUPTED
        return 0.0

    return Hook.python(check, run.fail)


@kernel
def note_changes(run: Run, old: Ints, new: Ints) -> None:
    """Note the words in which a trial differs from the genotype that it has to beat."""
    for word in range(len(new)):
        if new[word] != old[word]:
            _note_word(run, new, word)


@kernel
def note_words(run: Run, genes: Ints) -> None:
    for word in range(len(genes) if rarely(run.trace.on) else 0):
        _note_word(run, genes, word)


@kernel
def _note_word(run: Run, genes: Ints, word: int) -> None:
    run.trace.detail(Detail.WORD, word, genes[word] >> 32, genes[word] & 0xFFFFFFFF)


@kernel
def improve_rows(
    run: Run, population: Population, first: int, operator: Function, values: Any
) -> None:
    """A row whose fitness is known is an unchanged copy of a parent, which has had its turn."""
    for row in range(first, population.support):
        call(run.poll, run)
        if run.fault:
            return
        if math.isnan(population.score[row]):
            before = run.evaluations
            if operator(run, population, row, *values) or run.evaluations > before:
                population.trace.note(Note.IMPROVE, row, run.evaluations - before, 0, 0)
                population.note_row(Note.REWRITE, row, 0)
            if population.table == Table.BROOD and run.evaluations > before:
                run.savings[0] -= 1  # the evaluation stage will take this child's score for free
