"""Each operation as a question to predict and a few steps with a sentence each."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from engine.core.registry import lookup
from engine.support import wording
from engine.support.errors import InputError
from engine.teaching.sandbox.state import SandboxState

_SHORT_GENOTYPE = 24
_DIVISIONS_TOLD = 6


@dataclass(frozen=True)
class Step:
    board: SandboxState
    sentence: str
    rows: tuple[int, ...] = ()
    """The rows to light up."""
    index: int | None = None
    """The individual to light up."""
    stale: SandboxState | None = None
    """The board whose index ranges are still on show, before they shift."""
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
        return self.steps[-1].board


def opening(board: SandboxState, title: str, sentence: str) -> Operation:
    return Operation(title, (Step(board, sentence),))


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
        everywhere = tuple(range(before.support))
        steps += [
            Step(before, "No row has it.", everywhere),
            Step(
                after,
                f"So it becomes a new last row with one copy, and is evaluated: "
                f"{wording.number(after.fitness[row])}. It takes index {newest}, and no other "
                "index changes.",
                (row,),
                newest,
            ),
        ]
    outcomes = [(before.support + more, before.individuals + 1) for more in (0, 1)]
    question = _census_question(f"inserting {name}", after, [*outcomes, _census(before)])
    return Operation(f"Insert {name}", tuple(steps), question)


def search(board: SandboxState, index: int) -> Operation:
    row = board.search(index)
    passed = range(max(0, row - 3), row)
    steps = [
        Step(board, f"Search for index {index}. Add up the copies, row by row, until past it.")
    ]
    steps += [
        Step(board, f"{_holds(board, other)} {index} lies further on.", (other,))
        for other in passed
    ]
    name = _short(board.genotype(row))
    steps.append(Step(board, f"{_holds(board, row)} So index {index} is {name}.", (row,), index))
    nearby = sorted(
        {*range(max(0, row - 1), min(board.support, row + 2)), min(index, board.support - 1)}
    )
    options = tuple(dict.fromkeys(_short(board.genotype(other)) for other in nearby))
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
    """Remove by row: the last copy of a genotype."""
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
    for copies in sorted(set(before.copies.tolist()), reverse=True)[:_DIVISIONS_TOLD]:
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


def _shift(board: SandboxState, first_row: int, direction: str, lead: str) -> Step:
    later = tuple(range(first_row, board.support))
    if not later:
        return Step(board, f"{lead} No row comes after it, so no other index changes.".strip())
    return Step(
        board, f"{lead} The indexes of all later rows shift {direction} by one.".strip(), later
    )


def _census(board: SandboxState) -> tuple[int, int]:
    return board.support, board.individuals


def _census_question(doing: str, after: SandboxState, outcomes: list[tuple[int, int]]) -> Question:
    def said(rows: int, individuals: int) -> str:
        return f"{wording.count(rows, 'row')}, {wording.count(individuals, 'individual')}"

    options = tuple(said(*outcome) for outcome in sorted(set(outcomes)))
    return Question(f"What will there be after {doing}?", options, said(*_census(after)))


def _short(genotype: str) -> str:
    return genotype if len(genotype) <= _SHORT_GENOTYPE else f"{genotype[:_SHORT_GENOTYPE]}…"


def _range(board: SandboxState, row: int) -> str:
    first, copies = board.first_indexes[row], board.copies[row]
    return f"index {first}" if copies == 1 else f"indexes {first} to {first + copies - 1}"


def _holds(board: SandboxState, row: int) -> str:
    before = board.first_indexes[row]
    start = f"after {wording.copies(before)}" if before else "at the start"
    return f"A row of {wording.copies(board.copies[row])} {start} holds {_range(board, row)}."
