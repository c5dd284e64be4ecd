"""A question's run under one seed, from which a kind of case takes what it needs."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import Stage
from engine.encodings.bits import Bits
from engine.encodings.reals import Reals
from engine.encodings.trees.encoding import Trees
from engine.playback import Playback
from engine.playback.boundaries import Opening, StageStart
from engine.playback.event import Event, Phase
from engine.playback.figures import NumberTable
from engine.playback.scene import Scene
from engine.playback.steps.work import BY_CHOICE, Step
from engine.playback.tables import Entry, Place, entries_of
from engine.simulation.simulation import Recording, Simulation
from engine.simulation.state import Checkpoint
from engine.teaching.exercises.answers import (
    Answer,
    BitStrings,
    Expression,
    Labels,
    Numbers,
    real,
    shown,
    whole,
)
from engine.teaching.exercises.case import Unsuitable, need

T = TypeVar("T")
E = TypeVar("E", bound=Event)
_ROUNDED_DRAWS = Draw.FRACTION, Draw.NORMAL
_PLACES = "position", "velocity"
"""The columns that are measured in the genes' units."""


class Sample:
    """A run whose real genes, and perhaps its random numbers, are rounded before it goes on.

    The numbers that a question quotes are then short, and are exactly those that the engine used.
    """

    def __init__(
        self, simulation: Simulation, versus: Simulation | None, seed: int, start: int, asked: str
    ) -> None:
        self.simulation, self.versus, self.seed = simulation, versus, seed
        self.setup, self.problem = simulation.setup, simulation.setup.problem
        self.encoding = self.problem.encoding
        self.asked = asked
        """The name of the answer, so that the working can keep to it."""
        self.rounds_draws = False
        """A kind that quotes real random numbers sets this before it looks at the generation."""
        self._start, self._random = start, random.Random(seed)

    def pick(self, items: Sequence[T], otherwise: str = "there is nothing to choose from") -> T:
        need(len(items), otherwise)
        # Python promises that `random()` never changes, and makes no such promise for `choice`.
        return items[int(self._random.random() * len(items))]

    def problem_as(self, kind: type[T], description: str) -> T:
        if not isinstance(self.problem, kind):
            raise Unsuitable(f"this kind needs {description}")
        return self.problem

    def begin(self) -> Simulation:
        """The run, at the generation in which the question starts."""
        self.simulation.restart(self.seed)
        self.simulation.step(self._start, heed_stop=False)
        return self.simulation

    @cached_property
    def state(self) -> Checkpoint:
        state = self.begin().checkpoint()
        if not isinstance(self.encoding, Reals):
            return state
        rows = state.population
        genes = np.clip(self._rounded(self.encoding.unpack(rows.genes)), *self.encoding.bounds)
        places = {n: self._rounded(rows.columns[n]) for n in _PLACES if n in rows.columns}
        rows = replace(
            rows, genes=self.encoding.pack(genes), score=np.full(len(rows), np.nan),
            columns={**rows.columns, **places},
        )  # fmt: skip
        self.simulation = Simulation(self.setup, replace(state.for_editing(), population=rows))
        return self.simulation.checkpoint()

    def _rounded(self, values: FloatMatrix) -> FloatMatrix:
        """To about a hundredth of the narrowest range."""
        return np.round(values, 2 - Decimal(float(self.encoding.spans.min())).adjusted()) + 0.0

    @cached_property
    def scene(self) -> Scene:
        """The population at the start. Unlike `playback`, it needs no further generation."""
        parents = entries_of(Place.PARENTS, self.state.population)
        return Scene(self.setup, parents, self.state.generation + 1)

    @property
    def parents(self) -> list[Entry]:
        is_plain = self.setup.islands == 1 and not self.problem.objectives
        need(is_plain, "this kind needs a run with one objective and no islands")
        return self.scene.parents

    @cached_property
    def playback(self) -> Playback:
        """The generation that follows the start."""
        state = self.state
        recording = self.simulation.trace()
        if self.rounds_draws and (choices := _rounded_draws(recording)):
            chosen = {"generation": state.generation + 1, "optional": True, **choices}
            recording = Simulation(self.setup.changed({"choices": [chosen]}), state).trace()
        return Playback(recording)

    def events(self, kind: type[E], stage: Stage | None = None) -> list[E]:
        found = (event for event in self.playback.events if isinstance(event, kind))
        return [event for event in found if stage in (None, event.phase.stage)]

    def phase(self, stage: Stage) -> Phase:
        phases = [phase for phase in self.playback.phases if phase.stage == stage]
        need(phases, f"the generation has no {stage}")
        return phases[0]

    def details(self, subject: Event | Phase, kind: Detail | Draw) -> FloatMatrix:
        """The numbers that the operator noted during a stage, or during one event."""
        phase = subject.phase if isinstance(subject, Event) else subject
        rows = self.playback.inner_steps.stage_rows(phase, kind)
        if isinstance(subject, Event):
            first = self.playback.events[subject.index - 1].notes_read
            rows = rows[(first <= rows[:, 0]) & (rows[:, 0] < subject.notes_read)]
        return rows[:, 2:]

    def draws(self, event: Event, kind: Draw) -> list[float]:
        return [drawn.value for drawn in self.playback.draws(event) if drawn.kind == kind]

    # Values that a question quotes or asks for.

    def genotype(self, genes: Ints) -> Answer:
        if isinstance(self.encoding, Bits):
            return BitStrings([self.encoding.text(genes)])
        if isinstance(self.encoding, Trees):
            return Expression(self.encoding.decode(genes))
        return numbers(self.encoding.unpack(genes), is_real=self.encoding.is_continuous)

    def fitness_of(self, entry: Entry) -> float:
        need(not self.problem.objectives, "this kind needs a problem with one objective")
        need(math.isfinite(entry.score), "a fitness is not finite")
        return self.problem.sign * entry.score + 0.0

    def fitness(self, *entries: Entry) -> Numbers:
        return numbers([*map(self.fitness_of, entries)], is_real=isinstance(self.encoding, Reals))

    def table(self, entries: Sequence[Entry], without: str = "") -> NumberTable:
        """Rows with all that is known of them. `without` names the columns to leave out."""
        columns: dict[str, Callable[[Entry], object]] = {
            "row": lambda entry: entry.label,
            "genotype": lambda entry: self.genotype(entry.genes).quoted,
        }
        if self.scene.counts_copies(entries[0].place):
            columns["copies"] = lambda entry: entry.copies
        columns["fitness"] = lambda entry: shown(self.fitness_of(entry))
        if self.problem.is_constrained:
            columns["violation"] = lambda entry: shown(entry.violation)
        kept = [name for name in columns if name not in without.split()]
        return table((), **{name: map(columns[name], entries) for name in kept})

    def need_no_ties(self, entries: Iterable[Entry]) -> None:
        """The fitness must tell these rows apart as it is quoted, and not just as it is stored."""
        rows = {entry.row: (shown(entry.score), shown(entry.violation)) for entry in entries}
        need(len(set(rows.values())) == len(rows), "rows tie in fitness")

    # The working.

    def steps(self, *events: Event) -> Iterator[Step]:
        """What Step through shows for each event."""
        for event in events:
            self.playback.seek(event.index)
            steps = self.playback.steps(event)
            # The choices that round the random numbers are no business of the student's.
            yield from (replace(step, text=step.text.removesuffix(BY_CHOICE)) for step in steps)
            is_boundary = isinstance(event, Opening | StageStart)
            if not (is_boundary or any(step.text == event.text for step in steps)):
                yield conclusion(event)

    def step(self, title: str, text: str, *entries: Entry, **parts: Any) -> Step:
        """A step for which Step through has none. `parts` are those of its `Figure`."""
        strips = [self.scene.strip(entry) for entry in entries]
        return Step(title, text, lambda: self.scene.figure(("", strips), **parts))


