"""Each operation as a question to predict and a few steps with a sentence each."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from engine.core.errors import InputError
from engine.core.registry import lookup
from engine.simulation.loading import load
from engine.simulation.sandbox.board import Board
from engine.simulation.simulation import Simulation

TABLE_1 = ("11111110",) * 3 + ("11110000",) * 2 + ("00001110",) * 2 + ("00000010",)
_SHORT_GENOTYPE = 24


@dataclass(frozen=True)
class Step:
    board: Board
    sentence: str
    rows: tuple[int, ...] = ()
    """The rows to light up."""
    index: int | None = None
    """The individual to light up."""
    stale: Board | None = None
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
    def result(self) -> Board:
        return self.steps[-1].board


def opening(board: Board, title: str, sentence: str) -> Operation:
    return Operation(title, (Step(board, sentence),))


def insert(before: Board, genotype: str) -> Operation:
    after, row = before.inserted(genotype)
    name, copies = _short(after.genotypes[row]), after.copies[row]
    newest = int(after.first_indexes[row] + copies - 1)
    steps = [Step(before, f"Insert {name}. First look for a row that has this genotype.")]
    if row < before.support:
        steps += [
            Step(before, f"Found: it has a row already, with {_copies(copies - 1)}.", (row,)),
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
                f"{after.fitness[row]:g}. It takes index {newest}, and no other index changes.",
                (row,),
                newest,
            ),
        ]
    outcomes = [(before.support + more, before.individuals + 1) for more in (0, 1)]
    question = _census_question(f"inserting {name}", after, [*outcomes, _census(before)])
    return Operation(f"Insert {name}", tuple(steps), question)


def search(board: Board, index: int) -> Operation:
    row = board.search(index)
    passed = range(max(0, row - 3), row)
    steps = [
        Step(board, f"Search for index {index}. Add up the copies, row by row, until past it.")
    ]
    steps += [
        Step(board, f"{_holds(board, other)} {index} lies further on.", (other,))
        for other in passed
    ]
    name = _short(board.genotypes[row])
    steps.append(Step(board, f"{_holds(board, row)} So index {index} is {name}.", (row,), index))
    nearby = sorted(
        {*range(max(0, row - 1), min(board.support, row + 2)), min(index, board.support - 1)}
    )
    options = tuple(dict.fromkeys(_short(board.genotypes[other]) for other in nearby))
    question = Question(f"Which genotype has index {index}?", options, name, hides_indexes=True)
    return Operation(f"Search {index}", tuple(steps), question if len(options) > 1 else None)


def remove(before: Board, index: int) -> Operation:
    row = before.search(index)
    after, name, copies = before.removed(index), _short(before.genotypes[row]), before.copies[row]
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


def remove_copy(before: Board, genotype: str) -> Operation:
    """Remove by row: the last copy of a genotype."""
    encoding = before.setup.problem.encoding
    text = encoding.text(encoding.parse(genotype))
    if text not in before.genotypes:
        raise InputError(f"No row has the genotype {_short(text)}, so there is nothing to remove.")
    row = before.genotypes.index(text)
    return remove(before, int(before.first_indexes[row] + before.copies[row] - 1))


def rescale(before: Board, factor: Any) -> Operation:
    factor = lookup("rescaling", "fixed").parameters["factor"].check(factor, "The factor", Path())
    if not before.support:
        raise InputError("The sandbox is empty, so there is nothing to rescale.")
    after = before.rescaled(factor)
    steps = [Step(before, f"Rescale by {factor:g}: divide each row's copies by it, and round up.")]
    for copies in sorted(set(before.copies.tolist()), reverse=True)[:6]:
        rows = tuple((before.copies == copies).nonzero()[0].tolist())
        sum_ = (
            f"{copies} ÷ {factor:g} = {copies / factor:.3g}, which gives {after.copies[rows[0]]}."
        )
        ending = " Rounding up means that no genotype is ever lost." if copies == 1 else ""
        steps.append(Step(before, sum_ + ending, rows))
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


def table_2() -> Board:
    """The population of Manso and Correia's examples."""
    tables = {
        "problem": {"name": "onemax", "length": 8},
        "population": {"size": len(set(TABLE_1)), "first": TABLE_1},
        "mutation.probability": "auto",
        "stop.generations": 100,
    }
    return Board.of(Simulation(load("mga-royal-road", tables)).snapshot())


def paper_tables() -> list[Operation]:
    """Tables 1 to 5 of the paper, in order."""
    board = table_2()
    simple = "Table 1. A simple population stores all 8 individuals, equal or not."
    grouped = "Table 2. A multipopulation stores each genotype once, with its number of copies."
    indexed = "Table 3. A row's range of indexes starts at the sum of the copies before it."
    steps = Step(board, simple, hidden="multiset"), Step(board, grouped, hidden="indexes")
    repeated = insert(board, "11111110")
    added = _ending_in("Table 4", insert(repeated.result, "00000000"))
    # Both indexes of Table 5's caption refer to Table 4, so the higher one goes first.
    removed = remove(added.result, 8)
    return [
        Operation("Tables 1 to 3", (*steps, Step(board, indexed))),
        repeated,
        added,
        removed,
        _ending_in("Table 5", remove(removed.result, 7)),
    ]


def _ending_in(table: str, operation: Operation) -> Operation:
    last = Step(operation.result, f"This is the paper's {table}.")
    return replace(operation, steps=(*operation.steps, last))


def _shift(board: Board, first_row: int, direction: str, lead: str) -> Step:
    later = tuple(range(first_row, board.support))
    if not later:
        return Step(board, f"{lead} No row comes after it, so no other index changes.".strip())
    return Step(
        board, f"{lead} The indexes of all later rows shift {direction} by one.".strip(), later
    )


def _census(board: Board) -> tuple[int, int]:
    return board.support, board.individuals


def _census_question(doing: str, after: Board, outcomes: list[tuple[int, int]]) -> Question:
    def said(rows: int, individuals: int) -> str:
        counts = ((rows, "row"), (individuals, "individual"))
        return ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for count, noun in counts)

    options = tuple(said(*outcome) for outcome in sorted(set(outcomes)))
    return Question(f"What will there be after {doing}?", options, said(*_census(after)))


def _short(genotype: str) -> str:
    return genotype if len(genotype) <= _SHORT_GENOTYPE else f"{genotype[:_SHORT_GENOTYPE]}…"


def _copies(count: int) -> str:
    return "1 copy" if count == 1 else f"{count} copies"


def _range(board: Board, row: int) -> str:
    first, copies = board.first_indexes[row], board.copies[row]
    return f"index {first}" if copies == 1 else f"indexes {first} to {first + copies - 1}"


def _holds(board: Board, row: int) -> str:
    before = board.first_indexes[row]
    start = f"after {_copies(before)}" if before else "at the start"
    return f"A row of {_copies(board.copies[row])} {start} holds {_range(board, row)}."
