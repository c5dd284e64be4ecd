"""Has a generation make the choices that its setup states, and explains those that it cannot."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.core.draws import HIGH, KIND, LOW, NUMBER, ROW, STATUS, VALUE, ChoiceStatus, Draw
from engine.core.run import Run
from engine.core.trace import NO_CHOICES
from engine.setups.choices import KEY, DrawId
from engine.setups.draw_kinds import Form, Value, key_of, kind_of, row_named, value_text
from engine.setups.setup import Setup
from engine.simulation.state import Rows
from engine.support.errors import InputError
from engine.support.wording import count, listing, number

PassedOver = Mapping[tuple[DrawId, ...], str]
"""Choices that could not be used, in groups, each with a sentence that gives the cause."""
_MOST_NOTES = 5


class ChosenGeneration:
    """The generation that a run is about to make, with the setup's choices for it."""

    def __init__(self, setup: Setup, run: Run) -> None:
        self._setup, self._run, self._parents = setup, run, Rows.of(run.population)
        self._generation = run.generation + 1
        self._stated = dict(sorted(setup.choices[self._generation].items()))
        self._absent: dict[DrawId, str] = {}
        """Why there is no such parent, for each choice that names one in vain."""
        self.passed_over: PassedOver = {}

    @contextmanager
    def making(self) -> Iterator[None]:
        """Make the generation inside this. It fails if it cannot use a choice that it must."""
        run, trace = self._run, self._run.trace
        table = np.zeros((len(self._stated), HIGH + 1))
        for row, (draw, value) in zip(table, self._stated.items(), strict=True):
            row[[KIND, NUMBER, VALUE, ROW]] = *draw, *self._as_numbers(draw, value)
        trace.state_choices(table)
        was_on, trace.on = trace.on, True  # A trace with no room records nothing.
        try:
            yield
        finally:
            drawn, trace.on = trace.drawn, was_on
            trace.state_choices(NO_CHOICES)
        if run.fault or run.generation < self._generation:
            return
        groups: dict[tuple[Draw, float], dict[DrawId, Floats]] = {}
        for draw, row in zip(self._stated, table, strict=True):
            if row[STATUS] != ChoiceStatus.USED:
                groups.setdefault((draw.kind, row[STATUS]), {})[draw] = row
        self.passed_over = {(*group,): self._sentence(group, drawn) for group in groups.values()}
        if self.passed_over and self._generation not in self._setup.choices.optional:
            causes = " ".join(islice(self.passed_over.values(), _MOST_NOTES))
            cure = "Correct the choices, or add optional = true to them to pass over such ones."
            run.fail(InputError(f"{causes} {cure}", KEY))

    def _as_numbers(self, draw: DrawId, value: Value) -> tuple[float, int]:
        """The value of a choice, and the row at which a spin is to stop, or -1."""
        form = kind_of(draw.kind).form
        if not isinstance(value, str):
            return float(value), -1
        if form == Form.GENE:
            return self._run.length, -1
        if form == Form.MASK:
            return int(value[::-1], 2), -1
        try:
            row = self._row_of(value)
        except InputError as error:
            self._absent[draw] = str(error).removesuffix(".")
            return math.nan, -1
        return (math.nan, row) if form == Form.SLOT else (int(self._first_indexes[row]), -1)

    def _row_of(self, parent: str) -> int:
        if (row := row_named(parent)) is None:
            genes = self._setup.problem.encoding.parse(parent)
            if (row := self._rows_by_genotype.get(genes.tobytes())) is None:
                raise InputError("no parent has that genotype")
        if row >= len(self._parents):
            raise InputError(f"the parents are P0 to P{len(self._parents) - 1}")
        return row

    @cached_property
    def _rows_by_genotype(self) -> dict[bytes, int]:
        genes = self._parents.genes
        return {genes[row].tobytes(): row for row in reversed(range(len(genes)))}

    @cached_property
    def _first_indexes(self) -> Ints:
        return np.cumsum(self._parents.copies) - self._parents.copies

    def _sentence(self, group: dict[DrawId, Floats], drawn: Ints) -> str:
        (draw, row), *others = group.items()
        also = f" Nor can {count(len(others), 'more choice')} of that kind." if others else ""
        return (
            f"In generation {self._generation:,}, the choice of {draw} "
            f"({value_text(self._stated[draw])}) cannot be used: "
            f"{self._cause(draw, row, int(drawn[draw.kind]))}.{also}"
        )

    def _cause(self, draw: DrawId, row: Floats, made: int) -> str:
        if row[STATUS] == ChoiceStatus.NOT_DRAWN:
            setup = self._setup
            roles = [role for role in kind_of(draw.kind).roles if role in setup.roles_in_use]
            stages = listing(f'{role} "{setup[role]["name"]}"' for role in roles)
            draws = f"only {count(made, 'draw')}" if made else "no draw"
            return f"{f'with {stages}, ' * bool(roles)}there {_is(made)} {draws} of that kind"
        if row[STATUS] == ChoiceStatus.REPEATED:
            return f"it must differ from the {key_of(draw.kind)} that was drawn with it"
        if row[STATUS] == ChoiceStatus.NO_SLOT:
            return "that parent has no share of the wheel"
        if draw in self._absent:
            return self._absent[draw]
        if math.isnan(row[VALUE]):
            return "this selection takes a share of a turn, and not a parent"
        if draw.kind == Draw.MASK:
            return (
                f"that part of the mask has only {count(int(row[HIGH]).bit_length(), 'position')}"
            )
        return f"that draw is from {number(row[LOW])} to {number(row[HIGH])}"


def _is(amount: int) -> str:
    return "are" if amount > 1 else "is"


def notes_on(passed_over: Mapping[int, PassedOver], until: int) -> tuple[str, ...]:
    """The first few sentences on the choices that were passed over, up to a generation."""
    notes = [text for at, own in passed_over.items() if at <= until for text in own.values()]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = ["More choices than these could not be used."]
    return tuple(notes)
