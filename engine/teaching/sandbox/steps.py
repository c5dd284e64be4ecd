"""Explains each operation in a few steps, and gives a question that asks for its outcome."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from engine.core.objectives import text_of
from engine.core.registry import lookup
from engine.support import wording
from engine.support.errors import InputError
from engine.teaching.sandbox.state import SandboxState

_SHORT_GENOTYPE = 24
_DIVISIONS_SHOWN = 6


@dataclass(frozen=True)
class Step:
    state: SandboxState
    sentence: str
    rows: tuple[int, ...] = ()
    """The rows to light up."""
    index: int | None = None
    """The individual to light up."""
    stale: SandboxState | None = None
    """The earlier state, if its ranges of indexes are still shown because they shift later."""
    hidden: Literal["", "multiset", "indexes"] = ""


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]
    answer: str
    hides_indexes: bool = False


@dataclass(frozen=True)
class Operation:
    title: str
    steps: tuple[Step, ...]
    question: Question | None = None

    @property
    def result(self) -> SandboxState:
        return self.steps[-1].state


def opening(state: SandboxState, title: str, sentence: str) -> Operation:
    return Operation(title, (Step(state, sentence),))


def insert(before: SandboxState, genotype: str) -> Operation:
    after, row = before.inserted(genotype)
    name, copies = _short(after.genotype(row)), after.copies[row]
    newest = int(after.first_indexes[row] + copies - 1)
    steps = [Step(before, f"Insert {name}. First look for a row that has this genotype.")]
    if row < before.support:
        steps += [
            Step(
                before, f"Found: it has a row already, with {wording.copies(copies - 1)}.", (row,)
            ),
            Step(
                after,
                f"So its copies go from {copies - 1} to {copies}. No row is added, and its "
                "fitness is known without an evaluation.",
                (row,),
                newest,
                before,
            ),
            _shift(after, row + 1, "up", f"Its range grows to {_range(after, row)}."),
        ]
    else:
        everywhere, value = tuple(range(before.support)), wording.number(after.fitness[row])
        if after.setup.problem.objectives:
            value = text_of(after.rows.objectives[row])
        steps += [
            Step(before, "No row has it.", everywhere),
            Step(
                after,
                f"So it becomes a new last row with one copy, and is evaluated: "
                f"{value}. It takes index {newest}, and no other index changes.",
                (row,),
                newest,
            ),
        ]
    outcomes = [(before.support + more, before.individuals + 1) for more in (0, 1)]
    question = _census_question(f"inserting {name}", after, [*outcomes, _census(before)])
    return Operation(f"Insert {name}", tuple(steps), question)


def search(state: SandboxState, index: int) -> Operation:
    row = state.search(index)
    passed = range(max(0, row - 3), row)
    steps = [
        Step(state, f"Search for index {index}. Add up the copies, row by row, until past it.")
    ]
    steps += [
        Step(state, f"{_holds(state, other)} {index} lies further on.", (other,))
        for other in passed
    ]
    name = _short(state.genotype(row))
    steps.append(Step(state, f"{_holds(state, row)} So index {index} is {name}.", (row,), index))
    nearby = sorted(
        {*range(max(0, row - 1), min(state.support, row + 2)), min(index, state.support - 1)}
    )
    options = tuple(dict.fromkeys(_short(state.genotype(other)) for other in nearby))
    question = Question(f"Which genotype has index {index}?", options, name, hides_indexes=True)
    return Operation(f"Search {index}", tuple(steps), question if len(options) > 1 else None)


def remove(before: SandboxState, index: int) -> Operation:
    row = before.search(index)
    after, name, copies = before.removed(index), _short(before.genotype(row)), before.copies[row]
    steps = [
        Step(
            before, f"Remove the individual at index {index}. First search for its row.", (), index
        ),
        Step(before, f"{_holds(before, row)} So it is a copy of {name}.", (row,), index),
    ]
    if after.support == before.support:
        sentence = f"Its copies go from {copies} to {copies - 1}. The row stays."
        steps += [
            Step(after, sentence, (row,), stale=before),
            _shift(after, row + 1, "down", f"Its range shrinks to {_range(after, row)}."),
        ]
    else:
        sentence = "That was its only copy, so the row goes. The other rows keep their order."
        steps += [Step(after, sentence, stale=before), _shift(after, row, "down", "")]
    rows, individuals = _census(before)
    outcomes = [
        (rows, individuals - 1),
        (rows - 1, individuals - 1),
        (rows - 1, individuals - copies),
    ]
    question = _census_question(f"removing index {index}", after, outcomes)
    return Operation(f"Remove {index}", tuple(steps), question)


def remove_copy(before: SandboxState, genotype: str) -> Operation:
    """Remove the last copy in a genotype's row."""
    row = before.find(genotype)
    if row is None:
        raise InputError(
            f"No row has the genotype {_short(genotype)}, so there is nothing to remove."
        )
    return remove(before, int(before.first_indexes[row] + before.copies[row] - 1))


