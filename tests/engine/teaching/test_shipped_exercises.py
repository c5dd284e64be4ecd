"""Every question that ships, over a class of 200."""

import hashlib
from collections import Counter
from pathlib import Path

import pytest

from engine.teaching.exercises.answers import Numbers, Unreadable
from engine.teaching.exercises.case import KINDS
from engine.teaching.exercises.exercise import read_exercise, shipped_exercises
from engine.teaching.exercises.markup import html_of
from engine.teaching.exercises.tasks import Homework
from tests.exercise_solvers import SOLVERS

STUDENTS = [f"{number:05d}" for number in range(200)]
PINNED = {
    "genotypes": "3626bdff65",
    "one-generation": "a6e2c1fdbc",
    "selection": "4dd642e693",
    "multisets": "36806ced89",
    "rescaling": "9bc23432cf",
    "schemata": "e260bd5e3f",
    "extinction": "ebe5f6c4c3",
    "permutations": "aac649ef5d",
    "real-genes": "206a230043",
    "swarms": "37a7084415",
    "constraints": "329f142825",
    "fronts": "84e522434a",
    "trees": "b885a23007",
    "comparing": "6d614dd517",
}


def is_accepted(task, typed):
    try:
        return task.answer.accepts(typed)
    except Unreadable:
        return False


def is_another_answer(one, other):
    """Two students' numbers may agree to within the precision that is asked for."""
    if isinstance(one, Numbers):
        gaps = (abs(a - b) for a, b in zip(one.values, other.values, strict=True))
        return max(gaps) > 1.5 / 10**one.decimals or (not one.decimals and one != other)
    return one != other


@pytest.mark.parametrize("exercise", shipped_exercises(), ids=lambda each: each.name)
def test_each_sheet_leads_to_its_key_and_to_no_other_answer(exercise):
    homework = Homework(exercise, "2027")
    sheets = [homework.tasks(student) for student in STUDENTS]
    for question, tasks in zip(exercise.questions, zip(*sheets, strict=True), strict=True):
        check_question(question, tasks)
    again = homework.tasks(STUDENTS[0])
    assert [task.fingerprint for task in again] == [task.fingerprint for task in sheets[0]]
    # If this fails, sheets that are already printed would be marked against other questions.
    key = " ".join(f"{task.fingerprint} {task.answer.text}" for own in sheets[:5] for task in own)
    assert hashlib.sha256(key.encode()).hexdigest()[:10] == PINNED[exercise.name]


def check_question(question, tasks):
    for task, neighbour in zip(tasks, tasks[1:] + tasks[:1], strict=True):
        worked_out = SOLVERS[question.name](task.quoted)
        assert task.answer.accepts(worked_out), (task.quoted, worked_out, task.answer.text)
        assert task.answer.accepts(task.answer.text)
        if is_another_answer(task.answer, neighbour.answer):
            assert not is_accepted(task, neighbour.answer.text)
        assert not any(is_accepted(task, wrong) for wrong in ("wrong", "987654", "?"))
    assert Counter(task.answer.text for task in tasks).most_common(1)[0][1] <= 90
    assert question.build()["algorithm"] != "recommended"

    # The first task's working and text are made last, as they are in the window.
    steps = list(tasks[0].case.working())
    assert steps and all(step.text and step.figure for step in steps)
    assert "{" not in html_of(tasks[0])


def test_there_is_an_exercise_for_each_week_and_a_question_of_each_kind():
    assert [each.week for each in shipped_exercises()] == list(range(1, 15))
    assert all(3 <= len(each.questions) <= 5 for each in shipped_exercises())
    assert {question.kind for each in shipped_exercises() for question in each.questions} == set(
        KINDS
    )


def test_the_manual_lists_every_exercise_and_kind():
    manual = Path(__file__).parents[3] / "docs"
    page = "".join((manual / name).read_text("utf-8") for name in ("homework.md", "course.md"))
    names = [*KINDS, *(each.name for each in shipped_exercises())]
    assert [name for name in names if f"| `{name}` |" not in page] == []


def test_a_key_is_the_same_in_every_version():
    tasks = Homework(read_exercise("one-generation")).tasks("007")
    assert [task.answer.text for task in tasks] == [
        "P5",
        "10011010 01011001",
        "10010110",
        "P1 P2 C0 C2",
    ]