def conclusion(event: Event) -> Step:
    """The event's own sentence and figure, as a step."""
    return Step(event.title, event.text, lambda: event.figure)


def _rounded_draws(recording: Recording) -> dict[str, list[float]]:
    """The generation's real random numbers with two decimals, as a setup's choices."""
    rows = recording.details.rows
    drawn = {kind.name.lower(): rows[rows[:, 1] == kind, 2] for kind in _ROUNDED_DRAWS}
    return {
        name: (np.trunc(100 * each) / 100).tolist() for name, each in drawn.items() if len(each)
    }


def numbers(values: Floats | Sequence[float], is_real: bool = False) -> Numbers:
    """An answer in whole numbers if all are whole, unless `is_real` says that is chance."""
    return real(*values) if is_real or any(value % 1 for value in values) else whole(*values)


def labels(chosen: Iterable[Entry], among: Iterable[Entry], order: str = "any") -> Labels:
    own, every = [entry.label for entry in chosen], [entry.label for entry in among]
    if order == "any":
        own = [label for label in every if label in own]
        need(0 < len(own) < len(every), "the answer would be no row, or every row")
    return Labels(own, every, order)


def label(chosen: Entry, among: Iterable[Entry]) -> Labels:
    return labels([chosen], among, "one")


def table(lit: Iterable[int] = (), **columns: Iterable[object]) -> NumberTable:
    cells = [[shown(c) if isinstance(c, float) else str(c) for c in v] for v in columns.values()]
    headings = [name.replace("_", " ") for name in columns]
    return NumberTable(headings, [*zip(*cells, strict=True)], set(lit))


def across(numbers: NumberTable) -> NumberTable:
    """The table with its rows as columns, which takes less room on a sheet."""
    headings, *rows = zip(numbers.headings, *numbers.rows, strict=True)
    return NumberTable(headings, rows)


def added(values: Iterable[float]) -> str:
    return " + ".join(f"({shown(value)})" if value < 0 else shown(value) for value in values) or "0"
