"""Writes a printable sheet for each student, and the key apart from them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine.charts.pages import render
from engine.support.errors import InputError
from engine.support.files import WriteError, replacing
from engine.support.outputs import opening_text
from engine.support.wording import count
from engine.teaching.exercises.exercise import Exercise
from engine.teaching.exercises.hand_ins import COLUMNS, read_hand_in, write_table
from engine.teaching.exercises.markup import html_of
from engine.teaching.exercises.students import Student, identity
from engine.teaching.exercises.tasks import Homework

KEY, FORM, ALL_SHEETS, SHEETS = "key.csv", "answers.csv", "all-sheets.html", "sheets"
_SIGNATURE = '<meta name="generator" content="muga worksheet">'


class Output(NamedTuple):
    path: Path
    what: str
    is_own: Callable[[Path], bool]
    """Whether a file that is already there could be made again."""


def file_stem(exercise: Exercise, student: str) -> str:
    """A name that is safe on every system, whatever the student is called."""
    parts = (re.sub(r"[\W_]+", "-", text)[:28].strip("-") for text in (exercise.name, student))
    return "-".join(part or "sheet" for part in parts)


class Sheets:
    """Only the folder `sheets` goes to students, and it holds no answers."""

    def __init__(self, exercise: Exercise, students: Sequence[Student], folder: Path) -> None:
        self.students, self.folder = students, folder
        self.paths = [folder / SHEETS / f"{stem}.html" for stem in _stems(exercise, students)]

    @property
    def outputs(self) -> list[Output]:
        pages = (self.folder / ALL_SHEETS, *self.paths)
        return [
            Output(self.folder / KEY, "a key of muga worksheet", _is_key),
            *(Output(path, "a sheet of muga worksheet", _is_sheet) for path in pages),
        ]

    @property
    def summary(self) -> str:
        return (
            f"Wrote {count(len(self.paths), 'sheet')} in {self.folder / SHEETS}. Beside that "
            f"folder, {ALL_SHEETS} has them all for printing, and {KEY} has the right answers. "
            f"{FORM} is a blank form for typing in answers from paper."
        )

    def write(
        self, homework: Homework, progress: Callable[[float], object] = lambda _share: None
    ) -> list[str]:
        """Every question is made before any file is touched. It returns notes for the user."""
        sheets, key = list[object](), list[tuple[str, str, str]]()
        for student in self.students:
            progress(len(sheets) / len(self.students))
            tasks = homework.tasks(student.id)
            sheets.append((student, [(t.question.name, html_of(t), t.answer.form) for t in tasks]))
            key += [(student.id, task.question.name, task.answer.text) for task in tasks]
        try:
            (self.folder / SHEETS).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WriteError.of(self.folder / SHEETS, error) from None
        write_table(self.folder / KEY, COLUMNS, key)
        pages = zip(self.paths, ([sheet] for sheet in sheets), strict=True)
        for path, own in (*pages, (self.folder / ALL_SHEETS, sheets)):
            page = render("worksheet.html", homework=homework, sheets=own)
            with replacing(path) as draft:
                draft.write_text(page, "utf-8")
        return [
            *self._write_form([(student, name, "") for student, name, _ in key]),
            *self._others(),
        ]

    def _write_form(self, rows: Sequence[Sequence[str]]) -> Iterator[str]:
        """The form is for typing in answers from paper. One that is in use is never replaced."""
        if (path := self.folder / FORM).exists() and not _is_blank_form(path):
            yield f"{path} is no longer blank, so it was left as it is."
        else:
            write_table(path, COLUMNS, rows)

    def _others(self) -> Iterator[str]:
        ours = {identity(path.name) for path in self.paths}
        folder = self.folder / SHEETS
        others = [path for path in folder.glob("[!.]*") if identity(path.name) not in ours]
        if others:
            yield (
                f"{folder} also holds {count(len(others), 'file')} from before, such as "
                f"{min(others).name}, which this key does not cover."
            )


def _stems(exercise: Exercise, students: Sequence[Student]) -> Iterator[str]:
    """Names that differ only in case or punctuation must not share a file."""
    taken: set[str] = set()
    for student in students:
        stem = plain = file_stem(exercise, student.id)
        number = 1
        while identity(stem) in taken:
            number += 1
            stem = f"{plain}_{number}"
        taken.add(identity(stem))
        yield stem


def _is_sheet(path: Path) -> bool:
    return _SIGNATURE in opening_text(path)


def _is_key(path: Path) -> bool:
    return opening_text(path).splitlines()[:1] == [",".join(COLUMNS)]


def _is_blank_form(path: Path) -> bool:
    with suppress(InputError):
        return _is_key(path) and not any(given.answer for given in read_hand_in(path))
    return False
