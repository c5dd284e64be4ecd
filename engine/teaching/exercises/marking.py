"""Marks hand-ins. It works out each answer again, and believes only what was typed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine.support.errors import InputError
from engine.support.outputs import opening_text
from engine.support.wording import count, listing
from engine.teaching.exercises.answers import Unreadable
from engine.teaching.exercises.exercise import Exercise
from engine.teaching.exercises.hand_ins import Given, files_in, read_hand_in, write_table
from engine.teaching.exercises.sheets import KEY
from engine.teaching.exercises.students import (
    MAX_STUDENTS,
    Roster,
    Student,
    flaw_of_student,
    identity,
)
from engine.teaching.exercises.tasks import Homework, Task

MARKS_COLUMNS = ("student", "score", "out_of")
_HARD = 0.6
"""A question is hard if a smaller share of those who handed in got it right."""
_NO_BETTER_THAN_GUESSING = 0.25
_MOSTLY_WRONG = (
    "Most answers are wrong. Check that the exercise and the class code are those with which the "
    "homework was set."
)


@dataclass
class Mark:
    student: Student
    verdicts: list[bool | None]
    """Whether each question's answer is right, or None if there is no answer."""
    notes: list[str] = field(default_factory=list)
    comparisons: list[str] = field(default_factory=list)
    """For each question, a sentence with what was typed and the right answer."""

    @property
    def score(self) -> int:
        return self.verdicts.count(True)

    @property
    def has_answers(self) -> bool:
        return any(verdict is not None for verdict in self.verdicts)


class Difficulty(NamedTuple):
    question: str
    right: int
    students: int

    @property
    def is_hard(self) -> bool:
        return self.right < _HARD * self.students

    def __str__(self) -> str:
        return f"{self.right:,} of {self.students:,} right ({self.right / self.students:.0%})"


@dataclass(frozen=True)
class Marks:
    exercise: Exercise
    rows: list[Mark]
    notes: list[str]
    """What was wrong with files and rows that belong to no marked student."""

    @property
    def handed_in(self) -> list[Mark]:
        return [mark for mark in self.rows if mark.has_answers]

    @property
    def difficulties(self) -> list[Difficulty]:
        """The questions, with the hardest first."""
        marks = self.handed_in
        found = [
            Difficulty(question.name, sum(bool(mark.verdicts[n]) for mark in marks), len(marks))
            for n, question in enumerate(self.exercise.questions)
        ]
        return sorted(found, key=lambda each: each.right)

    @property
    def are_mostly_wrong(self) -> bool:
        answered = [verdict for row in self.rows for verdict in row.verdicts if verdict is not None]
        return len(self.handed_in) > 2 and sum(answered) < _NO_BETTER_THAN_GUESSING * len(answered)

    @property
    def summary(self) -> str:
        marks, out_of = self.handed_in, len(self.exercise.questions)
        mean, missing = sum(m.score for m in marks) / len(marks), len(self.rows) - len(marks)
        hard = listing(each.question for each in self.difficulties if each.is_hard)
        verdict = f"The class found these hard: {hard}." if hard else "No question was hard."
        return (
            f"Marked {count(len(marks), 'student')}, with a mean of {mean:.1f} out of {out_of}."
            + f" Another {missing:,} handed in nothing." * bool(missing)
            + f" {_MOSTLY_WRONG if self.are_mostly_wrong else verdict}"
        )

    @property
    def all_notes(self) -> list[str]:
        own = [f"{mark.student.id}: {note}" for mark in self.rows for note in mark.notes]
        return [*self.notes, *own]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The headings and the rows. A question's cell is 1, 0, or empty if it has no answer."""
        has_names = any(mark.student.name for mark in self.rows)
        questions = [f"{n}. {each.name}" for n, each in enumerate(self.exercise.questions, 1)]
        rows = [
            [
                mark.student.id, str(mark.score), str(len(questions)),
                *[mark.student.name] * has_names,
                *("" if verdict is None else str(int(verdict)) for verdict in mark.verdicts),
                " ".join(mark.notes),
            ]
            for mark in self.rows
        ]  # fmt: skip
        return [*MARKS_COLUMNS, *["name"] * has_names, *questions, "notes"], rows

    def write(self, path: Path) -> None:
        write_table(path, *self.table())


def is_marks_table(path: Path) -> bool:
    return opening_text(path).startswith(",".join(MARKS_COLUMNS))


def mark(
    homework: Homework,
    sources: Sequence[Path],
    roster: Roster | None = None,
    progress: Callable[[float], object] = lambda _share: None,
) -> Marks:
    """Mark files, and folders of them. With a roster, only its students are marked, and all are."""
    exercise, notes = homework.exercise, list[str]()
    answers = _answers_in(sources, roster, notes)
    by_student = _by_student(exercise, answers, roster, notes)
    if not any(by_student.values()):
        found = "".join(f"\n  {note}" for note in notes[:10])
        raise InputError(f"{listing(sources)}: there are no answers to {exercise.title!r}.{found}")
    rows: list[Mark] = []
    for student, given in by_student.items():
        progress(len(rows) / len(by_student))
        rows.append(_mark_student(homework, student, given, has_roster=roster is not None))
    marks = Marks(exercise, rows, notes)
    if marks.are_mostly_wrong:
        notes.insert(0, _MOSTLY_WRONG)
    return marks


