"""Gives each student a case of each question, which is the same on every machine."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

from engine.core.canvas import Canvas
from engine.playback.figures import NumberTable
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError, suggestion, within
from engine.teaching.exercises.answers import Answer, Numbers, shown
from engine.teaching.exercises.case import KINDS, Case, Unsuitable, Value
from engine.teaching.exercises.exercise import Exercise, Question
from engine.teaching.exercises.sample import Sample
from engine.teaching.exercises.students import identity

# Changing any of these numbers gives students other questions.
_SEED_BITS = 62
_PILOT_CASES, _PILOT_SEEDS_FOR_EACH = 40, 60
_COMMON = 0.4
"""An answer that a larger share of the pilot's cases have is made rarer."""
_TOO_COMMON = 0.9
_MOST_SEEDS = 3000

Quoted = str | NumberTable | Canvas


@dataclass(frozen=True, eq=False)
class Task:
    """One question, with one student's numbers."""

    question: Question
    case: Case
    quoted: Mapping[str, Quoted]
    """The values that its text quotes."""
    answer: Answer

    @property
    def pictures(self) -> list[Canvas]:
        return [value for value in self.quoted.values() if isinstance(value, Canvas)]

    @property
    def fingerprint(self) -> str:
        """Tells whether two people saw the same numbers, and nothing about the answer."""
        seen = [
            value if isinstance(value, str) else [value.headings, value.rows]
            for _, value in sorted(self.quoted.items())
            if not isinstance(value, Canvas)
        ]
        return f"v{_hashed(seen) % 16**6:06x}"  # The letter keeps a spreadsheet from changing it.


def _hashed(*parts: object) -> int:
    digest = hashlib.sha256(json.dumps(parts).encode()).digest()
    return int.from_bytes(digest, "big") % (1 << _SEED_BITS)


class _Mistake(Unsuitable):
    """The case lacks a value that the question names, which is more likely the author's fault."""


class Setter:
    """Makes the tasks of one question. It keeps a run, so only one thread may use it."""

    def __init__(self, exercise: Exercise, question: Question) -> None:
        self.question, self._place = question, f"{exercise.source}: question {question.name!r}"
        self._names = identity(exercise.title), identity(question.name)
        with within(self._place):
            self._run = Simulation(question.build())
            self._versus = Simulation(question.build(question.versus)) if question.versus else None

    def homework(self, student: str, class_code: str = "") -> Task:
        return self._first_of("homework", identity(class_code), identity(student))

    def practice(self, turn: int) -> Task:
        return self._first_of("practice", turn)

    def _first_of(self, *who: object) -> Task:
        with within(self._place):
            common, chance = self._common_answer
            for seed, task in self._suitable(who, _MOST_SEEDS):
                if task.answer.text != common or seed % 1000 < 1000 * chance:
                    return task
        raise AssertionError("_suitable raises when it has no more seeds")

    @cached_property
    def _common_answer(self) -> tuple[str, float]:
        """The commonest answer of a few pilot cases, and the chance that a student keeps it."""
        pilot = islice(self._suitable(["pilot"], 5 * _PILOT_SEEDS_FOR_EACH), _PILOT_CASES)
        [(answer, times)] = Counter(task.answer.text for _, task in pilot).most_common(1)
        share = times / _PILOT_CASES
        if share > _TOO_COMMON:
            raise InputError(f"all or most students would have the same answer, {answer}.")
        # With that chance, a third of the students end up with this answer.
        return answer, (1 - share) / (2 * share) if share > _COMMON else 1.0

    def _suitable(self, who: object, patience: int) -> Iterator[tuple[int, Task]]:
        """Suitable tasks with their seeds. It tries `patience` seeds, and more for each find."""
        causes, mistake, last = Counter[str](), "", patience
        for attempt in count():
            if attempt > min(last, _MOST_SEEDS):
                usual = max(causes, key=causes.__getitem__, default="all have one answer")
                raise InputError(mistake or f"its run gives too few suitable cases: {usual}.")
            seed = _hashed(*self._names, who, attempt)
            try:
                task = self._task(seed)
            except _Mistake as error:
                mistake = str(error)
            except Unsuitable as cause:
                causes[str(cause)] += 1
            else:
                last += _PILOT_SEEDS_FOR_EACH
                yield seed, task

    def _task(self, seed: int) -> Task:
        question = self.question
        sample = Sample(self._run, self._versus, seed, question.start, question.answer)
        case = KINDS[question.kind](sample, **question.options)
        answer = case.values.get(question.answer)
        if not isinstance(answer, Answer):
            known = [name for name, value in case.values.items() if isinstance(value, Answer)]
            hint = suggestion(question.answer, known)
            raise _Mistake(f"its case has no answer called {question.answer!r}. {hint}")
        if isinstance(answer, Numbers) and answer.decimals and question.decimals:
            answer = replace(answer, decimals=question.decimals)
        quoted = {name: self._quoted(name, case.values) for name in question.quotes}
        return Task(question, case, quoted, answer)

    def _quoted(self, name: str, values: Mapping[str, Value]) -> Quoted:
        if name in values:
            value = values[name]
            return value.quoted if isinstance(value, Answer) else value
        table, _, key = name.partition(".")
        keys = self._run.setup.tables.get(table, {})
        if key not in keys:
            known = [f"{table}.{each}" for each in keys] or values
            raise _Mistake(f"its case has no value called {{{name}}}. {suggestion(name, known)}")
        settings = keys[key] if isinstance(keys[key], tuple) else [keys[key]]
        return ", ".join(shown(each) if isinstance(each, float) else str(each) for each in settings)


class Homework:
    """An exercise, as it is set for one class."""

    def __init__(self, exercise: Exercise, class_code: str = "") -> None:
        self.exercise, self.class_code = exercise, class_code.strip()
        self._setters = [Setter(exercise, question) for question in exercise.questions]

    def tasks(self, student: str, class_code: str | None = None) -> list[Task]:
        code = self.class_code if class_code is None else class_code
        return [setter.homework(student, code) for setter in self._setters]