def rescale(before: SandboxState, factor: Any) -> Operation:
    factor = lookup("rescaling", "fixed").parameters["factor"].check(factor, "The factor", Path())
    if not before.support:
        raise InputError("The sandbox is empty, so there is nothing to rescale.")
    after = before.rescaled(factor)
    steps = [Step(before, f"Rescale by {factor:g}: divide each row's copies by it, and round up.")]
    for copies in sorted(set(before.copies.tolist()), reverse=True)[:_DIVISIONS_SHOWN]:
        rows = tuple((before.copies == copies).nonzero()[0].tolist())
        exact = wording.number(round(copies / factor, 2))
        division = f"{copies} ÷ {factor:g} = {exact}, which gives {after.copies[rows[0]]}."
        ending = " Rounding up means that no genotype is ever lost." if copies == 1 else ""
        steps.append(Step(before, division + ending, rows))
    changed = tuple((before.copies != after.copies).nonzero()[0].tolist())
    sentence = (
        f"The individuals go from {before.individuals} to {after.individuals}, "
        f"and the rows stay at {after.support}."
    )
    steps.append(Step(after, sentence, changed))
    floored = sum(math.floor(copies / factor) for copies in before.copies.tolist())
    guesses = {after.individuals, before.individuals, floored, round(before.individuals / factor)}
    options = tuple(map(str, sorted(guesses | {after.support, after.individuals + 1})))
    text = f"How many individuals are left after rescaling by {factor:g}?"
    return Operation(
        f"Rescale by {factor:g}", tuple(steps), Question(text, options, str(after.individuals))
    )


def _shift(state: SandboxState, first_row: int, direction: str, lead: str) -> Step:
    later = tuple(range(first_row, state.support))
    if not later:
        return Step(state, f"{lead} No row comes after it, so no other index changes.".strip())
    return Step(
        state, f"{lead} The indexes of all later rows shift {direction} by one.".strip(), later
    )


def _census(state: SandboxState) -> tuple[int, int]:
    return state.support, state.individuals


def _census_question(doing: str, after: SandboxState, outcomes: list[tuple[int, int]]) -> Question:
    def in_words(rows: int, individuals: int) -> str:
        return f"{wording.count(rows, 'row')}, {wording.count(individuals, 'individual')}"

    options = tuple(in_words(*outcome) for outcome in sorted(set(outcomes)))
    return Question(f"What will there be after {doing}?", options, in_words(*_census(after)))


def _short(genotype: str) -> str:
    return genotype if len(genotype) <= _SHORT_GENOTYPE else f"{genotype[:_SHORT_GENOTYPE]}…"


def _range(state: SandboxState, row: int) -> str:
    first, copies = state.first_indexes[row], state.copies[row]
    return f"index {first}" if copies == 1 else f"indexes {first} to {first + copies - 1}"


def _holds(state: SandboxState, row: int) -> str:
    before = state.first_indexes[row]
    start = f"after {wording.copies(before)}" if before else "at the start"
    return f"A row of {wording.copies(state.copies[row])} {start} holds {_range(state, row)}."