def _answers_in(sources: Sequence[Path], roster: Roster | None, notes: list[str]) -> list[Given]:
    files = []
    for path in files_in(sources):
        is_named = path in sources
        if not is_named and (is_marks_table(path) or (roster and _is_same(path, roster.path))):
            continue
        try:
            own = read_hand_in(path)
        except InputError as error:
            notes.append(f"{error} It was not marked.")
            continue
        if path.name == KEY and not is_named:
            notes.append(f"{path}: was marked like any hand-in. If it is the key, move it away.")
        if not any(given.answer for given in own):
            notes.append(f"{path}: has no answers.")
        files.append([given for given in own if given.answer])
    # A file with more students than can be marked must not take the places of those in other files.
    files.sort(key=lambda answers: len({given.student for given in answers}))
    return [given for answers in files for given in answers]


def _is_same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()


def _by_student(
    exercise: Exercise, answers: Iterable[Given], roster: Roster | None, notes: list[str]
) -> dict[Student, list[Given]]:
    found: dict[Student, list[Given]] = {each: [] for each in (roster.students if roster else ())}
    met: dict[str, Student] = {}
    refused: dict[tuple[str, str], str] = {}
    for given in answers:
        student = met.setdefault(identity(given.student), Student(given.student))
        known = roster.find(given.student) if roster else student
        if flaw := flaw_of_student(given.student):
            pass
        elif known is None:
            flaw = f"{given.student!r} is not on the roster."
        elif exercise.question_called(given.question) is None:
            flaw = f"{exercise.title!r} has no question called {given.question[:40]!r}."
        elif known not in found and len(found) == MAX_STUDENTS:
            flaw = f"at most {MAX_STUDENTS:,} students can be marked at once."
        else:
            found.setdefault(known, []).append(given)
        if flaw:  # One note is enough for all the rows of a file that have the same flaw.
            refused.setdefault((given.place.rpartition(",")[0], flaw), given.place)
    notes += [f"{place}: {flaw} It was not marked." for (_, flaw), place in refused.items()]
    return found if roster else dict(sorted(found.items(), key=lambda pair: identity(pair[0].id)))


def _mark_student(
    homework: Homework, student: Student, answers: Sequence[Given], has_roster: bool
) -> Mark:
    if not answers:
        return Mark(student, [None] * len(homework.exercise.questions), ["Nothing was handed in."])
    # A spreadsheet may have dropped a number's zeros, or the student may have typed it without.
    spellings = [*dict.fromkeys(map(identity, [student.id, *(each.student for each in answers)]))]
    marks = [_against(homework, student, homework.tasks(each), answers) for each in spellings[:2]]
    best = max(marks, key=lambda each: each.score)
    versions = {each.version for each in answers} - {""}
    if homework.class_code and versions and best.score < len(best.verdicts):
        uncoded = homework.tasks(spellings[-1], class_code="")
        if versions <= {task.fingerprint for task in uncoded}:
            best.notes[:] = [
                "The student left out the class code, and so saw other numbers. On those, the "
                f"score would be {_against(homework, student, uncoded, answers).score}."
            ]
    if len(spellings) > 1:
        best.notes.append(f"It was handed in as {listing(spellings[1:])}.")
    elif not has_roster and not best.score and spellings[0].isdigit() and student.id[0] != "0":
        best.notes.append(
            "No answer is right. If this number has lost zeros, mark with the roster."
        )
    return best


def _against(
    homework: Homework, student: Student, tasks: Sequence[Task], answers: Sequence[Given]
) -> Mark:
    by_question = defaultdict(list)
    for given in answers:
        by_question[homework.exercise.question_called(given.question)].append(given)
    mark, repeated, disputed, stale = Mark(student, []), list[Given](), list[str](), list[str]()
    for task in tasks:
        own, name = by_question[task.question], task.question.name
        unreadable: list[str] = []
        verdicts = {_is_right(task, given, unreadable) for given in own}
        mark.notes += unreadable[:1]
        # Otherwise a student could hand in every guess, and be given the best.
        mark.verdicts.append(all(verdicts) if own else None)
        typed = listing(repr(given.answer[:80]) for given in own) or "nothing"
        mark.comparisons.append(f"The student typed {typed}. The key has {task.answer.text}.")
        repeated += own * (len(own) > 1)
        disputed += [name] * (len(verdicts) > 1)
        if not all(verdicts) and any(g.version not in ("", task.fingerprint) for g in own):
            stale.append(name)
    if repeated:
        firsts = {given.place.rpartition(",")[0]: given.place for given in reversed(repeated)}
        places = sorted(firsts) if len(firsts) > 1 else [given.place for given in repeated]
        mark.notes.append(f"There are duplicate answers, in {listing(places)}.")
    if disputed:
        mark.notes.append(
            f"They disagree on {listing(disputed)}, where one is right. That earns nothing until "
            "you remove the answers that should not count, and mark again."
        )
    if stale:
        mark.notes.append(
            f"The student saw other numbers in {listing(stale)}, because the name, the class code "
            "or the exercise file differs."
        )
    return mark


def _is_right(task: Task, given: Given, notes: list[str]) -> bool:
    try:
        return task.answer.accepts(given.answer)
    except Unreadable as error:
        notes.append(f"In {task.question.name}, {error}")
        return False
