"""Tries an exercise on a made-up class, as `muga check` does."""

from collections import Counter
from pathlib import Path

from engine.support.errors import InputError
from engine.teaching.exercises.exercise import read_exercise
from engine.teaching.exercises.tasks import Setter

_STUDENTS = 60


def check_exercise(source: str | Path, students: int = _STUDENTS) -> list[str]:
    """Raise an `InputError` if a question cannot be set. Return notes on those that are weak."""
    exercise, notes = read_exercise(source), []
    for question in exercise.questions:
        setter, place = Setter(exercise, question), f"question {question.name!r}"
        tasks = [setter.homework(str(number)) for number in range(students)]
        answers: dict[str, str] = {}
        for task in tasks:
            if answers.setdefault(task.fingerprint, task.answer.text) != task.answer.text:
                raise InputError(
                    f"{source}: {place}: two students with the same text have different answers. "
                    f"It must quote more of: {', '.join(task.case.values)}."
                )
        for step in tasks[0].case.working():
            step.draw_figure()
        [(answer, times)] = Counter(task.answer.text for task in tasks).most_common(1)
        if 2 * times > students:
            notes.append(f"In {place}, {times} of {students} students have the answer {answer}.")
        if question.build()["algorithm"] == "recommended":
            notes.append(
                f"The run of {place} names no algorithm. The recommended one may change between "
                "versions, and the answers with it. Set algorithm."
            )
    return notes
